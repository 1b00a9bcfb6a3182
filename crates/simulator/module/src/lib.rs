//! A simulated nvidia kernel module: `/dev/nvidiactl` and `/dev/nvidiaN`, as far as mapping memory needs them.
//!
//! Preloaded or linked ahead of libc, it takes over four system calls. It acts only in a process that has loaded
//! the simulated driver, so a program that is linked with it also runs on a real GPU.

mod kernel;
mod machine;
mod node;
mod objects;
mod requests;
mod system_calls;

use std::ffi::c_char;

use gpushim_sim_control::{Gate, calls_of, text};

use self::machine::{Flaw, MACHINE, MAPPINGS};

/// The program's hook may fail each of these with an errno value, or the `nv_rm_*` with a status.
static GATES: [Gate; 9] = [
    Gate::new("nv_open"),
    Gate::new("nv_version"),
    Gate::new("nv_card_info"),
    Gate::new("nv_register_fd"),
    Gate::new("nv_rm_alloc"),
    Gate::new("nv_rm_control"),
    Gate::new("nv_rm_dup_object"),
    Gate::new("nv_rm_map_memory"),
    Gate::new("nv_mmap"),
];

fn pass(name: &str) -> Result<(), i32> {
    GATES.iter().find(|gate| gate.name() == name).expect("it is in the list").pass().map_or(Ok(()), Err)
}

/// Sets the module's version, the bytes in each GPU's window, and one flaw or "". Returns whether the flaw is known.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_set_module(
    version: *const c_char,
    window_size: u64,
    flaw: *const c_char,
) -> bool {
    // SAFETY: the caller passes C strings.
    let (version, flaw) = unsafe { (text(version), text(flaw)) };
    let flaw = match flaw {
        "" => None,
        "ignores offsets" => Some(Flaw::IgnoresOffsets),
        "loses writes" => Some(Flaw::LosesWrites),
        "confuses GPUs" => Some(Flaw::ConfusesGpus),
        "lists GPUs twice" => Some(Flaw::ListsGpusTwice),
        "changes the export request" => Some(Flaw::ChangesTheExportRequest),
        "misplaces exported memory" => Some(Flaw::MisplacesExportedMemory),
        _ => return false,
    };
    *MACHINE.lock() = machine::Machine { version: version.into(), window_size, flaw };
    true
}

/// How often a gate has been passed, or -1 if there is none.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_calls(name: *const c_char) -> i64 {
    // SAFETY: the caller passes a C string.
    calls_of(&GATES, unsafe { text(name) })
}

/// How many "mappings" or "objects" exist, or how many "bytes" of the windows they take; else -1.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_live(kind: *const c_char) -> i64 {
    // SAFETY: the caller passes a C string.
    match unsafe { text(kind) } {
        "mappings" => MAPPINGS.lock().len() as i64,
        "bytes" => objects::OBJECTS.lock().values().map(|object| object.exposed as i64).sum(),
        "objects" => objects::OBJECTS.lock().len() as i64,
        _ => -1,
    }
}
