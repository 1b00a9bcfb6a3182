//! Creating, choosing and ending contexts.

use std::ffi::{c_int, c_uint, c_ulonglong};
use std::ptr;

use gpushim_sys::cuda::*;

use crate::context::{self, Context, top, with_primary, with_state};
use crate::outcome::{Out, Outcome, not_modelled, required, store, valid};
use crate::stream::capture;
use crate::{memory, stream};

fn or_top(handle: CUcontext) -> CUcontext {
    if handle.is_null() { top() } else { handle }
}

/// The low three bits choose a way to wait, and at most one may be set.
fn check_flags(flags: c_uint) -> Outcome {
    valid(flags <= 0xff && (flags & 7).count_ones() <= 1)
}

fn end(context: Context) {
    stream::end_context(context);
    memory::end_context(context);
    context.end();
}

pub fn push(handle: CUcontext) -> Outcome {
    valid(!handle.is_null())?;
    context::push(handle)
}

pub fn pop(handle: Out<CUcontext>) -> Outcome {
    store(handle, context::pop()?);
    Ok(())
}

pub fn set_current(handle: CUcontext) -> Outcome {
    if !handle.is_null() {
        with_state(handle, |_| ())?;
    }
    let _ = context::pop();
    if handle.is_null() { Ok(()) } else { context::push(handle) }
}

pub fn get_current(handle: Out<CUcontext>) -> Outcome {
    *required(handle)? = top();
    Ok(())
}

pub fn get_device(device: Out<CUdevice>) -> Outcome {
    get_device_of(device, ptr::null_mut())
}

pub fn get_device_of(device: Out<CUdevice>, handle: CUcontext) -> Outcome {
    *required(device)? = with_state(or_top(handle), |state| state.context.device)?;
    Ok(())
}

pub fn get_id(handle: CUcontext, id: Out<c_ulonglong>) -> Outcome {
    *required(id)? = Context::alive(or_top(handle))?.id;
    Ok(())
}

/// Every context here has the 64-bit interface, which came with CUDA 3.2.
pub fn api_version(handle: CUcontext, version: Out<c_uint>) -> Outcome {
    Context::alive(or_top(handle))?;
    *required(version)? = 3020;
    Ok(())
}

pub fn get_flags(flags: Out<c_uint>) -> Outcome {
    *required(flags)? =
        with_state(top(), |state| state.flags | if state.is_primary { CU_CTX_MAP_HOST } else { 0 })?;
    Ok(())
}

pub fn set_flags(flags: c_uint) -> Outcome {
    check_flags(flags)?;
    with_state(Context::current()?.handle(), |state| state.flags = flags)
}

pub fn get_limit(value: Out<usize>, limit: CUlimit) -> Outcome {
    let set = with_state(Context::current()?.handle(), |state| state.limits.get(&limit).copied())?;
    *required(value)? = set.unwrap_or(match limit {
        CU_LIMIT_STACK_SIZE => 1 << 10,
        CU_LIMIT_MALLOC_HEAP_SIZE | CU_LIMIT_PRINTF_FIFO_SIZE => 8 << 20,
        CU_LIMIT_MAX.. => return Err(CUDA_ERROR_INVALID_VALUE),
        _ => return not_modelled(&format!("context limit {limit}")).or(Err(CUDA_ERROR_UNSUPPORTED_LIMIT)),
    });
    Ok(())
}

pub fn set_limit(limit: CUlimit, value: usize) -> Outcome {
    get_limit(Some(&mut 0), limit)?;
    with_state(top(), |state| _ = state.limits.insert(limit, value))
}

pub fn get_cache_preference(preference: Out<CUfunc_cache>) -> Outcome {
    *required(preference)? = with_state(Context::current()?.handle(), |state| state.cache_preference)?;
    Ok(())
}

pub fn set_cache_preference(preference: CUfunc_cache) -> Outcome {
    valid(preference <= CU_FUNC_CACHE_PREFER_EQUAL)?;
    with_state(Context::current()?.handle(), |state| state.cache_preference = preference)
}

/// As on a GPU to which no profiler is attached, this does nothing.
pub fn mark_for_profiler() -> Outcome {
    Context::current().map(drop)
}

pub fn synchronize() -> Outcome {
    synchronize_named(ptr::null_mut())
}

pub fn synchronize_named(handle: CUcontext) -> Outcome {
    let context = Context::of(or_top(handle))?;
    capture::check_context_wait(context)?;
    stream::finish_context(context)
}

pub fn create(handle: Out<CUcontext>, flags: c_uint, device: CUdevice) -> Outcome {
    let handle = required(handle)?;
    check_flags(flags)?;
    *handle = Context::create(device, flags)?.handle();
    context::push(*handle)
}

pub fn create_with_affinity(
    handle: Out<CUcontext>,
    _: *mut CUexecAffinityParam,
    count: c_int,
    flags: c_uint,
    device: CUdevice,
) -> Outcome {
    if count == 0 {
        create(handle, flags, device)
    } else {
        not_modelled("a context with an affinity or shared with graphics")
    }
}

pub fn create_with_parameters(
    handle: Out<CUcontext>,
    extras: Out<CUctxCreateParams>,
    flags: c_uint,
    device: CUdevice,
) -> Outcome {
    match extras {
        Some(extras) if extras.numExecAffinityParams != 0 || !extras.cigParams.is_null() => {
            not_modelled("a context with an affinity or shared with graphics")
        }
        _ => create(handle, flags, device),
    }
}

pub fn destroy(handle: CUcontext) -> Outcome {
    valid(!handle.is_null())?;
    if with_state(handle, |state| state.is_primary)? {
        return Err(CUDA_ERROR_INVALID_CONTEXT);
    }
    end(Context::alive(handle)?);
    if top() == handle { pop(None) } else { Ok(()) }
}

pub fn retain_primary(handle: Out<CUcontext>, device: CUdevice) -> Outcome {
    let handle = required(handle)?;
    *handle = with_primary(device, |state| state.start().inspect(|_| state.retained += 1))??.handle();
    Ok(())
}

pub fn release_primary(device: CUdevice) -> Outcome {
    let left =
        with_primary(device, |state| state.retained.checked_sub(1).inspect(|&left| state.retained = left))?;
    if left.ok_or(CUDA_ERROR_INVALID_CONTEXT)? == 0 { reset_primary(device) } else { Ok(()) }
}

pub fn reset_primary(device: CUdevice) -> Outcome {
    with_primary(device, |state| state.context).map(end)
}

pub fn set_primary_flags(device: CUdevice, flags: c_uint) -> Outcome {
    check_flags(flags)?;
    with_primary(device, |state| state.flags = flags)
}

pub fn primary_state(device: CUdevice, flags: Out<c_uint>, active: Out<c_int>) -> Outcome {
    let (flags, active) = (required(flags)?, required(active)?);
    (*flags, *active) = with_primary(device, |state| (state.flags, state.is_alive.into()))?;
    Ok(())
}
