//! A program's calls that allocate, register and free pinned memory.

use std::ffi::{c_uint, c_void};

use gpushim_sys::cuda::*;

use super::reentry::Inside;
use super::{Call, driver};
use crate::cuda::{Context, MemoryKind};
use crate::{VendorCode, pinned};

/// For less, finding out whether the memory is untouched would slow down the programs that have touched it.
const SMALLEST_BACKED: usize = 32 << 20;

/// `cuMemHostAlloc` and `cuMemAllocHost`.
pub fn allocate(call: Call, address: Option<&mut *mut c_void>, len: usize, flags: c_uint) -> CUresult {
    let serve = |address: &mut *mut c_void| {
        let _inside = Inside::enter().filter(|_| driver::may_use_engine())?;
        *address = pinned::allocate(len, flags)? as *mut c_void;
        Some(CUDA_SUCCESS)
    };
    address.and_then(serve).unwrap_or_else(call.forward)
}

/// `cuMemFreeHost`.
///
/// # Safety
/// As for that function.
pub unsafe fn free(call: Call, address: u64) -> CUresult {
    pinned::shrink_before_free(address);
    // SAFETY: the caller's promise.
    match unsafe { pinned::free(address) }.map(|freed| freed.map_err(|error| error.vendor_code())) {
        Some(Ok(())) => CUDA_SUCCESS,
        Some(Err(Some(VendorCode::Cuda(code)))) => code,
        _ => (call.forward)(),
    }
}

/// `cuMemHostRegister`.
pub fn register(call: Call, address: u64, len: usize, flags: c_uint) -> CUresult {
    let Some(end) = address.checked_add(len as u64) else { return (call.forward)() };
    let is_plain = flags & !(CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP) == 0;
    let is_pageable = |address| MemoryKind::at(address).is_ok_and(|kind| kind == MemoryKind::Pageable);
    if len >= SMALLEST_BACKED
        && is_plain
        && let Some(_inside) = Inside::enter()
        && matches!(Context::current_if_alive(), Ok(Some(_)))
        && [address, end - 1].into_iter().all(is_pageable)
    {
        pinned::back_untouched(address as usize..end as usize);
    }
    match (call.forward)() {
        CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED if pinned::is_allocated(address..end) => {
            CUDA_ERROR_INVALID_VALUE
        }
        code => code,
    }
}

/// `cuMemHostUnregister`, which refuses memory that was allocated.
pub fn unregister(call: Call, address: u64) -> CUresult {
    if pinned::is_allocated(address..address.saturating_add(1)) {
        CUDA_ERROR_INVALID_VALUE
    } else {
        (call.forward)()
    }
}
