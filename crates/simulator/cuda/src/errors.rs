//! Names and descriptions of result codes.

use std::ffi::c_char;
use std::ptr;

use gpushim_sim_control::codes::{self, Code};
use gpushim_sys::cuda::CUresult;

use crate::{Out, Outcome, required};

pub fn name(code: CUresult, text: Out<*const c_char>) -> Outcome {
    look_up(code, text, |code| code.in_driver)
}

pub fn description(code: CUresult, text: Out<*const c_char>) -> Outcome {
    look_up(code, text, |code| code.in_driver.and(Some(code.meaning)))
}

fn look_up(code: CUresult, text: Out<*const c_char>, column: fn(&Code) -> Option<&'static str>) -> Outcome {
    let found = codes::find(code).and_then(column);
    *required(text)? = found.map_or(ptr::null(), |found| found.as_ptr().cast());
    required(found).map(drop)
}
