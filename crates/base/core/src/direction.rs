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
    /// Sorts the two ends of a copy into its destination and its source.
    pub(crate) fn order<T>(self, buffer: T, outer: T) -> (T, T) {
        match self {
            Self::ToDevice => (buffer, outer),
            Self::FromDevice => (outer, buffer),
        }
    }

    pub(crate) fn preposition(self) -> &'static str {
        match self {
            Self::ToDevice => "to",
            Self::FromDevice => "from",
        }
    }
}
