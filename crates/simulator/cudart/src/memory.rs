//! The calls on memory whose arguments differ from the driver's.

use std::ffi::{c_int, c_uint, c_void};

use gpushim_sys::cuda::*;
use gpushim_sys::cudart::*;

use crate::{Outcome, driver, required};

/// Stores the address that a driver call gives.
fn store(variable: Option<&mut *mut c_void>, call: impl FnOnce(&mut CUdeviceptr) -> Outcome) -> Outcome {
    let (variable, mut address) = (required(variable)?, 0);
    call(&mut address).map(|()| *variable = address as *mut c_void)
}

pub fn allocate(address: Option<&mut *mut c_void>, size: usize) -> Outcome {
    store(address, |address| if size == 0 { Ok(()) } else { driver::cuMemAlloc_v2(address, size) })
}

pub fn free(address: *mut c_void) -> Outcome {
    driver::cuMemFree_v2(address as CUdeviceptr)
}

pub fn device_pointer(alias: Option<&mut *mut c_void>, address: *mut c_void, flags: c_uint) -> Outcome {
    store(alias, |alias| driver::cuMemHostGetDevicePointer_v2(alias, address, flags))
}

pub fn attributes(found: Option<&mut cudaPointerAttributes>, address: *const c_void) -> Outcome {
    let found = required(found)?;
    let mut names = [
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
        CU_POINTER_ATTRIBUTE_HOST_POINTER,
    ];
    let mut fields: [*mut c_void; 4] = [
        (&raw mut found.r#type).cast(),
        (&raw mut found.device).cast(),
        (&raw mut found.devicePointer).cast(),
        (&raw mut found.hostPointer).cast(),
    ];
    // SAFETY: each field has its attribute's type.
    unsafe {
        driver::cuPointerGetAttributes(4, names.as_mut_ptr(), fields.as_mut_ptr(), address as CUdeviceptr)
    }
}

pub fn export(handle: Option<&mut cudaIpcMemHandle_t>, address: *mut c_void) -> Outcome {
    let (handle, mut exported) = (required(handle)?, CUipcMemHandle { reserved: [0; 64] });
    driver::cuIpcGetMemHandle(&mut exported, address as CUdeviceptr)
        .map(|()| handle.reserved = exported.reserved)
}

pub fn open(address: Option<&mut *mut c_void>, handle: cudaIpcMemHandle_t, flags: c_uint) -> Outcome {
    store(address, |address| {
        driver::cuIpcOpenMemHandle_v2(address, CUipcMemHandle { reserved: handle.reserved }, flags)
    })
}

pub fn close(address: *mut c_void) -> Outcome {
    driver::cuIpcCloseMemHandle(address as CUdeviceptr)
}

/// Defines a copy, and a fill, that end in these driver functions.
macro_rules! transfers {
    ($copy:ident, $fill:ident($($stream:ident)?): $any:ident, $up:ident, $down:ident, $within:ident, $set:ident) => {
        /// # Safety
        /// An end that CUDA does not know is valid host memory.
        pub unsafe fn $copy(to: *mut c_void, from: *const c_void, size: usize, kind: cudaMemcpyKind $(, $stream: CUstream)?) -> Outcome {
            // SAFETY: the caller's promise.
            #[allow(non_upper_case_globals)]
            unsafe {
                match kind {
                    _ if size == 0 => Ok(()),
                    cudaMemcpyHostToHost | cudaMemcpyDefault => driver::$any(to as _, from as _, size $(, $stream)?),
                    cudaMemcpyHostToDevice => driver::$up(to as _, from, size $(, $stream)?),
                    cudaMemcpyDeviceToHost => driver::$down(to, from as _, size $(, $stream)?),
                    cudaMemcpyDeviceToDevice => driver::$within(to as _, from as _, size $(, $stream)?),
                    _ => Err(cudaErrorInvalidMemcpyDirection),
                }
            }
        }

        /// # Safety
        /// If the memory is pinned, it is the caller's to overwrite.
        pub unsafe fn $fill(to: *mut c_void, value: c_int, size: usize $(, $stream: CUstream)?) -> Outcome {
            // SAFETY: the caller's promise.
            unsafe { driver::$set(to as _, value as u8, size $(, $stream)?) }
        }
    };
}

transfers!(copy, fill(): cuMemcpy, cuMemcpyHtoD_v2, cuMemcpyDtoH_v2, cuMemcpyDtoD_v2, cuMemsetD8_v2);
transfers!(copy_async, fill_async(stream): cuMemcpyAsync, cuMemcpyHtoDAsync_v2, cuMemcpyDtoHAsync_v2, cuMemcpyDtoDAsync_v2, cuMemsetD8Async);
