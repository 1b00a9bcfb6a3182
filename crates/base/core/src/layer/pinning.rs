//! A program's calls that allocate, register and free pinned memory.

use std::ffi::{c_uint, c_void};
use std::time::Duration;

use gpushim_sys::cuda::*;

use super::reason::Reason;
use super::reentry::Inside;
use super::report::record::What;
use super::{Call, driver, journal};
use crate::cuda::{Context, MemoryKind};
use crate::os::now;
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
    let (start, served) = (now(), address.and_then(serve));
    noted(call, start, len, served.is_some(), served.unwrap_or_else(call.forward))
}

/// Notes a call that has given `code`. The time saved is judged by the driver's usual pace, since freeing a sample could block.
fn noted(call: Call, start: Duration, len: usize, is_sped_up: bool, code: CUresult) -> CUresult {
    if code == CUDA_SUCCESS && journal::is_wanted() {
        let saved = (len / pinned::DRIVERS_PACE) as f64 / 1e6 - now().saturating_sub(start).as_secs_f64();
        let left_to_driver = (!is_sped_up).then_some(Reason::DriversPinning);
        journal::note(call.entry.symbol, start, What::Pinning { len, left_to_driver, saved });
    }
    code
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
    let (start, mut is_sped_up) = (now(), false);
    if len >= SMALLEST_BACKED
        && is_plain
        && let Some(_inside) = Inside::enter()
        && matches!(Context::current_if_alive(), Ok(Some(_)))
        && [address, end - 1].into_iter().all(is_pageable)
    {
        is_sped_up = pinned::back_untouched(address as usize..end as usize);
    }
    match (call.forward)() {
        CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED if pinned::is_allocated(address..end) => {
            CUDA_ERROR_INVALID_VALUE
        }
        // The library's own staging memory comes this way too, when the program calls libgpushim itself.
        code if len == pinned::slab_size() && flags == CU_MEMHOSTREGISTER_PORTABLE => code,
        code => noted(call, start, len, is_sped_up, code),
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
