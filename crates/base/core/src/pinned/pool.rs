//! The capped pool of staging memory.
//!
//! Slabs are our own pages, registered with the driver. That pins twice as fast as `cuMemHostAlloc` where there are huge
//! pages, and the pages stay valid through a reset. The end of a context unpins what it has pinned, so each context has
//! slabs of its own, which lie on its device's NUMA node.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use gpushim_sys::cuda::CU_MEMHOSTREGISTER_PORTABLE;
use once_cell::race::OnceBox;

use crate::cuda::{Allocation, Context, Device, Event, Lease, MemoryKind, RelaxedCapture};
use crate::os::{Backing, HUGE_PAGE, Mutex, Node, Pages, PerProcess};
use crate::settings::{self, Limit};
use crate::vendor::cuda;
use crate::{Error, Result};

const MIB: usize = 1 << 20;
const DEFAULT_FOR_A_CONTEXT: usize = 128 * MIB;
const DEFAULT_FOR_ALL: usize = 1024 * MIB;
/// No copy can span two slabs, and each copy leaves the bus idle for some 3 µs.
const LARGEST_SLAB: usize = 8 * MIB;
const LONG_IDLE: Duration = Duration::from_secs(30);

/// The driver is never called under this lock, which a stream's callback may need.
static POOL: PerProcess<Mutex<SlabPool>> = PerProcess::new();
static PINNED_BYTES: AtomicUsize = AtomicUsize::new(0);

#[derive(Default)]
struct SlabPool {
    /// Each with the time of its last use.
    idle: Vec<(SlabPages, Instant)>,
    /// The context of each slab that is in use.
    leased: Vec<Context>,
    /// Slabs whose transfer has returned ahead of the bus, with an event after their copies.
    in_flight: Vec<(Vec<Slab>, Lease<Event>)>,
}

fn cap(default: usize) -> usize {
    static SETTING: OnceBox<Limit> = OnceBox::new();
    match *SETTING.get_or_init(|| settings::STAGING.get_or(Limit::Automatic).into()) {
        Limit::Automatic => default,
        Limit::AtMost(bytes) => bytes,
    }
}

/// A power of two.
pub(crate) fn slab_size() -> usize {
    1 << (cap(DEFAULT_FOR_A_CONTEXT) / 4).clamp(MIB, LARGEST_SLAB).ilog2()
}

/// The most slabs that one context can have.
pub(crate) fn slab_limit() -> usize {
    cap(DEFAULT_FOR_A_CONTEXT) / slab_size()
}

pub(crate) fn pinned_bytes() -> usize {
    PINNED_BYTES.load(Relaxed)
}

/// Up to `wanted` slabs. Beside the context's other transfers, one gets at most a quarter of what they can have.
pub(crate) fn lease_slabs(context: Context, node: Option<&Node>, wanted: usize) -> Result<Vec<Slab>> {
    collect_landed(context);
    drop_those_of_ended_contexts(context, wanted);
    let mut pool = POOL.get().lock();
    let in_use = pool.leased.iter().filter(|&&user| user == context).count();
    let share = if in_use == 0 { wanted } else { wanted.min(slab_limit().div_ceil(4)) };
    let mut slabs = Vec::new();
    while slabs.len() < share.min(slab_limit() - in_use) {
        let has_room = pool.idle.len() + pool.leased.len() < cap(DEFAULT_FOR_ALL) / slab_size();
        let own = pool.idle.iter().rposition(|(pages, _)| pages.context == context);
        match own
            .map(|index| Ok(pool.idle.remove(index).0))
            .or_else(|| has_room.then(|| SlabPages::map(context, node)))
        {
            Some(Ok(pages)) => slabs.push(Slab(Some(pages))),
            Some(Err(error)) if slabs.is_empty() => {
                return Err(error.while_doing("cannot map staging memory"));
            }
            _ => break,
        }
        pool.leased.push(context);
    }
    Ok(slabs)
}

/// Keeps `slabs` from other transfers until `event` has passed.
pub(crate) fn release_after(event: Lease<Event>, slabs: Vec<Slab>) {
    POOL.get().lock().in_flight.push((slabs, event));
}

/// Only the caller's own context is sure not to end meanwhile, so only its events are asked.
fn collect_landed(context: Context) {
    let in_flight = std::mem::take(&mut POOL.get().lock().in_flight);
    for (slabs, event) in in_flight {
        if is_unpinned(slabs[0].start() as u64) {
            // The event has gone with its context.
            std::mem::forget(event);
        } else if slabs[0].context != context || !event.has_passed().unwrap_or(false) {
            release_after(event, slabs);
        }
    }
}

