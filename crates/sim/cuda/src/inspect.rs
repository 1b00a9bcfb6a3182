//! Exports with which a test looks inside the simulator.

use std::ffi::c_char;

use gpushim_sim_control::{calls_of, text};

use crate::memory;
use crate::table::FUNCTIONS;

/// How often the function with this documented name has been called, or -1 if there is none.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_calls(name: *const c_char) -> i64 {
    // SAFETY: the caller passes a C string.
    calls_of(FUNCTIONS.iter().map(|function| &function.gate), unsafe { text(name) })
}

/// How many "device", "pinned" or "registered" ranges, or `cuMemCreate` "handles", exist; else -1.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_live(kind: *const c_char) -> i64 {
    let [device, pinned, registered] = memory::census();
    // SAFETY: the caller passes a C string.
    match unsafe { text(kind) } {
        "device" => device as i64,
        "pinned" => pinned as i64,
        "registered" => registered as i64,
        "handles" => memory::virtual_memory::live_handles() as i64,
        _ => -1,
    }
}
