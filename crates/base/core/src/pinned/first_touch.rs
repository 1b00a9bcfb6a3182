//! Backing memory with pages on many threads. The driver, when it pins, does so on one.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::Result;
use crate::os::host_memory::{self, MADV_COLLAPSE};
use crate::os::{Backing, HUGE_PAGE, MemoryPolicy, Pages, has_room_for, page_size};
use crate::workers::{Progress, Split, pieces, threads_beside_caller};

/// What one call of `madvise` covers. Other threads' `mmap` waits for such a call.
const STEP: usize = 4 * HUGE_PAGE;
/// The driver backs about this many bytes in a microsecond.
pub(crate) const DRIVERS_PACE: usize = 2000;
const HEAD_START: Duration = Duration::from_millis(10);

/// `len` zeros that a forked child shares, as it does the driver's pinned memory. They are huge pages as far as possible.
///
/// Private memory would get huge pages more easily, but `fork` copies all of it while it is pinned.
pub(super) fn shared_pages(len: usize) -> Result<Pages> {
    let ((threads, node), len) = (threads_beside_caller(), len.next_multiple_of(HUGE_PAGE));
    // Threads that fill one shared mapping queue for its locks, so each piece is a mapping of its own.
    let piece = len.div_ceil(4 * threads).next_multiple_of(HUGE_PAGE);
    let mut pages = Pages::reserve(len, HUGE_PAGE)?;
    (0..len).step_by(piece).try_for_each(|at| pages.append(Backing::Shared, piece.min(len - at)))?;
    let huge = HugePages {
        are_of_use: (!MemoryPolicy::of_this_thread().interleaves()).into(),
        made: 0.into(),
        start: Instant::now(),
    };
    let fill = |piece: Range<usize>| {
        let end = pages.start() + piece.end;
        let mut steps =
            (pages.start() + piece.start..end).step_by(STEP).map(|start| start..end.min(start + STEP));
        let filled = steps.try_for_each(|step| {
            huge.try_to_make(step.clone());
            host_memory::advise(step, libc::MADV_POPULATE_WRITE)
        });
        filled.map(|()| Progress::done(piece.len())).into()
    };
    pieces::share_all(Split { len, piece, threads, node }, &fill, drop).into_result()?;
    Ok(pages)
}

/// One allocation's attempts to get huge pages.
struct HugePages {
    are_of_use: AtomicBool,
    made: AtomicUsize,
    start: Instant,
}

impl HugePages {
    /// On a fragmented host the kernel has to move other memory aside. The attempts end at the first that fails, or once
    /// they fall behind the driver's pace.
    fn try_to_make(&self, step: Range<usize>) {
        let allowed = HEAD_START + Duration::from_micros((self.made.load(Relaxed) / DRIVERS_PACE) as u64);
        // The kernel collapses only what has a page already, and keeps to that page's node.
        let seed = |start| host_memory::advise(start..start + page_size(), libc::MADV_POPULATE_WRITE);
        let is_made = self.are_of_use.load(Relaxed)
            && self.start.elapsed() < allowed
            && step.clone().step_by(HUGE_PAGE).try_for_each(seed).is_ok()
            && host_memory::advise(step.clone(), MADV_COLLAPSE).is_ok();
        match is_made {
            true => _ = self.made.fetch_add(step.len(), Relaxed),
            false => self.are_of_use.store(false, Relaxed),
        }
    }
}

/// Backs those parts of a program's memory that it has never touched, and tells whether it did. The driver backs what is left.
pub(crate) fn back_untouched(bytes: Range<usize>) -> bool {
    const SAMPLES: usize = 8;
    let (start, (threads, node)) = (bytes.start - bytes.start % page_size(), threads_beside_caller());
    let len = bytes.end - start;
    let is_untouched =
        |piece: Range<usize>| host_memory::faults_to_read(start + piece.start.midpoint(piece.end));
    let mut samples = (0..SAMPLES).map(|sample| len / SAMPLES * sample..len / SAMPLES * (sample + 1));
    // Writing to a file's pages would make them dirty, though the driver may refuse to pin them.
    if threads < 2 || !samples.any(is_untouched) || !host_memory::is_anonymous(bytes) || !has_room_for(len) {
        return false;
    }
    let fill = |piece: Range<usize>| {
        let filled = host_memory::advise(start + piece.start..start + piece.end, libc::MADV_POPULATE_WRITE);
        filled.map(|()| Progress::done(piece.len())).into()
    };
    pieces::share_all(Split { len, piece: STEP, threads, node }, &fill, drop).into_result().is_ok()
}
