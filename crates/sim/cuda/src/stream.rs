//! Streams and events. Queued work runs as late as CUDA allows: when somebody waits for it.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::ffi::{c_uint, c_void};
use std::ptr;
use std::sync::Arc;

use gpushim_sys::cuda::*;
use parking_lot::Mutex;

use crate::context::Context;
use crate::{Out, Outcome, required, valid};

pub type Work = Box<dyn FnOnce() -> Outcome + Send>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Legacy,
    /// Takes turns with the legacy stream.
    Blocking,
    NonBlocking,
}

pub struct Stream {
    context: Context,
    kind: Kind,
    queue: Mutex<Queue>,
    /// Held while a piece of work runs, so that waiters on other threads keep to the order.
    running: Mutex<()>,
}

#[derive(Default)]
struct Queue {
    pending: VecDeque<(Vec<Mark>, Work)>,
    queued: u64,
    finished: u64,
    failure: Option<CUresult>,
}

/// The point in a stream after its first `count` pieces of work.
#[derive(Clone)]
struct Mark {
    stream: Arc<Stream>,
    count: u64,
}

struct Event {
    context: Context,
    mark: Option<Mark>,
}

struct Registry {
    streams: BTreeMap<usize, Arc<Stream>>,
    events: BTreeMap<usize, Event>,
    /// Handles are never reused, and are not addresses.
    last_handle: usize,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    streams: BTreeMap::new(),
    events: BTreeMap::new(),
    last_handle: 0x57e4_0000_0000_0000,
});

impl Registry {
    fn new_handle(&mut self) -> usize {
        self.last_handle += 1;
        self.last_handle
    }

    fn add(&mut self, context: Context, kind: Kind) -> usize {
        let handle = self.new_handle();
        self.streams.insert(
            handle,
            Arc::new(Stream { context, kind, queue: Mutex::default(), running: Mutex::new(()) }),
        );
        handle
    }

    fn event(&mut self, handle: CUevent) -> Outcome<&mut Event> {
        self.events.get_mut(&handle.addr()).ok_or(CUDA_ERROR_INVALID_HANDLE)
    }

    fn ends(&self, wanted: impl Fn(&Stream) -> bool) -> Vec<Mark> {
        self.streams.values().filter(|stream| wanted(stream)).map(Stream::end).collect()
    }
}

impl Stream {
    pub fn of(handle: CUstream) -> Outcome<Arc<Self>> {
        const LEGACY: usize = 1;
        const PER_THREAD: usize = 2;
        let key = match handle.addr() {
            0 | LEGACY => {
                let context = Context::current()?;
                let mut registry = REGISTRY.lock();
                let is_it = |stream: &Stream| stream.context == context && stream.kind == Kind::Legacy;
                let found = registry.streams.iter().find(|(_, stream)| is_it(stream)).map(|(key, _)| *key);
                found.unwrap_or_else(|| registry.add(context, Kind::Legacy))
            }
            PER_THREAD => return Err(CUDA_ERROR_NOT_SUPPORTED),
            key => key,
        };
        REGISTRY.lock().streams.get(&key).cloned().ok_or(CUDA_ERROR_INVALID_HANDLE)
    }

    fn end(self: &Arc<Self>) -> Mark {
        Mark { stream: Arc::clone(self), count: self.queue.lock().queued }
    }

    pub fn enqueue(self: &Arc<Self>, work: Work) {
        self.enqueue_after(None, work);
    }

    fn enqueue_after(self: &Arc<Self>, mark: Option<Mark>, work: Work) -> Mark {
        let takes_turns = |other: &Stream| {
            other.context == self.context
                && matches!(
                    (self.kind, other.kind),
                    (Kind::Legacy, Kind::Blocking) | (Kind::Blocking, Kind::Legacy)
                )
        };
        let registry = REGISTRY.lock();
        let after =
            registry.ends(takes_turns).into_iter().chain(mark).filter(|mark| !mark.is_reached()).collect();
        let mut queue = self.queue.lock();
        queue.pending.push_back((after, work));
        queue.queued += 1;
        Mark { stream: Arc::clone(self), count: queue.queued }
    }

    /// A mark that also covers the work of the streams that this one takes turns with.
    fn mark(self: &Arc<Self>) -> Mark {
        self.enqueue_after(None, Box::new(|| Ok(())))
    }

    pub fn finish(self: &Arc<Self>) -> Outcome {
        if self.kind == Kind::Legacy { self.mark() } else { self.end() }.reach()
    }

    /// Runs the next piece of work, unless another thread does so first.
    fn step(&self) {
        let (position, after) = {
            let queue = self.queue.lock();
            (queue.finished, queue.pending.front().map(|(after, _)| after.clone()).unwrap_or_default())
        };
        let earlier = after.iter().try_for_each(Mark::reach);
        let _running = self.running.lock();
        let work = {
            let mut queue = self.queue.lock();
            // The entry stays, so that other threads go on seeing this position's dependencies.
            let current = queue.finished == position;
            queue
                .pending
                .front_mut()
                .filter(|_| current)
                .map(|(_, work)| std::mem::replace(work, Box::new(|| Ok(()))))
        };
        if let Some(work) = work {
            let outcome = earlier.and_then(|()| work());
            let mut queue = self.queue.lock();
            queue.pending.pop_front();
            queue.finished += 1;
            queue.failure = queue.failure.or(outcome.err());
        }
    }
}

