//! Whether a part of a file is in the page cache, judged from a sample of its pages.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::{io, ptr};

use crate::gpu::page_size;

const SAMPLES: u64 = 16;

/// True also when there is no telling, since the page cache is the route that always works.
pub(super) fn holds_most_of(file: &File, offset: u64, len: usize) -> bool {
    // mincore says "cached" of every page to a user who could not write to the file.
    // SAFETY: geteuid cannot fail.
    let user = unsafe { libc::geteuid() };
    let may_ask = user == 0 || file.metadata().is_ok_and(|metadata| metadata.uid() == user);
    // A trial read brings its page in, so the next sample must not land on the same ones.
    let stride = len as u64 / SAMPLES;
    let first = offset + RandomState::new().hash_one(offset) % stride.max(1);
    let samples = (0..SAMPLES).map(|sample| first + sample * stride);
    let missing = match may_ask {
        true => count_not_resident(file, offset..offset + len as u64, samples),
        false => samples.filter(|&sample| is_ready(file, sample) == Some(false)).count(),
    };
    missing as u64 * 2 <= SAMPLES
}

/// Of the `samples`, which lie in `part`.
fn count_not_resident(file: &File, part: Range<u64>, samples: impl Iterator<Item = u64>) -> usize {
    let page_of = |offset: u64| offset - offset % page_size() as u64;
    let (start, fd) = (page_of(part.start), file.as_raw_fd());
    let len = (part.end - start) as usize;
    // SAFETY: the mapping is new, and is never touched.
    let mapping =
        unsafe { libc::mmap(ptr::null_mut(), len, libc::PROT_READ, libc::MAP_SHARED, fd, start as i64) };
    if mapping == libc::MAP_FAILED {
        return 0;
    }
    let is_missing = |&sample: &u64| {
        let (page, mut state) = (mapping.wrapping_byte_add((page_of(sample) - start) as usize), 0_u8);
        // SAFETY: one page has one byte of state.
        unsafe { libc::mincore(page, 1, &mut state) == 0 && state & 1 == 0 }
    };
    let missing = samples.filter(is_missing).count();
    // SAFETY: the mapping is ours.
    unsafe { libc::munmap(mapping, len) };
    missing
}

fn is_ready(file: &File, offset: u64) -> Option<bool> {
    let mut byte = 0_u8;
    let vector = libc::iovec { iov_base: (&raw mut byte).cast(), iov_len: 1 };
    // SAFETY: the vector describes the one byte above.
    match unsafe { libc::preadv2(file.as_raw_fd(), &vector, 1, offset as i64, libc::RWF_NOWAIT) } {
        0.. => Some(true),
        _ => (io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock).then_some(false),
    }
}
