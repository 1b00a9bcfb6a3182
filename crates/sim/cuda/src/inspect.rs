//! Exports with which a test looks inside the simulator.

use std::ffi::{CStr, c_char};

use crate::memory;
use crate::table::FUNCTIONS;

/// How often the function with this documented name has been called, or -1 if there is none.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_calls(name: *const c_char) -> i64 {
    // SAFETY: the caller passes a C string.
    let name = unsafe { text(name) };
    let signatures = FUNCTIONS.iter().filter(|function| function.gate.name() == name);
    signatures.map(|function| function.gate.calls() as i64).reduce(|sum, calls| sum + calls).unwrap_or(-1)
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

/// # Safety
/// `pointer` is null or a C string that lives for `'a`.
unsafe fn text<'a>(pointer: *const c_char) -> &'a str {
    // SAFETY: the caller's promise.
    if pointer.is_null() { "" } else { unsafe { CStr::from_ptr(pointer) }.to_str().unwrap_or("") }
}
