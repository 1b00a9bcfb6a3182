//! Deciding whether a copy's memory and stream are such that the engine gives exactly the driver's result.

use super::Declared;
use super::arguments::{End, Region};
use super::reason::Reason;
use crate::Direction;
use crate::cuda::{Allocation, Context, Device, MemoryKind, Rows, Stream};
use crate::os::host_memory;
use crate::transfer::{Block, Layout, Obstacle, plan};

/// Which way a copy goes, if one of its ends is pageable. This is all that a copy of pinned or device memory pays.
pub(super) fn direction_of(region: &Region) -> Result<Direction, Reason> {
    match MemoryKind::at(region.from.base)? {
        MemoryKind::Pageable => Ok(Direction::ToDevice),
        MemoryKind::Device if MemoryKind::at(region.to.base)? == MemoryKind::Pageable => {
            Ok(Direction::FromDevice)
        }
        _ => Err(Obstacle::OtherMemory.into()),
    }
}

/// The layout of a copy that is wholly between pageable memory and device memory of the current `context`.
pub(super) fn lay_out(
    regions: &[Region],
    direction: Direction,
    len: usize,
    (context, device): (Context, Device),
) -> Result<Layout, Reason> {
    let (mut layout, mut blocks) = (Layout::default(), 0_usize);
    for region in regions.iter().map(Region::simplified) {
        let (on_device, on_host) = direction.order(&region.to, &region.from);
        check_host(&region, on_host)?;
        check_device(&region, on_device, context, device)?;
        let Region { width, height, depth, .. } = region;
        blocks = blocks.saturating_add(depth);
        if plan::is_fragmented(len, blocks, (height > 1).then_some(width)) {
            return Err(Obstacle::Fragmented.into());
        }
        for layer in 0..depth {
            let rows = |end: &End| Rows {
                start: end.base + (end.offset + layer * end.layer_pitch) as u64,
                pitch: end.row_pitch,
            };
            layout.push(Block { outer: rows(on_host), buffer: rows(on_device), width, height });
        }
    }
    // The driver of such a GPU does not block.
    if device.shares_host_memory()? { Err(Reason::SharedMemory) } else { Ok(layout) }
}

fn check_host(region: &Region, end: &End) -> Result<(), Reason> {
    let span = region.span(end).ok_or(Reason::Unusual)?;
    for distance in
        [Some(0), Some(end.offset).filter(|&offset| offset > 0), Some(span - 1)].into_iter().flatten()
    {
        if Allocation::containing(end.base + distance as u64)?.is_some() {
            return Err(Obstacle::OtherMemory.into());
        }
    }
    // Touching the last byte too would have the kernel read around it, out of order, if the source is a mapped file.
    let is_host_memory = end.declared != Declared::Device && host_memory::check(end.base, 1).is_ok();
    is_host_memory.then_some(()).ok_or(Reason::Unusual)
}

fn check_device(region: &Region, end: &End, context: Context, device: Device) -> Result<(), Reason> {
    let allocation =
        Allocation::containing(end.base)?.filter(|allocation| allocation.kind == MemoryKind::Device);
    let allocation = allocation.ok_or(Obstacle::OtherMemory)?;
    if allocation.device != device || allocation.owner.is_some_and(|owner| owner != context) {
        return Err(Reason::OtherContext);
    }
    let is_inside =
        region.span(end).is_some_and(|span| allocation.check_bounds(end.base, span, Stream::DEFAULT).is_ok());
    (is_inside && end.declared != Declared::Host).then_some(()).ok_or(Reason::Unusual)
}
