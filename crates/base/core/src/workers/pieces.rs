//! The CPU's part of a transfer, cut into pieces that any thread may claim, in order.

use std::any::Any;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::{Arc, PoisonError};

use crossbeam_utils::CachePadded;

use super::thread_pool::{Submission, Task};
use super::{Progress, pools};
use crate::os::primitives::{AtomicBool, AtomicUsize, Condvar, Mutex, fence, spin_until};
use crate::os::{Node, fallible};
use crate::{Error, Result};

/// Handles one piece, which is given by its offsets. It must not need the dynamic linker's lock, which a
/// caller inside a library's constructor holds while it waits for the piece.
pub(crate) type Work<'a> = dyn Fn(Range<usize>) -> Progress + Sync + 'a;

/// How a length is shared out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Split {
    pub(crate) len: usize,
    pub(crate) piece: usize,
    /// How many threads may take part, the caller included.
    pub(crate) threads: usize,
    /// Where the workers should run.
    pub(crate) node: Option<&'static Node>,
}

impl Split {
    fn count(self) -> usize {
        self.len.div_ceil(self.piece)
    }
}

/// Has the workers do `work` on each piece that `dispatch` opens. No piece is running on return.
pub(crate) fn share<T>(
    split: Split,
    work: &Work,
    dispatch: impl FnOnce(&mut Dispatcher) -> T,
) -> Result<(Progress, T)> {
    let pieces = Arc::new(Pieces {
        split,
        // SAFETY: only the lifetime changes. It is called for claimed pieces alone, and the `Dispatcher`
        // below, which cannot leave this function, ends the claiming and waits for them on drop.
        work: unsafe { std::mem::transmute::<*const Work<'_>, *const Work<'static>>(work) },
        opened: 0.into(),
        claimed: CachePadded::new(0.into()),
        finished: fallible::defaults(split.count())?,
        end: split.len.into(),
        failures: Mutex::default(),
        dispatcher_sleeps: false.into(),
        piece_finished: Condvar::new(),
    });
    let mut dispatcher = Dispatcher { pieces: &pieces, finished: 0, submission: None };
    let helpers = split.threads.min(split.count()).saturating_sub(1);
    dispatcher.submission = pools::submit(pieces.clone(), helpers, split.node);
    let outcome = dispatch(&mut dispatcher);
    dispatcher.close();
    let count = dispatcher.done();
    let Failures { failure, panic } = std::mem::take(&mut *pieces.failures.lock());
    match panic {
        Some(payload) => panic::resume_unwind(payload),
        None => Ok((Progress { count, failure }, outcome)),
    }
}

/// Does `work` on all pieces. `report` is told now and then how many bytes from the start are done.
pub(crate) fn share_all(split: Split, work: &Work, report: impl Fn(usize)) -> Progress {
    let take_part = |dispatcher: &mut Dispatcher| {
        dispatcher.open(split.len);
        while dispatcher.work() {
            report(dispatcher.done());
        }
    };
    share(split, work, take_part).map(|(progress, ())| progress).into()
}

struct Pieces {
    split: Split,
    work: *const Work<'static>,
    /// How many pieces may be claimed.
    opened: AtomicUsize,
    /// How many have been. Each claim takes this cache line from all other threads.
    claimed: CachePadded<AtomicUsize>,
    finished: Vec<AtomicBool>,
    /// The length, or where the earliest piece that fell short stopped.
    end: AtomicUsize,
    failures: Mutex<Failures>,
    dispatcher_sleeps: AtomicBool,
    piece_finished: Condvar,
}

// SAFETY: all else is thread-safe, and the pointer stands for a shared reference to a `Sync` closure.
unsafe impl Send for Pieces {}
// SAFETY: as above.
unsafe impl Sync for Pieces {}

#[derive(Default)]
struct Failures {
    /// The failure of the piece that set `end`.
    failure: Option<Error>,
    panic: Option<Box<dyn Any + Send>>,
}

impl Pieces {
    fn is_open(&self, index: usize) -> bool {
        index < self.opened.load(Acquire) && index * self.split.piece < self.end.load(Relaxed)
    }

