//! The driver functions that the runtime calls.

use std::ffi::{CStr, c_char, c_int, c_uchar, c_uint, c_void};
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};

use gpushim_sys::cuda::*;
use gpushim_sys::cudart::*;

use crate::Outcome;

/// Threads that race here all find the same address.
fn bind(symbol: &CStr, known: &AtomicPtr<c_void>) -> Outcome<NonNull<c_void>> {
    if known.load(Ordering::Acquire).is_null() {
        // SAFETY: both names are C strings, and the driver is never closed.
        let address = unsafe {
            let driver = NonNull::new(libc::dlopen(c"libcuda.so.1".as_ptr(), libc::RTLD_NOW));
            libc::dlsym(driver.ok_or(cudaErrorInsufficientDriver)?.as_ptr(), symbol.as_ptr())
        };
        known.store(address, Ordering::Release);
    }
    NonNull::new(known.load(Ordering::Acquire)).ok_or(cudaErrorCallRequiresNewerDriver)
}

/// A line reads `safe fn symbol(parameters) = name @ version;`, or starts with `unsafe` if it takes raw
/// pointers. The name and version are for `tests/vendor_abi.rs`.
macro_rules! imports {
    ($($safety:ident fn $symbol:ident($($parameter:ident: $type:ty),*) = $name:ident @ $version:literal;)*) => {
        $(imports!(@one $safety $symbol($($parameter: $type),*));)*
    };
    (@one safe $($rest:tt)*) => { imports!(@define [] $($rest)*); };
    (@one unsafe $($rest:tt)*) => { imports!(@define [unsafe] $($rest)*); };
    (@define [$($unsafe:tt)?] $symbol:ident($($parameter:ident: $type:ty),*)) => {
        #[allow(non_snake_case)]
        pub $($unsafe)? fn $symbol($($parameter: $type),*) -> Outcome {
            static KNOWN: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
            let symbol = CStr::from_bytes_until_nul(concat!(stringify!($symbol), "\0").as_bytes()).unwrap_or_default();
            // SAFETY: this is the function's type, and our caller vouches for any raw pointers.
            let code = unsafe {
                std::mem::transmute::<NonNull<c_void>, unsafe extern "C" fn($($type),*) -> CUresult>(bind(symbol, &KNOWN)?)($($parameter),*)
            };
            if code == CUDA_SUCCESS { Ok(()) } else { Err(code) }
        }
    };
}

