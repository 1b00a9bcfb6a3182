//! The part of `gpushim.h` that the drop-in uses.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{self, NonNull};

use gpushim_sys::cuda::CUstream;

pub type File = u64;
pub type Status = i32;

pub const OK: Status = 0;
pub const INVALID_ARGUMENT: Status = 1;
pub const OUT_OF_RANGE: Status = 2;
pub const DRIVER: Status = 8;

unsafe extern "C" {
    pub safe fn gpushim_file_adopt(fd: c_int, file: &mut File) -> Status;
    pub safe fn gpushim_file_close(file: File) -> Status;
    pub fn gpushim_file_pread(
        file: File,
        memory: *mut c_void,
        size: usize,
        offset: u64,
        stream: CUstream,
        count: &mut usize,
    ) -> Status;
    pub fn gpushim_file_pwrite(
        file: File,
        memory: *const c_void,
        size: usize,
        offset: u64,
        stream: CUstream,
        count: &mut usize,
    ) -> Status;
    pub safe fn gpushim_last_errno() -> c_int;
    pub safe fn gpushim_log_last_error();
    fn gpushim_driver_entry_point(name: *const c_char, version: c_int, function: &mut *mut c_void) -> Status;
}

/// cuFile's codes say little, so the explanation of a failure goes to the log.
pub fn check(status: Status) -> Result<(), Status> {
    if status == OK {
        return Ok(());
    }
    gpushim_log_last_error();
    Err(status)
}

/// # Safety
/// `F` is the pointer type of the driver's function at that version.
pub unsafe fn driver_function<F: Copy>(name: &CStr, version: c_int) -> Option<F> {
    let mut function = ptr::null_mut();
    // SAFETY: the name is a C string, and the caller vouches for the type.
    unsafe {
        check(gpushim_driver_entry_point(name.as_ptr(), version, &mut function)).ok()?;
        Some(std::mem::transmute_copy(&NonNull::new(function)?))
    }
}
