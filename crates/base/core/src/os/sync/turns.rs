//! A lock that a waiter can take from a holder who seems to be stuck.

use std::sync::PoisonError;
use std::time::Duration;

use crate::os::primitives::{Condvar, Mutex};

#[derive(Default)]
pub(super) struct Turns {
    /// The threads inside. There are several only after one has gone past a stuck one.
    inside: Mutex<Vec<usize>>,
    changed: Condvar,
}

/// Ends on drop.
pub(super) struct Turn<'a> {
    turns: &'a Turns,
    thread: usize,
}

impl Turns {
    /// Waits until no thread is inside, or `is_done`. `None` if `thread` itself is inside.
    ///
    /// After `longest_wait` with no change, one waiter calls `before_passing` and goes in too. The others
    /// start their wait afresh.
    pub(super) fn take(
        &self,
        thread: usize,
        longest_wait: Duration,
        is_done: impl Fn() -> bool,
        before_passing: impl Fn(),
    ) -> Option<Turn<'_>> {
        let mut inside = self.inside.lock();
        if inside.contains(&thread) {
            return None;
        }
        while !inside.is_empty() && !is_done() {
            let seen = inside.last().copied();
            let (woken, wait) =
                self.changed.wait_timeout(inside, longest_wait).unwrap_or_else(PoisonError::into_inner);
            inside = woken;
            if wait.timed_out() {
                drop(inside);
                before_passing();
                inside = self.inside.lock();
                if inside.last().copied() == seen {
                    break;
                }
            }
        }
        inside.push(thread);
        Some(Turn { turns: self, thread })
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.turns.inside.lock().retain(|&thread| thread != self.thread);
        self.turns.changed.notify_all();
    }
}
