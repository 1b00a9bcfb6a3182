//! Copies and fills.

use std::ffi::{c_int, c_void};

use gpushim_sys::cuda::CUstream_st;

use super::call;
use super::status::gpushim_status;
use crate::abi::arguments::{fill_growable, with_range};
use gpushim_core::cuda::Completion::{self, Queue, Wait};
use gpushim_core::cuda::Stream;
use gpushim_core::transfer;

/// A `CUstream` or `cudaStream_t`. NULL is the legacy default stream of the calling thread's context, as in
/// CUDA. Work on memory of another context follows that context's default stream too.
pub type gpushim_stream = *mut CUstream_st;

/// What the transfer engine holds, and what it has done since the process started.
#[repr(C)]
pub struct gpushim_transfer_stats {
    /// Bytes that went through the pinned pool.
    pub staged_bytes: u64,
    /// Bytes of large pageable copies that went by the driver's own copy instead.
    pub unstaged_bytes: u64,
    /// The size of the pinned pool.
    pub pinned_bytes: u64,
    /// Worker threads, busy or asleep.
    pub workers: u64,
}

/// # Safety
/// The header's rule for pointers holds.
#[inline]
unsafe fn copy_to(
    function: &str,
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    stream: gpushim_stream,
    completion: Completion,
) -> gpushim_status {
    // SAFETY: the caller's promise.
    call(function, || unsafe {
        let stream = Stream::from_raw(stream);
        with_range(dst, size, stream, |range| range.write_raw(src as u64, stream, completion))
    })
}

/// # Safety
/// The header's rule for pointers holds.
#[inline]
unsafe fn copy_from(
    function: &str,
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    stream: gpushim_stream,
    completion: Completion,
) -> gpushim_status {
    // SAFETY: the caller's promise.
    call(function, || unsafe {
        let stream = Stream::from_raw(stream);
        with_range(src, size, stream, |range| range.read_raw(dst as u64, stream, completion))
    })
}

/// # Safety
/// The header's rule for pointers holds.
#[inline]
unsafe fn fill(
    function: &str,
    dst: *mut c_void,
    value: c_int,
    size: usize,
    stream: gpushim_stream,
    completion: Completion,
) -> gpushim_status {
    // SAFETY: the caller's promise.
    call(function, || unsafe {
        let stream = Stream::from_raw(stream);
        with_range(dst, size, stream, |range| range.fill(value as u8, stream, completion))
    })
}

/// Copies `size` bytes from memory of any kind to device memory, after the stream's earlier work, and
/// waits. The caller keeps both buffers.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_OUT_OF_RANGE`. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_copy_to_device(
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    stream: gpushim_stream,
) -> gpushim_status {
    // SAFETY: the header's rule for pointers.
    unsafe { copy_to("gpushim_copy_to_device", dst, src, size, stream, Wait) }
}

/// Copies `size` bytes from device memory to memory of any kind, after the stream's earlier work, and
/// waits. The caller keeps both buffers.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_OUT_OF_RANGE`. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_copy_from_device(
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    stream: gpushim_stream,
) -> gpushim_status {
    // SAFETY: the header's rule for pointers.
    unsafe { copy_from("gpushim_copy_from_device", dst, src, size, stream, Wait) }
}

/// Sets `size` bytes of device memory to the low byte of `value`, after the stream's earlier work, and
/// waits.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_OUT_OF_RANGE`. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_memset(
    dst: *mut c_void,
    value: c_int,
    size: usize,
    stream: gpushim_stream,
) -> gpushim_status {
    // SAFETY: the header's rule for pointers.
    unsafe { fill("gpushim_memset", dst, value, size, stream, Wait) }
}

/// Like `gpushim_copy_to_device`, but may return once the copy is queued or captured. The source must stay
/// as it is for as long as `cudaMemcpyAsync` would need it.
/// Returns `GPUSHIM_OK` or a failure; one in the queued work shows on the stream instead. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_copy_to_device_async(
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    stream: gpushim_stream,
) -> gpushim_status {
    // SAFETY: the header's rule for pointers.
    unsafe { copy_to("gpushim_copy_to_device_async", dst, src, size, stream, Queue) }
}

/// Like `gpushim_copy_from_device`, but may return once the copy is queued or captured. Wait for the stream
/// before using the destination.
/// Returns `GPUSHIM_OK` or a failure; one in the queued work shows on the stream instead. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_copy_from_device_async(
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    stream: gpushim_stream,
) -> gpushim_status {
    // SAFETY: the header's rule for pointers.
    unsafe { copy_from("gpushim_copy_from_device_async", dst, src, size, stream, Queue) }
}

/// Like `gpushim_memset`, but returns once the work is queued.
/// Returns `GPUSHIM_OK` or a failure; one in the queued work shows on the stream instead. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_memset_async(
    dst: *mut c_void,
    value: c_int,
    size: usize,
    stream: gpushim_stream,
) -> gpushim_status {
    // SAFETY: the header's rule for pointers.
    unsafe { fill("gpushim_memset_async", dst, value, size, stream, Queue) }
}

/// Reads the transfer engine's counters. This loads nothing.
/// Returns `GPUSHIM_OK`, or `GPUSHIM_ERROR_INVALID_ARGUMENT` for NULL or a wrong size. Thread-safe, but the
/// counters are not read at one instant.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_get_transfer_stats(
    stats: *mut gpushim_transfer_stats,
    stats_size: usize,
) -> gpushim_status {
    let read = || {
        let transfer::Stats { staged_bytes, unstaged_bytes, pinned_bytes, workers, .. } = transfer::stats();
        Ok(gpushim_transfer_stats {
            staged_bytes,
            unstaged_bytes,
            pinned_bytes: pinned_bytes as u64,
            workers: workers as u64,
        })
    };
    // SAFETY: the header's rule for pointers.
    call("gpushim_get_transfer_stats", || unsafe { fill_growable(stats, stats_size, 32, read) })
}
