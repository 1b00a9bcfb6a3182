//! Names and descriptions of result codes.

use std::ffi::c_char;
use std::ptr;

use gpushim_sys::cuda::*;

use crate::{Out, Outcome, required};

macro_rules! errors {
    ($($code:ident $text:literal,)*) => {
        /// Each code with its name and description as C strings.
        const ERRORS: &[(CUresult, [&str; 2])] = &[$(($code, [concat!(stringify!($code), "\0"), concat!($text, "\0")]),)*];
    };
}

errors! {
    CUDA_SUCCESS "success",
    CUDA_ERROR_INVALID_VALUE "bad argument",
    CUDA_ERROR_OUT_OF_MEMORY "no memory left",
    CUDA_ERROR_NOT_INITIALIZED "cuInit has not succeeded in this process",
    CUDA_ERROR_DEINITIALIZED "the driver is shutting down",
    CUDA_ERROR_STUB_LIBRARY "the driver is a stub",
    CUDA_ERROR_DEVICE_UNAVAILABLE "the device is busy",
    CUDA_ERROR_NO_DEVICE "there is no device",
    CUDA_ERROR_INVALID_DEVICE "no such device",
    CUDA_ERROR_INVALID_CONTEXT "no valid context",
    CUDA_ERROR_OPERATING_SYSTEM "a system call failed",
    CUDA_ERROR_INVALID_HANDLE "bad handle",
    CUDA_ERROR_ILLEGAL_STATE "not allowed in this state",
    CUDA_ERROR_NOT_FOUND "not found",
    CUDA_ERROR_NOT_READY "not finished yet",
    CUDA_ERROR_ILLEGAL_ADDRESS "the device used a bad address",
    CUDA_ERROR_CONTEXT_IS_DESTROYED "the context has been destroyed",
    CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED "the memory is registered already",
    CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED "the memory is not registered",
    CUDA_ERROR_LAUNCH_FAILED "a kernel failed",
    CUDA_ERROR_NOT_PERMITTED "not permitted",
    CUDA_ERROR_NOT_SUPPORTED "not supported by the simulator",
    CUDA_ERROR_SYSTEM_NOT_READY "the system is not ready",
    CUDA_ERROR_SYSTEM_DRIVER_MISMATCH "the driver and the kernel module differ",
    CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE "this device has no forward compatibility",
    CUDA_ERROR_UNKNOWN "unknown failure",
}

pub fn name(code: CUresult, text: Out<*const c_char>) -> Outcome {
    look_up(code, 0, text)
}

pub fn description(code: CUresult, text: Out<*const c_char>) -> Outcome {
    look_up(code, 1, text)
}

fn look_up(code: CUresult, column: usize, text: Out<*const c_char>) -> Outcome {
    let found = ERRORS.iter().find(|(known, _)| *known == code);
    *required(text)? = found.map_or(ptr::null(), |(_, texts)| texts[column].as_ptr().cast());
    required(found).map(drop)
}
