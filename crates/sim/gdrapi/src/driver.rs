//! The way to the simulated driver's memory, which the kernel module is in real life.

use std::ffi::{CStr, c_void};
use std::ptr::NonNull;

/// A hold on device memory, which keeps it from being reused.
pub struct Hold(NonNull<c_void>);

/// # Safety
/// `F` is the type of the simulated driver's export `name`.
unsafe fn export<F: Copy>(name: &CStr) -> Option<F> {
    // SAFETY: both names are C strings, nothing is loaded, and the driver is never unloaded.
    unsafe {
        let driver =
            NonNull::new(libc::dlopen(c"libcuda.so.1".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD))?;
        Some(std::mem::transmute_copy(&NonNull::new(libc::dlsym(driver.as_ptr(), name.as_ptr()))?))
    }
}

impl Hold {
    /// `None` unless the range is RDMA-capable memory of the simulated driver.
    pub fn take(address: u64, size: usize) -> Option<Self> {
        // SAFETY: this is the export's type.
        let hold = unsafe { export::<extern "C" fn(u64, usize) -> *mut c_void>(c"gpushim_sim_hold") }?;
        NonNull::new(hold(address, size)).map(Self)
    }

    /// Maps the first `size` bytes; the caller unmaps them.
    pub fn map(&self, size: usize) -> Option<NonNull<c_void>> {
        // SAFETY: this is the export's type, and the hold is live.
        NonNull::new(unsafe {
            export::<unsafe extern "C" fn(*mut c_void, usize) -> *mut c_void>(c"gpushim_sim_map")?(
                self.0.as_ptr(),
                size,
            )
        })
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        // SAFETY: this is the export's type, and the hold is not used again.
        unsafe {
            export::<unsafe extern "C" fn(*mut c_void)>(c"gpushim_sim_release")
                .map(|release| release(self.0.as_ptr()))
        };
    }
}
