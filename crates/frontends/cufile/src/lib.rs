//! A drop-in `libcufile.so.0`, for programs that NVIDIA's own refuses to serve.
//!
//! It defines every function of `cufile.h`, so that none falls through to NVIDIA's library, and it
//! uses libgpushim through the C API, so that the process has one pool and one set of workers.
//! `docs/preloading.md` lists where it differs.

mod batch;
mod buffers;
mod driver;
mod files;
mod registry;
mod shim;
mod stream;
mod tuning;

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, MutexGuard, PoisonError};

use gpushim_sys::cuda::CUDA_SUCCESS;
use gpushim_sys::cufile::*;

/// The result of a call, with its cuFile code.
type Outcome<T = ()> = Result<T, CUfileOpError>;

/// Runs the body of an export that returns a status.
fn status(body: impl FnOnce() -> Outcome) -> CUfileError_t {
    let outcome = panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(CU_FILE_INTERNAL_ERROR));
    CUfileError_t { err: outcome.err().unwrap_or(CU_FILE_SUCCESS), cu_err: CUDA_SUCCESS }
}

fn required<T>(argument: Option<T>) -> Outcome<T> {
    argument.ok_or(CU_FILE_INVALID_VALUE)
}

fn valid(condition: bool) -> Outcome {
    required(condition.then_some(()))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
