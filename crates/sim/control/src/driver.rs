//! How the other simulated libraries reach the simulated driver.

use std::ffi::CStr;
use std::ptr::NonNull;

/// A function of the driver, if that is loaded.
///
/// # Safety
/// `F` is the type of the simulated driver's export `name`.
pub unsafe fn driver_export<F: Copy>(name: &CStr) -> Option<F> {
    // SAFETY: both names are C strings, nothing is loaded, and the driver is never unloaded.
    unsafe {
        let driver =
            NonNull::new(libc::dlopen(c"libcuda.so.1".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD))?;
        Some(std::mem::transmute_copy(&NonNull::new(libc::dlsym(driver.as_ptr(), name.as_ptr()))?))
    }
}
