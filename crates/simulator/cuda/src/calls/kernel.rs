//! Launches. No kernel ever runs: they fail, unless the settings ask for them to be skipped.

use std::ffi::{c_uint, c_void};
use std::sync::atomic::{AtomicBool, Ordering};

use gpushim_sim_control::complain;
use gpushim_sys::cuda::*;

use super::device_attributes::fixed;
use super::{copy_kernel, kernel_attributes};
use crate::outcome::{Outcome, required, valid};
use crate::process::machine;
use crate::stream::Stream;
use crate::work::Work;

pub(super) fn check_skipping() -> Outcome {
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

fn skip(function: CUfunction, dimensions: [c_uint; 6], shared_bytes: c_uint, stream: CUstream) -> Outcome {
    const LIMITS: [CUdevice_attribute; 6] = [
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z,
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,
    ];
    check_skipping()?;
    let stream = Stream::for_async_call(stream)?;
    valid(shared_bytes as usize <= kernel_attributes::most_shared_bytes(function)?)?;
    let fits = |size: c_uint, limit| (1..=fixed(limit) as c_uint).contains(&size);
    valid(dimensions.into_iter().zip(LIMITS).all(|(size, limit)| fits(size, limit)))?;
    valid(fits(dimensions[3..].iter().product(), CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK))?;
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
    shared_bytes: c_uint,
    stream: CUstream,
    arguments: *mut *mut c_void,
    _extra: *mut *mut c_void,
) -> Outcome {
    if function == copy_kernel::handle() {
        // SAFETY: the caller's promise.
        return Stream::for_async_call(stream)?.submit(unsafe { copy_kernel::work(arguments) }?);
    }
    skip(function, [grid_x, grid_y, grid_z, block_x, block_y, block_z], shared_bytes, stream)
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
    shared_bytes: c_uint,
    stream: CUstream,
    _arguments: *mut *mut c_void,
) -> Outcome {
    skip(function, [grid_x, grid_y, grid_z, block_x, block_y, block_z], shared_bytes, stream)
}

pub fn launch_with_configuration(
    launch: Option<&CUlaunchConfig>,
    function: CUfunction,
    _arguments: *mut *mut c_void,
    _extra: *mut *mut c_void,
) -> Outcome {
    check_skipping()?;
    let &CUlaunchConfig {
        gridDimX,
        gridDimY,
        gridDimZ,
        blockDimX,
        blockDimY,
        blockDimZ,
        sharedMemBytes,
        hStream,
        ..
    } = required(launch)?;
    skip(function, [gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ], sharedMemBytes, hStream)
}
