//! The workers: falling asleep, waking and ending.

#[path = "../../src/workers/thread_pool.rs"]
mod shipped;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use loom::sync::mpsc;

use self::shipped::{Task, ThreadPool};
use crate::model;
use crate::os::primitives::{AtomicBool, Mutex};

/// The models have no clock.
mod crowding {
    pub(super) fn watch(_worker: usize, poll: impl FnOnce() -> bool) -> bool {
        poll()
    }
}

/// One piece that only a worker does, and that tells when it is done.
struct Message(AtomicBool, Mutex<Option<mpsc::Sender<()>>>);

impl Message {
    fn new(sender: &mpsc::Sender<()>) -> Arc<Self> {
        let message = Self(AtomicBool::new(true), Mutex::default());
        *message.1.lock() = Some(sender.clone());
        message.into()
    }
}

impl Task for Message {
    fn has_work(&self) -> bool {
        self.0.load(Relaxed)
    }

    fn work(&self) -> bool {
        self.0.swap(false, Relaxed) && self.1.lock().take().unwrap().send(()).is_ok()
    }
}

#[test]
fn a_worker_that_is_falling_asleep_misses_no_task() {
    model(3, || {
        let (pool, (sender, receiver)) = (Arc::new(ThreadPool::new(1)), mpsc::channel());
        for _ in 0..2 {
            let _submission = Arc::clone(&pool).submit(Message::new(&sender), 1, Default::default());
            receiver.recv().unwrap();
        }
        pool.stop();
    });
}

#[test]
fn stopping_ends_every_worker_after_the_work_that_is_ready() {
    model(2, || {
        let (pool, (sender, receiver)) = (Arc::new(ThreadPool::new(2)), mpsc::channel());
        let message = Message::new(&sender);
        let submission = Arc::clone(&pool).submit(message.clone(), 2, Default::default());
        pool.stop();
        assert!(!message.has_work());
        receiver.recv().unwrap();
        drop(submission);
        assert_eq!(Arc::strong_count(&pool), 1, "a worker is still running");
    });
}
