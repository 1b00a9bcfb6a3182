//! Ordinary host memory as the host end of a transfer.

use super::{Direction, HostSide, Progress, caches};
use crate::error::Result;
use crate::gpu::{DeviceRange, Stream};

/// One thread copies faster past the caches, but more threads than this then exhaust the memory's bandwidth.
const MOST_THREADS_PAST_THE_CACHES: usize = 8;

pub(super) struct Pageable {
    start: *mut u8,
    len: usize,
    threads: usize,
}

// SAFETY: a job hands each byte to one thread only.
unsafe impl Sync for Pageable {}

impl Pageable {
    /// # Safety
    /// The memory stays valid while this value lives, and for writing if it is a destination.
    pub(super) unsafe fn new(start: *mut u8, len: usize, threads: usize) -> Self {
        Self { start, len, threads }
    }

    fn address(&self, offset: usize, len: usize) -> *mut u8 {
        assert!(offset <= self.len && len <= self.len - offset);
        self.start.wrapping_add(offset)
    }

    fn source(&self, offset: usize, len: usize) -> &[u8] {
        // SAFETY: the bytes are inside the host buffer, which nothing writes while it is a source.
        unsafe { std::slice::from_raw_parts(self.address(offset, len), len) }
    }
}

impl HostSide for Pageable {
    fn produce(&self, offset: usize, piece: &mut [u8]) -> Progress {
        if self.threads <= MOST_THREADS_PAST_THE_CACHES {
            return self.produce_last(offset, piece);
        }
        piece.copy_from_slice(self.source(offset, piece.len()));
        Progress::done(piece.len())
    }

    fn produce_last(&self, offset: usize, piece: &mut [u8]) -> Progress {
        // SAFETY: the piece is borrowed exclusively, and is as long as the source.
        unsafe { caches::copy_past(self.source(offset, piece.len()), piece.as_mut_ptr()) };
        Progress::done(piece.len())
    }

    fn consume(&self, offset: usize, piece: &[u8]) -> Progress {
        // SAFETY: the destination is inside the host buffer, which is not staging memory.
        unsafe { caches::copy_past(piece, self.address(offset, piece.len())) };
        Progress::done(piece.len())
    }

    fn move_unstaged(
        &self,
        direction: Direction,
        offset: usize,
        piece: &DeviceRange,
        stream: Stream,
    ) -> Result<Progress> {
        // SAFETY: the host buffer holds the piece, and can be written if it is the destination.
        unsafe { piece.copy_plainly(direction, self.address(offset, piece.len()), stream) }?;
        Ok(Progress::done(piece.len()))
    }
}
