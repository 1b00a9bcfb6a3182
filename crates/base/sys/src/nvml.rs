//! From `nvml.h`, for the simulator.

use core::ffi::c_uint;

pub type nvmlReturn_t = c_uint;
pub const NVML_SUCCESS: nvmlReturn_t = 0;
pub const NVML_ERROR_UNINITIALIZED: nvmlReturn_t = 1;
pub const NVML_ERROR_INVALID_ARGUMENT: nvmlReturn_t = 2;
pub const NVML_ERROR_INSUFFICIENT_SIZE: nvmlReturn_t = 7;
pub const NVML_ERROR_UNKNOWN: nvmlReturn_t = 999;
