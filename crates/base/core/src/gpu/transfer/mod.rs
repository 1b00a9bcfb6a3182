//! The transfer engine: large copies between host and device, staged through pinned memory.
//!
//! The driver stages a pageable copy on one thread, so it runs at the speed of one `memcpy`. Here
//! several threads fill or drain a ring of pinned memory, and the bus is the limit.

mod background;
mod bus;
mod caches;
mod cpus;
mod host_side;
mod job;
mod layout;
mod pageable;
mod pieces;
mod pipeline;
mod progress;
mod ring;
mod shape;
mod staging;
#[cfg(test)]
mod tests;
mod thread_pool;
mod workers;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) use self::background::in_background;
pub(crate) use self::cpus::thread_limit;
pub(super) use self::host_side::HostSide;
use self::job::Job;
pub(super) use self::layout::{Block, Layout, Rows};
use self::pageable::Pageable;
use self::pieces::Split;
pub(super) use self::progress::Progress;
use super::context::Context;
use super::ordering::await_stream;
use super::{DeviceRange, Direction, MemoryKind, Stream};
use crate::error::Result;

/// Below this, waking workers costs about as much as they save.
pub(super) const SMALLEST_STAGED_COPY: usize = 2 << 20;

/// How much is moved at once where the ring is not used.
const CHUNK: usize = 2 << 20;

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
    let threads = cpus::thread_limit();
    let layout = Layout::from(Block::linear(host as u64, range.address(), range.len()));
    // SAFETY: the caller's promise.
    let host = unsafe { Pageable::new(&layout, threads) };
    let copy = || {
        // One thread cannot beat the driver, and only the driver's copy can be captured into a graph.
        if threads < 2 || stream.is_capturing().unwrap_or(true) {
            let reason =
                if threads < 2 { "fewer than two threads may be used" } else { "a graph is being captured" };
            log::debug!("copying {} {range} by the plain route: {reason}", direction.preposition());
            UNSTAGED_BYTES.fetch_add(range.len() as u64, Ordering::Relaxed);
            return Ok(false);
        }
        // Earlier work may still be using either end, and the CPU is about to touch the host's.
        await_stream(stream, Some(range.context()))?;
        stage(range, direction, &host, stream, range.len())?.into_result().map(|_| true)
    };
    copy().map_err(|error| error.while_doing(format_args!("cannot copy {} {range}", direction.preposition())))
}

/// One thread cannot beat the driver.
pub(super) fn has_threads_to_gain() -> bool {
    cpus::thread_limit() >= 2
}

/// Copies between pageable and device memory, and waits for the end. The stream's earlier work is done.
///
/// The pieces go on `stream` itself. A private stream could share a hardware queue with work that is waiting
/// for this thread. Returns false, having done nothing, while other transfers hold the whole pool.
///
/// # Safety
/// The layout's ends are valid, and the device's are memory of `context`, which is current.
pub(super) unsafe fn copy_layout(
    layout: &Layout,
    direction: Direction,
    context: Context,
    stream: Stream,
) -> Result<bool> {
    // SAFETY: the caller's promise.
    unsafe {
        let host = Pageable::new(layout, cpus::thread_limit());
        let Some(job) = Job::prepare(layout, direction, &host, context, Some(stream))? else {
            return Ok(false);
        };
        counted(job.run(0), &STAGED_BYTES).into_result().map(|_| true)
    }
}

/// Moves `range` to or from any host end, and waits. The stream's earlier work has been waited for.
pub(super) fn exchange(
    range: &DeviceRange,
    direction: Direction,
    host: &dyn HostSide,
    stream: Stream,
    is_large: bool,
) -> Result<Progress> {
    let _entered = range.context().enter()?;
    match is_large {
        true => stage(range, direction, host, stream, CHUNK),
        false => host.move_unstaged(direction, 0, range, stream),
    }
}

/// While other transfers hold the whole pool, this one goes on in chunks without it, instead of waiting.
/// If it cannot be staged at all, its chunks are `plain_chunk` long.
fn stage(
    range: &DeviceRange,
    direction: Direction,
    host: &dyn HostSide,
    stream: Stream,
    plain_chunk: usize,
) -> Result<Progress> {
    let (mut offset, mut can_stage) = (0, true);
    while offset < range.len() {
        let rest = range.slice(offset, range.len() - offset)?;
        // The bus looks only at the device's end.
        let layout = Layout::from(Block::linear(0, rest.address(), rest.len()));
        // SAFETY: that end is the range.
        match can_stage.then(|| unsafe { Job::prepare(&layout, direction, host, range.context(), None) }) {
            Some(Ok(Some(job))) => return Ok(counted(job.run(offset), &STAGED_BYTES).after(offset)),
            Some(Err(reason)) => {
                log::debug!("copying {} {rest} by the plain route: {reason}", direction.preposition());
                can_stage = false;
            }
            Some(Ok(None)) | None => {}
        }
        let piece = rest.slice(0, rest.len().min(if can_stage { CHUNK } else { plain_chunk }))?;
        let progress = counted(host.move_unstaged(direction, offset, &piece, stream).into(), &UNSTAGED_BYTES);
        if progress.falls_short_of(piece.len()) {
            return Ok(progress.after(offset));
        }
        offset += piece.len();
    }
    Ok(Progress::done(offset))
}

fn counted(progress: Progress, counter: &AtomicU64) -> Progress {
    counter.fetch_add(progress.count as u64, Ordering::Relaxed);
    progress
}

/// Shares `len` bytes of work that involves no device among the workers.
pub(super) fn in_parallel(len: usize, work: &(dyn Fn(Range<usize>) -> Progress + Sync)) -> Progress {
    if len <= CHUNK {
        return work(0..len);
    }
    // Each piece takes a flag, and nobody has checked that this much memory exists.
    let piece = CHUNK.max((len >> 20).next_power_of_two());
    pieces::share_all(Split { len, piece, threads: cpus::thread_limit() }, work)
}
