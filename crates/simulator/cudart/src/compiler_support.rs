//! The private functions that nvcc's code calls. No public header has them, so the registry lacks them.

use std::cell::RefCell;
use std::ffi::{c_uint, c_void};
use std::ptr;

use gpushim_sys::cudart::*;

use crate::exports::generated::{cudaLaunchKernel, cudaLaunchKernel_ptsz};

/// nvcc's code announces its kernels before `main`. That is no error yet; launching one is.
macro_rules! announcements {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> *mut c_void {
            ptr::null_mut()
        }
    )*};
}

announcements! {
    __cudaRegisterFatBinary __cudaRegisterFatBinaryEnd __cudaUnregisterFatBinary __cudaRegisterFunction
    __cudaRegisterVar __cudaRegisterManagedVar __cudaRegisterHostVar __cudaInitModule
}

thread_local! {
    /// What stands between `<<<` and `>>>`, for launches whose arguments are being worked out.
    static CONFIGURATIONS: RefCell<Vec<(dim3, dim3, usize, cudaStream_t)>> = const { RefCell::new(Vec::new()) };
}

#[unsafe(no_mangle)]
extern "C" fn __cudaPushCallConfiguration(
    grid: dim3,
    block: dim3,
    shared_bytes: usize,
    stream: cudaStream_t,
) -> c_uint {
    let pushed =
        CONFIGURATIONS.try_with(|stack| stack.borrow_mut().push((grid, block, shared_bytes, stream)));
    pushed.map_or(cudaErrorCudartUnloading, |()| cudaSuccess)
}

#[unsafe(no_mangle)]
extern "C" fn __cudaPopCallConfiguration(
    grid: &mut dim3,
    block: &mut dim3,
    shared_bytes: &mut usize,
    stream: &mut cudaStream_t,
) -> cudaError_t {
    let Ok(Some(configuration)) = CONFIGURATIONS.try_with(|stack| stack.borrow_mut().pop()) else {
        return cudaErrorMissingConfiguration;
    };
    (*grid, *block, *shared_bytes, *stream) = configuration;
    cudaSuccess
}

#[unsafe(no_mangle)]
extern "C" fn __cudaGetKernel(kernel: &mut *const c_void, host_function: *const c_void) -> cudaError_t {
    *kernel = host_function;
    cudaSuccess
}

macro_rules! launches {
    ($($name:ident => $public:ident;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            kernel: *const c_void, grid: dim3, block: dim3, arguments: *mut *mut c_void, shared_bytes: usize, stream: cudaStream_t,
        ) -> cudaError_t {
            // SAFETY: both functions ask the same of their arguments.
            unsafe { $public(kernel, grid, block, arguments, shared_bytes, stream) }
        }
    )*};
}

launches! {
    __cudaLaunchKernel => cudaLaunchKernel;
    __cudaLaunchKernel_ptsz => cudaLaunchKernel_ptsz;
}
