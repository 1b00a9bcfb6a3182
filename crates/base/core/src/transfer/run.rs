//! Carrying a plan out.

use std::fmt::Display;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::plan::SHORT_CHUNK;
use super::ring::Job;
use super::{Ending, Obstacle, Outer, Part, Plan, Shape};
use crate::cuda::Context;
use crate::pinned::pinned_bytes;
use crate::workers::{Progress, pieces, worker_count};
use crate::{Direction, Result};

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
    let [staged_bytes, unstaged_bytes] = [&STAGED_BYTES, &UNSTAGED_BYTES].map(|bytes| bytes.load(Relaxed));
    Stats { staged_bytes, unstaged_bytes, pinned_bytes: pinned_bytes(), workers: worker_count() }
}

/// Moves `part` between its buffers and `outer`, as planned. This is the engine's only entry.
pub(crate) fn run(part: Part, outer: impl Outer, plan: Plan) -> Progress {
    let entered = part.context.map(Context::enter).transpose();
    let carry_out = |_entered| match plan {
        Plan::InPlace(split) if split.len <= split.piece => {
            step(part, |part| Ok(outer.exchange_in_place(part)))
        }
        Plan::InPlace(split) => {
            let work =
                |piece| part.monitor.check().map(|()| outer.exchange_in_place(part.slice(piece))).into();
            pieces::share_all(split, &work, |count| part.report(count))
        }
        Plan::Driver { why: Obstacle::Small | Obstacle::OtherMemory, chunk } => {
            by_driver(part, &outer, chunk)
        }
        Plan::Driver { why, chunk } => unstaged(part, &outer, chunk, why),
        Plan::Ring(shape) => through_ring(part, outer, shape),
    };
    entered.map(carry_out).into()
}

/// While other transfers hold the whole pool, this one goes on in chunks without it, instead of waiting.
fn through_ring(part: Part, outer: impl Outer, shape: Shape) -> Progress {
    for done in (0..part.len).step_by(SHORT_CHUNK) {
        let rest = part.slice(done..part.len);
        let chunk = rest.slice(0..rest.len.min(SHORT_CHUNK));
        let progress = match Job::prepare(rest, shape) {
            Ok(Some(job)) => return counted(job.run(outer), &STAGED_BYTES).after(done),
            outcome if shape.ending != Ending::Private => return outcome.map(|_| Progress::default()).into(),
            Ok(None) => counted(by_driver(chunk, &outer, SHORT_CHUNK), &UNSTAGED_BYTES),
            Err(failure) => return unstaged(rest, &outer, shape.chunk, failure).after(done),
        };
        if progress.falls_short_of(chunk.len) {
            return progress.after(done);
        }
    }
    Progress::done(part.len)
}

fn unstaged(part: Part, outer: &dyn Outer, chunk: usize, why: impl Display) -> Progress {
    let progress = by_driver(part, outer, chunk);
    note_unstaged(progress.count, part.direction, why);
    progress
}

/// Counts a large copy that the driver has to make itself.
pub(super) fn note_unstaged(len: usize, direction: Direction, why: impl Display) {
    log::debug!("copying {len} bytes {} the device by the plain route: {why}", direction.preposition());
    UNSTAGED_BYTES.fetch_add(len as u64, Relaxed);
}

fn by_driver(part: Part, outer: &dyn Outer, chunk: usize) -> Progress {
    let chunks = (0..part.len).step_by(chunk).map(|start| part.slice(start..part.len.min(start + chunk)));
    Progress::of_each(chunks.map(|chunk| (chunk.len, step(chunk, |chunk| outer.exchange_by_driver(chunk)))))
}

/// One step of a transfer, unless that has been cancelled.
fn step(part: Part, exchange: impl FnOnce(Part) -> Result<Progress>) -> Progress {
    let progress = Progress::from(part.monitor.check().and_then(|()| exchange(part)));
    part.report(progress.count);
    progress
}

fn counted(progress: Progress, counter: &AtomicU64) -> Progress {
    counter.fetch_add(progress.count as u64, Relaxed);
    progress
}
