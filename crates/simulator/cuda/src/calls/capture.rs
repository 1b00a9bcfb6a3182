//! Beginning and ending captures, and asking about them.

use std::ptr;

use gpushim_sys::cuda::*;

use crate::handle;
use crate::outcome::{Out, Outcome, not_modelled, required, store, valid};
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
    let Some(graph) = graph else { return Graph::template(ended?).map(|graph| graph.destroy()) };
    *graph = ptr::null_mut();
    *graph = handle::to_c(ended?);
    Ok(())
}

pub fn status(stream: CUstream, status: Out<CUstreamCaptureStatus>) -> Outcome {
    info(stream, status, None)
}

pub fn info(stream: CUstream, status: Out<CUstreamCaptureStatus>, id: Out<u64>) -> Outcome {
    info_with_graph(stream, status, id, None, None, None)
}

pub fn info_with_graph(
    stream: CUstream,
    status: Out<CUstreamCaptureStatus>,
    id: Out<u64>,
    graph: Out<CUgraph>,
    dependencies: Out<*const CUgraphNode>,
    dependency_count: Out<usize>,
) -> Outcome {
    let stream = Stream::find(stream)?;
    let (found, handle) = capture::status(&stream)?;
    *required(status)? = found;
    if found == CU_STREAM_CAPTURE_STATUS_ACTIVE {
        let (nodes, count) = required(capture::last_nodes(&stream))?;
        store(dependencies, nodes.cast());
        store(dependency_count, count);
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
    let mut count = 0;
    info_with_graph(stream, status, id, graph, dependencies, Some(&mut count))?;
    store(dependency_count, count);
    // Only a kernel's edges are other than plain, and plain ones are all zeros.
    static PLAIN: [u64; 1024] = [0; _];
    store(edges, PLAIN.as_ptr().cast());
    if count > PLAIN.len() { not_modelled("a node with so many edges") } else { Ok(()) }
}

pub fn exchange_mode(mode: Out<CUstreamCaptureMode>) -> Outcome {
    let mode = required(mode)?;
    *mode = capture::THREAD_MODE.replace(*mode);
    Ok(())
}
