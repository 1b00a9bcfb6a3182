//! Plumbing: pages, standard error, descriptors and C strings.

use std::ffi::c_char;
use std::fs::File;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::os::fd::{AsRawFd, FromRawFd};

/// The size of a host page, which is 64 KiB on some machines.
pub fn host_page() -> usize {
    // SAFETY: sysconf only reads a system constant.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Prints to standard error, which may be closed. It avoids `std::io::stderr`, whose lock a forked
/// child could find taken.
pub fn complain(complaint: &str) {
    // SAFETY: the descriptor is only written to, and is not closed.
    let mut standard_error = ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDERR_FILENO) });
    let _ = standard_error.write_all(format!("gpushim simulator: {complaint}\n").as_bytes());
}

/// Moves a file off descriptors 0 to 2, where a program that has closed them would print into it.
pub fn above_standard_streams(file: File) -> io::Result<File> {
    // The standard library's copies start at 3.
    if file.as_raw_fd() > libc::STDERR_FILENO { Ok(file) } else { file.try_clone() }
}

/// Writes as much of `text` as fits, and a terminator.
///
/// # Safety
/// `buffer` holds `capacity` bytes.
pub unsafe fn write_text(buffer: *mut c_char, capacity: usize, text: &str) {
    if let Some(room) = capacity.checked_sub(1) {
        let len = text.len().min(room);
        // SAFETY: the text and its terminator fit in the caller's buffer.
        unsafe {
            buffer.copy_from_nonoverlapping(text.as_ptr().cast(), len);
            buffer.add(len).write(0);
        }
    }
}
