//! dma-buf export.

use std::ffi::{c_int, c_ulong, c_ulonglong, c_void};

use gpushim_sim_control::host_page;
use gpushim_sys::cuda::*;
use gpushim_sys::nvidia_module::{NV_DMABUF_EXPORT_MAX_HANDLES, nv_ioctl_export_to_dma_buf_fd_t as Request};

use crate::context::Context;
use crate::memory::{Extent, SPACE, Use};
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
            || flags == CU_MEM_RANGE_FLAG_DMA_BUF_MAPPING_TYPE_PCIE.into()
                && machine()?.cuda_version >= 12080,
    )?;
    if flags != 0 || !machine()?.has("dmabuf") {
        return Err(CUDA_ERROR_NOT_SUPPORTED);
    }
    let extents = {
        let space = SPACE.lock();
        valid(
            match space
                .window(address)
                .filter(|&(base, window)| space.is_pooled(base, window.physical.size()))
            {
                Some((base, _)) => address == base,
                None => space.overlaps_region(address, host_page()),
            },
        )?;
        space.extents(address, size, Use::Export)?
    };
    tell_kernel_module(&extents);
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

/// Names the memory as the real driver does, if the simulated module is loaded. That adapts the request to its version.
fn tell_kernel_module(extents: &[Extent]) {
    type Adapt = extern "C" fn(&mut Request) -> c_ulong;
    // SAFETY: this is the export's type. `dlerror` clears the complaint about its absence.
    let adapt = unsafe {
        let adapt = libc::dlsym(libc::RTLD_DEFAULT, c"gpushim_sim_adapt_export".as_ptr());
        libc::dlerror();
        std::mem::transmute::<*mut c_void, Option<Adapt>>(adapt)
    };
    let Some(adapt) = adapt else { return };
    for (number, batch) in extents.chunks(NV_DMABUF_EXPORT_MAX_HANDLES).enumerate() {
        let index = (number * NV_DMABUF_EXPORT_MAX_HANDLES) as u32;
        let mut zeros = std::mem::MaybeUninit::<Request>::zeroed();
        // SAFETY: its fields are integers. It is filled in place, so that Valgrind finds its padding defined.
        let request = unsafe { zeros.assume_init_mut() };
        (request.index, request.numObjects) = (index, batch.len() as u32);
        for (slot, Extent { physical, offset, len }) in batch.iter().enumerate() {
            (request.handles[slot], request.offsets[slot], request.sizes[slot]) =
                (physical.object, *offset as u64, *len as u64);
        }
        // SAFETY: no file has that descriptor, so only wrappers of the function see the request.
        unsafe { libc::ioctl(-1, adapt(request), &raw mut *request) };
    }
}
