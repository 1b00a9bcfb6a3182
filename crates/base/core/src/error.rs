//! The error type of every layer.

use std::ffi::c_int;

use derive_more::with_trait::Display;
use gpushim_sys::cuda::CUresult;
use gpushim_sys::cufile::CUfileOpError;

/// The result of a fallible call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident,)*) => {
        /// What kind of thing went wrong. Each C family maps these to its own codes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum ErrorKind {
            $($(#[$doc])* $kind,)*
        }

        /// How many kinds there are. Other crates cannot match exhaustively, so they check their tables by this.
        pub const ERROR_KINDS: usize = [$(ErrorKind::$kind),*].len();
    };
}

kinds! {
    /// An argument is null, unknown or of the wrong sort.
    InvalidArgument,
    /// A range runs past the end of its memory.
    OutOfRange,
    /// Memory or another resource has run out.
    OutOfMemory,
    /// A vendor library is not installed.
    LibraryNotFound,
    /// A vendor library is installed, but no copy of it can be used.
    LibraryUnusable,
    /// There is no GPU, or none with that number.
    NoDevice,
    /// This machine, driver or device lacks the feature.
    Unsupported,
    /// A vendor library reported a failure.
    Driver,
    /// The process was forked after CUDA had been initialised.
    Forked,
    /// The call is not allowed at this point.
    InvalidState,
    /// An environment variable has a value that it does not take.
    BadSetting,
    /// The operating system denied access.
    PermissionDenied,
    /// A bug in this library.
    Internal,
    /// A file does not exist.
    FileNotFound,
    /// Reading, writing or opening a file failed.
    Io,
    /// A request was cancelled.
    Cancelled,
}

/// A vendor library's own code for a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VendorCode {
    /// From libcuda.
    Cuda(CUresult),
    /// From libgdrapi, whose codes are `errno` values.
    Gdrapi(c_int),
    /// From libcufile.
    Cufile(CUfileOpError),
}

/// Why CUDA does not start, or GDRCopy does not pin. It is displayed as three sentences.
#[derive(Clone, Debug, PartialEq, Eq, Display)]
#[display("{}", self.parts().map(|(heading, text)| format!("{heading}: {text}.")).join(" "))]
#[non_exhaustive]
pub struct Diagnosis {
    /// A fixed name for the cause, such as `uvm_not_loaded`, or `unknown`.
    pub name: &'static str,
    /// What is wrong.
    pub cause: String,
    /// False if the evidence fits the cause, but does not prove it.
    pub is_proven: bool,
    /// What was seen.
    pub evidence: String,
    /// The one thing to do about it.
    pub next_step: String,
}

impl Diagnosis {
    pub(crate) const UNKNOWN: &str = "unknown";

    pub(crate) fn new(
        name: &'static str,
        cause: impl Into<String>,
        evidence: impl Into<String>,
        next_step: impl Into<String>,
    ) -> Self {
        Self {
            name,
            cause: cause.into(),
            is_proven: true,
            evidence: evidence.into(),
            next_step: next_step.into(),
        }
    }

    pub(crate) fn unproven(self) -> Self {
        Self { is_proven: false, ..self }
    }

    /// The cause, the evidence and the next step, each after its heading.
    pub fn parts(&self) -> [(&'static str, &str); 3] {
        let cause = if self.is_proven || self.name == Self::UNKNOWN { "Cause" } else { "Likely cause" };
        [(cause, &self.cause), ("Evidence", &self.evidence), ("Next step", &self.next_step)]
    }
}

/// A failure, with a message that gives its cause and, where there is one, the remedy.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.message)]
// Boxed so that a `Result` fits in a register, which small copies notice.
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    errno: Option<i32>,
    vendor_code: Option<VendorCode>,
    diagnosis: Option<Box<Diagnosis>>,
    message: String,
}

