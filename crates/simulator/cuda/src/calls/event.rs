//! Events.

use std::ffi::c_uint;
use std::sync::Arc;

use gpushim_sys::cuda::*;

use crate::context::Context;
use crate::handle;
use crate::outcome::{Out, Outcome, not_modelled, required, valid};
use crate::stream::{Event, Stream, capture};

pub fn create(handle: Out<CUevent>, flags: c_uint) -> Outcome {
    let (handle, context) = (required(handle)?, Context::current()?);
    let is_timed = flags & CU_EVENT_DISABLE_TIMING == 0;
    valid(flags <= 7 && !(is_timed && flags & CU_EVENT_INTERPROCESS != 0))?;
    *handle = handle::to_c(Event::create(context, is_timed));
    Ok(())
}

pub fn destroy(handle: CUevent) -> Outcome {
    Event::of(handle).map(Event::destroy)
}

/// The one flag asks a capture for a node that records or awaits the event, which is not modelled.
fn stream_for(handle: CUstream, flags: c_uint) -> Outcome<Arc<Stream>> {
    let stream = Stream::for_async_call(handle)?;
    match flags {
        0 => Ok(stream),
        1 if capture::is_capturing(&stream) => not_modelled("an external event in a capture"),
        1 => Err(CUDA_ERROR_ILLEGAL_STATE),
        _ => Err(CUDA_ERROR_INVALID_VALUE),
    }
}

pub fn record(handle: CUevent, stream: CUstream) -> Outcome {
    record_with_flags(handle, stream, 0)
}

pub fn record_with_flags(handle: CUevent, stream: CUstream, flags: c_uint) -> Outcome {
    let stream = stream_for(stream, flags)?;
    Event::of(handle)?.record(&stream)
}

pub fn make_stream_wait(stream: CUstream, handle: CUevent, flags: c_uint) -> Outcome {
    Event::of(handle)?.hold_up(&stream_for(stream, flags)?)
}

pub fn synchronize(handle: CUevent) -> Outcome {
    Event::of(handle)?.synchronize()
}

pub fn query(handle: CUevent) -> Outcome {
    Event::of(handle)?.query()
}

pub fn elapsed_time(milliseconds: Out<f32>, start: CUevent, end: CUevent) -> Outcome {
    let milliseconds = milliseconds.ok_or(CUDA_ERROR_INVALID_HANDLE)?;
    let (start, end) = (Event::of(start)?.outside_capture()?, Event::of(end)?.outside_capture()?);
    let (start, end) = (start.time()?, end.time()?);
    // One of the two differences is zero.
    *milliseconds = 1e3 * ((end - start).as_secs_f32() - (start - end).as_secs_f32());
    Ok(())
}