// The simulator checks every handle and device address, so passing one is safe.
imports! {
    safe fn cuInit(flags: c_uint) = cuInit @ 2000;
    safe fn cuDriverGetVersion(version: Option<&mut c_int>) = cuDriverGetVersion @ 2020;
    unsafe fn cuGetProcAddress_v2(name: *const c_char, address: Option<&mut *mut c_void>, version: c_int, flags: u64, status: Option<&mut CUdriverProcAddressQueryResult>) = cuGetProcAddress @ 12000;
    safe fn cuDeviceGetCount(count: Option<&mut c_int>) = cuDeviceGetCount @ 2000;
    safe fn cuDeviceGetAttribute(value: Option<&mut c_int>, attribute: CUdevice_attribute, device: CUdevice) = cuDeviceGetAttribute @ 2000;
    unsafe fn cuDeviceGetPCIBusId(id: *mut c_char, capacity: c_int, device: CUdevice) = cuDeviceGetPCIBusId @ 4010;
    safe fn cuDeviceCanAccessPeer(answer: Option<&mut c_int>, from: CUdevice, to: CUdevice) = cuDeviceCanAccessPeer @ 4000;
    safe fn cuDevicePrimaryCtxRetain(context: &mut CUcontext, device: CUdevice) = cuDevicePrimaryCtxRetain @ 7000;
    safe fn cuDevicePrimaryCtxGetState(device: CUdevice, flags: &mut c_uint, active: &mut c_int) = cuDevicePrimaryCtxGetState @ 7000;
    safe fn cuDevicePrimaryCtxReset_v2(device: CUdevice) = cuDevicePrimaryCtxReset @ 11000;
    safe fn cuCtxGetCurrent(context: &mut CUcontext) = cuCtxGetCurrent @ 4000;
    safe fn cuCtxSetCurrent(context: CUcontext) = cuCtxSetCurrent @ 4000;
    safe fn cuCtxGetDevice(device: &mut CUdevice) = cuCtxGetDevice @ 2000;
    safe fn cuCtxSynchronize() = cuCtxSynchronize @ 2000;
    safe fn cuCtxEnablePeerAccess(peer: CUcontext, flags: c_uint) = cuCtxEnablePeerAccess @ 4000;
    safe fn cuCtxDisablePeerAccess(peer: CUcontext) = cuCtxDisablePeerAccess @ 4000;

    safe fn cuMemAlloc_v2(address: &mut CUdeviceptr, size: usize) = cuMemAlloc @ 3020;
    safe fn cuMemFree_v2(address: CUdeviceptr) = cuMemFree @ 3020;
    safe fn cuMemGetInfo_v2(free: Option<&mut usize>, total: Option<&mut usize>) = cuMemGetInfo @ 3020;
    safe fn cuMemAllocHost_v2(address: Option<&mut *mut c_void>, size: usize) = cuMemAllocHost @ 3020;
    safe fn cuMemHostAlloc(address: Option<&mut *mut c_void>, size: usize, flags: c_uint) = cuMemHostAlloc @ 2020;
    unsafe fn cuMemFreeHost(address: *mut c_void) = cuMemFreeHost @ 2000;
    unsafe fn cuMemHostRegister_v2(address: *mut c_void, size: usize, flags: c_uint) = cuMemHostRegister @ 6050;
    safe fn cuMemHostUnregister(address: *mut c_void) = cuMemHostUnregister @ 4000;
    safe fn cuMemHostGetDevicePointer_v2(alias: &mut CUdeviceptr, address: *mut c_void, flags: c_uint) = cuMemHostGetDevicePointer @ 3020;
    unsafe fn cuPointerGetAttributes(count: c_uint, names: *mut CUpointer_attribute, values: *mut *mut c_void, address: CUdeviceptr) = cuPointerGetAttributes @ 7000;
    safe fn cuIpcGetMemHandle(handle: &mut CUipcMemHandle, address: CUdeviceptr) = cuIpcGetMemHandle @ 4010;
    safe fn cuIpcOpenMemHandle_v2(address: &mut CUdeviceptr, handle: CUipcMemHandle, flags: c_uint) = cuIpcOpenMemHandle @ 11000;
    safe fn cuIpcCloseMemHandle(address: CUdeviceptr) = cuIpcCloseMemHandle @ 4010;

    unsafe fn cuMemcpy(destination: CUdeviceptr, source: CUdeviceptr, size: usize) = cuMemcpy @ 4000;
    unsafe fn cuMemcpyHtoD_v2(destination: CUdeviceptr, source: *const c_void, size: usize) = cuMemcpyHtoD @ 3020;
    unsafe fn cuMemcpyDtoH_v2(destination: *mut c_void, source: CUdeviceptr, size: usize) = cuMemcpyDtoH @ 3020;
    unsafe fn cuMemcpyDtoD_v2(destination: CUdeviceptr, source: CUdeviceptr, size: usize) = cuMemcpyDtoD @ 3020;
    unsafe fn cuMemcpyAsync(destination: CUdeviceptr, source: CUdeviceptr, size: usize, stream: CUstream) = cuMemcpyAsync @ 4000;
    unsafe fn cuMemcpyHtoDAsync_v2(destination: CUdeviceptr, source: *const c_void, size: usize, stream: CUstream) = cuMemcpyHtoDAsync @ 3020;
    unsafe fn cuMemcpyDtoHAsync_v2(destination: *mut c_void, source: CUdeviceptr, size: usize, stream: CUstream) = cuMemcpyDtoHAsync @ 3020;
    unsafe fn cuMemcpyDtoDAsync_v2(destination: CUdeviceptr, source: CUdeviceptr, size: usize, stream: CUstream) = cuMemcpyDtoDAsync @ 3020;
    unsafe fn cuMemsetD8_v2(destination: CUdeviceptr, value: c_uchar, size: usize) = cuMemsetD8 @ 3020;
    unsafe fn cuMemsetD8Async(destination: CUdeviceptr, value: c_uchar, size: usize, stream: CUstream) = cuMemsetD8Async @ 3020;

    safe fn cuStreamCreate(stream: Option<&mut CUstream>, flags: c_uint) = cuStreamCreate @ 2000;
    safe fn cuStreamCreateWithPriority(stream: Option<&mut CUstream>, flags: c_uint, priority: c_int) = cuStreamCreateWithPriority @ 5050;
    safe fn cuStreamDestroy_v2(stream: CUstream) = cuStreamDestroy @ 4000;
    safe fn cuStreamSynchronize(stream: CUstream) = cuStreamSynchronize @ 2000;
    safe fn cuStreamQuery(stream: CUstream) = cuStreamQuery @ 2000;
    safe fn cuStreamWaitEvent(stream: CUstream, event: CUevent, flags: c_uint) = cuStreamWaitEvent @ 3020;
    unsafe fn cuLaunchHostFunc(stream: CUstream, function: CUhostFn, user_data: *mut c_void) = cuLaunchHostFunc @ 10000;
    safe fn cuEventCreate(event: Option<&mut CUevent>, flags: c_uint) = cuEventCreate @ 2000;
    safe fn cuEventDestroy_v2(event: CUevent) = cuEventDestroy @ 4000;
    safe fn cuEventRecord(event: CUevent, stream: CUstream) = cuEventRecord @ 2000;
    safe fn cuEventSynchronize(event: CUevent) = cuEventSynchronize @ 2000;
    safe fn cuEventQuery(event: CUevent) = cuEventQuery @ 2000;
    safe fn cuEventElapsedTime(milliseconds: Option<&mut f32>, start: CUevent, end: CUevent) = cuEventElapsedTime @ 2000;
}
