//! The two routes by which device memory comes into our client, and from there into a view.

use std::os::fd::{AsFd, OwnedFd};

use super::client::Client;
use super::module::Card;
use super::{Object, observer};
use crate::Result;
use crate::cuda::Context;
use crate::mapping::segments::Segment;
use crate::memory::PhysicalMemory;
use crate::os::{Backing, Pages};

/// A descriptor for the segment's memory, if it was created with `cuMemCreate` for that.
pub(super) fn descriptor_of(segment: &Segment) -> Result<Option<OwnedFd>> {
    PhysicalMemory::at(segment.first_allocation())?.map_or(Ok(None), |handle| handle.export())
}

/// This route needs neither a context nor a GPU that exports dma-bufs.
pub(super) fn append_imported(
    cpu: &mut Pages,
    card: Card,
    segment: &Segment,
    memory: OwnedFd,
) -> Result<Object> {
    // `cuMemMap` maps only whole allocations, so the segment starts with its memory.
    let (offset, len) = (segment.pages.start - segment.start, segment.pages.end - segment.pages.start);
    append(cpu, Client::of(card)?.import(memory.as_fd())?, offset, len)
}

/// `objects` gets them one by one, since after a failure they must outlive the view.
pub(super) fn append_observed(
    cpu: &mut Pages,
    card: Card,
    (segment, context): (&Segment, Context),
    objects: &mut Vec<Object>,
) -> Result<()> {
    let (client, range) = (Client::of(card)?, segment.exportable(context));
    let (mut address, mut mapped) = (range.address(), segment.pages.start);
    for piece in observer::pieces_of(range)? {
        let end = address + piece.len;
        if end > mapped {
            // What lies before the first allocation is in the same GPU page, and so in the same object.
            let offset = piece.offset.wrapping_add(mapped).wrapping_sub(address);
            objects.push(append(cpu, client.duplicate(&piece)?, offset, end - mapped)?);
            mapped = end;
        }
        address = end;
    }
    Ok(())
}

fn append(cpu: &mut Pages, object: Object, offset: u64, len: u64) -> Result<Object> {
    cpu.append(Backing::File(object.expose(offset, len)?.as_fd(), 0), len as usize).map(|()| object)
}
