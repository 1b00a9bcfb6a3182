//! Allocation in stream order.

use std::ffi::{c_int, c_void};
use std::sync::Arc;

use gpushim_sys::cuda::*;

use crate::leaks::Entry;
use crate::memory::{Pool, RegionKind, SPACE};
use crate::outcome::{Out, Outcome, array, required, valid};
use crate::stream::{self, Stream, capture};
use crate::work::Work;
use crate::{device, handle};

/// Graphs that own memory are not modelled.
fn uncaptured(stream: CUstream) -> Outcome<Arc<Stream>> {
    let stream = Stream::for_async_call(stream)?;
    if capture::is_capturing(&stream) {
        return Err(CUDA_ERROR_NOT_SUPPORTED);
    }
    capture::check_unsafe_call().map(|()| stream)
}

pub fn allocate(address: Out<CUdeviceptr>, size: usize, stream: CUstream) -> Outcome {
    take(&Pool::current_of(uncaptured(stream)?.context.device)?, required(address)?, size)
}

pub fn allocate_from(
    address: Out<CUdeviceptr>,
    size: usize,
    pool: CUmemoryPool,
    stream: CUstream,
) -> Outcome {
    uncaptured(stream)?;
    take(&Pool::of(pool)?, required(address)?, size)
}

fn take(pool: &Arc<Pool>, address: &mut CUdeviceptr, size: usize) -> Outcome {
    let attempt = || {
        let entry = Entry::new(format_args!("{size} bytes of memory from a pool of device {}", pool.device));
        let mut space = SPACE.lock();
        let address = space.carve(pool.device, None, size)?;
        space.add_region(
            address,
            size,
            pool.device,
            None,
            RegionKind::Pooled { pool: Arc::clone(pool) },
            entry,
        );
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
    valid(matches!(region.kind, RegionKind::Pooled { .. } | RegionKind::Device { .. }))?;
    region.mark_freed()?;
    drop(space);
    stream.submit(Work::Free { address })
}

pub fn create(handle: Out<CUmemoryPool>, properties: Option<&CUmemPoolProps>) -> Outcome {
    let (handle, properties) = (required(handle)?, required(properties)?);
    valid(properties.allocType == CU_MEM_ALLOCATION_TYPE_PINNED && properties.location.r#type != 0)?;
    if properties.location.r#type != CU_MEM_LOCATION_TYPE_DEVICE
        || properties.handleTypes != 0
        || properties.maxSize != 0
    {
        return Err(CUDA_ERROR_NOT_SUPPORTED);
    }
    *handle = handle::to_c(Pool::create(device::check(properties.location.id())?).handle);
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
    *required(handle)? = handle::to_c(Pool::default_of(device)?.handle);
    Ok(())
}

pub fn get_current(handle: Out<CUmemoryPool>, device: CUdevice) -> Outcome {
    *required(handle)? = handle::to_c(Pool::current_of(device)?.handle);
    Ok(())
}

pub fn set_current(device: CUdevice, pool: CUmemoryPool) -> Outcome {
    let pool = Pool::of(pool)?;
    valid(pool.device == device::check(device)?)?;
    pool.make_current();
    Ok(())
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
        let is_possible = if device == pool.device {
            is_granted
        } else {
            !is_granted || device::can_reach(device, pool.device)?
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
    let (pool, device) = (Pool::of(pool)?, device_at(required(location)?).or(Err(CUDA_ERROR_INVALID_VALUE))?);
    let own = (device == pool.device).then_some(CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    *required(flags)? =
        own.or(pool.access.lock().get(&device).copied()).unwrap_or(CU_MEM_ACCESS_FLAGS_PROT_NONE);
    Ok(())
}
