//! The copies through a GDRCopy mapping, which two families export under their own names and codes.
//!
//! They are timed in nanoseconds, so a well-formed one skips the guard.

use std::ffi::{c_int, c_void};

use gpushim_sys::gdrapi::gdr_mh_t;

use gpushim_core::upstream::gdr::api;
use gpushim_core::{Direction, Error, Result};

/// Each `unsafe` function here needs `host` to be null, or valid for the size and direction.
pub(super) trait MappingCopy {
    /// Runs `body` as the family's export for `direction`, and returns its code, which is 0 for success.
    fn call(direction: Direction, body: impl FnOnce() -> Result<()>) -> c_int;

    /// Does a copy that is not well-formed, or is a thread's first.
    #[cold]
    #[inline(never)]
    unsafe fn copy_carefully(
        handle: gdr_mh_t,
        mapped: *const c_void,
        host: *const c_void,
        size: usize,
        direction: Direction,
    ) -> c_int {
        // SAFETY: the caller's promise.
        Self::call(direction, || unsafe { api::copy(handle, direction, mapped, host, size) })
    }

    #[inline(always)]
    unsafe fn copy(
        handle: gdr_mh_t,
        mapped: *const c_void,
        host: *const c_void,
        size: usize,
        direction: Direction,
    ) -> c_int {
        // SAFETY: the caller's promise.
        match unsafe { api::copy_quickly(handle, direction, mapped, host, size) } {
            Some(Ok(())) => 0,
            Some(Err(error)) => Self::report(direction, error),
            // SAFETY: as above.
            None => unsafe { Self::copy_carefully(handle, mapped, host, size, direction) },
        }
    }

    #[cold]
    #[inline(never)]
    fn report(direction: Direction, error: Error) -> c_int {
        Self::call(direction, || Err(error))
    }
}
