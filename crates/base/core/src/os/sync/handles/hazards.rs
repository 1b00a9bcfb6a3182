//! Which hazard each thread uses.
//!
//! A thread finds its own by its thread pointer, since a `thread_local!` in a shared library costs a
//! function call. Where that one has another owner, it takes a shared one for each use, which is slower.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::slot::{Announcement, Hazard, NONE};
use crate::os::sync::asymmetric_fence::enable_light_fence;
use crate::os::sync::thread::thread_pointer;

const NOBODY: usize = 0;
const OWNED_COUNT: usize = 1024;
const SHARED_COUNT: usize = 256;

/// A hazard on a cache line of its own.
#[derive(Default)]
#[repr(align(64))]
struct Record {
    hazard: Hazard,
    owner: AtomicUsize,
}

/// The first thread to reach one keeps it.
static OWNED: [Record; OWNED_COUNT] =
    [const { Record { hazard: Hazard(AtomicU64::new(NONE)), owner: AtomicUsize::new(NOBODY) } }; OWNED_COUNT];

/// The thread pointer, and its hash.
#[inline(always)]
fn identity() -> (usize, usize) {
    let thread = thread_pointer();
    let hash = (thread as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - OWNED_COUNT.ilog2());
    (thread, hash as usize)
}

/// `None` unless this thread owns a hazard, and is not using it already.
#[inline(always)]
pub(super) fn announce_quickly(handle: u64) -> Option<Announcement<'static>> {
    let (thread, index) = identity();
    (OWNED[index].owner.load(Relaxed) == thread).then(|| OWNED[index].hazard.announce_as_owner(handle))?
}

/// Makes this thread's later announcements quick, if its hazard has no owner yet.
pub(super) fn claim_own() {
    let (thread, index) = identity();
    if OWNED[index].owner.load(Relaxed) == NOBODY && enable_light_fence() {
        let _ = OWNED[index].owner.compare_exchange(NOBODY, thread, Relaxed, Relaxed);
    }
}

/// One table's shared hazards. A forked child gets new ones, since threads that it lacks may hold these.
pub(super) struct SharedHazards(Box<[Record]>);

impl Default for SharedHazards {
    fn default() -> Self {
        Self((0..SHARED_COUNT).map(|_| Record::default()).collect())
    }
}

impl SharedHazards {
    pub(super) fn announce(&self, handle: u64) -> Announcement<'_> {
        let (_, first) = identity();
        loop {
            match (0..SHARED_COUNT)
                .find_map(|step| self.0[(first + step) % SHARED_COUNT].hazard.announce(handle))
            {
                Some(announcement) => return announcement,
                None => std::thread::yield_now(),
            }
        }
    }

    /// These, and every thread's own.
    pub(super) fn with_owned(&self) -> impl Iterator<Item = &Hazard> {
        self.0.iter().chain(&OWNED).map(|record| &record.hazard)
    }
}
