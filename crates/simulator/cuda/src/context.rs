//! Contexts, and each thread's stack of them.

use std::cell::Cell;
use std::ffi::{c_int, c_uint, c_ulonglong};
use std::ptr;

use gpushim_sim_control::Mutex;
use gpushim_sys::cuda::*;

use crate::{Out, Outcome, device, memory, required, stream, valid};

/// One life of a context. A reset primary context keeps its handle, but starts a new life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Context {
    index: usize,
    id: u64,
    pub device: CUdevice,
}

struct Slot {
    context: Context,
    primary: bool,
    alive: bool,
    retained: usize,
    flags: c_uint,
}

struct Contexts {
    slots: Vec<Slot>,
    last_id: u64,
}

static CONTEXTS: Mutex<Contexts> = Mutex::new(Contexts { slots: Vec::new(), last_id: 0 });

/// Handles are not addresses, so that dereferencing one faults.
const FIRST_HANDLE: usize = 0xc0de_0000_0000_0000;
const STACK_DEPTH: usize = 32;

thread_local! {
    /// Handles and their count. It has no destructor, so that `atexit` handlers can use it.
    static STACK: Cell<([usize; STACK_DEPTH], usize)> = const { Cell::new(([0; STACK_DEPTH], 0)) };
}

impl Context {
    pub fn handle(self) -> CUcontext {
        ptr::without_provenance_mut(FIRST_HANDLE + self.index)
    }

    /// The thread's context, which must be alive.
    pub fn current() -> Outcome<Self> {
        Self::of(top())
    }

    pub fn of(handle: CUcontext) -> Outcome<Self> {
        with_slot(
            handle,
            |slot| if slot.alive { Ok(slot.context) } else { Err(CUDA_ERROR_CONTEXT_IS_DESTROYED) },
        )?
    }

    fn or_current(handle: CUcontext) -> Outcome<Self> {
        Self::of(or_top(handle))
    }

    pub fn syncs_memops(self) -> bool {
        CONTEXTS.lock().slots[self.index].flags & CU_CTX_SYNC_MEMOPS != 0
    }

    fn end(self) {
        stream::end_context(self);
        memory::end_context(self);
        let slot = &mut CONTEXTS.lock().slots[self.index];
        (slot.alive, slot.flags) = (false, 0);
    }
}

impl Contexts {
    fn add(&mut self, device: CUdevice, primary: bool) -> usize {
        let context = Context { index: self.slots.len(), id: 0, device };
        self.slots.push(Slot { context, primary, alive: false, retained: 0, flags: 0 });
        context.index
    }

    fn primary(&mut self, device: CUdevice) -> Outcome<&mut Slot> {
        device::check(device)?;
        let found = self.slots.iter().position(|slot| slot.primary && slot.context.device == device);
        let index = found.unwrap_or_else(|| self.add(device, true));
        Ok(&mut self.slots[index])
    }

    fn revive(&mut self, index: usize) -> &mut Slot {
        let slot = &mut self.slots[index];
        if !slot.alive {
            self.last_id += 1;
            (slot.alive, slot.context.id) = (true, self.last_id);
        }
        slot
    }
}

fn with_slot<T>(handle: CUcontext, action: impl FnOnce(&mut Slot) -> T) -> Outcome<T> {
    let index = handle.addr().wrapping_sub(FIRST_HANDLE);
    CONTEXTS.lock().slots.get_mut(index).map(action).ok_or(CUDA_ERROR_INVALID_CONTEXT)
}

fn top() -> CUcontext {
    let (handles, depth) = STACK.get();
    ptr::without_provenance_mut(handles[..depth].last().copied().unwrap_or(0))
}

fn or_top(handle: CUcontext) -> CUcontext {
    if handle.is_null() { top() } else { handle }
}

/// The low three bits choose a way to wait, and at most one may be set.
fn check_flags(flags: c_uint) -> Outcome {
    valid(flags <= 0xff && (flags & 7).count_ones() <= 1)
}

pub fn push(handle: CUcontext) -> Outcome {
    valid(!handle.is_null())?;
    with_slot(handle, |_| ())?;
    let (mut handles, depth) = STACK.get();
    *handles.get_mut(depth).ok_or(CUDA_ERROR_OUT_OF_MEMORY)? = handle.addr();
    STACK.set((handles, depth + 1));
    Ok(())
}

pub fn pop(handle: Out<CUcontext>) -> Outcome {
    let (handles, depth) = STACK.get();
    let below = depth.checked_sub(1).ok_or(CUDA_ERROR_INVALID_CONTEXT)?;
    if let Some(handle) = handle {
        *handle = top();
    }
    STACK.set((handles, below));
    Ok(())
}

