//! Which NCCL is calling, since releases differ under the same names.

use std::ffi::{c_int, c_void};
use std::ops::RangeInclusive;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::{Result, bail};
use crate::sync::FirstUse;
use crate::{loader, settings};

const VERIFIED: RangeInclusive<u32> = 18..=30;
const SEVERAL: &str = "this process links several NCCL releases to libgpushim, which can serve only one";

/// The minor version of NCCL 2 to behave as.
pub(super) fn minor() -> Result<u32> {
    static MINOR: FirstUse<u32> = FirstUse::new();
    MINOR.get_or_try(choose).copied()
}

/// Fails if an NCCL that needs other behaviour has been loaded since the choice was made.
pub(super) fn check_newcomers() -> Result<()> {
    static CHECKED_AT: AtomicU64 = AtomicU64::new(0);
    let loads = loader::load_count();
    if CHECKED_AT.load(Ordering::Relaxed) != loads && choose()? != minor()? {
        bail!(Unsupported, "{SEVERAL}");
    }
    CHECKED_AT.store(loads, Ordering::Relaxed);
    Ok(())
}

/// The minor version of the NCCL that holds the address `code`, if there is one and it has been verified.
pub(super) fn minor_at(code: usize) -> Option<u32> {
    let (major, minor) = release_of_host(loader::function_beside(code, c"ncclGetVersion")?);
    (major == 2 && VERIFIED.contains(&minor)).then_some(minor)
}

fn choose() -> Result<u32> {
    let (oldest, newest) = (VERIFIED.start(), VERIFIED.end());
    let hosts =
        || loader::host_functions(c"ncclGetVersion", &["_Z19ncclCudaLibraryInitv", "ncclCudaLibraryInit"]);
    let releases = match settings::NCCL_VERSION.get()? {
        Some(chosen) => vec![chosen],
        None => hosts().into_iter().map(release_of_host).collect(),
    };
    match releases[..] {
        [] => Ok(*newest),
        [first, ..] if releases.iter().any(|&other| other != first) => {
            bail!(Unsupported, "{SEVERAL}")
        }
        [(2, minor), ..] if VERIFIED.contains(&minor) => Ok(minor),
        [(major, minor), ..] => bail!(
            Unsupported,
            "the wrappers of NCCL {major}.{minor} have not been verified. If they match those of a release \
             from 2.{oldest} to 2.{newest}, set GPUSHIM_NCCL_VERSION to that release"
        ),
    }
}

fn release_of_host(get_version: NonNull<c_void>) -> (u32, u32) {
    type GetVersion = unsafe extern "C" fn(&mut c_int) -> c_int;
    let mut code = 0;
    // SAFETY: this is NCCL's public function of that signature, which only stores a constant.
    unsafe { std::mem::transmute::<NonNull<c_void>, GetVersion>(get_version)(&mut code) };
    release_of(code as u32)
}

fn release_of(code: u32) -> (u32, u32) {
    // Up to 2.8 the code has one digit fewer.
    match code {
        code @ ..10000 => (code / 1000, code / 100 % 10),
        code => (code / 10000, code / 100 % 100),
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_code_of_either_length_gives_its_release(major in 2..4_u32, minor in 0..100_u32, patch in 0..100_u32) {
        let scale = if (major, minor) <= (2, 8) { 1000 } else { 10000 };
        assert_eq!(release_of(major * scale + minor * 100 + patch), (major, minor));
    }
}
