//! Whether a part of a file is in the page cache, judged from a sample of its pages.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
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
    let is_cached = if may_ask { is_resident } else { is_ready };
    // A trial read brings its page in, so the next sample must not land on the same ones.
    let stride = len as u64 / SAMPLES;
    let first = offset + RandomState::new().hash_one(offset) % stride.max(1);
    let cached = (0..SAMPLES).filter(|sample| is_cached(file, first + sample * stride).unwrap_or(true));
    cached.count() as u64 * 2 >= SAMPLES
}

fn is_resident(file: &File, offset: u64) -> Option<bool> {
    let (page, mut state) = (page_size(), 0_u8);
    // SAFETY: the mapping is new, never touched, and removed again; one page has one byte of state.
    unsafe {
        let start = (offset - offset % page as u64) as i64;
        let mapping =
            libc::mmap(ptr::null_mut(), page, libc::PROT_READ, libc::MAP_SHARED, file.as_raw_fd(), start);
        if mapping == libc::MAP_FAILED {
            return None;
        }
        let answered = libc::mincore(mapping, page, &mut state) == 0;
        libc::munmap(mapping, page);
        answered.then_some(state & 1 != 0)
    }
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
