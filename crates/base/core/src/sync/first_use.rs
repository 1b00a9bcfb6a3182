//! One-time initialisation that cannot hang.
//!
//! An ordinary `Once` deadlocks in three ways that matter around `dlopen`: a constructor of the
//! library being opened calls back in; the process forks while another thread initialises; or a
//! waiter holds the dynamic linker's lock, which the initialising thread needs.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use once_cell::race::OnceBox;

use crate::error::{Result, bail};

/// After this long a waiter assumes that it is blocking the initialising thread, and does the work.
const PATIENCE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_micros(200);
const NOBODY: u64 = 0;

/// A value computed at first use, by one thread unless that one is stuck.
pub struct FirstUse<T> {
    value: OnceBox<T>,
    /// Process and thread that are computing the value.
    worker: AtomicU64,
}

impl<T> FirstUse<T> {
    /// A cell with no value yet.
    #[expect(clippy::new_without_default, reason = "it is only ever a static")]
    pub const fn new() -> Self {
        Self { value: OnceBox::new(), worker: AtomicU64::new(NOBODY) }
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
        let _turn = self.wait_for_turn()?;
        self.value.get_or_try_init(|| compute().map(Box::new))
    }

    fn wait_for_turn(&self) -> Result<Turn<'_>> {
        let process = u64::from(std::process::id());
        // SAFETY: gettid takes no arguments and cannot fail.
        let me = process << 32 | unsafe { libc::syscall(libc::SYS_gettid) } as u64;
        let deadline = Instant::now() + PATIENCE;
        loop {
            let worker = self.worker.load(Ordering::Acquire);
            if worker == me {
                bail!(
                    InvalidState,
                    "called back from inside a vendor library that libgpushim is still starting; \
                     make the call after the outer one has returned"
                );
            }
            let vacant = worker >> 32 != process || Instant::now() > deadline;
            let claim = || self.worker.compare_exchange(worker, me, Ordering::AcqRel, Ordering::Acquire);
            if self.get().is_some() || vacant && claim().is_ok() {
                return Ok(Turn { worker: &self.worker, me });
            }
            std::thread::sleep(POLL);
        }
    }
}

struct Turn<'a> {
    worker: &'a AtomicU64,
    me: u64,
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        // Fails if an impatient thread has taken over; the turn is then that thread's to end.
        let _ = self.worker.compare_exchange(self.me, NOBODY, Ordering::AcqRel, Ordering::Acquire);
    }
}

#[cfg(test)]
mod tests {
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
}
