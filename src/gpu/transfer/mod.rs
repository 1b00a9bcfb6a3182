//! The transfer engine: large copies between host and device, staged through pinned memory.
//!
//! The driver stages a pageable copy on one thread, so it runs at the speed of one `memcpy`. Here
//! several threads each move chunks through a pinned slab of their own, and the bus is the limit.

mod job;
mod lane;
mod pageable;
mod recycler;
mod staging;
mod workers;

use std::sync::atomic::{AtomicU64, Ordering};

use self::job::{HostSide, Job};
use self::pageable::Pageable;
use super::{DeviceRange, Direction, MemoryKind, Stream};
use crate::error::Result;

/// Below this, waking workers costs about as much as they save.
const SMALLEST_STAGED_COPY: usize = 4 << 20;

static STAGED_BYTES: AtomicU64 = AtomicU64::new(0);
static UNSTAGED_BYTES: AtomicU64 = AtomicU64::new(0);

/// What the engine holds, and what it has done since the process started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Bytes that went through the pinned pool.
    pub staged_bytes: u64,
    /// Bytes of large pageable copies that went by the driver's own copy instead.
    pub unstaged_bytes: u64,
    /// The size of the pinned pool.
    pub pinned_bytes: usize,
    /// Worker threads, busy or asleep.
    pub workers: usize,
}

/// The engine's counters.
pub fn stats() -> Stats {
    Stats {
        staged_bytes: STAGED_BYTES.load(Ordering::Relaxed),
        unstaged_bytes: UNSTAGED_BYTES.load(Ordering::Relaxed),
        pinned_bytes: staging::pinned_bytes(),
        workers: workers::started(),
    }
}

pub(super) fn is_worthwhile(range: &DeviceRange) -> bool {
    range.len() >= SMALLEST_STAGED_COPY && range.kind() == MemoryKind::Device
}

/// Copies between `range` and pageable memory, after the stream's earlier work, and waits for the end.
///
/// Returns false, having done nothing, if the driver's own copy must do the job. The range's
/// context is current.
///
/// # Safety
/// `host` is valid for the range's length, and for writing if it is the destination.
pub(super) unsafe fn copy_pageable(
    range: &DeviceRange,
    direction: Direction,
    host: *mut u8,
    stream: Stream,
) -> Result<bool> {
    // SAFETY: the caller's promise.
    let host = unsafe { Pageable::new(host, range.len()) };
    match Job::prepare(*range, direction, &host as &dyn HostSide, stream) {
        Ok(prepared) => prepared.run().map(|()| true),
        Err(reason) => {
            log::debug!("copying {} {range} by the plain route: {reason}", direction.preposition());
            UNSTAGED_BYTES.fetch_add(range.len() as u64, Ordering::Relaxed);
            Ok(false)
        }
    }
}
