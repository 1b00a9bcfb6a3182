//! Notes what the program does, for the report and the trace.

use std::ffi::CStr;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use gpushim_sys::cuda::*;

use super::AllocationId;
use super::counting::Counter;
use super::record::{Record, What};
use super::summary::Report;
use super::trace::Trace;
use crate::layer::options::StandardError;
use crate::layer::reentry::Inside;
use crate::layer::{Call, Options};
use crate::logging;
use crate::os::{Mutex, PerProcess, now};

#[derive(Default)]
struct Journal {
    /// Made at first need. It is `None` if no report is wanted.
    counter: Option<Option<Counter>>,
    trace: Trace,
}

impl Journal {
    fn counter(&mut self) -> Option<&mut Counter> {
        let options = Options::get();
        let start = || options.keeps_tally().then(|| Counter::new(options.tallies.as_deref()).ok()).flatten();
        self.counter.get_or_insert_with(start).as_mut()
    }
}

static JOURNAL: PerProcess<Mutex<Journal>> = PerProcess::new();

fn with_journal<T>(action: impl FnOnce(&mut Journal) -> T) -> T {
    JOURNAL.get().with_signals_held(action)
}

/// Notes a call that began at `start`, and has just ended.
pub(crate) fn note(function: &'static CStr, start: Duration, what: What) {
    let (options, event) = (Options::get(), Record { function, start, duration: now() - start, what });
    with_journal(|journal| {
        journal.counter().into_iter().for_each(|counter| counter.add(&event));
        if let Some(path) = &options.trace {
            journal.trace.add(&event, path);
        }
    });
}

/// Whether this thread's call is one to note: it is the program's, and somebody wants to know.
pub(crate) fn is_wanted() -> bool {
    Options::get().keeps_journal() && Inside::enter().is_some()
}

/// Notes that this process uses CUDA.
pub(crate) fn note_start() {
    Options::get().keeps_tally().then(|| with_journal(|journal| _ = journal.counter()));
}

/// Whether a failure is only the answer to a question. The CUDA runtime asks many such, and at its exit all its calls fail.
fn is_answer(symbol: &CStr, code: CUresult) -> bool {
    let is_question =
        || ["Get", "Query", "CanAccess"].iter().any(|word| symbol.to_string_lossy().contains(word));
    match code {
        CUDA_ERROR_DEINITIALIZED | CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED => true,
        CUDA_ERROR_INVALID_VALUE
        | CUDA_ERROR_INVALID_CONTEXT
        | CUDA_ERROR_CONTEXT_IS_DESTROYED
        | CUDA_ERROR_NOT_FOUND
        | CUDA_ERROR_NOT_INITIALIZED
        | CUDA_ERROR_NOT_SUPPORTED => is_question(),
        _ => false,
    }
}

/// Notes that the driver function `symbol` has returned an error.
pub fn failure(symbol: &'static CStr, code: CUresult) {
    if !is_answer(symbol, code) && is_wanted() {
        note(symbol, now(), What::Failure(code));
    }
}

/// Makes a call that allocates GPU memory. `outcome` tells what a call that succeeded has made, and its size.
pub fn allocate(call: Call, outcome: impl FnOnce() -> (AllocationId, usize)) -> CUresult {
    let (start, code) = (now(), (call.forward)());
    if code == CUDA_SUCCESS && is_wanted() {
        let (memory, len) = outcome();
        note(call.entry.symbol, start, What::Allocation { memory, len });
    }
    code
}

/// Makes a call that frees GPU memory.
pub fn free(call: Call, memory: AllocationId) -> CUresult {
    if !is_wanted() {
        return (call.forward)();
    }
    // Once the call has been made, another thread may be given the same address.
    let allocation = with_journal(|journal| journal.counter()?.withdraw(memory));
    let (start, code) = (now(), (call.forward)());
    match (code, allocation) {
        (CUDA_SUCCESS, _) => note(call.entry.symbol, start, What::Free(memory)),
        (_, Some(allocation)) => {
            _ = with_journal(|journal| journal.counter().map(|counter| counter.deposit(memory, allocation)))
        }
        (_, None) => {}
    }
    code
}

/// A process that has no part in a run's report, or has outlived it, prints its own.
pub fn close() {
    let (options, Some(journal)) = (Options::get(), JOURNAL.existing()) else { return };
    let report = journal.with_signals_held(|journal| {
        // The command removes the folder once it has made its report.
        let is_in_run =
            |counter: &Counter| counter.is_shared && options.tallies.as_deref().is_some_and(Path::exists);
        let counter = journal.counter().filter(|counter| !is_in_run(counter))?;
        Some(Report::default().with(counter.tally.bytes()).to_string())
    });
    // The descriptor may have come to mean another file, which holds the program's data.
    if let Some(report) =
        report.filter(|_| options.report.is_some() && options.report == StandardError::now())
    {
        // One write keeps processes' reports apart. There is nowhere to tell of a failure.
        let _ = logging::StandardError.write_all(report.as_bytes());
    }
}
