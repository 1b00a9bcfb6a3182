//! The result codes of the driver and of the runtime, which share their numbers.

use gpushim_sys::cuda::*;
use gpushim_sys::cudart::*;

/// One result code. The texts end in a zero byte.
#[derive(Debug)]
pub struct Code {
    /// Its number.
    pub value: CUresult,
    /// Its name in the driver, if the driver has it.
    pub in_driver: Option<&'static str>,
    /// Its name in the runtime.
    pub in_runtime: &'static str,
    /// What it means.
    pub meaning: &'static str,
}

macro_rules! codes {
    ($($driver:ident $runtime:ident $meaning:literal,)* ; $($only:ident $its_meaning:literal,)*) => {
        /// Every code that has a name here.
        pub const CODES: &[Code] = &[
            $(Code {
                value: $driver,
                in_driver: Some(concat!(stringify!($driver), "\0")),
                in_runtime: concat!(stringify!($runtime), "\0"),
                meaning: concat!($meaning, "\0"),
            },)*
            $(Code {
                value: $only,
                in_driver: None,
                in_runtime: concat!(stringify!($only), "\0"),
                meaning: concat!($its_meaning, "\0"),
            },)*
        ];
    };
}

codes! {
    CUDA_SUCCESS cudaSuccess "success",
    CUDA_ERROR_INVALID_VALUE cudaErrorInvalidValue "bad argument",
    CUDA_ERROR_OUT_OF_MEMORY cudaErrorMemoryAllocation "no memory left",
    CUDA_ERROR_NOT_INITIALIZED cudaErrorInitializationError "cuInit has not succeeded in this process",
    CUDA_ERROR_DEINITIALIZED cudaErrorCudartUnloading "the driver is shutting down",
    CUDA_ERROR_STUB_LIBRARY cudaErrorStubLibrary "the driver is a stub",
    CUDA_ERROR_DEVICE_UNAVAILABLE cudaErrorDevicesUnavailable "the device is busy",
    CUDA_ERROR_NO_DEVICE cudaErrorNoDevice "there is no device",
    CUDA_ERROR_INVALID_DEVICE cudaErrorInvalidDevice "no such device",
    CUDA_ERROR_INVALID_CONTEXT cudaErrorDeviceUninitialized "no valid context",
    CUDA_ERROR_ALREADY_MAPPED cudaErrorAlreadyMapped "the memory is mapped already",
    CUDA_ERROR_PEER_ACCESS_UNSUPPORTED cudaErrorPeerAccessUnsupported "these devices cannot reach each other",
    CUDA_ERROR_SHARED_OBJECT_INIT_FAILED cudaErrorSharedObjectInitFailed "a library did not start",
    CUDA_ERROR_OPERATING_SYSTEM cudaErrorOperatingSystem "a system call failed",
    CUDA_ERROR_INVALID_HANDLE cudaErrorInvalidResourceHandle "bad handle",
    CUDA_ERROR_ILLEGAL_STATE cudaErrorIllegalState "not allowed in this state",
    CUDA_ERROR_NOT_FOUND cudaErrorSymbolNotFound "not found",
    CUDA_ERROR_NOT_READY cudaErrorNotReady "not finished yet",
    CUDA_ERROR_ILLEGAL_ADDRESS cudaErrorIllegalAddress "the device used a bad address",
    CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED cudaErrorPeerAccessAlreadyEnabled "peer access is on already",
    CUDA_ERROR_PEER_ACCESS_NOT_ENABLED cudaErrorPeerAccessNotEnabled "peer access is off",
    CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE cudaErrorSetOnActiveProcess "the primary context is in use",
    CUDA_ERROR_CONTEXT_IS_DESTROYED cudaErrorContextIsDestroyed "the context has been destroyed",
    CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED cudaErrorHostMemoryAlreadyRegistered "the memory is registered already",
    CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED cudaErrorHostMemoryNotRegistered "the memory is not registered",
    CUDA_ERROR_LAUNCH_FAILED cudaErrorLaunchFailure "a kernel failed",
    CUDA_ERROR_NOT_PERMITTED cudaErrorNotPermitted "not permitted",
    CUDA_ERROR_NOT_SUPPORTED cudaErrorNotSupported "not supported by the simulator",
    CUDA_ERROR_SYSTEM_NOT_READY cudaErrorSystemNotReady "the system is not ready",
    CUDA_ERROR_SYSTEM_DRIVER_MISMATCH cudaErrorSystemDriverMismatch "the driver and the kernel module differ",
    CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE cudaErrorCompatNotSupportedOnDevice "this device has no forward compatibility",
    CUDA_ERROR_UNKNOWN cudaErrorUnknown "unknown failure",
    ;
    cudaErrorInvalidMemcpyDirection "bad direction for a copy",
    cudaErrorInsufficientDriver "there is no driver",
    cudaErrorCallRequiresNewerDriver "the driver lacks a function that this call needs",
}

/// The code with this number.
pub fn find(value: CUresult) -> Option<&'static Code> {
    CODES.iter().find(|code| code.value == value)
}
