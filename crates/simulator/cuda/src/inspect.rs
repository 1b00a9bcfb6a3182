//! Exports with which a test looks inside the simulator.

use std::ffi::c_char;

use gpushim_sim_control::{calls_of, text};

use crate::dispatch::is_initialised;
use crate::memory::{self, files, handles};
use crate::table::FUNCTIONS;

/// How often the function with this documented name has been called, or -1 if there is none.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_calls(name: *const c_char) -> i64 {
    // SAFETY: the caller passes a C string.
    calls_of(FUNCTIONS.iter().map(|function| &function.gate), unsafe { text(name) })
}

/// How many things of a kind exist, or -1 if there is no such kind. `docs/simulator.md` lists them.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_live(kind: *const c_char) -> i64 {
    // SAFETY: the caller passes a C string.
    match unsafe { text(kind) } {
        "descriptors" => files::handed_out().len() as i64,
        "device" | "imported" | "pinned" | "registered" | "handles" if !is_initialised() => 0,
        "handles" => handles::live() as i64,
        ranges => memory::census(ranges).map_or(-1, |count| count as i64),
    }
}
