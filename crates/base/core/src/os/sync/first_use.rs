//! One-time initialisation that cannot hang.
//!
//! An ordinary `Once` deadlocks in three ways that matter around `dlopen`: a constructor of the
//! library being opened calls back in; the process forks while another thread initialises; or a
//! waiter holds the dynamic linker's lock, which the initialising thread needs.

use std::time::Duration;

use once_cell::race::OnceBox;

use super::turns::Turns;
use super::{PerProcess, thread_pointer};
use crate::{Result, error};

/// After this long, one waiter assumes that it is blocking the initialising thread, and does the work too.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// A value computed at first use, by one thread unless that one is stuck.
pub struct FirstUse<T> {
    value: OnceBox<T>,
    turns: PerProcess<Turns>,
}

impl<T> FirstUse<T> {
    /// A cell with no value yet.
    #[expect(clippy::new_without_default, reason = "it is only ever a static")]
    pub const fn new() -> Self {
        Self { value: OnceBox::new(), turns: PerProcess::new() }
    }

    /// The value, if it has been computed.
    pub fn get(&self) -> Option<&T> {
        self.value.get()
    }

    /// The value. An error is not remembered, and `compute` must be harmless to run twice.
    #[inline]
    pub fn get_or_try(&self, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
        match self.get() {
            Some(value) => Ok(value),
            None => self.compute_in_turn(compute),
        }
    }

    #[cold]
    fn compute_in_turn(&self, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
        let is_done = || self.get().is_some();
        let turn = self.turns.get().take(thread_pointer(), LONGEST_WAIT, is_done, await_dynamic_linker);
        let _turn = turn.ok_or_else(|| {
            error!(
                InvalidState,
                "called back from inside a vendor library that libgpushim is still starting; \
                 make the call after the outer one has returned"
            )
        })?;
        self.value.get_or_try_init(|| compute().map(Box::new))
    }
}

/// Returns once the dynamic linker's lock is free or this thread's. So of all waiters, only one that holds
/// it goes past an initialising thread that needs it.
fn await_dynamic_linker() {
    let mut info = std::mem::MaybeUninit::uninit();
    // SAFETY: dladdr only compares the address, and fills the record.
    unsafe { libc::dladdr(await_dynamic_linker as *const _, info.as_mut_ptr()) };
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering};
    use std::sync::mpsc;

    use super::*;
    use crate::ErrorKind;

    #[test]
    fn racing_threads_compute_once() {
        let (cell, runs) = (FirstUse::new(), AtomicU64::new(0));
        let compute = || {
            std::thread::sleep(Duration::from_millis(20));
            Ok(runs.fetch_add(1, Ordering::Relaxed))
        };
        std::thread::scope(|scope| {
            for _ in 0..16 {
                scope.spawn(|| assert_eq!(*cell.get_or_try(compute).unwrap(), 0));
            }
        });
        assert_eq!(runs.into_inner(), 1);
    }

    #[test]
    fn re_entry_is_an_error_and_errors_are_not_kept() {
        let cell = FirstUse::new();
        let nested = cell.get_or_try(|| cell.get_or_try(|| Ok(1)).copied());
        assert_eq!(nested.unwrap_err().kind(), ErrorKind::InvalidState);
        assert_eq!(*cell.get_or_try(|| Ok(2)).unwrap(), 2);
    }

    #[test]
    fn a_waiter_that_blocks_the_first_thread_takes_over() {
        let cell = &FirstUse::new();
        let (started, has_started) = mpsc::channel();
        let (release, released) = mpsc::channel();
        std::thread::scope(|scope| {
            let first = scope.spawn(move || {
                let stuck = || {
                    started.send(()).unwrap();
                    Ok(released.recv().unwrap())
                };
                *cell.get_or_try(stuck).unwrap()
            });
            has_started.recv().unwrap();
            assert_eq!(*cell.get_or_try(|| Ok("waiter")).unwrap(), "waiter");
            release.send("first").unwrap();
            assert_eq!(first.join().unwrap(), "waiter");
        });
    }

    #[test]
    fn of_many_waiters_only_one_goes_past_a_slow_thread() {
        let (turns, passed) = (&Turns::default(), AtomicU64::new(0));
        let (went_in, has_gone_in) = mpsc::channel();
        let (first, all_timed_out) =
            (turns.take(0, Duration::ZERO, || false, || ()), std::sync::Barrier::new(8));
        let (is_done, done) = (std::sync::atomic::AtomicBool::new(false), std::sync::Mutex::new(()));
        let unfinished = done.lock();
        std::thread::scope(|scope| {
            for thread in 1..=8 {
                let (went_in, passed, all_timed_out, is_done, done) =
                    (went_in.clone(), &passed, &all_timed_out, &is_done, &done);
                scope.spawn(move || {
                    // All time out together. A second time-out means that the first was in vain.
                    let timeouts = std::cell::Cell::new(0);
                    let before_passing = || match timeouts.replace(1) {
                        0 => _ = all_timed_out.wait(),
                        _ => _ = (went_in.send(false), done.lock()),
                    };
                    let _turn = turns.take(
                        thread,
                        Duration::from_millis(1),
                        || is_done.load(Ordering::SeqCst),
                        before_passing,
                    );
                    if !is_done.load(Ordering::SeqCst) {
                        passed.fetch_add(1, Ordering::SeqCst);
                        let _ = (went_in.send(true), done.lock());
                    }
                });
            }
            has_gone_in.iter().take(8).for_each(drop);
            is_done.store(true, Ordering::SeqCst);
            drop((unfinished, first));
        });
        assert_eq!(passed.into_inner(), 1);
    }
}
