//! The capped pool of pinned memory.
//!
//! A slab is unpinned when the context that pinned it ends, so only that context's transfers use it until then.
//!
//! Slabs are our own pages, registered with the driver. That pins twice as fast as `cuMemHostAlloc`
//! where there are huge pages, and the pages stay valid if the host resets the device. They are
//! never unregistered, since that waits for every kernel in the context.

use std::io;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use gpushim_sys::cuda::CU_MEMHOSTREGISTER_PORTABLE;
use once_cell::race::OnceBox;

use crate::error::{Error, Result, bail};
use crate::gpu::MemoryKind;
use crate::gpu::context::Context;
use crate::settings::{self, Limit};
use crate::sync::Mutex;
use crate::vendor::cuda;

const MIB: usize = 1 << 20;
const DEFAULT_FOR_A_CONTEXT: usize = 128 * MIB;
const DEFAULT_FOR_ALL: usize = 1024 * MIB;
/// No copy can span two slabs, and each copy leaves the bus idle for some 3 µs.
const LARGEST_SLAB: usize = 8 * MIB;
pub(super) const HUGE_PAGE: usize = 2 * MIB;

/// A child that was forked after its first use is refused before it gets here.
static POOL: Mutex<Pool> = Mutex::new(Pool { idle: Vec::new(), leased: Vec::new() });
static PINNED_BYTES: AtomicUsize = AtomicUsize::new(0);

struct Pool {
    idle: Vec<Pages>,
    /// The context of each slab that is in use.
    leased: Vec<Context>,
}

impl Pool {
    /// The context's own idle pages, or else some that are `unpinned`, or else new ones.
    fn take(&mut self, context: Context, unpinned: &[Visit]) -> Result<Option<Pages>> {
        let own = self.idle.iter().rposition(|pages| pages.context == context);
        let ownerless = || self.idle.iter().rposition(|pages| unpinned.contains(&pages.visit()));
        let has_room = self.idle.len() + self.leased.len() < cap(DEFAULT_FOR_ALL) / slab_size();
        let mut pages = match own.or_else(ownerless) {
            Some(index) => self.idle.remove(index),
            None if has_room => Pages::map(context)?,
            None => return Ok(None),
        };
        (pages.context, pages.leases) = (context, pages.leases + 1);
        self.leased.push(context);
        Ok(Some(pages))
    }
}

fn cap(default: usize) -> usize {
    static SETTING: OnceBox<Limit> = OnceBox::new();
    match *SETTING.get_or_init(|| settings::STAGING.get_or_default().into()) {
        Limit::Automatic => default,
        Limit::AtMost(bytes) => bytes,
    }
}

/// A power of two.
pub(in crate::gpu) fn slab_size() -> usize {
    1 << (cap(DEFAULT_FOR_A_CONTEXT) / 4).clamp(MIB, LARGEST_SLAB).ilog2()
}

/// The most slabs that one context can have.
pub(super) fn slab_limit() -> usize {
    cap(DEFAULT_FOR_A_CONTEXT) / slab_size()
}

pub(super) fn pinned_bytes() -> usize {
    PINNED_BYTES.load(Relaxed)
}

/// Up to `wanted` slabs. Beside the context's other transfers, one gets at most a quarter of what they can have.
pub(in crate::gpu) fn lease(context: Context, wanted: usize) -> Result<Vec<Slab>> {
    let unpinned = left_by_ended_contexts(context, wanted);
    let mut pool = POOL.lock();
    let in_use = pool.leased.iter().filter(|&&user| user == context).count();
    let share = if in_use == 0 { wanted } else { wanted.min(slab_limit().div_ceil(4)) };
    let count = share.min(slab_limit() - in_use);
    let mut slabs = Vec::with_capacity(count);
    while slabs.len() < count {
        match pool.take(context, &unpinned) {
            Ok(Some(pages)) => slabs.push(Slab { pages: Some(pages) }),
            Err(error) if slabs.is_empty() => return Err(error),
            Ok(None) | Err(_) => break,
        }
    }
    Ok(slabs)
}

/// Idle pages' address, and their count of leases, which shows whether they have been used since.
type Visit = (u64, u64);

