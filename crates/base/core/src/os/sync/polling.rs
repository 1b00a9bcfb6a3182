//! Waiting for something that has to be polled, at next to no cost however many threads wait.
//!
//! A stream's work is like that. A blocking wait could not be cancelled, and a callback would hold the stream up
//! behind the program's own host functions.
//!
//! Pauses grow with the time waited, and with the number of threads that have waited longer. A thread is also woken
//! when the one ahead of it leaves. Waits on one stream end in that order, so they all end as promptly as the first.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::{Duration, Instant};

use rustix::thread::futex::{self, Flags};

use super::{Mutex, PerProcess, spin_until};

const SHORTEST_PAUSE: Duration = Duration::from_micros(20);
/// For the first thread. The second may pause twice as long, and so on.
const LONGEST_PAUSE: Duration = Duration::from_millis(10);

/// In the order of their arrival.
static WAITING: PerProcess<Mutex<VecDeque<Arc<Wakeup>>>> = PerProcess::new();

/// Ends one thread's present or next pause.
///
/// It is a bare futex, since a `Condvar` turns its timeout into a time of day, which libfaketime falsifies.
#[derive(Default)]
pub(crate) struct Wakeup(AtomicU32);

impl Wakeup {
    pub(crate) fn wake(&self) {
        self.0.store(1, Release);
        let _ = futex::wake(&self.0, Flags::PRIVATE, 1);
    }

    /// False if it was cut short.
    fn pause(&self, length: Duration) -> bool {
        let _ = futex::wait(&self.0, Flags::PRIVATE, 0, length.try_into().ok().as_ref());
        self.0.swap(0, Acquire) == 0
    }
}

/// Returns once `is_over`, which is told how long the pauses have taken. That grows even if the clock is frozen.
///
/// Whoever may end the wait early needs a `wakeup`. Without one, no pause is longer than the first thread's.
pub(crate) fn until(wakeup: Option<&Arc<Wakeup>>, mut is_over: impl FnMut(Duration) -> bool) {
    let mut waited = Duration::ZERO;
    if spin_until(|| is_over(waited)) {
        return;
    }
    let (place, start) = (Place::take(wakeup.cloned().unwrap_or_default()), Instant::now());
    while !is_over(waited) {
        let rank = place.index() as u32 + 1;
        // From a 64th to a quarter of the time waited.
        let longest = if wakeup.is_some() { LONGEST_PAUSE * rank } else { LONGEST_PAUSE };
        let pause = (waited * rank.min(16) / 64).clamp(SHORTEST_PAUSE, longest);
        if place.0.pause(pause) {
            waited = start.elapsed().max(waited + pause);
        }
    }
}

/// A thread's place among those that wait.
struct Place(Arc<Wakeup>);

impl Place {
    fn take(wakeup: Arc<Wakeup>) -> Self {
        WAITING.get().lock().push_back(Arc::clone(&wakeup));
        Self(wakeup)
    }

    fn index(&self) -> usize {
        WAITING.get().lock().iter().take_while(|other| !Arc::ptr_eq(other, &self.0)).count()
    }
}

impl Drop for Place {
    /// Wakes the next thread, which has moved up, and may well be waiting for the same thing.
    fn drop(&mut self) {
        let mut waiting = WAITING.get().lock();
        if let Some(index) = waiting.iter().position(|other| Arc::ptr_eq(other, &self.0)) {
            waiting.remove(index);
            waiting.get(index).inspect(|next| next.wake());
        }
    }
}
