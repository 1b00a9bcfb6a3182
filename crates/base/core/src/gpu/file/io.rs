//! A file descriptor as the host end of a transfer.

use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;

use super::descriptor::Checked;
use super::transfer::typical_run;
use crate::descriptors::status_flags;
use crate::error::{Error, Result, error};
use crate::fallible;
use crate::gpu::transfer::{self, HostSide, Layout, Part, Progress};
use crate::gpu::{Direction, mapping};
use crate::sync::thread_id;

/// From this size on, a transfer is shared among threads.
pub(crate) const SMALLEST_PARALLEL: usize = 1 << 20;
/// The alignment of offset, length and address that direct I/O gets. A disk that wants more refuses.
const BLOCK: usize = 4096;
/// The most that a thread bounces at once, where a direct transfer is not aligned.
const LARGEST_BOUNCE: usize = 8 << 20;
/// A write that is to be flushed sends the file to the disk in steps of this size, as it goes.
const WRITE_BACK_STEP: u64 = 8 << 20;

/// The lengths of the part before the whole blocks, of those, and of the part after them.
pub(super) fn split_at_blocks(offset: u64, len: usize) -> [usize; 3] {
    let head = len.min((offset.next_multiple_of(BLOCK as u64) - offset) as usize);
    let tail = (len - head) % BLOCK;
    [head, len - head - tail, tail]
}

pub(super) fn is_whole_blocks(offset: u64, len: usize) -> bool {
    (offset | len as u64).is_multiple_of(BLOCK as u64)
}

/// The places in a file that a layout's host ends name.
pub(super) struct FileSide<'a> {
    file: Checked<'a>,
    layout: &'a Layout,
    direction: Direction,
    /// What a thread takes at once, unless it only reads the page cache.
    piece: Option<usize>,
    will_be_flushed: bool,
}

fn piece_size(file: &Checked, part: Part) -> Option<usize> {
    match (part.direction, file.is_direct()) {
        (Direction::ToDevice, false) => None,
        // A disk wants large requests, but a thread would wait for a piece's scattered runs one after another.
        (Direction::ToDevice, true) => Some(typical_run(part).1.clamp(32 << 10, 2 << 20)),
        // The bus works on the next pieces meanwhile. The page cache's largest folios need a write of 2 MiB.
        (Direction::FromDevice, false) => Some((part.len() / 8).clamp(256 << 10, 4 << 20)),
        // The disk's queue holds only the one write.
        (Direction::FromDevice, true) => Some(32 << 20),
    }
}

impl<'a> FileSide<'a> {
    pub(super) fn new(file: Checked<'a>, part: Part<'a>, will_be_flushed: bool) -> Self {
        let piece = piece_size(&file, part);
        Self { file, layout: part.layout(), direction: part.direction, piece, will_be_flushed }
    }

    /// Moves the whole part. Threads share a large read.
    pub(super) fn move_part(self, part: Part) -> Progress {
        // SAFETY: the part's buffers are host memory that is valid for the direction, and pieces do not overlap.
        let in_place = |piece: Part| unsafe {
            if self.needs_packing(piece) {
                return self.write_packed(piece).into();
            }
            Progress::of_each(piece.blocks().map(|(_, block)| (block.len(), block)), |block| {
                self.exchange(part.direction, block.host.start, block.device.start as *mut u8, block.len())
            })
        };
        match part.context() {
            _ if part.len() == 0 => Progress::default(),
            Some(_) => transfer::exchange(part, self, part.len() >= SMALLEST_PARALLEL).into(),
            None => transfer::in_parallel(part, &self, &in_place),
        }
    }

    /// Whether it is a direct write in which one buffer ends, and the next begins, inside a block of the file.
    fn needs_packing(&self, piece: Part) -> bool {
        let mut later_starts = piece.blocks().skip(1).map(|(_, block)| block.host.start);
        piece.direction == Direction::FromDevice
            && self.file.is_direct()
            && later_starts.any(|start| !start.is_multiple_of(BLOCK as u64))
    }

    /// # Safety
    /// The piece's buffers are host memory that can be read.
    unsafe fn write_packed(&self, piece: Part) -> Result<Progress> {
        let mut bounce = Bounce::new(piece.len())?;
        for (offset, block) in piece.blocks() {
            let place = bounce.bytes()[offset..][..block.len()].as_mut_ptr();
            // SAFETY: the caller's promise, and the bounce buffer is apart from any other.
            unsafe {
                mapping::copy_shared(Direction::FromDevice, block.device.start as usize, place, block.len())
            };
        }
        Ok(self.consume(piece.span().start, bounce.bytes()))
    }

