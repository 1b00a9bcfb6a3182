//! The versions of vendor libraries.

/// A library's version. For the driver it is the CUDA version, not the release number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, derive_more::Display)]
#[display("{major}.{minor}")]
#[allow(missing_docs)]
pub struct Version {
    pub major: i32,
    pub minor: i32,
}

impl Version {
    /// From NVIDIA's encoding, in which 12.4 is 12040.
    pub const fn decode(number: i32) -> Self {
        Self { major: number / 1000, minor: number % 1000 / 10 }
    }

    /// The inverse of [`Version::decode`].
    pub const fn encode(self) -> i32 {
        self.major * 1000 + self.minor * 10
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_version_keeps_its_parts_and_its_order(major in 0..30, minor in 0..100, patch in 0..10, other in 0..30_000) {
        let number = major * 1000 + minor * 10;
        let version = Version::decode(number + patch);
        assert_eq!((version.to_string(), version.encode()), (format!("{major}.{minor}"), number));
        assert_eq!(version.cmp(&Version::decode(other)), (number / 10).cmp(&(other / 10)));
    }
}
