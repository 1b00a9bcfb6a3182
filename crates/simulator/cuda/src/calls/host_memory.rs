//! Pinned and registered host memory.

use std::ffi::{c_uint, c_void};
use std::ptr;

use gpushim_sys::cuda::*;

use super::device_memory::release;
use crate::context::Context;
use crate::leaks::Entry;
use crate::memory::{Pages, Region, RegionKind, SPACE, fault_in};
use crate::outcome::{Out, Outcome, required, valid};
use crate::stream::capture;

/// With unified addressing, all pinned memory is mapped.
const IMPLIED_FLAGS: c_uint = CU_MEMHOSTALLOC_DEVICEMAP;

pub fn allocate(address: Out<*mut c_void>, size: usize, flags: c_uint) -> Outcome {
    let (context, address) = (Context::current()?, required(address)?);
    valid(flags <= 7)?;
    capture::check_unsafe_call()?;
    *address = ptr::null_mut();
    if size > 0 {
        let (pages, entry) =
            (Pages::shared(size)?, Entry::new(format_args!("{size} bytes of pinned host memory")));
        *address = pages.start() as *mut c_void;
        let kind = RegionKind::Pinned { pages: Some(pages), flags: flags | IMPLIED_FLAGS };
        SPACE.lock().add_region(*address as u64, size, context.device, Some(context), kind, entry);
    }
    Ok(())
}

pub fn allocate_with_default_flags(address: Out<*mut c_void>, size: usize) -> Outcome {
    allocate(address, size, 0)
}

pub fn free(address: *mut c_void) -> Outcome {
    capture::check_unsafe_call()?;
    if address.is_null() {
        return Ok(());
    }
    release(address as u64, |region| {
        matches!(region, Region { kind: RegionKind::Pinned { pages: Some(_), .. }, pool: None, .. })
    })
}

fn is_registered(region: &Region) -> bool {
    matches!(region.kind, RegionKind::Pinned { pages: None, .. })
}

/// # Safety
/// The memory stays valid while it is registered.
pub unsafe fn register(address: *mut c_void, size: usize, flags: c_uint) -> Outcome {
    let (context, address) = (Context::current()?, address as u64);
    valid(address != 0 && size > 0 && flags <= 15)?;
    capture::check_unsafe_call()?;
    valid(fault_in(address, size, flags & CU_MEMHOSTREGISTER_READ_ONLY == 0))?;
    let entry = Entry::registration(size);
    let mut space = SPACE.lock();
    valid(space.reservation(address).is_none())?;
    if let Some((_, other)) = space.regions_in(address, size).next() {
        valid(is_registered(other))?;
        return Err(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
    }
    let kind = RegionKind::Pinned { pages: None, flags: flags & CU_MEMHOSTREGISTER_PORTABLE | IMPLIED_FLAGS };
    space.add_region(address, size, context.device, Some(context), kind, entry);
    Ok(())
}

pub fn unregister(address: *mut c_void) -> Outcome {
    valid(!address.is_null())?;
    capture::check_unsafe_call()?;
    SPACE.lock().region(address as u64).ok_or(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED)?;
    release(address as u64, is_registered)
}

fn flags_at(address: *mut c_void) -> Outcome<c_uint> {
    Context::current()?;
    match SPACE.lock().region(address as u64) {
        Some((_, Region { kind: RegionKind::Pinned { flags, .. }, .. })) => Ok(*flags),
        Some((_, Region { kind: RegionKind::Managed { .. }, .. })) => Ok(IMPLIED_FLAGS),
        _ => Err(CUDA_ERROR_INVALID_VALUE),
    }
}

pub fn flags(flags: Out<c_uint>, address: *mut c_void) -> Outcome {
    *required(flags)? = flags_at(address)?;
    Ok(())
}

pub fn device_pointer(device_address: Out<CUdeviceptr>, address: *mut c_void, flags: c_uint) -> Outcome {
    flags_at(address)?;
    valid(flags == 0)?;
    *required(device_address)? = address as CUdeviceptr;
    Ok(())
}
