//! Cloning, instantiating and launching captured graphs. Building and editing them node by node is not modelled.

use std::ffi::{c_char, c_ulonglong};
use std::{iter, slice};

use gpushim_sys::cuda::*;

use crate::context::Context;
use crate::handle;
use crate::outcome::{Out, Outcome, not_modelled, required, valid};
use crate::stream::{Graph, Stream};
use crate::work::Work;

/// # Safety
/// `nodes` is null or has `*count` entries.
pub unsafe fn nodes(graph: CUgraph, nodes: *mut CUgraphNode, count: Out<usize>) -> Outcome {
    let (graph, count) = (Graph::template(graph.addr())?, required(count)?);
    let all = graph.nodes.lock();
    let room = if nodes.is_null() { usize::MAX } else { *count };
    if !nodes.is_null() {
        // SAFETY: the caller's promise.
        let entries = unsafe { slice::from_raw_parts_mut(nodes, room) };
        for (entry, node) in entries.iter_mut().zip(all.iter().map(|node| node.handle).chain(iter::repeat(0)))
        {
            *entry = handle::to_c(node);
        }
    }
    *count = all.len().min(room);
    Ok(())
}

pub fn destroy(graph: CUgraph) -> Outcome {
    Graph::template(graph.addr()).map(|graph| graph.destroy())
}

pub fn clone(clone: Out<CUgraph>, graph: CUgraph) -> Outcome {
    *required(clone)? = handle::to_c(Graph::template(graph.addr())?.copy(None));
    Ok(())
}

pub fn find_in_clone(found: Out<CUgraphNode>, original: CUgraphNode, clone: CUgraph) -> Outcome {
    let clone = Graph::template(clone.addr())?;
    let twin =
        clone.nodes.lock().iter().find(|node| node.original == Some(original.addr())).map(|node| node.handle);
    *required(found)? = handle::to_c(required(twin)?);
    Ok(())
}

pub fn node_type(node: CUgraphNode, kind: Out<CUgraphNodeType>) -> Outcome {
    *required(kind)? = match required(Graph::work_of_node(node.addr()))? {
        Work::Copy { .. } | Work::StagedCopy { .. } => CU_GRAPH_NODE_TYPE_MEMCPY,
        Work::Fill { .. } => CU_GRAPH_NODE_TYPE_MEMSET,
        Work::HostFunction { .. } => CU_GRAPH_NODE_TYPE_HOST,
        Work::WriteValue { .. } | Work::WaitValue(_) => CU_GRAPH_NODE_TYPE_BATCH_MEM_OP,
        Work::SkippedKernel | Work::ListedCopies { .. } => CU_GRAPH_NODE_TYPE_KERNEL,
        _ => return not_modelled("the type of such a node"),
    };
    Ok(())
}

const UPLOAD: c_ulonglong = CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD as _;

/// The flags are about kernels and about memory that a graph owns, so they change nothing.
pub fn instantiate(executable: Out<CUgraphExec>, graph: CUgraph, flags: c_ulonglong) -> Outcome {
    const EXCLUSIVE: c_ulonglong =
        (CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH | CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) as _;
    const PRIORITY: c_ulonglong = CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY as _;
    Context::current()?;
    let (executable, graph) = (required(executable)?, Graph::template(graph.addr())?);
    valid(flags & !(EXCLUSIVE | PRIORITY) == 0 && flags & EXCLUSIVE != EXCLUSIVE)?;
    // The driver does not report the flag for priorities.
    *executable = handle::to_c(graph.copy(Some(flags & EXCLUSIVE)));
    Ok(())
}

pub fn instantiate_with_parameters(
    executable: Out<CUgraphExec>,
    graph: CUgraph,
    parameters: Out<CUDA_GRAPH_INSTANTIATE_PARAMS>,
) -> Outcome {
    let parameters = required(parameters)?;
    (parameters.result_out, parameters.hErrNode_out) = (CUDA_GRAPH_INSTANTIATE_ERROR, handle::to_c(0));
    if parameters.flags & UPLOAD != 0 {
        Stream::outside_capture(parameters.hUploadStream)?;
    }
    instantiate(executable, graph, parameters.flags & !UPLOAD)
        .map(|()| parameters.result_out = CUDA_GRAPH_INSTANTIATE_SUCCESS)
}

pub fn flags(executable: CUgraphExec, flags: Out<u64>) -> Outcome {
    *required(flags)? = required(Graph::executable(executable.addr())?.flags)?;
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
