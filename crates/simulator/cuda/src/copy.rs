//! Copies and fills. Each waits only if the real call does.

use std::ffi::{c_uchar, c_uint, c_void};
use std::ptr;

use gpushim_sys::cuda::*;

use crate::context::Context;
use crate::memory::{Place, Use};
use crate::stream::Stream;
use crate::{Outcome, valid};

/// Up to this size a pageable source is read at once, and the call does not wait for the stream.
const STAGING_BUFFER: usize = 1 << 20;

/// Which ends of a copy the function's name promises to be known to CUDA.
#[derive(Clone, Copy)]
enum Known {
    Neither,
    Destination,
    Source,
    Both,
}

/// Ends a call without `Async` in its name. Despite that name, work within the device is not waited for.
fn finish_blocking_call(must_wait: bool) -> Outcome {
    if must_wait || Context::current()?.syncs_memops() {
        Stream::of(ptr::null_mut())?.finish()
    } else {
        Ok(())
    }
}

/// Returns whether a blocking call would have to wait.
///
/// # Safety
/// An end that CUDA does not know is valid host memory.
unsafe fn queue(
    known: Known,
    destination: CUdeviceptr,
    source: CUdeviceptr,
    size: usize,
    stream: CUstream,
) -> Outcome<bool> {
    let stream = Stream::of(stream)?;
    if size == 0 {
        return Ok(false);
    }
    // SAFETY: the caller's promise.
    let (destination, source) =
        unsafe { (Place::of(destination, size, Use::Write)?, Place::of(source, size, Use::Read)?) };
    valid(match known {
        Known::Neither => true,
        Known::Destination => !destination.is_pageable(),
        Known::Source => !source.is_pageable(),
        Known::Both => !destination.is_pageable() && !source.is_pageable(),
    })?;
    let must_wait = destination.makes_calls_wait() || source.makes_calls_wait();
    let stays_on_host = destination.is_on_host() && source.is_on_host();
    if stays_on_host || destination.is_pageable() || source.is_pageable() && size > STAGING_BUFFER {
        stream.finish()?;
        destination.copy_from(&source, size)?;
    } else if source.is_pageable() {
        let mut staged = vec![0; size];
        source.read(0, &mut staged)?;
        stream.enqueue(Box::new(move || destination.write(0, &staged)));
    } else {
        stream.enqueue(Box::new(move || destination.copy_from(&source, size)));
    }
    Ok(must_wait)
}

/// Defines the asynchronous and the blocking form of a copy.
macro_rules! copies {
    ($($queued:ident, $blocking:ident: $destination:ty, $source:ty, $known:ident;)*) => {$(
        /// # Safety
        /// An end that CUDA does not know is valid host memory.
        pub unsafe fn $queued(destination: $destination, source: $source, size: usize, stream: CUstream) -> Outcome {
            // SAFETY: the caller's promise.
            unsafe { queue(Known::$known, destination as CUdeviceptr, source as CUdeviceptr, size, stream) }.map(drop)
        }

        /// # Safety
        /// An end that CUDA does not know is valid host memory.
        pub unsafe fn $blocking(destination: $destination, source: $source, size: usize) -> Outcome {
            let (destination, source) = (destination as CUdeviceptr, source as CUdeviceptr);
            // SAFETY: the caller's promise.
            finish_blocking_call(unsafe { queue(Known::$known, destination, source, size, ptr::null_mut()) }?)
        }
    )*};
}

copies! {
    any_async, any: CUdeviceptr, CUdeviceptr, Neither;
    to_device_async, to_device: CUdeviceptr, *const c_void, Destination;
    to_host_async, to_host: *mut c_void, CUdeviceptr, Source;
    within_device_async, within_device: CUdeviceptr, CUdeviceptr, Both;
}

/// Returns whether a blocking call would have to wait.
fn queue_fill<const WIDTH: usize>(
    destination: CUdeviceptr,
    pattern: [u8; WIDTH],
    count: usize,
    stream: CUstream,
) -> Outcome<bool> {
    let (stream, size) = (Stream::of(stream)?, count.saturating_mul(WIDTH));
    if size == 0 {
        return Ok(false);
    }
    valid(destination.is_multiple_of(WIDTH as u64))?;
    let destination = Place::known(destination, size, Use::Write)?;
    let must_wait = destination.makes_calls_wait();
    stream.enqueue(Box::new(move || destination.fill(&pattern, size)));
    Ok(must_wait)
}

macro_rules! fills {
    ($($queued:ident, $blocking:ident: $element:ty;)*) => {$(
        pub fn $queued(destination: CUdeviceptr, value: $element, count: usize, stream: CUstream) -> Outcome {
            queue_fill(destination, value.to_le_bytes(), count, stream).map(drop)
        }

        pub fn $blocking(destination: CUdeviceptr, value: $element, count: usize) -> Outcome {
            finish_blocking_call(queue_fill(destination, value.to_le_bytes(), count, ptr::null_mut())?)
        }
    )*};
}

fills! {
    fill_8_async, fill_8: c_uchar;
    fill_32_async, fill_32: c_uint;
}
