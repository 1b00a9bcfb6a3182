//! Direct access to the driver.

use std::ffi::{c_char, c_int, c_void};
use std::ptr;

use super::call;
use super::status::gpushim_status;
use crate::abi::arguments::{output, text};
use gpushim_core::vendor::cuda;

/// Finds a driver function by its documented name, such as "cuMemAlloc", with the signature that it had in
/// CUDA `abi_version`. Use the number in the name of the function's type in cudaTypedefs.h: 3020 for
/// `PFN_cuMemAlloc_v3020`. This initialises CUDA. The pointer lasts as long as the process; it is NULL,
/// with `GPUSHIM_ERROR_UNSUPPORTED`, if the driver lacks the function.
/// Returns `GPUSHIM_OK` or a failure. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_driver_entry_point(
    name: *const c_char,
    abi_version: c_int,
    function: *mut *mut c_void,
) -> gpushim_status {
    call("gpushim_driver_entry_point", || {
        // SAFETY: the header's rule for pointers.
        let (function, name) =
            unsafe { (output(function, "function", ptr::null_mut())?, text(name, "name")?) };
        *function = cuda::entry_point(name, abi_version)?.as_ptr();
        Ok(())
    })
}