/// Idle pages that are pinned no more. The driver is asked without the lock, which a stream's callback may need.
fn left_by_ended_contexts(context: Context, wanted: usize) -> Vec<Visit> {
    let pool = POOL.lock();
    if pool.idle.iter().filter(|pages| pages.context == context).count() >= wanted {
        return Vec::new();
    }
    let mut visits =
        Vec::from_iter(pool.idle.iter().filter(|pages| pages.context != context).map(Pages::visit));
    drop(pool);
    visits.retain(|&(address, _)| matches!(is_pinned(address), Ok(false)));
    visits
}

pub(super) fn is_pinned(address: u64) -> Result<bool> {
    Ok(MemoryKind::at(address)? == MemoryKind::Pinned)
}

/// Staging memory. On drop it goes back to the pool if it was pinned, and else to the system.
pub(in crate::gpu) struct Slab {
    pages: Option<Pages>,
}

impl Slab {
    fn pages(&self) -> &Pages {
        self.pages.as_ref().expect("present until dropped")
    }

    pub(in crate::gpu) fn start(&self) -> *mut u8 {
        self.pages().start.as_ptr()
    }

    pub(super) fn is_fresh(&self) -> bool {
        !self.pages().was_pinned.load(Relaxed)
    }

    /// Pins it if it is fresh, or if the end of a context has unpinned it. Its context is current.
    pub(in crate::gpu) fn pin(&self) -> Result<()> {
        if !self.is_fresh() && is_pinned(self.start() as u64)? {
            return Ok(());
        }
        // SAFETY: the range is our own mapping, which is never unmapped once this has worked.
        unsafe { cuda::cuMemHostRegister(self.start().cast(), slab_size(), CU_MEMHOSTREGISTER_PORTABLE) }
            .map_err(|error| Error::from(error).while_doing("cannot pin staging memory"))?;
        if !self.pages().was_pinned.swap(true, Relaxed) {
            PINNED_BYTES.fetch_add(slab_size(), Relaxed);
        }
        Ok(())
    }
}

impl Drop for Slab {
    fn drop(&mut self) {
        let context = self.pages().context;
        let kept = self.pages.take().filter(|pages| pages.was_pinned.load(Relaxed));
        let mut pool = POOL.lock();
        if let Some(index) = pool.leased.iter().position(|&user| user == context) {
            pool.leased.swap_remove(index);
        }
        pool.idle.extend(kept);
    }
}

/// One slab's anonymous mapping.
struct Pages {
    start: NonNull<u8>,
    mapping: *mut libc::c_void,
    was_pinned: AtomicBool,
    context: Context,
    leases: u64,
}

// SAFETY: the value owns its mapping, and gives out only raw pointers into it.
unsafe impl Send for Pages {}
// SAFETY: as above.
unsafe impl Sync for Pages {}

impl Pages {
    /// Has room to start the slab on a huge page.
    fn mapping_size() -> usize {
        slab_size() + HUGE_PAGE
    }

    fn visit(&self) -> Visit {
        (self.start.as_ptr() as u64, self.leases)
    }

    fn map(context: Context) -> Result<Self> {
        let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: a new anonymous mapping aliases nothing.
        let mapping = unsafe { libc::mmap(ptr::null_mut(), Self::mapping_size(), access, flags, -1, 0) };
        let aligned = || NonNull::new(mapping.map_addr(|address| address.next_multiple_of(HUGE_PAGE)));
        let Some(start) = (mapping != libc::MAP_FAILED).then(aligned).flatten() else {
            bail!(OutOfMemory, "cannot map staging memory: {}", io::Error::last_os_error());
        };
        // Both are only advice. Without the second, each fork would copy the pinned pages.
        for advice in [libc::MADV_HUGEPAGE, libc::MADV_DONTFORK] {
            // SAFETY: the range is inside the new mapping, whose contents neither advice changes.
            unsafe { libc::madvise(start.as_ptr(), slab_size(), advice) };
        }
        Ok(Self { start: start.cast(), mapping, was_pinned: false.into(), context, leases: 0 })
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and nothing refers to it.
        unsafe { libc::munmap(self.mapping, Self::mapping_size()) };
    }
}
