//! The driver's functions on streams.

use std::cell::Cell;
use std::ffi::{c_int, c_uint, c_void};
use std::ptr;

use gpushim_sys::cuda::*;

use super::{Kind, Mark, REGISTRY, Stream};
use crate::context::Context;
use crate::{Out, Outcome, dispatch, required, valid};

pub fn create(handle: Out<CUstream>, flags: c_uint) -> Outcome {
    let (handle, context) = (required(handle)?, Context::current()?);
    valid(flags <= CU_STREAM_NON_BLOCKING)?;
    let kind = if flags == 0 { Kind::Blocking } else { Kind::NonBlocking };
    *handle = ptr::without_provenance_mut(REGISTRY.lock().add(context, kind));
    Ok(())
}

/// A priority is only a hint about kernels.
pub fn create_with_priority(handle: Out<CUstream>, flags: c_uint, _priority: c_int) -> Outcome {
    create(handle, flags)
}

pub fn destroy(handle: CUstream) -> Outcome {
    let stream = REGISTRY.lock().streams.remove(&handle.addr());
    stream.ok_or(CUDA_ERROR_INVALID_HANDLE)?.finish()
}

pub fn flags(handle: CUstream, flags: Out<c_uint>) -> Outcome {
    *required(flags)? = (Stream::of(handle)?.kind == Kind::NonBlocking).into();
    Ok(())
}

pub fn context(handle: CUstream, context: Out<CUcontext>) -> Outcome {
    *required(context)? = Stream::of(handle)?.context.handle();
    Ok(())
}

pub fn synchronize(handle: CUstream) -> Outcome {
    Stream::of(handle)?.finish()
}

pub fn query(handle: CUstream) -> Outcome {
    Stream::of(handle)?.awaited().iter().try_for_each(Mark::poll)
}

/// # Safety
/// `function` can be called with `user_data` from any thread.
pub unsafe fn launch_host_function(handle: CUstream, function: CUhostFn, user_data: *mut c_void) -> Outcome {
    let (function, user_data) = (required(function)?, user_data.expose_provenance());
    Stream::of(handle)?.enqueue(Box::new(move || {
        // SAFETY: the caller's promise.
        dispatch::as_host_function(|| unsafe { function(user_data as *mut c_void) });
        Ok(())
    }));
    Ok(())
}

/// Graph capture cannot be started here, so no stream is ever capturing.
pub fn is_capturing(handle: CUstream, status: Out<CUstreamCaptureStatus>) -> Outcome {
    Stream::of(handle)?;
    *required(status)? = CU_STREAM_CAPTURE_STATUS_NONE;
    Ok(())
}

pub fn exchange_capture_mode(mode: Out<CUstreamCaptureMode>) -> Outcome {
    thread_local! {
        static MODE: Cell<CUstreamCaptureMode> = const { Cell::new(CU_STREAM_CAPTURE_MODE_GLOBAL) };
    }
    let mode = required(mode)?;
    *mode = MODE.replace(*mode);
    Ok(())
}