    /// Moves the layout's bytes at `offset` to or from `piece`, where they lie back to back.
    ///
    /// # Safety
    /// `piece` is valid, and for writing if it is the destination.
    unsafe fn exchange_packed(&self, direction: Direction, offset: usize, piece: *mut [u8]) -> Progress {
        let runs = self.layout.host_runs(offset..offset + piece.len()).map(|run| (run.1.len(), run));
        // SAFETY: each place is inside the piece.
        Progress::of_each(runs, |(at, place)| unsafe {
            self.exchange(direction, at, piece.cast::<u8>().add(place.start), place.len())
        })
    }

    /// Reads into or writes from host memory, until all is moved, the file ends, or it fails.
    ///
    /// # Safety
    /// `memory` is valid for `len` bytes, and for writing if it is the destination.
    unsafe fn exchange(&self, direction: Direction, start: u64, memory: *mut u8, len: usize) -> Progress {
        let (mut count, mut bounce) = (0, None);
        while count < len {
            let (at, memory, len) = (start + count as u64, memory.wrapping_add(count), len - count);
            let is_aligned = is_whole_blocks(at, len) && memory.addr().is_multiple_of(BLOCK);
            // SAFETY: the caller's promise covers the rest of the memory.
            let outcome = unsafe {
                if is_aligned || !self.file.is_direct() {
                    self.once(direction, at, memory, len)
                } else {
                    self.through_bounce(direction, at, memory, len, &mut bounce)
                }
            };
            match outcome {
                Ok(0) if direction == Direction::ToDevice => break,
                Ok(0) => {
                    return Progress { count, failure: Some(error!(Io, "the file takes no more bytes")) };
                }
                Ok(moved) => count += moved,
                Err(error) => return Progress { count, failure: Some(error) },
            }
        }
        if self.will_be_flushed {
            self.start_write_back(start..start + count as u64);
        }
        Progress::done(count)
    }

    /// Has the disk work on the steps that `written` completes, while later ones are being written.
    fn start_write_back(&self, written: Range<u64>) {
        let [start, end] = [written.start, written.end].map(|at| (at - at % WRITE_BACK_STEP) as i64);
        if start < end {
            // SAFETY: the call touches no memory. It does not wait, and so leaves any failure for the flush to find.
            unsafe {
                libc::sync_file_range(self.file.as_raw_fd(), start, end - start, libc::SYNC_FILE_RANGE_WRITE)
            };
        }
    }

    /// A read takes whole blocks and keeps its part of them. A write cannot do the like without racing
    /// with other writers, so the kernel decides whether it is aligned well enough.
    ///
    /// # Safety
    /// As for [`FileSide::exchange`].
    unsafe fn through_bounce(
        &self,
        direction: Direction,
        at: u64,
        memory: *mut u8,
        len: usize,
        bounce: &mut Option<Bounce>,
    ) -> Result<usize> {
        let skipped = if direction == Direction::ToDevice { at as usize % BLOCK } else { 0 };
        let span = (skipped + len).next_multiple_of(BLOCK).min(LARGEST_BOUNCE);
        let bounce = match bounce {
            Some(bounce) => bounce,
            None => bounce.insert(Bounce::new(span)?),
        }
        .bytes();
        let span = span.min(bounce.len());
        let len = len.min(span - skipped);
        // SAFETY: `memory` holds `len` bytes and the bounce buffer `span`, and they are apart.
        unsafe {
            if direction == Direction::FromDevice {
                mapping::copy_shared(direction, memory.expose_provenance(), bounce.as_mut_ptr(), len);
                return self.once(direction, at, bounce.as_mut_ptr(), len);
            }
            let read = self.once(direction, at - skipped as u64, bounce.as_mut_ptr(), span)?;
            let kept = read.saturating_sub(skipped).min(len);
            prove_writable(memory, kept)?;
            mapping::copy_shared(direction, memory.expose_provenance(), bounce[skipped..].as_mut_ptr(), kept);
            Ok(kept)
        }
    }

    /// # Safety
    /// As for [`FileSide::exchange`].
    unsafe fn once(&self, direction: Direction, at: u64, memory: *mut u8, len: usize) -> Result<usize> {
        let (fd, at) = (self.file.as_raw_fd(), at as i64);
        // The host may set O_APPEND at any moment, and a plain write would then ignore its offset.
        let mut overrides_append = direction == Direction::FromDevice && self.file.is_shared();
        loop {
            let vector = libc::iovec { iov_base: memory.cast(), iov_len: len };
            // SAFETY: the caller vouches for the memory.
            let count = unsafe {
                match direction {
                    Direction::ToDevice => libc::pread64(fd, memory.cast(), len, at),
                    _ if overrides_append => libc::pwritev2(fd, &vector, 1, at, libc::RWF_NOAPPEND),
                    Direction::FromDevice => libc::pwrite64(fd, memory.cast(), len, at),
                }
            };
            let Err(error) = usize::try_from(count).map_err(|_| io::Error::last_os_error()) else {
                return Ok(count as usize);
            };
            match error.raw_os_error() {
                Some(libc::EINTR) => {}
                // The flag came with Linux 6.9.
                Some(libc::EOPNOTSUPP) if overrides_append => match status_flags(fd) {
                    Some(flags) if flags & libc::O_APPEND != 0 => return Err(would_append()),
                    _ => overrides_append = false,
                },
                _ => return Err(explain(error)),
            }
        }
    }
}

