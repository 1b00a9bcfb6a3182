//! The real kernel, reached past the functions that this library takes over.

use std::ffi::{c_int, c_long, c_void};

pub fn errno() -> c_int {
    std::io::Error::last_os_error().raw_os_error().unwrap_or(libc::EIO)
}

/// Returns -1 for a failure.
///
/// # Safety
/// As for libc's `mmap`.
pub unsafe fn mmap(
    at: *mut c_void,
    len: usize,
    access: c_int,
    flags: c_int,
    fd: c_int,
    offset: i64,
) -> c_long {
    let [access, flags, fd] = [access, flags, fd].map(c_long::from);
    // SAFETY: the caller's promise.
    unsafe { libc::syscall(libc::SYS_mmap, at, len, access, flags, fd, offset) }
}
