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
mod part;
mod pieces;
mod pipeline;
mod progress;
mod ring;
mod shape;
pub(super) mod staging;
mod stranded;
#[cfg(test)]
mod tests;
mod thread_pool;
mod workers;

use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) use self::background::in_background;
pub(crate) use self::cpus::thread_limit;
pub(super) use self::host_side::HostSide;
pub(super) use self::job::Ending;
use self::job::Job;
pub(super) use self::layout::{Block, Layout, Rows};
use self::pageable::Pageable;
pub(super) use self::part::{Monitor, Part};
use self::pieces::{Dispatcher, Split};
pub(super) use self::progress::Progress;
pub(super) use self::workers::keep_workers;
use super::context::Context;
use super::ordering::await_stream;
use super::{DeviceRange, Direction, MemoryKind, Stream};
use crate::error::Result;

/// Below this, waking workers costs about as much as they save.
pub(super) const SMALLEST_STAGED_COPY: usize = 2 << 20;

/// How much is moved at once where the ring is not used.
const CHUNK: usize = 2 << 20;
/// The same for the driver's own copies of a request, which can be cancelled between them.
const PLAIN_CHUNK: usize = 64 << 20;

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
    let (host, part) = unsafe {
        (
            Pageable::new(&layout, threads),
            Part::new(&layout, 0..range.len(), direction, Some(range.context()), stream),
        )
    };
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
        stage(part, host, range.len()).into_result().map(|_| true)
    };
    copy().map_err(|error| error.while_doing(format_args!("cannot copy {} {range}", direction.preposition())))
}

/// One thread cannot beat the driver.
pub(super) fn has_threads_to_gain() -> bool {
    cpus::thread_limit() >= 2
}

/// Copies between pageable and device memory. The stream's earlier work is done.
///
/// The pieces go on `stream` itself. A private stream could share a hardware queue with work that is waiting
/// for this thread. Returns false, having done nothing, while other transfers hold the whole pool.
///
/// Depending on the `ending`, pieces may still be on their way when this returns, but none that touches the host ends.
///
/// # Safety
/// The layout's ends are valid, and the device's are memory of `context`, which is current.
pub(super) unsafe fn copy_layout(
    layout: &Layout,
    direction: Direction,
    (context, stream): (Context, Stream),
    ending: Ending,
) -> Result<bool> {
    stranded::release_finished();
    // SAFETY: the caller's promise.
    unsafe {
        let host = Pageable::new(layout, cpus::thread_limit()).taking_no_fault();
        let part = Part::new(layout, 0..layout.len(), direction, Some(context), stream);
        let Some(job) = Job::prepare(part, &host, Some(stream), ending)? else {
            return Ok(false);
        };
        counted(job.run(host), &STAGED_BYTES).into_result().map(|_| true)
    }
}

/// Copies a part to or from host memory, and waits.
///
/// # Safety
/// The layout's host ends are valid, and for writing if they are the destination. With `is_pinned`, CUDA
/// knows them.
pub(super) unsafe fn copy_ranges(part: Part, is_pinned: bool) -> Result<Progress> {
    let (_entered, threads) = (part.context().map(Context::enter).transpose()?, cpus::thread_limit());
    // SAFETY: the caller's promise.
    let host = unsafe { Pageable::new(part.layout(), threads) };
    // A plain copy of a few bytes takes as long as one thread needs to stage this many.
    const COST_OF_A_COPY: usize = 64 << 10;
    let is_many = part.blocks().nth(SMALLEST_STAGED_COPY / COST_OF_A_COPY).is_some();
    Ok(match is_pinned {
        _ if part.context().is_none() => in_parallel(part, &host, &|piece| host.copy_in_place(piece)),
        // SAFETY: the caller's promise.
        true => in_chunks(part, |chunk| unsafe { chunk.copy_pinned() }.map(|()| Progress::done(chunk.len()))),
        false if is_many || part.len() >= SMALLEST_STAGED_COPY && threads >= 2 => {
            stage(part, host, PLAIN_CHUNK)
        }
        false => in_chunks(part, |chunk| host.move_unstaged(chunk)),
    })
}

