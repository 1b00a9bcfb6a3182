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

use super::segments::{Segment, Tenant};
use super::window::Object;
use crate::error::{Result, bail};
use crate::gpu::view::View;
use crate::sync::{Mutex, PerProcess};

/// By a tenant's address, and then the value's own.
type Registry = BTreeMap<(u64, usize), Weak<Viewed>>;

static REGISTRY: PerProcess<Mutex<Registry>> = PerProcess::new();
/// How many values exist, so that a program without any pays nothing at a free.
static COUNT: AtomicUsize = AtomicUsize::new(0);
static IS_EVERY_FREE_SEEN: AtomicBool = AtomicBool::new(false);

/// Fields drop in order, so the addresses go before the objects behind them.
#[derive(Debug)]
pub(in crate::gpu) struct Viewed {
    view: View,
    parts: Mutex<Vec<Part>>,
    start: u64,
    is_partly_revoked: AtomicBool,
    keys: Vec<u64>,
}

/// One segment's pages.
#[derive(Debug)]
struct Part {
    pages: Range<u64>,
    /// Empty once it has been revoked.
    tenants: Vec<Tenant>,
    is_reused: bool,
    objects: Vec<Object>,
}

impl Viewed {
    /// `append` puts a segment's pages into the view, and lists the window's objects that it has used. A failure leaves
    /// nothing behind.
    pub(super) fn new(
        pages: Range<u64>,
        page: usize,
        append: impl Fn(&mut View, &Segment, &mut Vec<Object>) -> Result<()>,
    ) -> Result<Arc<Self>> {
        with_tenants_in(pages.clone()).iter().for_each(|earlier| _ = earlier.has_lost_memory());
        let segments = Segment::all_in(pages.clone(), page)?;
        let (mut parts, mut view) = (Vec::new(), View::reserve((pages.end - pages.start) as usize)?);
        for segment in &segments {
            let Segment { pages, tenants, is_reused, .. } = segment;
            let part = Part {
                pages: pages.clone(),
                tenants: tenants.clone(),
                is_reused: *is_reused,
                objects: Vec::new(),
            };
            append(&mut view, segment, &mut parts.push_mut(part).objects)?;
        }
        let keys =
            segments.iter().flat_map(|segment| &segment.tenants).map(|tenant| tenant.address).collect();
        let viewed = Arc::new(Self {
            view,
            parts: Mutex::new(parts),
            start: pages.start,
            is_partly_revoked: false.into(),
            keys,
        });
        let entries =
            viewed.keys.iter().map(|&key| ((key, Arc::as_ptr(&viewed).addr()), Arc::downgrade(&viewed)));
        REGISTRY.get().with_signals_held(|registry| registry.extend(entries));
        COUNT.fetch_add(1, Relaxed);
        Ok(viewed)
    }

    pub(super) fn host_address(&self, on_device: u64) -> usize {
        self.view.start() + (on_device - self.start) as usize
    }

    /// Fails if any of the `len` bytes at the CPU address `start` has been revoked.
    #[inline]
    pub(super) fn check_intact(&self, start: usize, len: usize) -> Result<()> {
        if self.is_partly_revoked.load(Relaxed) { self.look_for_revoked(start..start + len) } else { Ok(()) }
    }

    #[cold]
    fn look_for_revoked(&self, wanted: Range<usize>) -> Result<()> {
        let is_hit = |part: &Part| {
            self.host_address(part.pages.start) < wanted.end
                && wanted.start < self.host_address(part.pages.end)
        };
        if self
            .parts
            .with_signals_held(|parts| parts.iter().any(|part| part.tenants.is_empty() && is_hit(part)))
        {
            bail!(InvalidArgument, "the memory behind this mapping has been freed");
        }
        Ok(())
    }

    /// Asks the driver whether a part's allocations have all been freed, and revokes it if that matters.
    pub(super) fn has_lost_memory(&self) -> bool {
        let tenants = self
            .parts
            .with_signals_held(|parts| Vec::from_iter(parts.iter().flat_map(|part| part.tenants.clone())));
        let freed = Vec::from_iter(tenants.into_iter().filter(Tenant::is_freed));
        self.evict(|tenant| freed.binary_search_by_key(&tenant.address, |freed| freed.address).is_ok())
    }

    /// Tells whether any part has no tenant left.
    fn evict(&self, is_freed: impl Fn(&Tenant) -> bool) -> bool {
        let evict_from = |part: &mut Part| {
            // Memory whose place nothing else can get stays for as long as a persistent mapping promises.
            if part.tenants.is_empty() || !part.is_reused && mappings_outlive_frees() {
                return part.tenants.iter().all(&is_freed);
            }
            part.tenants.retain(|tenant| !is_freed(tenant));
            if part.tenants.is_empty() {
                self.is_partly_revoked.store(true, Relaxed);
                match self.view.blank(self.host_address(part.pages.start)..self.host_address(part.pages.end))
                {
                    Ok(()) => part.objects.clear(),
                    Err(error) => log::warn!("could not revoke a mapping: {error}"),
                }
            }
            part.tenants.is_empty()
        };
        self.parts.with_signals_held(|parts| {
            parts.iter_mut().map(evict_from).fold(false, |any, is_empty| any | is_empty)
        })
    }
}

impl Drop for Viewed {
    fn drop(&mut self) {
        let own = std::ptr::from_mut(self).addr();
        REGISTRY
            .get()
            .with_signals_held(|registry| self.keys.iter().for_each(|&key| _ = registry.remove(&(key, own))));
        COUNT.fetch_sub(1, Relaxed);
    }
}

fn with_tenants_in(addresses: Range<u64>) -> Vec<Arc<Viewed>> {
    if COUNT.load(Relaxed) == 0 {
        return Vec::new();
    }
    let mut found = REGISTRY.get().with_signals_held(|registry| {
        Vec::from_iter(
            registry
                .range((addresses.start, 0)..(addresses.end, 0))
                .filter_map(|(_, viewed)| viewed.upgrade()),
        )
    });
    found.sort_unstable_by_key(Arc::as_ptr);
    found.dedup_by_key(|viewed| Arc::as_ptr(viewed));
    found
}

/// Promises that every free will be made through [`while_freeing`].
pub fn expect_every_free() {
    IS_EVERY_FREE_SEEN.store(true, Relaxed);
}

pub(in crate::gpu) fn mappings_outlive_frees() -> bool {
    !IS_EVERY_FREE_SEEN.load(Relaxed)
}

/// Makes a call that frees the allocations which start in `len` bytes at `address`.
pub fn while_freeing(address: u64, len: usize, free: impl FnOnce() -> CUresult) -> CUresult {
    // The free may wait for a kernel that a mapping feeds. Once it has returned, another thread may pin the same address.
    let addresses = address..address.saturating_add(len as u64);
    let affected = Vec::from_iter(with_tenants_in(addresses.clone()).iter().map(Arc::downgrade));
    let code = free();
    for viewed in affected.iter().filter(|_| code == CUDA_SUCCESS).filter_map(Weak::upgrade) {
        viewed.evict(|tenant| addresses.contains(&tenant.address));
    }
    code
}

/// Follows a call that may have ended a context, and its allocations with it.
pub fn revoke_stale_mappings() {
    with_tenants_in(0..u64::MAX).iter().for_each(|viewed| _ = viewed.has_lost_memory());
}
