//! How the other simulated libraries reach the simulated driver.

use std::ffi::{CStr, CString, c_char};
use std::ptr::NonNull;

use crate::parse::Leaks;
use crate::settings::settings;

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

/// An entry in the driver's leak report, until it is dropped.
#[derive(Debug)]
pub struct Tracked(Option<u64>);

impl Tracked {
    /// `describe` is only called if there is to be a report.
    pub fn new(describe: impl FnOnce() -> String) -> Self {
        let track = || {
            settings().ok().filter(|settings| settings.leaks != Leaks::Ignore)?;
            let what = CString::new(describe()).ok()?;
            // SAFETY: this is the export's type, and it gets a C string.
            unsafe {
                Some(driver_export::<unsafe extern "C" fn(*const c_char) -> u64>(c"gpushim_sim_track")?(
                    what.as_ptr(),
                ))
            }
        };
        Self(track())
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        if let Some(entry) = self.0
            // SAFETY: this is the export's type.
            && let Some(forget) = unsafe { driver_export::<extern "C" fn(u64)>(c"gpushim_sim_forget") }
        {
            forget(entry);
        }
    }
}
