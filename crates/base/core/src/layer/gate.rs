//! Keeps other threads' work out of the middle of a copy.
//!
//! The engine makes many driver calls where the program made one. The driver makes its own copy one operation by holding
//! back other threads' calls on that stream, and the gate does the same:
//!
//! - A call that queues work writes its stream into its thread's note while it runs. If no copy is under way, that is all.
//! - Otherwise it joins the queue, and waits for the earlier copies whose streams are ordered with its own.
//! - A copy joins the queue too, and then waits for the calls that the notes show to be running.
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
use super::reason::Reason;
use crate::cuda::{Context, Device, Stream};
use crate::os::{Mutex, PerProcess, PerThread, Wakeup, polling};
use crate::transfer::Obstacle;

/// The driver lets some calls on a created stream pass a copy that is still waiting for earlier work, and that work
/// may be waiting for their thread.
const LONGEST_HOLD_ON_A_CREATED_STREAM: Duration = Duration::from_secs(1);

// The values of `Target::stream` that are no created stream.
const IDLE: usize = 0;
const LEGACY: usize = 1;
const PER_THREAD: usize = 2;
const ALL_STREAMS: usize = usize::MAX;

/// Where a call's work goes.
#[derive(Clone, Copy)]
pub struct Target {
    stream: usize,
    /// The thread's context, for a default stream. For [`ALL_STREAMS`] it is a context, a device's number plus one, or 0 for
    /// the whole process.
    scope: usize,
}

impl Target {
    /// For a call that ends a context, or queues work on streams that it does not name.
    pub fn all_streams(context: Option<CUcontext>, device: Option<CUdevice>) -> Self {
        let scope = context.map(<*mut _>::addr).or(device.map(|device| (device as usize).wrapping_add(1)));
        Self { stream: ALL_STREAMS, scope: scope.unwrap_or(0) }
    }

    /// `stream` is not the null one.
    #[inline]
    pub(super) fn of(stream: Stream) -> Self {
        let scope = if stream.is_default() { driver::current_context() } else { 0 };
        Self { stream: stream.as_raw().addr(), scope }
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
    notes: Vec<&'static CallNote>,
    /// The notes of threads that have ended.
    spare_notes: Vec<&'static CallNote>,
    /// Each created stream, with the context whose legacy stream it takes turns with, if any.
    streams: BTreeMap<usize, Option<usize>>,
}

struct Entry {
    target: Target,
    scopes: Scopes,
    phase: Phase,
    /// Its address also tells the entry from all others.
    wakeup: Arc<Wakeup>,
}

/// The values of [`Target::scope`] that take in a copy: the process, its context and its device.
type Scopes = [usize; 3];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Call,
    WaitingCopy,
    MovingCopy,
}

/// The target of the call that a thread is in.
type CallNote = CachePadded<[AtomicUsize; 2]>;

static GATE: PerProcess<Gate> = PerProcess::new();
static NOTE_OWNER: PerThread<NoteOwner> = PerThread::new();

struct ThisThread {
    /// Its note, with the gate that this is in, since a forked child has a new one.
    note: Cell<Option<(&'static Gate, &'static CallNote)>>,
    /// Its calls pass freely: they are the engine's, a tool's inside the driver, or a signal handler's.
    is_past_the_gate: Cell<bool>,
}

thread_local! {
    static THIS_THREAD: ThisThread = const { ThisThread { note: Cell::new(None), is_past_the_gate: Cell::new(false) } };
}

