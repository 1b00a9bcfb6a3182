//! Device and pinned memory, and dma-buf export.

use std::ffi::{c_int, c_void};
use std::os::fd::IntoRawFd;
use std::ptr;

use super::call;
use super::device::device_or_implied;
use super::status::gpushim_status;
use crate::abi::arguments::output;
use gpushim_core::bail;
use gpushim_core::cuda::{DeviceRange, DmaBufMapping};
use gpushim_core::memory::{DeviceBuffer, PinnedBuffer};

/// Asks for a mapping through the PCIe window where the platform offers a choice.
pub const GPUSHIM_DMABUF_PREFER_PCIE: u32 = 1;

/// Allocates uninitialised memory on `device`; release it with `gpushim_free`. `*pointer` is NULL after a
/// failure, and for a size of 0.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_OUT_OF_MEMORY`. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_alloc(
    device: c_int,
    size: usize,
    pointer: *mut *mut c_void,
) -> gpushim_status {
    call("gpushim_alloc", || {
        // SAFETY: the header's rule for pointers.
        let pointer = unsafe { output(pointer, "pointer", ptr::null_mut()) }?;
        *pointer = DeviceBuffer::new(device_or_implied(device)?, size)?.into_raw() as *mut c_void;
        Ok(())
    })
}

/// Frees memory from `gpushim_alloc` or `cudaMalloc`, after the work queued on it. NULL is accepted.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_INVALID_ARGUMENT` if `pointer` does not start
/// such an allocation. Thread-safe, if no other call is using the memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_free(pointer: *mut c_void) -> gpushim_status {
    // SAFETY: the caller hands the memory over.
    call("gpushim_free", || unsafe { DeviceBuffer::free_raw(pointer as u64) })
}

/// Allocates uninitialised pinned host memory that every device can address, in the context of `device`;
/// release it with `gpushim_free_pinned`. `*pointer` is NULL after a failure, and for a size of 0.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_OUT_OF_MEMORY`. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_alloc_pinned(
    device: c_int,
    size: usize,
    pointer: *mut *mut c_void,
) -> gpushim_status {
    call("gpushim_alloc_pinned", || {
        // SAFETY: the header's rule for pointers.
        let pointer = unsafe { output(pointer, "pointer", ptr::null_mut()) }?;
        *pointer = PinnedBuffer::allocate_raw(device_or_implied(device)?, size)?;
        Ok(())
    })
}

/// Frees memory from `gpushim_alloc_pinned` or `cudaMallocHost`. NULL is accepted.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_INVALID_ARGUMENT` if `pointer` does not start
/// such an allocation. Thread-safe, if no other call is using the memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_free_pinned(pointer: *mut c_void) -> gpushim_status {
    // SAFETY: the caller hands the memory over.
    call("gpushim_free_pinned", || unsafe { PinnedBuffer::free_raw(pointer) })
}

/// Exports the host pages that hold a device range as a dma-buf, in which `pointer` lies at `*offset`. The
/// range need not be aligned, and may span `cuMemMap` segments. `flags` is 0 or
/// `GPUSHIM_DMABUF_PREFER_PCIE`. The caller closes `*fd`, which is -1 after a failure.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_UNSUPPORTED`. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_export_dmabuf(
    pointer: *const c_void,
    size: usize,
    flags: u32,
    fd: *mut c_int,
    offset: *mut u64,
) -> gpushim_status {
    call("gpushim_export_dmabuf", || {
        // SAFETY: the header's rule for pointers.
        let (fd, offset) = unsafe { (output(fd, "fd", -1)?, output(offset, "offset", 0)?) };
        let mapping = match flags {
            0 => DmaBufMapping::Default,
            GPUSHIM_DMABUF_PREFER_PCIE => DmaBufMapping::PreferPcie,
            _ => {
                bail!(InvalidArgument, "`flags` is {flags:#x}, but it takes 0 or GPUSHIM_DMABUF_PREFER_PCIE")
            }
        };
        // SAFETY: as above.
        let dmabuf = unsafe { DeviceRange::from_raw(pointer as u64, size) }?.export_dmabuf(mapping)?;
        (*fd, *offset) = (dmabuf.fd.into_raw_fd(), dmabuf.offset);
        Ok(())
    })
}
