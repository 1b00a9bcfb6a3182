//! Exports with which a test looks inside the simulator, or makes a device fail.

use std::ffi::{c_char, c_void};

use gpushim_sim_control::{Returned, text, write_text};
use gpushim_sys::cuda::*;

use crate::memory::{self, Allocation};
use crate::outcome::{Outcome, valid};
use crate::process::is_initialised;
use crate::stream::{Graph, Stream};
use crate::work::Work;
use crate::{files, skipped, trace};

/// How many things of a kind exist, or -1 if there is no such kind. `docs/simulator-model.md` lists them.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_live(kind: *const c_char) -> i64 {
    // SAFETY: the caller passes a C string.
    match unsafe { text(kind) } {
        "descriptors" => files::handed_out().len() as i64,
        "skipped" => skipped::count() as i64,
        "handles" if !is_initialised() => 0,
        "handles" => Allocation::count() as i64,
        ranges => memory::count(ranges).map_or(-1, |count| count as i64),
    }
}

fn initialised() -> Outcome {
    if is_initialised() { Ok(()) } else { Err(CUDA_ERROR_NOT_INITIALIZED) }
}

/// Describes the work that waits in a stream, or that a graph holds, with a line for each piece. Returns the
/// number of pieces, or -1 for a bad handle. It runs none of them.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_work(
    stream_or_graph: *mut c_void,
    lines: *mut c_char,
    capacity: usize,
) -> i64 {
    let in_stream = || Stream::find(stream_or_graph.cast()).map(|stream| stream.pending());
    let found =
        initialised().and_then(|()| Graph::work_of(stream_or_graph.addr()).map_or_else(in_stream, Ok));
    let Ok(work) = found else { return -1 };
    let description: String = work.iter().map(|piece| format!("{piece}\n")).collect();
    // SAFETY: the caller's buffer holds `capacity` bytes.
    unsafe { write_text(lines, capacity, &description) };
    work.len() as i64
}

/// Has `listener` called with each line of the trace, until it is replaced. It must not call the driver.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_trace(listener: trace::Listener) {
    // SAFETY: the caller passes null, or a function that takes a C string.
    unsafe { trace::set_listener(listener) }
}

/// Queues work that fails with `code`, as a faulty kernel would. From then on its device gives that code.
#[unsafe(no_mangle)]
extern "C" fn gpushim_sim_fault(stream: CUstream, code: CUresult) -> CUresult {
    let queue = || Stream::of(stream)?.submit(Work::Fault(code));
    CUresult::from_outcome(initialised().and(valid(code != CUDA_SUCCESS)).and_then(|()| queue()))
}
