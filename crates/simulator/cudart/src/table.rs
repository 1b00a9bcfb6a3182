//! Every runtime function that is modelled. `tests/vendor_abi.rs` holds each line to NVIDIA's headers.

use std::ffi::{c_char, c_int, c_uint, c_ulonglong, c_void};

use gpushim_sys::cuda::*;
use gpushim_sys::cudart::*;

use crate::{devices, dispatch, driver, memory};

dispatch::runtime! {
    fn cudaDriverGetVersion(version: Option<&mut c_int>) = Nothing => driver::cuDriverGetVersion;
    fn cudaRuntimeGetVersion(version: Option<&mut c_int>) = Nothing => driver::cuDriverGetVersion;
    fn cudaGetDriverEntryPointByVersion(name: *const c_char, address: Option<&mut *mut c_void>, version: c_uint, flags: c_ulonglong, status: Option<&mut cudaDriverEntryPointQueryResult>) = Driver => devices::entry_point;

    fn cudaGetDeviceCount(count: Option<&mut c_int>) = Driver => driver::cuDeviceGetCount;
    fn cudaGetDevice(device: Option<&mut c_int>) = Driver => devices::get;
    fn cudaSetDevice(device: c_int) = Driver => devices::set;
    fn cudaDeviceGetAttribute(value: Option<&mut c_int>, attribute: cudaDeviceAttr, device: c_int) = Driver => driver::cuDeviceGetAttribute;
    fn cudaDeviceGetPCIBusId(id: *mut c_char, capacity: c_int, device: c_int) = Driver => driver::cuDeviceGetPCIBusId;
    fn cudaDeviceCanAccessPeer(answer: Option<&mut c_int>, from: c_int, to: c_int) = Driver => driver::cuDeviceCanAccessPeer;
    fn cudaDeviceEnablePeerAccess(peer: c_int, flags: c_uint) = Context => devices::enable_peer;
    fn cudaDeviceDisablePeerAccess(peer: c_int) = Context => devices::disable_peer;
    fn cudaDeviceSynchronize() = Context => driver::cuCtxSynchronize;
    fn cudaDeviceReset() = Driver => devices::reset;

    fn cudaMalloc(address: Option<&mut *mut c_void>, size: usize) = Context => memory::allocate;
    fn cudaFree(address: *mut c_void) = Context => memory::free;
    fn cudaMemGetInfo(free: Option<&mut usize>, total: Option<&mut usize>) = Context => driver::cuMemGetInfo_v2;
    fn cudaMallocHost(address: Option<&mut *mut c_void>, size: usize) = Context => driver::cuMemAllocHost_v2;
    fn cudaHostAlloc(address: Option<&mut *mut c_void>, size: usize, flags: c_uint) = Context => driver::cuMemHostAlloc;
    fn cudaFreeHost(address: *mut c_void) = Context => driver::cuMemFreeHost;
    fn cudaHostRegister(address: *mut c_void, size: usize, flags: c_uint) = Context => driver::cuMemHostRegister_v2;
    fn cudaHostUnregister(address: *mut c_void) = Context => driver::cuMemHostUnregister;
    fn cudaHostGetDevicePointer(alias: Option<&mut *mut c_void>, address: *mut c_void, flags: c_uint) = Context => memory::device_pointer;
    fn cudaPointerGetAttributes(found: Option<&mut cudaPointerAttributes>, address: *const c_void) = Context => memory::attributes;
    fn cudaIpcGetMemHandle(handle: Option<&mut cudaIpcMemHandle_t>, address: *mut c_void) = Context => memory::export;
    fn cudaIpcOpenMemHandle(address: Option<&mut *mut c_void>, handle: cudaIpcMemHandle_t, flags: c_uint) = Context => memory::open;
    fn cudaIpcCloseMemHandle(address: *mut c_void) = Context => memory::close;

    fn cudaMemcpy(destination: *mut c_void, source: *const c_void, size: usize, kind: cudaMemcpyKind) = Context => memory::copy;
    fn cudaMemcpyAsync(destination: *mut c_void, source: *const c_void, size: usize, kind: cudaMemcpyKind, stream: CUstream) = Context => memory::copy_async;
    fn cudaMemset(destination: *mut c_void, value: c_int, size: usize) = Context => memory::fill;
    fn cudaMemsetAsync(destination: *mut c_void, value: c_int, size: usize, stream: CUstream) = Context => memory::fill_async;

    fn cudaStreamCreate(stream: Option<&mut CUstream>) = Context => plain_stream;
    fn cudaStreamCreateWithFlags(stream: Option<&mut CUstream>, flags: c_uint) = Context => driver::cuStreamCreate;
    fn cudaStreamCreateWithPriority(stream: Option<&mut CUstream>, flags: c_uint, priority: c_int) = Context => driver::cuStreamCreateWithPriority;
    fn cudaStreamDestroy(stream: CUstream) = Context => driver::cuStreamDestroy_v2;
    fn cudaStreamSynchronize(stream: CUstream) = Context => driver::cuStreamSynchronize;
    fn cudaStreamQuery(stream: CUstream) = Context => driver::cuStreamQuery;
    fn cudaStreamWaitEvent(stream: CUstream, event: CUevent, flags: c_uint) = Context => driver::cuStreamWaitEvent;
    fn cudaLaunchHostFunc(stream: CUstream, function: CUhostFn, user_data: *mut c_void) = Context => driver::cuLaunchHostFunc;
    fn cudaEventCreate(event: Option<&mut CUevent>) = Context => plain_event;
    fn cudaEventCreateWithFlags(event: Option<&mut CUevent>, flags: c_uint) = Context => driver::cuEventCreate;
    fn cudaEventDestroy(event: CUevent) = Context => driver::cuEventDestroy_v2;
    fn cudaEventRecord(event: CUevent, stream: CUstream) = Context => driver::cuEventRecord;
    fn cudaEventSynchronize(event: CUevent) = Context => driver::cuEventSynchronize;
    fn cudaEventQuery(event: CUevent) = Context => driver::cuEventQuery;
    fn cudaEventElapsedTime(milliseconds: Option<&mut f32>, start: CUevent, end: CUevent) = Context => driver::cuEventElapsedTime;
}

fn plain_stream(stream: Option<&mut CUstream>) -> crate::Outcome {
    driver::cuStreamCreate(stream, 0)
}

fn plain_event(event: Option<&mut CUevent>) -> crate::Outcome {
    driver::cuEventCreate(event, 0)
}
