//! A file descriptor as the host end of a transfer.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

use crate::error::{Error, Result, error};
use crate::gpu::transfer::{HostSide, Progress};
use crate::gpu::{DeviceRange, Direction, Stream};

/// The alignment of offset, length and address that direct I/O gets. A disk that wants more refuses.
const BLOCK: usize = 4096;
/// The most that a thread bounces at once, where the caller's memory is not aligned.
const LARGEST_BOUNCE: usize = 1 << 20;

/// The lengths of the part before the whole blocks, of those, and of the part after them.
///
/// With `lead_in` the first part is never empty, so that the kernel checks a host pointer before
/// our own code writes through it.
pub(super) fn split_at_blocks(offset: u64, len: usize, lead_in: bool) -> [usize; 3] {
    let head = len.min(((offset + u64::from(lead_in)).next_multiple_of(BLOCK as u64) - offset) as usize);
    let tail = (len - head) % BLOCK;
    [head, len - head - tail, tail]
}

/// A place in a file.
pub(super) struct Descriptor<'a> {
    file: &'a File,
    start: u64,
    alignment: usize,
}

impl<'a> Descriptor<'a> {
    pub(super) fn buffered(file: &'a File, start: u64) -> Self {
        Self { file, start, alignment: 1 }
    }

    /// For a descriptor with `O_DIRECT`. The start, and every offset and length, are whole blocks.
    pub(super) fn direct(file: &'a File, start: u64) -> Self {
        Self { file, start, alignment: BLOCK }
    }

    /// Reads into or writes from host memory, until all is moved, the file ends, or it fails.
    ///
    /// # Safety
    /// `memory` is valid for `len` bytes, and for writing if it is the destination.
    pub(super) unsafe fn exchange(
        &self,
        direction: Direction,
        offset: usize,
        memory: *mut u8,
        len: usize,
    ) -> Progress {
        let mut bounce =
            (!memory.addr().is_multiple_of(self.alignment)).then(|| aligned(len.min(LARGEST_BOUNCE)));
        let mut count = 0;
        while count < len {
            let (at, rest) = (self.start + (offset + count) as u64, memory.wrapping_add(count));
            // SAFETY: the caller's promise covers the rest of the memory.
            let outcome = unsafe {
                match &mut bounce {
                    Some((bounce, skew)) => self.bounce_once(
                        direction,
                        at,
                        rest,
                        &mut bounce[*skew..][..LARGEST_BOUNCE.min(len - count)],
                    ),
                    None => self.once(direction, at, rest, len - count),
                }
            };
            match outcome {
                Ok(0) if direction == Direction::ToDevice => break,
                Ok(0) => {
                    return Progress { count, failure: Some(error!(Io, "the file takes no more bytes")) };
                }
                Ok(moved) => count += moved,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Progress { count, failure: Some(explain(error)) },
            }
        }
        Progress::done(count)
    }

    unsafe fn bounce_once(
        &self,
        direction: Direction,
        at: u64,
        memory: *mut u8,
        bounce: &mut [u8],
    ) -> io::Result<usize> {
        // SAFETY: `memory` is at least as long as `bounce`, and apart from it.
        unsafe {
            if direction == Direction::FromDevice {
                memory.copy_to_nonoverlapping(bounce.as_mut_ptr(), bounce.len());
            }
            let moved = self.once(direction, at, bounce.as_mut_ptr(), bounce.len())?;
            if direction == Direction::ToDevice {
                memory.copy_from_nonoverlapping(bounce.as_ptr(), moved);
            }
            Ok(moved)
        }
    }

    unsafe fn once(&self, direction: Direction, at: u64, memory: *mut u8, len: usize) -> io::Result<usize> {
        let fd = self.file.as_raw_fd();
        // SAFETY: the caller vouches for the memory.
        let count = unsafe {
            match direction {
                Direction::ToDevice => libc::pread64(fd, memory.cast(), len, at as i64),
                Direction::FromDevice => libc::pwrite64(fd, memory.cast(), len, at as i64),
            }
        };
        usize::try_from(count).map_err(|_| io::Error::last_os_error())
    }
}

/// A buffer, and where `len` bytes that start on a block lie in it.
fn aligned(len: usize) -> (Vec<u8>, usize) {
    let buffer = vec![0; len + BLOCK];
    let skew = buffer.as_ptr().align_offset(BLOCK);
    (buffer, skew)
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

impl HostSide for Descriptor<'_> {
    fn produce(&self, offset: usize, piece: &mut [u8]) -> Progress {
        // SAFETY: the piece is borrowed exclusively.
        unsafe { self.exchange(Direction::ToDevice, offset, piece.as_mut_ptr(), piece.len()) }
    }

    fn consume(&self, offset: usize, piece: &[u8]) -> Progress {
        // SAFETY: the piece is only read.
        unsafe { self.exchange(Direction::FromDevice, offset, piece.as_ptr().cast_mut(), piece.len()) }
    }

    fn move_unstaged(
        &self,
        direction: Direction,
        offset: usize,
        piece: &DeviceRange,
        stream: Stream,
    ) -> Result<Progress> {
        let (mut bounce, skew) = aligned(piece.len());
        let bounce = &mut bounce[skew..][..piece.len()];
        let copy = |bytes: &mut [u8]| {
            // SAFETY: the bytes are borrowed exclusively, and are as many as the slice of the piece.
            unsafe { piece.slice(0, bytes.len())?.copy_plainly(direction, bytes.as_mut_ptr(), stream) }
        };
        match direction {
            Direction::ToDevice => match self.produce(offset, bounce) {
                progress if progress.count == 0 => Ok(progress),
                progress => copy(&mut bounce[..progress.count]).map(|()| progress),
            },
            Direction::FromDevice => copy(bounce).map(|()| self.consume(offset, bounce)),
        }
    }

    fn waits_for_storage(&self) -> bool {
        self.alignment > 1
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_middle_is_whole_blocks_and_the_ends_are_short(blocks in 0..1_u64 << 40, skew in prop_oneof![Just(0), 0..4096_u64], len in 1..20_000_usize, lead_in: bool) {
            let offset = blocks * 4096 + skew;
            let [head, middle, tail] = split_at_blocks(offset, len, lead_in);
            prop_assert_eq!(head + middle + tail, len);
            prop_assert!(head <= BLOCK && tail < BLOCK && (head > 0 || !lead_in));
            prop_assert!(middle == 0 || (offset as usize + head).is_multiple_of(BLOCK) && middle.is_multiple_of(BLOCK));
        }
    }
}
