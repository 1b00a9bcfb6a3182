//! `cuMemAlloc` and `cuMemFree`.

use std::ffi::c_uint;

use gpushim_sys::cuda::*;

use crate::context::Context;
use crate::leaks::Entry;
use crate::memory::{Region, RegionKind, SPACE, used_bytes};
use crate::outcome::{Out, Outcome, required, store, valid};
use crate::process::machine;
use crate::stream::{self, capture};

const PITCH_ALIGNMENT: usize = 512;

pub fn allocate(address: Out<CUdeviceptr>, size: usize) -> Outcome {
    let (context, address) = (Context::current()?, required(address)?);
    valid(size > 0)?;
    capture::check_unsafe_call()?;
    let entry = Entry::new(format_args!("{size} bytes of memory on device {}", context.device));
    let mut space = SPACE.lock();
    *address = space.carve(context.device, Some(context), size)?;
    space.add_region(
        *address,
        size,
        context.device,
        Some(context),
        RegionKind::Device { ticket: None },
        entry,
    );
    Ok(())
}

pub fn allocate_rows(
    address: Out<CUdeviceptr>,
    pitch: Out<usize>,
    width: usize,
    height: usize,
    element: c_uint,
) -> Outcome {
    let pitch = required(pitch)?;
    valid(matches!(element, 4 | 8 | 16))?;
    let padded = width.checked_next_multiple_of(PITCH_ALIGNMENT).ok_or(CUDA_ERROR_OUT_OF_MEMORY)?;
    allocate(address, padded.saturating_mul(height)).map(|()| *pitch = padded)
}

pub fn free(address: CUdeviceptr) -> Outcome {
    capture::check_unsafe_call()?;
    if address == 0 {
        return Ok(());
    }
    let is_freeable = |region: &Region| {
        region.pool.is_some() || matches!(region.kind, RegionKind::Device { .. } | RegionKind::Managed { .. })
    };
    release(address, is_freeable).map_err(|code| match Context::current() {
        Err(CUDA_ERROR_CONTEXT_IS_DESTROYED) => CUDA_ERROR_CONTEXT_IS_DESTROYED,
        _ => code,
    })
}

/// Waits for queued work, as the real calls do, and removes the region that starts at `address`.
pub(super) fn release(address: CUdeviceptr, is_right_kind: fn(&Region) -> bool) -> Outcome {
    stream::finish_everything();
    let mut space = SPACE.lock();
    let region = required(space.regions.get_mut(&address).filter(|region| is_right_kind(region)))?;
    region.context.map_or(Ok(()), Context::check)?;
    region.mark_freed()?;
    space.remove(address);
    Ok(())
}

pub fn info(free: Out<usize>, total: Out<usize>) -> Outcome {
    store(free, (machine()?.memory - used_bytes(Context::current()?.device)) as usize);
    store(total, machine()?.memory as usize);
    Ok(())
}

/// The functions from before CUDA 3.2 find no context of their kind.
pub fn allocate_32_bit(_: *mut CUdeviceptr_v1, _: c_uint) -> Outcome {
    Err(CUDA_ERROR_INVALID_CONTEXT)
}

pub fn free_32_bit(_: CUdeviceptr_v1) -> Outcome {
    Err(CUDA_ERROR_INVALID_CONTEXT)
}
