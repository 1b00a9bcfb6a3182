//! The helpers of TensorRT-LLM's `gdrwrap.h`.

use std::ffi::{c_int, c_void};

use gpushim_sys::gdrapi::{gdr_mh_t, gdr_t};
use log::Level;

use crate::abi::arguments::store;
use crate::abi::boundary::guard;
use gpushim_core::Result;
use gpushim_core::upstream::gdr::allocation::{self, Pages};
use gpushim_core::upstream::gdr::{Demand, api, versions};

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

impl From<Pages> for gpushim_gdr_memory {
    fn from(Pages { allocation, offset, size, pin, mapping }: Pages) -> Self {
        Self { allocation: allocation as *mut c_void, mapping, offset, size, pin }
    }
}

fn call(function: &str, body: impl FnOnce() -> Result<()>) -> c_int {
    guard(function, Level::Info, body).map_or_else(|error| error.errno(), |()| 0)
}

/// Returns 0 if `gdr_open` works, and both the library and the kernel module are 2.1 or later; else
/// an errno value. It leaves no session open. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn gpushim_gdr_probe() -> c_int {
    call("gpushim_gdr_probe", || api::close(versions::open_recent(Demand::AnyMemory)?))
}

/// Like `gdr_open`, for a caller whose memory comes from `gpushim_gdr_alloc`, so that even a small window can
/// serve it. Returns NULL also if the kernel module is older than 2.1. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn gpushim_gdr_open() -> gdr_t {
    guard("gpushim_gdr_open", Level::Info, || versions::open_recent(Demand::OwnAllocations))
        .unwrap_or_default()
}

/// Allocates, pins and maps whole 64 KiB pages on the thread's device, else on `GPUSHIM_DEVICE`, else on
/// device 0. Release them with `gpushim_gdr_free`. A failure leaves nothing behind.
/// Returns 0 or an errno value. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_gdr_alloc(g: gdr_t, size: usize, memory: *mut gpushim_gdr_memory) -> c_int {
    // SAFETY: the header's rule for pointers.
    call("gpushim_gdr_alloc", || unsafe {
        store(memory, "memory", || allocation::allocate(g, size).map(Into::into))
    })
}

/// Unmaps, unpins and frees; the caller keeps `g`. Every step is tried.
/// Returns 0, or the errno value of the first failure. Thread-safe, if no other call is using the memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_gdr_free(g: gdr_t, memory: gpushim_gdr_memory) -> c_int {
    // SAFETY: the caller hands the allocation over.
    call("gpushim_gdr_free", || unsafe { allocation::free(g, memory.pin, memory.allocation as u64) })
}
