//! The CPU's part of a transfer, cut into pieces that any thread may claim, in order.

use std::any::Any;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::Progress;
use super::waiting::{lock, spin_until};
use super::workers::{self, Posting, Task};
use crate::error::Error;

/// Handles one piece, which is given by its offsets.
pub(super) type Work<'a> = dyn Fn(Range<usize>) -> Progress + Sync + 'a;

/// How a length is shared out.
#[derive(Clone, Copy, Debug)]
pub(super) struct Split {
    pub(super) len: usize,
    pub(super) piece: usize,
    /// The caller's included.
    pub(super) threads: usize,
}

impl Split {
    fn count(self) -> usize {
        self.len.div_ceil(self.piece)
    }
}

/// Has the workers do `work` on each piece that `direct` opens. No piece is running on return.
pub(super) fn share<T>(split: Split, work: &Work, direct: impl FnOnce(&mut Lead) -> T) -> (Progress, T) {
    let pieces = Arc::new(Pieces {
        split,
        // SAFETY: only the lifetime changes. It is called for claimed pieces alone, and the `Lead`
        // below, which cannot leave this function, ends the claiming and waits for them on drop.
        work: unsafe { std::mem::transmute::<*const Work<'_>, *const Work<'static>>(work) },
        opened: 0.into(),
        claimed: 0.into(),
        finished: (0..split.count()).map(|_| false.into()).collect(),
        end: split.len.into(),
        setback: Mutex::default(),
        lead_sleeps: false.into(),
        piece_finished: Condvar::new(),
    });
    let mut lead = Lead { pieces: &pieces, finished: 0, posting: None };
    lead.posting = workers::post(pieces.clone(), split.threads.min(split.count()).saturating_sub(1));
    let directed = direct(&mut lead);
    lead.close();
    let count = lead.done();
    let Setback { failure, panic } = std::mem::take(&mut *lock(&pieces.setback));
    match panic {
        Some(payload) => panic::resume_unwind(payload),
        None => (Progress { count, failure }, directed),
    }
}

/// Does `work` on all pieces.
pub(super) fn share_all(split: Split, work: &Work) -> Progress {
    let take_part = |lead: &mut Lead| {
        lead.open(split.len);
        while lead.work() {}
    };
    share(split, work, take_part).0
}

struct Pieces {
    split: Split,
    work: *const Work<'static>,
    /// How many pieces may be claimed, and how many have been.
    opened: AtomicUsize,
    claimed: AtomicUsize,
    finished: Box<[AtomicBool]>,
    /// The length, or where the earliest piece that fell short stopped.
    end: AtomicUsize,
    setback: Mutex<Setback>,
    lead_sleeps: AtomicBool,
    piece_finished: Condvar,
}

// SAFETY: all else is thread-safe, and the pointer stands for a shared reference to a `Sync` closure.
unsafe impl Send for Pieces {}
// SAFETY: as above.
unsafe impl Sync for Pieces {}

#[derive(Default)]
struct Setback {
    /// That of the piece which set `end`.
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
                lock(&self.setback).panic = Some(panic);
                Progress::default()
            });
        if progress.falls_short_of(piece.len()) {
            let (mut setback, stop) = (lock(&self.setback), start + progress.count);
            if stop <= self.end.fetch_min(stop, Relaxed) {
                setback.failure = progress.failure;
            }
        }
        self.finished[index].store(true, SeqCst);
        if self.lead_sleeps.load(SeqCst) {
            drop(lock(&self.setback));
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

/// The calling thread's hold on the pieces.
pub(super) struct Lead<'a> {
    pieces: &'a Pieces,
    /// How many pieces from the start are known to be finished.
    finished: usize,
    posting: Option<Posting>,
}

