//! Creating streams, asking about them, waiting for them, and having them call the program.

use std::ffi::{c_int, c_uint, c_ulonglong, c_void};
use std::ptr;

use gpushim_sys::cuda::*;

use crate::context::Context;
use crate::handle;
use crate::outcome::{Out, Outcome, required, store, valid};
use crate::stream::{Kind, Stream, capture};
use crate::work::Work;

const LEAST_PRIORITY: c_int = 0;
const GREATEST_PRIORITY: c_int = -5;

pub fn create(handle: Out<CUstream>, flags: c_uint) -> Outcome {
    create_with_priority(handle, flags, LEAST_PRIORITY)
}

pub fn create_with_priority(handle: Out<CUstream>, flags: c_uint, priority: c_int) -> Outcome {
    let (handle, context) = (required(handle)?, Context::current()?);
    valid(flags <= CU_STREAM_NON_BLOCKING)?;
    let kind = if flags == 0 { Kind::Blocking } else { Kind::NonBlocking };
    *handle =
        handle::to_c(Stream::create(context, kind, priority.clamp(GREATEST_PRIORITY, LEAST_PRIORITY)).handle);
    Ok(())
}

pub fn destroy(handle: CUstream) -> Outcome {
    Stream::created(handle)?.destroy()
}

pub fn priority_range(least: Out<c_int>, greatest: Out<c_int>) -> Outcome {
    Context::current()?;
    store(least, LEAST_PRIORITY);
    store(greatest, GREATEST_PRIORITY);
    Ok(())
}

pub fn priority(handle: CUstream, priority: Out<c_int>) -> Outcome {
    *required(priority)? = Stream::of(handle)?.priority;
    Ok(())
}

pub fn flags(handle: CUstream, flags: Out<c_uint>) -> Outcome {
    *required(flags)? = (Stream::of(handle)?.kind == Kind::NonBlocking).into();
    Ok(())
}

pub fn id(handle: CUstream, id: Out<c_ulonglong>) -> Outcome {
    *required(id)? = Stream::outside_capture(handle)?.handle as c_ulonglong;
    Ok(())
}

pub fn device(handle: CUstream, device: Out<CUdevice>) -> Outcome {
    *required(device)? = Stream::outside_capture(handle)?.context.device;
    Ok(())
}

pub fn context(handle: CUstream, context: Out<CUcontext>) -> Outcome {
    *required(context)? = Stream::of(handle)?.context.handle();
    Ok(())
}

pub fn contexts(handle: CUstream, context: Out<CUcontext>, green_context: Out<CUgreenCtx>) -> Outcome {
    store(context, Stream::of(handle)?.context.handle());
    store(green_context, ptr::null_mut());
    Ok(())
}

pub fn synchronize(handle: CUstream) -> Outcome {
    let stream = Stream::outside_capture(handle)?;
    capture::check_unsafe_call()?;
    stream.finish()
}

pub fn query(handle: CUstream) -> Outcome {
    let stream = Stream::outside_capture(handle)?;
    capture::check_unsafe_call()?;
    stream.poll()
}

/// # Safety
/// `function` can be called with `user_data` from any thread.
pub unsafe fn launch_host_function(handle: CUstream, function: CUhostFn, user_data: *mut c_void) -> Outcome {
    let (function, user_data) = (required(function)?, user_data.expose_provenance());
    Stream::for_async_call(handle)?.submit(Work::HostFunction { function, user_data })
}

/// # Safety
/// `function` can be called with `user_data` from any thread.
pub unsafe fn add_callback(
    handle: CUstream,
    function: CUstreamCallback,
    user_data: *mut c_void,
    flags: c_uint,
) -> Outcome {
    let (function, user_data) = (required(function)?, user_data.expose_provenance());
    valid(flags == 0)?;
    Stream::outside_capture(handle)?.submit(Work::Callback { function, stream: handle.addr(), user_data })
}
