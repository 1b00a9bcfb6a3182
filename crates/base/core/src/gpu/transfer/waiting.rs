//! How the engine's threads wait.

// Not parking_lot: its global table of sleepers would point into dead threads in a forked child.
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{hint, thread};

/// Polls for about as long as going to sleep and being woken would take. False if that was in vain.
pub(super) fn spin_until(mut is_ready: impl FnMut() -> bool) -> bool {
    const PATIENCE: Duration = Duration::from_micros(200);
    const POLLS_BETWEEN_YIELDS: usize = 32;
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        for _ in 0..POLLS_BETWEEN_YIELDS {
            if is_ready() {
                return true;
            }
            hint::spin_loop();
        }
        // On a crowded machine, the thread that we wait for may need this CPU.
        thread::yield_now();
    }
    is_ready()
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
