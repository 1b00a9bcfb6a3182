//! The functions of `gdrwrap.h`.

use std::ffi::{c_int, c_ulong, c_void};
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};

use gpushim_sys::gdrapi::*;
use log::Level;

use super::{INTERNAL_ERROR, SUCCESS, SYSTEM_ERROR};
use crate::abi::arguments::{store, store_version};
use crate::abi::boundary::guard;
use crate::abi::mapping_copy::MappingCopy;
use gpushim_core::loader::Version;
use gpushim_core::upstream::gdr::{Demand, PinOptions, api, versions};
use gpushim_core::upstream::nccl;
use gpushim_core::{Direction, Result, bail};

static LOADED: AtomicBool = AtomicBool::new(false);

fn load() -> Result<Version> {
    versions::of_working_library().inspect(|_| LOADED.store(true, Ordering::Relaxed))
}

#[inline]
fn require_load() -> Result<()> {
    if !LOADED.load(Ordering::Relaxed) {
        bail!(InvalidState, "called before a successful wrap_gdr_symbols");
    }
    Ok(())
}

#[inline]
fn call(function: &str, body: impl FnOnce() -> Result<()>) -> c_int {
    call_if(function, require_load, body)
}

/// A failure of `ready` is the caller's bug, which NCCL tells from a failure of the system.
#[inline]
fn call_if(function: &str, ready: impl FnOnce() -> Result<()>, body: impl FnOnce() -> Result<()>) -> c_int {
    let mut failure = INTERNAL_ERROR;
    let outcome = guard(function, Level::Warn, || {
        ready()?;
        failure = SYSTEM_ERROR;
        body()
    });
    outcome.map_or(failure, |()| SUCCESS)
}

struct Gdrwrap;

impl MappingCopy for Gdrwrap {
    fn call(direction: Direction, body: impl FnOnce() -> Result<()>) -> c_int {
        let is_write = direction == Direction::ToDevice;
        call(if is_write { "wrap_gdr_copy_to_mapping" } else { "wrap_gdr_copy_from_mapping" }, body)
    }
}

/// Loads libgdrapi. Returns 0, or 2 if it is absent and no other provider can map NCCL's memory; the other
/// calls then return 3. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn wrap_gdr_symbols() -> c_int {
    guard("wrap_gdr_symbols", Level::Warn, load).map_or(SYSTEM_ERROR, |_| SUCCESS)
}

/// Does as `wrap_gdr_symbols`, and returns whether `wrap_gdr_pin_buffer_v2` works. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn ncclGdrPinV2Available() -> bool {
    guard("ncclGdrPinV2Available", Level::Info, || versions::require_pin_flags(load()?)).is_ok()
}

/// Returns false: NCCL's own dma-buf back end is part of the file that the library replaces. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn ncclGdrIsInternalDmaBufBackend() -> bool {
    false
}

/// Returns whether `NCCL_GDRCOPY_USE_INTERNAL_DMABUF` is 1, with which NCCL fails if it gets no session.
/// Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn ncclGdrInternalDmaBufRequired() -> bool {
    guard("ncclGdrInternalDmaBufRequired", Level::Info, nccl::requires_gdrcopy).unwrap_or(false)
}

/// Opens a session, which `wrap_gdr_close` ends. Returns NULL on failure. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn wrap_gdr_open() -> gdr_t {
    guard("wrap_gdr_open", Level::Warn, || require_load().and_then(|()| api::open(Demand::AnyMemory)))
        .unwrap_or(ptr::null_mut())
}

/// Ends a session, and unmaps and unpins whatever is left in it.
/// Returns 0, 2 or 3. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn wrap_gdr_close(g: gdr_t) -> c_int {
    call("wrap_gdr_close", || api::close(g))
}

/// Pins device memory until `wrap_gdr_unpin_buffer`. To be mapped, it must start on a 64 KiB boundary. The
/// caller keeps the memory.
/// Returns 0, 2 or 3. A failure leaves `*handle` as it was. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wrap_gdr_pin_buffer(
    g: gdr_t,
    addr: c_ulong,
    size: usize,
    p2p_token: u64,
    va_space: u32,
    handle: *mut gdr_mh_t,
) -> c_int {
    let pin = || api::pin(g, addr, size, PinOptions::Tokens { p2p_token, va_space });
    // SAFETY: the header's rule for pointers.
    call("wrap_gdr_pin_buffer", || unsafe { store(handle, "handle", pin) })
}

/// Like `wrap_gdr_pin_buffer`, with `GDR_PIN_FLAG_*`.
/// Returns 0, 2 for a failure, or 3 unless `ncclGdrPinV2Available()`. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wrap_gdr_pin_buffer_v2(
    g: gdr_t,
    addr: c_ulong,
    size: usize,
    flags: u32,
    handle: *mut gdr_mh_t,
) -> c_int {
    let ready = || versions::require_pin_flags(load()?);
    let pin = || api::pin(g, addr, size, PinOptions::Flags(flags));
    // SAFETY: the header's rule for pointers.
    call_if("wrap_gdr_pin_buffer_v2", ready, || unsafe { store(handle, "handle", pin) })
}

