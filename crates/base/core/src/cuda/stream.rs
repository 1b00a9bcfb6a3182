//! Streams and events.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr;

use gpushim_sys::cuda::*;

use super::Context;
use crate::os::thread_pointer;
use crate::vendor::cuda;
use crate::{Result, warn_of};

/// A CUDA stream on which work is ordered. It is borrowed, never destroyed.
#[derive(Clone, Copy, Debug)]
pub struct Stream(CUstream);

// SAFETY: the handle is never dereferenced here, and the driver takes it from any thread.
unsafe impl Send for Stream {}
// SAFETY: as above.
unsafe impl Sync for Stream {}

impl Stream {
    /// The legacy default stream of the calling thread's context. Work on memory of another context follows
    /// that context's default stream too, and on a thread with no context, that one alone.
    pub const DEFAULT: Self = Self(ptr::null_mut());

    /// Borrows a `CUstream` or `cudaStream_t`.
    ///
    /// # Safety
    /// The handle is null or stays valid while this value is used.
    pub const unsafe fn from_raw(stream: CUstream) -> Self {
        Self(stream)
    }

    /// Tells it from the context's other streams. Each thread's own default stream has the same handle.
    pub(crate) fn identity(self) -> usize {
        const PER_THREAD: usize = 2;
        match self.0.addr() {
            PER_THREAD => thread_pointer(),
            address => address,
        }
    }

    pub(crate) fn as_raw(self) -> CUstream {
        self.0
    }

    /// Whether the handle names a stream of whichever context is current: null, `CU_STREAM_LEGACY` (1) or
    /// `CU_STREAM_PER_THREAD` (2).
    #[inline]
    pub(crate) fn is_default(self) -> bool {
        self.0.addr() <= 2
    }

    pub(super) fn is_legacy(self) -> bool {
        self.0.addr() <= 1
    }

    /// The context in which it was created.
    pub(crate) fn context(self) -> Result<Option<Context>> {
        let mut context = ptr::null_mut();
        // SAFETY: the handle is valid.
        unsafe { cuda::cuStreamGetCtx(self.0, &mut context) }?;
        Ok(Context::from_driver(context))
    }

    /// Holds the stream's later work back until `event`, which may be of another context, has passed.
    pub(crate) fn wait_for(self, event: &Event) -> Result<()> {
        // SAFETY: both handles are valid.
        Ok(unsafe { cuda::cuStreamWaitEvent(self.0, event.0, 0) }?)
    }

