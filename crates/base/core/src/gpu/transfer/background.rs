//! Work that goes on after the call that asked for it has returned.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::thread_pool::{Submission, Task};
use super::workers;
use crate::sync::{Mutex, PerProcess};

/// The most workers that background work starts.
const MOST_WORKERS: usize = 32;

/// Calls that are queued or running. Each may hold a worker for long, as when it waits for a stream.
static UNFINISHED: PerProcess<AtomicUsize> = PerProcess::new();

/// Has workers call `work`, `times` times in all. Up to `threads` are found for it, besides those that earlier
/// calls may be holding. If none can be started, this thread does the work.
pub(crate) fn in_background(times: usize, threads: usize, work: impl Fn() + Send + Sync + 'static) {
    let task = Arc::new(Repeated { work, remaining: times.into(), submission: Mutex::default() });
    let earlier = UNFINISHED.get().fetch_add(times, Relaxed);
    let has_helper = {
        let mut submission = task.submission.lock();
        *submission = workers::submit(task.clone(), MOST_WORKERS.min(earlier + threads.min(times)));
        submission.as_ref().is_some_and(Submission::has_helper)
    };
    while !has_helper && task.work() {}
}

struct Repeated<F> {
    work: F,
    remaining: AtomicUsize,
    /// Whoever begins the last call takes the task out of the queue.
    submission: Mutex<Option<Submission>>,
}

impl<F: Fn() + Send + Sync> Task for Repeated<F> {
    fn prepare_worker(&self, _note: &mut u64) {
        workers::IS_WORKER.set(true);
    }

    fn has_work(&self) -> bool {
        self.remaining.load(Relaxed) > 0
    }

    fn work(&self) -> bool {
        let Ok(remaining) = self.remaining.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1))
        else {
            return false;
        };
        if remaining == 1 {
            self.submission.lock().take();
        }
        drop(panic::catch_unwind(AssertUnwindSafe(&self.work)));
        UNFINISHED.get().fetch_sub(1, Relaxed);
        true
    }
}
