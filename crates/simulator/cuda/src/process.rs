//! The state of the process and of the calling thread, and the machine's settings.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};

use gpushim_sim_control::Settings;
use gpushim_sys::cuda::*;

use crate::outcome::Outcome;

/// The process that called `cuInit`. A forked child inherits the number, and is refused.
static INITIALISED_BY: AtomicU32 = AtomicU32::new(0);

thread_local! {
    /// Whether the thread is running a program's callback, which may not use the driver.
    pub static IN_HOST_FUNCTION: Cell<bool> = const { Cell::new(false) };
    /// Whether the call in progress is a form for which the null stream is the thread's own.
    pub static IN_PER_THREAD_FORM: Cell<bool> = const { Cell::new(false) };
}

pub fn machine() -> Outcome<&'static Settings> {
    gpushim_sim_control::settings().map_err(|_| CUDA_ERROR_UNKNOWN)
}

/// Fails if the capability has been taken away.
pub fn need(capability: &str) -> Outcome {
    if machine()?.has(capability) { Ok(()) } else { Err(CUDA_ERROR_NOT_SUPPORTED) }
}

pub fn initialise() -> Outcome {
    let process = std::process::id();
    match INITIALISED_BY.compare_exchange(0, process, Ordering::SeqCst, Ordering::SeqCst) {
        Err(earlier) if earlier != process => Err(CUDA_ERROR_NOT_INITIALIZED),
        _ => Ok(()),
    }
}

/// No lock of the driver is taken unless this is true. So a forked child either finds them all free, or is
/// refused before it could wait for one that a thread of its parent held.
pub fn is_initialised() -> bool {
    INITIALISED_BY.load(Ordering::SeqCst) == std::process::id()
}

/// Whether an ancestor called `cuInit`.
pub fn is_forked_child() -> bool {
    INITIALISED_BY.load(Ordering::SeqCst) != 0 && !is_initialised()
}

pub type ThreadId = libc::c_long;

pub fn thread_id() -> ThreadId {
    // SAFETY: the call has no arguments. glibc has a function for it only from 2.30.
    unsafe { libc::syscall(libc::SYS_gettid) }
}
