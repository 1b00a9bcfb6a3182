//! The order of work in streams. Queued work runs as late as CUDA allows: when somebody waits for it.

pub mod calls;
pub mod event;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use gpushim_sim_control::Mutex;
use gpushim_sys::cuda::*;

use self::event::Event;
use crate::Outcome;
use crate::context::Context;

pub type Work = Box<dyn FnOnce() -> Outcome + Send>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Legacy,
    /// Takes turns with the legacy stream.
    Blocking,
    /// The default stream of the thread with this id. It also takes turns.
    PerThread(libc::c_long),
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

    fn ends(&self, wanted: impl Fn(&Stream) -> bool) -> Vec<Mark> {
        self.streams.values().filter(|stream| wanted(stream)).map(Stream::end).collect()
    }
}

impl Stream {
    pub fn of(handle: CUstream) -> Outcome<Arc<Self>> {
        const LEGACY: usize = 1;
        const PER_THREAD: usize = 2;
        let kind = match handle.addr() {
            0 | LEGACY => Kind::Legacy,
            // SAFETY: the call has no arguments. glibc has a function for it only from 2.30.
            PER_THREAD => Kind::PerThread(unsafe { libc::syscall(libc::SYS_gettid) }),
            key => return REGISTRY.lock().streams.get(&key).cloned().ok_or(CUDA_ERROR_INVALID_HANDLE),
        };
        let (context, mut registry) = (Context::current()?, REGISTRY.lock());
        let found =
            registry.streams.iter().find(|(_, stream)| stream.context == context && stream.kind == kind);
        let key = found.map(|(key, _)| *key).unwrap_or_else(|| registry.add(context, kind));
        Ok(Arc::clone(&registry.streams[&key]))
    }

    fn takes_turns_with(&self, other: &Self) -> bool {
        let kinds = [self.kind, other.kind];
        self.context == other.context
            && self.kind != other.kind
            && kinds.contains(&Kind::Legacy)
            && !kinds.contains(&Kind::NonBlocking)
    }

    fn end(self: &Arc<Self>) -> Mark {
        Mark { stream: Arc::clone(self), count: self.queue.lock().queued }
    }

    pub fn enqueue(self: &Arc<Self>, work: Work) {
        self.enqueue_after(None, work);
    }

    fn enqueue_after(self: &Arc<Self>, mark: Option<Mark>, work: Work) -> Mark {
        let registry = REGISTRY.lock();
        let after = registry
            .ends(|other| self.takes_turns_with(other))
            .into_iter()
            .chain(mark)
            .filter(|mark| !mark.is_reached())
            .collect();
        let mut queue = self.queue.lock();
        queue.pending.push_back((after, work));
        queue.queued += 1;
        Mark { stream: Arc::clone(self), count: queue.queued }
    }

    /// What must be reached for the stream to be idle. The legacy stream answers for the blocking ones too.
    fn awaited(self: &Arc<Self>) -> Vec<Mark> {
        let mut marks = match self.kind {
            Kind::Legacy => REGISTRY.lock().ends(|other| self.takes_turns_with(other)),
            _ => Vec::new(),
        };
        marks.push(self.end());
        marks
    }

    pub fn finish(self: &Arc<Self>) -> Outcome {
        self.awaited().iter().try_for_each(Mark::reach)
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
