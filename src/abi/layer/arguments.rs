//! The pointers that the driver's copy functions take, as references.
//!
//! Each function is safe to call with arguments that are fit for the driver's function while the result is used.

use std::ffi::c_ulonglong;
use std::slice;

use gpushim_core::layer::Arguments;
use gpushim_sys::cuda::*;

/// A longer batch is not looked at.
const LONGEST_BATCH: usize = 1 << 20;

unsafe fn array<'a, T>(pointer: *const T, count: usize) -> Option<&'a [T]> {
    let is_plausible = !pointer.is_null() && pointer.is_aligned() && (1..=LONGEST_BATCH).contains(&count);
    // SAFETY: the caller's promise.
    is_plausible.then(|| unsafe { slice::from_raw_parts(pointer, count) })
}

pub(super) unsafe fn plane<'a>(copy: *const CUDA_MEMCPY2D) -> Arguments<'a> {
    // SAFETY: the caller's promise.
    unsafe { array(copy, 1) }.map_or(Arguments::Unreadable, |copy| Arguments::Plane(&copy[0]))
}

pub(super) unsafe fn volume<'a>(copy: *const CUDA_MEMCPY3D) -> Arguments<'a> {
    // SAFETY: the caller's promise.
    unsafe { array(copy, 1) }.map_or(Arguments::Unreadable, |copy| Arguments::Volume(&copy[0]))
}

pub(super) unsafe fn list<'a>(
    (to, from, lens, count): (*const CUdeviceptr, *const CUdeviceptr, *const usize, usize),
    (attributes, starts, attribute_count): (*const CUmemcpyAttributes, *const usize, usize),
) -> Arguments<'a> {
    // SAFETY: the caller's promise.
    let read = || unsafe {
        (attribute_count <= count).then_some(())?;
        let (attributes, starts) = (array(attributes, attribute_count)?, array(starts, attribute_count)?);
        let (to, from, lens) = (array(to, count)?, array(from, count)?, array(lens, count)?);
        Some(Arguments::List { to, from, lens, attributes, starts })
    };
    read().unwrap_or(Arguments::Unreadable)
}

pub(super) unsafe fn boxes<'a>(
    boxes: *const CUDA_MEMCPY3D_BATCH_OP,
    count: usize,
    flags: c_ulonglong,
) -> Arguments<'a> {
    // SAFETY: the caller's promise.
    unsafe { array(boxes, count) }.filter(|_| flags == 0).map_or(Arguments::Unreadable, Arguments::Boxes)
}
