//! One stream's queue. Work runs as late as CUDA allows: when somebody waits for it, and on that thread.

use std::collections::VecDeque;
use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;
use std::{fmt, thread};

use gpushim_sim_control::Mutex;
use gpushim_sys::cuda::*;

use super::table;
use crate::context::Context;
use crate::handle::{self, Handle};
use crate::outcome::Outcome;
use crate::process::ThreadId;
use crate::trace;
use crate::work::Work;

const PAUSE: Duration = Duration::from_micros(50);

/// The program's own functions that are queued on any stream. One of them may block, and a poll must not.
static QUEUED_FUNCTIONS: AtomicUsize = AtomicUsize::new(0);
/// The waits for a value that are queued on any stream. Work on any other stream may be what ends one.
static QUEUED_WAITS: AtomicUsize = AtomicUsize::new(0);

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
    pub(super) running: Mutex<()>,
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

    fn finished(&self) -> u64 {
        self.queue.lock().finished
    }

    /// The work that has not finished, in order.
    pub fn pending(&self) -> Vec<Work> {
        self.queue.lock().pending.iter().map(|pending| pending.work.clone()).collect()
    }

    pub(super) fn push(self: &Arc<Self>, work: Work, mut after: Vec<Mark>) -> Mark {
        after.retain(|mark| !mark.is_reached());
        counter_of(&work).map(|queued| queued.fetch_add(1, SeqCst));
        let mut queue = self.queue.lock();
        queue.pending.push_back(Arc::new(Pending { work, after }));
        Mark { stream: Arc::clone(self), count: queue.finished + queue.pending.len() as u64 }
    }

    pub(super) fn run(&self, work: &Work) -> Outcome {
        trace::emit(format_args!("{self} runs: {work}"));
        work.run()
    }

    /// Runs the next piece of work, unless another thread does so first. False if a wait for a value holds it up.
    fn step(&self) -> bool {
        let next = || self.queue.lock().pending.front().cloned();
        let Some(pending) = next() else { return true };
        if !pending.after.iter().all(Mark::approach) {
            return false;
        }
        let _running = self.running.lock();
        if next().is_some_and(|still_next| Arc::ptr_eq(&still_next, &pending)) {
            match self.context.check() {
                Ok(()) if pending.work.is_held_up() => return false,
                Ok(()) => self.run(&pending.work).unwrap_or_else(|code| self.context.fail(code)),
                Err(code) => pending.work.abandon(code),
            }
            let mut queue = self.queue.lock();
            queue.pending.pop_front();
            queue.finished += 1;
            counter_of(&pending.work).map(|queued| queued.fetch_sub(1, SeqCst));
        }
        true
    }

    /// Lets one piece of work run, and returns soon even if that blocks.
    pub(super) fn nudge(self: &Arc<Self>) {
        match QUEUED_FUNCTIONS.load(SeqCst) {
            _ if self.end().is_reached() => {}
            0 => drop(self.step()),
            _ => self.step_aside(),
        }
    }

    /// A step on a thread of its own, which is left to it if the step takes long.
    fn step_aside(self: &Arc<Self>) {
        // Counting pauses also ends the wait where the clock is frozen.
        const PAUSES: usize = 200;
        if self.is_stepping_aside.swap(true, SeqCst) {
            return;
        }
        let stream = Arc::clone(self);
        let step = move || {
            stream.step();
            stream.is_stepping_aside.store(false, SeqCst);
        };
        let Ok(helper) = thread::Builder::new().spawn(step.clone()) else { return step() };
        (0..PAUSES).take_while(|_| !helper.is_finished()).for_each(|_| thread::sleep(PAUSE));
        if helper.is_finished() {
            drop(helper.join());
        }
    }
}

fn counter_of(work: &Work) -> Option<&'static AtomicUsize> {
    match work {
        Work::HostFunction { .. } | Work::Callback { .. } => Some(&QUEUED_FUNCTIONS),
        Work::WaitValue(_) => Some(&QUEUED_WAITS),
        _ => None,
    }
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
    pub(super) fn is_reached(&self) -> bool {
        self.stream.finished() >= self.count
    }

    /// Runs the work before it. False if a wait for a value holds that up.
    pub(super) fn approach(&self) -> bool {
        while !self.is_reached() {
            if !self.stream.step() {
                return false;
            }
        }
        true
    }

    /// The same, but it leaves a host function that blocks to a thread of its own.
    pub(super) fn approach_without_blocking(&self) {
        let mut finished = None;
        while !self.is_reached() && finished.replace(self.stream.finished()) != finished {
            self.stream.nudge();
        }
    }

    pub(super) fn run_to(&self) {
        while !self.approach() {
            table::nudge_all();
            thread::sleep(PAUSE);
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
        match QUEUED_WAITS.load(SeqCst) {
            0 => self.stream.nudge(),
            _ => table::nudge_all(),
        }
        Err(CUDA_ERROR_NOT_READY)
    }
}
