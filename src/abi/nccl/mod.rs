//! NCCL's wrappers, in place of `misc/cudawrap.cc` and `misc/gdrwrap.cc`, for NCCL 2.18 to 2.32.

#![allow(non_snake_case, non_upper_case_globals, reason = "the names are NCCL's")]

pub mod cudawrap;
pub mod gdrwrap;
mod mangled;
mod pfn;

use std::ffi::c_int;

// The values of ncclResult_t.
const SUCCESS: c_int = 0;
const UNHANDLED_CUDA_ERROR: c_int = 1;
const SYSTEM_ERROR: c_int = 2;
const INTERNAL_ERROR: c_int = 3;
