//! dma-buf export.

use std::ffi::{c_int, c_ulonglong, c_void};
use std::fs::File;
use std::os::fd::{AsRawFd, IntoRawFd};

use gpushim_sys::cuda::*;

use super::SPACE;
use super::pages::host_page;
use super::physical::{memory_file, system_error};
use crate::context::Context;
use crate::dispatch::machine;
use crate::{Outcome, valid};

/// The first driver whose dma-bufs the CPU can map.
const MAPPABLE_FROM: c_int = 13030;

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
    let extents = SPACE.lock().extents(address, size)?;
    let mappable = match &extents[..] {
        [extent] if machine()?.cuda_version >= MAPPABLE_FROM => {
            extent.physical.as_file(extent.offset, size)?
        }
        _ => None,
    };
    let file = mappable.map_or_else(|| opaque_descriptor(size), Ok)?;
    // SAFETY: the caller's promise.
    unsafe { handle.cast::<c_int>().write(file.into_raw_fd()) };
    Ok(())
}

/// A descriptor that tells its size, but cannot be read or mapped.
fn opaque_descriptor(size: usize) -> Outcome<File> {
    let file = memory_file(size as u64)?;
    File::options().write(true).open(format!("/proc/self/fd/{}", file.as_raw_fd())).map_err(system_error)
}
