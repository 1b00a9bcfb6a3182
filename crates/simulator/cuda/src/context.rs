//! Contexts, and each thread's stack of them.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::c_uint;
use std::sync::atomic::{AtomicU64, Ordering};

use gpushim_sim_control::Mutex;
use gpushim_sys::cuda::*;

use crate::device;
use crate::handle::{self, Handle};
use crate::outcome::Outcome;

/// One life of a context. A reset primary context keeps its handle, but starts a new life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Context {
    handle: Handle,
    pub id: u64,
    pub device: CUdevice,
}

/// What lies behind a handle.
pub struct State {
    pub context: Context,
    pub is_primary: bool,
    pub is_alive: bool,
    pub retained: usize,
    pub flags: c_uint,
    /// These two are about kernels, and are only remembered.
    pub limits: BTreeMap<CUlimit, usize>,
    pub cache_preference: CUfunc_cache,
}

static CONTEXTS: Mutex<BTreeMap<Handle, State>> = Mutex::new(BTreeMap::new());
/// The code of the first work that failed on each device. It sticks to all its contexts, and outlasts a reset.
static FAILURES: Mutex<BTreeMap<CUdevice, CUresult>> = Mutex::new(BTreeMap::new());

const STACK_DEPTH: usize = 32;

thread_local! {
    /// Handles and their count. It has no destructor, so that `atexit` handlers can use it.
    static STACK: Cell<([Handle; STACK_DEPTH], usize)> = const { Cell::new(([0; STACK_DEPTH], 0)) };
}

impl Context {
    pub fn create(device: CUdevice, flags: c_uint) -> Outcome<Self> {
        let mut state = State { flags, ..State::new(device::check(device)?, false) };
        let context = state.start()?;
        CONTEXTS.lock().insert(context.handle, state);
        Ok(context)
    }

    pub fn handle(self) -> CUcontext {
        handle::to_c(self.handle)
    }

    /// The thread's context, which must be alive and must not have failed.
    pub fn current() -> Outcome<Self> {
        Self::of(top())
    }

    pub fn of(handle: CUcontext) -> Outcome<Self> {
        let context = Self::alive(handle)?;
        context.check().map(|()| context)
    }

    /// Unlike `of`, it accepts a context that has failed.
    pub fn alive(handle: CUcontext) -> Outcome<Self> {
        with_state(handle, |state| state.is_alive.then_some(state.context))?
            .ok_or(CUDA_ERROR_CONTEXT_IS_DESTROYED)
    }

    /// Gives its device's sticky error, if there is one.
    pub fn check(self) -> Outcome {
        FAILURES.lock().get(&self.device).map_or(Ok(()), |&code| Err(code))
    }

    pub fn fail(self, code: CUresult) {
        FAILURES.lock().entry(self.device).or_insert(code);
    }

    pub fn syncs_memops(self) -> bool {
        with_state(self.handle(), |state| state.flags & CU_CTX_SYNC_MEMOPS != 0) == Ok(true)
    }

    pub fn end(self) {
        let _ = with_state(self.handle(), |state| {
            *state = State {
                context: state.context,
                retained: state.retained,
                ..State::new(self.device, state.is_primary)
            };
        });
    }
}

impl State {
    fn new(device: CUdevice, is_primary: bool) -> Self {
        let context = Context { handle: handle::new(), id: 0, device };
        Self {
            context,
            is_primary,
            is_alive: false,
            retained: 0,
            flags: 0,
            limits: BTreeMap::new(),
            cache_preference: 0,
        }
    }

    /// Begins a new life, unless it is alive.
    pub fn start(&mut self) -> Outcome<Context> {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        if !self.is_alive {
            self.context.check()?;
            (self.is_alive, self.context.id) = (true, LAST_ID.fetch_add(1, Ordering::Relaxed) + 1);
        }
        Ok(self.context)
    }
}

pub fn with_state<T>(handle: CUcontext, action: impl FnOnce(&mut State) -> T) -> Outcome<T> {
    CONTEXTS.lock().get_mut(&handle.addr()).map(action).ok_or(CUDA_ERROR_INVALID_CONTEXT)
}

pub fn with_primary<T>(device: CUdevice, action: impl FnOnce(&mut State) -> T) -> Outcome<T> {
    device::check(device)?;
    let mut contexts = CONTEXTS.lock();
    if let Some(state) =
        contexts.values_mut().find(|state| state.is_primary && state.context.device == device)
    {
        return Ok(action(state));
    }
    let state = State::new(device, true);
    Ok(action(contexts.entry(state.context.handle).or_insert(state)))
}

pub fn exists_on(device: CUdevice) -> bool {
    CONTEXTS.lock().values().any(|state| state.is_alive && state.context.device == device)
}

/// The thread's current handle, or null.
pub fn top() -> CUcontext {
    let (handles, depth) = STACK.get();
    handle::to_c(handles[..depth].last().copied().unwrap_or(0))
}

pub fn push(handle: CUcontext) -> Outcome {
    with_state(handle, |_| ())?;
    let (mut handles, depth) = STACK.get();
    *handles.get_mut(depth).ok_or(CUDA_ERROR_OUT_OF_MEMORY)? = handle.addr();
    STACK.set((handles, depth + 1));
    Ok(())
}

pub fn pop() -> Outcome<CUcontext> {
    let (popped, (handles, depth)) = (top(), STACK.get());
    STACK.set((handles, depth.checked_sub(1).ok_or(CUDA_ERROR_INVALID_CONTEXT)?));
    Ok(popped)
}