/// Releases a pin and its mapping, once the copies through it have finished.
/// Returns 0, 2 or 3. Thread-safe, but it cannot wait for raw loads and stores.
#[unsafe(no_mangle)]
pub extern "C" fn wrap_gdr_unpin_buffer(g: gdr_t, handle: gdr_mh_t) -> c_int {
    call("wrap_gdr_unpin_buffer", || api::unpin(g, handle))
}

/// Describes a pin in 40 bytes, whichever libgdrapi is installed.
/// Returns 0, 2 or 3. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wrap_gdr_get_info(g: gdr_t, handle: gdr_mh_t, info: *mut gdr_info) -> c_int {
    // SAFETY: the header's rule for pointers.
    call("wrap_gdr_get_info", || unsafe { store(info, "info", || api::info(g, handle).map(Into::into)) })
}

/// Describes a pin in 48 bytes. It is the `wrap_gdr_get_info` of NCCL 2.31 and later.
/// Returns 0, 2 or 3. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wrap_gdr_get_info_v2(g: gdr_t, handle: gdr_mh_t, info: *mut gdr_info_v2) -> c_int {
    // SAFETY: the header's rule for pointers.
    call("wrap_gdr_get_info", || unsafe { store(info, "info", || api::info(g, handle)) })
}

/// Maps the first `size` bytes of a pin for the CPU, until `wrap_gdr_unmap`. The pin owns the mapping, and
/// can have only one.
/// Returns 0, 2 or 3. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wrap_gdr_map(
    g: gdr_t,
    handle: gdr_mh_t,
    va: *mut *mut c_void,
    size: usize,
) -> c_int {
    // SAFETY: the header's rule for pointers.
    call("wrap_gdr_map", || unsafe { store(va, "va", || api::map(g, handle, size, 0)) })
}

/// Removes the whole mapping that starts at `va`, once the copies through it have finished.
/// Returns 0, 2 or 3. Thread-safe, but it cannot wait for raw loads and stores.
#[unsafe(no_mangle)]
pub extern "C" fn wrap_gdr_unmap(g: gdr_t, handle: gdr_mh_t, va: *mut c_void, size: usize) -> c_int {
    let _ = size;
    call("wrap_gdr_unmap", || api::unmap(g, handle, va))
}

/// Stores the version of libgdrapi, or with none, 2.6.
/// Returns 0, 2 or 3. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wrap_gdr_runtime_get_version(major: *mut c_int, minor: *mut c_int) -> c_int {
    // SAFETY: the header's rule for pointers.
    call("wrap_gdr_runtime_get_version", || unsafe {
        store_version(major, minor, || Ok(versions::of_library()))
    })
}

/// Stores the version of the kernel module; where none is used, that of the library.
/// Returns 0, 2 or 3. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wrap_gdr_driver_get_version(
    g: gdr_t,
    major: *mut c_int,
    minor: *mut c_int,
) -> c_int {
    // SAFETY: the header's rule for pointers.
    call("wrap_gdr_driver_get_version", || unsafe { store_version(major, minor, || api::driver_version(g)) })
}

/// Stores the value of a `GDR_ATTR_*`.
/// Returns 0, 2 or 3. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wrap_gdr_get_attribute(g: gdr_t, attr: gdr_attr_t, v: *mut c_int) -> c_int {
    // SAFETY: the header's rule for pointers.
    call("wrap_gdr_get_attribute", || unsafe { store(v, "v", || api::attribute(g, attr)) })
}

/// Stores the value of `GDR_ATTR_USING_DMA_BUF_MMAP`.
/// Returns 0, 2 or 3. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wrap_gdr_is_dma_buf_mmap(g: gdr_t, v: *mut c_int) -> c_int {
    // SAFETY: both have one contract.
    unsafe { wrap_gdr_get_attribute(g, GDR_ATTR_USING_DMA_BUF_MMAP, v) }
}

/// Copies host memory into a mapping. Takes no lock. The caller keeps `h_ptr`.
/// Returns 0, 2 or 3. Thread-safe, also against unmapping.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wrap_gdr_copy_to_mapping(
    handle: gdr_mh_t,
    map_d_ptr: *mut c_void,
    h_ptr: *const c_void,
    size: usize,
) -> c_int {
    // SAFETY: the header's rule for pointers.
    unsafe { Gdrwrap::copy(handle, map_d_ptr, h_ptr, size, Direction::ToDevice) }
}

/// Copies from a mapping to host memory. Takes no lock. The caller keeps `h_ptr`.
/// Returns 0, 2 or 3. Thread-safe, also against unmapping.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wrap_gdr_copy_from_mapping(
    handle: gdr_mh_t,
    h_ptr: *mut c_void,
    map_d_ptr: *const c_void,
    size: usize,
) -> c_int {
    // SAFETY: the header's rule for pointers.
    unsafe { Gdrwrap::copy(handle, map_d_ptr, h_ptr, size, Direction::FromDevice) }
}
