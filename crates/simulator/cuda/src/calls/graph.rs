//! Instantiating and launching captured graphs. Building and editing them node by node is not modelled.

use std::ffi::{c_char, c_ulonglong};
use std::{iter, slice};

use gpushim_sys::cuda::*;

use crate::context::Context;
use crate::handle;
use crate::outcome::{Out, Outcome, required, valid};
use crate::stream::{Graph, Stream};

/// # Safety
/// `nodes` is null or has `*count` entries.
pub unsafe fn nodes(graph: CUgraph, nodes: *mut CUgraphNode, count: Out<usize>) -> Outcome {
    let (graph, count) = (Graph::template(graph.addr())?, required(count)?);
    let room = if nodes.is_null() { usize::MAX } else { *count };
    if !nodes.is_null() {
        // SAFETY: the caller's promise.
        let entries = unsafe { slice::from_raw_parts_mut(nodes, room) };
        for (entry, node) in entries.iter_mut().zip(graph.nodes().chain(iter::repeat(0))) {
            *entry = handle::to_c(node);
        }
    }
    *count = graph.nodes().len().min(room);
    Ok(())
}

pub fn destroy(graph: CUgraph) -> Outcome {
    Graph::template(graph.addr()).map(|graph| graph.destroy())
}

/// The flags are about kernels and about memory that a graph owns, so they change nothing.
pub fn instantiate(executable: Out<CUgraphExec>, graph: CUgraph, flags: c_ulonglong) -> Outcome {
    const KNOWN: u32 = CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH
        | CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH
        | CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY;
    Context::current()?;
    let (executable, graph) = (required(executable)?, Graph::template(graph.addr())?);
    valid(flags & !c_ulonglong::from(KNOWN) == 0)?;
    *executable = handle::to_c(graph.instantiate());
    Ok(())
}

/// No node is ever at fault, so there is nothing to log.
pub fn instantiate_with_log(
    executable: Out<CUgraphExec>,
    graph: CUgraph,
    _: *mut CUgraphNode,
    _: *mut c_char,
    _: usize,
) -> Outcome {
    instantiate(executable, graph, 0)
}

pub fn upload(executable: CUgraphExec, stream: CUstream) -> Outcome {
    Graph::executable(executable.addr())?;
    Stream::outside_capture(stream).map(drop)
}

pub fn launch(executable: CUgraphExec, stream: CUstream) -> Outcome {
    Graph::executable(executable.addr())?.launch(&Stream::outside_capture(stream)?);
    Ok(())
}

pub fn destroy_executable(executable: CUgraphExec) -> Outcome {
    Graph::executable(executable.addr()).map(|graph| graph.destroy())
}