fn in_chunks(part: Part, exchange: impl Fn(Part) -> Result<Progress>) -> Progress {
    let chunks =
        (0..part.len()).step_by(PLAIN_CHUNK).map(|at| part.slice(at, PLAIN_CHUNK.min(part.len() - at)));
    Progress::of_each(chunks.map(|chunk| (chunk.len(), chunk)), |chunk| watched(chunk, &exchange))
}

/// One step of a transfer, unless that has been cancelled.
fn watched(step: Part, exchange: impl FnOnce(Part) -> Result<Progress>) -> Progress {
    let progress = Progress::from(step.monitor.check().and_then(|()| exchange(step)));
    step.report(progress.count);
    progress
}

/// Moves a part of GPU memory to or from any host end, and waits.
pub(super) fn exchange(part: Part, host: impl HostSide, is_large: bool) -> Result<Progress> {
    let _entered = part.context().map(Context::enter).transpose()?;
    Ok(if is_large { stage(part, host, CHUNK) } else { watched(part, |part| host.move_unstaged(part)) })
}

/// While other transfers hold the whole pool, this one goes on in chunks without it, instead of waiting.
/// If it cannot be staged at all, its chunks are `plain_chunk` long.
fn stage(part: Part, host: impl HostSide, plain_chunk: usize) -> Progress {
    let (mut offset, mut can_stage) = (0, true);
    while offset < part.len() {
        let rest = part.slice(offset, part.len() - offset);
        match can_stage.then(|| Job::prepare(rest, &host, None, Ending::Arrival)) {
            Some(Ok(Some(job))) => return counted(job.run(host), &STAGED_BYTES).after(offset),
            Some(Err(reason)) => {
                let (len, preposition) = (rest.len(), part.direction.preposition());
                log::debug!("copying {len} bytes {preposition} the device by the plain route: {reason}");
                can_stage = false;
            }
            Some(Ok(None)) | None => {}
        }
        let chunk = rest.slice(0, rest.len().min(if can_stage { CHUNK } else { plain_chunk }));
        let progress = counted(watched(chunk, |chunk| host.move_unstaged(chunk)), &UNSTAGED_BYTES);
        if progress.falls_short_of(chunk.len()) {
            return progress.after(offset);
        }
        offset += chunk.len();
    }
    Progress::done(offset)
}

fn counted(progress: Progress, counter: &AtomicU64) -> Progress {
    counter.fetch_add(progress.count as u64, Ordering::Relaxed);
    progress
}

/// Shares work that involves no device among the workers. `host` says how many are of use.
pub(super) fn in_parallel(
    part: Part,
    host: &dyn HostSide,
    work: &(dyn Fn(Part) -> Progress + Sync),
) -> Progress {
    const SMALLEST_PIECE: usize = 512 << 10;
    let len = part.len();
    if len <= CHUNK {
        return watched(part, |part| Ok(work(part)));
    }
    let threads = cpus::thread_limit().min(host.most_threads()).max(1);
    let piece = host.disk_piece().unwrap_or((len / threads).clamp(SMALLEST_PIECE, CHUNK));
    // Each piece takes a flag, and nobody has checked that this much memory exists.
    let split = Split { len, piece: piece.max(len >> 20).next_power_of_two(), threads };
    let work = |piece: std::ops::Range<usize>| {
        part.monitor.check().map(|()| work(part.slice(piece.start, piece.len()))).into()
    };
    let take_part = |pieces: &mut Dispatcher| {
        pieces.open(len);
        while pieces.work() {
            part.report(pieces.done());
        }
    };
    pieces::share(split, &work, take_part).map(|(progress, ())| progress).into()
}
