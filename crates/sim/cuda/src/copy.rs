//! Copies and fills.

use std::ffi::{c_uchar, c_void};
use std::ptr;

use gpushim_sys::cuda::*;

use crate::memory::Place;
use crate::stream::Stream;
use crate::{Outcome, valid};

/// Up to this size a pageable source is read at once, and the call does not wait for the stream.
const STAGING_BUFFER: usize = 1 << 20;

/// Which end of a copy the function's name promises to be known to CUDA.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Known {
    Neither,
    Destination,
    Source,
}

/// # Safety
/// An end that CUDA does not know is valid host memory.
unsafe fn queue(
    known: Known,
    destination: CUdeviceptr,
    source: CUdeviceptr,
    size: usize,
    stream: CUstream,
) -> Outcome {
    let stream = Stream::of(stream)?;
    if size == 0 {
        return Ok(());
    }
    // SAFETY: the caller's promise.
    let (destination, source) = unsafe { (Place::of(destination, size)?, Place::of(source, size)?) };
    valid(
        !(known == Known::Destination && destination.is_pageable()
            || known == Known::Source && source.is_pageable()),
    )?;
    if destination.is_pageable() || source.is_pageable() && size > STAGING_BUFFER {
        stream.finish()?;
        return destination.copy_from(&source, size);
    }
    if source.is_pageable() {
        let mut staged = vec![0; size];
        source.read(0, &mut staged)?;
        stream.enqueue(Box::new(move || destination.write(0, &staged)));
    } else {
        stream.enqueue(Box::new(move || destination.copy_from(&source, size)));
    }
    Ok(())
}

/// Defines the asynchronous and the blocking form of a copy.
macro_rules! copies {
    ($($queued:ident, $blocking:ident: $destination:ty, $source:ty, $known:ident;)*) => {$(
        /// # Safety
        /// An end that CUDA does not know is valid host memory.
        pub unsafe fn $queued(destination: $destination, source: $source, size: usize, stream: CUstream) -> Outcome {
            // SAFETY: the caller's promise.
            unsafe { queue(Known::$known, destination as CUdeviceptr, source as CUdeviceptr, size, stream) }
        }

        /// # Safety
        /// An end that CUDA does not know is valid host memory.
        pub unsafe fn $blocking(destination: $destination, source: $source, size: usize) -> Outcome {
            // SAFETY: the caller's promise.
            unsafe { $queued(destination, source, size, ptr::null_mut()) }?;
            Stream::of(ptr::null_mut())?.finish()
        }
    )*};
}

copies! {
    any_async, any: CUdeviceptr, CUdeviceptr, Neither;
    to_device_async, to_device: CUdeviceptr, *const c_void, Destination;
    to_host_async, to_host: *mut c_void, CUdeviceptr, Source;
}

pub fn fill_async(destination: CUdeviceptr, value: c_uchar, size: usize, stream: CUstream) -> Outcome {
    let stream = Stream::of(stream)?;
    if size > 0 {
        let destination = Place::known(destination, size)?;
        stream.enqueue(Box::new(move || destination.fill(value, size)));
    }
    Ok(())
}

/// Despite its name, the real `cuMemsetD8` does not wait either.
pub fn fill(destination: CUdeviceptr, value: c_uchar, size: usize) -> Outcome {
    fill_async(destination, value, size, ptr::null_mut())
}
