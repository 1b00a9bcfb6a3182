//! From `cuda_runtime_api.h`, for the simulator. The library itself never uses the runtime.

use core::ffi::{c_char, c_int, c_uint, c_void};

pub type cudaError_t = c_uint;
pub const cudaErrorInvalidMemcpyDirection: cudaError_t = 21;
pub const cudaErrorInsufficientDriver: cudaError_t = 35;
pub const cudaErrorCallRequiresNewerDriver: cudaError_t = 36;

pub type cudaMemcpyKind = c_uint;
pub const cudaMemcpyHostToHost: cudaMemcpyKind = 0;
pub const cudaMemcpyHostToDevice: cudaMemcpyKind = 1;
pub const cudaMemcpyDeviceToHost: cudaMemcpyKind = 2;
pub const cudaMemcpyDeviceToDevice: cudaMemcpyKind = 3;
pub const cudaMemcpyDefault: cudaMemcpyKind = 4;

pub type cudaDeviceAttr = c_uint;
pub type cudaDriverEntryPointQueryResult = c_uint;
pub type cudaMemoryType = c_uint;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cudaIpcMemHandle_t {
    pub reserved: [c_char; 64],
}

/// As in CUDA 12. Later versions add fields at the end.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cudaPointerAttributes {
    pub r#type: cudaMemoryType,
    pub device: c_int,
    pub devicePointer: *mut c_void,
    pub hostPointer: *mut c_void,
}

pub type cudaChannelFormatKind = c_uint;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cudaChannelFormatDesc {
    pub x: c_int,
    pub y: c_int,
    pub z: c_int,
    pub w: c_int,
    pub f: cudaChannelFormatKind,
}