    fn run(&self, index: usize) {
        let start = index * self.split.piece;
        let piece = start..self.split.len.min(start + self.split.piece);
        // SAFETY: the piece is claimed and not finished, so `share` has not returned.
        let work = unsafe { &*self.work };
        let progress =
            panic::catch_unwind(AssertUnwindSafe(|| work(piece.clone()))).unwrap_or_else(|panic| {
                self.failures.lock().panic = Some(panic);
                Progress::default()
            });
        if progress.falls_short_of(piece.len()) {
            let (mut failures, stop) = (self.failures.lock(), start + progress.count);
            if stop <= self.end.fetch_min(stop, Relaxed) {
                failures.failure = progress.failure;
            }
        }
        self.finished[index].store(true, Release);
        // A dispatcher that is falling asleep either sees the piece finished, or is seen to sleep.
        fence(SeqCst);
        if self.dispatcher_sleeps.load(Relaxed) {
            drop(self.failures.lock());
            self.piece_finished.notify_one();
        }
    }
}

impl Task for Pieces {
    fn has_work(&self) -> bool {
        self.is_open(self.claimed.load(Relaxed))
    }

    fn work(&self) -> bool {
        let claim = self.claimed.fetch_update(Relaxed, Relaxed, |next| self.is_open(next).then(|| next + 1));
        claim.map(|index| self.run(index)).is_ok()
    }
}

/// The calling thread's side: it opens pieces to the workers, does some itself, and follows their progress.
pub(crate) struct Dispatcher<'a> {
    pieces: &'a Pieces,
    /// How many pieces from the start are known to be finished.
    finished: usize,
    submission: Option<Submission>,
}

impl Dispatcher<'_> {
    /// Lets threads claim the pieces that lie wholly before `limit`.
    pub(crate) fn open(&self, limit: usize) {
        let split = self.pieces.split;
        let count = if limit >= split.len { split.count() } else { limit / split.piece };
        // Even a store that changes nothing would take the cache line from all workers.
        if self.pieces.opened.load(Relaxed) != count {
            self.pieces.opened.store(count, Release);
        }
    }

    /// Does one open piece on this thread, if there is any.
    pub(crate) fn work(&self) -> bool {
        self.submission.as_ref().map_or_else(|| self.pieces.work(), Submission::work)
    }

    /// How many bytes from the start are done. Later pieces may have overtaken these.
    pub(crate) fn done(&mut self) -> usize {
        let later = &self.pieces.finished[self.finished..];
        self.finished += later.iter().take_while(|finished| finished.load(Acquire)).count();
        self.end().min(self.finished * self.pieces.split.piece)
    }

    /// Where the work ends, as far as is known. Up to [`Dispatcher::done`] this is final.
    pub(crate) fn end(&self) -> usize {
        self.pieces.end.load(Relaxed)
    }

    /// Waits for the first piece that [`Dispatcher::done`] did not count. False if nobody has claimed it.
    pub(crate) fn wait(&self) -> bool {
        let is_claimed = self.finished < self.pieces.claimed.load(Relaxed);
        is_claimed.then(|| self.wait_for(self.finished)).is_some()
    }

    fn wait_for(&self, index: usize) {
        let Pieces { finished, dispatcher_sleeps, failures, piece_finished, .. } = self.pieces;
        let is_finished = || finished[index].load(Acquire);
        if !spin_until(is_finished) {
            dispatcher_sleeps.store(true, Relaxed);
            fence(SeqCst);
            let mut lock = failures.lock();
            while !is_finished() {
                lock = piece_finished.wait(lock).unwrap_or_else(PoisonError::into_inner);
            }
            dispatcher_sleeps.store(false, Relaxed);
        }
    }

    /// Ends the claiming, and waits for the pieces that are running.
    fn close(&mut self) {
        const CLOSED: usize = usize::MAX;
        match self.pieces.claimed.swap(CLOSED, Relaxed) {
            CLOSED => {}
            claimed => (self.finished..claimed).for_each(|index| self.wait_for(index)),
        }
    }
}

impl Drop for Dispatcher<'_> {
    fn drop(&mut self) {
        self.close();
    }
}
