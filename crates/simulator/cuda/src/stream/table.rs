//! The streams that exist, and the waits between the legacy stream and the blocking ones.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::Arc;

use gpushim_sim_control::Mutex;
use gpushim_sys::cuda::*;

use super::queue::{Kind, Mark, Stream};
use super::{capture, watchdog};
use crate::context::Context;
use crate::handle::{self, Handle};
use crate::outcome::Outcome;
use crate::process::{IN_PER_THREAD_FORM, thread_id};
use crate::work::Work;
use crate::{skipped, trace};

type Streams = BTreeMap<Handle, Arc<Stream>>;

static STREAMS: Mutex<Streams> = Mutex::new(BTreeMap::new());

fn add(streams: &mut Streams, stream: Arc<Stream>) -> Arc<Stream> {
    Arc::clone(streams.entry(stream.handle).or_insert(stream))
}

fn ends(streams: &Streams, wanted: impl Fn(&Stream) -> bool) -> Vec<Mark> {
    streams.values().filter(|stream| wanted(stream)).map(Stream::end).collect()
}

impl Stream {
    pub fn create(context: Context, kind: Kind, priority: c_int) -> Arc<Self> {
        add(&mut STREAMS.lock(), Self::new(context, kind, priority))
    }

    /// One that the program has created.
    pub fn created(handle: CUstream) -> Outcome<Arc<Self>> {
        let stream = STREAMS.lock().get(&handle.addr()).cloned().ok_or(CUDA_ERROR_INVALID_HANDLE)?;
        stream.context.check().map(|()| stream)
    }

    /// Any stream, for a look that disturbs no capture.
    pub fn find(handle: CUstream) -> Outcome<Arc<Self>> {
        const LEGACY: usize = 1;
        const PER_THREAD: usize = 2;
        let kind = match handle.addr() {
            0 if IN_PER_THREAD_FORM.get() => Kind::PerThread(thread_id()),
            0 | LEGACY => Kind::Legacy,
            PER_THREAD => Kind::PerThread(thread_id()),
            _ => return Self::created(handle),
        };
        let (context, mut streams) = (Context::current()?, STREAMS.lock());
        let found = streams.values().find(|stream| stream.context == context && stream.kind == kind).cloned();
        Ok(found.unwrap_or_else(|| add(&mut streams, Self::new(context, kind, 0))))
    }

    /// Any stream, for use.
    pub fn of(handle: CUstream) -> Outcome<Arc<Self>> {
        let stream = Self::find(handle)?;
        capture::check_implicit_wait(&stream).map(|()| stream)
    }

    /// Any stream, for work that may be captured.
    pub fn for_async_call(handle: CUstream) -> Outcome<Arc<Self>> {
        let stream = Self::of(handle)?;
        capture::check_not_invalidated(&stream).map(|()| stream)
    }

    /// Any stream, for a call that no graph can hold.
    pub fn outside_capture(handle: CUstream) -> Outcome<Arc<Self>> {
        let stream = Self::of(handle)?;
        capture::check_not_capturing(&stream).map(|()| stream)
    }

    pub fn destroy(self: &Arc<Self>) -> Outcome {
        capture::forget_stream(self);
        // It stays in the table meanwhile, for the legacy stream and the context to wait for.
        let is_finished = self.end().approach();
        let mut streams = STREAMS.lock();
        streams.remove(&self.handle);
        if !is_finished {
            // The caller may be the one who is to end its wait, so it lives on under a handle that nobody has.
            streams.insert(handle::new(), Arc::clone(self));
        }
        self.context.check()
    }

    /// Adds work to the stream's capture, or else to its queue.
    pub fn submit(self: &Arc<Self>, work: Work) -> Outcome {
        if let Some(work) = capture::take(self, work)? {
            self.enqueue(work, None);
        }
        Ok(())
    }

    /// Queues work, which also waits for `marks`. Returns the point after it.
    pub fn enqueue(self: &Arc<Self>, work: Work, marks: impl IntoIterator<Item = Mark>) -> Mark {
        self.append(work, |turn| turn.into_iter().chain(marks).collect())
    }

    /// Queues the record of an untimed event, and returns the points that the event stands for. As with the driver, those
    /// include the streams that this one takes turns with, but the stream itself does not wait for them.
    pub(super) fn note_turn(self: &Arc<Self>, record: Work) -> Vec<Mark> {
        let mut marks = Vec::new();
        let end = self.append(record, |turn| std::mem::replace(&mut marks, turn));
        marks.push(end);
        marks
    }

    /// `awaited` is given the ends of the streams that this one takes turns with, and says what the work waits for.
    fn append(self: &Arc<Self>, work: Work, awaited: impl FnOnce(Vec<Mark>) -> Vec<Mark>) -> Mark {
        trace::emit(format_args!("{self} queues: {work}"));
        // A program may exit without waiting for it, so it counts from now.
        if let Work::SkippedKernel = work {
            skipped::add();
        }
        let streams = STREAMS.lock();
        let end = self.push(work, awaited(ends(&streams, |other| self.takes_turns_with(other))));
        drop(streams);
        watchdog::wake();
        end
    }

    /// Waits for the stream's turn, and does the work on the calling thread. Its failure is the caller's alone.
    pub fn run_now(self: &Arc<Self>, work: &Work) -> Outcome {
        self.wait_for_turn()?;
        // Other threads' work must not run in the middle. The table's order keeps two such callers from deadlock.
        let is_ordered = |other: &&Arc<Self>| Arc::ptr_eq(self, other) || self.takes_turns_with(other);
        let ordered = Vec::from_iter(STREAMS.lock().values().filter(is_ordered).cloned());
        let _held = Vec::from_iter(ordered.iter().map(|stream| stream.running.lock()));
        self.run(work)
    }

    /// Finishes all that new work would have to wait for.
    pub fn wait_for_turn(self: &Arc<Self>) -> Outcome {
        let marks = ends(&STREAMS.lock(), |other| self.takes_turns_with(other));
        marks.iter().chain([&self.end()]).try_for_each(Mark::reach)
    }

    /// What must be reached for the stream to be idle. The legacy stream answers for the blocking ones too.
    fn awaited(self: &Arc<Self>) -> Vec<Mark> {
        let mut marks =
            ends(&STREAMS.lock(), |other| self.kind == Kind::Legacy && self.takes_turns_with(other));
        marks.push(self.end());
        marks
    }

    pub fn finish(self: &Arc<Self>) -> Outcome {
        self.awaited().iter().try_for_each(Mark::reach)
    }

    pub fn poll(self: &Arc<Self>) -> Outcome {
        self.awaited().iter().try_for_each(Mark::poll)
    }
}

fn finish(wanted: impl Fn(&Stream) -> bool) {
    let marks = ends(&STREAMS.lock(), wanted);
    marks.iter().for_each(Mark::run_to);
}

/// The end of each stream that has work queued.
pub(super) fn unfinished() -> Vec<Mark> {
    let mut marks = ends(&STREAMS.lock(), |_| true);
    marks.retain(|mark| !mark.is_reached());
    marks
}

pub(super) fn nudge_all() {
    let streams: Vec<_> = STREAMS.lock().values().cloned().collect();
    streams.iter().for_each(Stream::nudge);
}

pub fn finish_context(context: Context) -> Outcome {
    finish(|stream| stream.context == context);
    context.check()
}

pub fn finish_everything() {
    finish(|_| true);
}

pub(super) fn forget_context(context: Context) {
    let streams: Vec<_> = STREAMS.lock().extract_if(.., |_, stream| stream.context == context).collect();
    streams.iter().for_each(|(_, stream)| capture::forget_stream(stream));
}
