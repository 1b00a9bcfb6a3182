//! From `cufile.h`.

use core::ffi::{c_uint, c_void};

use crate::cuda::CUresult;

pub type CUfileOpError = c_uint;
pub const CU_FILE_SUCCESS: CUfileOpError = 0;
pub const CU_FILE_DRIVER_NOT_INITIALIZED: CUfileOpError = 5001;
pub const CU_FILE_CUDA_POINTER_INVALID: CUfileOpError = 5012;
pub const CU_FILE_INVALID_VALUE: CUfileOpError = 5022;
pub const CU_FILE_HANDLE_NOT_REGISTERED: CUfileOpError = 5027;
pub const CU_FILE_INTERNAL_ERROR: CUfileOpError = 5030;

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
