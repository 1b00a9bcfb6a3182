//! Which way data moves.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    ToDevice,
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
