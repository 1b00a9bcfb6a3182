//! Every driver function that the simulator exports.
//!
//! `tests/vendor_abi.rs` holds each signature to NVIDIA's headers. Obsolete and unsupported functions give none.

use std::ffi::{c_char, c_int, c_uchar, c_uint, c_ulonglong, c_void};

use gpushim_sys::cuda::*;

use crate::memory::{allocate, attributes, dmabuf, handles, host, ipc, virtual_memory};
use crate::stream::{calls, event};
use crate::{context, copy, device, dispatch, errors, memory_ops, peer};

dispatch::driver! {
    fn cuInit(flags: c_uint) = cuInit @ 2000 => dispatch::init;
    fn cuDriverGetVersion(version: Option<&mut c_int>) = cuDriverGetVersion @ 2020 => dispatch::version;
    fn cuGetProcAddress(name: *const c_char, address: Option<&mut *mut c_void>, version: c_int, flags: u64) = cuGetProcAddress @ 11030 => dispatch::get_proc_address;
    fn cuGetProcAddress_v2(name: *const c_char, address: Option<&mut *mut c_void>, version: c_int, flags: u64, status: Option<&mut CUdriverProcAddressQueryResult>) = cuGetProcAddress @ 12000 => dispatch::get_proc_address_v2;
    fn cuGetErrorName(code: CUresult, text: Option<&mut *const c_char>) = cuGetErrorName @ 6000 => errors::name;
    fn cuGetErrorString(code: CUresult, text: Option<&mut *const c_char>) = cuGetErrorString @ 6000 => errors::description;

    fn cuDeviceGetCount(count: Option<&mut c_int>) = cuDeviceGetCount @ 2000 => device::count;
    fn cuDeviceGet(handle: Option<&mut CUdevice>, ordinal: c_int) = cuDeviceGet @ 2000 => device::get;
    fn cuDeviceGetName(name: *mut c_char, capacity: c_int, handle: CUdevice) = cuDeviceGetName @ 2000 => device::name;
    fn cuDeviceGetPCIBusId(id: *mut c_char, capacity: c_int, handle: CUdevice) = cuDeviceGetPCIBusId @ 4010 => device::pci_bus_id;
    fn cuDeviceGetByPCIBusId(handle: Option<&mut CUdevice>, id: *const c_char) = cuDeviceGetByPCIBusId @ 4010 => device::by_pci_bus_id;
    fn cuDeviceGetUuid(uuid: *mut c_void, handle: CUdevice) = cuDeviceGetUuid @ 9020 => device::uuid;
    fn cuDeviceGetUuid_v2(uuid: *mut c_void, handle: CUdevice) = cuDeviceGetUuid @ 11040 => device::uuid;
    fn cuDeviceTotalMem_v2(bytes: Option<&mut usize>, handle: CUdevice) = cuDeviceTotalMem @ 3020 => device::total_memory;
    fn cuDeviceGetAttribute(value: Option<&mut c_int>, attribute: CUdevice_attribute, handle: CUdevice) = cuDeviceGetAttribute @ 2000 => device::attribute;
    fn cuDeviceCanAccessPeer(answer: Option<&mut c_int>, from: CUdevice, to: CUdevice) = cuDeviceCanAccessPeer @ 4000 => peer::can_access;

    fn cuDevicePrimaryCtxRetain(handle: Option<&mut CUcontext>, gpu: CUdevice) = cuDevicePrimaryCtxRetain @ 7000 => context::retain_primary;
    fn cuDevicePrimaryCtxRelease_v2(gpu: CUdevice) = cuDevicePrimaryCtxRelease @ 11000 => context::release_primary;
    fn cuDevicePrimaryCtxReset_v2(gpu: CUdevice) = cuDevicePrimaryCtxReset @ 11000 => context::reset_primary;
    fn cuDevicePrimaryCtxSetFlags_v2(gpu: CUdevice, flags: c_uint) = cuDevicePrimaryCtxSetFlags @ 11000 => context::set_primary_flags;
    fn cuDevicePrimaryCtxGetState(gpu: CUdevice, flags: Option<&mut c_uint>, active: Option<&mut c_int>) = cuDevicePrimaryCtxGetState @ 7000 => context::primary_state;
    fn cuCtxCreate_v2(handle: Option<&mut CUcontext>, flags: c_uint, gpu: CUdevice) = cuCtxCreate @ 3020 => context::create;
    fn cuCtxCreate_v3(handle: Option<&mut CUcontext>, affinity: *mut c_void, count: c_int, flags: c_uint, gpu: CUdevice) = cuCtxCreate @ 11040 => context::create_with_affinity;
    fn cuCtxCreate_v4(handle: Option<&mut CUcontext>, extras: Option<&mut CUctxCreateParams>, flags: c_uint, gpu: CUdevice) = cuCtxCreate @ 12050 => context::create_with_parameters;
    fn cuCtxDestroy_v2(handle: CUcontext) = cuCtxDestroy @ 4000 => context::destroy;
    fn cuCtxPushCurrent_v2(handle: CUcontext) = cuCtxPushCurrent @ 4000 => context::push;
    fn cuCtxPopCurrent_v2(handle: Option<&mut CUcontext>) = cuCtxPopCurrent @ 4000 => context::pop;
    fn cuCtxSetCurrent(handle: CUcontext) = cuCtxSetCurrent @ 4000 => context::set_current;
    fn cuCtxGetCurrent(handle: Option<&mut CUcontext>) = cuCtxGetCurrent @ 4000 => context::get_current;
    fn cuCtxGetDevice(gpu: Option<&mut CUdevice>) = cuCtxGetDevice @ 2000 => context::get_device;
    fn cuCtxGetDevice_v2(gpu: Option<&mut CUdevice>, handle: CUcontext) = cuCtxGetDevice @ 13000 => context::get_device_of;
    fn cuCtxGetId(handle: CUcontext, id: Option<&mut c_ulonglong>) = cuCtxGetId @ 12000 => context::get_id;
    fn cuCtxGetFlags(flags: Option<&mut c_uint>) = cuCtxGetFlags @ 7000 => context::get_flags;
    fn cuCtxSetFlags(flags: c_uint) = cuCtxSetFlags @ 12010 => context::set_flags;
    fn cuCtxSynchronize() = cuCtxSynchronize @ 2000 => context::synchronize;
    fn cuCtxSynchronize_v2(handle: CUcontext) = cuCtxSynchronize @ 13000 => context::synchronize_named;
    fn cuCtxEnablePeerAccess(other: CUcontext, flags: c_uint) = cuCtxEnablePeerAccess @ 4000 => peer::enable;
    fn cuCtxDisablePeerAccess(other: CUcontext) = cuCtxDisablePeerAccess @ 4000 => peer::disable;

    fn cuMemAlloc() = cuMemAlloc @ 2000 => dispatch::obsolete;
    fn cuMemFree() = cuMemFree @ 2000 => dispatch::obsolete;
    fn cuMemAlloc_v2(address: Option<&mut CUdeviceptr>, size: usize) = cuMemAlloc @ 3020 => allocate::device;
    fn cuMemFree_v2(address: CUdeviceptr) = cuMemFree @ 3020 => allocate::free;
    fn cuMemGetInfo_v2(free: Option<&mut usize>, total: Option<&mut usize>) = cuMemGetInfo @ 3020 => allocate::info;
    fn cuMemHostAlloc(address: Option<&mut *mut c_void>, size: usize, flags: c_uint) = cuMemHostAlloc @ 2020 => host::allocate;
    fn cuMemAllocHost_v2(address: Option<&mut *mut c_void>, size: usize) = cuMemAllocHost @ 3020 => host::allocate_with_default_flags;
    fn cuMemFreeHost(address: *mut c_void) = cuMemFreeHost @ 2000 => host::free;
    fn cuMemHostRegister_v2(address: *mut c_void, size: usize, flags: c_uint) = cuMemHostRegister @ 6050 => host::register;
    fn cuMemHostUnregister(address: *mut c_void) = cuMemHostUnregister @ 4000 => host::unregister;
    fn cuMemHostGetFlags(flags: Option<&mut c_uint>, address: *mut c_void) = cuMemHostGetFlags @ 2030 => host::flags;
    fn cuMemHostGetDevicePointer_v2(on_device: Option<&mut CUdeviceptr>, address: *mut c_void, flags: c_uint) = cuMemHostGetDevicePointer @ 3020 => host::device_pointer;
    fn cuMemGetAddressRange_v2(base: Option<&mut CUdeviceptr>, size: Option<&mut usize>, address: CUdeviceptr) = cuMemGetAddressRange @ 3020 => attributes::address_range;
    fn cuPointerGetAttribute(value: *mut c_void, attribute: CUpointer_attribute, address: CUdeviceptr) = cuPointerGetAttribute @ 4000 => attributes::get_one;
    fn cuPointerGetAttributes(count: c_uint, names: *mut CUpointer_attribute, values: *mut *mut c_void, address: CUdeviceptr) = cuPointerGetAttributes @ 7000 => attributes::get_many;
    fn cuPointerSetAttribute(value: *const c_void, attribute: CUpointer_attribute, address: CUdeviceptr) = cuPointerSetAttribute @ 6000 => attributes::set;
    fn cuMemGetHandleForAddressRange(handle: *mut c_void, address: CUdeviceptr, size: usize, kind: CUmemRangeHandleType, flags: c_ulonglong) = cuMemGetHandleForAddressRange @ 11070 => dmabuf::export;
    fn cuIpcGetMemHandle(handle: Option<&mut CUipcMemHandle>, address: CUdeviceptr) = cuIpcGetMemHandle @ 4010 => ipc::export;
    fn cuIpcOpenMemHandle_v2(address: Option<&mut CUdeviceptr>, handle: CUipcMemHandle, flags: c_uint) = cuIpcOpenMemHandle @ 11000 => ipc::open;
    fn cuIpcCloseMemHandle(address: CUdeviceptr) = cuIpcCloseMemHandle @ 4010 => ipc::close;

    fn cuMemGetAllocationGranularity(size: Option<&mut usize>, properties: Option<&CUmemAllocationProp>, option: CUmemAllocationGranularity_flags) = cuMemGetAllocationGranularity @ 10020 => handles::granularity;
    fn cuMemCreate(handle: Option<&mut CUmemGenericAllocationHandle>, size: usize, properties: Option<&CUmemAllocationProp>, flags: c_ulonglong) = cuMemCreate @ 10020 => handles::create;
    fn cuMemRelease(handle: CUmemGenericAllocationHandle) = cuMemRelease @ 10020 => handles::release;
    fn cuMemRetainAllocationHandle(handle: Option<&mut CUmemGenericAllocationHandle>, address: *mut c_void) = cuMemRetainAllocationHandle @ 11000 => handles::retain;
    fn cuMemGetAllocationPropertiesFromHandle(properties: Option<&mut CUmemAllocationProp>, handle: CUmemGenericAllocationHandle) = cuMemGetAllocationPropertiesFromHandle @ 10020 => handles::properties;
    fn cuMemExportToShareableHandle(descriptor: *mut c_void, handle: CUmemGenericAllocationHandle, kind: CUmemAllocationHandleType, flags: c_ulonglong) = cuMemExportToShareableHandle @ 10020 => handles::export;
    fn cuMemImportFromShareableHandle(handle: Option<&mut CUmemGenericAllocationHandle>, descriptor: *mut c_void, kind: CUmemAllocationHandleType) = cuMemImportFromShareableHandle @ 10020 => handles::import;
    fn cuMemAddressReserve(address: Option<&mut CUdeviceptr>, size: usize, alignment: usize, hint: CUdeviceptr, flags: c_ulonglong) = cuMemAddressReserve @ 10020 => virtual_memory::reserve;
    fn cuMemAddressFree(address: CUdeviceptr, size: usize) = cuMemAddressFree @ 10020 => virtual_memory::free_addresses;
    fn cuMemMap(address: CUdeviceptr, size: usize, offset: usize, handle: CUmemGenericAllocationHandle, flags: c_ulonglong) = cuMemMap @ 10020 => virtual_memory::map;
    fn cuMemUnmap(address: CUdeviceptr, size: usize) = cuMemUnmap @ 10020 => virtual_memory::unmap;
    fn cuMemSetAccess(address: CUdeviceptr, size: usize, grants: *const CUmemAccessDesc, count: usize) = cuMemSetAccess @ 10020 => virtual_memory::set_access;
    fn cuMemGetAccess(flags: Option<&mut c_ulonglong>, location: Option<&CUmemLocation>, address: CUdeviceptr) = cuMemGetAccess @ 10020 => virtual_memory::get_access;

    fn cuMemcpy(destination: CUdeviceptr, source: CUdeviceptr, size: usize) = cuMemcpy @ 4000 => copy::any;
    fn cuMemcpyAsync(destination: CUdeviceptr, source: CUdeviceptr, size: usize, queue: CUstream) = cuMemcpyAsync @ 4000 => copy::any_async;
    fn cuMemcpyHtoD_v2(destination: CUdeviceptr, source: *const c_void, size: usize) = cuMemcpyHtoD @ 3020 => copy::to_device;
    fn cuMemcpyHtoDAsync_v2(destination: CUdeviceptr, source: *const c_void, size: usize, queue: CUstream) = cuMemcpyHtoDAsync @ 3020 => copy::to_device_async;
    fn cuMemcpyDtoH_v2(destination: *mut c_void, source: CUdeviceptr, size: usize) = cuMemcpyDtoH @ 3020 => copy::to_host;
    fn cuMemcpyDtoHAsync_v2(destination: *mut c_void, source: CUdeviceptr, size: usize, queue: CUstream) = cuMemcpyDtoHAsync @ 3020 => copy::to_host_async;
    fn cuMemcpyDtoD_v2(destination: CUdeviceptr, source: CUdeviceptr, size: usize) = cuMemcpyDtoD @ 3020 => copy::within_device;
    fn cuMemcpyDtoDAsync_v2(destination: CUdeviceptr, source: CUdeviceptr, size: usize, queue: CUstream) = cuMemcpyDtoDAsync @ 3020 => copy::within_device_async;
    fn cuMemsetD8_v2(destination: CUdeviceptr, value: c_uchar, size: usize) = cuMemsetD8 @ 3020 => copy::fill_8;
    fn cuMemsetD8Async(destination: CUdeviceptr, value: c_uchar, size: usize, queue: CUstream) = cuMemsetD8Async @ 3020 => copy::fill_8_async;
    fn cuMemsetD32_v2(destination: CUdeviceptr, value: c_uint, count: usize) = cuMemsetD32 @ 3020 => copy::fill_32;
    fn cuMemsetD32Async(destination: CUdeviceptr, value: c_uint, count: usize, queue: CUstream) = cuMemsetD32Async @ 3020 => copy::fill_32_async;

    fn cuStreamCreate(handle: Option<&mut CUstream>, flags: c_uint) = cuStreamCreate @ 2000 => calls::create;
    fn cuStreamCreateWithPriority(handle: Option<&mut CUstream>, flags: c_uint, priority: c_int) = cuStreamCreateWithPriority @ 5050 => calls::create_with_priority;
    fn cuStreamDestroy_v2(handle: CUstream) = cuStreamDestroy @ 4000 => calls::destroy;
    fn cuStreamGetFlags(handle: CUstream, flags: Option<&mut c_uint>) = cuStreamGetFlags @ 5050 => calls::flags;
    fn cuStreamGetCtx(handle: CUstream, owner: Option<&mut CUcontext>) = cuStreamGetCtx @ 9020 => calls::context;
    fn cuStreamSynchronize(handle: CUstream) = cuStreamSynchronize @ 2000 => calls::synchronize;
    fn cuStreamQuery(handle: CUstream) = cuStreamQuery @ 2000 => calls::query;
    fn cuStreamWaitEvent(handle: CUstream, awaited: CUevent, flags: c_uint) = cuStreamWaitEvent @ 3020 => event::make_stream_wait;
    fn cuStreamIsCapturing(handle: CUstream, status: Option<&mut CUstreamCaptureStatus>) = cuStreamIsCapturing @ 10000 => calls::is_capturing;
    fn cuThreadExchangeStreamCaptureMode(mode: Option<&mut CUstreamCaptureMode>) = cuThreadExchangeStreamCaptureMode @ 10010 => calls::exchange_capture_mode;
    fn cuLaunchHostFunc(handle: CUstream, function: CUhostFn, user_data: *mut c_void) = cuLaunchHostFunc @ 10000 => calls::launch_host_function;
    fn cuStreamWriteValue32_v2(queue: CUstream, address: CUdeviceptr, value: u32, flags: c_uint) = cuStreamWriteValue32 @ 11070 => memory_ops::write_32;
    fn cuStreamWriteValue64_v2(queue: CUstream, address: CUdeviceptr, value: u64, flags: c_uint) = cuStreamWriteValue64 @ 11070 => memory_ops::write_64;
    fn cuStreamBatchMemOp_v2(queue: CUstream, count: c_uint, operations: *mut CUstreamBatchMemOpParams, flags: c_uint) = cuStreamBatchMemOp @ 11070 => memory_ops::batch;
    fn cuEventCreate(handle: Option<&mut CUevent>, flags: c_uint) = cuEventCreate @ 2000 => event::create;
    fn cuEventDestroy_v2(handle: CUevent) = cuEventDestroy @ 4000 => event::destroy;
    fn cuEventRecord(handle: CUevent, queue: CUstream) = cuEventRecord @ 2000 => event::record;
    fn cuEventSynchronize(handle: CUevent) = cuEventSynchronize @ 2000 => event::synchronize;
    fn cuEventQuery(handle: CUevent) = cuEventQuery @ 2000 => event::query;
    fn cuEventElapsedTime(milliseconds: Option<&mut f32>, start: CUevent, end: CUevent) = cuEventElapsedTime @ 2000 => event::elapsed_time;
    fn cuEventElapsedTime_v2(milliseconds: Option<&mut f32>, start: CUevent, end: CUevent) = cuEventElapsedTime @ 12080 => event::elapsed_time;

    unsupported {
        cuLaunchKernel = cuLaunchKernel @ 4000;
        cuLaunchKernelEx = cuLaunchKernelEx @ 11060;
        cuLaunchCooperativeKernel = cuLaunchCooperativeKernel @ 9000;
        cuModuleLoadData = cuModuleLoadData @ 2000;
        cuMemAllocManaged = cuMemAllocManaged @ 6000;
        cuStreamBeginCapture_v2 = cuStreamBeginCapture @ 10010;
        cuLinkCreate_v2 = cuLinkCreate @ 6050;
        cuLinkAddFile_v2 = cuLinkAddFile @ 6050;
        cuLinkAddData_v2 = cuLinkAddData @ 6050;
        cuLinkComplete = cuLinkComplete @ 5050;
        cuLinkDestroy = cuLinkDestroy @ 5050;
        cuModuleGetFunction = cuModuleGetFunction @ 2000;
        cuModuleUnload = cuModuleUnload @ 2000;
        cuLibraryLoadData = cuLibraryLoadData @ 12000;
        cuLibraryGetKernel = cuLibraryGetKernel @ 12000;
        cuLibraryUnload = cuLibraryUnload @ 12000;
        cuFuncSetAttribute = cuFuncSetAttribute @ 9000;
        cuKernelSetAttribute = cuKernelSetAttribute @ 12000;
        cuOccupancyMaxActiveClusters = cuOccupancyMaxActiveClusters @ 11070;
        cuTensorMapEncodeTiled = cuTensorMapEncodeTiled @ 12000;
        cuStreamWaitValue32_v2 = cuStreamWaitValue32 @ 11070;
        cuStreamWaitValue64_v2 = cuStreamWaitValue64 @ 11070;
        cuMulticastAddDevice = cuMulticastAddDevice @ 12010;
        cuMulticastBindAddr = cuMulticastBindAddr @ 12010;
        cuMulticastBindMem = cuMulticastBindMem @ 12010;
        cuMulticastCreate = cuMulticastCreate @ 12010;
        cuMulticastGetGranularity = cuMulticastGetGranularity @ 12010;
        cuMulticastUnbind = cuMulticastUnbind @ 12010;
        cuModuleGetGlobal_v2 = cuModuleGetGlobal @ 3020;
        cuLibraryGetGlobal = cuLibraryGetGlobal @ 12000;
        cuFlushGPUDirectRDMAWrites = cuFlushGPUDirectRDMAWrites @ 11030;
        cuStreamGetCtx_v2 = cuStreamGetCtx @ 12050;
        cuLaunchHostFunc_v2 = cuLaunchHostFunc @ 13010;
        cuIpcGetEventHandle = cuIpcGetEventHandle @ 4010;
        cuIpcOpenEventHandle = cuIpcOpenEventHandle @ 4010;
        cuGetExportTable = cuGetExportTable @ 3000;
    }
}
