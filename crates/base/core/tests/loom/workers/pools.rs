//! Stands in for the pool, which has models of its own, with one worker that tries for a piece twice.

use std::cell::RefCell;
use std::sync::Arc;

use crate::os::primitives::Thread;

thread_local! {
    static WORKER: RefCell<Option<Thread>> = const { RefCell::new(None) };
}

pub(super) trait Task: Send + Sync {
    fn has_work(&self) -> bool;
    fn work(&self) -> bool;
}

pub(super) struct Submission(Arc<dyn Task>);

impl Submission {
    pub(super) fn work(&self) -> bool {
        self.0.work()
    }
}

pub(super) fn submit(
    task: Arc<dyn Task>,
    _helpers: usize,
    _: Option<&crate::os::Node>,
) -> Option<Submission> {
    let submission = Submission(Arc::clone(&task));
    WORKER.set(Thread::spawn(c"worker", move || _ = (task.work(), task.work())).ok());
    Some(submission)
}

/// Joins the worker only after `test`, so that the join orders nothing in it.
pub(crate) fn with_worker(test: impl FnOnce()) {
    test();
    Thread::join_all(WORKER.take().into_iter());
}