pub fn set_current(handle: CUcontext) -> Outcome {
    if !handle.is_null() {
        with_slot(handle, |_| ())?;
    }
    let _ = pop(None);
    if handle.is_null() { Ok(()) } else { push(handle) }
}

pub fn get_current(handle: Out<CUcontext>) -> Outcome {
    *required(handle)? = top();
    Ok(())
}

pub fn get_device(device: Out<CUdevice>) -> Outcome {
    get_device_of(device, ptr::null_mut())
}

pub fn get_device_of(device: Out<CUdevice>, handle: CUcontext) -> Outcome {
    *required(device)? = with_slot(or_top(handle), |slot| slot.context.device)?;
    Ok(())
}

pub fn get_id(handle: CUcontext, id: Out<c_ulonglong>) -> Outcome {
    *required(id)? = Context::or_current(handle)?.id;
    Ok(())
}

pub fn get_flags(flags: Out<c_uint>) -> Outcome {
    *required(flags)? = with_slot(top(), |slot| slot.flags | if slot.primary { CU_CTX_MAP_HOST } else { 0 })?;
    Ok(())
}

pub fn set_flags(flags: c_uint) -> Outcome {
    check_flags(flags)?;
    with_slot(Context::current()?.handle(), |slot| slot.flags = flags)
}

pub fn synchronize() -> Outcome {
    synchronize_named(ptr::null_mut())
}

pub fn synchronize_named(handle: CUcontext) -> Outcome {
    stream::finish_context(Context::or_current(handle)?)
}

pub fn create(handle: Out<CUcontext>, flags: c_uint, device: CUdevice) -> Outcome {
    let handle = required(handle)?;
    check_flags(flags)?;
    let mut contexts = CONTEXTS.lock();
    let index = contexts.add(device::check(device)?, false);
    let slot = contexts.revive(index);
    slot.flags = flags;
    *handle = slot.context.handle();
    drop(contexts);
    push(*handle)
}

pub fn create_with_affinity(
    handle: Out<CUcontext>,
    _: *mut std::ffi::c_void,
    count: c_int,
    flags: c_uint,
    device: CUdevice,
) -> Outcome {
    if count == 0 { create(handle, flags, device) } else { Err(CUDA_ERROR_NOT_SUPPORTED) }
}

pub fn create_with_parameters(
    handle: Out<CUcontext>,
    extras: Out<CUctxCreateParams>,
    flags: c_uint,
    device: CUdevice,
) -> Outcome {
    match extras {
        Some(extras) if extras.numExecAffinityParams != 0 || !extras.cigParams.is_null() => {
            Err(CUDA_ERROR_NOT_SUPPORTED)
        }
        _ => create(handle, flags, device),
    }
}

pub fn destroy(handle: CUcontext) -> Outcome {
    valid(!handle.is_null())?;
    if with_slot(handle, |slot| slot.primary)? {
        return Err(CUDA_ERROR_INVALID_CONTEXT);
    }
    Context::of(handle)?.end();
    if top() == handle { pop(None) } else { Ok(()) }
}

pub fn retain_primary(handle: Out<CUcontext>, device: CUdevice) -> Outcome {
    let handle = required(handle)?;
    let mut contexts = CONTEXTS.lock();
    let index = contexts.primary(device)?.context.index;
    let slot = contexts.revive(index);
    slot.retained += 1;
    *handle = slot.context.handle();
    Ok(())
}

pub fn release_primary(device: CUdevice) -> Outcome {
    let mut contexts = CONTEXTS.lock();
    let slot = contexts.primary(device)?;
    slot.retained = slot.retained.checked_sub(1).ok_or(CUDA_ERROR_INVALID_CONTEXT)?;
    let was_last = slot.retained == 0;
    drop(contexts);
    if was_last { reset_primary(device) } else { Ok(()) }
}

pub fn reset_primary(device: CUdevice) -> Outcome {
    let context = CONTEXTS.lock().primary(device)?.context;
    context.end();
    Ok(())
}

pub fn set_primary_flags(device: CUdevice, flags: c_uint) -> Outcome {
    check_flags(flags)?;
    CONTEXTS.lock().primary(device)?.flags = flags;
    Ok(())
}

pub fn primary_state(device: CUdevice, flags: Out<c_uint>, active: Out<c_int>) -> Outcome {
    let (flags, active) = (required(flags)?, required(active)?);
    (*flags, *active) = CONTEXTS.lock().primary(device).map(|slot| (slot.flags, slot.alive.into()))?;
    Ok(())
}
