//! Filling the new part of a file from several threads at once.
//!
//! A local file system locks the file for each write through the page cache, but not for a store to a
//! mapping. The kernel does those stores for us, so a full disk or a truncated file gives an error in place
//! of `SIGBUS`. An ordinary write then takes over.

use std::fs::File;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::ptr;

use super::descriptor::Checked;
use crate::gpu::{host_memory, page_size};
use crate::sync::Mutex;

/// More threads only queue for the page cache's own locks.
pub(super) const MOST_THREADS: usize = 12;
/// Below this, setting up costs more than the threads gain.
pub(super) const SMALLEST: u64 = 16 << 20;
/// The file grows in steps, so that a save that is cut short does not leave a file of the full size.
const STEP: u64 = 64 << 20;
/// The kernel makes huge pages of the page cache only well inside the file.
const LEAD: u64 = 8 << 20;

/// A shared mapping of bytes that have never been written. Mapping others would read them from the disk.
pub(super) struct WriteMapping<'a> {
    file: Checked<'a>,
    address: usize,
    span: Range<u64>,
    /// Where the blocks that are allocated end. `None` once that has failed.
    reserved: Mutex<Option<u64>>,
}

impl<'a> WriteMapping<'a> {
    /// `None` if too little of `span` is new, or if anything is in the way.
    pub(super) fn new(file: &'a Checked, span: Range<u64>) -> Option<Self> {
        let metadata = file.metadata().ok().filter(|metadata| metadata.is_file())?;
        let start = span.start.max(if metadata.blocks() == 0 { 0 } else { metadata.len() });
        let is_synchronous = file.flags() & libc::O_DSYNC != 0;
        if span.end.saturating_sub(start) < SMALLEST || is_synchronous || !may_grow_to(span.end) {
            return None;
        }
        let (file, span) = (file.for_mapping().ok()?, start - start % page_size() as u64..span.end);
        let (len, access) = ((span.end - span.start) as usize, libc::PROT_READ | libc::PROT_WRITE);
        // SAFETY: a new mapping aliases nothing, and this code never touches it. The rest is only advice.
        let address = unsafe {
            let address = libc::mmap(
                ptr::null_mut(),
                len,
                access,
                libc::MAP_SHARED,
                file.as_raw_fd(),
                span.start as i64,
            );
            if address == libc::MAP_FAILED {
                return None;
            }
            libc::madvise(address, len, libc::MADV_HUGEPAGE);
            libc::madvise(address, len, libc::MADV_DONTFORK);
            address.expose_provenance()
        };
        // Where space is short, one thread that writes in order gets furthest.
        Some(Self { file, address, span, reserved: Mutex::new(Some(start)) })
            .filter(|mapping| mapping.reserve(start + LEAD))
    }

    /// Writes the `len` bytes at `source` to `offset`. False if an ordinary write has to do that.
    pub(super) fn write(&self, offset: u64, source: *const u8, len: usize) -> bool {
        let end = offset + len as u64;
        if offset < self.span.start || end > self.span.end || !self.reserve(end + LEAD) {
            return false;
        }
        let address = self.address + (offset - self.span.start) as usize;
        let vector = |address: usize| libc::iovec { iov_base: address as *mut _, iov_len: len };
        let skew = address % page_size();
        // The mapping has to be the local end of `process_vm_readv`. The kernel pins the remote end and marks it
        // dirty only afterwards, and a file system may drop such a page if it has written it back in between.
        // SAFETY: the destination is inside our mapping, and the kernel checks the source. The advice only
        // saves page faults, and then keeps the pages from counting as this process's memory.
        let is_copied = unsafe {
            libc::madvise((address - skew) as *mut _, len + skew, libc::MADV_POPULATE_WRITE);
            let is_copied = host_memory::copy_by_kernel(vector(address), &[vector(source as usize)]);
            libc::madvise((address - skew) as *mut _, len + skew, libc::MADV_DONTNEED);
            is_copied
        };
        // After a truncation, the last page takes bytes past the end of the file, and drops them.
        is_copied && self.file.metadata().is_ok_and(|metadata| metadata.len() >= end)
    }

    fn reserve(&self, wanted: u64) -> bool {
        let mut reserved = self.reserved.lock();
        if let Some(start) = reserved.filter(|&start| start < wanted.min(self.span.end)) {
            let end = wanted.next_multiple_of(STEP).min(self.span.end);
            *reserved = allocate(&self.file, start..end).then_some(end);
        }
        reserved.is_some()
    }
}

impl Drop for WriteMapping<'_> {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours.
        unsafe { libc::munmap(self.address as *mut _, (self.span.end - self.span.start) as usize) };
    }
}

/// Gives `span` its blocks, and makes the file at least that long. Bytes that are there stay.
pub(super) fn allocate(file: &File, span: Range<u64>) -> bool {
    // SAFETY: the call touches no memory.
    may_grow_to(span.end)
        && unsafe {
            libc::fallocate64(file.as_raw_fd(), 0, span.start as i64, (span.end - span.start) as i64)
        } == 0
}

/// Past the process's limit, allocating would raise `SIGXFSZ` before any byte is written.
fn may_grow_to(size: u64) -> bool {
    let mut limit = libc::rlimit64 { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the call fills the record.
    unsafe { libc::getrlimit64(libc::RLIMIT_FSIZE, &mut limit) == 0 && size <= limit.rlim_cur }
}
