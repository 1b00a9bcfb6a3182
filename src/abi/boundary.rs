//! What every export does with a failure or a panic, and the per-thread message that results.

use std::any::Any;
use std::cell::{Cell, UnsafeCell};
use std::ffi::{c_char, c_int};
use std::panic::{self, AssertUnwindSafe};

use log::Level;

use super::arguments::write_c_string;
use gpushim_core::os::Uncancellable;
use gpushim_core::{Error, Result, VendorCode, error, logging};

const MESSAGE_CAPACITY: usize = 2048;

thread_local! {
    static LAST_ERRNO: Cell<c_int> = const { Cell::new(0) };
    static LAST_VENDOR_CODE: Cell<Option<VendorCode>> = const { Cell::new(None) };
    /// Has no destructor, so it still works in `atexit` handlers and while a thread is ending.
    static LAST_ERROR: UnsafeCell<[c_char; MESSAGE_CAPACITY]> = const { UnsafeCell::new([0; MESSAGE_CAPACITY]) };
}

/// Runs the body of an export. A failure is logged at `level` and becomes the thread's message.
///
/// Programs that predate us never ask for the message, so their families log at a level that shows.
#[inline]
pub(super) fn guard<T>(function: &str, level: Level, body: impl FnOnce() -> Result<T>) -> Result<T> {
    let _uncancellable = Uncancellable::begin();
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        logging::install();
        body()
    }));
    outcome
        .unwrap_or_else(|payload| Err(from_panic(&*payload)))
        .inspect_err(|error| report(function, level, error))
}

#[cold]
fn from_panic(payload: &(dyn Any + Send)) -> Error {
    let text =
        payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref().copied());
    error!(Internal, "a bug in libgpushim; please report it: {}", text.unwrap_or("panic"))
}

#[cold]
fn report(function: &str, level: Level, error: &Error) {
    let message = format!("{function}: {error}");
    // Logging comes first: a callback that calls the library may set a message of its own.
    let _ = panic::catch_unwind(|| log::log!(level, "{message}"));
    LAST_ERRNO.set(error.errno());
    LAST_VENDOR_CODE.set(error.vendor_code());
    // SAFETY: the buffer is this thread's, and no Rust reference to it is kept.
    LAST_ERROR.with(|buffer| write_c_string(unsafe { &mut *buffer.get() }, &message));
}

pub(super) fn last_errno() -> c_int {
    LAST_ERRNO.get()
}

pub(super) fn last_vendor_code() -> Option<VendorCode> {
    LAST_VENDOR_CODE.get()
}

pub(super) fn last_error() -> *const c_char {
    LAST_ERROR.with(|buffer| buffer.get().cast_const().cast())
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    fn message() -> String {
        // SAFETY: the buffer always holds a C string.
        unsafe { CStr::from_ptr(last_error()) }.to_str().unwrap().to_owned()
    }

    #[test]
    fn a_panic_becomes_an_error() {
        let outcome = guard::<()>("f", Level::Debug, || panic!("broken {}", "promise"));
        assert_eq!(outcome.unwrap_err().kind(), gpushim_core::ErrorKind::Internal);
        assert_eq!(message(), "f: a bug in libgpushim; please report it: broken promise");
    }

    #[test]
    fn a_long_message_is_cut_between_characters() {
        let _ = guard::<()>("f", Level::Debug, || Err(error!(Driver, "x{}", "é".repeat(5000))));
        assert_eq!(message(), format!("f: x{}", "é".repeat((MESSAGE_CAPACITY - 5) / 2)));
    }
}
