//! How far a transfer got.

use crate::{Error, Result};

/// How many bytes from the start were moved. A short count with no failure means that the data ended.
#[derive(Debug, Default)]
#[must_use]
pub(crate) struct Progress {
    pub(crate) count: usize,
    pub(crate) failure: Option<Error>,
}

impl Progress {
    pub(crate) fn done(count: usize) -> Self {
        Self { count, failure: None }
    }

    pub(crate) fn into_result(self) -> Result<usize> {
        self.failure.map_or(Ok(self.count), Err)
    }

    pub(crate) fn falls_short_of(&self, len: usize) -> bool {
        self.count < len || self.failure.is_some()
    }

    /// Takes steps in turn, until one falls short. Each gives its length and how far it got.
    pub(crate) fn of_each(steps: impl IntoIterator<Item = (usize, Self)>) -> Self {
        let mut count = 0;
        for (len, progress) in steps {
            if progress.falls_short_of(len) {
                return progress.after(count);
            }
            count += len;
        }
        Self::done(count)
    }

    /// Calls `step` with the count so far, until that is `len`, or a step fails or moves nothing.
    pub(crate) fn until(len: usize, mut step: impl FnMut(usize) -> Result<usize>) -> Self {
        let mut count = 0;
        while count < len {
            match step(count) {
                Ok(moved @ 1..) => count += moved,
                outcome => return Self { count, failure: outcome.err() },
            }
        }
        Self::done(count)
    }

    /// The same, counted from `earlier` bytes before.
    pub(crate) fn after(self, earlier: usize) -> Self {
        Self { count: earlier + self.count, ..self }
    }
}

impl From<Result<Self>> for Progress {
    fn from(outcome: Result<Self>) -> Self {
        outcome.unwrap_or_else(|error| Self { count: 0, failure: Some(error) })
    }
}
