//! The capped pool of pinned memory, shared by all devices.
//!
//! Slabs are our own pages, registered with the driver. That pins twice as fast as `cuMemHostAlloc`
//! where there are huge pages, and the pages stay valid if the host resets the device. They are
//! never unregistered, since that waits for every kernel in the context.

use std::io;
use std::ptr::{self, NonNull};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use gpushim_sys::cuda::CU_MEMHOSTREGISTER_PORTABLE;
use parking_lot::Mutex;

use crate::error::{Error, Result, bail};
use crate::gpu::{MemoryKind, page_size};
use crate::settings::{self, Limit};
use crate::vendor::cuda;

const MIB: usize = 1 << 20;
const DEFAULT_CAP: usize = 128 * MIB;
const LARGEST_SLAB: usize = 4 * MIB;
const HUGE_PAGE: usize = 2 * MIB;

static CAP: LazyLock<usize> = LazyLock::new(|| match settings::STAGING.get_or_default() {
    Limit::Automatic => DEFAULT_CAP,
    Limit::AtMost(bytes) => bytes / MIB * MIB,
});
static IDLE: Mutex<Vec<Pages>> = Mutex::new(Vec::new());
/// Bytes in all slabs, idle or leased.
static TOTAL: AtomicUsize = AtomicUsize::new(0);

fn slab_size() -> usize {
    LARGEST_SLAB.min(*CAP)
}

/// The most slabs that can exist.
pub(super) fn slab_limit() -> usize {
    CAP.checked_div(slab_size()).unwrap_or(0)
}

/// The size of each of a slab's two chunks.
pub(super) fn chunk_capacity() -> usize {
    slab_size() / 2
}

pub(super) fn pinned_bytes() -> usize {
    TOTAL.load(Ordering::Relaxed)
}

/// An idle slab or a new one; `None` if the cap is reached. A context is current.
pub(super) fn lease() -> Result<Option<Slab>> {
    let idle = IDLE.lock().pop();
    let pages = match idle {
        // A reset of the context that pinned it has unpinned it.
        Some(pages)
            if MemoryKind::at(pages.start.as_ptr() as u64).is_ok_and(|kind| kind == MemoryKind::Pageable) =>
        {
            pages.pin()?
        }
        Some(pages) => pages,
        None => match Pages::within_cap()? {
            Some(pages) => pages.pin()?,
            None => return Ok(None),
        },
    };
    Ok(Some(Slab(Some(pages))))
}

/// Pinned memory that goes back to the pool on drop.
pub(super) struct Slab(Option<Pages>);

impl Slab {
    /// The first `len` bytes of chunk 0 or 1.
    pub(super) fn chunk(&mut self, half: usize, len: usize) -> &mut [u8] {
        let pages = self.0.as_mut().expect("present until dropped");
        assert!(half < 2 && len <= chunk_capacity());
        // SAFETY: the bytes are inside the slab. The other half is not covered: the bus may be using it.
        unsafe { std::slice::from_raw_parts_mut(pages.start.as_ptr().add(half * chunk_capacity()), len) }
    }
}

impl Drop for Slab {
    fn drop(&mut self) {
        IDLE.lock().extend(self.0.take());
    }
}

/// One slab's anonymous mapping, which counts against the cap. Only unpinned ones are dropped.
struct Pages {
    start: NonNull<u8>,
    mapping: *mut libc::c_void,
}

// SAFETY: the value owns its mapping.
unsafe impl Send for Pages {}

impl Pages {
    /// Has room to start the slab on a huge page.
    fn mapping_size() -> usize {
        slab_size() + HUGE_PAGE
    }

    fn within_cap() -> Result<Option<Self>> {
        let grow = |total: usize| Some(total + slab_size()).filter(|total| total <= &*CAP);
        if TOTAL.fetch_update(Ordering::Relaxed, Ordering::Relaxed, grow).is_err() {
            return Ok(None);
        }
        let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: a new anonymous mapping aliases nothing.
        let mapping = unsafe { libc::mmap(ptr::null_mut(), Self::mapping_size(), access, flags, -1, 0) };
        let aligned = || NonNull::new(mapping.map_addr(|address| address.next_multiple_of(HUGE_PAGE)).cast());
        let Some(start) = (mapping != libc::MAP_FAILED).then(aligned).flatten() else {
            TOTAL.fetch_sub(slab_size(), Ordering::Relaxed);
            bail!(OutOfMemory, "cannot map staging memory: {}", io::Error::last_os_error());
        };
        Ok(Some(Self { start, mapping }))
    }

    fn pin(self) -> Result<Self> {
        let start = self.start.as_ptr();
        // SAFETY: all of this stays inside our own mapping, which nothing else uses.
        unsafe {
            // Both are only advice. Without the second, each fork would copy the pinned pages.
            libc::madvise(start.cast(), slab_size(), libc::MADV_HUGEPAGE);
            libc::madvise(start.cast(), slab_size(), libc::MADV_DONTFORK);
            // Threads fault pages in side by side here; the driver would do it under its lock.
            (0..slab_size()).step_by(page_size()).for_each(|offset| start.add(offset).write_volatile(0));
            cuda::cuMemHostRegister(start.cast(), slab_size(), CU_MEMHOSTREGISTER_PORTABLE)
        }
        .map_err(|error| Error::from(error).while_doing("cannot pin staging memory"))?;
        Ok(self)
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and nothing refers to it.
        unsafe { libc::munmap(self.mapping, Self::mapping_size()) };
        TOTAL.fetch_sub(slab_size(), Ordering::Relaxed);
    }
}
