//! The arguments of cuFile's getters and setters, converted. An `unsafe` one needs cuFile's rules for its pointers.

use std::ffi::*;
use std::slice;

use gpushim_core::upstream::cufile::parameters::{self, BufferPool};
use gpushim_core::upstream::cufile::session::with_parameters;
use gpushim_core::upstream::cufile::{Outcome, required, valid};
use gpushim_sys::cufile::*;

use super::output::store;

pub(super) unsafe fn cuFileDriverGetProperties(properties: *mut CUfileDrvProps_t) -> Outcome {
    // SAFETY: the caller's promise.
    unsafe { store(properties, || with_parameters(|all| all.properties())) }
}

pub(super) fn cuFileDriverSetPollMode(poll: bool, threshold: usize) -> Outcome {
    cuFileSetParameterBool(CUFILE_PARAM_PROPERTIES_USE_POLL_MODE, poll)?;
    cuFileSetParameterSizeT(CUFILE_PARAM_POLLTHRESHOLD_SIZE_KB, threshold)
}

pub(super) fn cuFileDriverSetMaxDirectIOSize(size: usize) -> Outcome {
    cuFileSetParameterSizeT(CUFILE_PARAM_PROPERTIES_MAX_DIRECT_IO_SIZE_KB, size)
}

pub(super) fn cuFileDriverSetMaxCacheSize(size: usize) -> Outcome {
    cuFileSetParameterSizeT(CUFILE_PARAM_PROPERTIES_MAX_DEVICE_CACHE_SIZE_KB, size)
}

pub(super) fn cuFileDriverSetMaxPinnedMemSize(size: usize) -> Outcome {
    cuFileSetParameterSizeT(CUFILE_PARAM_PROPERTIES_MAX_DEVICE_PINNED_MEM_SIZE_KB, size)
}

pub(super) unsafe fn cuFileGetParameterSizeT(parameter: c_uint, value: *mut usize) -> Outcome {
    // SAFETY: the caller's promise.
    unsafe { store(value, || with_parameters(|all| all.size(parameter))) }
}

pub(super) fn cuFileSetParameterSizeT(parameter: c_uint, value: usize) -> Outcome {
    with_parameters(|all| all.set_size(parameter, value))
}

pub(super) unsafe fn cuFileGetParameterMinMaxValue(
    parameter: c_uint,
    least: *mut usize,
    most: *mut usize,
) -> Outcome {
    let range = parameters::range_of(parameter)?;
    // SAFETY: the caller's promise.
    unsafe { store(least, || store(most, || Ok(*range.end())).map(|()| *range.start())) }
}

pub(super) unsafe fn cuFileGetParameterBool(parameter: c_uint, value: *mut bool) -> Outcome {
    // SAFETY: the caller's promise.
    unsafe { store(value, || with_parameters(|all| all.switch(parameter))) }
}

pub(super) fn cuFileSetParameterBool(parameter: c_uint, value: bool) -> Outcome {
    with_parameters(|all| all.set_switch(parameter, value))
}

pub(super) unsafe fn cuFileGetParameterString(
    parameter: c_uint,
    buffer: *mut c_char,
    room: c_int,
) -> Outcome {
    with_parameters(|all| {
        let text = all.text(parameter)?;
        valid(!buffer.is_null() && usize::try_from(room).is_ok_and(|room| text.count_bytes() < room))?;
        // SAFETY: the caller's buffer has room for the text and its terminator.
        unsafe { buffer.copy_from_nonoverlapping(text.as_ptr(), text.count_bytes() + 1) };
        Ok(())
    })
}

pub(super) unsafe fn cuFileSetParameterString(parameter: c_uint, text: *const c_char) -> Outcome {
    valid(!text.is_null())?;
    // SAFETY: the caller's promise.
    with_parameters(|all| all.set_text(parameter, unsafe { CStr::from_ptr(text) }))
}

pub(super) unsafe fn cuFileDriverGetP2PFlags(target: c_uint, flags: *mut CUfileP2PFlags_t) -> Outcome {
    // SAFETY: the caller's promise.
    unsafe { store(flags, || with_parameters(|all| all.peer_flags(target).copied())) }
}

pub(super) fn cuFileDriverSetP2PFlags(target: c_uint, flags: CUfileP2PFlags_t) -> Outcome {
    with_parameters(|all| all.peer_flags(target).map(|kept| *kept = flags))
}

fn slab_count(sizes: *const usize, counts: *const usize, len: c_int) -> Outcome<usize> {
    required(len.try_into().ok().filter(|_| !sizes.is_null() && !counts.is_null()))
}

macro_rules! pools {
    ($($pool:ident: $get:ident, $set:ident;)*) => {$(
        pub(super) unsafe fn $get(sizes: *mut usize, counts: *mut usize, len: c_int) -> Outcome {
            with_parameters(|all| {
                for (index, &slab) in all.slabs(BufferPool::$pool, slab_count(sizes, counts, len)?)?.iter().enumerate() {
                    // SAFETY: both of the caller's arrays have room for that many slabs.
                    unsafe { (*sizes.add(index), *counts.add(index)) = slab };
                }
                Ok(())
            })
        }

        pub(super) unsafe fn $set(sizes: *const usize, counts: *const usize, len: c_int) -> Outcome {
            let len = slab_count(sizes, counts, len)?;
            // SAFETY: the caller's promise.
            let (sizes, counts) = unsafe { (slice::from_raw_parts(sizes, len), slice::from_raw_parts(counts, len)) };
            with_parameters(|all| all.set_slabs(BufferPool::$pool, sizes, counts))
        }
    )*};
}

pools! {
    Posix: cuFileGetParameterPosixPoolSlabArray, cuFileSetParameterPosixPoolSlabArray;
    GpuBounce: cuFileGetParameterGpuBounceBufferSlabArray, cuFileSetParameterGpuBounceBufferSlabArray;
}

/// No statistics are kept, which is level 0.
pub(super) unsafe fn cuFileGetStatsLevel(level: *mut c_int) -> Outcome {
    // SAFETY: the caller's promise.
    unsafe { store(level, || Ok(0)) }
}

pub(super) fn cuFileSetStatsLevel(level: c_int) -> Outcome {
    if level == 0 { Ok(()) } else { Err(CU_FILE_PLATFORM_NOT_SUPPORTED.into()) }
}
