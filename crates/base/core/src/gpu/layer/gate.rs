//! Keeps other threads' work out of the middle of a copy.
//!
//! The engine makes many driver calls where the program made one. The driver makes its own copy one operation by holding
//! back other threads' calls on that stream, and the gate does the same:
//!
//! - A call that queues work notes its stream in its thread's slot while it runs. If no copy is under way, that is all.
//! - Otherwise it joins the queue, and waits for the earlier copies whose streams are ordered with its own.
//! - A copy joins the queue too, and then waits for the calls that the slots show to be running.
//!
//! Each side writes before it reads, so of a call and a copy that begin together, at least one sees the other.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::c_uint;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::time::Duration;

use crossbeam_utils::CachePadded;
use gpushim_sys::cuda::*;

use super::driver;
use crate::gpu::Stream;
use crate::sync::polling::{self, Wakeup};
use crate::sync::{Mutex, PerProcess, PerThread};

/// The driver lets some calls on a created stream pass a copy that is still waiting for earlier work, and that work
/// may be waiting for their thread.
const LONGEST_HOLD_ON_A_CREATED_STREAM: Duration = Duration::from_secs(1);

// The values of `Target::stream` that are no created stream.
const IDLE: usize = 0;
const LEGACY: usize = 1;
const PER_THREAD: usize = 2;
const EVERYWHERE: usize = usize::MAX;

/// Where a call's work goes.
#[derive(Clone, Copy)]
pub struct Target {
    stream: usize,
    /// The thread's context, for a default stream.
    context: usize,
}

impl Target {
    /// For a call that ends a context, or does not name its streams.
    pub const EVERYWHERE: Self = Self { stream: EVERYWHERE, context: 0 };

    /// `stream` is not the null one.
    #[inline]
    pub(super) fn of(stream: Stream) -> Self {
        Self {
            stream: stream.as_raw().addr(),
            context: if stream.is_default() { driver::current_context() } else { 0 },
        }
    }
}

#[derive(Default)]
struct Gate {
    /// How many copies are in the queue.
    copies: CachePadded<AtomicUsize>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// In the order of arrival.
    queue: Vec<Entry>,
    slots: Vec<&'static Slot>,
    /// Those of threads that have ended.
    spare_slots: Vec<&'static Slot>,
    /// Each created stream, with the context whose legacy stream it takes turns with, if any.
    streams: BTreeMap<usize, Option<usize>>,
}

struct Entry {
    target: Target,
    phase: Phase,
    /// It also tells the entry from all others.
    wakeup: Arc<Wakeup>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Call,
    WaitingCopy,
    MovingCopy,
}

/// The target of the call that a thread is in.
type Slot = CachePadded<[AtomicUsize; 2]>;

static GATE: PerProcess<Gate> = PerProcess::new();
static SLOT_OWNER: PerThread<SlotOwner> = PerThread::new();

struct ThisThread {
    /// With the gate that it is in, since a forked child has a new one.
    slot: Cell<Option<(&'static Gate, &'static Slot)>>,
    /// Its calls pass freely: they are the engine's, a tool's inside the driver, or a signal handler's.
    is_past_the_gate: Cell<bool>,
}

thread_local! {
    static THIS_THREAD: ThisThread = const { ThisThread { slot: Cell::new(None), is_past_the_gate: Cell::new(false) } };
}

