//! The transfer engine: large copies between host and device, staged through pinned memory.
//!
//! The driver stages a pageable copy on one thread, so it runs at the speed of one `memcpy`. Here
//! several threads each move chunks through a pinned slab of their own, and the bus is the limit.

mod chunks;
mod cpus;
mod job;
mod lane;
mod pageable;
mod recycler;
mod staging;
mod workers;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use self::chunks::Chunks;
pub(super) use self::chunks::Progress;
pub(super) use self::job::HostSide;
use self::job::Job;
use self::pageable::Pageable;
use super::context::Context;
use super::{DeviceRange, Direction, MemoryKind, Stream};
use crate::error::Result;

/// Below this, waking workers costs about as much as they save.
const SMALLEST_STAGED_COPY: usize = 4 << 20;

/// The size of a piece where no pinned chunk sets it.
const PIECE: usize = 2 << 20;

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
    let Some(progress) = stage(range, direction, &host, stream) else { return Ok(false) };
    let explain = |error: crate::Error| {
        error.while_doing(format_args!("cannot copy {} {range}", direction.preposition()))
    };
    progress.into_result().map(|_| true).map_err(explain)
}

/// Moves `range` to or from any host end, and waits. It is staged if `is_large` and the engine can.
pub(super) fn exchange(
    range: &DeviceRange,
    direction: Direction,
    host: &dyn HostSide,
    stream: Stream,
    is_large: bool,
) -> Result<Progress> {
    let _entered = range.context().enter()?;
    if let Some(progress) = is_large.then(|| stage(range, direction, host, stream)).flatten() {
        return Ok(progress);
    }
    let chunks = Chunks::new(range.len(), PIECE);
    while let Some(chunk) = chunks.claim() {
        let piece = range.slice(chunk.start, chunk.len())?;
        chunks.record(&chunk, host.move_unstaged(direction, chunk.start, &piece, stream).into());
    }
    Ok(chunks.finish())
}

fn stage(range: &DeviceRange, direction: Direction, host: &dyn HostSide, stream: Stream) -> Option<Progress> {
    let prepared = Job::prepare(*range, direction, host, stream).inspect_err(|reason| {
        log::debug!("copying {} {range} by the plain route: {reason}", direction.preposition());
        UNSTAGED_BYTES.fetch_add(range.len() as u64, Ordering::Relaxed);
    });
    Some(prepared.ok()?.run())
}

/// Shares work that involves no device among the workers, in pieces of `len`.
pub(super) fn in_parallel(len: usize, work: &(dyn Fn(Range<usize>) -> Progress + Sync)) -> Progress {
    if len <= PIECE {
        return work(0..len);
    }
    let chunks = Chunks::new(len, PIECE);
    workers::share(cpus::thread_limit().min(chunks.count()).saturating_sub(1), &|_| {
        while let Some(chunk) = chunks.claim() {
            chunks.record(&chunk, work(chunk.clone()));
        }
    });
    chunks.finish()
}

/// Waits until a copy on `stream` could start. `context`, if there is one, is current.
pub(super) fn await_stream(stream: Stream, context: Option<Context>) -> Result<()> {
    match context.map(|context| recycler::mark_end_of(stream, context)) {
        Some(Ok(mark)) => mark.wait(),
        // An event fails on a stream of another context, and on drivers before CUDA 12.
        _ => stream.synchronize(),
    }
}
