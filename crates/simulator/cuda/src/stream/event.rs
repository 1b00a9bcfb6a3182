//! Events.

use std::ffi::c_uint;
use std::ptr;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use gpushim_sys::cuda::*;

use super::{Mark, REGISTRY, Stream};
use crate::context::Context;
use crate::{Out, Outcome, required, valid};

#[derive(Clone)]
pub(super) struct Event {
    pub(super) context: Context,
    is_timed: bool,
    /// Its latest recording, and when the stream got there.
    recording: Option<(Mark, Arc<OnceLock<Instant>>)>,
}

impl Event {
    fn of(handle: CUevent) -> Outcome<Self> {
        REGISTRY.lock().events.get(&handle.addr()).cloned().ok_or(CUDA_ERROR_INVALID_HANDLE)
    }

    fn mark(self) -> Option<Mark> {
        self.recording.map(|(mark, _)| mark)
    }

    fn time(self) -> Outcome<Instant> {
        let (mark, time) = self.recording.filter(|_| self.is_timed).ok_or(CUDA_ERROR_INVALID_HANDLE)?;
        mark.poll()?;
        time.get().copied().ok_or(CUDA_ERROR_NOT_READY)
    }
}

pub fn create(handle: Out<CUevent>, flags: c_uint) -> Outcome {
    let (handle, context) = (required(handle)?, Context::current()?);
    let is_timed = flags & CU_EVENT_DISABLE_TIMING == 0;
    valid(flags <= 7 && !(is_timed && flags & CU_EVENT_INTERPROCESS != 0))?;
    let mut registry = REGISTRY.lock();
    let key = registry.new_handle();
    registry.events.insert(key, Event { context, is_timed, recording: None });
    *handle = ptr::without_provenance_mut(key);
    Ok(())
}

pub fn destroy(handle: CUevent) -> Outcome {
    REGISTRY.lock().events.remove(&handle.addr()).map(drop).ok_or(CUDA_ERROR_INVALID_HANDLE)
}

pub fn record(handle: CUevent, stream: CUstream) -> Outcome {
    let stream = Stream::of(stream)?;
    if Event::of(handle)?.context != stream.context {
        return Err(CUDA_ERROR_INVALID_HANDLE);
    }
    let time = Arc::new(OnceLock::new());
    let stamp = Arc::clone(&time);
    let work = move || {
        stamp.get_or_init(Instant::now);
        Ok(())
    };
    let recording = Some((stream.enqueue_after(None, Box::new(work)), time));
    REGISTRY.lock().events.get_mut(&handle.addr()).ok_or(CUDA_ERROR_INVALID_HANDLE)?.recording = recording;
    Ok(())
}

pub fn synchronize(handle: CUevent) -> Outcome {
    Event::of(handle)?.mark().map_or(Ok(()), |mark| mark.reach())
}

pub fn query(handle: CUevent) -> Outcome {
    Event::of(handle)?.mark().map_or(Ok(()), |mark| mark.poll())
}

pub fn make_stream_wait(stream: CUstream, handle: CUevent, flags: c_uint) -> Outcome {
    valid(flags == 0)?;
    let mark = Event::of(handle)?.mark();
    Stream::of(stream)?.enqueue_after(mark, Box::new(|| Ok(())));
    Ok(())
}

pub fn elapsed_time(milliseconds: Out<f32>, start: CUevent, end: CUevent) -> Outcome {
    let milliseconds = milliseconds.ok_or(CUDA_ERROR_INVALID_HANDLE)?;
    let (start, end) = (Event::of(start)?.time()?, Event::of(end)?.time()?);
    // One of the two differences is zero.
    *milliseconds = 1e3 * ((end - start).as_secs_f32() - (start - end).as_secs_f32());
    Ok(())
}
