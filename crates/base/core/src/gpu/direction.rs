//! Which way data moves.

/// Seen from the device, also where the other end is a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// An upload, or a file read.
    ToDevice,
    /// A download, or a file write.
    FromDevice,
}

impl Direction {
    /// The destination and the source.
    pub(super) fn order<T>(self, device: T, host: T) -> (T, T) {
        match self {
            Self::ToDevice => (device, host),
            Self::FromDevice => (host, device),
        }
    }

    pub(super) fn preposition(self) -> &'static str {
        match self {
            Self::ToDevice => "to",
            Self::FromDevice => "from",
        }
    }
}
