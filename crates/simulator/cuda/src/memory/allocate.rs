//! `cuMemAlloc` and `cuMemFree`.

use gpushim_sys::cuda::*;

use super::physical::Physical;
use super::{GPU_PAGE, RegionKind, SPACE, Space, Tenancy, arena, release};
use crate::context::Context;
use crate::dispatch::machine;
use crate::leaks::Entry;
use crate::{Out, Outcome, required, valid};

/// Like the real driver, pack small allocations into one page at this alignment.
const ALIGNMENT: usize = 512;

impl Space {
    fn carve(&mut self, context: Context, size: usize) -> Outcome<u64> {
        let rounded = |unit| size.checked_next_multiple_of(unit).ok_or(CUDA_ERROR_OUT_OF_MEMORY);
        let (needed, small) = (rounded(ALIGNMENT)?, size <= GPU_PAGE / 2);
        for (base, window) in &mut self.windows {
            if let Tenancy::Packed(owner, taken) = &mut window.tenancy
                && small
                && *owner == context
                && *taken + needed <= GPU_PAGE
            {
                *taken += needed;
                return Ok(base + (*taken - needed) as u64);
            }
        }
        let physical = Physical::allocate(context.device, rounded(GPU_PAGE)?, true)?;
        self.add_window(physical, if small { Tenancy::Packed(context, needed) } else { Tenancy::Sole })
    }
}

pub fn device(address: Out<CUdeviceptr>, size: usize) -> Outcome {
    let (context, address) = (Context::current()?, required(address)?);
    valid(size > 0)?;
    let entry = Entry::new(format_args!("{size} bytes of memory on device {}", context.device));
    let mut space = SPACE.lock();
    *address = space.carve(context, size)?;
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

pub fn free(address: CUdeviceptr) -> Outcome {
    if address == 0 {
        return Ok(());
    }
    release(address, |kind| matches!(kind, RegionKind::Device { .. })).map_err(
        |code| match Context::current() {
            Err(CUDA_ERROR_CONTEXT_IS_DESTROYED) => CUDA_ERROR_CONTEXT_IS_DESTROYED,
            _ => code,
        },
    )
}

pub fn info(free: Out<usize>, total: Out<usize>) -> Outcome {
    let device = Context::current()?.device;
    for (variable, value) in [(free, arena::free_bytes(device)?), (total, machine()?.memory)] {
        if let Some(variable) = variable {
            *variable = value as usize;
        }
    }
    Ok(())
}
