//! A kernel that makes the copies in a list, which it reads only when it runs.
//!
//! The driver's own copies fix their addresses and lengths when they are queued.

use std::ptr;

use gpushim_sys::cuda::*;

use crate::cuda::{Context, PerContext, Stream};
use crate::os::{Mutex, StandardDescriptors};
use crate::vendor::cuda;
use crate::{Error, Result, error};

/// One block makes each copy, so a longer one should be cut up.
pub(crate) const LONGEST_COPY: usize = 64 << 10;

/// Enough loads in flight to fill the bus.
const BLOCKS: u32 = 32;
const THREADS: u32 = 512;

/// An entry of the list, which starts with their number as a `u64`.
#[repr(C)]
pub(crate) struct ListedCopy {
    pub(crate) destination: u64,
    pub(crate) source: u64,
    pub(crate) len: u64,
}

/// The loaded kernel, which lives as long as its context.
#[derive(Clone, Copy)]
pub(crate) struct CopyKernel(CUfunction);

// SAFETY: the handle is never dereferenced here, and the driver takes it from any thread.
unsafe impl Send for CopyKernel {}

impl CopyKernel {
    /// The kernel in `context`, which is current. It is loaded at first need.
    pub(super) fn of(context: Context) -> Result<Self> {
        static LOADED: PerContext<Mutex<Option<CopyKernel>>> = PerContext::new();
        let loaded = LOADED.get(context)?.ok_or_else(too_old)?;
        let existing = *loaded.lock();
        existing.map_or_else(Self::load, Ok).inspect(|&kernel| *loaded.lock() = Some(kernel))
    }

    fn load() -> Result<Self> {
        const CODE: &str = concat!(include_str!("kernel.ptx"), "\0");
        let (mut module, mut function) = (ptr::null_mut(), ptr::null_mut());
        // The driver opens its compiler and its cache.
        let _reserved = StandardDescriptors::reserve();
        // SAFETY: the code and the name are C strings, and the module is the one just loaded.
        unsafe {
            cuda::cuModuleLoadData(&mut module, CODE.as_ptr().cast())?;
            cuda::cuModuleGetFunction(&mut function, module, c"gpushim_copy".as_ptr())?;
        }
        Ok(Self(function))
    }

    /// # Safety
    /// When the stream gets there, `list` is the device's address of a list whose copies are valid.
    pub(crate) unsafe fn launch(&self, stream: Stream, mut list: u64) -> Result<()> {
        let mut arguments = [(&raw mut list).cast()];
        let (stream, arguments) = (stream.as_raw(), arguments.as_mut_ptr());
        // SAFETY: the handles are valid, and the kernel takes that one argument.
        Ok(unsafe {
            cuda::cuLaunchKernel(self.0, BLOCKS, 1, 1, THREADS, 1, 1, 0, stream, arguments, ptr::null_mut())
        }?)
    }
}

pub(super) fn too_old() -> Error {
    error!(Unsupported, "before CUDA 12, the driver does not tell when a context has been reset")
}
