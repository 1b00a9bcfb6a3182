//! Which slot of the tally each of the program's calls counts in.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::path::Path;

use gpushim_sys::cuda::CUresult;

use super::AllocationId;
use super::record::{CopyKind, Record, What, error_name, program_name};
use super::tally::{Label, Tally, Total};
use crate::Result;
use crate::layer::reason::Reason;

pub(super) const PROCESS: &str = "processes";
pub(super) const COPY: &str = "copies";
pub(super) const PINNING: &str = "pinned_memory";
pub(super) const FAILURE: &str = "failed_calls";
pub(super) const NEVER_FREED: &str = "never_freed";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Process,
    Copy(CopyKind, Option<Reason>),
    Pinning(&'static CStr, Option<Reason>),
    Failure(&'static CStr, CUresult),
    NeverFreed(&'static CStr),
}

impl Key {
    fn label(self) -> Label {
        let name = |function: &CStr| function.to_string_lossy().into_owned();
        let (topic, subject, reason) = match self {
            Self::Process => (PROCESS, program_name(), None),
            Self::Copy(kind, reason) => (COPY, kind.to_string(), reason),
            Self::Pinning(function, reason) => (PINNING, name(function), reason),
            Self::Failure(function, code) => {
                let error = name(error_name(code).unwrap_or(c"an unknown error"));
                (FAILURE, format!("{}: {error} ({code})", name(function)), None)
            }
            Self::NeverFreed(function) => (NEVER_FREED, name(function), None),
        };
        let advice = reason.and_then(Reason::advice).unwrap_or_default();
        [topic.into(), subject, reason.map(|reason| reason.to_string()).unwrap_or_default(), advice.into()]
    }
}

/// Its size grows with the live allocations, and not with the number of calls.
pub(super) struct Counter {
    pub(super) tally: Tally,
    /// Whether the tally is in the run's folder.
    pub(super) is_shared: bool,
    slots: BTreeMap<Key, Option<usize>>,
    live: BTreeMap<AllocationId, LiveAllocation>,
}

#[derive(Clone, Copy)]
pub(super) struct LiveAllocation {
    function: &'static CStr,
    len: usize,
}

impl Counter {
    /// A process on another machine, or of another user, cannot reach the run's `folder`.
    pub(super) fn new(folder: Option<&Path>) -> Result<Self> {
        let shared = folder.and_then(|folder| Tally::new(Some(folder)).ok());
        let (is_shared, (slots, live)) = (shared.is_some(), Default::default());
        let mut counter =
            Self { tally: shared.map_or_else(|| Tally::new(None), Ok)?, is_shared, slots, live };
        counter.count(Key::Process, Total { calls: 1.0, ..Total::default() });
        Ok(counter)
    }

    fn count(&mut self, key: Key, more: Total) {
        if let Some(slot) = *self.slots.entry(key).or_insert_with(|| self.tally.add_slot(&key.label())) {
            self.tally.add(slot, more);
        }
    }

    pub(super) fn add(&mut self, &Record { function, duration, ref what, .. }: &Record) {
        let call = |len: usize, seconds_saved| Total {
            calls: 1.0,
            bytes: len as f64,
            seconds: duration.as_secs_f64(),
            seconds_saved,
        };
        match *what {
            What::Copy { kind, len, left_to_driver, saved } => {
                self.count(Key::Copy(kind, left_to_driver), call(len, saved))
            }
            What::Pinning { len, left_to_driver, saved } => {
                self.count(Key::Pinning(function, left_to_driver), call(len, saved))
            }
            What::Failure(code) => self.count(Key::Failure(function, code), call(0, 0.0)),
            What::Allocation { memory, len } => self.deposit(memory, LiveAllocation { function, len }),
            // It was withdrawn before the call.
            What::Free(_) => {}
        }
    }

    /// An earlier allocation at the same address has gone with its context, and stays counted.
    pub(super) fn deposit(
        &mut self,
        memory: AllocationId,
        allocation @ LiveAllocation { function, len }: LiveAllocation,
    ) {
        self.live.insert(memory, allocation);
        self.count(Key::NeverFreed(function), Total { calls: 1.0, bytes: len as f64, ..Total::default() });
    }

    pub(super) fn withdraw(&mut self, memory: AllocationId) -> Option<LiveAllocation> {
        let allocation @ LiveAllocation { function, len } = self.live.remove(&memory)?;
        self.count(
            Key::NeverFreed(function),
            Total { calls: -1.0, bytes: -(len as f64), ..Total::default() },
        );
        Some(allocation)
    }
}

#[test]
fn memory_that_went_with_its_context_still_counts_as_never_freed() {
    use AllocationId::{At, Handle};
    let mut counter = Counter::new(None).unwrap();
    for (memory, len) in [(At(8), 100), (At(8), 20), (Handle(8), 3), (At(9), 4)] {
        counter.deposit(memory, LiveAllocation { function: c"f", len });
    }
    counter.withdraw(At(9));
    let (_, total) = super::tally::rows(counter.tally.bytes()).last().unwrap();
    assert_eq!((total.calls, total.bytes), (3.0, 123.0));
}
