//! The thread's last error, and the names of codes.

use std::cell::Cell;
use std::ffi::CStr;

use gpushim_sim_control::{Outcome, codes};
use gpushim_sys::cudart::*;

const UNRECOGNISED: &CStr = c"unrecognized error code";

thread_local! {
    static LAST: Cell<Outcome> = const { Cell::new(Ok(())) };
}

/// "Not ready" is an answer, and no error.
pub fn remember(code: cudaError_t) {
    if code != cudaErrorNotReady {
        LAST.set(Err(code));
    }
}

pub fn take_last() -> Outcome {
    LAST.replace(Ok(()))
}

pub fn peek_at_last() -> Outcome {
    LAST.get()
}

pub fn name(code: cudaError_t) -> Outcome<&'static CStr> {
    Ok(codes::name(RESULT_CODES, code).unwrap_or(UNRECOGNISED))
}

pub fn description(code: cudaError_t) -> Outcome<&'static CStr> {
    Ok(codes::description(RESULT_CODES, code).unwrap_or(UNRECOGNISED))
}

pub fn required<T>(argument: Option<T>) -> Outcome<T> {
    argument.ok_or(cudaErrorInvalidValue)
}
