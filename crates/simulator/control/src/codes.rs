//! Names and descriptions of result codes.

use std::ffi::CStr;

use gpushim_sys::cuda::*;
use gpushim_sys::cudart::{
    cudaErrorCallRequiresNewerDriver, cudaErrorInsufficientDriver, cudaErrorInvalidMemcpyDirection,
};

/// The driver and the runtime share their numbers.
const MEANINGS: &[(CUresult, &CStr)] = &[
    (CUDA_SUCCESS, c"success"),
    (CUDA_ERROR_INVALID_VALUE, c"bad argument"),
    (CUDA_ERROR_OUT_OF_MEMORY, c"no memory left"),
    (CUDA_ERROR_NOT_INITIALIZED, c"cuInit has not succeeded in this process"),
    (CUDA_ERROR_DEINITIALIZED, c"the driver is shutting down"),
    (CUDA_ERROR_STUB_LIBRARY, c"the driver is a stub"),
    (CUDA_ERROR_DEVICE_UNAVAILABLE, c"the device is busy"),
    (CUDA_ERROR_NO_DEVICE, c"there is no device"),
    (CUDA_ERROR_INVALID_DEVICE, c"no such device"),
    (CUDA_ERROR_INVALID_CONTEXT, c"no valid context"),
    (CUDA_ERROR_ALREADY_MAPPED, c"the memory is mapped already"),
    (CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, c"these devices cannot reach each other"),
    (CUDA_ERROR_SHARED_OBJECT_INIT_FAILED, c"a library did not start"),
    (CUDA_ERROR_OPERATING_SYSTEM, c"a system call failed"),
    (CUDA_ERROR_INVALID_HANDLE, c"bad handle"),
    (CUDA_ERROR_ILLEGAL_STATE, c"not allowed in this state"),
    (CUDA_ERROR_NOT_FOUND, c"not found"),
    (CUDA_ERROR_NOT_READY, c"not finished yet"),
    (CUDA_ERROR_ILLEGAL_ADDRESS, c"the device used a bad address"),
    (CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, c"peer access is on already"),
    (CUDA_ERROR_PEER_ACCESS_NOT_ENABLED, c"peer access is off"),
    (CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE, c"the primary context is in use"),
    (CUDA_ERROR_CONTEXT_IS_DESTROYED, c"the context has been destroyed"),
    (CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, c"the memory is registered already"),
    (CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, c"the memory is not registered"),
    (CUDA_ERROR_LAUNCH_FAILED, c"a kernel failed"),
    (CUDA_ERROR_NOT_PERMITTED, c"not permitted"),
    (CUDA_ERROR_NOT_SUPPORTED, c"not supported by the simulator"),
    (CUDA_ERROR_SYSTEM_NOT_READY, c"the system is not ready"),
    (CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, c"the driver and the kernel module differ"),
    (CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, c"this device has no forward compatibility"),
    (CUDA_ERROR_UNKNOWN, c"unknown failure"),
    (cudaErrorInvalidMemcpyDirection, c"bad direction for a copy"),
    (cudaErrorInsufficientDriver, c"there is no driver"),
    (cudaErrorCallRequiresNewerDriver, c"the driver lacks a function that this call needs"),
    (CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, c"not allowed while a stream is being captured"),
    (CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, c"an earlier error has ruined the capture"),
    (
        CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
        c"the legacy stream would have to wait for a stream that is being captured",
    ),
];

/// A code's name in one library's `RESULT_CODES`.
pub fn name(codes: &[(u32, &'static CStr)], code: u32) -> Option<&'static CStr> {
    codes.iter().find(|(value, _)| *value == code).map(|(_, name)| *name)
}

/// What one of the driver's or the runtime's `codes` means. A rare one is described by its name.
pub fn description(codes: &[(u32, &'static CStr)], code: u32) -> Option<&'static CStr> {
    name(codes, code).map(|its_name| name(MEANINGS, code).unwrap_or(its_name))
}
