//! The API of libgdrapi 2.6.
//!
//! The real library calls some of these names itself, and the dynamic linker sends those calls here.
//! They carry its own handles, which cannot be mistaken for ours, and go straight back to it.

use std::ffi::{c_char, c_int, c_ulong, c_void};
use std::ptr;

use gpushim_sys::gdrapi::*;
use log::Level;

use super::arguments::{store, store_version};
use super::boundary::guard;
use super::mapping_copy::MappingCopy;
use gpushim_core::os::handles;
use gpushim_core::upstream::gdr::{self, Demand, PinOptions, api, versions};
use gpushim_core::vendor::gdrapi as real;
use gpushim_core::{Direction, Result, bail};

/// The version of libgdrapi's API that this header declares.
pub const GDR_API_MAJOR_VERSION: c_int = 2;
#[allow(missing_docs)]
pub const GDR_API_MINOR_VERSION: c_int = 6;

const _: () = assert!(
    api::IMPLEMENTED.major == GDR_API_MAJOR_VERSION && api::IMPLEMENTED.minor == GDR_API_MINOR_VERSION
);

macro_rules! inferred {
    ($argument:expr) => {
        _
    };
}

/// The body of an export: `name(arguments)` is the call to pass on if `handle` is the real library's.
macro_rules! serve {
    ($handle:expr, $name:ident($($argument:expr),*), $ours:expr) => {{
        let handle = $handle as u64;
        if handles::is_ours(handle) || handle == 0 {
            #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
            // SAFETY: the header's rule for pointers.
            call(stringify!($name), || unsafe { $ours })
        } else {
            let find = || real::in_library_of_foreign_handle(&real::$name::ENTRY, gdr::is_calling_libgdrapi());
            match guard(stringify!($name), Level::Warn, find) {
                // SAFETY: the caller got the handle from that library, and owes it the same arguments.
                Ok(address) => unsafe { std::mem::transmute::<ptr::NonNull<c_void>, unsafe extern "C" fn($(inferred!($argument)),*) -> c_int>(address)($($argument),*) },
                Err(error) => error.errno(),
            }
        }
    }};
}

#[inline]
fn call(function: &str, body: impl FnOnce() -> Result<()>) -> c_int {
    guard(function, Level::Warn, body).map_or_else(|error| error.errno(), |()| 0)
}

struct Gdrapi;

impl MappingCopy for Gdrapi {
    fn call(direction: Direction, body: impl FnOnce() -> Result<()>) -> c_int {
        call(
            if direction == Direction::ToDevice { "gdr_copy_to_mapping" } else { "gdr_copy_from_mapping" },
            body,
        )
    }

    #[cold]
    #[inline(never)]
    unsafe fn copy_carefully(
        handle: gdr_mh_t,
        mapped: *const c_void,
        host: *const c_void,
        size: usize,
        direction: Direction,
    ) -> c_int {
        match direction {
            Direction::ToDevice => serve!(
                handle.h,
                gdr_copy_to_mapping(handle, mapped.cast_mut(), host, size),
                api::copy(handle, direction, mapped, host, size)
            ),
            Direction::FromDevice => serve!(
                handle.h,
                gdr_copy_from_mapping(handle, host.cast_mut(), mapped, size),
                api::copy(handle, direction, mapped, host, size)
            ),
        }
    }
}

/// Opens a session, which `gdr_close` ends. Returns NULL unless some provider can be expected to map any device
/// memory. It does not start CUDA. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn gdr_open() -> gdr_t {
    // Programs call this to find out, so a failure is no cause for a warning.
    guard("gdr_open", Level::Info, || api::open(Demand::AnyMemoryWithoutStartingCuda))
        .unwrap_or(ptr::null_mut())
}

/// Ends a session, and unmaps and unpins whatever is left in it.
/// Returns 0 or an errno value. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gdr_close(g: gdr_t) -> c_int {
    serve!(g, gdr_close(g), api::close(g))
}

/// Pins device memory until `gdr_unpin_buffer`. To be mapped, it must start on a 64 KiB boundary. The
/// caller keeps the memory.
/// Returns 0 or an errno value. A failure leaves `*handle` as it was. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gdr_pin_buffer(
    g: gdr_t,
    addr: c_ulong,
    size: usize,
    p2p_token: u64,
    va_space: u32,
    handle: *mut gdr_mh_t,
) -> c_int {
    serve!(g, gdr_pin_buffer(g, addr, size, p2p_token, va_space, handle), {
        store(handle, "handle", || api::pin(g, addr, size, PinOptions::Tokens { p2p_token, va_space }))
    })
}

/// Like `gdr_pin_buffer`, with `GDR_PIN_FLAG_*`. Any flag but the default needs libgdrapi 2.5.
/// Returns 0 or an errno value. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gdr_pin_buffer_v2(
    g: gdr_t,
    addr: c_ulong,
    size: usize,
    flags: u32,
    handle: *mut gdr_mh_t,
) -> c_int {
    serve!(g, gdr_pin_buffer_v2(g, addr, size, flags, handle), {
        store(handle, "handle", || api::pin(g, addr, size, PinOptions::Flags(flags)))
    })
}

