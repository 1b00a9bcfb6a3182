//! `cuMemCreate`, `cuMemMap` and their relatives.

use std::collections::BTreeMap;
use std::ffi::c_ulonglong;
use std::sync::Arc;

use gpushim_sys::cuda::*;
use parking_lot::Mutex;

use super::pages::Pages;
use super::physical::Physical;
use super::{GPU_PAGE, Region, RegionKind, SPACE, Space, Window};
use crate::dispatch::machine;
use crate::{Out, Outcome, device, required, valid};

/// Live handles, and the last one given out.
static HANDLES: Mutex<(BTreeMap<u64, Arc<Physical>>, u64)> = Mutex::new((BTreeMap::new(), 0));

fn whole_pages(size: usize) -> Outcome {
    valid(size > 0 && size.is_multiple_of(GPU_PAGE))
}

fn device_for(properties: Option<&CUmemAllocationProp>) -> Outcome<CUdevice> {
    let properties = required(properties)?;
    valid(properties.r#type == CU_MEM_ALLOCATION_TYPE_PINNED)?;
    match properties.location.r#type {
        _ if !machine()?.has("vmm") => Err(CUDA_ERROR_NOT_SUPPORTED),
        CU_MEM_LOCATION_TYPE_DEVICE => device::check(properties.location.id),
        // Such memory can be created, but not mapped.
        CU_MEM_LOCATION_TYPE_HOST_NUMA if machine()?.cuda_version >= 12020 => {
            valid(properties.location.id == 0).map(|()| 0)
        }
        _ => Err(CUDA_ERROR_INVALID_VALUE),
    }
}

pub fn granularity(
    granularity: Out<usize>,
    properties: Option<&CUmemAllocationProp>,
    option: CUmemAllocationGranularity_flags,
) -> Outcome {
    device_for(properties)?;
    valid(option <= 1)?;
    *required(granularity)? = GPU_PAGE;
    Ok(())
}

/// Set in the handles of host memory.
const ON_HOST: u64 = 1 << 63;

pub fn create(
    handle: Out<CUmemGenericAllocationHandle>,
    size: usize,
    properties: Option<&CUmemAllocationProp>,
    flags: c_ulonglong,
) -> Outcome {
    let (handle, device, properties) = (required(handle)?, device_for(properties)?, required(properties)?);
    whole_pages(size)?;
    valid(flags == 0)?;
    let physical = Physical::allocate(device, size, properties.allocFlags.gpuDirectRDMACapable != 0)?;
    let (handles, last) = &mut *HANDLES.lock();
    *last += 1;
    *handle = *last | if properties.location.r#type == CU_MEM_LOCATION_TYPE_HOST_NUMA { ON_HOST } else { 0 };
    handles.insert(*handle, physical);
    Ok(())
}

pub fn release(handle: CUmemGenericAllocationHandle) -> Outcome {
    required(HANDLES.lock().0.remove(&handle)).map(drop)
}

pub fn live_handles() -> usize {
    HANDLES.lock().0.len()
}

pub fn reserve(
    address: Out<CUdeviceptr>,
    size: usize,
    alignment: usize,
    _hint: CUdeviceptr,
    flags: c_ulonglong,
) -> Outcome {
    let address = required(address)?;
    whole_pages(size)?;
    valid(flags == 0 && (alignment == 0 || alignment.is_power_of_two()))?;
    let pages = Pages::inaccessible(size, alignment.max(GPU_PAGE))?;
    *address = pages.start();
    SPACE.lock().reservations.insert(*address, pages);
    Ok(())
}

pub fn free_addresses(address: CUdeviceptr, size: usize) -> Outcome {
    let mut space = SPACE.lock();
    valid(
        required(space.reservations.get(&address))?.size() == size && !space.overlaps_region(address, size),
    )?;
    space.reservations.remove(&address);
    Ok(())
}

pub fn map(
    address: CUdeviceptr,
    size: usize,
    offset: usize,
    handle: CUmemGenericAllocationHandle,
    flags: c_ulonglong,
) -> Outcome {
    let physical = Arc::clone(required(HANDLES.lock().0.get(&handle))?);
    let mut space = SPACE.lock();
    let (base, pages) = required(space.reservation(address))?;
    let into = (address - base) as usize;
    valid(
        flags == 0
            && into.is_multiple_of(GPU_PAGE)
            && size <= pages.size() - into
            && !space.overlaps_region(address, size),
    )?;
    if offset != 0 || size != physical.size() || handle & ON_HOST != 0 {
        return Err(CUDA_ERROR_NOT_SUPPORTED);
    }
    space.regions.insert(
        address,
        Region { size, device: physical.device, kind: RegionKind::Segment { accessible: false } },
    );
    space.windows.insert(address, Window { physical, shared: None });
    Ok(())
}

impl Space {
    /// The starts of the whole segments that make up exactly this range.
    fn segments(&self, address: u64, size: usize) -> Outcome<Vec<u64>> {
        let (mut starts, mut covered) = (Vec::new(), 0);
        while covered < size {
            let start = address + covered as u64;
            let region =
                self.regions.get(&start).filter(|region| matches!(region.kind, RegionKind::Segment { .. }));
            covered += required(region)?.size;
            starts.push(start);
        }
        valid(size > 0 && covered == size).map(|()| starts)
    }
}

pub fn unmap(address: CUdeviceptr, size: usize) -> Outcome {
    let mut space = SPACE.lock();
    for start in space.segments(address, size)? {
        space.regions.remove(&start);
        space.windows.remove(&start);
    }
    Ok(())
}

/// Access is modelled for all devices at once, so one descriptor is the most that is taken.
pub fn set_access(
    address: CUdeviceptr,
    size: usize,
    descriptor: Option<&CUmemAccessDesc>,
    count: usize,
) -> Outcome {
    let descriptor = required(descriptor)?;
    device::check(descriptor.location.id)?;
    if count != 1 || ![0, CU_MEM_ACCESS_FLAGS_PROT_READWRITE].contains(&descriptor.flags) {
        return Err(CUDA_ERROR_NOT_SUPPORTED);
    }
    let mut space = SPACE.lock();
    for start in space.segments(address, size)? {
        required(space.regions.get_mut(&start))?.kind =
            RegionKind::Segment { accessible: descriptor.flags != 0 };
    }
    Ok(())
}
