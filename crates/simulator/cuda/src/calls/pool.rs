//! Allocation in stream order.

use std::ffi::{c_int, c_void};
use std::sync::Arc;

use gpushim_sys::cuda::*;

use crate::leaks::Entry;
use crate::memory::{Hints, Location, Pages, Pool, PoolKind, RegionKind, SPACE};
use crate::outcome::{Out, Outcome, array, not_modelled, required, valid};
use crate::process::machine;
use crate::stream::{self, Stream, capture};
use crate::work::Work;
use crate::{device, handle};

fn uncaptured(stream: CUstream) -> Outcome<Arc<Stream>> {
    let stream = Stream::for_async_call(stream)?;
    if capture::is_capturing(&stream) {
        return not_modelled("allocating or freeing in a capture");
    }
    capture::check_unsafe_call().map(|()| stream)
}

pub fn allocate(address: Out<CUdeviceptr>, size: usize, stream: CUstream) -> Outcome {
    let device = uncaptured(stream)?.context.device;
    take(&Pool::current_of(memory_of(device)?), device, required(address)?, size)
}

pub fn allocate_from(
    address: Out<CUdeviceptr>,
    size: usize,
    pool: CUmemoryPool,
    stream: CUstream,
) -> Outcome {
    let device = uncaptured(stream)?.context.device;
    take(&Pool::of(pool)?, device, required(address)?, size)
}

fn take(pool: &Arc<Pool>, streams_device: CUdevice, address: &mut CUdeviceptr, size: usize) -> Outcome {
    let PoolKind { location, is_managed } = pool.kind;
    let device = if let Location::Device(device) = location { device } else { streams_device };
    let attempt = || {
        let entry = Entry::new(format_args!("{size} bytes of memory from a pool of device {device}"));
        let mut space = SPACE.lock();
        pool.has_room_for(size).then_some(()).ok_or(CUDA_ERROR_OUT_OF_MEMORY)?;
        let (address, kind) = match location {
            _ if is_managed => Pages::accessible(size).map(|pages| {
                (pages.start(), RegionKind::Managed { _pages: pages, hints: Hints::preferring(location) })
            })?,
            Location::Device(_) => (space.carve(device, None, size)?, RegionKind::Pooled),
            _ => Pages::shared(size).map(|pages| {
                (pages.start(), RegionKind::Pinned { pages: Some(pages), flags: CU_MEMHOSTALLOC_DEVICEMAP })
            })?,
        };
        space.add_region(address, size, device, None, kind, entry);
        space.region_mut(address)?.pool = Some(Arc::clone(pool));
        pool.count(size as i64);
        Outcome::Ok(address)
    };
    // A real pool reuses memory whose free is still queued.
    let after_queued_frees = |_| {
        stream::finish_everything();
        attempt()
    };
    *address = if size == 0 { 0 } else { attempt().or_else(after_queued_frees)? };
    Ok(())
}

pub fn free(address: CUdeviceptr, stream: CUstream) -> Outcome {
    let stream = uncaptured(stream)?;
    if address == 0 {
        return Ok(());
    }
    let mut space = SPACE.lock();
    let region = required(space.regions.get_mut(&address))?;
    valid(region.pool.is_some() || matches!(region.kind, RegionKind::Device { .. }))?;
    region.mark_freed()?;
    drop(space);
    stream.submit(Work::Free { address })
}

fn memory_of(device: CUdevice) -> Outcome<PoolKind> {
    Ok(PoolKind { location: Location::Device(device::check(device)?), is_managed: false })
}

fn kind_of(location: CUmemLocation, memory: CUmemAllocationType) -> Outcome<PoolKind> {
    let (location, is_managed) =
        (required(Location::of(location).ok())?, memory == CU_MEM_ALLOCATION_TYPE_MANAGED);
    valid(match is_managed {
        true => machine()?.cuda_version >= 13000,
        false => memory == CU_MEM_ALLOCATION_TYPE_PINNED && location != Location::Nowhere,
    })?;
    Ok(PoolKind { location, is_managed })
}

