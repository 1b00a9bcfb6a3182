//! Beginning and ending captures, and asking about them.

use std::ptr;

use gpushim_sys::cuda::*;

use crate::handle;
use crate::outcome::{Out, Outcome, required, store, valid};
use crate::stream::{Graph, Stream, capture};

pub fn begin_global(stream: CUstream) -> Outcome {
    begin(stream, CU_STREAM_CAPTURE_MODE_GLOBAL)
}

pub fn begin(stream: CUstream, mode: CUstreamCaptureMode) -> Outcome {
    valid(mode <= CU_STREAM_CAPTURE_MODE_RELAXED)?;
    capture::begin(Stream::find(stream)?, mode)
}

pub fn end(stream: CUstream, graph: Out<CUgraph>) -> Outcome {
    let ended = capture::end(&*Stream::find(stream)?);
    let Some(graph) = graph else { return ended.map(drop) };
    *graph = ptr::null_mut();
    let (handle, work) = ended?;
    Graph::create(handle, work);
    *graph = handle::to_c(handle);
    Ok(())
}

pub fn status(stream: CUstream, status: Out<CUstreamCaptureStatus>) -> Outcome {
    info(stream, status, None)
}

pub fn info(stream: CUstream, status: Out<CUstreamCaptureStatus>, id: Out<u64>) -> Outcome {
    info_with_graph(stream, status, id, None, None, None)
}

/// The graph can be used once the capture has ended. Its edges are not modelled.
pub fn info_with_graph(
    stream: CUstream,
    status: Out<CUstreamCaptureStatus>,
    id: Out<u64>,
    graph: Out<CUgraph>,
    dependencies: Out<*const CUgraphNode>,
    dependency_count: Out<usize>,
) -> Outcome {
    let (found, handle) = capture::status(&*Stream::find(stream)?)?;
    *required(status)? = found;
    if found == CU_STREAM_CAPTURE_STATUS_ACTIVE {
        if dependencies.is_some() || dependency_count.is_some() {
            return Err(CUDA_ERROR_NOT_SUPPORTED);
        }
        store(id, handle as u64);
        store(graph, handle::to_c(handle));
    }
    Ok(())
}

pub fn info_with_edges(
    stream: CUstream,
    status: Out<CUstreamCaptureStatus>,
    id: Out<u64>,
    graph: Out<CUgraph>,
    dependencies: Out<*const CUgraphNode>,
    edges: Out<*const CUgraphEdgeData>,
    dependency_count: Out<usize>,
) -> Outcome {
    valid(edges.is_none() || dependencies.is_some())?;
    info_with_graph(stream, status, id, graph, dependencies, dependency_count)
}

pub fn exchange_mode(mode: Out<CUstreamCaptureMode>) -> Outcome {
    let mode = required(mode)?;
    *mode = capture::THREAD_MODE.replace(*mode);
    Ok(())
}
