//! The calls on streams and events whose arguments differ from the driver's.

use gpushim_sim_control::Outcome;
use gpushim_sys::cuda::*;
use gpushim_sys::cudart::*;

use crate::driver;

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
