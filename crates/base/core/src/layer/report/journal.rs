//! Notes what the program does, for the report and the trace.

use std::ffi::CStr;
use std::time::Duration;

use gpushim_sys::cuda::{CUDA_ERROR_DEINITIALIZED, CUDA_SUCCESS, CUresult};

use super::AllocationId;
use super::record::{Record, What};
use super::summary::Summary;
use super::trace::Trace;
use crate::layer::reentry::Inside;
use crate::layer::{Call, Options};
use crate::os::{Mutex, PerProcess, now};

#[derive(Default)]
struct Journal {
    report: Summary,
    trace: Trace,
}

static JOURNAL: PerProcess<Mutex<Journal>> = PerProcess::new();

fn with_journal<T>(action: impl FnOnce(&mut Journal) -> T) -> T {
    JOURNAL.get().with_signals_held(action)
}

/// Notes a call that began at `start`, and has just ended.
pub(crate) fn note(function: &'static CStr, start: Duration, what: What) {
    let (options, event) = (Options::get(), Record { function, start, duration: now() - start, what });
    with_journal(|journal| {
        if options.report.is_some() {
            journal.report.add(&event);
        }
        if let Some(path) = &options.trace {
            journal.trace.add(&event, path);
        }
    });
}

/// Whether this thread's call is one to note: it is the program's, and somebody wants to know.
fn is_wanted() -> bool {
    Options::get().keeps_journal() && Inside::enter().is_some()
}

/// Notes that the driver function `symbol` has returned an error.
pub fn failure(symbol: &'static CStr, code: CUresult) {
    // The runtime's own clean-up at exit fails with this in every program.
    if code != CUDA_ERROR_DEINITIALIZED && is_wanted() {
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
    let allocation = with_journal(|journal| journal.report.withdraw(memory));
    let (start, code) = (now(), (call.forward)());
    match (code, allocation) {
        (CUDA_SUCCESS, _) => note(call.entry.symbol, start, What::Free(memory)),
        (_, Some(allocation)) => with_journal(|journal| journal.report.deposit(memory, allocation)),
        (_, None) => {}
    }
    code
}

/// Prints the report, and writes out the rest of the trace. A process that made no call has neither.
pub fn close() {
    let (options, Some(journal)) = (Options::get(), JOURNAL.existing()) else { return };
    let report = journal.with_signals_held(|journal| {
        if let Some(path) = &options.trace {
            journal.trace.flush(path);
        }
        journal.report.to_string()
    });
    if let Some(destination) = &options.report {
        destination.print(&report);
    }
}