impl Lead<'_> {
    /// Lets threads claim the pieces that lie wholly before `limit`.
    pub(super) fn open(&self, limit: usize) {
        let split = self.pieces.split;
        let count = if limit >= split.len { split.count() } else { limit / split.piece };
        self.pieces.opened.store(count, SeqCst);
    }

    /// Does one open piece on this thread, if there is any.
    pub(super) fn work(&self) -> bool {
        self.posting.as_ref().map_or_else(|| self.pieces.work(), Posting::work)
    }

    /// How many bytes from the start are done. Later pieces may have overtaken these.
    pub(super) fn done(&mut self) -> usize {
        let later = &self.pieces.finished[self.finished..];
        self.finished += later.iter().take_while(|finished| finished.load(Acquire)).count();
        self.end().min(self.finished * self.pieces.split.piece)
    }

    /// Where the work ends, as far as is known. Up to [`Lead::done`] this is final.
    pub(super) fn end(&self) -> usize {
        self.pieces.end.load(Relaxed)
    }

    /// Waits for the first piece that [`Lead::done`] did not count. False if nobody has claimed it.
    pub(super) fn wait(&self) -> bool {
        let is_claimed = self.finished < self.pieces.claimed.load(Relaxed);
        is_claimed.then(|| self.wait_for(self.finished)).is_some()
    }

    fn wait_for(&self, index: usize) {
        let Pieces { finished, lead_sleeps, setback, piece_finished, .. } = self.pieces;
        let is_finished = || finished[index].load(SeqCst);
        if !spin_until(is_finished) {
            lead_sleeps.store(true, SeqCst);
            let woken = piece_finished.wait_while(lock(setback), |_| !is_finished());
            drop(woken.unwrap_or_else(PoisonError::into_inner));
            lead_sleeps.store(false, Relaxed);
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

impl Drop for Lead<'_> {
    fn drop(&mut self) {
        self.close();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::thread;

    use proptest::prelude::*;

    use super::*;
    use crate::error::error;

    proptest! {
        #![proptest_config(crate::seeded())]

        /// Every piece past `stop` fails too, as the pieces past a full disk's last byte do.
        #[test]
        fn the_earliest_short_piece_decides(len in 0..400_usize, piece in 1..50_usize, threads in 1..5_usize, stop in 0..500_usize) {
            let visits: Vec<AtomicUsize> = (0..len).map(|_| 0.into()).collect();
            let progress = share_all(Split { len, piece, threads }, &|piece| {
                thread::yield_now();
                piece.clone().for_each(|offset| _ = visits[offset].fetch_add(1, Relaxed));
                let failure = (piece.end > stop).then(|| error!(Io, "at {}", piece.start));
                Progress { count: stop.clamp(piece.start, piece.end) - piece.start, failure }
            });
            prop_assert_eq!(progress.count, stop.min(len));
            let expected = (stop < len).then(|| format!("at {}", stop / piece * piece));
            prop_assert_eq!(progress.failure.map(|failure| failure.to_string()), expected);
            let visits: Vec<_> = visits.into_iter().map(AtomicUsize::into_inner).collect();
            prop_assert!(visits.iter().all(|&count| count <= 1) && !visits[..progress.count].contains(&0));
        }
    }

    #[test]
    fn only_opened_pieces_run_and_none_outlives_the_call() {
        for _ in 0..300 {
            let running = AtomicUsize::new(0);
            let work = |piece: Range<usize>| {
                assert!(piece.end <= 50);
                running.fetch_add(1, SeqCst);
                thread::yield_now();
                running.fetch_sub(1, SeqCst);
                Progress::done(piece.len())
            };
            let (progress, ()) = share(Split { len: 100, piece: 10, threads: 4 }, &work, |lead| {
                lead.open(59);
                lead.work();
            });
            assert!((10..=50).contains(&progress.count));
            assert_eq!(running.into_inner(), 0);
        }
    }

    #[test]
    fn a_helpers_panic_reaches_the_caller() {
        let (met, caller) = (Barrier::new(2), thread::current().id());
        let work = |piece: Range<usize>| {
            met.wait();
            assert_eq!(thread::current().id(), caller);
            Progress::done(piece.len())
        };
        let split = Split { len: 2, piece: 1, threads: 2 };
        assert!(panic::catch_unwind(AssertUnwindSafe(|| share_all(split, &work))).is_err());
    }
}