/// Has the kernel store to both ends of a destination, so that a read-only one gives an error, not a crash.
///
/// # Safety
/// If the `len` bytes at `memory` can be written, they are about to be overwritten.
unsafe fn prove_writable(memory: *mut u8, len: usize) -> Result<()> {
    let mut zeros = [0_u8; 2];
    let ends = [0, len.saturating_sub(1)]
        .map(|at| libc::iovec { iov_base: memory.wrapping_add(at).cast(), iov_len: 1 });
    let source = libc::iovec { iov_base: zeros.as_mut_ptr().cast(), iov_len: zeros.len() };
    // SAFETY: the caller's promise. The kernel checks the destination itself.
    match (len > 0).then(|| unsafe { libc::process_vm_readv(thread_id(), ends.as_ptr(), 2, &source, 1, 0) }) {
        None | Some(2) => Ok(()),
        // A sandbox may forbid the call.
        Some(-1) if io::Error::last_os_error().raw_os_error() != Some(libc::EFAULT) => Ok(()),
        _ => Err(explain(io::Error::from_raw_os_error(libc::EFAULT))),
    }
}

/// Host memory that starts on a block.
struct Bounce(Vec<u8>);

impl Bounce {
    fn new(len: usize) -> Result<Self> {
        fallible::defaults(len + BLOCK).map(Self)
    }

    fn bytes(&mut self) -> &mut [u8] {
        let (start, len) = (self.0.as_ptr().align_offset(BLOCK), self.0.len() - BLOCK);
        &mut self.0[start..][..len]
    }
}

pub(super) fn would_append() -> Error {
    error!(InvalidState, "its descriptor has O_APPEND, so the bytes would go to the end; clear that flag")
        .with_errno(libc::EINVAL)
}

fn explain(error: io::Error) -> Error {
    match error.raw_os_error() {
        Some(libc::EFAULT) => error!(
            InvalidArgument,
            "the buffer is neither host memory nor live device memory of this process"
        ),
        _ => Error::from_io(error),
    }
}

impl HostSide for FileSide<'_> {
    fn produce(&self, offset: usize, piece: &mut [u8]) -> Progress {
        // SAFETY: the piece is borrowed exclusively.
        unsafe { self.exchange_packed(Direction::ToDevice, offset, piece) }
    }

    fn consume(&self, offset: usize, piece: &[u8]) -> Progress {
        // SAFETY: the piece is only read.
        unsafe { self.exchange_packed(Direction::FromDevice, offset, std::ptr::from_ref(piece).cast_mut()) }
    }

    fn move_unstaged(&self, part: Part) -> Result<Progress> {
        let (mut bounce, offset) = (Bounce::new(part.len())?, part.span().start);
        let bounce = bounce.bytes();
        let copy = |bytes: &mut [u8]| {
            let start = bytes.as_mut_ptr() as u64;
            // SAFETY: the bytes are borrowed exclusively, and are as many as the slice of the part.
            unsafe { part.slice(0, bytes.len()).copy_plainly(|offset, _| start + offset as u64) }
        };
        match part.direction {
            Direction::ToDevice => match self.produce(offset, bounce) {
                progress if progress.count == 0 => Ok(progress),
                progress => copy(&mut bounce[..progress.count]).map(|()| progress),
            },
            Direction::FromDevice => copy(bounce).map(|()| self.consume(offset, bounce)),
        }
    }

    fn most_threads(&self) -> usize {
        if self.direction == Direction::FromDevice { 1 } else { usize::MAX }
    }

    fn disk_piece(&self) -> Option<usize> {
        self.piece
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_middle_is_whole_blocks_and_the_ends_are_short(blocks in 0..1_u64 << 40, skew in prop_oneof![Just(0), 0..4096_u64], len in 1..20_000_usize) {
            let offset = blocks * 4096 + skew;
            let [head, middle, tail] = split_at_blocks(offset, len);
            prop_assert_eq!(head + middle + tail, len);
            prop_assert!(head < BLOCK && tail < BLOCK);
            prop_assert!(middle == 0 || (offset as usize + head).is_multiple_of(BLOCK) && middle.is_multiple_of(BLOCK));
        }
    }
}
