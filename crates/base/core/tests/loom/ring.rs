//! The pieces and the ring.

#[path = "../../src/transfer/ring/pipeline.rs"]
mod pipeline;

use std::ops::Range;

use crate::os::primitives::UnsafeCell;
use crate::workers::{Progress, Split, pieces, pools};
use crate::{Direction, Result, error, model};

/// Memory of one-byte pieces. Loom fails the test if two accesses to a byte race.
struct Memory(Vec<UnsafeCell<usize>>);

// SAFETY: loom checks every access.
unsafe impl Sync for Memory {}

impl Memory {
    fn new(values: impl IntoIterator<Item = usize>) -> Self {
        Self(values.into_iter().map(UnsafeCell::new).collect())
    }

    fn get(&self, offset: usize) -> usize {
        // SAFETY: loom checks the access.
        self.0[offset % self.0.len()].with(|value| unsafe { *value })
    }

    fn set(&self, offset: usize, new: usize) {
        // SAFETY: loom checks the access.
        self.0[offset % self.0.len()].with_mut(|value| unsafe { *value = new });
    }
}

/// A copy may touch the ring from when it is queued until it is seen to be done, so this one does at both times.
struct Bus<'a> {
    copy: &'a dyn Fn(usize),
    queued: usize,
    arrived: usize,
}

impl pipeline::Copier for Bus<'_> {
    fn poll(&mut self) -> Result<usize> {
        Ok(self.arrived)
    }

    fn wait(&mut self) -> Result<bool> {
        let is_under_way = self.arrived < self.queued;
        if is_under_way {
            (self.copy)(self.arrived);
            self.arrived += 1;
        }
        Ok(is_under_way)
    }

    unsafe fn advance(&mut self, limit: usize, end: usize) -> Result<()> {
        let limit = limit.min(end);
        (self.queued..limit).for_each(self.copy);
        self.queued = self.queued.max(limit);
        Ok(())
    }
}

/// Three pieces through a ring of two, of which the one at `failing` fails.
fn through_the_ring(direction: Direction, has_slow_pieces: bool, failing: usize) {
    const LEN: usize = 3;
    model(2, move || {
        pools::with_worker(|| {
            let [source, ring, destination] =
                [Memory::new(1..=LEN), Memory::new([0; 2]), Memory::new([0; LEN])];
            let (fill, drain) = (|at| ring.set(at, source.get(at)), |at| destination.set(at, ring.get(at)));
            let (on_cpu, on_bus): (&(dyn Fn(usize) + Sync), &dyn Fn(usize)) = match direction {
                Direction::ToDevice => (&fill, &drain),
                Direction::FromDevice => (&drain, &fill),
            };
            let work = |piece: Range<usize>| match piece.start == failing {
                true => Err(error!(Io, "a bad sector")).into(),
                false => {
                    on_cpu(piece.start);
                    Progress::done(1)
                }
            };
            let mut bus = Bus { copy: on_bus, queued: 0, arrived: 0 };
            let run = |pieces: &mut pieces::Dispatcher| {
                pipeline::run(direction, 2, has_slow_pieces, pieces, &mut bus, drop)
            };
            let (progress, outcome) =
                pieces::share(Split { len: LEN, piece: 1, threads: 2, node: None }, &work, run).unwrap();
            outcome.unwrap();
            // SAFETY: `share` has returned.
            unsafe { pipeline::drain(&mut bus, progress.count, drop) }.unwrap();
            assert_eq!((progress.count, progress.failure.is_some()), (failing.min(LEN), failing < LEN));
            (0..progress.count).for_each(|at| assert_eq!(destination.get(at), at + 1));
            // The caller may reuse both at once, so no worker may still be at work.
            (0..LEN).for_each(|at| _ = (ring.set(at, 0), destination.set(at, 0)));
        });
    });
}

#[test]
fn an_upload_never_shares_a_place_in_the_ring() {
    through_the_ring(Direction::ToDevice, false, usize::MAX);
}

#[test]
fn a_download_never_shares_a_place_in_the_ring() {
    through_the_ring(Direction::FromDevice, false, usize::MAX);
}

#[test]
fn a_failed_piece_ends_the_transfer_there() {
    through_the_ring(Direction::ToDevice, false, 1);
    through_the_ring(Direction::FromDevice, false, 1);
}

#[test]
fn a_caller_that_waits_for_copies_first_still_finishes_an_upload() {
    [1, usize::MAX].into_iter().for_each(|failing| through_the_ring(Direction::ToDevice, true, failing));
}
