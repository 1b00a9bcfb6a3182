//! Work that goes on after the call that asked for it has returned.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::thread_pool::{Submission, Task};
use super::workers;
use crate::sync::Mutex;

/// Has up to `threads` workers call `work`, `times` times in all. If none can be started, this thread does.
pub(crate) fn in_background(times: usize, threads: usize, work: impl Fn() + Send + Sync + 'static) {
    let task = Arc::new(Repeated { work, remaining: times.into(), submission: Mutex::default() });
    let has_helper = {
        let mut submission = task.submission.lock();
        *submission = workers::submit(task.clone(), threads.min(times));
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
        true
    }
}
