//! The way to the simulated driver's memory, which the kernel module is in real life.

use std::ffi::c_void;
use std::ptr::NonNull;

use gpushim_sim_control::driver_export;

/// A hold on device memory, which keeps it from being reused.
pub struct Hold(NonNull<c_void>);

impl Hold {
    /// `None` unless the range is RDMA-capable memory of the simulated driver.
    pub fn take(address: u64, size: usize) -> Option<Self> {
        // SAFETY: this is the export's type.
        let hold = unsafe { driver_export::<extern "C" fn(u64, usize) -> *mut c_void>(c"gpushim_sim_hold") }?;
        NonNull::new(hold(address, size)).map(Self)
    }

    /// Maps the first `size` bytes; the caller unmaps them.
    pub fn map(&self, size: usize) -> Option<NonNull<c_void>> {
        // SAFETY: this is the export's type, and the hold is live.
        NonNull::new(unsafe {
            driver_export::<unsafe extern "C" fn(*mut c_void, usize) -> *mut c_void>(c"gpushim_sim_map")?(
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
            driver_export::<unsafe extern "C" fn(*mut c_void)>(c"gpushim_sim_release")
                .map(|release| release(self.0.as_ptr()))
        };
    }
}
