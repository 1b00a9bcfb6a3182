//! A file descriptor as the outer end of a transfer.

use std::io;
use std::os::fd::AsRawFd;

use super::descriptor::Checked;
use crate::os::{copy_shared, fallible, host_memory, status_flags};
use crate::transfer::{Block, Medium, Outer, Part, Plan, caches, run};
use crate::workers::Progress;
use crate::{Direction, Error, Result, bail, error};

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

/// The file whose offsets are a part's outer ends.
pub(super) struct FileEnd<'a> {
    pub(super) file: Checked<'a>,
    pub(super) will_be_flushed: bool,
}

impl FileEnd<'_> {
    pub(super) fn move_part(self, part: Part) -> Progress {
        let plan = Plan::new(part, Medium::File { is_direct: self.file.is_direct() });
        if part.len == 0 { Progress::default() } else { run(part, self, plan) }
    }

    /// Reads into or writes from host memory, until all is moved, the file ends, or it fails.
    ///
    /// # Safety
    /// `memory` is valid for `len` bytes, and for writing if it is the destination.
    unsafe fn read_or_write(
        &self,
        direction: Direction,
        start: u64,
        memory: *mut u8,
        len: usize,
    ) -> Progress {
        let mut bounce = None;
        let progress = Progress::until(len, |count| {
            let (at, memory, len) = (start + count as u64, memory.wrapping_add(count), len - count);
            let is_aligned = is_whole_blocks(at, len) && memory.addr().is_multiple_of(BLOCK);
            // SAFETY: the caller's promise covers the rest of the memory.
            match unsafe {
                match is_aligned || !self.file.is_direct() {
                    true => self.once(direction, at, memory, len),
                    false => self.through_bounce(direction, at, memory, len, &mut bounce),
                }
            }? {
                0 if direction == Direction::FromDevice => bail!(Io, "the file takes no more bytes"),
                moved => Ok(moved),
            }
        });
        // The disk works on the steps that are complete, while later ones are being written.
        let [first, end] =
            [start, start + progress.count as u64].map(|at| (at - at % WRITE_BACK_STEP) as i64);
        if self.will_be_flushed && first < end {
            // SAFETY: the call touches no memory. It does not wait, and so leaves any failure for the flush to find.
            unsafe {
                libc::sync_file_range(self.file.as_raw_fd(), first, end - first, libc::SYNC_FILE_RANGE_WRITE)
            };
        }
        progress
    }

    /// A read takes whole blocks and keeps its part of them. A write cannot do the like without racing
    /// with other writers, so the kernel decides whether it is aligned well enough.
    ///
    /// # Safety
    /// As for [`FileEnd::read_or_write`].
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
        let earlier = bounce.take();
        let bounce = bounce.insert(earlier.map_or_else(|| Bounce::new(span), Ok)?).bytes();
        let span = span.min(bounce.len());
        let len = len.min(span - skipped);
        // SAFETY: `memory` holds `len` bytes and the bounce buffer `span`, and they are apart.
        unsafe {
            if direction == Direction::FromDevice {
                copy_shared(direction, memory.expose_provenance(), bounce.as_mut_ptr(), len);
                return self.once(direction, at, bounce.as_mut_ptr(), len);
            }
            let read = self.once(direction, at - skipped as u64, bounce.as_mut_ptr(), span)?;
            let kept = read.saturating_sub(skipped).min(len);
            if host_memory::is_read_only(memory, kept) {
                return Err(bad_buffer());
            }
            copy_shared(direction, memory.expose_provenance(), bounce[skipped..].as_mut_ptr(), kept);
            Ok(kept)
        }
    }

    /// # Safety
    /// As for [`FileEnd::read_or_write`].
    unsafe fn once(&self, direction: Direction, at: u64, memory: *mut u8, len: usize) -> Result<usize> {
        let (fd, at) = (self.file.as_raw_fd(), at as i64);
        // The program may set O_APPEND at any moment, and a plain write would then ignore its offset.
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
                Some(libc::EFAULT) => return Err(bad_buffer()),
                _ => return Err(Error::from_io(error)),
            }
        }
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

fn bad_buffer() -> Error {
    error!(InvalidArgument, "the buffer is neither host memory nor live device memory of this process")
}

impl Outer for FileEnd<'_> {
    fn exchange(&self, part: Part, place: &mut [u8], is_past_caches: bool) -> Progress {
        let progress = Progress::of_each(part.runs().map(|(at, within)| {
            let (len, memory) = (within.len(), place[within].as_mut_ptr());
            // SAFETY: the memory is borrowed exclusively.
            (len, unsafe { self.read_or_write(part.direction, at, memory, len) })
        }));
        caches::demote(if is_past_caches { place } else { &[] });
        progress
    }

    fn exchange_in_place(&self, part: Part) -> Progress {
        // A direct write is packed first if one buffer ends, and the next begins, inside a block of the file.
        let is_ragged = || part.blocks().skip(1).any(|(_, block)| !is_whole_blocks(block.outer.start, 0));
        if part.direction == Direction::FromDevice && self.file.is_direct() && is_ragged() {
            let pack_and_write = |mut bounce: Bounce| {
                for (offset, Block { buffer, width, .. }) in part.blocks() {
                    let place = bounce.bytes()[offset..][..width].as_mut_ptr();
                    // SAFETY: the buffer is host memory, and the bounce buffer is apart from any other.
                    unsafe { copy_shared(part.direction, buffer.start as usize, place, width) };
                }
                self.exchange(part, bounce.bytes(), false)
            };
            return Bounce::new(part.len).map(pack_and_write).into();
        }
        Progress::of_each(part.blocks().map(|(_, Block { outer, buffer, width, .. })| {
            // SAFETY: the buffer is host memory that is valid for the direction.
            (width, unsafe {
                self.read_or_write(part.direction, outer.start, buffer.start as *mut u8, width)
            })
        }))
    }

    fn exchange_by_driver(&self, part: Part) -> Result<Progress> {
        let mut bounce = Bounce::new(part.len)?;
        // SAFETY: the bytes are borrowed exclusively, and are as many as the slice of the part.
        let copy = |bytes: &mut [u8]| unsafe {
            part.slice(0..bytes.len()).copy(Some(bytes.as_mut_ptr() as u64), false)
        };
        match part.direction {
            Direction::ToDevice => match self.exchange(part, bounce.bytes(), false) {
                progress if progress.count == 0 => Ok(progress),
                progress => copy(&mut bounce.bytes()[..progress.count]).map(|_| progress),
            },
            Direction::FromDevice => copy(bounce.bytes()).map(|_| self.exchange(part, bounce.bytes(), false)),
        }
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
