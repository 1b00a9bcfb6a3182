//! The unified address space: which addresses CUDA knows, and what lies behind them.
//!
//! Device addresses are reserved with no access, so that the CPU faults on them.

pub mod allocate;
mod arena;
pub mod attributes;
pub mod dmabuf;
pub mod files;
pub mod handles;
mod hold;
pub mod host;
pub mod ipc;
mod pages;
mod physical;
mod place;
pub mod virtual_memory;

use std::collections::BTreeMap;
use std::sync::Arc;

use gpushim_sim_control::Mutex;
use gpushim_sys::cuda::*;

use self::handles::Allocation;
use self::pages::Pages;
use self::physical::{Extent, Physical};
pub use self::place::Place;
use self::virtual_memory::Access;
use crate::context::Context;
use crate::leaks::Entry;
use crate::{Outcome, required, valid};

/// The granularity of device memory.
const GPU_PAGE: usize = 2 << 20;

static SPACE: Mutex<Space> = Mutex::new(Space {
    regions: BTreeMap::new(),
    windows: BTreeMap::new(),
    reservations: BTreeMap::new(),
    last_buffer_id: 0,
});

struct Space {
    /// Allocations, as the caller asked for them.
    regions: BTreeMap<u64, Region>,
    /// Device addresses with memory behind them. Small allocations share a window.
    windows: BTreeMap<u64, Window>,
    /// Device addresses, with or without memory.
    reservations: BTreeMap<u64, Reservation>,
    last_buffer_id: u64,
}

struct Region {
    size: usize,
    device: CUdevice,
    /// The context whose end frees it. Segments have none.
    context: Option<Context>,
    buffer_id: u64,
    sync_memops: bool,
    kind: RegionKind,
    _entry: Entry,
}

enum RegionKind {
    /// From `cuMemAlloc`.
    Device { ticket: Option<ipc::Ticket> },
    /// From `cuIpcOpenMemHandle`.
    Imported { opens: usize },
    /// From `cuMemMap`.
    Segment { allocation: Allocation, access: Access },
    /// `pages` is `None` for the caller's own, registered memory.
    Pinned { pages: Option<Pages>, flags: u32 },
}

struct Window {
    physical: Arc<Physical>,
    tenancy: Tenancy,
}

/// Which further allocations may come to lie in a window.
#[derive(PartialEq, Eq)]
enum Tenancy {
    Sole,
    /// A context's small ones, after the bytes that are taken.
    Packed(Context, usize),
    /// Those that a context imports from this window of another process.
    Imported(Context, ipc::Identity),
}

struct Reservation {
    pages: Pages,
    /// Present if the caller made it, with `cuMemAddressReserve`.
    entry: Option<Entry>,
}

/// What is to be done with a range.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read,
    Write,
    /// Handed to another device or process, which needs no access here.
    Export,
}

fn whole_pages(size: usize) -> Outcome {
    valid(size > 0 && size.is_multiple_of(GPU_PAGE))
}

/// The entry whose range holds `address`.
fn containing<T>(map: &BTreeMap<u64, T>, address: u64, size: fn(&T) -> usize) -> Option<(u64, &T)> {
    let (&base, value) = map.range(..=address).next_back()?;
    (address - base < size(value) as u64).then_some((base, value))
}

impl Space {
    fn region(&self, address: u64) -> Option<(u64, &Region)> {
        containing(&self.regions, address, |region| region.size)
    }

    fn region_mut(&mut self, address: u64) -> Outcome<&mut Region> {
        let (base, _) = required(self.region(address))?;
        required(self.regions.get_mut(&base))
    }

    fn window(&self, address: u64) -> Option<(u64, &Window)> {
        containing(&self.windows, address, |window| window.physical.size())
    }

    fn reservation(&self, address: u64) -> Option<(u64, &Reservation)> {
        containing(&self.reservations, address, |reservation| reservation.pages.size())
    }

    /// The regions that have bytes in a range.
    fn regions_in(&self, address: u64, size: usize) -> impl Iterator<Item = (&u64, &Region)> {
        let first = self.region(address).map_or(address, |(base, _)| base);
        self.regions.range(first..address.saturating_add(size as u64))
    }

    fn overlaps_region(&self, address: u64, size: usize) -> bool {
        self.regions_in(address, size).next().is_some()
    }

    /// The memory behind a range of device addresses, whether or not all of it is allocated.
    fn extents(&self, mut address: u64, size: usize, purpose: Use) -> Outcome<Vec<Extent>> {
        let end = required(address.checked_add(size as u64))?;
        let mut extents = Vec::new();
        while address < end {
            let (base, window) = required(self.window(address))?;
            let offset = (address - base) as usize;
            let len = (window.physical.size() - offset).min((end - address) as usize);
            valid(match self.regions.get(&base) {
                Some(Region { kind: RegionKind::Segment { access, .. }, .. }) => access.allows(purpose),
                // Only segments may be crossed.
                _ => len == size,
            })?;
            extents.push(Extent { physical: Arc::clone(&window.physical), offset, len });
            address += len as u64;
        }
        Ok(extents)
    }

    /// Finds addresses for some memory, and returns the first.
    fn add_window(&mut self, physical: Arc<Physical>, tenancy: Tenancy) -> Outcome<u64> {
        let pages = Pages::inaccessible(physical.size(), GPU_PAGE)?;
        let base = pages.start();
        self.reservations.insert(base, Reservation { pages, entry: None });
        self.windows.insert(base, Window { physical, tenancy });
        Ok(base)
    }

    fn add_region(
        &mut self,
        address: u64,
        size: usize,
        device: CUdevice,
        context: Option<Context>,
        kind: RegionKind,
        entry: Entry,
    ) {
        self.last_buffer_id += 1;
        let buffer_id = self.last_buffer_id;
        self.regions.insert(
            address,
            Region { size, device, context, buffer_id, sync_memops: false, kind, _entry: entry },
        );
    }

    /// Removes an allocation, and its window once that is empty.
    fn remove(&mut self, address: u64) {
        self.regions.remove(&address);
        if let Some((base, window)) = self.window(address)
            && !self.overlaps_region(base, window.physical.size())
        {
            self.windows.remove(&base);
            self.reservations.remove(&base);
        }
    }
}

/// Waits for queued work, as the real calls do, and removes the region that starts at `address`.
fn release(address: u64, is_right_kind: fn(&RegionKind) -> bool) -> Outcome {
    crate::stream::finish_everything()?;
    let mut space = SPACE.lock();
    required(space.regions.get(&address).filter(|region| is_right_kind(&region.kind)))?;
    space.remove(address);
    Ok(())
}

pub fn end_context(context: Context) {
    let mut space = SPACE.lock();
    let owned = space.regions.iter().filter(|(_, region)| region.context == Some(context));
    for address in owned.map(|(address, _)| *address).collect::<Vec<_>>() {
        space.remove(address);
    }
}

/// How many ranges of a kind exist now; `None` if there is no such kind.
pub fn census(kind: &str) -> Option<usize> {
    let is_counted: fn(&RegionKind) -> bool = match kind {
        "device" => |kind| matches!(kind, RegionKind::Device { .. } | RegionKind::Segment { .. }),
        "imported" => |kind| matches!(kind, RegionKind::Imported { .. }),
        "pinned" => |kind| matches!(kind, RegionKind::Pinned { pages: Some(_), .. }),
        "registered" => |kind| matches!(kind, RegionKind::Pinned { pages: None, .. }),
        _ => return None,
    };
    Some(SPACE.lock().regions.values().filter(|region| is_counted(&region.kind)).count())
}
