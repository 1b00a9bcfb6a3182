//! The unified address space: which addresses CUDA knows, and what lies behind them.
//!
//! Device addresses are reserved with no access, so that the CPU faults on them.

pub mod allocate;
pub mod attributes;
pub mod dmabuf;
mod hold;
mod pages;
mod physical;
mod place;
pub mod virtual_memory;

use std::collections::BTreeMap;
use std::sync::Arc;

use gpushim_sys::cuda::*;
use parking_lot::Mutex;

use self::pages::Pages;
use self::physical::{Extent, Physical};
pub use self::place::Place;
use crate::context::Context;
use crate::{Outcome, required, valid};

/// The granularity of device memory.
const GPU_PAGE: usize = 2 << 20;

static SPACE: Mutex<Space> =
    Mutex::new(Space { regions: BTreeMap::new(), windows: BTreeMap::new(), reservations: BTreeMap::new() });

struct Space {
    /// Allocations, as the caller asked for them.
    regions: BTreeMap<u64, Region>,
    /// Device addresses with memory behind them. Small allocations share a window.
    windows: BTreeMap<u64, Window>,
    /// Device addresses, with or without memory.
    reservations: BTreeMap<u64, Pages>,
}

struct Region {
    size: usize,
    device: CUdevice,
    kind: RegionKind,
}

enum RegionKind {
    Device {
        context: Context,
        sync_memops: bool,
    },
    /// From `cuMemMap`.
    Segment {
        accessible: bool,
    },
    /// `pages` is `None` for the caller's own, registered memory.
    Pinned {
        context: Context,
        pages: Option<Pages>,
    },
}

struct Window {
    physical: Arc<Physical>,
    /// For `cuMemAlloc`: the context that takes small allocations from it, and how much is taken.
    shared: Option<(Context, usize)>,
}

/// The entry whose range holds `address`.
fn containing<T>(map: &BTreeMap<u64, T>, address: u64, size: fn(&T) -> usize) -> Option<(u64, &T)> {
    let (&base, value) = map.range(..=address).next_back()?;
    (address - base < size(value) as u64).then_some((base, value))
}

impl Region {
    fn context(&self) -> Option<Context> {
        match self.kind {
            RegionKind::Device { context, .. } | RegionKind::Pinned { context, .. } => Some(context),
            RegionKind::Segment { .. } => None,
        }
    }
}

impl Space {
    fn region(&self, address: u64) -> Option<(u64, &Region)> {
        containing(&self.regions, address, |region| region.size)
    }

    fn window(&self, address: u64) -> Option<(u64, &Window)> {
        containing(&self.windows, address, |window| window.physical.size())
    }

    fn reservation(&self, address: u64) -> Option<(u64, &Pages)> {
        containing(&self.reservations, address, Pages::size)
    }

    fn overlaps_region(&self, address: u64, size: usize) -> bool {
        self.region(address).is_some()
            || self.regions.range(address..address.saturating_add(size as u64)).next().is_some()
    }

    /// The memory behind a range of device addresses, whether or not all of it is allocated.
    fn extents(&self, mut address: u64, size: usize) -> Outcome<Vec<Extent>> {
        let end = required(address.checked_add(size as u64))?;
        let mut extents = Vec::new();
        while address < end {
            let (base, window) = required(self.window(address))?;
            let is_segment = |accessible| matches!(self.region(base), Some((_, Region { kind: RegionKind::Segment { accessible: is }, .. })) if *is == accessible);
            valid(!is_segment(false) && (extents.is_empty() || is_segment(true)))?;
            let offset = (address - base) as usize;
            let len = (window.physical.size() - offset).min((end - address) as usize);
            extents.push(Extent { physical: Arc::clone(&window.physical), offset, len });
            address += len as u64;
        }
        Ok(extents)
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

pub fn end_context(context: Context) {
    let mut space = SPACE.lock();
    let owned = space.regions.iter().filter(|(_, region)| region.context() == Some(context));
    for address in owned.map(|(address, _)| *address).collect::<Vec<_>>() {
        space.remove(address);
    }
}

/// Device allocations, pinned allocations and registrations that exist now.
pub fn census() -> [usize; 3] {
    let mut counts = [0; 3];
    for region in SPACE.lock().regions.values() {
        counts[match region.kind {
            RegionKind::Device { .. } | RegionKind::Segment { .. } => 0,
            RegionKind::Pinned { pages: Some(_), .. } => 1,
            RegionKind::Pinned { pages: None, .. } => 2,
        }] += 1;
    }
    counts
}
