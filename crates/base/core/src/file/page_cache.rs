//! Whether a part of a file is in the page cache, judged from a sample of its pages.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::{io, ptr};

use rustix::thread::{SecureComputingMode, secure_computing_mode};

use crate::os::page_size;

const SAMPLES: u64 = 16;
/// No page this far past the end of a file is ever cached.
const FAR_PAST_THE_END: u64 = 1 << 30;

/// `None` if there is no telling.
pub(super) fn holds_most_of(file: &File, offset: u64, len: usize) -> Option<bool> {
    // A trial read brings its page in, so the next sample must not land on the same ones.
    let stride = len as u64 / SAMPLES;
    let first = offset + RandomState::new().hash_one(offset) % stride.max(1);
    let samples = (0..SAMPLES).map(|sample| first + sample * stride);
    // systemd's usual filter of system calls kills a process that calls `mincore`.
    let is_filtered = secure_computing_mode().is_ok_and(|mode| mode != SecureComputingMode::Disabled);
    let missing = match !is_filtered && is_mincore_honest(file) {
        true => count_not_resident(file, offset..offset + len as u64, samples)?,
        false => samples
            .map(|sample| is_ready(file, sample).map(|is_ready| usize::from(!is_ready)))
            .sum::<Option<_>>()?,
    };
    Some(missing as u64 * 2 <= SAMPLES)
}

/// `mincore` calls every page cached for a user who could not write to the file. Who that is depends on
/// namespaces and stacked mounts, so it is asked about a page whose answer is known.
fn is_mincore_honest(file: &File) -> bool {
    let beyond = file.metadata().map(|metadata| metadata.len().saturating_add(FAR_PAST_THE_END));
    beyond.is_ok_and(|at| count_not_resident(file, at..at + 1, [at].into_iter()) == Some(1))
}

/// Of the `samples`, which lie in `part`.
fn count_not_resident(file: &File, part: Range<u64>, samples: impl Iterator<Item = u64>) -> Option<usize> {
    let page_of = |offset: u64| offset - offset % page_size() as u64;
    let (start, fd) = (page_of(part.start), file.as_raw_fd());
    let len = (part.end - start) as usize;
    // SAFETY: the mapping is new, and is never touched.
    let mapping =
        unsafe { libc::mmap(ptr::null_mut(), len, libc::PROT_READ, libc::MAP_SHARED, fd, start as i64) };
    if mapping == libc::MAP_FAILED {
        return None;
    }
    let is_missing = |&sample: &u64| {
        let (page, mut state) = (mapping.wrapping_byte_add((page_of(sample) - start) as usize), 0_u8);
        // SAFETY: one page has one byte of state.
        unsafe { libc::mincore(page, 1, &mut state) == 0 && state & 1 == 0 }
    };
    let missing = samples.filter(is_missing).count();
    // SAFETY: the mapping is ours.
    unsafe { libc::munmap(mapping, len) };
    Some(missing)
}

/// A trial read, which fails instead of waiting for the disk. Not every file system takes one.
fn is_ready(file: &File, offset: u64) -> Option<bool> {
    let mut byte = 0_u8;
    let vector = libc::iovec { iov_base: (&raw mut byte).cast(), iov_len: 1 };
    // SAFETY: the vector describes the byte.
    match unsafe { libc::preadv2(file.as_raw_fd(), &vector, 1, offset as i64, libc::RWF_NOWAIT) } {
        0.. => Some(true),
        _ => (io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock).then_some(false),
    }
}
