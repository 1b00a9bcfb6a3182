//! Names and descriptions of result codes.

use std::ffi::{CStr, c_char};
use std::ptr;

use gpushim_sim_control::codes;
use gpushim_sys::cuda::{CUresult, RESULT_CODES};

use crate::outcome::{Out, Outcome, required};

pub fn name(code: CUresult, text: Out<*const c_char>) -> Outcome {
    give(codes::name(RESULT_CODES, code), text)
}

pub fn description(code: CUresult, text: Out<*const c_char>) -> Outcome {
    give(codes::description(RESULT_CODES, code), text)
}

fn give(found: Option<&'static CStr>, text: Out<*const c_char>) -> Outcome {
    *required(text)? = found.map_or(ptr::null(), CStr::as_ptr);
    required(found).map(drop)
}
