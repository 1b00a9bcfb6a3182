//! Waiting for another thread, with nobody to wake this one.

use std::time::{Duration, Instant};
use std::{hint, thread};

/// About as long as going to sleep and being woken would take.
pub(crate) const LONGEST_SPIN: Duration = Duration::from_micros(200);

/// Polls for up to [`LONGEST_SPIN`]. False if that was in vain.
pub(crate) fn spin_until(mut is_ready: impl FnMut() -> bool) -> bool {
    /// A yield can cost a whole time slice, and a piece that is under way is done sooner than this.
    const BEFORE_YIELDS: Duration = Duration::from_micros(30);
    const POLLS_BETWEEN_YIELDS: usize = 32;
    /// Ends the spin where the clock is frozen, as by libfaketime.
    const MOST_ROUNDS: usize = 1000;
    let start = Instant::now();
    for _ in (0..MOST_ROUNDS).take_while(|_| start.elapsed() < LONGEST_SPIN) {
        for _ in 0..POLLS_BETWEEN_YIELDS {
            if is_ready() {
                return true;
            }
            hint::spin_loop();
        }
        // On a crowded machine, the thread that we wait for may need this CPU.
        if start.elapsed() > BEFORE_YIELDS {
            thread::yield_now();
        }
    }
    is_ready()
}

/// One step of a wait that may be long.
pub(crate) fn pause() {
    thread::sleep(Duration::from_micros(20));
}
