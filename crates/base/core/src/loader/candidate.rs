//! A file that may be the library, where it was found, and why it may be passed over.

use std::path::PathBuf;

use derive_more::with_trait::Display;

use super::Version;

/// The step of the search that led to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Origin {
    Variable(&'static str),
    #[display("already loaded")]
    AlreadyLoaded,
    #[display("LD_LIBRARY_PATH or run path")]
    LibraryPath,
    #[display("ld.so.cache")]
    LinkerCache,
    #[display("system folder")]
    SystemFolder,
    #[display("usual install folder")]
    UsualFolder,
    #[display("pip wheel")]
    Wheel,
}

/// Why a file was passed over.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Rejection {
    #[error("cannot be read: {0}")]
    Unreadable(String),
    #[error("is an empty file")]
    Empty,
    #[error("is not a complete ELF shared library")]
    Damaged,
    #[error("is built for another architecture")]
    WrongArchitecture,
    #[error("does not load: {0}")]
    Unloadable(String),
    #[error("lacks the symbol {0}")]
    MissingSymbol(String),
    #[error("is the CUDA toolkit's link-time stub, not a driver")]
    Stub,
    #[error("is libgpushim itself, or one of its drop-ins")]
    Ourselves,
    #[error("is version {found}, and {needed} or later is needed")]
    TooOld { found: Version, needed: Version },
    #[error("cannot be used beside {}, which the process has already loaded", .0.display())]
    OtherCopyLoaded(PathBuf),
    /// The library ran, so unlike the others it stays loaded.
    #[error("{0}")]
    FailedToStart(String),
}

/// A path, and the step of the search that led to it.
#[derive(Clone, Debug, PartialEq, Eq, Display)]
#[display("{} [{origin}]", path.display())]
pub struct Candidate {
    /// The path as found, with its links unresolved.
    pub path: PathBuf,
    /// The step that found it.
    pub origin: Origin,
}

impl Candidate {
    pub(super) fn real_path(&self) -> PathBuf {
        self.path.canonicalize().unwrap_or_else(|_| self.path.clone())
    }
}
