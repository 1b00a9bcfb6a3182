//! Borrowing a CUDA context for the length of a call.

use std::marker::PhantomData;
use std::ptr::{self, NonNull};

use gpushim_sys::cuda::*;

use crate::vendor::cuda;
use crate::{Error, ErrorKind, Result, warn_of};

/// A context handle that came from the driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Context(NonNull<CUctx_st>);

// SAFETY: the handle is never dereferenced here, and the driver takes it from any thread.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    pub(crate) fn from_driver(raw: CUcontext) -> Option<Self> {
        NonNull::new(raw).map(Self)
    }

    pub(crate) fn as_raw(self) -> CUcontext {
        self.0.as_ptr()
    }

    /// The calling thread's context.
    #[inline]
    pub(crate) fn current() -> Result<Option<Self>> {
        let mut raw = ptr::null_mut();
        cuda::cuCtxGetCurrent(&mut raw)?;
        Ok(Self::from_driver(raw))
    }

    /// The calling thread's context, unless it can hold no work. This never starts CUDA.
    pub(crate) fn current_if_alive() -> Result<Option<Self>> {
        let mut raw = ptr::null_mut();
        match cuda::cuCtxGetCurrent(&mut raw) {
            Ok(()) => {
                Self::from_driver(raw).map_or(Ok(None), |context| Ok(context.is_alive()?.then_some(context)))
            }
            Err(error) if means_no_context(error.code) || error.code.is_none() && !cuda::is_running() => {
                Ok(None)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Whether it has been neither destroyed nor reset. Drivers before CUDA 12 do not tell, and get true.
    pub(crate) fn is_alive(self) -> Result<bool> {
        // SAFETY: the handle came from the driver.
        match unsafe { cuda::cuCtxGetId(self.0.as_ptr(), &mut 0) } {
            Err(error) if means_no_context(error.code) => Ok(false),
            Err(error) if error.code.is_some() => Err(error.into()),
            _ => Ok(true),
        }
    }

    /// Makes this the thread's context until the guard is dropped.
    #[inline]
    pub(crate) fn enter(self) -> Result<Entered> {
        if Self::current()? == Some(self) {
            Ok(Entered { pushed: false, same_thread: PhantomData })
        } else {
            self.push()
        }
    }

    /// The same, for a caller who knows that it is not current.
    #[inline]
    pub(crate) fn push(self) -> Result<Entered> {
        // SAFETY: the handle came from the driver.
        unsafe { cuda::cuCtxPushCurrent(self.0.as_ptr()) }?;
        Ok(Entered { pushed: true, same_thread: PhantomData })
    }

    /// Makes this the thread's context for good.
    pub(crate) fn select(self) -> Result<()> {
        // SAFETY: the handle came from the driver.
        Ok(unsafe { cuda::cuCtxSetCurrent(self.0.as_ptr()) }?)
    }

    /// Tells a context from its successor: `cudaDeviceReset` keeps the handle but changes this. `None` before CUDA 12.
    pub(crate) fn generation(self) -> Result<Option<u64>> {
        let mut id = 0;
        // SAFETY: the handle came from the driver.
        match unsafe { cuda::cuCtxGetId(self.0.as_ptr(), &mut id) }.map_err(Error::from) {
            Err(error) if error.kind() == ErrorKind::Unsupported => Ok(None),
            outcome => outcome.map(|()| Some(id)),
        }
    }

    /// Whether it has been destroyed or reset since it had that `generation`.
    pub(crate) fn has_ended(self, generation: Option<u64>) -> Result<bool> {
        Ok(generation.is_some() && (!self.is_alive()? || self.generation()? != generation))
    }
}

fn means_no_context(code: Option<CUresult>) -> bool {
    let no_driver = matches!(code, Some(CUDA_ERROR_NOT_INITIALIZED | CUDA_ERROR_DEINITIALIZED));
    no_driver || matches!(code, Some(CUDA_ERROR_INVALID_CONTEXT | CUDA_ERROR_CONTEXT_IS_DESTROYED))
}

/// Gives the thread its earlier context back.
#[must_use]
pub(crate) struct Entered {
    pushed: bool,
    same_thread: PhantomData<*const ()>,
}

impl Drop for Entered {
    #[inline]
    fn drop(&mut self) {
        if self.pushed {
            warn_of(cuda::cuCtxPopCurrent(&mut ptr::null_mut()), "restore the thread's context");
        }
    }
}
