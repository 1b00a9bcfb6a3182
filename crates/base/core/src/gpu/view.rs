//! CPU addresses behind which descriptors have put device memory.

use std::ffi::{c_int, c_void};
use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, BorrowedFd};

use crate::error::{Error, Result};

/// Unmapped on drop. It keeps the memory alive, and needs no open descriptor. Like GDRCopy's own mappings,
/// it is not inherited by a forked child.
#[derive(Debug)]
pub(super) struct View {
    start: usize,
    len: usize,
    /// The bytes that have been filled, from the start.
    filled: usize,
    /// A part that could not be filled. The kernel may have unmapped it, and another thread taken it since.
    lost: Range<usize>,
    process: u32,
}

impl View {
    /// `len` addresses for [`View::append`] to fill.
    pub(super) fn reserve(len: usize) -> Result<Self> {
        // SAFETY: the kernel picks unused addresses.
        let start =
            unsafe { map(0, len, libc::PROT_NONE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, NO_FILE) }?;
        Ok(Self { start, len, filled: 0, lost: start..start, process: std::process::id() })
    }

    /// Puts `len` bytes of a descriptor after what is there. A failure spoils the view.
    pub(super) fn append(&mut self, descriptor: BorrowedFd, offset: u64, len: usize) -> Result<()> {
        assert!(self.lost.is_empty() && len <= self.len - self.filled);
        let at = self.start + self.filled;
        // SAFETY: the addresses are reserved for this.
        unsafe {
            map(at, len, READ_WRITE, libc::MAP_SHARED | libc::MAP_FIXED, (descriptor.as_raw_fd(), offset))
        }
        .inspect_err(|_| self.lost = at..at + len)?;
        self.filled += len;
        self.keep_from_children(at, len)
    }

    /// Puts pages of zeros in the place of a part that has been filled.
    pub(super) fn blank(&self, part: Range<usize>) -> Result<()> {
        assert!(self.start <= part.start && part.end <= self.start + self.filled);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_FIXED;
        // SAFETY: the addresses are ours, and stay valid.
        unsafe { map(part.start, part.len(), READ_WRITE, flags, NO_FILE) }.map(drop)
    }

    fn keep_from_children(&self, at: usize, len: usize) -> Result<()> {
        // SAFETY: the range is ours, and the advice changes nothing in this process.
        match unsafe { libc::madvise(at as *mut c_void, len, libc::MADV_DONTFORK) } {
            0 => Ok(()),
            _ => Err(Error::from_io(io::Error::last_os_error()).while_doing("madvise failed")),
        }
    }

    pub(super) fn start(&self) -> usize {
        self.start
    }
}

impl Drop for View {
    fn drop(&mut self) {
        // In a forked child the addresses may be somebody else's by now.
        if self.process != std::process::id() {
            return;
        }
        let parts = [self.start..self.lost.start, self.lost.end..self.start + self.len];
        for part in parts.into_iter().filter(|part| !part.is_empty()) {
            // SAFETY: the addresses are ours, and are not used again.
            if unsafe { libc::munmap(part.start as *mut c_void, part.len()) } != 0 {
                log::warn!("could not unmap {:#x}: {}", part.start, io::Error::last_os_error());
            }
        }
    }
}

const NO_FILE: (c_int, u64) = (-1, 0);
const READ_WRITE: c_int = libc::PROT_READ | libc::PROT_WRITE;

/// # Safety
/// With `MAP_FIXED`, the addresses are the caller's to replace.
unsafe fn map(
    at: usize,
    len: usize,
    access: c_int,
    flags: c_int,
    (descriptor, offset): (c_int, u64),
) -> Result<usize> {
    // SAFETY: the caller's promise.
    match unsafe { libc::mmap(at as *mut c_void, len, access, flags, descriptor, offset as i64) } {
        libc::MAP_FAILED => Err(Error::from_io(io::Error::last_os_error()).while_doing("mmap failed")),
        start => Ok(start.expose_provenance()),
    }
}
