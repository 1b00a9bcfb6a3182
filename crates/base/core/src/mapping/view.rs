//! Device pages that the library has mapped itself, and what becomes of them when their memory is freed.
//!
//! Such a mapping holds its memory. Once every allocation in a segment's pages has been freed, they are revoked: the
//! addresses stay valid and read as zeros, and the memory goes back. The driver layer sees each free. Without it, a free is
//! noticed when the program asks, or pins the same place again.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use gpushim_sys::cuda::{CUDA_SUCCESS, CUresult};

use super::segments::{Occupant, Segment};
use super::window::Object;
use crate::os::{Mutex, Pages, PerProcess, page_size};
use crate::{Result, bail, warn_of};

/// By an occupant's address, and then the view's own.
type Registry = BTreeMap<(u64, usize), Weak<View>>;

static REGISTRY: PerProcess<Mutex<Registry>> = PerProcess::new();
/// How many views exist, so that a program without any pays nothing at a free.
static COUNT: AtomicUsize = AtomicUsize::new(0);
static IS_EVERY_FREE_SEEN: AtomicBool = AtomicBool::new(false);

/// Device pages with addresses for the CPU. Fields drop in order, so the addresses go before the objects behind them.
#[derive(Debug)]
pub(crate) struct View {
    cpu: Pages,
    parts: Mutex<Vec<MappedSegment>>,
    pages: Range<u64>,
    is_partly_revoked: AtomicBool,
    keys: Vec<u64>,
}

/// One segment's pages.
#[derive(Debug)]
struct MappedSegment {
    /// It has no occupants once it has been revoked.
    segment: Segment,
    objects: Vec<Object>,
}

impl View {
    /// `append` puts a segment's pages into the addresses, and lists the window's objects that it has used. A failure leaves
    /// nothing behind.
    pub(super) fn new(
        pages: Range<u64>,
        page: usize,
        append: impl Fn(&mut Pages, &Segment, &mut Vec<Object>) -> Result<()>,
    ) -> Result<Arc<Self>> {
        with_occupants_in(pages.clone()).iter().for_each(|earlier| _ = earlier.has_lost_memory());
        let segments = Segment::all_in(pages.clone(), page)?;
        let (mut parts, mut cpu) =
            (Vec::<MappedSegment>::new(), Pages::reserve((pages.end - pages.start) as usize, page_size())?);
        let keys = segments.iter().flat_map(|segment| &segment.occupants).map(|each| each.address).collect();
        for segment in segments {
            let part = parts.push_mut(MappedSegment { segment, objects: Vec::new() });
            append(&mut cpu, &part.segment, &mut part.objects)?;
        }
        let (parts, is_partly_revoked) = (Mutex::new(parts), false.into());
        let view = Arc::new(Self { cpu, parts, pages, is_partly_revoked, keys });
        let entries = view.keys.iter().map(|&key| ((key, Arc::as_ptr(&view).addr()), Arc::downgrade(&view)));
        REGISTRY.get().with_signals_held(|registry| registry.extend(entries));
        COUNT.fetch_add(1, Relaxed);
        Ok(view)
    }

    /// An intact view of exactly these pages through the window, if there is one.
    pub(super) fn existing(pages: &Range<u64>) -> Option<Arc<Self>> {
        let is_windows = |parts: &mut Vec<MappedSegment>| parts.iter().all(|part| !part.objects.is_empty());
        let suits = |view: &Arc<Self>| view.pages == *pages && view.parts.with_signals_held(is_windows);
        with_occupants_in(pages.clone()).into_iter().filter(suits).find(|view| !view.has_lost_memory())
    }

    pub(super) fn host_address(&self, on_device: u64) -> usize {
        self.cpu.start() + (on_device - self.pages.start) as usize
    }

    /// Fails if any of the `len` bytes at the CPU address `start` has been revoked.
    #[inline]
    pub(super) fn check_intact(&self, start: usize, len: usize) -> Result<()> {
        if self.is_partly_revoked.load(Relaxed) { self.look_for_revoked(start..start + len) } else { Ok(()) }
    }

