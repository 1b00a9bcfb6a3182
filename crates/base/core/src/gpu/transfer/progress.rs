//! How far a transfer got.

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

    pub(in crate::gpu) fn falls_short_of(&self, len: usize) -> bool {
        self.count < len || self.failure.is_some()
    }

    /// Takes steps of known lengths in turn, until one falls short.
    pub(in crate::gpu) fn of_each<T>(
        steps: impl Iterator<Item = (usize, T)>,
        mut take: impl FnMut(T) -> Self,
    ) -> Self {
        let mut count = 0;
        for (len, step) in steps {
            match take(step) {
                progress if progress.falls_short_of(len) => return progress.after(count),
                _ => count += len,
            }
        }
        Self::done(count)
    }

    /// The same, counted from `earlier` bytes before.
    pub(in crate::gpu) fn after(self, earlier: usize) -> Self {
        Self { count: earlier + self.count, ..self }
    }
}

impl From<Result<Self>> for Progress {
    fn from(outcome: Result<Self>) -> Self {
        outcome.unwrap_or_else(|error| Self { count: 0, failure: Some(error) })
    }
}
