//! What a program may ask about a kernel whose launches are skipped. Its code is not read, so it counts as empty.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_uint};

use gpushim_sim_control::Mutex;
use gpushim_sys::cuda::*;

use super::device_attributes::fixed;
use super::kernel::check_skipping;
use crate::device;
use crate::handle::Handle;
use crate::outcome::{Out, Outcome, required, valid};
use crate::process::machine;

/// The attributes that the program has set.
static CHOSEN: Mutex<BTreeMap<(Handle, CUfunction_attribute), c_int>> = Mutex::new(BTreeMap::new());

const MOST_THREADS: c_int = 1024;
const WARP: c_int = 32;

fn check(function: CUfunction) -> Outcome<Handle> {
    check_skipping()?;
    if function.is_null() { Err(CUDA_ERROR_INVALID_HANDLE) } else { Ok(function.addr()) }
}

fn value_of(function: CUfunction, attribute: CUfunction_attribute) -> Outcome<c_int> {
    let (function, (major, minor)) = (check(function)?, machine()?.compute_capability());
    let default = match attribute {
        CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK => MOST_THREADS,
        CU_FUNC_ATTRIBUTE_PTX_VERSION | CU_FUNC_ATTRIBUTE_BINARY_VERSION => major * 10 + minor,
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => {
            fixed(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)
        }
        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => CU_SHAREDMEM_CARVEOUT_DEFAULT,
        CU_FUNC_ATTRIBUTE_MAX.. => return Err(CUDA_ERROR_INVALID_VALUE),
        _ => 0,
    };
    Ok(CHOSEN.lock().get(&(function, attribute)).copied().unwrap_or(default))
}

pub(super) fn most_shared_bytes(function: CUfunction) -> Outcome<usize> {
    Ok(value_of(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)? as usize)
}

pub(super) fn forget(function: Handle) {
    CHOSEN.lock().extract_if((function, 0)..(function, CU_FUNC_ATTRIBUTE_MAX), |_, _| true).for_each(drop);
}

pub fn get(value: Out<c_int>, attribute: CUfunction_attribute, function: CUfunction) -> Outcome {
    *required(value)? = value_of(function, attribute)?;
    Ok(())
}

pub fn set(function: CUfunction, attribute: CUfunction_attribute, value: c_int) -> Outcome {
    let function = check(function)?;
    let allowed = match attribute {
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => {
            0..=fixed(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
        }
        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => CU_SHAREDMEM_CARVEOUT_DEFAULT..=100,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH..=CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE => {
            0..=c_int::MAX
        }
        _ => return Err(CUDA_ERROR_INVALID_VALUE),
    };
    valid(allowed.contains(&value))?;
    CHOSEN.lock().insert((function, attribute), value);
    Ok(())
}

pub fn set_cache(function: CUfunction, preference: CUfunc_cache) -> Outcome {
    check(function)?;
    valid(preference <= CU_FUNC_CACHE_PREFER_EQUAL)
}

pub fn get_on(
    value: Out<c_int>,
    attribute: CUfunction_attribute,
    kernel: CUkernel,
    device: CUdevice,
) -> Outcome {
    device::check(device)?;
    get(value, attribute, kernel.cast())
}

pub fn set_on(attribute: CUfunction_attribute, value: c_int, kernel: CUkernel, device: CUdevice) -> Outcome {
    device::check(device)?;
    set(kernel.cast(), attribute, value)
}

pub fn set_cache_on(kernel: CUkernel, preference: CUfunc_cache, device: CUdevice) -> Outcome {
    device::check(device)?;
    set_cache(kernel.cast(), preference)
}

/// How many blocks fit on one multiprocessor.
fn resident_blocks(function: CUfunction, threads: c_int, shared_bytes: usize) -> Outcome<c_int> {
    const SHARED_GRANULE: usize = 128;
    let most_shared_bytes = most_shared_bytes(function)?;
    valid(threads > 0)?;
    if threads > MOST_THREADS || shared_bytes > most_shared_bytes {
        return Ok(0);
    }
    let whole_warps = (threads + WARP - 1) / WARP * WARP;
    let shared_bytes = shared_bytes.next_multiple_of(SHARED_GRANULE) as c_int
        + fixed(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
    Ok(fixed(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR)
        .min(fixed(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / whole_warps)
        .min(fixed(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) / shared_bytes))
}

pub fn occupancy(blocks: Out<c_int>, function: CUfunction, threads: c_int, shared_bytes: usize) -> Outcome {
    *required(blocks)? = resident_blocks(function, threads, shared_bytes)?;
    Ok(())
}

/// The one flag is about caches, which change nothing here.
pub fn occupancy_with_flags(
    blocks: Out<c_int>,
    function: CUfunction,
    threads: c_int,
    shared_bytes: usize,
    flags: c_uint,
) -> Outcome {
    valid(flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE)?;
    occupancy(blocks, function, threads, shared_bytes)
}

/// The largest block that keeps the most threads resident, and the grid that fills the device with it.
///
/// # Safety
/// `shared_bytes_for` can be called with any size of block.
pub unsafe fn best_block(
    grid: Out<c_int>,
    block: Out<c_int>,
    function: CUfunction,
    shared_bytes_for: CUoccupancyB2DSize,
    shared_bytes: usize,
    limit: c_int,
) -> Outcome {
    let (grid, block) = (required(grid)?, required(block)?);
    valid(limit >= 0)?;
    let limit = if limit == 0 { MOST_THREADS } else { limit.min(MOST_THREADS) };
    let (mut best_blocks, mut best_threads) = (0, 0);
    for threads in (1..=(limit + WARP - 1) / WARP).rev().map(|warps| limit.min(warps * WARP)) {
        // SAFETY: the caller's promise.
        let shared_bytes = shared_bytes_for.map_or(shared_bytes, |ask| unsafe { ask(threads) });
        let blocks = resident_blocks(function, threads, shared_bytes)?;
        if blocks * threads > best_blocks * best_threads {
            (best_blocks, best_threads) = (blocks, threads);
        }
    }
    (*grid, *block) = (best_blocks * fixed(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), best_threads);
    Ok(())
}
