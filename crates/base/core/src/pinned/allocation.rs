//! Large allocations of pinned memory: pages of our own, registered with the driver.
//!
//! The driver answers every question about them as about its own, except whether they can be freed, registered or
//! unregistered. Those calls have to come here.

use std::collections::BTreeMap;
use std::ffi::{c_uint, c_void};
use std::ops::Range;

use gpushim_sys::cuda::*;

use super::first_touch;
use super::pool::is_unpinned;
use crate::Result;
use crate::cuda::{Context, Device};
use crate::os::{Mutex, Pages, PerProcess, has_room_for};
use crate::vendor::cuda;
use crate::workers::thread_limit;

/// Below this, the driver's own allocation is as fast.
const SMALLEST_ALLOCATION: usize = 16 << 20;

/// By address. A forked child starts with none, since it can use the memory but not the driver.
static LIVE: PerProcess<Mutex<BTreeMap<u64, Registered>>> = PerProcess::new();

struct Registered {
    #[expect(dead_code, reason = "it is only dropped")]
    pages: Pages,
    len: usize,
    /// The context, and its generation.
    owner: (Context, u64),
}

/// Does the job of `cuMemHostAlloc` in the current context. `None` leaves it to the driver, which knows its own errors.
pub(crate) fn allocate(len: usize, flags: c_uint) -> Option<u64> {
    // Registering has these two flags too, with the same values. It has none for write-combined memory.
    let is_plain = flags & !(CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP) == 0;
    (len >= SMALLEST_ALLOCATION && is_plain && thread_limit() > 0).then_some(())?;
    let context = Context::current().ok()??;
    let owner = (context, context.generation().ok()??);
    (pins_either_alike().ok()? && has_room_for(len)).then_some(())?;
    let pin = |pages: Pages| {
        // SAFETY: the range is our own mapping.
        unsafe { cuda::cuMemHostRegister(pages.start() as *mut c_void, len, flags) }?;
        Ok(pages)
    };
    let pinned = first_touch::shared_pages(len).and_then(pin);
    let pages =
        pinned.inspect_err(|error| log::debug!("leaving an allocation to the driver: {error}")).ok()?;
    let start = pages.start() as u64;
    LIVE.get().with_signals_held(|live| live.insert(start, Registered { pages, len, owner }));
    Some(start)
}

/// Whether every GPU can do with registered memory all that it can with the driver's own.
fn pins_either_alike() -> Result<bool> {
    Device::all()?.try_fold(true, |all, device| {
        Ok(all
            && device.has(CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM)?
            && !device.has(CU_DEVICE_ATTRIBUTE_HOST_ALLOC_DMA_BUF_SUPPORTED)?
            && !device.shares_host_memory()?)
    })
}

/// Does the job of `cuMemFreeHost`. `None` if no allocation of ours starts at `address`.
///
/// # Safety
/// The memory is not used again.
pub(crate) unsafe fn free(address: u64) -> Option<Result<()>> {
    let live = LIVE.existing()?;
    let freed = live.with_signals_held(|live| live.remove(&address))?;
    // SAFETY: the caller's promise.
    let unpinned = unsafe { cuda::cuMemHostUnregister(address as *mut c_void) };
    if unpinned.is_err() {
        live.with_signals_held(|live| live.insert(address, freed));
    }
    Some(unpinned.map_err(Into::into))
}

/// Whether any of the bytes belong to an allocation of ours.
pub(crate) fn is_allocated(bytes: Range<u64>) -> bool {
    let overlaps = |live: &mut BTreeMap<u64, Registered>| {
        live.range(..bytes.end).next_back().is_some_and(|(start, last)| start + last.len as u64 > bytes.start)
    };
    LIVE.existing().is_some_and(|live| live.with_signals_held(overlaps))
}

/// Gives back the allocations whose context has ended, as the driver does with its own.
pub fn free_those_of_ended_contexts() {
    let Some(live) = LIVE.existing() else { return };
    let one_of_each = live
        .with_signals_held(|live| BTreeMap::from_iter(live.iter().map(|(&start, each)| (each.owner, start))));
    for (owner @ (context, generation), start) in one_of_each {
        // While the process exits, every context seems to have ended.
        if context.has_ended(Some(generation)).unwrap_or(false) && is_unpinned(start) {
            drop(live.with_signals_held(|live| {
                Vec::from_iter(live.extract_if(.., |_, each| each.owner == owner))
            }));
        }
    }
}
