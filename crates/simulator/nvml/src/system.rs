//! Start-up, versions and result codes.

use std::ffi::{CStr, c_char, c_int, c_uint};
use std::sync::atomic::{AtomicUsize, Ordering};

use gpushim_sim_control::{Out, Outcome, Settings, codes, settings, write_text};
use gpushim_sys::nvml::*;

/// Calls of `nvmlInit` that no `nvmlShutdown` has matched.
static USERS: AtomicUsize = AtomicUsize::new(0);

pub fn start() {
    USERS.fetch_add(1, Ordering::Relaxed);
}

pub fn shut_down() -> Outcome {
    let one_fewer = USERS.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |users| users.checked_sub(1));
    one_fewer.map(drop).map_err(|_| NVML_ERROR_UNINITIALIZED)
}

pub fn machine() -> Outcome<&'static Settings> {
    settings().ok().filter(|_| USERS.load(Ordering::Relaxed) > 0).ok_or(NVML_ERROR_UNINITIALIZED)
}

pub fn required<T>(argument: Option<T>) -> Outcome<T> {
    argument.ok_or(NVML_ERROR_INVALID_ARGUMENT)
}

/// # Safety
/// `buffer` is null or holds `capacity` bytes.
pub unsafe fn give_text(buffer: *mut c_char, capacity: c_uint, text: &str) -> Outcome {
    if buffer.is_null() {
        return Err(NVML_ERROR_INVALID_ARGUMENT);
    }
    if capacity as usize <= text.len() {
        return Err(NVML_ERROR_INSUFFICIENT_SIZE);
    }
    // SAFETY: the caller's promise.
    unsafe { write_text(buffer, capacity as usize, text) };
    Ok(())
}

/// # Safety
/// `buffer` is null or holds `capacity` bytes.
pub unsafe fn version(buffer: *mut c_char, capacity: c_uint) -> Outcome {
    // SAFETY: the caller's promise.
    unsafe { give_text(buffer, capacity, "simulated") }
}

pub fn cuda_version(version: Out<c_int>) -> Outcome {
    *required(version)? = machine()?.cuda_version;
    Ok(())
}

pub fn describe_code(code: nvmlReturn_t) -> Outcome<&'static CStr> {
    Ok(codes::name(RESULT_CODES, code).unwrap_or(c"unknown code"))
}
