//! Joins the core's parts for the replacements that need more than one.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int};
use std::ptr;

use gpushim_core::gpu::layer::{self, Arguments, Call, Memory, Options, Queue, journal, mappable};
use gpushim_sys::cuda::*;
use log::Level;

use crate::abi::boundary::guard;

/// A value of `errno`, which only the driver's own function may be seen to change.
#[derive(Clone, Copy)]
pub(super) struct Errno(c_int);

impl Errno {
    pub(super) fn now() -> Self {
        // SAFETY: the variable is this thread's.
        Self(unsafe { *libc::__errno_location() })
    }

    pub(super) fn restore(self) {
        // SAFETY: as above.
        unsafe { *libc::__errno_location() = self.0 };
    }
}

/// Runs code that has no error of its own to give, and keeps `errno`. A panic gives `fallback`.
pub(super) fn guarded<T>(fallback: T, body: impl FnOnce() -> T) -> T {
    /// Not generic, so that the library holds one copy of the guard for all replacements.
    #[inline(never)]
    fn run(body: &mut dyn FnMut()) {
        let errno = Errno::now();
        let _ = guard("the driver layer", Level::Error, || {
            body();
            Ok(())
        });
        errno.restore();
    }
    let (mut body, mut value) = (Some(body), None);
    run(&mut || value = body.take().map(|body| body()));
    value.unwrap_or(fallback)
}

pub(super) fn guarded_call(body: impl FnOnce() -> CUresult) -> CUresult {
    guarded(CUDA_ERROR_UNKNOWN, body)
}

/// Makes the call, and then runs `action` if it has succeeded.
pub(super) fn after(call: Call, action: impl FnOnce()) -> CUresult {
    let code = (call.forward)();
    if code == CUDA_SUCCESS {
        guarded((), action);
    }
    code
}

pub(super) fn start(call: Call) -> CUresult {
    let code = (call.forward)();
    guarded((), || layer::forwarding::explain_start(code));
    code
}

#[inline(always)]
pub(super) fn copy(call: Call, arguments: Arguments, queue: Queue) -> CUresult {
    match layer::is_of_no_interest(&arguments) {
        true => (call.forward)(),
        false => copy_with_care(call, &arguments, queue),
    }
}

fn copy_with_care(call: Call, arguments: &Arguments, queue: Queue) -> CUresult {
    guarded_call(|| layer::copy(call, arguments, queue))
}

/// The batches of CUDA 12 also tell which entry has failed.
///
/// # Safety
/// `failed_index` is null or can be written.
pub(super) unsafe fn copy_with_index(
    call: Call,
    arguments: Arguments,
    queue: Queue,
    failed_index: *mut usize,
) -> CUresult {
    if failed_index.is_null() {
        return (call.forward)();
    }
    let was_forwarded = Cell::new(false);
    let forward = || {
        was_forwarded.set(true);
        (call.forward)()
    };
    let code = copy(Call { forward: &forward, ..call }, arguments, queue);
    if !was_forwarded.get() {
        // SAFETY: the caller's promise.
        unsafe { failed_index.write(usize::MAX) };
    }
    code
}

pub(super) fn allocate(
    call: Call,
    mappably: impl Fn(Call) -> CUresult,
    outcome: impl FnOnce() -> (Memory, usize),
) -> CUresult {
    let forward = || if Options::get().mappable { mappably(call) } else { (call.forward)() };
    guarded_call(|| journal::allocate(Call { forward: &forward, ..call }, outcome))
}

pub(super) fn free(call: Call, address: CUdeviceptr, queue: Queue) -> CUresult {
    let forward =
        || if Options::get().mappable { mappable::free(call, address, queue) } else { (call.forward)() };
    guarded_call(|| journal::free(Call { forward: &forward, ..call }, Memory::At(address)))
}

/// `cuGetErrorName` and `cuGetErrorString`, where there is no driver to ask.
pub(super) fn explain(
    describe: fn(CUresult) -> Option<&'static CStr>,
    code: CUresult,
    text: Option<&mut *const c_char>,
) -> CUresult {
    let Some(text) = text else { return CUDA_ERROR_INVALID_VALUE };
    *text = guarded(None, || describe(code)).map_or(ptr::null(), CStr::as_ptr);
    if text.is_null() { CUDA_ERROR_INVALID_VALUE } else { CUDA_SUCCESS }
}
