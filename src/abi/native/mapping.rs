//! Memory that both the CPU and a GPU address.

use std::ffi::{c_int, c_void};

use super::call;
use super::device::device_or_implied;
use super::status::gpushim_status;
use crate::abi::arguments::{buffer, fill_growable, output};
use gpushim_core::cuda::DeviceRange;
use gpushim_core::mapping::{Mapping, Provider, StandIn};
use gpushim_core::os::{Handles, store_fence};
use gpushim_core::{Result, bail};

/// Lets `gpushim_alloc_mapped` use pinned host memory where no provider maps device memory.
pub const GPUSHIM_MAP_ALLOW_HOST: u32 = 1;

/// The memory is on the device, and GDRCopy maps it for the CPU.
pub const GPUSHIM_PROVIDER_GDRCOPY: c_int = 1;
/// The memory is pinned host memory, which the GPU reaches over the bus.
pub const GPUSHIM_PROVIDER_HOST: c_int = 2;
/// The memory is on the device, and the CPU maps a dma-buf of it.
pub const GPUSHIM_PROVIDER_DMABUF: c_int = 3;
/// The memory is on the device, and NVIDIA's own kernel module maps it through the GPU's BAR1 window.
pub const GPUSHIM_PROVIDER_WINDOW: c_int = 4;

/// A mapping; never 0. One that has been released, or is from before a fork, is refused.
pub type gpushim_mapping = u64;

/// The two addresses of a mapping.
#[repr(C)]
pub struct gpushim_mapping_info {
    /// The first byte, for the CPU's loads and stores.
    pub host: *mut c_void,
    /// The same byte, for kernels and driver calls.
    pub device: *mut c_void,
    /// The size that was asked for.
    pub size: u64,
    /// A `GPUSHIM_PROVIDER_*` value. Later versions may add providers.
    pub provider: i32,
    /// The number of the device.
    pub ordinal: i32,
}

static MAPPINGS: Handles<Mapping<'static>> = Handles::hot("mapping");

fn describe(mapping: &Mapping) -> gpushim_mapping_info {
    gpushim_mapping_info {
        host: mapping.host_pointer().cast(),
        device: mapping.range().address() as *mut c_void,
        size: mapping.range().len() as u64,
        provider: match mapping.provider() {
            Provider::HostMemory => GPUSHIM_PROVIDER_HOST,
            Provider::DmaBuf => GPUSHIM_PROVIDER_DMABUF,
            Provider::Window => GPUSHIM_PROVIDER_WINDOW,
            _ => GPUSHIM_PROVIDER_GDRCOPY,
        },
        ordinal: mapping.range().device().ordinal() as i32,
    }
}

fn stand_in(flags: u32) -> Result<StandIn> {
    match flags {
        0 => Ok(StandIn::BySetting),
        GPUSHIM_MAP_ALLOW_HOST => Ok(StandIn::Allowed),
        _ => bail!(InvalidArgument, "`flags` is {flags:#x}, but it takes 0 or GPUSHIM_MAP_ALLOW_HOST"),
    }
}

/// Maps existing device memory for the CPU, at any alignment. It never falls back to host memory.
/// Release the mapping with `gpushim_unmap` before freeing the memory.
/// Returns `GPUSHIM_OK`, or a failure with `*mapping` set to 0. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_map(
    pointer: *mut c_void,
    size: usize,
    mapping: *mut gpushim_mapping,
) -> gpushim_status {
    call("gpushim_map", || {
        // SAFETY: the header's rule for pointers, and the caller keeps the memory while it is mapped.
        let (mapping, range) =
            unsafe { (output(mapping, "mapping", 0)?, DeviceRange::from_raw(pointer as u64, size)?) };
        *mapping = MAPPINGS.insert(Mapping::of(range)?)?;
        Ok(())
    })
}

/// Allocates uninitialised memory that the CPU and `device` both address; `gpushim_unmap` frees it. Where no
/// provider maps device memory this fails, unless `flags` is `GPUSHIM_MAP_ALLOW_HOST` or `GPUSHIM_GDR` names
/// `host`.
/// Returns `GPUSHIM_OK`, or a failure with `*mapping` set to 0. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_alloc_mapped(
    device: c_int,
    size: usize,
    flags: u32,
    mapping: *mut gpushim_mapping,
) -> gpushim_status {
    call("gpushim_alloc_mapped", || {
        // SAFETY: the header's rule for pointers.
        let mapping = unsafe { output(mapping, "mapping", 0) }?;
        *mapping = MAPPINGS.insert(Mapping::allocate(device_or_implied(device)?, size, stand_in(flags)?)?)?;
        Ok(())
    })
}

/// Tells a mapping's addresses and provider. The addresses last until `gpushim_unmap`.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_INVALID_ARGUMENT` for a released handle.
/// Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_get_mapping_info(
    mapping: gpushim_mapping,
    info: *mut gpushim_mapping_info,
    info_size: usize,
) -> gpushim_status {
    // SAFETY: the header's rule for pointers.
    call("gpushim_get_mapping_info", || unsafe {
        fill_growable(info, info_size, 32, || MAPPINGS.with(mapping, describe))
    })
}

/// Copies `size` bytes of host memory into the mapping at `offset`, and fences. Takes no lock. The caller
/// keeps `src`.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_OUT_OF_RANGE`. Thread-safe, also against
/// `gpushim_unmap`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_mapping_write(
    mapping: gpushim_mapping,
    offset: usize,
    src: *const c_void,
    size: usize,
) -> gpushim_status {
    call("gpushim_mapping_write", || {
        // SAFETY: the header's rule for pointers.
        let bytes = unsafe { &*buffer(src, size, "src")? };
        MAPPINGS.with(mapping, |mapping| mapping.write(offset, bytes))?
    })
}

/// Copies `size` bytes at `offset` of the mapping to host memory. Takes no lock. The caller keeps `dst`.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_OUT_OF_RANGE`. Thread-safe, also against
/// `gpushim_unmap`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_mapping_read(
    mapping: gpushim_mapping,
    offset: usize,
    dst: *mut c_void,
    size: usize,
) -> gpushim_status {
    call("gpushim_mapping_read", || {
        // SAFETY: the header's rule for pointers.
        let bytes = unsafe { &mut *buffer(dst, size, "dst")? };
        MAPPINGS.with(mapping, |mapping| mapping.read(offset, bytes))?
    })
}

/// Pushes this thread's raw stores through a mapping out towards the GPU, ahead of later ones. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn gpushim_store_fence() {
    store_fence();
}

/// Releases a mapping once the copies through it have finished, and frees its memory if
/// `gpushim_alloc_mapped` made it. 0 is accepted. The handle is gone also if the driver then reports a
/// failure.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_INVALID_ARGUMENT` for a released handle.
/// Thread-safe, but it cannot wait for raw loads and stores.
#[unsafe(no_mangle)]
pub extern "C" fn gpushim_unmap(mapping: gpushim_mapping) -> gpushim_status {
    call("gpushim_unmap", || if mapping == 0 { Ok(()) } else { MAPPINGS.remove(mapping)?.release() })
}
