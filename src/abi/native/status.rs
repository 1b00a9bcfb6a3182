//! The version, status codes and error message.

use std::ffi::{CStr, c_char, c_int};

use crate::abi::boundary;
use gpushim_core::ErrorKind;

/// The version of this header.
pub const GPUSHIM_VERSION_MAJOR: u32 = 0;
#[allow(missing_docs)]
pub const GPUSHIM_VERSION_MINOR: u32 = 2;
#[allow(missing_docs)]
pub const GPUSHIM_VERSION_PATCH: u32 = 0;
/// The version as one number, to compare with `gpushim_version()`: 1.2.3 is 10203.
pub const GPUSHIM_VERSION: u32 =
    GPUSHIM_VERSION_MAJOR * 10000 + GPUSHIM_VERSION_MINOR * 100 + GPUSHIM_VERSION_PATCH;

/// The result of a call. Later versions may add codes; every code but `GPUSHIM_OK` is a failure.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum gpushim_status {
    /// Success.
    GPUSHIM_OK = 0,
    /// An argument is NULL, unknown, already freed, or the wrong kind of memory.
    GPUSHIM_ERROR_INVALID_ARGUMENT = 1,
    /// A range runs past the end of its memory.
    GPUSHIM_ERROR_OUT_OF_RANGE = 2,
    /// Memory or another resource has run out.
    GPUSHIM_ERROR_OUT_OF_MEMORY = 3,
    /// A vendor library is not installed.
    GPUSHIM_ERROR_LIBRARY_NOT_FOUND = 4,
    /// A vendor library is installed, but no copy of it can be used.
    GPUSHIM_ERROR_LIBRARY_UNUSABLE = 5,
    /// There is no GPU, or none with that number.
    GPUSHIM_ERROR_NO_DEVICE = 6,
    /// This machine, driver or device lacks the feature.
    GPUSHIM_ERROR_UNSUPPORTED = 7,
    /// A vendor library reported a failure.
    GPUSHIM_ERROR_DRIVER = 8,
    /// The process was forked after CUDA had been initialised.
    GPUSHIM_ERROR_FORKED = 9,
    /// The call is not allowed at this point.
    GPUSHIM_ERROR_INVALID_STATE = 10,
    /// An environment variable has a value that it does not take.
    GPUSHIM_ERROR_BAD_SETTING = 11,
    /// The operating system denied access.
    GPUSHIM_ERROR_PERMISSION_DENIED = 12,
    /// A bug in libgpushim.
    GPUSHIM_ERROR_INTERNAL = 13,
    /// A file does not exist.
    GPUSHIM_ERROR_FILE_NOT_FOUND = 14,
    /// Reading, writing or opening a file failed.
    GPUSHIM_ERROR_IO = 15,
}

/// Pairs each kind of error with its status, and derives the names from the same list.
macro_rules! statuses {
    ($($kind:ident => $status:ident,)*) => {
        /// A kind that is left out, or out of its enum's order, stops the build.
        const STATUSES: [gpushim_status; gpushim_core::ERROR_KINDS] = {
            let mut listed = 0;
            $(listed += (ErrorKind::$kind as usize == listed) as usize;)*
            assert!(listed == gpushim_core::ERROR_KINDS, "list every ErrorKind here, in order");
            [$(gpushim_status::$status),*]
        };

        const NAMES: &[(gpushim_status, &CStr)] =
            &[(gpushim_status::GPUSHIM_OK, c"GPUSHIM_OK"), $((gpushim_status::$status, gpushim_sys::c_name!($status)),)*];
    };
}

statuses! {
    InvalidArgument => GPUSHIM_ERROR_INVALID_ARGUMENT,
    OutOfRange => GPUSHIM_ERROR_OUT_OF_RANGE,
    OutOfMemory => GPUSHIM_ERROR_OUT_OF_MEMORY,
    LibraryNotFound => GPUSHIM_ERROR_LIBRARY_NOT_FOUND,
    LibraryUnusable => GPUSHIM_ERROR_LIBRARY_UNUSABLE,
    NoDevice => GPUSHIM_ERROR_NO_DEVICE,
    Unsupported => GPUSHIM_ERROR_UNSUPPORTED,
    Driver => GPUSHIM_ERROR_DRIVER,
    Forked => GPUSHIM_ERROR_FORKED,
    InvalidState => GPUSHIM_ERROR_INVALID_STATE,
    BadSetting => GPUSHIM_ERROR_BAD_SETTING,
    PermissionDenied => GPUSHIM_ERROR_PERMISSION_DENIED,
    Internal => GPUSHIM_ERROR_INTERNAL,
    FileNotFound => GPUSHIM_ERROR_FILE_NOT_FOUND,
    Io => GPUSHIM_ERROR_IO,
    Cancelled => GPUSHIM_ERROR_INVALID_STATE,
}

impl From<ErrorKind> for gpushim_status {
    fn from(kind: ErrorKind) -> Self {
        STATUSES[kind as usize]
    }
}

/// Returns the version of the library that is running, encoded like `GPUSHIM_VERSION`. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn gpushim_version() -> u32 {
    GPUSHIM_VERSION
}

/// Returns a static string such as "GPUSHIM_ERROR_NO_DEVICE", or "unknown status"; never NULL. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn gpushim_status_name(status: c_int) -> *const c_char {
    NAMES
        .iter()
        .find(|(known, _)| *known as c_int == status)
        .map_or(c"unknown status", |(_, name)| name)
        .as_ptr()
}

/// Returns the cause and remedy of the calling thread's latest failure in any family, or "". The library
/// owns the string. A success leaves it alone; the thread's next failure overwrites it. Thread-safe: each
/// thread has its own, which ends with the thread.
#[unsafe(no_mangle)]
pub extern "C" fn gpushim_last_error() -> *const c_char {
    boundary::last_error()
}

/// Returns the `errno` value behind the failure that `gpushim_last_error()` describes, such as ENOSPC, or
/// else the nearest one; 0 before any failure. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn gpushim_last_errno() -> c_int {
    boundary::last_errno()
}

#[test]
fn the_version_is_the_crates() {
    assert_eq!(
        format!("{GPUSHIM_VERSION_MAJOR}.{GPUSHIM_VERSION_MINOR}.{GPUSHIM_VERSION_PATCH}"),
        env!("CARGO_PKG_VERSION")
    );
}
