//! Ordinary host memory as the host end of a transfer.

use super::Direction;
use super::{HostSide, Progress};
use crate::error::Result;
use crate::gpu::{DeviceRange, Stream};

/// A destination this large will not stay in the caches, so writing past them saves reading it first.
const STREAMING_FROM: usize = 32 << 20;

pub(super) struct Pageable {
    start: *mut u8,
    len: usize,
}

// SAFETY: a job hands each byte to one thread only.
unsafe impl Sync for Pageable {}

impl Pageable {
    /// # Safety
    /// The memory stays valid while this value lives, and for writing if it is a destination.
    pub(super) unsafe fn new(start: *mut u8, len: usize) -> Self {
        Self { start, len }
    }

    fn piece(&self, offset: usize, len: usize) -> *mut u8 {
        assert!(offset <= self.len && len <= self.len - offset);
        self.start.wrapping_add(offset)
    }
}

impl HostSide for Pageable {
    fn produce(&self, offset: usize, chunk: &mut [u8]) -> Progress {
        // SAFETY: the piece is inside the host buffer, which is not staging memory.
        unsafe { self.piece(offset, chunk.len()).copy_to_nonoverlapping(chunk.as_mut_ptr(), chunk.len()) };
        Progress::done(chunk.len())
    }

    fn consume(&self, offset: usize, chunk: &[u8]) -> Progress {
        let destination = self.piece(offset, chunk.len());
        // SAFETY: as in `produce`, and this is a destination.
        unsafe {
            let streamed =
                if self.len >= STREAMING_FROM { stream_past_caches(chunk, destination) } else { 0 };
            destination
                .add(streamed)
                .copy_from_nonoverlapping(chunk[streamed..].as_ptr(), chunk.len() - streamed);
        }
        Progress::done(chunk.len())
    }

    fn move_unstaged(
        &self,
        direction: Direction,
        offset: usize,
        piece: &DeviceRange,
        stream: Stream,
    ) -> Result<Progress> {
        let (destination, source) = direction.order(piece.address(), self.piece(offset, piece.len()) as u64);
        // SAFETY: both ends hold the piece, and the copy is waited for.
        unsafe { stream.copy(destination, source, piece.len()) }?;
        stream.synchronize().map(|()| Progress::done(piece.len()))
    }
}

/// Copies as much of the start of `source` as suits non-temporal stores, and returns how much.
///
/// # Safety
/// `destination` can be written for the length of `source`, and does not overlap it.
#[cfg(target_arch = "x86_64")]
unsafe fn stream_past_caches(source: &[u8], destination: *mut u8) -> usize {
    use std::arch::x86_64::{_mm_sfence, _mm256_loadu_si256, _mm256_stream_si256};

    #[target_feature(enable = "avx")]
    unsafe fn copy_lines(lines: &[[u8; 64]], destination: *mut [u8; 64]) {
        for (index, line) in lines.iter().enumerate() {
            // SAFETY: the destination is aligned, and has room for every line.
            unsafe {
                let to = destination.add(index).cast::<u8>();
                _mm256_stream_si256(to.cast(), _mm256_loadu_si256(line.as_ptr().cast()));
                _mm256_stream_si256(to.add(32).cast(), _mm256_loadu_si256(line[32..].as_ptr().cast()));
            }
        }
        _mm_sfence();
    }

    let head = destination.align_offset(64);
    if head > source.len() || !is_x86_feature_detected!("avx") {
        return 0;
    }
    let (lines, _) = source[head..].as_chunks();
    // SAFETY: the caller's promise covers the head and the lines, and the CPU has AVX.
    unsafe {
        destination.copy_from_nonoverlapping(source.as_ptr(), head);
        copy_lines(lines, destination.add(head).cast());
    }
    head + size_of_val(lines)
}

#[cfg(not(target_arch = "x86_64"))]
unsafe fn stream_past_caches(_source: &[u8], _destination: *mut u8) -> usize {
    0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streaming_writes_exactly_the_chunk_at_any_alignment() {
        let source: Vec<u8> = (1..=255).cycle().take(1000).collect();
        let mut memory = vec![0_u8; STREAMING_FROM];
        for offset in 0..130 {
            for len in [0, 1, 63, 64, 65, 127, 1000] {
                memory[..2000].fill(0);
                // SAFETY: `memory` is that long, and is not touched while `host` is used.
                let host = unsafe { Pageable::new(memory.as_mut_ptr(), memory.len()) };
                assert_eq!(host.consume(offset, &source[..len]).count, len);
                let expected = [&vec![0; offset], &source[..len], &vec![0; 2000 - offset - len]].concat();
                assert_eq!(memory[..2000], expected);
            }
        }
    }
}