impl Mark {
    fn is_reached(&self) -> bool {
        self.stream.queue.lock().finished >= self.count
    }

    fn reach(&self) -> Outcome {
        while !self.is_reached() {
            self.stream.step();
        }
        self.stream.queue.lock().failure.map_or(Ok(()), Err)
    }

    /// Each poll that finds work unfinished lets one piece of it run.
    fn poll(&self) -> Outcome {
        if self.is_reached() {
            return self.reach();
        }
        self.stream.step();
        Err(CUDA_ERROR_NOT_READY)
    }
}

pub fn finish_context(context: Context) -> Outcome {
    let ends = REGISTRY.lock().ends(|stream| stream.context == context);
    ends.iter().try_for_each(Mark::reach)
}

pub fn finish_everything() -> Outcome {
    let ends = REGISTRY.lock().ends(|_| true);
    ends.iter().try_for_each(Mark::reach)
}

pub fn end_context(context: Context) {
    let _ = finish_context(context);
    let mut registry = REGISTRY.lock();
    registry.streams.retain(|_, stream| stream.context != context);
    registry.events.retain(|_, event| event.context != context);
}

pub fn create(handle: Out<CUstream>, flags: c_uint) -> Outcome {
    let (handle, context) = (required(handle)?, Context::current()?);
    valid(flags <= CU_STREAM_NON_BLOCKING)?;
    let kind = if flags == 0 { Kind::Blocking } else { Kind::NonBlocking };
    *handle = ptr::without_provenance_mut(REGISTRY.lock().add(context, kind));
    Ok(())
}

pub fn destroy(handle: CUstream) -> Outcome {
    let stream = REGISTRY.lock().streams.remove(&handle.addr());
    stream.ok_or(CUDA_ERROR_INVALID_HANDLE)?.finish()
}

pub fn synchronize(handle: CUstream) -> Outcome {
    Stream::of(handle)?.finish()
}

pub fn query(handle: CUstream) -> Outcome {
    Stream::of(handle)?.end().poll()
}

pub fn wait_event(handle: CUstream, event: CUevent, flags: c_uint) -> Outcome {
    valid(flags == 0)?;
    let mark = REGISTRY.lock().event(event)?.mark.clone();
    Stream::of(handle)?.enqueue_after(mark, Box::new(|| Ok(())));
    Ok(())
}

/// # Safety
/// `function` can be called with `user_data` from any thread.
pub unsafe fn launch_host_function(handle: CUstream, function: CUhostFn, user_data: *mut c_void) -> Outcome {
    let (function, user_data) = (required(function)?, user_data.expose_provenance());
    Stream::of(handle)?.enqueue(Box::new(move || {
        // SAFETY: the caller's promise.
        unsafe { function(user_data as *mut c_void) };
        Ok(())
    }));
    Ok(())
}

/// Graph capture cannot be started here, so no stream is ever capturing.
pub fn is_capturing(handle: CUstream, status: Out<CUstreamCaptureStatus>) -> Outcome {
    Stream::of(handle)?;
    *required(status)? = CU_STREAM_CAPTURE_STATUS_NONE;
    Ok(())
}

pub fn exchange_capture_mode(mode: Out<CUstreamCaptureMode>) -> Outcome {
    thread_local! {
        static MODE: Cell<CUstreamCaptureMode> = const { Cell::new(CU_STREAM_CAPTURE_MODE_GLOBAL) };
    }
    let mode = required(mode)?;
    valid(*mode <= CU_STREAM_CAPTURE_MODE_RELAXED)?;
    *mode = MODE.replace(*mode);
    Ok(())
}

pub fn create_event(handle: Out<CUevent>, flags: c_uint) -> Outcome {
    let (handle, context) = (required(handle)?, Context::current()?);
    valid(flags <= 3)?;
    let mut registry = REGISTRY.lock();
    let key = registry.new_handle();
    registry.events.insert(key, Event { context, mark: None });
    *handle = ptr::without_provenance_mut(key);
    Ok(())
}

pub fn destroy_event(handle: CUevent) -> Outcome {
    REGISTRY.lock().events.remove(&handle.addr()).map(drop).ok_or(CUDA_ERROR_INVALID_HANDLE)
}

pub fn record_event(handle: CUevent, stream: CUstream) -> Outcome {
    let stream = Stream::of(stream)?;
    if REGISTRY.lock().event(handle)?.context != stream.context {
        return Err(CUDA_ERROR_INVALID_HANDLE);
    }
    let mark = stream.mark();
    REGISTRY.lock().event(handle)?.mark = Some(mark);
    Ok(())
}

pub fn synchronize_event(handle: CUevent) -> Outcome {
    let mark = REGISTRY.lock().event(handle)?.mark.clone();
    mark.map_or(Ok(()), |mark| mark.reach())
}

pub fn query_event(handle: CUevent) -> Outcome {
    let mark = REGISTRY.lock().event(handle)?.mark.clone();
    mark.map_or(Ok(()), |mark| mark.poll())
}
