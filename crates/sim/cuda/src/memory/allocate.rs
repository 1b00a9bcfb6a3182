//! `cuMemAlloc`, and pinned host memory.

use std::ffi::{c_uint, c_void};
use std::ptr;

use gpushim_sys::cuda::*;

use super::pages::Pages;
use super::physical::{self, Physical};
use super::{GPU_PAGE, Region, RegionKind, SPACE, Space, Window};
use crate::context::Context;
use crate::dispatch::machine;
use crate::{Out, Outcome, required, stream, valid};

/// Like the real driver, pack small allocations into one page at this alignment.
const ALIGNMENT: usize = 512;

impl Space {
    fn carve(&mut self, context: Context, size: usize) -> Outcome<u64> {
        let rounded = |unit| size.checked_next_multiple_of(unit).ok_or(CUDA_ERROR_OUT_OF_MEMORY);
        let (needed, small) = (rounded(ALIGNMENT)?, size <= GPU_PAGE / 2);
        for (base, window) in &mut self.windows {
            if let Some((owner, taken)) = &mut window.shared
                && small
                && *owner == context
                && *taken + needed <= GPU_PAGE
            {
                *taken += needed;
                return Ok(base + (*taken - needed) as u64);
            }
        }
        let physical = Physical::allocate(context.device, rounded(GPU_PAGE)?, true)?;
        let pages = Pages::inaccessible(physical.size(), GPU_PAGE)?;
        let base = pages.start();
        self.reservations.insert(base, pages);
        self.windows.insert(base, Window { physical, shared: small.then_some((context, needed)) });
        Ok(base)
    }
}

pub fn device(address: Out<CUdeviceptr>, size: usize) -> Outcome {
    let (context, address) = (Context::current()?, required(address)?);
    valid(size > 0)?;
    let mut space = SPACE.lock();
    *address = space.carve(context, size)?;
    space.regions.insert(
        *address,
        Region { size, device: context.device, kind: RegionKind::Device { context, sync_memops: false } },
    );
    Ok(())
}

/// Waits for queued work, as the real calls do, and removes the region that starts at `address`.
fn release(address: u64, is_right_kind: fn(&RegionKind) -> bool, otherwise: CUresult) -> Outcome {
    stream::finish_everything()?;
    let mut space = SPACE.lock();
    space.regions.get(&address).filter(|region| is_right_kind(&region.kind)).ok_or(otherwise)?;
    space.remove(address);
    Ok(())
}

pub fn free_device(address: CUdeviceptr) -> Outcome {
    if address == 0 {
        return Ok(());
    }
    release(address, |kind| matches!(kind, RegionKind::Device { .. }), CUDA_ERROR_INVALID_VALUE)
}

pub fn info(free: Out<usize>, total: Out<usize>) -> Outcome {
    let device = Context::current()?.device;
    for (variable, value) in [(free, physical::free_bytes(device)?), (total, machine()?.memory)] {
        if let Some(variable) = variable {
            *variable = value as usize;
        }
    }
    Ok(())
}

pub fn host(address: Out<*mut c_void>, size: usize, flags: c_uint) -> Outcome {
    let (context, address) = (Context::current()?, required(address)?);
    valid(flags <= 7)?;
    *address = ptr::null_mut();
    if size > 0 {
        let pages = Pages::accessible(size)?;
        *address = pages.start() as *mut c_void;
        let region =
            Region { size, device: context.device, kind: RegionKind::Pinned { context, pages: Some(pages) } };
        SPACE.lock().regions.insert(*address as u64, region);
    }
    Ok(())
}

pub fn host_with_default_flags(address: Out<*mut c_void>, size: usize) -> Outcome {
    host(address, size, 0)
}

pub fn free_host(address: *mut c_void) -> Outcome {
    if address.is_null() {
        return Ok(());
    }
    release(
        address as u64,
        |kind| matches!(kind, RegionKind::Pinned { pages: Some(_), .. }),
        CUDA_ERROR_INVALID_VALUE,
    )
}

/// # Safety
/// The memory stays valid while it is registered.
pub unsafe fn register(address: *mut c_void, size: usize, flags: c_uint) -> Outcome {
    let (context, address) = (Context::current()?, address as u64);
    let mut space = SPACE.lock();
    valid(address != 0 && size > 0 && flags <= 15 && space.reservation(address).is_none())?;
    if space.overlaps_region(address, size) {
        return Err(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
    }
    space.regions.insert(
        address,
        Region { size, device: context.device, kind: RegionKind::Pinned { context, pages: None } },
    );
    Ok(())
}

pub fn unregister(address: *mut c_void) -> Outcome {
    release(
        address as u64,
        |kind| matches!(kind, RegionKind::Pinned { pages: None, .. }),
        CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED,
    )
}

pub fn device_pointer(device_address: Out<CUdeviceptr>, address: *mut c_void, flags: c_uint) -> Outcome {
    Context::current()?;
    let is_pinned = matches!(
        SPACE.lock().region(address as u64),
        Some((_, Region { kind: RegionKind::Pinned { .. }, .. }))
    );
    valid(is_pinned && flags == 0)?;
    *required(device_address)? = address as CUdeviceptr;
    Ok(())
}
