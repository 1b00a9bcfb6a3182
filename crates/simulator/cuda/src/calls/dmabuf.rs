//! dma-buf export.

use std::ffi::{c_int, c_ulonglong, c_void};

use gpushim_sim_control::host_page;
use gpushim_sys::cuda::*;

use crate::context::Context;
use crate::memory::{SPACE, Use};
use crate::outcome::{Outcome, valid};
use crate::process::machine;
use crate::{files, leaks};

/// The first driver whose dma-bufs the CPU can map.
pub const MAPPABLE_FROM: c_int = 13030;

/// # Safety
/// `handle` is null or points to an int.
pub unsafe fn export(
    handle: *mut c_void,
    address: CUdeviceptr,
    size: usize,
    kind: CUmemRangeHandleType,
    flags: c_ulonglong,
) -> Outcome {
    Context::current()?;
    let aligned = (address as usize | size).is_multiple_of(host_page());
    valid(!handle.is_null() && kind == CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD && aligned && size > 0)?;
    // The PCIe flag came with CUDA 12.8, and is for platforms that have a second way to the memory.
    valid(
        flags == 0
            || flags == CU_MEM_RANGE_FLAG_DMA_BUF_MAPPING_TYPE_PCIE && machine()?.cuda_version >= 12080,
    )?;
    if flags != 0 || !machine()?.has("dmabuf") {
        return Err(CUDA_ERROR_NOT_SUPPORTED);
    }
    let extents = {
        let space = SPACE.lock();
        valid(space.overlaps_region(address, host_page()))?;
        space.extents(address, size, Use::Export)?
    };
    let mappable = match &extents[..] {
        [extent] if machine()?.cuda_version >= MAPPABLE_FROM => {
            extent.physical.as_file(extent.offset, size)?
        }
        _ => None,
    };
    let file = match mappable {
        Some(file) => files::hand_out(&file, true)?,
        None => files::hand_out(&files::sealed(size as u64)?, false)?,
    };
    let descriptor = leaks::hand_over(file, "dma-buf")?;
    // SAFETY: the caller's promise.
    unsafe { handle.cast::<c_int>().write(descriptor) };
    Ok(())
}
