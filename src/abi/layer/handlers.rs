//! Joins the core's parts for the replacements that need more than one.

use std::cell::Cell;
use std::ffi::c_int;

use gpushim_core::layer::{self, AllocationId, Arguments, Call, StreamArgument, journal};
use gpushim_core::pinned::{free_those_of_ended_contexts, shrink_before_free};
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

/// After a panic, the program gets the driver's own answer.
pub(super) fn guarded_call(call: Call, body: impl FnOnce(Call) -> CUresult) -> CUresult {
    let answer = Cell::new(None);
    let forward = || {
        let code = (call.forward)();
        answer.set(Some(code));
        code
    };
    let code = guarded(None, || Some(body(Call { forward: &forward, ..call })));
    code.or(answer.get()).unwrap_or_else(call.forward)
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
    guarded((), || layer::after_start(code));
    code
}

pub(super) fn destroy_stream(call: Call, stream: CUstream, queue: StreamArgument) -> CUresult {
    guarded((), || {
        layer::gate::forget_stream(stream);
        queue.note_capture(call.entry, false);
    });
    (call.forward)()
}

pub(super) fn end_capture(call: Call, queue: StreamArgument) -> CUresult {
    let code = (call.forward)();
    guarded((), || queue.note_capture(call.entry, false));
    code
}

#[inline(always)]
pub(super) fn copy(call: Call, arguments: Arguments, queue: StreamArgument) -> CUresult {
    match layer::is_of_no_interest(&arguments) {
        true => (call.forward)(),
        false => copy_with_care(call, &arguments, queue),
    }
}

fn copy_with_care(call: Call, arguments: &Arguments, queue: StreamArgument) -> CUresult {
    guarded_call(call, |call| layer::copy(call, arguments, queue))
}

/// The batches of CUDA 12 also tell which entry has failed.
///
/// # Safety
/// `failed_index` is null or can be written.
pub(super) unsafe fn copy_with_index(
    call: Call,
    arguments: Arguments,
    queue: StreamArgument,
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

pub(super) fn clean_up_after_context() {
    layer::revoke_stale_mappings();
    free_those_of_ended_contexts();
}

pub(super) fn free(call: Call, address: CUdeviceptr) -> CUresult {
    guarded((), || shrink_before_free(address));
    free_in_stream(call, address)
}

pub(super) fn free_in_stream(call: Call, address: CUdeviceptr) -> CUresult {
    guarded_call(call, |call| {
        layer::while_freeing(address, 1, || journal::free(call, AllocationId::At(address)))
    })
}

pub(super) fn unmap(call: Call, address: CUdeviceptr, len: usize) -> CUresult {
    guarded_call(call, |call| layer::while_freeing(address, len, call.forward))
}
