//! The unified address space: which addresses CUDA knows, and what lies behind them.
//!
//! Device addresses are reserved with no access, so that the CPU faults on them.

use std::collections::BTreeMap;
use std::sync::Arc;

use gpushim_sim_control::Mutex;
use gpushim_sys::cuda::*;

use super::allocation::{Access, Allocation, Use};
use super::hints::Hints;
use super::pages::Pages;
use super::physical::{Extent, Physical};
use super::pool::Pool;
use super::ticket::{Identity, Ticket};
use crate::context::Context;
use crate::leaks::Entry;
use crate::outcome::{Outcome, required, valid};
use crate::process::is_initialised;

/// Like the real driver, pack small allocations into one page at this alignment.
const ALIGNMENT: usize = 512;

/// The granularity of device memory.
pub const GPU_PAGE: usize = 2 << 20;

pub static SPACE: Mutex<Space> = Mutex::new(Space {
    regions: BTreeMap::new(),
    windows: BTreeMap::new(),
    reservations: BTreeMap::new(),
    last_buffer_id: 0,
});

pub struct Space {
    /// Allocations, as the caller asked for them.
    pub regions: BTreeMap<u64, Region>,
    /// Device addresses with memory behind them. Small allocations share a window.
    pub windows: BTreeMap<u64, Window>,
    /// Device addresses, with or without memory.
    pub reservations: BTreeMap<u64, Reservation>,
    last_buffer_id: u64,
}

pub struct Region {
    pub size: usize,
    pub device: CUdevice,
    /// The context whose end frees it. Segments and memory from pools have none.
    pub context: Option<Context>,
    pub buffer_id: u64,
    pub sync_memops: bool,
    /// It has been freed in stream order, and remains until the stream gets that far.
    pub is_freed: bool,
    pub kind: RegionKind,
    pub pool: Option<Arc<Pool>>,
    _entry: Entry,
}

pub enum RegionKind {
    /// From `cuMemAlloc`.
    Device { ticket: Option<Ticket> },
    /// Device memory from a pool.
    Pooled,
    /// From `cuMemAllocManaged` or a pool. It never leaves the host.
    Managed { _pages: Pages, hints: Hints },
    /// From `cuIpcOpenMemHandle`.
    Imported { opens: usize },
    /// From `cuMemMap`.
    Segment { allocation: Allocation, access: Access },
    /// `pages` is `None` for the caller's own, registered memory.
    Pinned { pages: Option<Pages>, flags: u32 },
}

pub struct Window {
    pub physical: Arc<Physical>,
    pub tenancy: Tenancy,
}

/// Which further allocations may come to lie in a window.
#[derive(PartialEq, Eq)]
pub enum Tenancy {
    Sole,
    /// The small ones of a context, or of pools, after the bytes that are taken.
    Packed(Option<Context>, usize),
    /// Those that a context imports from this window of another process.
    Imported(Context, Identity),
}

pub struct Reservation {
    pub pages: Pages,
    /// Present if the caller made it, with `cuMemAddressReserve`.
    pub entry: Option<Entry>,
}

pub fn whole_pages(size: usize) -> Outcome {
    valid(size > 0 && size.is_multiple_of(GPU_PAGE))
}

/// The entry whose range holds `address`.
fn containing<T>(map: &BTreeMap<u64, T>, address: u64, size: fn(&T) -> usize) -> Option<(u64, &T)> {
    let (&base, value) = map.range(..=address).next_back()?;
    (address - base < size(value) as u64).then_some((base, value))
}

impl Region {
    /// Gives its bytes back to its pool, if it has one. It fails the second time.
    pub fn mark_freed(&mut self) -> Outcome {
        valid(!std::mem::replace(&mut self.is_freed, true))?;
        if let Some(pool) = &self.pool {
            pool.count(-(self.size as i64));
        }
        Ok(())
    }
}

impl Space {
    pub fn region(&self, address: u64) -> Option<(u64, &Region)> {
        containing(&self.regions, address, |region| region.size)
    }

    pub fn region_mut(&mut self, address: u64) -> Outcome<&mut Region> {
        let (base, _) = required(self.region(address))?;
        required(self.regions.get_mut(&base))
    }

    pub fn window(&self, address: u64) -> Option<(u64, &Window)> {
        containing(&self.windows, address, |window| window.physical.size())
    }

    pub fn reservation(&self, address: u64) -> Option<(u64, &Reservation)> {
        containing(&self.reservations, address, |reservation| reservation.pages.size())
    }

