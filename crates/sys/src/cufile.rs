//! From `cufile.h`.

use core::ffi::c_uint;

use crate::cuda::CUresult;

pub type CUfileOpError = c_uint;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CUfileError_t {
    pub err: CUfileOpError,
    pub cu_err: CUresult,
}