/// For the calls about default and current pools, which on a GPU too take no "current node".
fn kind_at(location: Out<CUmemLocation>, memory: CUmemAllocationType) -> Outcome<PoolKind> {
    match *required(location)? {
        CUmemLocation { r#type: CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT, .. } => Err(CUDA_ERROR_NOT_SUPPORTED),
        location => kind_of(location, memory),
    }
}

pub fn create(handle: Out<CUmemoryPool>, properties: Option<&CUmemPoolProps>) -> Outcome {
    let (handle, properties) = (required(handle)?, required(properties)?);
    let kind = kind_of(properties.location, properties.allocType)?;
    valid(kind.is_managed || properties.location.r#type != CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT)?;
    if properties.handleTypes != 0 {
        return not_modelled("a pool that other processes can share");
    }
    *handle = handle::to_c(Pool::create(kind, properties.maxSize).handle);
    Ok(())
}

pub fn destroy(pool: CUmemoryPool) -> Outcome {
    Pool::of(pool)?.destroy()
}

/// There is never anything to give back.
pub fn trim(pool: CUmemoryPool, _: usize) -> Outcome {
    Pool::of(pool).map(drop)
}

pub fn get_default(handle: Out<CUmemoryPool>, device: CUdevice) -> Outcome {
    *required(handle)? = handle::to_c(Pool::default_of(memory_of(device)?).handle);
    Ok(())
}

pub fn get_default_at(
    handle: Out<CUmemoryPool>,
    location: Out<CUmemLocation>,
    memory: CUmemAllocationType,
) -> Outcome {
    *required(handle)? = handle::to_c(Pool::default_of(kind_at(location, memory)?).handle);
    Ok(())
}

pub fn get_current(handle: Out<CUmemoryPool>, device: CUdevice) -> Outcome {
    *required(handle)? = handle::to_c(Pool::current_of(memory_of(device)?).handle);
    Ok(())
}

pub fn get_current_at(
    handle: Out<CUmemoryPool>,
    location: Out<CUmemLocation>,
    memory: CUmemAllocationType,
) -> Outcome {
    *required(handle)? = handle::to_c(Pool::current_of(kind_at(location, memory)?).handle);
    Ok(())
}

pub fn set_current(device: CUdevice, pool: CUmemoryPool) -> Outcome {
    let pool = Pool::of(pool)?;
    valid(pool.kind.location == memory_of(device)?.location).map(|()| pool.make_current())
}

pub fn set_current_at(
    location: Out<CUmemLocation>,
    memory: CUmemAllocationType,
    pool: CUmemoryPool,
) -> Outcome {
    let pool = Pool::of(pool)?;
    valid(pool.kind == kind_at(location, memory)?).map(|()| pool.make_current())
}

/// # Safety
/// `variable` is null, or has the attribute's type.
pub unsafe fn get_attribute(
    pool: CUmemoryPool,
    attribute: CUmemPool_attribute,
    variable: *mut c_void,
) -> Outcome {
    let value = Pool::of(pool)?.get(attribute)?;
    valid(!variable.is_null())?;
    // SAFETY: the caller's promise.
    unsafe {
        if Pool::is_switch(attribute) {
            variable.cast::<c_int>().write_unaligned(value as c_int);
        } else {
            variable.cast::<u64>().write_unaligned(value);
        }
    }
    Ok(())
}

/// # Safety
/// `variable` is null, or has the attribute's type.
pub unsafe fn set_attribute(
    pool: CUmemoryPool,
    attribute: CUmemPool_attribute,
    variable: *mut c_void,
) -> Outcome {
    let pool = Pool::of(pool)?;
    pool.get(attribute)?;
    valid(!variable.is_null())?;
    // SAFETY: the caller's promise.
    let value = unsafe {
        if Pool::is_switch(attribute) {
            (variable.cast::<c_int>().read_unaligned() != 0).into()
        } else {
            variable.cast::<u64>().read_unaligned()
        }
    };
    pool.set(attribute, value)
}

fn device_at(location: &CUmemLocation) -> Outcome<CUdevice> {
    valid(location.r#type == CU_MEM_LOCATION_TYPE_DEVICE)?;
    device::check(location.id())
}

/// # Safety
/// `grants` is null or has `count` entries.
pub unsafe fn set_access(pool: CUmemoryPool, grants: *const CUmemAccessDesc, count: usize) -> Outcome {
    let pool = Pool::of(pool)?;
    let check = |&CUmemAccessDesc { ref location, flags }| {
        let (device, is_granted) = (device_at(location)?, flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
        valid(is_granted || flags == CU_MEM_ACCESS_FLAGS_PROT_NONE)?;
        let is_possible = match pool.kind {
            PoolKind { location: Location::Device(owner), is_managed: false } if owner == device => {
                is_granted
            }
            PoolKind { location: Location::Device(owner), is_managed: false } => {
                !is_granted || device::can_reach(device, owner)?
            }
            _ => true,
        };
        if is_possible { Ok((device, flags)) } else { Err(CUDA_ERROR_INVALID_DEVICE) }
    };
    // SAFETY: the caller's promise.
    let grants = unsafe { array(grants, count) }?.iter().map(check).collect::<Outcome<Vec<_>>>()?;
    pool.access.lock().extend(grants);
    Ok(())
}

pub fn get_access(
    flags: Out<CUmemAccess_flags>,
    pool: CUmemoryPool,
    location: Out<CUmemLocation>,
) -> Outcome {
    let (pool, location) = (Pool::of(pool)?, required(Location::of(*required(location)?).ok())?);
    let own =
        (pool.kind == PoolKind { location, is_managed: false }).then_some(CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    let granted = pool.access.lock().get(&location.processor()).copied();
    *required(flags)? = own.or(granted).unwrap_or(CU_MEM_ACCESS_FLAGS_PROT_NONE);
    Ok(())
}
