//! Addresses that the library has mapped for itself.

use std::ffi::{c_int, c_void};
use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, BorrowedFd};

use super::{Node, host_memory, page_size};
use crate::{Error, Result, warn_of};

pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// What lies behind some pages.
#[derive(Clone, Copy)]
pub(crate) enum Backing<'a> {
    /// Zeros that belong to this process.
    Private,
    /// Zeros that a forked child shares. Each such part is a file of its own in the kernel.
    Shared,
    /// A descriptor, from that offset on. The pages keep it alive.
    File(BorrowedFd<'a>, u64),
}

/// Unmapped on drop. A forked child inherits only those that are [`Backing::Shared`].
#[derive(Debug)]
pub(crate) struct Pages {
    reserved: Range<usize>,
    filled: Range<usize>,
    /// A part that could not be filled. The kernel may have unmapped it, and another thread taken it since.
    lost: Range<usize>,
    process: u32,
}

impl Pages {
    /// `len` addresses from a multiple of `alignment` on, for [`Pages::append`] to fill.
    pub(crate) fn reserve(len: usize, alignment: usize) -> Result<Self> {
        let len = len.saturating_add(alignment - page_size());
        // SAFETY: the kernel picks unused addresses.
        let first = unsafe { map(0..len, libc::PROT_NONE, 0, Backing::Private) }?;
        let (start, process) = (first.next_multiple_of(alignment), std::process::id());
        Ok(Self { reserved: first..first + len, filled: start..start, lost: first..first, process })
    }

    /// Puts `len` bytes after those that are there. After a failure, the value is only fit to be dropped.
    pub(crate) fn append(&mut self, backing: Backing, len: usize) -> Result<()> {
        let part = self.filled.end..self.filled.end + len;
        assert!(self.lost.is_empty() && part.end <= self.reserved.end);
        // SAFETY: the addresses are reserved for this.
        unsafe { map(part.clone(), READ_WRITE, libc::MAP_FIXED, backing) }
            .inspect_err(|_| self.lost = part.clone())?;
        self.filled.end = part.end;
        if matches!(backing, Backing::Shared) {
            Ok(())
        } else {
            host_memory::advise(part, libc::MADV_DONTFORK)
        }
    }

    /// Asks for huge pages, and for memory of `node`, wherever nothing has been touched yet.
    pub(crate) fn prefer_huge_on(&self, node: Option<&Node>) {
        let _ = host_memory::advise(self.filled.clone(), libc::MADV_HUGEPAGE);
        node.inspect(|node| node.place(self.start(), self.filled.len()));
    }

    /// Puts zeros in the place of some addresses that have been filled.
    pub(crate) fn blank(&self, part: Range<usize>) -> Result<()> {
        assert!(self.filled.start <= part.start && part.end <= self.filled.end);
        // SAFETY: the addresses are ours, and stay valid.
        unsafe { map(part, READ_WRITE, libc::MAP_NORESERVE | libc::MAP_FIXED, Backing::Private) }.map(drop)
    }

    pub(crate) fn start(&self) -> usize {
        self.filled.start
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // In a forked child the addresses may be somebody else's by now.
        let parts = [self.reserved.start..self.lost.start, self.lost.end..self.reserved.end];
        for part in parts.into_iter().filter(|part| !part.is_empty() && self.process == std::process::id()) {
            // SAFETY: the addresses are ours, and are not used again.
            let unmapped = unsafe { rustix::mm::munmap(part.start as *mut c_void, part.len()) };
            warn_of(unmapped.map_err(Error::from_io), format_args!("unmap {:#x}", part.start));
        }
    }
}

const READ_WRITE: c_int = libc::PROT_READ | libc::PROT_WRITE;

/// # Safety
/// With `MAP_FIXED`, the addresses are the caller's to replace.
unsafe fn map(part: Range<usize>, access: c_int, flags: c_int, backing: Backing) -> Result<usize> {
    let (kind, fd, offset) = match backing {
        Backing::Private => (libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1, 0),
        Backing::Shared => (libc::MAP_SHARED | libc::MAP_ANONYMOUS, -1, 0),
        Backing::File(file, offset) => (libc::MAP_SHARED, file.as_raw_fd(), offset as i64),
    };
    // SAFETY: the caller's promise.
    match unsafe { libc::mmap(part.start as *mut c_void, part.len(), access, flags | kind, fd, offset) } {
        libc::MAP_FAILED => Err(Error::from_io(io::Error::last_os_error()).while_doing("mmap failed")),
        start => Ok(start.expose_provenance()),
    }
}
