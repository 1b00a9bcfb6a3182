//! From `cufile.h`.

use core::ffi::{c_uint, c_void};

use crate::cuda::CUresult;

pub type CUfileOpError = c_uint;
pub const CU_FILE_SUCCESS: CUfileOpError = 0;
pub const CU_FILE_DRIVER_NOT_INITIALIZED: CUfileOpError = 5001;
pub const CU_FILE_PLATFORM_NOT_SUPPORTED: CUfileOpError = 5007;
pub const CU_FILE_IO_NOT_SUPPORTED: CUfileOpError = 5008;
pub const CU_FILE_CUDA_DRIVER_ERROR: CUfileOpError = 5011;
pub const CU_FILE_CUDA_POINTER_INVALID: CUfileOpError = 5012;
pub const CU_FILE_CUDA_POINTER_RANGE_ERROR: CUfileOpError = 5014;
pub const CU_FILE_INVALID_MAPPING_RANGE: CUfileOpError = 5017;
pub const CU_FILE_INVALID_FILE_TYPE: CUfileOpError = 5018;
pub const CU_FILE_INVALID_VALUE: CUfileOpError = 5022;
pub const CU_FILE_MEMORY_ALREADY_REGISTERED: CUfileOpError = 5023;
pub const CU_FILE_MEMORY_NOT_REGISTERED: CUfileOpError = 5024;
pub const CU_FILE_HANDLE_NOT_REGISTERED: CUfileOpError = 5027;
pub const CU_FILE_HANDLE_ALREADY_REGISTERED: CUfileOpError = 5028;
pub const CU_FILE_INTERNAL_ERROR: CUfileOpError = 5030;
pub const CU_FILE_GETNEWFD_FAILED: CUfileOpError = 5031;
pub const CU_FILE_BATCH_FULL: CUfileOpError = 5037;
pub const CU_FILE_ASYNC_NOT_SUPPORTED: CUfileOpError = 5038;

pub type CUfileHandle_t = *mut c_void;

pub type CUfileFileHandleType = c_uint;
pub const CU_FILE_HANDLE_TYPE_OPAQUE_FD: CUfileFileHandleType = 1;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CUfileDescr_t {
    pub r#type: CUfileFileHandleType,
    /// A union, whose low half is the descriptor on little-endian machines.
    pub handle: u64,
    pub fs_ops: *const c_void,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CUfileError_t {
    pub err: CUfileOpError,
    pub cu_err: CUresult,
}

// Bit numbers.
pub const CU_FILE_ALLOW_COMPAT_MODE: c_uint = 1;
pub const CU_FILE_BATCH_IO_SUPPORTED: c_uint = 1;
pub const CU_FILE_STREAMS_SUPPORTED: c_uint = 2;
pub const CU_FILE_PARALLEL_IO_SUPPORTED: c_uint = 3;

/// An unnamed struct in `cufile.h`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct NvfsProperties {
    pub major_version: c_uint,
    pub minor_version: c_uint,
    pub poll_thresh_size: usize,
    pub max_direct_io_size: usize,
    pub dstatusflags: c_uint,
    pub dcontrolflags: c_uint,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUfileDrvProps_t {
    pub nvfs: NvfsProperties,
    pub fflags: c_uint,
    pub max_device_cache_size: c_uint,
    pub per_buffer_cache_size: c_uint,
    pub max_device_pinned_mem_size: c_uint,
    pub max_batch_io_size: c_uint,
    pub max_batch_io_timeout_msecs: c_uint,
}

pub type CUfileBatchHandle_t = *mut c_void;

pub type CUfileOpcode_t = c_uint;
pub const CUFILE_READ: CUfileOpcode_t = 0;
pub const CUFILE_WRITE: CUfileOpcode_t = 1;

pub type CUfileBatchMode_t = c_uint;
pub const CUFILE_BATCH: CUfileBatchMode_t = 1;

pub type CUfileStatus_t = c_uint;
pub const CUFILE_CANCELED: CUfileStatus_t = 0x08;
pub const CUFILE_COMPLETE: CUfileStatus_t = 0x10;
pub const CUFILE_FAILED: CUfileStatus_t = 0x40;

/// The only member of an unnamed union in `cufile.h`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BatchRange {
    pub devPtr_base: *mut c_void,
    pub file_offset: i64,
    pub devPtr_offset: i64,
    pub size: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CUfileIOParams_t {
    pub mode: CUfileBatchMode_t,
    pub u: BatchRange,
    pub fh: CUfileHandle_t,
    pub opcode: CUfileOpcode_t,
    pub cookie: *mut c_void,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CUfileIOEvents_t {
    pub cookie: *mut c_void,
    pub status: CUfileStatus_t,
    pub ret: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CUfileIOVec_t {
    pub base: *mut c_void,
    pub len: usize,
}
