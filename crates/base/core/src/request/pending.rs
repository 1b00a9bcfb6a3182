//! A request that has been submitted.

use std::marker::PhantomData;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Condvar, OnceLock};
use std::time::{Duration, Instant};

use super::Report;
use crate::os::{Mutex, PerProcess, Wakeup, fork};
use crate::transfer::Monitor;
use crate::{Result, error};

/// The most submitted requests that can exist at once, finished or not.
pub const MOST_OPEN: usize = 256;

static OPEN: PerProcess<AtomicUsize> = PerProcess::new();

/// One of the [`MOST_OPEN`].
pub(super) struct Ticket(&'static AtomicUsize);

impl Ticket {
    pub(super) fn take() -> Result<Self> {
        let open = OPEN.get();
        match open.fetch_update(Relaxed, Relaxed, |count| (count < MOST_OPEN).then_some(count + 1)) {
            Ok(_) => Ok(Self(open)),
            Err(_) => Err(error!(
                OutOfMemory,
                "{MOST_OPEN} requests are open, which is the most; free some, or put more ranges into each"
            )),
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

/// What the caller shares with whoever carries the request out.
#[derive(Default)]
pub(super) struct Shared {
    is_cancelled: AtomicBool,
    /// For a request that is waiting for its stream.
    pub(super) wakeup: Arc<Wakeup>,
    pub(super) moved: AtomicUsize,
    report: OnceLock<Report>,
    sleep_lock: Mutex<()>,
    finished: Condvar,
}

impl Shared {
    pub(super) fn monitor(&self) -> Monitor<'_> {
        Monitor { is_cancelled: Some(&self.is_cancelled), reached: Some(&self.moved) }
    }

    /// Publishes the report. Nothing touches the caller's memory or file after this.
    pub(super) fn finish(&self, report: Report) {
        let _ = self.report.set(report);
        drop(self.sleep_lock.lock());
        self.finished.notify_all();
    }
}

/// What a request in a stream needs of those who wait for it.
pub(super) trait Queued: Send + Sync {
    /// Asks the driver how far the stream is.
    fn poll(&self);

    /// Ends the cancelled request now, unless the stream has reached it.
    fn withdraw(&self);
}

/// A request that is running, or has ended. Dropping it cancels what is left.
#[must_use = "dropping it cancels the request"]
pub struct Pending<'memory> {
    shared: Arc<Shared>,
    queued: Option<Box<dyn Queued>>,
    len: usize,
    generation: u32,
    in_forked_child: OnceLock<Report>,
    _ticket: Option<Ticket>,
    memory: PhantomData<&'memory mut [u8]>,
}

impl Pending<'_> {
    pub(super) fn new(shared: Arc<Shared>, queued: Option<Box<dyn Queued>>, len: usize) -> Self {
        let (generation, in_forked_child) = (fork::generation(), OnceLock::new());
        Self { shared, queued, len, generation, in_forked_child, _ticket: None, memory: PhantomData }
    }

    pub(super) fn holding(mut self, ticket: Ticket) -> Self {
        self._ticket = Some(ticket);
        self
    }

    /// About how many bytes have been moved, and how many were asked for. The first is exact once it has ended.
    pub fn progress(&self) -> (usize, usize) {
        (self.report().map_or_else(|| self.shared.moved.load(Relaxed), Report::count), self.len)
    }

    /// The report, if it has ended.
    pub fn poll(&self) -> Option<&Report> {
        self.wait_for(Duration::ZERO)
    }

    /// Waits for the end.
    pub fn wait(&self) -> &Report {
        self.wait_for(Duration::MAX).expect("that time never runs out")
    }

    /// The same, for up to `timeout`.
    pub fn wait_for(&self, timeout: Duration) -> Option<&Report> {
        const BETWEEN_POLLS: Duration = Duration::from_millis(1);
        let start = Instant::now();
        while self.report().is_none() {
            self.queued.iter().for_each(|queued| queued.poll());
            let Some(rest) = timeout.checked_sub(start.elapsed()).filter(|rest| !rest.is_zero()) else {
                break;
            };
            let nap = if self.queued.is_some() { rest.min(BETWEEN_POLLS) } else { rest };
            let Shared { finished, sleep_lock, .. } = &*self.shared;
            drop(finished.wait_timeout_while(sleep_lock.lock(), nap, |()| self.report().is_none()));
        }
        self.report()
    }

    /// Stops it, and waits for the pieces that are under way. Nothing touches its memory after that.
    pub fn cancel(&self) -> &Report {
        if self.report().is_none() {
            self.shared.is_cancelled.store(true, Relaxed);
            self.shared.wakeup.wake();
            self.queued.iter().for_each(|queued| queued.withdraw());
        }
        self.wait()
    }

    /// Unlike [`Pending::poll`], this makes no driver call.
    pub(crate) fn report(&self) -> Option<&Report> {
        let abandoned = || Report {
            failure: Some(error!(Forked, "the request is the parent process's")),
            ..Report::default()
        };
        let in_child =
            || (self.generation != fork::generation()).then(|| self.in_forked_child.get_or_init(abandoned));
        self.shared.report.get().or_else(in_child)
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        self.cancel();
        if self.generation != fork::generation() {
            // Its event would go back to a list whose lock the fork may have broken.
            std::mem::forget(self.queued.take());
        }
    }
}
