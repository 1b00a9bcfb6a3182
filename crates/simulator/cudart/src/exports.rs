//! The runtime's exports: every function in the registry, and the body of each that is modelled.
//!
//! `cudaMemAdvise`, `cudaMemPrefetchAsync` and the batched copies have no body: one symbol has different
//! parameters in CUDA 12 and 13, and this library answers for both.

use std::ffi::c_int;

use gpushim_sim_control::{Function, Outcome};
use gpushim_sys::cudart::*;

use crate::{copies, devices, dispatch, driver, errors, kernels, memory, properties, streams};

gpushim_sim_control::exports! {
    rows: cudart_functions, types: cudart, enter: enter, not_modelled: cudaErrorNotSupported;

    Infallible {
        cudaGetLastError => errors::take_last,
        cudaPeekAtLastError => errors::peek_at_last,
        cudaGetErrorName => errors::name,
        cudaGetErrorString => errors::description,
        cudaCreateChannelDesc => describe_channel,
    }

    Nothing {
        cudaDriverGetVersion | cudaRuntimeGetVersion => driver::cuDriverGetVersion,
    }

    Startup {
        cudaGetDriverEntryPoint => devices::entry_point,
        cudaGetDriverEntryPointByVersion => devices::entry_point_by_version,
        cudaGetDeviceCount => driver::cuDeviceGetCount,
        cudaGetDevice => devices::get,
        cudaSetDevice => devices::set,
        cudaGetDeviceFlags => devices::get_flags,
        cudaSetDeviceFlags => devices::set_flags,
        cudaGetDeviceProperties => properties::of_cuda_13,
        cudaGetDeviceProperties_v2 => properties::of_cuda_12,
        cudaDeviceGetAttribute => driver::cuDeviceGetAttribute,
        cudaDeviceGetPCIBusId => driver::cuDeviceGetPCIBusId,
        cudaDeviceGetByPCIBusId => driver::cuDeviceGetByPCIBusId,
        cudaDeviceCanAccessPeer => driver::cuDeviceCanAccessPeer,
        cudaDeviceReset => devices::reset,
        cudaThreadExchangeStreamCaptureMode => driver::cuThreadExchangeStreamCaptureMode,

        cudaDeviceGetDefaultMemPool => driver::cuDeviceGetDefaultMemPool,
        cudaDeviceGetMemPool => driver::cuDeviceGetMemPool,
        cudaDeviceSetMemPool => driver::cuDeviceSetMemPool,
        cudaMemPoolCreate => memory::create_pool,
        cudaMemPoolDestroy => driver::cuMemPoolDestroy,
        cudaMemPoolGetAttribute => driver::cuMemPoolGetAttribute,
        cudaMemPoolSetAttribute => driver::cuMemPoolSetAttribute,
        cudaMemPoolGetAccess => memory::pool_access,
        cudaMemPoolSetAccess => memory::set_pool_access,
        cudaMemPoolTrimTo => driver::cuMemPoolTrimTo,
    }

    Context {
        cudaDeviceEnablePeerAccess => devices::enable_peer,
        cudaDeviceDisablePeerAccess => devices::disable_peer,
        cudaDeviceSynchronize => driver::cuCtxSynchronize,
        cudaDeviceGetLimit => driver::cuCtxGetLimit,

        cudaMalloc => memory::allocate,
        cudaMallocPitch => memory::allocate_rows,
        cudaMallocManaged => memory::allocate_managed,
        cudaStreamAttachMemAsync => memory::attach,
        cudaFree => memory::free,
        cudaMallocAsync => memory::allocate_async,
        cudaMallocFromPoolAsync => memory::allocate_from,
        cudaFreeAsync => memory::free_async,
        cudaMemGetInfo => driver::cuMemGetInfo_v2,
        cudaMallocHost => driver::cuMemAllocHost_v2,
        cudaHostAlloc => driver::cuMemHostAlloc,
        cudaFreeHost => driver::cuMemFreeHost,
        cudaHostRegister => driver::cuMemHostRegister_v2,
        cudaHostUnregister => driver::cuMemHostUnregister,
        cudaHostGetFlags => driver::cuMemHostGetFlags,
        cudaHostGetDevicePointer => memory::device_pointer,
        cudaPointerGetAttributes => memory::attributes,
        cudaIpcGetMemHandle => memory::export,
        cudaIpcOpenMemHandle => memory::open,
        cudaIpcCloseMemHandle => memory::close,

        cudaMemcpy => copies::copy,
        cudaMemcpyAsync => copies::copy_async,
        cudaMemcpy2D => copies::copy_rows,
        cudaMemcpy2DAsync => copies::copy_rows_async,
        cudaMemcpyPeer => copies::copy_to_peer,
        cudaMemcpyPeerAsync => copies::copy_to_peer_async,
        cudaMemset => copies::fill,
        cudaMemsetAsync => copies::fill_async,
        cudaMemset2D => copies::fill_rows,
        cudaMemset2DAsync => copies::fill_rows_async,

        cudaStreamCreate => streams::create,
        cudaStreamCreateWithFlags => driver::cuStreamCreate,
        cudaStreamCreateWithPriority => driver::cuStreamCreateWithPriority,
        cudaStreamDestroy => driver::cuStreamDestroy_v2,
        cudaDeviceGetStreamPriorityRange => driver::cuCtxGetStreamPriorityRange,
        cudaStreamGetPriority => driver::cuStreamGetPriority,
        cudaStreamGetFlags => driver::cuStreamGetFlags,
        cudaStreamGetId => driver::cuStreamGetId,
        cudaStreamGetDevice => driver::cuStreamGetDevice,
        cudaStreamSynchronize => driver::cuStreamSynchronize,
        cudaStreamQuery => driver::cuStreamQuery,
        cudaStreamWaitEvent => driver::cuStreamWaitEvent,
        cudaLaunchHostFunc => driver::cuLaunchHostFunc,
        cudaStreamAddCallback => driver::cuStreamAddCallback,
        cudaEventCreate => streams::create_event,
        cudaEventCreateWithFlags => driver::cuEventCreate,
        cudaEventDestroy => driver::cuEventDestroy_v2,
        cudaEventRecord => driver::cuEventRecord,
        cudaEventRecordWithFlags => driver::cuEventRecordWithFlags,
        cudaEventSynchronize => driver::cuEventSynchronize,
        cudaEventQuery => driver::cuEventQuery,
        cudaEventElapsedTime | cudaEventElapsedTime_v2 => driver::cuEventElapsedTime,

        cudaStreamBeginCapture => driver::cuStreamBeginCapture_v2,
        cudaStreamEndCapture => driver::cuStreamEndCapture,
        cudaStreamIsCapturing => driver::cuStreamIsCapturing,
        cudaStreamGetCaptureInfo_v2 => driver::cuStreamGetCaptureInfo_v2,
        cudaStreamGetCaptureInfo | cudaStreamGetCaptureInfo_v3 => streams::capture_info,
        cudaGraphGetNodes => driver::cuGraphGetNodes,
        cudaGraphDestroy => driver::cuGraphDestroy,
        cudaGraphInstantiate | cudaGraphInstantiateWithFlags => driver::cuGraphInstantiateWithFlags,
        cudaGraphUpload => driver::cuGraphUpload,
        cudaGraphLaunch => driver::cuGraphLaunch,
        cudaGraphExecDestroy => driver::cuGraphExecDestroy,

        cudaLaunchKernel | cudaLaunchCooperativeKernel => kernels::launch,
        cudaLaunchKernelExC => kernels::launch_with_configuration,
        cudaFuncGetAttributes => kernels::attributes,
        cudaFuncSetAttribute => kernels::set_attribute,
        cudaFuncSetCacheConfig => kernels::set_cache,
        cudaOccupancyMaxActiveBlocksPerMultiprocessor => kernels::occupancy,
        cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags => kernels::occupancy_with_flags,
        cudaProfilerStart => driver::cuProfilerStart,
        cudaProfilerStop => driver::cuProfilerStop,
    }
}

fn enter<T>(
    function: &Function,
    is_per_thread_form: bool,
    body: &mut dyn FnMut() -> Outcome<T>,
) -> Outcome<T> {
    dispatch::enter(FUNCTIONS, function, is_per_thread_form, body)
}

pub fn describe_channel(
    x: c_int,
    y: c_int,
    z: c_int,
    w: c_int,
    f: cudaChannelFormatKind,
) -> Outcome<cudaChannelFormatDesc> {
    Ok(cudaChannelFormatDesc { x, y, z, w, f })
}