    /// The regions that have bytes in a range.
    pub fn regions_in(&self, address: u64, size: usize) -> impl Iterator<Item = (&u64, &Region)> {
        let first = self.region(address).map_or(address, |(base, _)| base);
        self.regions.range(first..address.saturating_add(size as u64))
    }

    pub fn overlaps_region(&self, address: u64, size: usize) -> bool {
        self.regions_in(address, size).next().is_some()
    }

    pub fn is_pooled(&self, address: u64, size: usize) -> bool {
        self.regions_in(address, size).any(|(_, region)| matches!(region.kind, RegionKind::Pooled))
    }

    /// The memory behind a range of device addresses, whether or not all of it is allocated.
    pub fn extents(&self, mut address: u64, size: usize, purpose: Use) -> Outcome<Vec<Extent>> {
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
    pub fn add_window(&mut self, physical: Arc<Physical>, tenancy: Tenancy) -> Outcome<u64> {
        let pages = Pages::inaccessible(physical.size(), GPU_PAGE)?;
        let base = pages.start();
        self.reservations.insert(base, Reservation { pages, entry: None });
        self.windows.insert(base, Window { physical, tenancy });
        Ok(base)
    }

    /// Finds device memory for an allocation. That of a pool has no context, and is not RDMA-capable.
    pub fn carve(&mut self, device: CUdevice, context: Option<Context>, size: usize) -> Outcome<u64> {
        let rounded = |unit| size.checked_next_multiple_of(unit).ok_or(CUDA_ERROR_OUT_OF_MEMORY);
        let (needed, small) = (rounded(ALIGNMENT)?, size <= GPU_PAGE / 2);
        for (base, window) in &mut self.windows {
            if let Tenancy::Packed(owner, taken) = &mut window.tenancy
                && small
                && (*owner, window.physical.device) == (context, device)
                && *taken + needed <= GPU_PAGE
            {
                *taken += needed;
                return Ok(base + (*taken - needed) as u64);
            }
        }
        let physical = Physical::allocate(device, rounded(GPU_PAGE)?, context.is_some())?;
        self.add_window(physical, if small { Tenancy::Packed(context, needed) } else { Tenancy::Sole })
    }

    pub fn add_region(
        &mut self,
        address: u64,
        size: usize,
        device: CUdevice,
        context: Option<Context>,
        kind: RegionKind,
        entry: Entry,
    ) {
        self.last_buffer_id += 1;
        let (buffer_id, sync_memops) = (self.last_buffer_id, matches!(kind, RegionKind::Managed { .. }));
        self.regions.insert(
            address,
            Region {
                size,
                device,
                context,
                buffer_id,
                sync_memops,
                is_freed: false,
                kind,
                pool: None,
                _entry: entry,
            },
        );
    }

    /// Ends a free in stream order, unless the end of a context has come first.
    pub fn remove_if_freed(&mut self, address: u64) {
        if self.regions.get(&address).is_some_and(|region| region.is_freed) {
            self.remove(address);
        }
    }

    /// Removes an allocation, and its window once that is empty.
    pub fn remove(&mut self, address: u64) {
        self.regions.remove(&address);
        if let Some((base, window)) = self.window(address)
            && !self.overlaps_region(base, window.physical.size())
        {
            self.windows.remove(&base);
            self.reservations.remove(&base);
        }
    }
}

pub fn end_context(context: Context) {
    let mut space = SPACE.lock();
    let owned = space.regions.iter().filter(|(_, region)| region.context == Some(context));
    for address in owned.map(|(address, _)| *address).collect::<Vec<_>>() {
        space.remove(address);
    }
}

/// How many ranges of a kind exist now; `None` if there is no such kind.
pub fn count(kind: &str) -> Option<usize> {
    let is_counted: fn(&RegionKind) -> bool = match kind {
        "device" => {
            |kind| matches!(kind, RegionKind::Device { .. } | RegionKind::Segment { .. } | RegionKind::Pooled)
        }
        "managed" => |kind| matches!(kind, RegionKind::Managed { .. }),
        "imported" => |kind| matches!(kind, RegionKind::Imported { .. }),
        "pinned" => |kind| matches!(kind, RegionKind::Pinned { pages: Some(_), .. }),
        "registered" => |kind| matches!(kind, RegionKind::Pinned { pages: None, .. }),
        _ => return None,
    };
    if !is_initialised() {
        return Some(0);
    }
    Some(SPACE.lock().regions.values().filter(|region| is_counted(&region.kind)).count())
}
