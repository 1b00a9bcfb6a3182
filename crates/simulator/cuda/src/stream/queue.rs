//! One stream's queue. Work runs as late as CUDA allows: when somebody waits for it, and on that thread.

use std::collections::VecDeque;
use std::ffi::c_int;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{fmt, thread};

use gpushim_sim_control::Mutex;
use gpushim_sys::cuda::*;

use crate::context::Context;
use crate::handle::{self, Handle};
use crate::outcome::Outcome;
use crate::process::ThreadId;
use crate::trace;
use crate::work::Work;

/// The program's own functions that are queued on any stream. One of them may block, and a poll must not.
static QUEUED_FUNCTIONS: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Legacy,
    /// Takes turns with the legacy stream.
    Blocking,
    /// The default stream of one thread. It also takes turns.
    PerThread(ThreadId),
    NonBlocking,
}

pub struct Stream {
    pub handle: Handle,
    pub context: Context,
    pub kind: Kind,
    /// It is only a hint about kernels, and changes no order.
    pub priority: c_int,
    queue: Mutex<Queue>,
    /// Held while a piece of work runs, so that waiters on other threads keep to the order.
    running: Mutex<()>,
    /// Whether a poll has left a step to a thread that is still at it.
    is_stepping_aside: AtomicBool,
}

#[derive(Default)]
struct Queue {
    /// The first stays here while it runs.
    pending: VecDeque<Arc<Pending>>,
    finished: u64,
}

struct Pending {
    work: Work,
    /// What other streams must have reached first.
    after: Vec<Mark>,
}

/// The point in a stream after its first `count` pieces of work.
#[derive(Clone)]
pub struct Mark {
    stream: Arc<Stream>,
    count: u64,
}

impl Stream {
    pub(super) fn new(context: Context, kind: Kind, priority: c_int) -> Arc<Self> {
        let (queue, running, is_stepping_aside) = Default::default();
        Arc::new(Self { handle: handle::new(), context, kind, priority, queue, running, is_stepping_aside })
    }

    pub(super) fn takes_turns_with(&self, other: &Self) -> bool {
        let kinds = [self.kind, other.kind];
        self.context == other.context
            && self.kind != other.kind
            && kinds.contains(&Kind::Legacy)
            && !kinds.contains(&Kind::NonBlocking)
    }

    pub(super) fn end(self: &Arc<Self>) -> Mark {
        let queue = self.queue.lock();
        Mark { stream: Arc::clone(self), count: queue.finished + queue.pending.len() as u64 }
    }

    /// The work that has not finished, in order.
    pub fn pending(&self) -> Vec<Work> {
        self.queue.lock().pending.iter().map(|pending| pending.work.clone()).collect()
    }

    pub(super) fn push(self: &Arc<Self>, work: Work, mut after: Vec<Mark>) -> Mark {
        after.retain(|mark| !mark.is_reached());
        QUEUED_FUNCTIONS.fetch_add(functions_in(&work), SeqCst);
        let mut queue = self.queue.lock();
        queue.pending.push_back(Arc::new(Pending { work, after }));
        Mark { stream: Arc::clone(self), count: queue.finished + queue.pending.len() as u64 }
    }

    pub(super) fn run(&self, work: &Work) -> Outcome {
        trace::emit(format_args!("{self} runs: {work}"));
        work.run()
    }

    /// Runs the next piece of work, unless another thread does so first.
    fn step(&self) {
        let next = || self.queue.lock().pending.front().cloned();
        let Some(pending) = next() else { return };
        pending.after.iter().for_each(Mark::run_to);
        let _running = self.running.lock();
        if next().is_some_and(|still_next| Arc::ptr_eq(&still_next, &pending)) {
            match self.context.check() {
                Ok(()) => self.run(&pending.work).unwrap_or_else(|code| self.context.fail(code)),
                Err(code) => pending.work.abandon(code),
            }
            let mut queue = self.queue.lock();
            queue.pending.pop_front();
            queue.finished += 1;
            QUEUED_FUNCTIONS.fetch_sub(functions_in(&pending.work), SeqCst);
        }
    }

    /// The same on a thread of its own, which is left to it if the step takes long.
    fn step_aside(self: &Arc<Self>) {
        const PATIENCE: Duration = Duration::from_millis(20);
        if self.is_stepping_aside.swap(true, SeqCst) {
            return;
        }
        let (stream, (report, done)) = (Arc::clone(self), mpsc::channel());
        let helper = thread::spawn(move || {
            stream.step();
            stream.is_stepping_aside.store(false, SeqCst);
            report.send(())
        });
        if done.recv_timeout(PATIENCE).is_ok() {
            drop(helper.join());
        }
    }
}

fn functions_in(work: &Work) -> usize {
    matches!(work, Work::HostFunction { .. } | Work::Callback { .. }).into()
}

impl fmt::Display for Stream {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.kind {
            Kind::Legacy => write!(formatter, "device {}, legacy stream", self.context.device),
            Kind::PerThread(thread) => {
                write!(formatter, "device {}, stream of thread {thread}", self.context.device)
            }
            _ => write!(formatter, "device {}, stream {:#x}", self.context.device, self.handle),
        }
    }
}

impl Mark {
    fn is_reached(&self) -> bool {
        self.stream.queue.lock().finished >= self.count
    }

    pub(super) fn run_to(&self) {
        while !self.is_reached() {
            self.stream.step();
        }
    }

    /// Runs the work before it, and gives the sticky error of its context.
    pub fn reach(&self) -> Outcome {
        self.run_to();
        self.stream.context.check()
    }

    /// Each poll that finds work unfinished lets one piece of it run.
    pub fn poll(&self) -> Outcome {
        if self.is_reached() {
            return self.reach();
        }
        match QUEUED_FUNCTIONS.load(SeqCst) {
            0 => self.stream.step(),
            _ => self.stream.step_aside(),
        }
        Err(CUDA_ERROR_NOT_READY)
    }
}