struct NoteOwner(&'static CallNote);

impl Drop for NoteOwner {
    fn drop(&mut self) {
        THIS_THREAD.with(|thread| thread.note.set(None));
        GATE.get().state.with_signals_held(|state| state.spare_notes.push(self.0));
    }
}

impl State {
    /// Whether one thread's work has to keep its order with another thread's `copy`.
    fn is_ordered(&self, work: Target, copy: Target, scopes: Scopes) -> bool {
        let follows_legacy = |legacy: Target, other: Target| {
            legacy.stream == LEGACY
                && match other.stream {
                    LEGACY | PER_THREAD => other.scope == legacy.scope,
                    created => {
                        self.streams.get(&created).is_none_or(|&context| context == Some(legacy.scope))
                    }
                }
        };
        match work.stream {
            ALL_STREAMS => scopes.contains(&work.scope),
            created if created == copy.stream && created > PER_THREAD => true,
            _ => follows_legacy(work, copy) || follows_legacy(copy, work),
        }
    }

    /// Whether the entry has to go on waiting, when it has `waited` so far.
    fn is_held(&self, wakeup: &Arc<Wakeup>, waited: Duration) -> bool {
        let mut entries = self.queue.iter().rev().skip_while(|entry| !Arc::ptr_eq(&entry.wakeup, wakeup));
        let Some(&Entry { target, scopes, phase, .. }) = entries.next() else { return false };
        let may_pass_a_waiting_copy = |copy: Target| match target.stream {
            ALL_STREAMS => true,
            stream => stream.min(copy.stream) > PER_THREAD && waited > LONGEST_HOLD_ON_A_CREATED_STREAM,
        };
        let holds = |earlier: &Entry| match (phase, earlier.phase) {
            (Phase::Call, Phase::Call) => false,
            (Phase::Call, Phase::WaitingCopy) => !may_pass_a_waiting_copy(earlier.target),
            _ => true,
        };
        entries.filter(|earlier| holds(earlier)).any(|earlier| match earlier.phase {
            Phase::Call => self.is_ordered(earlier.target, target, scopes),
            _ => self.is_ordered(target, earlier.target, earlier.scopes),
        })
    }

    fn leave(&mut self, wakeup: &Arc<Wakeup>) {
        self.queue.retain(|entry| !Arc::ptr_eq(&entry.wakeup, wakeup));
        self.wake(|entry| entry.phase != Phase::MovingCopy);
    }

    fn wake(&self, is_concerned: fn(&&Entry) -> bool) {
        self.queue.iter().filter(is_concerned).for_each(|entry| entry.wakeup.wake());
    }
}

impl Gate {
    /// Waits in the queue, and runs `then` under the same lock that has found the way clear.
    fn await_turn(
        &self,
        target: Target,
        scopes: Scopes,
        phase: Phase,
        then: impl Fn(&mut State, &Arc<Wakeup>),
    ) -> Arc<Wakeup> {
        let wakeup = Arc::<Wakeup>::default();
        self.state.lock().queue.push(Entry { target, scopes, phase, wakeup: Arc::clone(&wakeup) });
        polling::until(Some(&wakeup), |waited| {
            let mut state = self.state.lock();
            (!state.is_held(&wakeup, waited)).then(|| then(&mut state, &wakeup)).is_some()
        });
        wakeup
    }

    #[cold]
    fn new_note(&'static self) -> &'static CallNote {
        let spare = self.state.lock().spare_notes.pop();
        let note = spare.unwrap_or_else(|| {
            let note = &*Box::leak(Box::default());
            self.state.lock().notes.push(note);
            note
        });
        NOTE_OWNER.update(|_| NoteOwner(note));
        THIS_THREAD.with(|thread| thread.note.set(Some((self, note))));
        note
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
pub struct Passage(&'static CallNote, #[expect(dead_code, reason = "it is only dropped")] Past);

impl Passage {
    /// Waits for the copies that are in the way. `None` if this thread is past the gate already.
    #[inline]
    pub fn take(target: Target) -> Option<Self> {
        let (past, gate) = (Past::begin()?, GATE.get());
        let note = match past.0.note.get() {
            Some((owner, note)) if std::ptr::eq(owner, gate) => note,
            _ => driver::keeping_errno(|| gate.new_note()),
        };
        let publish = || {
            note[1].store(target.scope, Relaxed);
            note[0].store(target.stream, SeqCst);
        };
        publish();
        if gate.copies.load(SeqCst) > 0 {
            note[0].store(IDLE, Release);
            driver::keeping_errno(|| {
                gate.await_turn(target, [0; 3], Phase::Call, |state, wakeup| {
                    publish();
                    state.leave(wakeup);
                })
            });
        }
        Some(Self(note, past))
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
    scopes: Scopes,
    wakeup: Arc<Wakeup>,
    _past: Past,
}

impl Claim {
    /// Waits for the copies that came earlier. `None` if this thread is past the gate already.
    pub(super) fn take(stream: Stream, context: Context, device: Device) -> Option<Self> {
        let (_past, gate, target) = (Past::begin()?, GATE.get(), Target::of(stream));
        gate.copies.fetch_add(1, SeqCst);
        let scopes = [0, context.as_raw().addr(), device.ordinal() + 1];
        Some(Self {
            gate,
            target,
            scopes,
            wakeup: gate.await_turn(target, scopes, Phase::WaitingCopy, |_, _| ()),
            _past,
        })
    }

    /// From now on no call gets past. One that is running already comes before the copy, so that has to wait for it if
    /// it `may_wait`. A call on all streams may take long, and is not waited for.
    pub(super) fn start_moving(&self, may_wait: bool) -> Result<Moving<'_>, Reason> {
        let mut in_the_way = None;
        polling::until(None, |waited| {
            let mut state = self.gate.state.lock();
            let calls = state
                .notes
                .iter()
                .map(|note| Target { stream: note[0].load(SeqCst), scope: note[1].load(Acquire) });
            let ordered =
                calls.filter(|call| call.stream != IDLE && state.is_ordered(*call, self.target, self.scopes));
            in_the_way = ordered.map(|call| call.stream).max();
            in_the_way.is_none().then(|| self.enter_phase(&mut state, Phase::MovingCopy));
            in_the_way.is_none_or(|stream| !waited.is_zero() && (!may_wait || stream == ALL_STREAMS))
        });
        match in_the_way {
            None => Ok(Moving(self)),
            Some(ALL_STREAMS) => Err(Obstacle::CaptureOrContextEnd.into()),
            Some(_) => Err(Reason::BusyStream),
        }
    }

    fn enter_phase(&self, state: &mut State, phase: Phase) {
        let own = state.queue.iter_mut().filter(|entry| Arc::ptr_eq(&entry.wakeup, &self.wakeup));
        own.for_each(|entry| entry.phase = phase);
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.gate.state.lock().leave(&self.wakeup);
        self.gate.copies.fetch_sub(1, SeqCst);
    }
}

/// While it lives, the copy has its stream to itself, and its context does not end.
pub(super) struct Moving<'a>(&'a Claim);

impl Drop for Moving<'_> {
    fn drop(&mut self) {
        let mut state = self.0.gate.state.lock();
        self.0.enter_phase(&mut state, Phase::WaitingCopy);
        state.wake(|entry| entry.target.stream == ALL_STREAMS);
    }
}

/// Notes that this thread has created `stream` in its context.
pub fn note_stream(stream: CUstream, flags: c_uint) {
    let context = (flags & CU_STREAM_NON_BLOCKING == 0).then(driver::current_context);
    Past::begin().map(|_past| GATE.get().state.lock().streams.insert(stream.addr(), context));
}

/// Call before `stream` is destroyed, since another thread may then get its handle.
pub fn forget_stream(stream: CUstream) {
    // An exit handler may have interrupted this thread under the lock.
    Past::begin().map(|_past| GATE.get().state.lock().streams.remove(&stream.addr()));
}