/// Makes room for a context that has fewer idle slabs than are `wanted`.
fn drop_those_of_ended_contexts(context: Context, wanted: usize) {
    let pool = POOL.get().lock();
    let others = pool.idle.iter().filter(|(pages, _)| pages.context != context);
    if pool.idle.len() - others.clone().count() < wanted {
        let mut ended = Vec::from_iter(others.map(|(pages, _)| pages.state()));
        drop(pool);
        ended.retain(|&(address, _)| is_unpinned(address));
        POOL.get().lock().idle.retain(|(pages, _)| !ended.contains(&pages.state()));
    }
}

/// Gives back the slabs that have long been idle, if the program is about to wait for the GPU by freeing `address`.
///
/// Unpinning waits for every kernel, and holds back other threads' launches meanwhile. At a moment of our own choosing, that
/// could deadlock a kernel that waits for a later one.
pub fn shrink_before_free(address: u64) {
    let is_stale = |(_, since): &mut (SlabPages, Instant)| since.elapsed() > LONG_IDLE;
    let Some(pool) = POOL
        .existing()
        .filter(|pool| pool.try_lock().is_some_and(|mut pool| pool.idle.iter_mut().any(is_stale)))
    else {
        return;
    };
    let has_one_gpu =
        || Device::all().is_ok_and(|all| all.filter(|gpu| gpu.is_active().unwrap_or(true)).count() <= 1);
    let waits_as_long = |freed: Allocation| {
        freed.start == address && freed.owner.is_some() && (freed.kind == MemoryKind::Pinned || has_one_gpu())
    };
    if Allocation::containing(address).is_ok_and(|freed| freed.is_some_and(waits_as_long)) {
        let (mut stale, _relaxed) =
            (Vec::from_iter(pool.lock().idle.extract_if(.., is_stale)), RelaxedCapture::begin());
        // SAFETY: nothing uses the slab.
        let unpin = |start: usize| unsafe { cuda::cuMemHostUnregister(start as *mut _) }.is_ok();
        stale.retain(|(slab, _)| !is_unpinned(slab.pages.start() as u64) && !unpin(slab.pages.start()));
        pool.lock().idle.extend(stale.into_iter().map(|(pages, _)| (pages, Instant::now())));
    }
}

pub(super) fn is_unpinned(address: u64) -> bool {
    MemoryKind::at(address).is_ok_and(|kind| kind != MemoryKind::Pinned)
}

/// Staging memory. On drop it goes back to the pool if it was pinned, and else to the system.
pub(crate) struct Slab(Option<SlabPages>);

impl std::ops::Deref for Slab {
    type Target = SlabPages;

    fn deref(&self) -> &SlabPages {
        self.0.as_ref().expect("present until dropped")
    }
}

impl Drop for Slab {
    fn drop(&mut self) {
        let mut pool = POOL.get().lock();
        let index = pool.leased.iter().position(|&user| user == self.context);
        index.map(|index| pool.leased.swap_remove(index));
        pool.idle
            .extend(self.0.take().filter(|pages| !pages.is_fresh()).map(|pages| (pages, Instant::now())));
    }
}

/// A slab's memory, which is never dropped while it is pinned.
pub(crate) struct SlabPages {
    pages: Pages,
    context: Context,
    /// A number that changes whenever it is pinned, and that no other slab has. It is 0 until then.
    pinning: AtomicUsize,
}

impl SlabPages {
    fn map(context: Context, node: Option<&Node>) -> Result<Self> {
        let mut pages = Pages::reserve(slab_size(), HUGE_PAGE)?;
        pages.append(Backing::Private, slab_size())?;
        pages.prefer_huge_on(node);
        Ok(Self { pages, context, pinning: 0.into() })
    }

    fn state(&self) -> (u64, usize) {
        (self.start() as u64, self.pinning.load(Relaxed))
    }

    pub(crate) fn start(&self) -> *mut u8 {
        self.pages.start() as *mut u8
    }

    pub(crate) fn is_fresh(&self) -> bool {
        self.pinning.load(Relaxed) == 0
    }

    /// Pins it if it is fresh, or if a reset has unpinned it. Its context is current.
    pub(crate) fn pin(&self) -> Result<()> {
        if self.is_fresh() || MemoryKind::at(self.start() as u64)? != MemoryKind::Pinned {
            // SAFETY: the range is our own mapping.
            unsafe { cuda::cuMemHostRegister(self.start().cast(), slab_size(), CU_MEMHOSTREGISTER_PORTABLE) }
                .map_err(|error| Error::from(error).while_doing("cannot pin staging memory"))?;
            static PINNINGS: AtomicUsize = AtomicUsize::new(1);
            PINNED_BYTES.fetch_add(if self.is_fresh() { slab_size() } else { 0 }, Relaxed);
            self.pinning.store(PINNINGS.fetch_add(1, Relaxed), Relaxed);
        }
        Ok(())
    }
}

impl Drop for SlabPages {
    fn drop(&mut self) {
        PINNED_BYTES.fetch_sub(if self.is_fresh() { 0 } else { slab_size() }, Relaxed);
    }
}