impl Error {
    /// An error with no code of a vendor's or of the system's.
    #[cold]
    pub fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, errno: None, vendor_code: None, diagnosis: None, message }))
    }

    /// For a failed system call on a file.
    #[cold]
    pub(crate) fn from_io(error: impl Into<std::io::Error>) -> Self {
        let error = error.into();
        let errno = error.raw_os_error().unwrap_or(libc::EINVAL);
        let kind = match errno {
            libc::ENOENT => ErrorKind::FileNotFound,
            libc::EACCES | libc::EPERM => ErrorKind::PermissionDenied,
            libc::EBADF => ErrorKind::InvalidArgument,
            libc::ENOMEM | libc::EMFILE | libc::ENFILE => ErrorKind::OutOfMemory,
            _ => ErrorKind::Io,
        };
        Self::new(kind, error.to_string()).with_errno(errno)
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Puts what was being attempted in front of the cause.
    #[cold]
    pub(crate) fn while_doing(mut self, action: impl Display) -> Self {
        self.0.message = format!("{action}: {self}");
        self
    }

    /// Puts a likely cause or a remedy after the message.
    #[cold]
    pub(crate) fn with_advice(mut self, advice: impl Display) -> Self {
        self.0.message = format!("{}; {advice}", self.0.message.trim_end_matches('.'));
        self
    }

    /// Ends the message with the diagnosis.
    #[cold]
    pub(crate) fn with_diagnosis(mut self, diagnosis: Diagnosis) -> Self {
        self.0.message = format!("{self}. {diagnosis}");
        self.0.diagnosis = Some(diagnosis.into());
        self
    }

    /// The diagnosis that ends the message, if there is one.
    pub fn diagnosis(&self) -> Option<&Diagnosis> {
        self.0.diagnosis.as_deref()
    }

    pub(crate) fn with_errno(mut self, errno: i32) -> Self {
        self.0.errno = Some(errno);
        self
    }

    /// Whether a disk or its server has failed a transfer, as opposed to refusing the way in which it was asked.
    pub(crate) fn is_from_storage(&self) -> bool {
        self.kind() == ErrorKind::Io
            && self.0.errno.is_some_and(|errno| !matches!(errno, libc::EINVAL | libc::EOPNOTSUPP))
    }

    pub(crate) fn with_vendor_code(mut self, code: VendorCode) -> Self {
        self.0.vendor_code = Some(code);
        self
    }

    /// What a vendor library returned, if that is the cause of the failure.
    pub fn vendor_code(&self) -> Option<VendorCode> {
        self.0.vendor_code
    }

    /// The `errno` value behind the failure, or else the nearest one to its kind.
    pub fn errno(&self) -> i32 {
        self.0.errno.unwrap_or(match self.kind() {
            ErrorKind::InvalidArgument | ErrorKind::OutOfRange | ErrorKind::BadSetting => libc::EINVAL,
            ErrorKind::OutOfMemory => libc::ENOMEM,
            ErrorKind::Unsupported => libc::EOPNOTSUPP,
            ErrorKind::PermissionDenied | ErrorKind::Forked => libc::EACCES,
            ErrorKind::LibraryNotFound | ErrorKind::LibraryUnusable | ErrorKind::NoDevice => libc::ENODEV,
            ErrorKind::Driver | ErrorKind::InvalidState | ErrorKind::Internal | ErrorKind::Io => libc::EIO,
            ErrorKind::FileNotFound => libc::ENOENT,
            ErrorKind::Cancelled => libc::ECANCELED,
        })
    }
}

/// Joins the outcomes of two steps that were both tried. The first failure decides the kind and the codes.
pub fn both(first: Result<()>, second: Result<()>) -> Result<()> {
    match (first, second) {
        (Err(first), Err(second)) => Err(first.with_advice(format_args!("then {second}"))),
        (first, second) => first.and(second),
    }
}

/// Logs a failure that has no caller to go to, as in a destructor.
pub(crate) fn warn_of(outcome: Result<(), impl Into<Error>>, action: impl Display) {
    outcome.unwrap_or_else(|error| log::warn!("could not {action}: {}", error.into()));
}

/// Makes an [`Error`] from the name of a kind and a format string.
#[macro_export]
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}

/// Returns an [`error!`].
#[macro_export]
macro_rules! bail {
    ($($error:tt)+) => {
        return Err($crate::error!($($error)+))
    };
}