    #[cold]
    fn look_for_revoked(&self, wanted: Range<usize>) -> Result<()> {
        let is_hit = |MappedSegment { segment: Segment { pages, occupants, .. }, .. }: &MappedSegment| {
            let (start, end) = (self.host_address(pages.start), self.host_address(pages.end));
            occupants.is_empty() && start < wanted.end && wanted.start < end
        };
        if self.parts.with_signals_held(|parts| parts.iter().any(is_hit)) {
            bail!(InvalidArgument, "the memory behind this mapping has been freed");
        }
        Ok(())
    }

    /// Asks the driver whether a part's allocations have all been freed, and revokes it if that matters.
    pub(super) fn has_lost_memory(&self) -> bool {
        let all = |parts: &mut Vec<MappedSegment>| {
            parts.iter().flat_map(|part| part.segment.occupants.clone()).collect()
        };
        let mut freed: Vec<_> = self.parts.with_signals_held(all);
        freed.retain(Occupant::is_freed);
        self.evict(|occupant| freed.binary_search_by_key(&occupant.address, |freed| freed.address).is_ok())
    }

    /// Tells whether any part has no occupant left.
    fn evict(&self, is_freed: impl Fn(&Occupant) -> bool) -> bool {
        let evict_from = |MappedSegment { segment: part, objects }: &mut MappedSegment| {
            // Memory whose place nothing else can get stays for as long as a persistent mapping promises.
            if part.occupants.is_empty() || !part.is_reused && mappings_outlive_frees() {
                return part.occupants.iter().all(&is_freed);
            }
            part.occupants.retain(|occupant| !is_freed(occupant));
            if part.occupants.is_empty() {
                self.is_partly_revoked.store(true, Relaxed);
                let addresses = self.host_address(part.pages.start)..self.host_address(part.pages.end);
                warn_of(self.cpu.blank(addresses).map(|()| objects.clear()), "revoke a mapping");
            }
            part.occupants.is_empty()
        };
        self.parts.with_signals_held(|parts| {
            parts.iter_mut().map(evict_from).fold(false, |any, is_empty| any | is_empty)
        })
    }
}

impl Drop for View {
    fn drop(&mut self) {
        let own = std::ptr::from_mut(self).addr();
        let forget = |all: &mut Registry| self.keys.iter().for_each(|&key| _ = all.remove(&(key, own)));
        REGISTRY.get().with_signals_held(forget);
        COUNT.fetch_sub(1, Relaxed);
    }
}

fn with_occupants_in(addresses: Range<u64>) -> Vec<Arc<View>> {
    if COUNT.load(Relaxed) == 0 {
        return Vec::new();
    }
    let keys = (addresses.start, 0)..(addresses.end, 0);
    let mut found: Vec<_> = REGISTRY
        .get()
        .with_signals_held(|all| all.range(keys).filter_map(|(_, view)| view.upgrade()).collect());
    found.sort_unstable_by_key(Arc::as_ptr);
    found.dedup_by_key(|view| Arc::as_ptr(view));
    found
}

/// Promises that every free will be made through [`while_freeing`].
pub fn expect_every_free() {
    IS_EVERY_FREE_SEEN.store(true, Relaxed);
}

pub(crate) fn mappings_outlive_frees() -> bool {
    !IS_EVERY_FREE_SEEN.load(Relaxed)
}

/// Makes a call that frees the allocations which start in `len` bytes at `address`.
pub fn while_freeing(address: u64, len: usize, free: impl FnOnce() -> CUresult) -> CUresult {
    // The free may wait for a kernel that a mapping feeds. Once it has returned, another thread may pin the same address.
    let addresses = address..address.saturating_add(len as u64);
    let affected = Vec::from_iter(with_occupants_in(addresses.clone()).iter().map(Arc::downgrade));
    let code = free();
    for view in affected.iter().filter(|_| code == CUDA_SUCCESS).filter_map(Weak::upgrade) {
        view.evict(|occupant| addresses.contains(&occupant.address));
    }
    code
}

/// Follows a call that may have ended a context, and its allocations with it.
pub fn revoke_stale_mappings() {
    with_occupants_in(0..u64::MAX).iter().for_each(|view| _ = view.has_lost_memory());
}