struct SlotOwner(&'static Slot);

impl Drop for SlotOwner {
    fn drop(&mut self) {
        THIS_THREAD.with(|thread| thread.slot.set(None));
        GATE.get().state.with_signals_held(|state| state.spare_slots.push(self.0));
    }
}

impl State {
    /// Whether work for one has to keep its order with work for the other. They are different threads'.
    fn are_ordered(&self, one: Target, other: Target) -> bool {
        let follows_legacy = |legacy: Target, other: Target| {
            legacy.stream == LEGACY
                && match other.stream {
                    LEGACY | PER_THREAD => other.context == legacy.context,
                    created => {
                        self.streams.get(&created).is_none_or(|&context| context == Some(legacy.context))
                    }
                }
        };
        [one, other].iter().any(|target| target.stream == EVERYWHERE)
            || one.stream == other.stream && one.stream > PER_THREAD
            || follows_legacy(one, other)
            || follows_legacy(other, one)
    }

    /// Whether the entry has to go on waiting, when it has `waited` so far.
    fn is_held(&self, wakeup: &Arc<Wakeup>, waited: Duration) -> bool {
        let mut entries = self.queue.iter().rev().skip_while(|entry| !Arc::ptr_eq(&entry.wakeup, wakeup));
        let Some(&Entry { target, phase, .. }) = entries.next() else { return false };
        let may_pass_a_waiting_copy = |copy: Target| match target.stream {
            EVERYWHERE => true,
            stream => stream.min(copy.stream) > PER_THREAD && waited > LONGEST_HOLD_ON_A_CREATED_STREAM,
        };
        let holds = |earlier: &Entry| match (phase, earlier.phase) {
            (Phase::Call, Phase::Call) => false,
            (Phase::Call, Phase::WaitingCopy) => !may_pass_a_waiting_copy(earlier.target),
            _ => true,
        };
        entries.any(|earlier| holds(earlier) && self.are_ordered(target, earlier.target))
    }

    fn leave(&mut self, wakeup: &Arc<Wakeup>) {
        self.queue.retain(|entry| !Arc::ptr_eq(&entry.wakeup, wakeup));
        self.wake_all();
    }

    fn wake_all(&self) {
        self.queue
            .iter()
            .filter(|entry| entry.phase != Phase::MovingCopy)
            .for_each(|entry| entry.wakeup.wake());
    }
}

impl Gate {
    /// Waits in the queue, and runs `then` under the same lock that has found the way clear.
    fn await_turn(
        &self,
        target: Target,
        phase: Phase,
        then: impl Fn(&mut State, &Arc<Wakeup>),
    ) -> Arc<Wakeup> {
        let wakeup = Arc::<Wakeup>::default();
        self.state.lock().queue.push(Entry { target, phase, wakeup: Arc::clone(&wakeup) });
        polling::until(Some(&wakeup), |waited| {
            let mut state = self.state.lock();
            (!state.is_held(&wakeup, waited)).then(|| then(&mut state, &wakeup)).is_some()
        });
        wakeup
    }

    #[cold]
    fn new_slot(&'static self) -> &'static Slot {
        let spare = self.state.lock().spare_slots.pop();
        let slot = spare.unwrap_or_else(|| {
            let slot = &*Box::leak(Box::default());
            self.state.lock().slots.push(slot);
            slot
        });
        SLOT_OWNER.update(|_| SlotOwner(slot));
        THIS_THREAD.with(|thread| thread.slot.set(Some((self, slot))));
        slot
    }
}

/// While it lives, this thread is past the gate.
struct Past(&'static ThisThread);

impl Past {
    /// `None` if it is so already.
    #[inline]
    fn begin() -> Option<Self> {
        // SAFETY: the value has no destructor, so it lasts as long as the thread, which the reference cannot leave.
        let thread = THIS_THREAD.with(|thread| unsafe { &*std::ptr::from_ref(thread) });
        (!thread.is_past_the_gate.replace(true)).then(|| Self(thread))
    }
}

impl Drop for Past {
    #[inline]
    fn drop(&mut self) {
        self.0.is_past_the_gate.set(false);
    }
}

/// While it lives, this thread may call the driver, and no copy starts to move where that call's work goes.
pub struct Passage(&'static Slot, #[expect(dead_code, reason = "it is only dropped")] Past);

impl Passage {
    /// Waits for the copies that are in the way. `None` if this thread is past the gate already.
    #[inline]
    pub fn take(target: Target) -> Option<Self> {
        let (past, gate) = (Past::begin()?, GATE.get());
        let slot = match past.0.slot.get() {
            Some((owner, slot)) if std::ptr::eq(owner, gate) => slot,
            _ => driver::keeping_errno(|| gate.new_slot()),
        };
        let publish = || {
            slot[1].store(target.context, Relaxed);
            slot[0].store(target.stream, SeqCst);
        };
        publish();
        if gate.copies.load(SeqCst) > 0 {
            slot[0].store(IDLE, Release);
            driver::keeping_errno(|| {
                gate.await_turn(target, Phase::Call, |state, wakeup| {
                    publish();
                    state.leave(wakeup);
                })
            });
        }
        Some(Self(slot, past))
    }
}

impl Drop for Passage {
    #[inline]
    fn drop(&mut self) {
        self.0[0].store(IDLE, Release);
    }
}

/// A copy's place at the head of the queue. While it lives, later calls on its stream wait.
pub(super) struct Claim {
    gate: &'static Gate,
    target: Target,
    wakeup: Arc<Wakeup>,
    _past: Past,
}

/// What keeps a copy from moving.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RunningCall {
    /// Its work will come before the copy.
    OnTheStream,
    /// It may take long, and have nothing to do with the copy.
    Everywhere,
}

impl Claim {
    /// Waits for the copies that came earlier. `None` if this thread is past the gate already.
    pub(super) fn take(target: Target) -> Option<Self> {
        let (_past, gate) = (Past::begin()?, GATE.get());
        gate.copies.fetch_add(1, SeqCst);
        Some(Self { gate, target, wakeup: gate.await_turn(target, Phase::WaitingCopy, |_, _| ()), _past })
    }

    /// From now on no call gets past, unless one is running already.
    pub(super) fn start_moving(&self) -> Result<Moving<'_>, RunningCall> {
        let mut state = self.gate.state.lock();
        let running = state
            .slots
            .iter()
            .map(|slot| Target { stream: slot[0].load(SeqCst), context: slot[1].load(Acquire) });
        let in_the_way = running.filter(|call| call.stream != IDLE && state.are_ordered(*call, self.target));
        let kind = |call: Target| {
            if call.stream == EVERYWHERE { RunningCall::Everywhere } else { RunningCall::OnTheStream }
        };
        in_the_way.map(kind).max().map_or(Ok(()), Err)?;
        self.enter_phase(&mut state, Phase::MovingCopy);
        Ok(Moving(self))
    }

    fn enter_phase(&self, state: &mut State, phase: Phase) {
        state
            .queue
            .iter_mut()
            .filter(|entry| Arc::ptr_eq(&entry.wakeup, &self.wakeup))
            .for_each(|entry| entry.phase = phase);
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.gate.state.lock().leave(&self.wakeup);
        self.gate.copies.fetch_sub(1, SeqCst);
    }
}

/// While it lives, the copy has its stream to itself, and no context ends.
pub(super) struct Moving<'a>(&'a Claim);

impl Drop for Moving<'_> {
    fn drop(&mut self) {
        let mut state = self.0.gate.state.lock();
        self.0.enter_phase(&mut state, Phase::WaitingCopy);
        state
            .queue
            .iter()
            .filter(|entry| entry.target.stream == EVERYWHERE)
            .for_each(|entry| entry.wakeup.wake());
    }
}

/// Notes that this thread has created `stream` in its context.
pub fn note_stream(stream: CUstream, flags: c_uint) {
    let context = (flags & CU_STREAM_NON_BLOCKING == 0).then(driver::current_context);
    GATE.get().state.with_signals_held(|state| state.streams.insert(stream.addr(), context));
}

/// Call before `stream` is destroyed, since another thread may then get its handle.
pub fn forget_stream(stream: CUstream) {
    GATE.get().state.with_signals_held(|state| state.streams.remove(&stream.addr()));
}
