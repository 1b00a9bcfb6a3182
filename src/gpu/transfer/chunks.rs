//! A length cut into chunks that any number of threads may claim, and how far they got.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use parking_lot::Mutex;

use crate::error::{Error, Result};

/// How many bytes from the start were moved. A short count with no failure means that the data ended.
#[derive(Debug, Default)]
#[must_use]
pub(in crate::gpu) struct Progress {
    pub(in crate::gpu) count: usize,
    pub(in crate::gpu) failure: Option<Error>,
}

impl Progress {
    pub(in crate::gpu) fn done(count: usize) -> Self {
        Self { count, failure: None }
    }

    pub(in crate::gpu) fn into_result(self) -> Result<usize> {
        self.failure.map_or(Ok(self.count), Err)
    }
}

impl From<Result<Self>> for Progress {
    fn from(outcome: Result<Self>) -> Self {
        outcome.unwrap_or_else(|error| Self { count: 0, failure: Some(error) })
    }
}

pub(super) struct Chunks {
    len: usize,
    size: usize,
    claimed: AtomicUsize,
    stopped: AtomicBool,
    /// The parts that were moved, in any order, and the first failure.
    outcome: Mutex<(Vec<Range<usize>>, Option<Error>)>,
}

impl Chunks {
    pub(super) fn new(len: usize, size: usize) -> Self {
        Self { len, size, claimed: 0.into(), stopped: false.into(), outcome: Mutex::default() }
    }

    pub(super) fn count(&self) -> usize {
        self.len.div_ceil(self.size)
    }

    /// The next chunk, unless all are taken or one has fallen short.
    pub(super) fn claim(&self) -> Option<Range<usize>> {
        let start = self.claimed.fetch_add(self.size, Ordering::Relaxed);
        let end = self.len.min(start.saturating_add(self.size));
        (start < end && !self.stopped.load(Ordering::Relaxed)).then_some(start..end)
    }

    pub(super) fn are_all_claimed(&self) -> bool {
        self.claimed.load(Ordering::Relaxed) >= self.len
    }

    pub(super) fn record(&self, chunk: &Range<usize>, Progress { count, failure }: Progress) {
        if count < chunk.len() || failure.is_some() {
            self.stopped.store(true, Ordering::Relaxed);
        }
        let (moved, first_failure) = &mut *self.outcome.lock();
        moved.push(chunk.start..chunk.start + count);
        *first_failure = first_failure.take().or(failure);
    }

    pub(super) fn fail(&self, error: Error) {
        self.record(&(0..0), Err(error).into());
    }

    /// Counts only what adjoins the start, since later chunks may have overtaken a short one.
    pub(super) fn finish(self) -> Progress {
        let (mut moved, failure) = self.outcome.into_inner();
        moved.sort_unstable_by_key(|part| (part.start, part.end));
        let count =
            moved.iter().fold(0, |reached, part| if part.start == reached { part.end } else { reached });
        Progress { count, failure }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_chunk_ends_the_count_whatever_follows_it() {
        let chunks = Chunks::new(45, 10);
        let claimed: Vec<_> = std::iter::from_fn(|| chunks.claim()).take(3).collect();
        for (index, count) in [(2, 10), (0, 10), (1, 4)] {
            chunks.record(&claimed[index], Progress::done(count));
        }
        assert_eq!(chunks.claim(), None);
        assert_eq!(chunks.finish().into_result().unwrap(), 14);
    }
}
