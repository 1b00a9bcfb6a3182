//! The driver's exports: every function in the registry, and the body of each that is modelled.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::ptr;
use std::sync::Once;

use gpushim_sys::cuda::*;

use crate::calls::*;
use crate::dispatch;
use crate::outcome::{Out, Outcome, required, store};

gpushim_sim_control::exports! {
    rows: cuda_functions, types: cuda, enter: dispatch::enter, not_modelled: CUDA_ERROR_NOT_SUPPORTED;

    Nothing {
        cuInit => init,
        cuDriverGetVersion => device::driver_version,
        cuGetProcAddress => get_proc_address,
        cuGetProcAddress_v2 => get_proc_address_v2,
        cuGetErrorName => errors::name,
        cuGetErrorString => errors::description,
    }

    Startup {
        cuGetExportTable => refuse_private_table,
        cuDeviceGetCount => device::count,
        cuDeviceGet => device::get,
        cuDeviceGetName => device::name,
        cuDeviceGetPCIBusId => device::pci_bus_id,
        cuDeviceGetByPCIBusId => device::by_pci_bus_id,
        cuDeviceGetUuid | cuDeviceGetUuid_v2 => device::uuid,
        cuDeviceTotalMem_v2 => device::total_memory,
        cuDeviceComputeCapability => device::compute_capability,
        cuDeviceGetAttribute => device_attributes::get,
        cuDeviceCanAccessPeer => peer::can_access,

        cuDevicePrimaryCtxRetain => context::retain_primary,
        cuDevicePrimaryCtxRelease | cuDevicePrimaryCtxRelease_v2 => context::release_primary,
        cuDevicePrimaryCtxReset | cuDevicePrimaryCtxReset_v2 => context::reset_primary,
        cuDevicePrimaryCtxSetFlags | cuDevicePrimaryCtxSetFlags_v2 => context::set_primary_flags,
        cuDevicePrimaryCtxGetState => context::primary_state,
        cuCtxCreate_v2 => context::create,
        cuCtxCreate_v3 => context::create_with_affinity,
        cuCtxCreate_v4 => context::create_with_parameters,
        cuCtxDestroy_v2 => context::destroy,
        cuCtxDetach => context::destroy,
        cuCtxPushCurrent_v2 => context::push,
        cuCtxPopCurrent_v2 => context::pop,
        cuCtxSetCurrent => context::set_current,
        cuCtxGetCurrent => context::get_current,
        cuCtxGetDevice => context::get_device,
        cuCtxGetDevice_v2 => context::get_device_of,
        cuCtxGetId => context::get_id,
        cuCtxGetApiVersion => context::api_version,
        cuCtxGetFlags => context::get_flags,
        cuCtxSetFlags => context::set_flags,
        cuCtxGetLimit => context::get_limit,
        cuCtxSetLimit => context::set_limit,
        cuCtxGetCacheConfig => context::get_cache_preference,
        cuCtxSetCacheConfig => context::set_cache_preference,
        cuCtxSynchronize => context::synchronize,
        cuCtxSynchronize_v2 => context::synchronize_named,
        cuProfilerStart | cuProfilerStop => context::mark_for_profiler,
        cuCtxEnablePeerAccess => peer::enable,
        cuCtxDisablePeerAccess => peer::disable,

        cuMemAlloc => device_memory::allocate_32_bit,
        cuMemFree => device_memory::free_32_bit,
        cuMemAlloc_v2 => device_memory::allocate,
        cuMemAllocPitch_v2 => device_memory::allocate_rows,
        cuMemFree_v2 => device_memory::free,
        cuMemGetInfo_v2 => device_memory::info,
        cuMemAllocManaged => managed_memory::allocate,
        cuMemAdvise => managed_memory::advise,
        cuMemAdvise_v2 => managed_memory::advise_location,
        cuMemPrefetchAsync => managed_memory::prefetch,
        cuMemPrefetchAsync_v2 => managed_memory::prefetch_to_location,
        cuMemPrefetchBatchAsync | cuMemDiscardAndPrefetchBatchAsync => managed_memory::prefetch_batch,
        cuMemDiscardBatchAsync => managed_memory::discard_batch,
        cuMemRangeGetAttribute => managed_memory::get_attribute,
        cuStreamAttachMemAsync => managed_memory::attach,
        cuMemHostAlloc => host_memory::allocate,
        cuMemAllocHost_v2 => host_memory::allocate_with_default_flags,
        cuMemFreeHost => host_memory::free,
        cuMemHostRegister_v2 => host_memory::register,
        cuMemHostUnregister => host_memory::unregister,
        cuMemHostGetFlags => host_memory::flags,
        cuMemHostGetDevicePointer_v2 => host_memory::device_pointer,
        cuMemGetAddressRange_v2 => pointer::address_range,
        cuPointerGetAttribute => pointer::get_one,
        cuPointerGetAttributes => pointer::get_many,
        cuPointerSetAttribute => pointer::set,
        cuMemGetHandleForAddressRange => dmabuf::export,
        cuIpcGetMemHandle => ipc::export,
        cuIpcOpenMemHandle | cuIpcOpenMemHandle_v2 => ipc::open,
        cuIpcCloseMemHandle => ipc::close,

        cuMemAllocAsync => pool::allocate,
        cuMemAllocFromPoolAsync => pool::allocate_from,
        cuMemFreeAsync => pool::free,
        cuMemPoolCreate => pool::create,
        cuMemPoolDestroy => pool::destroy,
        cuMemPoolGetAttribute => pool::get_attribute,
        cuMemPoolSetAttribute => pool::set_attribute,
        cuMemPoolGetAccess => pool::get_access,
        cuMemPoolSetAccess => pool::set_access,
        cuMemPoolTrimTo => pool::trim,
        cuDeviceGetDefaultMemPool => pool::get_default,
        cuDeviceGetMemPool => pool::get_current,
        cuDeviceSetMemPool => pool::set_current,
        cuMemGetDefaultMemPool => pool::get_default_at,
        cuMemGetMemPool => pool::get_current_at,
        cuMemSetMemPool => pool::set_current_at,

        cuMemGetAllocationGranularity => allocation::granularity,
        cuMemCreate => allocation::create,
        cuMemRelease => allocation::release,
        cuMemRetainAllocationHandle => allocation::retain,
        cuMemGetAllocationPropertiesFromHandle => allocation::properties,
        cuMemExportToShareableHandle => allocation::export,
        cuMemImportFromShareableHandle => allocation::import,
        cuMemAddressReserve => virtual_memory::reserve,
        cuMemAddressFree => virtual_memory::free_addresses,
        cuMemMap => virtual_memory::map,
        cuMemUnmap => virtual_memory::unmap,
        cuMemSetAccess => virtual_memory::set_access,
        cuMemGetAccess => virtual_memory::get_access,

        cuMemcpy => copy::any,
        cuMemcpyAsync => copy::any_async,
        cuMemcpyHtoD_v2 => copy::to_device,
        cuMemcpyHtoDAsync_v2 => copy::to_device_async,
        cuMemcpyDtoH_v2 => copy::to_host,
        cuMemcpyDtoHAsync_v2 => copy::to_host_async,
        cuMemcpyDtoD_v2 => copy::within_device,
        cuMemcpyDtoDAsync_v2 => copy::within_device_async,
        cuMemcpyPeer => copy::between_contexts,
        cuMemcpyPeerAsync => copy::between_contexts_async,
        cuMemcpy2D_v2 | cuMemcpy2DUnaligned_v2 => pitched_copy::rows,
        cuMemcpy2DAsync_v2 => pitched_copy::rows_async,
        cuMemcpy3D_v2 => pitched_copy::slices,
        cuMemcpy3DAsync_v2 => pitched_copy::slices_async,
        cuMemcpyBatchAsync => batch_copy::ranges_with_failed_index,
        cuMemcpyBatchAsync_v2 => batch_copy::ranges,
        cuMemcpy3DBatchAsync => batch_copy::boxes_with_failed_index,
        cuMemcpy3DBatchAsync_v2 => batch_copy::boxes,
        cuMemcpyWithAttributesAsync => batch_copy::one_range,
        cuMemcpy3DWithAttributesAsync => batch_copy::one_box,
        cuMemsetD8_v2 => fill::range_8,
        cuMemsetD8Async => fill::range_8_async,
        cuMemsetD16_v2 => fill::range_16,
        cuMemsetD16Async => fill::range_16_async,
        cuMemsetD32_v2 => fill::range_32,
        cuMemsetD32Async => fill::range_32_async,
        cuMemsetD2D8_v2 => fill::rows_8,
        cuMemsetD2D8Async => fill::rows_8_async,
        cuMemsetD2D16_v2 => fill::rows_16,
        cuMemsetD2D16Async => fill::rows_16_async,
        cuMemsetD2D32_v2 => fill::rows_32,
        cuMemsetD2D32Async => fill::rows_32_async,

        cuStreamCreate => stream::create,
        cuStreamCreateWithPriority => stream::create_with_priority,
        cuStreamDestroy | cuStreamDestroy_v2 => stream::destroy,
        cuCtxGetStreamPriorityRange => stream::priority_range,
        cuStreamGetPriority => stream::priority,
        cuStreamGetFlags => stream::flags,
        cuStreamGetId => stream::id,
        cuStreamGetCtx => stream::context,
        cuStreamGetCtx_v2 => stream::contexts,
        cuStreamGetDevice => stream::device,
        cuStreamSynchronize => stream::synchronize,
        cuStreamQuery => stream::query,
        cuLaunchHostFunc => stream::launch_host_function,
        cuStreamAddCallback => stream::add_callback,
        cuStreamWriteValue32_v2 => memory_ops::write_32,
        cuStreamWriteValue64_v2 => memory_ops::write_64,
        cuStreamWaitValue32_v2 => memory_ops::wait_32,
        cuStreamWaitValue64_v2 => memory_ops::wait_64,
        cuStreamBatchMemOp_v2 => memory_ops::batch,
        cuEventCreate => event::create,
        cuEventDestroy | cuEventDestroy_v2 => event::destroy,
        cuEventRecord => event::record,
        cuEventRecordWithFlags => event::record_with_flags,
        cuEventSynchronize => event::synchronize,
        cuEventQuery => event::query,
        cuEventElapsedTime | cuEventElapsedTime_v2 => event::elapsed_time,
        cuStreamWaitEvent => event::make_stream_wait,

        cuStreamBeginCapture => capture::begin_global,
        cuStreamBeginCapture_v2 => capture::begin,
        cuStreamEndCapture => capture::end,
        cuStreamIsCapturing => capture::status,
        cuStreamGetCaptureInfo => capture::info,
        cuStreamGetCaptureInfo_v2 => capture::info_with_graph,
        cuStreamGetCaptureInfo_v3 => capture::info_with_edges,
        cuThreadExchangeStreamCaptureMode => capture::exchange_mode,
        cuGraphGetNodes => graph::nodes,
        cuGraphNodeGetType => graph::node_type,
        cuGraphClone => graph::clone,
        cuGraphNodeFindInClone => graph::find_in_clone,
        cuGraphDestroy => graph::destroy,
        cuGraphInstantiate | cuGraphInstantiate_v2 => graph::instantiate_with_log,
        cuGraphInstantiateWithFlags => graph::instantiate,
        cuGraphInstantiateWithParams => graph::instantiate_with_parameters,
        cuGraphExecGetFlags => graph::flags,
        cuGraphUpload => graph::upload,
        cuGraphLaunch => graph::launch,
        cuGraphExecDestroy => graph::destroy_executable,
        cuUserObjectCreate => user_object::create,
        cuUserObjectRetain => user_object::retain,
        cuUserObjectRelease => user_object::release,
        cuGraphRetainUserObject => user_object::retain_in,
        cuGraphReleaseUserObject => user_object::release_from,

        cuModuleLoad => module::load_file,
        cuModuleLoadData | cuModuleLoadFatBinary => module::load,
        cuModuleLoadDataEx => module::load_with_options,
        cuLibraryLoadData | cuLibraryLoadFromFile => module::load_library,
        cuModuleGetFunction => module::find,
        cuLibraryGetKernel => module::find_in,
        cuLibraryGetModule | cuKernelGetFunction => module::in_context,
        cuModuleUnload | cuLibraryUnload => module::unload,
        cuFuncGetAttribute => kernel_attributes::get,
        cuFuncSetAttribute => kernel_attributes::set,
        cuFuncSetCacheConfig => kernel_attributes::set_cache,
        cuKernelGetAttribute => kernel_attributes::get_on,
        cuKernelSetAttribute => kernel_attributes::set_on,
        cuKernelSetCacheConfig => kernel_attributes::set_cache_on,
        cuOccupancyMaxActiveBlocksPerMultiprocessor => kernel_attributes::occupancy,
        cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags => kernel_attributes::occupancy_with_flags,
        cuOccupancyMaxPotentialBlockSize => kernel_attributes::best_block,
        cuLaunchKernel => kernel::launch,
        cuLaunchKernelEx => kernel::launch_with_configuration,
        cuLaunchCooperativeKernel => kernel::launch_cooperative,
    }
}

