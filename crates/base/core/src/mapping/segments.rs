//! What lies in a range of device addresses: segments of physical memory, and the allocations in each.

use std::ops::Range;

use crate::cuda::{Allocation, Context, Device, DeviceRange, MemoryKind, Stream, pointer};
use crate::os::page_size;
use crate::{Result, bail};

const ALIGNMENT_OF_ALLOCATIONS: usize = 256;

/// A range's share of what one `cuMemMap` has mapped, or the driver itself for allocations.
#[derive(Debug)]
pub(super) struct Segment {
    /// Where the whole segment starts.
    pub(super) start: u64,
    pub(super) pages: Range<u64>,
    /// The allocations that have bytes in the pages. There is at least one.
    pub(super) occupants: Vec<Occupant>,
    /// Whether the driver may give a freed occupant's place to a new allocation.
    pub(super) is_reused: bool,
    first: Allocation,
}

/// An allocation, by the address that frees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Occupant {
    pub(super) address: u64,
    id: u64,
}

impl Occupant {
    /// A driver that does not answer, as at exit, has freed nothing.
    pub(super) fn is_freed(&self) -> bool {
        pointer::buffer_id(self.address).is_ok_and(|id| id != self.id)
    }
}

impl Segment {
    /// The segments that make up `pages`, which are whole ones of the size `page`.
    pub(super) fn all_in(pages: Range<u64>, page: usize) -> Result<Vec<Self>> {
        let (mut segments, mut next, page) = (Vec::<Self>::new(), pages.start, page as u64);
        loop {
            let covered = segments.last().map_or(pages.start, |last| last.pages.end);
            let Some((address, allocation)) = first_in(next..(covered + page).min(pages.end))? else {
                if covered < pages.end {
                    bail!(OutOfRange, "the device memory ends at {covered:#x}");
                }
                return Ok(segments);
            };
            let allocated = allocation.start..allocation.end;
            let whole = pointer::segment_at(address)?.unwrap_or(allocated.clone());
            let is_reused = !allocation.is_mapped_in_segments(address)?;
            let occupant = Occupant {
                address: if is_reused { allocated.start } else { whole.start },
                id: pointer::buffer_id(address)?,
            };
            match segments.last_mut().filter(|_| address < covered) {
                Some(last) => last.occupants.push(occupant),
                None => {
                    let pages = covered..whole.end.next_multiple_of(page).min(pages.end);
                    let (start, occupants) = (whole.start, vec![occupant]);
                    segments.push(Self { start, pages, occupants, is_reused, first: allocation });
                }
            }
            next = allocated.end.min(whole.end).next_multiple_of(ALIGNMENT_OF_ALLOCATIONS as u64);
        }
    }

    pub(super) fn first_allocation(&self) -> u64 {
        self.occupants[0].address.max(self.pages.start)
    }

    pub(super) fn device(&self) -> Device {
        self.first.device
    }

    /// For memory that no context owns, this may create the primary one.
    pub(super) fn context(&self) -> Result<Context> {
        self.first.context(Stream::DEFAULT)
    }

    /// A range that ends with the pages, and that the driver exports. It takes none that starts in a gap between allocations,
    /// or inside a pool's segment.
    pub(super) fn exportable(&self, context: Context) -> DeviceRange<'_> {
        let is_pooled = self.is_reused && self.first.owner.is_none();
        let first = if is_pooled { self.start } else { self.first_allocation() };
        let start = first - first % page_size() as u64;
        DeviceRange::inside(start..self.pages.end, MemoryKind::Device, self.device(), context)
    }
}

/// The first address in `range` that is allocated device memory. Callers round ranges outwards to pages, so a small
/// allocation may start anywhere in one.
pub(super) fn first_in(range: Range<u64>) -> Result<Option<(u64, Allocation)>> {
    for address in range.step_by(ALIGNMENT_OF_ALLOCATIONS) {
        if let Some(allocation @ Allocation { kind: MemoryKind::Device, .. }) =
            Allocation::containing(address)?
        {
            return Ok(Some((address, allocation)));
        }
    }
    Ok(None)
}
