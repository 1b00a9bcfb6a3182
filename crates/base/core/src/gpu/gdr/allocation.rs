//! Device memory that comes pinned and mapped, as TensorRT-LLM's `gdrCudaMalloc` gives it.

use std::ffi::c_void;

use gpushim_sys::gdrapi::{gdr_mh_t, gdr_t};

use super::{GPU_PAGE, PinOptions, registry};
use crate::error::{Result, both, error};
use crate::gpu::{Device, DeviceBuffer};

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
    let buffer = DeviceBuffer::new(Device::implied()?, size + GPU_PAGE - 1)?;
    let start = buffer.range().address().next_multiple_of(GPU_PAGE as u64);
    let offset = (start - buffer.range().address()) as usize;
    let pin = registry::pin(session, start, size, PinOptions::Flags(0))?;
    let unpin = || registry::unpin(session, pin).unwrap_or_else(|error| log::warn!("{error}"));
    let mapping = registry::map(session, pin, size, 0).inspect_err(|_| unpin())?;
    Ok(Pages { allocation: buffer.into_raw(), offset, size, pin, mapping })
}

/// Unmaps, unpins and frees. Every step is tried, and an `allocation` of 0 is not freed.
///
/// # Safety
/// If `allocation` is live, nothing else owns it.
pub unsafe fn free(session: gdr_t, pin: gdr_mh_t, allocation: u64) -> Result<()> {
    // SAFETY: the caller's promise.
    both(registry::unpin(session, pin), unsafe { DeviceBuffer::free_raw(allocation) })
}
