//! The calls on streams and events whose arguments differ from the driver's.

use std::ffi::c_void;
use std::ptr;

use gpushim_sim_control::Outcome;
use gpushim_sys::cuda::*;
use gpushim_sys::cudart::*;

use crate::driver;
use crate::errors::required;

pub unsafe fn create(stream: *mut CUstream) -> Outcome {
    // SAFETY: see the crate's documentation.
    unsafe { driver::cuStreamCreate(stream, 0) }
}

pub unsafe fn create_event(event: *mut CUevent) -> Outcome {
    // SAFETY: see the crate's documentation.
    unsafe { driver::cuEventCreate(event, 0) }
}

pub unsafe fn capture_info(
    stream: CUstream,
    status: *mut cudaStreamCaptureStatus,
    id: *mut u64,
    graph: *mut CUgraph,
    dependencies: *mut *const CUgraphNode,
    edges: *mut *const cudaGraphEdgeData,
    count: *mut usize,
) -> Outcome {
    // SAFETY: see the crate's documentation. The driver never writes an edge.
    unsafe { driver::cuStreamGetCaptureInfo_v3(stream, status, id, graph, dependencies, edges.cast(), count) }
}

/// The simulated driver never looks behind a kernel's handle, so the address of its host function serves as one.
pub unsafe fn launch(
    kernel: *const c_void,
    grid: dim3,
    block: dim3,
    arguments: *mut *mut c_void,
    shared_bytes: usize,
    stream: CUstream,
) -> Outcome {
    let (kernel, shared_bytes) = (kernel.cast_mut().cast(), required(shared_bytes.try_into().ok())?);
    // SAFETY: see the crate's documentation.
    unsafe {
        driver::cuLaunchKernel(
            kernel,
            grid.x,
            grid.y,
            grid.z,
            block.x,
            block.y,
            block.z,
            shared_bytes,
            stream,
            arguments,
            ptr::null_mut(),
        )
    }
}

pub unsafe fn launch_with_configuration(
    configuration: Option<&cudaLaunchConfig_t>,
    kernel: *const c_void,
    arguments: *mut *mut c_void,
) -> Outcome {
    let &cudaLaunchConfig_t { gridDim, blockDim, dynamicSmemBytes, stream, .. } = required(configuration)?;
    // SAFETY: see the crate's documentation.
    unsafe { launch(kernel, gridDim, blockDim, arguments, dynamicSmemBytes, stream) }
}
