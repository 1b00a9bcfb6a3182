//! Noticing a source that is slow to arrive, as a mapped file on a distant server is.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use crate::os::now;
use crate::transfer::plan::{READ_AHEAD, READ_AHEAD_HEAD_START, READ_AHEAD_PACE, SLOW_PIECE};

pub(super) struct ReadAhead {
    start: Duration,
    len: usize,
    asked_up_to: AtomicUsize,
}

impl ReadAhead {
    pub(super) fn new(len: usize) -> Self {
        Self { start: now(), len, asked_up_to: 0.into() }
    }

    /// What to ask for now that a piece is done, which ends at `offset` and was begun at that time.
    pub(super) fn after_piece(&self, offset: usize, begun: Duration) -> Option<Range<usize>> {
        let due =
            self.start + READ_AHEAD_HEAD_START + Duration::from_micros((offset / READ_AHEAD_PACE) as u64);
        let (now, has_asked) = (now(), self.asked_up_to.load(Relaxed) > 0);
        (now > due && (has_asked || now > begun + SLOW_PIECE)).then_some(())?;
        let end = self.len.min(offset + READ_AHEAD);
        Some(self.asked_up_to.fetch_max(end, Relaxed).max(offset)..end).filter(|bytes| !bytes.is_empty())
    }
}