pub fn init(flags: c_uint) -> Outcome {
    dispatch::init(FUNCTIONS, flags)
}

/// The function's name alone would not tell a user which of their libraries is at fault.
pub fn refuse_private_table(_: *mut *const c_void, _: *const CUuuid) -> Outcome {
    static EXPLAIN: Once = Once::new();
    EXPLAIN.call_once(|| {
        gpushim_sim_control::complain(
            "cuGetExportTable is not modelled, so it fails, and with it any library that has NVIDIA's \
             static CUDA runtime inside, such as cuBLAS or a recent CuPy",
        );
    });
    Err(CUDA_ERROR_NOT_SUPPORTED)
}

/// # Safety
/// `name` is null or a C string.
pub unsafe fn get_proc_address(
    name: *const c_char,
    address: Out<*mut c_void>,
    version: c_int,
    flags: u64,
) -> Outcome {
    // SAFETY: the caller's promise.
    let found = unsafe { dispatch::look_up(FUNCTIONS, name, version, flags) }?;
    *required(address)? = found.map_err(|_| CUDA_ERROR_NOT_FOUND)?;
    Ok(())
}

/// Unlike the older form, this one succeeds for a missing function.
///
/// # Safety
/// `name` is null or a C string.
pub unsafe fn get_proc_address_v2(
    name: *const c_char,
    address: Out<*mut c_void>,
    version: c_int,
    flags: u64,
    status: Out<CUdriverProcAddressQueryResult>,
) -> Outcome {
    // SAFETY: the caller's promise.
    let found = unsafe { dispatch::look_up(FUNCTIONS, name, version, flags) }?;
    *required(address)? = found.unwrap_or(ptr::null_mut());
    store(status, found.err().unwrap_or(CU_GET_PROC_ADDRESS_SUCCESS));
    Ok(())
}
