//! How the two stages of a transfer take turns on the ring.

use crate::workers::Dispatcher;
use crate::{Direction, Result};

/// The stage between the ring and the device. It copies in order of offset.
pub(crate) trait Copier {
    /// Notes the copies that have finished, and returns how many bytes from the start have arrived.
    fn poll(&mut self) -> Result<usize>;

    /// Waits for the oldest copy. False if none is under way.
    fn wait(&mut self) -> Result<bool>;

    /// Queues copies of what lies before `limit`, out of `end` bytes in all.
    ///
    /// # Safety
    /// No thread uses the ring's places from the last limit up to this one, until they have arrived.
    unsafe fn advance(&mut self, limit: usize, end: usize) -> Result<()>;
}

/// The second stage follows the first, and the first stays less than one ring ahead of it.
///
/// It ends with the last piece, so an upload's last copies are left to [`drain`]. `report` is told how many bytes
/// from the start have passed both stages. With slow pieces, the calling thread waits for a copy before it takes one.
pub(crate) fn run(
    direction: Direction,
    ring_len: usize,
    has_slow_pieces: bool,
    pieces: &mut Dispatcher,
    copier: &mut impl Copier,
    report: impl Fn(usize),
) -> Result<()> {
    loop {
        let (arrived, done, end) = (copier.poll()?, pieces.done(), pieces.end());
        report(arrived.min(done));
        let (open_up_to, copy_up_to) = match direction {
            Direction::ToDevice => (arrived + ring_len, done),
            Direction::FromDevice => (arrived, done + ring_len),
        };
        pieces.open(open_up_to);
        // SAFETY: by the two limits, the threads and the copier are never on the same place.
        unsafe { copier.advance(copy_up_to, end) }?;
        if done >= end {
            return Ok(());
        }
        let has_waited = has_slow_pieces && copier.wait()?;
        if !has_waited && !pieces.work() {
            match direction {
                Direction::ToDevice => _ = pieces.wait() || copier.wait()?,
                Direction::FromDevice => _ = copier.wait()? || pieces.wait(),
            }
        }
    }
}

/// Goes on until the first `end` bytes have arrived.
///
/// # Safety
/// The pieces before `end` are done, and no other is running.
pub(crate) unsafe fn drain(copier: &mut impl Copier, end: usize, report: impl Fn(usize)) -> Result<()> {
    loop {
        let arrived = copier.poll()?;
        report(arrived.min(end));
        if arrived >= end {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        unsafe { copier.advance(end, end) }?;
        copier.wait()?;
    }
}
