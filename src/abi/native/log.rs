//! Routing messages to the host's logger.

use std::ffi::{CStr, CString, c_char, c_int, c_void};

use log::{Level, LevelFilter};

use super::call;
use super::status::gpushim_status;
use crate::abi::boundary;
use gpushim_core::logging::{self, Sink};
use gpushim_core::{Result, bail};

/// A call of a wrapper family has failed.
pub const GPUSHIM_LOG_ERROR: c_int = 1;
/// Something needs attention, but the call went on.
pub const GPUSHIM_LOG_WARN: c_int = 2;
/// Which libraries were chosen, and failures of `gpushim_*` calls.
pub const GPUSHIM_LOG_INFO: c_int = 3;
/// Each loading and routing decision.
pub const GPUSHIM_LOG_DEBUG: c_int = 4;

/// Receives one message, without a newline, that lasts until it returns. It may run on any thread,
/// on several at once, and must not throw.
pub type gpushim_log_callback =
    Option<unsafe extern "C" fn(level: c_int, message: *const c_char, user_data: *mut c_void)>;

fn sink(callback: gpushim_log_callback, max_level: c_int, user_data: *mut c_void) -> Result<Option<Sink>> {
    let Some(callback) = callback else { return Ok(None) };
    let level = match max_level {
        GPUSHIM_LOG_ERROR => LevelFilter::Error,
        GPUSHIM_LOG_WARN => LevelFilter::Warn,
        GPUSHIM_LOG_INFO => LevelFilter::Info,
        GPUSHIM_LOG_DEBUG => LevelFilter::Debug,
        _ => bail!(InvalidArgument, "{max_level} is not one of the GPUSHIM_LOG_* levels"),
    };
    let user_data = user_data.expose_provenance();
    let write = move |level: Level, message: &str| {
        let message = CString::new(message).unwrap_or_default();
        // SAFETY: the host gave us this function to be called so. `Level` is numbered like our levels.
        unsafe { callback(level as c_int, message.as_ptr(), user_data as *mut c_void) };
    };
    Ok(Some(Sink { level, write: Box::new(write) }))
}

/// Sends messages up to `max_level` to `callback` instead of standard error, whatever `GPUSHIM_LOG` says;
/// NULL undoes that. On return no thread is still inside the previous callback. The caller keeps
/// `user_data`, which must last until the callback is replaced. A request in a stream logs from a CUDA host
/// function, where the callback must not call CUDA or wait for a thread that does.
/// Returns `GPUSHIM_OK`, `GPUSHIM_ERROR_INVALID_ARGUMENT` for an unknown level, or
/// `GPUSHIM_ERROR_INVALID_STATE` from inside the callback. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_set_log_callback(
    callback: gpushim_log_callback,
    max_level: c_int,
    user_data: *mut c_void,
) -> gpushim_status {
    call("gpushim_set_log_callback", || logging::set_sink(sink(callback, max_level, user_data)?))
}

/// Logs the thread's last error at `GPUSHIM_LOG_ERROR`, for code that can tell its own caller no more than
/// that it failed. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn gpushim_log_last_error() {
    call("gpushim_log_last_error", || {
        // SAFETY: the thread's buffer always holds a C string, which is copied before anything can fail.
        let message = unsafe { CStr::from_ptr(boundary::last_error()) }.to_string_lossy().into_owned();
        log::error!("{message}");
        Ok(())
    });
}
