//! Deciding whether a copy's memory and stream are such that the engine gives exactly the driver's result.

use gpushim_sys::cuda::*;

use super::arguments::{Declared, End, Region};
use super::reason::Reason;
use crate::gpu::context::Context;
use crate::gpu::pointer::Allocation;
use crate::gpu::range::check_bounds;
use crate::gpu::transfer::{Block, Layout, Rows};
use crate::gpu::{Device, Direction, MemoryKind, host_memory};

/// Each block takes a driver call, and each row a `memcpy`. Smaller ones on average cost more than is gained.
const SMALLEST_BLOCK: usize = 64 << 10;
const NARROWEST_ROW: usize = 256;

/// The layout of a copy that is wholly between pageable memory and device memory of the current `context`.
pub(super) fn lay_out(
    regions: &[Region],
    len: usize,
    context: Context,
) -> Result<(Direction, Layout), Reason> {
    let direction = match MemoryKind::at(regions[0].from.base)? {
        MemoryKind::Pageable => Direction::ToDevice,
        _ => Direction::FromDevice,
    };
    let device = Device::current()?.ok_or(Reason::OtherContext)?;
    let mut layout = Layout::default();
    let mut blocks_left = (len / SMALLEST_BLOCK).max(1);
    for region in regions.iter().map(Region::simplified) {
        let (on_device, on_host) = direction.order(&region.to, &region.from);
        check_host(&region, on_host)?;
        check_device(&region, on_device, context, device)?;
        blocks_left = blocks_left.checked_sub(region.depth).ok_or(Reason::Fragmented)?;
        if region.height > 1 && region.width < NARROWEST_ROW {
            return Err(Reason::Fragmented);
        }
        for layer in 0..region.depth {
            let rows = |end: &End| Rows {
                start: end.base + (end.offset + layer * end.layer_pitch) as u64,
                pitch: end.row_pitch,
            };
            layout.push(Block {
                host: rows(on_host),
                device: rows(on_device),
                width: region.width,
                height: region.height,
            });
        }
    }
    // Such a GPU needs no staging, and its driver does not block.
    for attribute in
        [CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES, CU_DEVICE_ATTRIBUTE_INTEGRATED]
    {
        if device.attribute(attribute)? != 0 {
            return Err(Reason::SharedMemory);
        }
    }
    Ok((direction, layout))
}

fn check_host(region: &Region, end: &End) -> Result<(), Reason> {
    let span = region.span(end).ok_or(Reason::Unusual)?;
    for distance in [0, end.offset, span - 1] {
        if Allocation::containing(end.base + distance as u64)?.is_some() {
            return Err(Reason::OtherMemory);
        }
    }
    let is_host_memory = end.declared != Declared::Device && host_memory::check(end.base, span).is_ok();
    is_host_memory.then_some(()).ok_or(Reason::Unusual)
}

fn check_device(region: &Region, end: &End, context: Context, device: Device) -> Result<(), Reason> {
    let allocation =
        Allocation::containing(end.base)?.filter(|allocation| allocation.kind == MemoryKind::Device);
    let allocation = allocation.ok_or(Reason::OtherMemory)?;
    if allocation.device != device || allocation.owner.is_some_and(|owner| owner != context) {
        return Err(Reason::OtherContext);
    }
    let is_inside = region
        .span(end)
        .is_some_and(|span| check_bounds(&allocation, end.base, span, || Ok(context)).is_ok());
    (is_inside && end.declared != Declared::Host).then_some(()).ok_or(Reason::Unusual)
}
