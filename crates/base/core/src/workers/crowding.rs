//! Telling whether any CPU is idle, from the time that workers lose to other threads.
//!
//! A worker that polls for work offers its CPU to others. If one takes it, the polling lasts far longer than it should.
//! Unlike the machine's load, this concerns only the CPUs that the process may use, and costs no system call.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::caller::chosen_threads;
use crate::os::now;
use crate::settings::MOST_THREADS;

/// Polling that takes longer than this has been interrupted.
const LONGEST_POLLING: Duration = Duration::from_micros(500);
/// Lost time is held against a worker for this many times as long. So a full machine gets tried for a 32nd of the time.
const WEIGHT: u32 = 32;
/// A few lost time slices mean nothing.
const TOLERATED: Duration = Duration::from_millis(5 * WEIGHT as u64);
/// However much was lost, the CPUs may be idle again after this.
const LONGEST_MEMORY: Duration = Duration::from_millis(20 * WEIGHT as u64);

/// For each worker, the time in microseconds at which its losses are forgotten.
static FORGOTTEN_AT: [AtomicU64; MOST_THREADS] = [const { AtomicU64::new(0) }; MOST_THREADS];

/// Runs the polling of that `worker`.
pub(super) fn watch(worker: usize, poll: impl FnOnce() -> bool) -> bool {
    let (start, outcome, end) = (now(), poll(), now());
    let took = end.saturating_sub(start);
    if took > LONGEST_POLLING {
        let until = (forgotten_at(worker).max(end) + took * WEIGHT).min(end + LONGEST_MEMORY);
        FORGOTTEN_AT[worker].store(until.as_micros() as u64, Relaxed);
    }
    outcome
}

fn forgotten_at(worker: usize) -> Duration {
    Duration::from_micros(FORGOTTEN_AT[worker].load(Relaxed))
}

/// Whether most workers of a transfer on so many `threads` have lately had to share their CPUs.
/// A user who has set the number of threads gets them regardless.
pub(crate) fn is_crowded(threads: usize) -> bool {
    let (helpers, limit) = (threads.saturating_sub(1), now() + TOLERATED);
    chosen_threads().is_none()
        && 2 * (0..helpers).filter(|&worker| forgotten_at(worker) > limit).count() > helpers
}
