//! What the layer does once the program has called `cuInit`.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use gpushim_sys::cuda::*;

use super::driver::may_use_engine;
use super::journal;
use super::reentry::Inside;
use crate::vendor::cuda;

/// Follows the program's own `cuInit`, which has given `code`.
pub fn after_start(code: CUresult) {
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    static HAS_WARNED: AtomicBool = AtomicBool::new(false);
    let Some(_inside) = Inside::enter() else { return };
    journal::note_start();
    match code {
        // `cuInit` needs the dynamic linker's lock itself. A copy must not: a constructor may be waiting for its thread.
        CUDA_SUCCESS if may_use_engine() && !HAS_STARTED.swap(true, Relaxed) => {
            cuda::note_start();
            cuda::bind_all();
        }
        // An invalid value can only be the program's flags.
        CUDA_SUCCESS | CUDA_ERROR_INVALID_VALUE => {}
        // Programs try again when the driver does not work.
        _ if HAS_WARNED.swap(true, Relaxed) => {}
        _ => log::warn!("{}", cuda::explain_failed_start(code)),
    }
}
