//! Modules and launches. No kernel ever runs: they fail, unless the settings ask for launches to be skipped.

use std::ffi::{c_char, c_uint, c_void};
use std::sync::atomic::{AtomicBool, Ordering};

use gpushim_sim_control::complain;
use gpushim_sys::cuda::*;

use super::copy_kernel;
use crate::context::Context;
use crate::handle;
use crate::outcome::{Out, Outcome, required, valid};
use crate::process::machine;
use crate::stream::Stream;
use crate::work::Work;

fn check_skipping() -> Outcome {
    static IS_EXPLAINED: AtomicBool = AtomicBool::new(false);
    if machine()?.skip_kernels {
        return Ok(());
    }
    if !IS_EXPLAINED.swap(true, Ordering::Relaxed) {
        complain(
            "kernels cannot be loaded or run; with GPUSHIM_SIM_SKIP_KERNELS=on their launches are skipped",
        );
    }
    Err(CUDA_ERROR_NOT_SUPPORTED)
}

/// Gives a handle with nothing behind it. The code is not read, so any kernel can be found in it.
fn placeholder<T, U>(handle: Out<*mut T>, source: *const U) -> Outcome {
    check_skipping()?;
    Context::current()?;
    valid(!source.is_null())?;
    *required(handle)? = handle::to_c(handle::new());
    Ok(())
}

pub fn load_file(module: Out<CUmodule>, path: *const c_char) -> Outcome {
    placeholder(module, path)
}

/// # Safety
/// `image` is null, or the start of a module's code.
pub unsafe fn load(module: Out<CUmodule>, image: *const c_void) -> Outcome {
    // SAFETY: the caller's promise.
    if unsafe { copy_kernel::is_image(image) } {
        Context::current()?;
        return required(module).map(|module| *module = copy_kernel::handle());
    }
    placeholder(module, image)
}

pub fn load_with_options(
    module: Out<CUmodule>,
    image: *const c_void,
    _: c_uint,
    _: *mut CUjit_option,
    _: *mut *mut c_void,
) -> Outcome {
    placeholder(module, image)
}

pub fn find(function: Out<CUfunction>, module: CUmodule, name: *const c_char) -> Outcome {
    if module == copy_kernel::handle() {
        return required(function).map(|function| *function = copy_kernel::handle());
    }
    placeholder(function, name)
}

pub fn unload(_: CUmodule) -> Outcome {
    check_skipping()
}

fn skip(function: CUfunction, dimensions: [c_uint; 6], stream: CUstream) -> Outcome {
    check_skipping()?;
    let stream = Stream::for_async_call(stream)?;
    if function.is_null() {
        return Err(CUDA_ERROR_INVALID_HANDLE);
    }
    valid(!dimensions.contains(&0))?;
    stream.submit(Work::SkippedKernel)
}

/// # Safety
/// `arguments` is null, or lists the kernel's arguments.
#[allow(clippy::too_many_arguments)]
pub unsafe fn launch(
    function: CUfunction,
    grid_x: c_uint,
    grid_y: c_uint,
    grid_z: c_uint,
    block_x: c_uint,
    block_y: c_uint,
    block_z: c_uint,
    _shared_bytes: c_uint,
    stream: CUstream,
    arguments: *mut *mut c_void,
    _extra: *mut *mut c_void,
) -> Outcome {
    if function == copy_kernel::handle() {
        // SAFETY: the caller's promise.
        return Stream::for_async_call(stream)?.submit(unsafe { copy_kernel::work(arguments) }?);
    }
    skip(function, [grid_x, grid_y, grid_z, block_x, block_y, block_z], stream)
}

#[allow(clippy::too_many_arguments)]
pub fn launch_cooperative(
    function: CUfunction,
    grid_x: c_uint,
    grid_y: c_uint,
    grid_z: c_uint,
    block_x: c_uint,
    block_y: c_uint,
    block_z: c_uint,
    _shared_bytes: c_uint,
    stream: CUstream,
    _arguments: *mut *mut c_void,
) -> Outcome {
    skip(function, [grid_x, grid_y, grid_z, block_x, block_y, block_z], stream)
}

pub fn launch_with_configuration(
    launch: Option<&CUlaunchConfig>,
    function: CUfunction,
    _arguments: *mut *mut c_void,
    _extra: *mut *mut c_void,
) -> Outcome {
    check_skipping()?;
    let &CUlaunchConfig { gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, hStream, .. } =
        required(launch)?;
    skip(function, [gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ], hStream)
}
