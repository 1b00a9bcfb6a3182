//! Borrowing a CUDA context for the length of a call.

use std::marker::PhantomData;
use std::ptr::{self, NonNull};

use gpushim_sys::cuda::*;

use crate::error::{ErrorKind, Result};
use crate::vendor::cuda;

/// A context handle that came from the driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Context(NonNull<CUctx_st>);

// SAFETY: the handle is never dereferenced here, and the driver takes it from any thread.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    pub(super) fn from_driver(raw: CUcontext) -> Option<Self> {
        NonNull::new(raw).map(Self)
    }

    pub(super) fn as_raw(self) -> CUcontext {
        self.0.as_ptr()
    }

    /// The calling thread's context.
    #[inline]
    pub(super) fn current() -> Result<Option<Self>> {
        let mut raw = ptr::null_mut();
        cuda::cuCtxGetCurrent(&mut raw)?;
        Ok(Self::from_driver(raw))
    }

    /// The calling thread's context, unless it can hold no work. This never starts CUDA.
    pub(super) fn current_if_alive() -> Result<Option<Self>> {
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
    pub(super) fn is_alive(self) -> Result<bool> {
        // SAFETY: the handle came from the driver.
        match unsafe { cuda::cuCtxGetId(self.0.as_ptr(), &mut 0) } {
            Err(error) if error.code.is_some() => {
                if means_no_context(error.code) {
                    Ok(false)
                } else {
                    Err(error.into())
                }
            }
            _ => Ok(true),
        }
    }

    /// Makes this the thread's context until the guard is dropped.
    #[inline]
    pub(super) fn enter(self) -> Result<Entered> {
        if Self::current()? == Some(self) {
            Ok(Entered { pushed: false, same_thread: PhantomData })
        } else {
            self.push()
        }
    }

    /// The same, for a caller who knows that it is not current.
    #[inline]
    pub(super) fn push(self) -> Result<Entered> {
        // SAFETY: the handle came from the driver.
        unsafe { cuda::cuCtxPushCurrent(self.0.as_ptr()) }?;
        Ok(Entered { pushed: true, same_thread: PhantomData })
    }

    /// Makes this the thread's context for good.
    pub(super) fn select(self) -> Result<()> {
        // SAFETY: the handle came from the driver.
        Ok(unsafe { cuda::cuCtxSetCurrent(self.0.as_ptr()) }?)
    }

    /// Tells a context from its successor: `cudaDeviceReset` keeps the handle but changes this.
    pub(super) fn generation(self) -> Result<u64> {
        let mut id = 0;
        // SAFETY: the handle came from the driver.
        unsafe { cuda::cuCtxGetId(self.0.as_ptr(), &mut id) }?;
        Ok(id)
    }

    /// The same, or `None` with a driver before CUDA 12.
    pub(super) fn generation_if_known(self) -> Result<Option<u64>> {
        match self.generation() {
            Err(error) if error.kind() == ErrorKind::Unsupported => Ok(None),
            generation => generation.map(Some),
        }
    }
}

fn means_no_context(code: Option<CUresult>) -> bool {
    matches!(
        code,
        Some(
            CUDA_ERROR_NOT_INITIALIZED
                | CUDA_ERROR_DEINITIALIZED
                | CUDA_ERROR_INVALID_CONTEXT
                | CUDA_ERROR_CONTEXT_IS_DESTROYED
        )
    )
}

/// Gives the thread its earlier context back.
#[must_use]
pub(super) struct Entered {
    pushed: bool,
    same_thread: PhantomData<*const ()>,
}

impl Drop for Entered {
    #[inline]
    fn drop(&mut self) {
        if self.pushed
            && let Err(error) = cuda::cuCtxPopCurrent(&mut ptr::null_mut())
        {
            log::warn!("could not restore the thread's context: {}", crate::Error::from(error));
        }
    }
}
