//! The capped pool of pinned memory, shared by all devices.
//!
//! Slabs are our own pages, registered with the driver. That pins twice as fast as `cuMemHostAlloc`
//! where there are huge pages, and the pages stay valid if the host resets the device. They are
//! never unregistered, since that waits for every kernel in the context.

use std::io;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use gpushim_sys::cuda::CU_MEMHOSTREGISTER_PORTABLE;
use once_cell::race::OnceBox;
use parking_lot::Mutex;

use crate::error::{Error, Result, bail};
use crate::gpu::MemoryKind;
use crate::settings::{self, Limit};
use crate::vendor::cuda;

const MIB: usize = 1 << 20;
const DEFAULT_CAP: usize = 128 * MIB;
/// No copy can span two slabs, and each copy leaves the bus idle for some 3 µs.
const LARGEST_SLAB: usize = 8 * MIB;
pub(super) const HUGE_PAGE: usize = 2 * MIB;

/// parking_lot's locks are safe here: a child that was forked after their first use is refused before it gets here.
static POOL: Mutex<Pool> = Mutex::new(Pool { idle: Vec::new(), leased: 0 });
static PINNED_BYTES: AtomicUsize = AtomicUsize::new(0);

struct Pool {
    idle: Vec<Pages>,
    leased: usize,
}

fn cap() -> usize {
    static SETTING: OnceBox<Limit> = OnceBox::new();
    match *SETTING.get_or_init(|| settings::STAGING.get_or_default().into()) {
        Limit::Automatic => DEFAULT_CAP,
        Limit::AtMost(bytes) => bytes,
    }
}

/// A power of two.
pub(in crate::gpu) fn slab_size() -> usize {
    1 << (cap() / 4).clamp(MIB, LARGEST_SLAB).ilog2()
}

/// The most slabs that can exist.
pub(super) fn slab_limit() -> usize {
    cap() / slab_size()
}

pub(super) fn pinned_bytes() -> usize {
    PINNED_BYTES.load(Relaxed)
}

/// Up to `wanted` slabs. Beside other transfers, one gets at most a quarter of the pool.
pub(in crate::gpu) fn lease(wanted: usize) -> Result<Vec<Slab>> {
    let mut pool = POOL.lock();
    let share = if pool.leased == 0 { wanted } else { wanted.min(slab_limit().div_ceil(4)) };
    let count = share.min(slab_limit() - pool.leased);
    let mut slabs = Vec::with_capacity(count);
    while slabs.len() < count {
        match pool.idle.pop().map_or_else(Pages::map, Ok) {
            Ok(pages) => slabs.push(Slab { pages: Some(pages) }),
            Err(error) if slabs.is_empty() => return Err(error),
            Err(_) => break,
        }
    }
    pool.leased += slabs.len();
    Ok(slabs)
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

    /// Pins it if it is fresh, or if a reset of the context that pinned it has unpinned it.
    pub(in crate::gpu) fn pin(&self) -> Result<()> {
        if !self.is_fresh() && MemoryKind::at(self.start() as u64)? == MemoryKind::Pinned {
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
        let kept = self.pages.take().filter(|pages| pages.was_pinned.load(Relaxed));
        let mut pool = POOL.lock();
        pool.leased -= 1;
        pool.idle.extend(kept);
    }
}

/// One slab's anonymous mapping.
struct Pages {
    start: NonNull<u8>,
    mapping: *mut libc::c_void,
    was_pinned: AtomicBool,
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

    fn map() -> Result<Self> {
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
        Ok(Self { start: start.cast(), mapping, was_pinned: false.into() })
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and nothing refers to it.
        unsafe { libc::munmap(self.mapping, Self::mapping_size()) };
    }
}