/// Releases a pin and its mapping, once the copies through it have finished.
/// Returns 0 or an errno value. Thread-safe, but it cannot wait for raw loads and stores.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gdr_unpin_buffer(g: gdr_t, handle: gdr_mh_t) -> c_int {
    serve!(g, gdr_unpin_buffer(g, handle), api::unpin(g, handle))
}

/// Stores whether the memory has been freed under the pin.
/// Returns 0 or an errno value. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gdr_get_callback_flag(g: gdr_t, handle: gdr_mh_t, flag: *mut c_int) -> c_int {
    serve!(g, gdr_get_callback_flag(g, handle, flag), store(flag, "flag", || api::callback_flag(g, handle)))
}

/// Describes a pin in 40 bytes, whichever libgdrapi is installed.
/// Returns 0 or an errno value. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gdr_get_info(g: gdr_t, handle: gdr_mh_t, info: *mut gdr_info) -> c_int {
    serve!(g, gdr_get_info(g, handle, info), store(info, "info", || api::info(g, handle).map(Into::into)))
}

/// Describes a pin in 48 bytes, whichever libgdrapi is installed.
/// Returns 0 or an errno value. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gdr_get_info_v2(g: gdr_t, handle: gdr_mh_t, info: *mut gdr_info_v2) -> c_int {
    serve!(g, gdr_get_info_v2(g, handle, info), store(info, "info", || api::info(g, handle)))
}

/// Maps the first `size` bytes of a pin for the CPU, until `gdr_unmap`. The pin owns the mapping, and can
/// have only one.
/// Returns 0 or an errno value. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gdr_map(g: gdr_t, handle: gdr_mh_t, va: *mut *mut c_void, size: usize) -> c_int {
    serve!(g, gdr_map(g, handle, va, size), store(va, "va", || api::map(g, handle, size, 0)))
}

/// Like `gdr_map`, with a `GDR_MAP_FLAG_*`. Any flag but the default needs libgdrapi 2.5.
/// Returns 0 or an errno value. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gdr_map_v2(
    g: gdr_t,
    handle: gdr_mh_t,
    va: *mut *mut c_void,
    size: usize,
    flags: c_int,
) -> c_int {
    serve!(g, gdr_map_v2(g, handle, va, size, flags), store(va, "va", || api::map(g, handle, size, flags)))
}

/// Removes the whole mapping that starts at `va`, once the copies through it have finished.
/// Returns 0 or an errno value. Thread-safe, but it cannot wait for raw loads and stores.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gdr_unmap(g: gdr_t, handle: gdr_mh_t, va: *mut c_void, size: usize) -> c_int {
    serve!(g, gdr_unmap(g, handle, va, size), api::unmap(g, handle, va))
}

/// Copies host memory into a mapping. Takes no lock. The caller keeps `h_ptr`.
/// Returns 0 or an errno value. Thread-safe, also against unmapping.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gdr_copy_to_mapping(
    handle: gdr_mh_t,
    map_d_ptr: *mut c_void,
    h_ptr: *const c_void,
    size: usize,
) -> c_int {
    // SAFETY: the header's rule for pointers.
    unsafe { Gdrapi::copy(handle, map_d_ptr, h_ptr, size, Direction::ToDevice) }
}

/// Copies from a mapping to host memory. Takes no lock. The caller keeps `h_ptr`.
/// Returns 0 or an errno value. Thread-safe, also against unmapping.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gdr_copy_from_mapping(
    handle: gdr_mh_t,
    h_ptr: *mut c_void,
    map_d_ptr: *const c_void,
    size: usize,
) -> c_int {
    // SAFETY: the header's rule for pointers.
    unsafe { Gdrapi::copy(handle, map_d_ptr, h_ptr, size, Direction::FromDevice) }
}

/// Stores the version of the installed libgdrapi, or with none, that of this header. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gdr_runtime_get_version(major: *mut c_int, minor: *mut c_int) {
    // SAFETY: the header's rule for pointers.
    call("gdr_runtime_get_version", || unsafe { store_version(major, minor, || Ok(versions::of_library())) });
}

/// Stores the version of the kernel module; where none is used, that of the library.
/// Returns 0 or an errno value. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gdr_driver_get_version(g: gdr_t, major: *mut c_int, minor: *mut c_int) -> c_int {
    serve!(g, gdr_driver_get_version(g, major, minor), store_version(major, minor, || api::driver_version(g)))
}

/// Stores a `GDR_ATTR_*`. Needs libgdrapi 2.5.
/// Returns 0 or an errno value. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gdr_get_attribute(g: gdr_t, attr: gdr_attr_t, v: *mut c_int) -> c_int {
    serve!(g, gdr_get_attribute(g, attr, v), store(v, "v", || api::attribute(g, attr)))
}

/// Stores the name of a `GDR_MAPPING_TYPE_*`, as a static string.
/// Returns 0, or EINVAL for NULL or an unknown type. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gdr_get_mapping_type_string(
    mapping_type: gdr_mapping_type_t,
    pstr: *mut *const c_char,
) -> c_int {
    let name = || match MAPPING_TYPE_NAMES.get(mapping_type as usize) {
        Some(name) => Ok(name.as_ptr()),
        None => bail!(InvalidArgument, "{mapping_type} is not one of the GDR_MAPPING_TYPE_* values"),
    };
    // SAFETY: the header's rule for pointers.
    call("gdr_get_mapping_type_string", || unsafe { store(pstr, "pstr", name) })
}
