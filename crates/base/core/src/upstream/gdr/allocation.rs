//! Device memory that comes pinned and mapped, as TensorRT-LLM's `gdrCudaMalloc` gives it.

use std::ffi::c_void;

use gpushim_sys::gdrapi::{gdr_mh_t, gdr_t};

use super::api;
use crate::cuda::Device;
use crate::mapping::{GPU_PAGE, MappableMemory, PinOptions};
use crate::memory::{DeviceBuffer, HeapBuffer};
use crate::{Result, both, error, warn_of};

/// Whole GPU pages, with their pin and mapping. The caller gives them back through [`free`].
#[derive(Clone, Copy, Debug)]
pub struct Pages {
    /// The device address of the allocation, which may not be aligned.
    pub allocation: u64,
    /// Where the pages start in the allocation.
    pub offset: usize,
    pub size: usize,
    pub pin: gdr_mh_t,
    pub mapping: *mut c_void,
}

/// Allocates at least `size` bytes on the implied device. A failure leaves nothing behind.
pub fn allocate(session: gdr_t, size: usize) -> Result<Pages> {
    let pages =
        size.checked_next_multiple_of(GPU_PAGE).filter(|&pages| pages > 0 && pages <= isize::MAX as usize);
    let size = pages.ok_or_else(|| error!(InvalidArgument, "cannot map {size} bytes"))?;
    let device = Device::implied()?;
    let allocate =
        |provider| pin_and_map(session, MappableMemory::new(provider, device, size, GPU_PAGE)?, size);
    api::session(session)?.providers.first_to_allocate(device, allocate)?
}

fn pin_and_map(session: gdr_t, memory: MappableMemory, size: usize) -> Result<Pages> {
    let (allocation, start) = (memory.address(), memory.address().next_multiple_of(GPU_PAGE as u64));
    let pin = api::pin(session, start, size, PinOptions::Flags(0))?;
    let mapping = api::map(session, pin, size, 0)
        .inspect_err(|_| warn_of(api::unpin(session, pin), "release a pin"))?;
    match memory {
        MappableMemory::Plain(buffer) => _ = buffer.into_raw(),
        MappableMemory::Heap(buffer) => buffer.lend(),
    }
    Ok(Pages { allocation, offset: (start - allocation) as usize, size, pin, mapping })
}

/// Unmaps, unpins and frees. Every step is tried, and an `allocation` of 0 is not freed.
///
/// # Safety
/// If `allocation` is live, nothing else owns it.
pub unsafe fn free(session: gdr_t, pin: gdr_mh_t, allocation: u64) -> Result<()> {
    let unpinned = api::unpin(session, pin);
    let lent = HeapBuffer::take_back(allocation);
    // SAFETY: the caller's promise.
    both(unpinned, lent.map_or_else(|| unsafe { DeviceBuffer::free_raw(allocation) }, HeapBuffer::free))
}
