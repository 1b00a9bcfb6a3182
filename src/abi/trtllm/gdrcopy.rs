//! The helpers of TensorRT-LLM's `gdrwrap.h`.

use std::ffi::{c_int, c_void};

use gpushim_sys::gdrapi::{gdr_mh_t, gdr_t};
use log::Level;

use crate::abi::arguments::store;
use crate::abi::boundary::guard;
use gpushim_core::error::{Result, bail, both, error};
use gpushim_core::gpu::gdr::{GPU_PAGE, PinOptions, registry};
use gpushim_core::gpu::{Device, DeviceBuffer};
use gpushim_core::loader::Version;

const OLDEST_DRIVER: Version = Version { major: 2, minor: 1 };

/// Device memory with its pin and mapping.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gpushim_gdr_memory {
    /// The allocation, which may not be aligned; NULL if the memory is not ours to free.
    pub allocation: *mut c_void,
    /// The CPU address of the mapping.
    pub mapping: *mut c_void,
    /// Where the mapped bytes start in the allocation.
    pub offset: usize,
    /// The size of the mapping.
    pub size: usize,
    /// The pin.
    pub pin: gdr_mh_t,
}

fn call(function: &str, body: impl FnOnce() -> Result<()>) -> c_int {
    guard(function, Level::Info, body).map_or_else(|error| error.errno(), |()| 0)
}

fn probe() -> Result<()> {
    let session = registry::open()?;
    let is_recent = registry::driver_version(session).and_then(|version| match version < OLDEST_DRIVER {
        true => bail!(Unsupported, "the gdrdrv kernel module is version {version}, and 2.1 is needed"),
        false => Ok(()),
    });
    both(is_recent, registry::close(session))
}

fn allocate(session: gdr_t, size: usize) -> Result<gpushim_gdr_memory> {
    let pages =
        size.checked_next_multiple_of(GPU_PAGE).filter(|&pages| pages > 0 && pages <= isize::MAX as usize);
    let size = pages.ok_or_else(|| error!(InvalidArgument, "cannot map {size} bytes"))?;
    let buffer = DeviceBuffer::new(Device::implied()?, size + GPU_PAGE - 1)?;
    let start = buffer.range().address().next_multiple_of(GPU_PAGE as u64);
    let offset = (start - buffer.range().address()) as usize;
    let pin = registry::pin(session, start, size, PinOptions::Flags(0))?;
    let unpin = || registry::unpin(session, pin).unwrap_or_else(|error| log::warn!("{error}"));
    let mapping = registry::map(session, pin, size, 0).inspect_err(|_| unpin())?;
    Ok(gpushim_gdr_memory { allocation: buffer.into_raw() as *mut c_void, mapping, offset, size, pin })
}

/// Returns 0 if a GDRCopy session opens, and both the library and the kernel module are 2.1 or later; else
/// an errno value. It leaves no session open. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn gpushim_gdr_probe() -> c_int {
    call("gpushim_gdr_probe", probe)
}

/// Allocates, pins and maps whole 64 KiB pages on the thread's device, else on `GPUSHIM_DEVICE`, else on
/// device 0. Release them with `gpushim_gdr_free`. A failure leaves nothing behind.
/// Returns 0 or an errno value. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_gdr_alloc(g: gdr_t, size: usize, memory: *mut gpushim_gdr_memory) -> c_int {
    // SAFETY: the header's rule for pointers.
    call("gpushim_gdr_alloc", || unsafe { store(memory, "memory", || allocate(g, size)) })
}

/// Unmaps, unpins and frees; the caller keeps `g`. Every step is tried.
/// Returns 0, or the errno value of the first failure. Thread-safe, if no other call is using the memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_gdr_free(g: gdr_t, memory: gpushim_gdr_memory) -> c_int {
    // SAFETY: the caller hands the allocation over.
    let free = || unsafe { DeviceBuffer::free_raw(memory.allocation as u64) };
    call("gpushim_gdr_free", || both(registry::unpin(g, memory.pin), free()))
}
