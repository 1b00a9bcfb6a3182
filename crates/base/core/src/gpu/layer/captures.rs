//! The graph captures that are under way. One ends by `cuStreamEndCapture`, or with its stream or context.

use std::cell::Cell;

use gpushim_sys::cuda::{CUDA_SUCCESS, CUresult};

use super::pause::Pause;
use super::{Call, Queue};
use crate::gpu::Stream;
use crate::gpu::context::Context;
use crate::sync::{Mutex, PerProcess};

struct Capture {
    origin: Origin,
    context: Option<Context>,
    _pause: Pause,
}

/// The stream in which a capture began. The default streams of all threads have one handle.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Created(usize),
    DefaultOfThread(libc::pthread_t),
}

impl Origin {
    fn of(stream: Stream) -> Self {
        if stream.is_default() { Self::default_stream() } else { Self::Created(stream.identity()) }
    }

    fn default_stream() -> Self {
        // SAFETY: it takes no arguments and cannot fail.
        Self::DefaultOfThread(unsafe { libc::pthread_self() })
    }
}

/// A thread's default streams end with it.
struct ThreadEnd;

impl Drop for ThreadEnd {
    fn drop(&mut self) {
        forget(|capture| capture.origin == Origin::default_stream());
    }
}

thread_local! {
    static THREAD_END: ThreadEnd = const { ThreadEnd };
}

static CAPTURES: PerProcess<Mutex<Vec<Capture>>> = PerProcess::new();

fn forget(has_ended: impl Fn(&Capture) -> bool) {
    if let Some(captures) = CAPTURES.existing() {
        captures.with_signals_held(|captures| captures.retain(|capture| !has_ended(capture)));
    }
}

/// A stream has one capture at a time. A later entry is that of a thread which has been quick to use it again.
fn forget_oldest(has_ended: impl Fn(&Capture) -> bool) {
    let is_first = Cell::new(true);
    forget(|capture| has_ended(capture) && is_first.replace(false));
}

/// The stream's context. Nothing is asked that could start CUDA, or spoil a capture that the stream is in.
fn context_of(stream: Stream) -> Option<Context> {
    let current = Context::current().ok()??;
    if stream.is_default() {
        return Some(current);
    }
    stream.is_capturing().is_ok_and(|is_capturing| !is_capturing).then(|| stream.context().ok()?)?
}

/// Makes a call that begins a capture.
pub fn begin(call: Call, queue: Queue) -> CUresult {
    let (stream, pause) = (queue.stream(call.entry), Pause::begin());
    let capture = Capture { origin: Origin::of(stream), context: context_of(stream), _pause: pause };
    let code = (call.forward)();
    if code == CUDA_SUCCESS {
        if stream.is_default() {
            let _ = THREAD_END.try_with(|_| ());
        }
        CAPTURES.get().with_signals_held(|captures| captures.push(capture));
    }
    code
}

/// Makes a call that ends a capture. Some failures end it too, so the stream is asked.
pub fn end(call: Call, queue: Queue) -> CUresult {
    let (stream, code) = (queue.stream(call.entry), (call.forward)());
    if code == CUDA_SUCCESS || !stream.is_capturing().unwrap_or(false) {
        // A thread has a default stream in each context.
        let context = stream.is_default().then(|| context_of(stream));
        forget_oldest(|capture| {
            capture.origin == Origin::of(stream) && context.is_none_or(|context| context == capture.context)
        });
    }
    code
}

/// Notes that the stream with this handle has been destroyed.
pub fn after_stream_end(handle: usize) {
    forget_oldest(|capture| capture.origin == Origin::Created(handle));
}

pub(super) fn after_context_end(context: Context) {
    forget(|capture| capture.context == Some(context));
}
