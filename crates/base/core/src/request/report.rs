//! What a request has done.

use std::panic::{self, AssertUnwindSafe};

use crate::os::fallible;
use crate::{Error, ErrorKind, Result, error};

/// The outcome of a request that has ended. It stops at its first failure.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// In the order in which the ranges were given.
    pub ranges: Vec<RangeReport>,
    /// Why it stopped early, or why flushing or closing its file failed.
    pub failure: Option<Error>,
    /// The request was the file's last user, and `failure` is that of closing it.
    pub has_failed_to_close: bool,
}

/// The outcome of one range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RangeReport {
    /// This many bytes from its start were moved. In a read or a copy that is not done, any of the others may have been too.
    pub count: usize,
    /// Why the count is what it is.
    pub state: RangeState,
}

/// Why a range's count is what it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RangeState {
    /// The request was cancelled, or failed elsewhere.
    #[default]
    Unfinished,
    /// All was moved, or all up to the end of the file.
    Done,
    /// The request failed here.
    Failed,
}

impl Report {
    pub(super) fn new(ranges: usize) -> Result<Self> {
        Ok(Self { ranges: fallible::defaults(ranges)?, ..Self::default() })
    }

    /// The failure, if there was one.
    pub fn result(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// The sum of the counts.
    pub fn count(&self) -> usize {
        self.ranges.iter().map(|range| range.count).sum()
    }

    /// Blames the range, unless the request was only cancelled.
    pub(super) fn blame(&mut self, range: usize, failure: &Error) {
        if failure.kind() != ErrorKind::Cancelled {
            self.ranges[range].state = RangeState::Failed;
        }
    }
}

/// For work on a thread that has no caller to take a panic.
pub(super) fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let bug = |_| Err(error!(Internal, "a bug in libgpushim ended the request; please report it"));
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(bug)
}
