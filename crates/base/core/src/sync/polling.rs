//! Waiting for something that has to be polled, at next to no cost however many threads wait.
//!
//! A stream's work is like that. A blocking wait could not be cancelled, and a callback would hold the stream up
//! behind the program's own host functions.
//!
//! Pauses grow with the time waited, and with the number of threads that have waited longer. A thread is also woken
//! when the one ahead of it leaves. Waits on one stream end in that order, so they all end as promptly as the first.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, PoisonError};
use std::time::{Duration, Instant};

use super::primitives::spin_until;
use super::{Mutex, PerProcess};

const SHORTEST_PAUSE: Duration = Duration::from_micros(20);
/// For the first thread. The second may pause twice as long, and so on.
const LONGEST_PAUSE: Duration = Duration::from_millis(10);

/// In the order of their arrival.
static WAITING: PerProcess<Mutex<VecDeque<Arc<Wakeup>>>> = PerProcess::new();

/// Ends one thread's present or next pause.
#[derive(Default)]
pub(crate) struct Wakeup {
    is_due: Mutex<bool>,
    changed: Condvar,
}

impl Wakeup {
    pub(crate) fn wake(&self) {
        *self.is_due.lock() = true;
        self.changed.notify_one();
    }

    fn pause(&self, longest: Duration) {
        let woken = self.changed.wait_timeout_while(self.is_due.lock(), longest, |is_due| !*is_due);
        *woken.unwrap_or_else(PoisonError::into_inner).0 = false;
    }
}

/// Returns once `is_over`. No other thread is pausing on `wakeup`.
pub(crate) fn until(wakeup: &Arc<Wakeup>, mut is_over: impl FnMut() -> bool) {
    if spin_until(&mut is_over) {
        return;
    }
    let (place, start) = (Place::take(wakeup), Instant::now());
    while !is_over() {
        let rank = place.index() as u32 + 1;
        // From a 64th to a quarter of the time waited.
        let pause = start.elapsed() * rank.min(16) / 64;
        wakeup.pause(pause.clamp(SHORTEST_PAUSE, LONGEST_PAUSE * rank));
    }
}

/// A thread's place among those that wait.
struct Place<'a>(&'a Arc<Wakeup>);

impl<'a> Place<'a> {
    fn take(wakeup: &'a Arc<Wakeup>) -> Self {
        WAITING.get().lock().push_back(Arc::clone(wakeup));
        Self(wakeup)
    }

    fn index(&self) -> usize {
        WAITING.get().lock().iter().take_while(|other| !Arc::ptr_eq(other, self.0)).count()
    }
}

impl Drop for Place<'_> {
    /// Wakes the next thread, which has moved up, and may well be waiting for the same thing.
    fn drop(&mut self) {
        let mut waiting = WAITING.get().lock();
        if let Some(index) = waiting.iter().position(|other| Arc::ptr_eq(other, self.0)) {
            waiting.remove(index);
            waiting.get(index).inspect(|next| next.wake());
        }
    }
}