    /// Has the driver's thread call `function` once the stream gets here, or has failed for good. The
    /// stream's later work waits for it. It must make no driver call, and must not panic.
    pub(crate) fn call_back<F: FnOnce(CUresult) + Send + 'static>(self, function: F) -> Result<()> {
        unsafe extern "C" fn call<F: FnOnce(CUresult)>(_: CUstream, status: CUresult, function: *mut c_void) {
            // SAFETY: the driver calls this once, with the box from below.
            let function = unsafe { Box::from_raw(function.cast::<F>()) };
            function(status);
        }
        let function = Box::into_raw(Box::new(function));
        // SAFETY: the handle is valid, and `call` takes the argument for what it is.
        unsafe { cuda::cuStreamAddCallback(self.0, Some(call::<F>), function.cast(), 0) }.map_err(|error| {
            // SAFETY: the driver has not taken the box.
            drop(unsafe { Box::from_raw(function) });
            error.into()
        })
    }

    /// A stream in the current context. One that `is_blocking` takes turns with the legacy default stream.
    pub(crate) fn create(is_blocking: bool) -> Result<Self> {
        let mut stream = ptr::null_mut();
        cuda::cuStreamCreate(
            &mut stream,
            if is_blocking { CU_STREAM_DEFAULT } else { CU_STREAM_NON_BLOCKING },
        )?;
        Ok(Self(stream))
    }

    /// # Safety
    /// It came from [`Stream::create`], and is not used again.
    pub(crate) unsafe fn destroy(self) -> Result<()> {
        // SAFETY: the caller's promise.
        Ok(unsafe { cuda::cuStreamDestroy(self.0) }?)
    }

    #[inline]
    pub(crate) fn synchronize(self) -> Result<()> {
        // SAFETY: the handle is valid.
        Ok(unsafe { cuda::cuStreamSynchronize(self.0) }?)
    }

    /// Whether it is idle, found without queuing anything. `None` if it takes turns with the legacy stream, whose work the
    /// driver's answer leaves out.
    pub(crate) fn is_idle(self) -> Result<Option<bool>> {
        // SAFETY: the handle is valid.
        match (!self.is_blocking()?).then(|| unsafe { cuda::cuStreamQuery(self.0) }) {
            Some(Err(error)) if error.code == Some(CUDA_ERROR_NOT_READY) => Ok(Some(false)),
            answer => Ok(answer.transpose()?.map(|()| true)),
        }
    }

    /// Whether it is the legacy default stream, or takes turns with it.
    pub(super) fn is_blocking(self) -> Result<bool> {
        let mut flags = 0;
        // SAFETY: the handle is valid.
        unsafe { cuda::cuStreamGetFlags(self.0, &mut flags) }?;
        Ok(flags & CU_STREAM_NON_BLOCKING == 0)
    }

    /// Whether work is being recorded into a graph instead of run.
    pub(crate) fn is_capturing(self) -> Result<bool> {
        let mut status = CU_STREAM_CAPTURE_STATUS_NONE;
        // SAFETY: the handle is valid.
        unsafe { cuda::cuStreamIsCapturing(self.0, &mut status) }?;
        Ok(status != CU_STREAM_CAPTURE_STATUS_NONE)
    }

    /// Queues the driver's own copy between any two kinds of memory.
    ///
    /// # Safety
    /// Both ranges stay valid until the stream has reached the copy.
    #[inline]
    pub(crate) unsafe fn copy(self, destination: u64, source: u64, len: usize) -> Result<()> {
        // SAFETY: the handle is valid, and the caller vouches for the ranges.
        Ok(unsafe { cuda::cuMemcpyAsync(destination, source, len, self.0) }?)
    }

    /// # Safety
    /// The range stays valid until the stream has reached the fill.
    #[inline]
    pub(crate) unsafe fn fill(self, destination: u64, value: u8, len: usize) -> Result<()> {
        // SAFETY: the handle is valid, and the caller vouches for the range.
        Ok(unsafe { cuda::cuMemsetD8Async(destination, value, len, self.0) }?)
    }
}

/// A marker in a stream. Unless it is destroyed, it lives as long as its context.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Event(CUevent);

// SAFETY: the handle is never dereferenced here, and the driver takes it from any thread.
unsafe impl Send for Event {}
// SAFETY: as above.
unsafe impl Sync for Event {}

impl Event {
    /// An event in the current context.
    pub(crate) fn create() -> Result<Self> {
        let mut event = ptr::null_mut();
        cuda::cuEventCreate(&mut event, CU_EVENT_DISABLE_TIMING)?;
        Ok(Self(event))
    }

    /// # Safety
    /// It is not used again.
    pub(super) unsafe fn destroy(self) -> Result<()> {
        // SAFETY: the caller's promise.
        Ok(unsafe { cuda::cuEventDestroy(self.0) }?)
    }

    pub(crate) fn record(&self, stream: Stream) -> Result<()> {
        // SAFETY: both handles are valid.
        Ok(unsafe { cuda::cuEventRecord(self.0, stream.0) }?)
    }

    pub(crate) fn has_passed(&self) -> Result<bool> {
        // SAFETY: the handle is valid.
        match unsafe { cuda::cuEventQuery(self.0) } {
            Err(error) if error.code == Some(CUDA_ERROR_NOT_READY) => Ok(false),
            outcome => Ok(outcome.map(|()| true)?),
        }
    }

    pub(crate) fn wait(&self) -> Result<()> {
        // SAFETY: the handle is valid.
        Ok(unsafe { cuda::cuEventSynchronize(self.0) }?)
    }
}

/// While it lives, this thread may pin memory and wait without ruining another's graph capture.
pub(crate) struct RelaxedCapture {
    earlier: CUstreamCaptureMode,
    same_thread: PhantomData<*const ()>,
}

impl RelaxedCapture {
    pub(crate) fn begin() -> Result<Self> {
        let mut mode = CU_STREAM_CAPTURE_MODE_RELAXED;
        cuda::cuThreadExchangeStreamCaptureMode(&mut mode)?;
        Ok(Self { earlier: mode, same_thread: PhantomData })
    }
}

impl Drop for RelaxedCapture {
    fn drop(&mut self) {
        warn_of(
            cuda::cuThreadExchangeStreamCaptureMode(&mut self.earlier),
            "restore the thread's capture mode",
        );
    }
}
