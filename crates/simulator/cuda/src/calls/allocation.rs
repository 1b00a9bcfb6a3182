//! `cuMemCreate`'s allocations, and sharing them by descriptor.

use std::ffi::{c_int, c_ulonglong, c_void};

use gpushim_sys::cuda::*;

use crate::memory::{Allocation, GPU_PAGE, Physical, RegionKind, SPACE, Shareable, whole_pages};
use crate::outcome::{Out, Outcome, not_modelled, required, valid};
use crate::process::{machine, need};
use crate::{device, files, leaks};

type Handle = CUmemGenericAllocationHandle;

const BY_DESCRIPTOR: CUmemAllocationHandleType = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

fn device_for(properties: &CUmemAllocationProp) -> Outcome<CUdevice> {
    valid(properties.r#type == CU_MEM_ALLOCATION_TYPE_PINNED)?;
    need("vmm")?;
    match properties.location.r#type {
        CU_MEM_LOCATION_TYPE_DEVICE => device::check(properties.location.id()),
        // Such memory can be created, but not mapped.
        CU_MEM_LOCATION_TYPE_HOST_NUMA if machine()?.cuda_version >= 12020 => {
            valid(properties.location.id() == 0).map(|()| 0)
        }
        _ => Err(CUDA_ERROR_INVALID_VALUE),
    }
}

pub fn granularity(
    granularity: Out<usize>,
    properties: Option<&CUmemAllocationProp>,
    option: CUmemAllocationGranularity_flags,
) -> Outcome {
    required(properties)?;
    need("vmm")?;
    valid(option <= 1)?;
    *required(granularity)? = GPU_PAGE;
    Ok(())
}

pub fn create(
    handle: Out<Handle>,
    size: usize,
    properties: Option<&CUmemAllocationProp>,
    flags: c_ulonglong,
) -> Outcome {
    let (handle, properties) = (required(handle)?, required(properties)?);
    let (gpu, rdma) = (device_for(properties)?, properties.allocFlags.gpuDirectRDMACapable != 0);
    whole_pages(size)?;
    valid(flags == 0)?;
    let allocation = match properties.requestedHandleTypes {
        0 => Allocation::new(Physical::allocate(gpu, size, rdma)?, properties.location, false),
        BY_DESCRIPTOR => Allocation::shareable(properties.location, gpu, size, rdma)?,
        kinds if kinds & CU_MEM_HANDLE_TYPE_FABRIC != 0 => return not_modelled("a fabric handle"),
        _ => return Err(CUDA_ERROR_INVALID_VALUE),
    };
    *handle = allocation.retain();
    Ok(())
}

pub fn release(handle: Handle) -> Outcome {
    Allocation::release(handle)
}

pub fn retain(handle: Out<Handle>, address: *mut c_void) -> Outcome {
    let handle = required(handle)?;
    let allocation = match &required(SPACE.lock().region(address as u64))?.1.kind {
        RegionKind::Segment { allocation, .. } => allocation.clone(),
        _ => return Err(CUDA_ERROR_INVALID_VALUE),
    };
    *handle = allocation.retain();
    Ok(())
}

pub fn properties(properties: Out<CUmemAllocationProp>, handle: Handle) -> Outcome {
    let Allocation { physical, location, is_shareable, .. } = Allocation::of(handle)?;
    *required(properties)? = CUmemAllocationProp {
        r#type: CU_MEM_ALLOCATION_TYPE_PINNED,
        requestedHandleTypes: if is_shareable { BY_DESCRIPTOR } else { 0 },
        location,
        allocFlags: AllocFlags { gpuDirectRDMACapable: physical.rdma_capable.into(), ..Default::default() },
        ..Default::default()
    };
    Ok(())
}

/// # Safety
/// `descriptor` is null or points to an int.
pub unsafe fn export(
    descriptor: *mut c_void,
    handle: Handle,
    kind: CUmemAllocationHandleType,
    flags: c_ulonglong,
) -> Outcome {
    need("ipc")?;
    let allocation = Allocation::of(handle)?;
    valid(kind == BY_DESCRIPTOR && allocation.is_shareable && flags == 0)?;
    // SAFETY: the caller's promise.
    let descriptor = required(unsafe { descriptor.cast::<c_int>().as_mut() })?;
    *descriptor = leaks::hand_over(files::hand_out(allocation.physical.home().0, false)?, "shareable")?;
    Ok(())
}

pub fn import(handle: Out<Handle>, descriptor: *mut c_void, kind: CUmemAllocationHandleType) -> Outcome {
    need("ipc")?;
    let handle = required(handle)?;
    valid(kind == BY_DESCRIPTOR)?;
    *handle = Allocation::import(Shareable::open(descriptor.addr() as c_int)?)?.retain();
    Ok(())
}
