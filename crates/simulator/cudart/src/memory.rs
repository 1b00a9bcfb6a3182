//! The calls on memory whose arguments differ from the driver's.

use std::ffi::{c_int, c_uint, c_void};
use std::ptr;

use gpushim_sim_control::{Out, Outcome};
use gpushim_sys::cuda::*;
use gpushim_sys::cudart::*;

use crate::driver;
use crate::errors::required;

/// Unlike the driver, the runtime gives a null pointer for an allocation that `is_empty`.
fn allocate_with(
    address: Out<*mut c_void>,
    is_empty: bool,
    call: impl FnOnce(*mut CUdeviceptr) -> Outcome,
) -> Outcome {
    let address = required(address)?;
    if is_empty {
        *address = ptr::null_mut();
        return Ok(());
    }
    call(ptr::from_mut(address).cast())
}

pub fn allocate(address: Out<*mut c_void>, size: usize) -> Outcome {
    // SAFETY: the call writes its result.
    allocate_with(address, size == 0, |address| unsafe { driver::cuMemAlloc_v2(address, size) })
}

pub fn allocate_managed(address: Out<*mut c_void>, size: usize, flags: c_uint) -> Outcome {
    // SAFETY: the call writes its result.
    allocate_with(address, size == 0, |address| unsafe { driver::cuMemAllocManaged(address, size, flags) })
}

pub fn allocate_rows(address: Out<*mut c_void>, pitch: Out<usize>, width: usize, height: usize) -> Outcome {
    let pitch = required(pitch)?;
    *pitch = 0;
    // SAFETY: the call writes its results.
    let call = |address| unsafe { driver::cuMemAllocPitch_v2(address, pitch, width, height, 4) };
    allocate_with(address, width == 0 || height == 0, call)
}

driver::with_casts! {
    fn free(address: *mut c_void) => cuMemFree_v2;
    fn allocate_async(address: *mut *mut c_void, size: usize, stream: CUstream) => cuMemAllocAsync;
    fn allocate_from(address: *mut *mut c_void, size: usize, pool: CUmemoryPool, stream: CUstream) => cuMemAllocFromPoolAsync;
    fn free_async(address: *mut c_void, stream: CUstream) => cuMemFreeAsync;
    fn create_pool(pool: *mut CUmemoryPool, properties: *const cudaMemPoolProps) => cuMemPoolCreate;
    fn pool_access(flags: *mut cudaMemAccessFlags, pool: CUmemoryPool, location: *mut cudaMemLocation) => cuMemPoolGetAccess;
    fn set_pool_access(pool: CUmemoryPool, grants: *const cudaMemAccessDesc, count: usize) => cuMemPoolSetAccess;
    fn attach(stream: CUstream, address: *mut c_void, size: usize, flags: c_uint) => cuStreamAttachMemAsync;
    fn device_pointer(alias: *mut *mut c_void, address: *mut c_void, flags: c_uint) => cuMemHostGetDevicePointer_v2;
    fn export(handle: *mut cudaIpcMemHandle_t, address: *mut c_void) => cuIpcGetMemHandle;
    fn close(address: *mut c_void) => cuIpcCloseMemHandle;
}

const _: () = assert!(size_of::<cudaMemPoolProps>() == size_of::<CUmemPoolProps>());
const _: () = assert!(size_of::<cudaMemAccessDesc>() == size_of::<CUmemAccessDesc>());

pub unsafe fn open(address: *mut *mut c_void, handle: cudaIpcMemHandle_t, flags: c_uint) -> Outcome {
    // SAFETY: see the crate's documentation.
    unsafe {
        driver::cuIpcOpenMemHandle_v2(address.cast(), CUipcMemHandle { reserved: handle.reserved }, flags)
    }
}

pub unsafe fn attributes(found: *mut cudaPointerAttributes, address: *const c_void) -> Outcome {
    // SAFETY: the caller has room for the fields of CUDA 12, to which later releases only add.
    let found = unsafe { found.cast::<cudaPointerAttributes_v12>().as_mut() };
    let (found, mut is_managed): (_, c_int) = (required(found)?, 0);
    let (mut names, mut fields): (Vec<_>, Vec<*mut c_void>) = [
        (CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (&raw mut found.r#type).cast::<c_void>()),
        (CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, (&raw mut found.device).cast()),
        (CU_POINTER_ATTRIBUTE_DEVICE_POINTER, (&raw mut found.devicePointer).cast()),
        (CU_POINTER_ATTRIBUTE_HOST_POINTER, (&raw mut found.hostPointer).cast()),
        (CU_POINTER_ATTRIBUTE_IS_MANAGED, (&raw mut is_managed).cast()),
    ]
    .into_iter()
    .unzip();
    // SAFETY: each field has its attribute's type.
    unsafe {
        driver::cuPointerGetAttributes(
            names.len() as c_uint,
            names.as_mut_ptr(),
            fields.as_mut_ptr(),
            address as _,
        )
    }?;
    if is_managed != 0 {
        found.r#type = cudaMemoryTypeManaged;
    }
    Ok(())
}
