//! Copies and fills.

#![allow(non_upper_case_globals)]

use std::ffi::{c_int, c_void};
use std::ptr;

use gpushim_sim_control::Outcome;
use gpushim_sys::cuda::*;
use gpushim_sys::cudart::*;

use crate::devices::primary;
use crate::driver;

/// Defines the blocking or the asynchronous forms, which end in these driver functions.
macro_rules! transfers {
    (
        $($stream:ident)?;
        $copy:ident => $any:ident, $up:ident, $down:ident, $within:ident;
        $copy_rows:ident => $driver_copy_rows:ident;
        $copy_to_peer:ident => $driver_copy_to_peer:ident;
        $fill:ident => $driver_fill:ident;
        $fill_rows:ident => $driver_fill_rows:ident;
    ) => {
        pub unsafe fn $copy(to: *mut c_void, from: *const c_void, size: usize, kind: cudaMemcpyKind $(, $stream: CUstream)?) -> Outcome {
            // SAFETY: see the crate's documentation.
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

        #[allow(clippy::too_many_arguments)]
        pub unsafe fn $copy_rows(
            to: *mut c_void, to_pitch: usize, from: *const c_void, from_pitch: usize,
            width: usize, height: usize, kind: cudaMemcpyKind $(, $stream: CUstream)?
        ) -> Outcome {
            let rows = describe_rows((to, to_pitch), (from, from_pitch), width, height, kind)?;
            // SAFETY: see the crate's documentation.
            unsafe { driver::$driver_copy_rows(&rows $(, $stream)?) }
        }

        pub unsafe fn $copy_to_peer(
            to: *mut c_void, to_device: c_int, from: *const c_void, from_device: c_int, size: usize $(, $stream: CUstream)?
        ) -> Outcome {
            let (there, here) = (primary(to_device)?, primary(from_device)?);
            // SAFETY: see the crate's documentation.
            unsafe { driver::$driver_copy_to_peer(to as _, there, from as _, here, size $(, $stream)?) }
        }

        pub unsafe fn $fill(to: *mut c_void, value: c_int, size: usize $(, $stream: CUstream)?) -> Outcome {
            // SAFETY: see the crate's documentation.
            unsafe { driver::$driver_fill(to as _, value as u8, size $(, $stream)?) }
        }

        pub unsafe fn $fill_rows(
            to: *mut c_void, pitch: usize, value: c_int, width: usize, height: usize $(, $stream: CUstream)?
        ) -> Outcome {
            // SAFETY: see the crate's documentation.
            unsafe { driver::$driver_fill_rows(to as _, pitch, value as u8, width, height $(, $stream)?) }
        }
    };
}

transfers! {
    ;
    copy => cuMemcpy, cuMemcpyHtoD_v2, cuMemcpyDtoH_v2, cuMemcpyDtoD_v2;
    copy_rows => cuMemcpy2DUnaligned_v2;
    copy_to_peer => cuMemcpyPeer;
    fill => cuMemsetD8_v2;
    fill_rows => cuMemsetD2D8_v2;
}

transfers! {
    stream;
    copy_async => cuMemcpyAsync, cuMemcpyHtoDAsync_v2, cuMemcpyDtoHAsync_v2, cuMemcpyDtoDAsync_v2;
    copy_rows_async => cuMemcpy2DAsync_v2;
    copy_to_peer_async => cuMemcpyPeerAsync;
    fill_async => cuMemsetD8Async;
    fill_rows_async => cuMemsetD2D8Async;
}

fn describe_rows(
    (to, to_pitch): (*mut c_void, usize),
    (from, from_pitch): (*const c_void, usize),
    width: usize,
    height: usize,
    kind: cudaMemcpyKind,
) -> Outcome<CUDA_MEMCPY2D> {
    let (to_type, from_type) = match kind {
        cudaMemcpyHostToHost | cudaMemcpyDefault => (CU_MEMORYTYPE_UNIFIED, CU_MEMORYTYPE_UNIFIED),
        cudaMemcpyHostToDevice => (CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_UNIFIED),
        cudaMemcpyDeviceToHost => (CU_MEMORYTYPE_UNIFIED, CU_MEMORYTYPE_DEVICE),
        cudaMemcpyDeviceToDevice => (CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_DEVICE),
        _ => return Err(cudaErrorInvalidMemcpyDirection),
    };
    if height > 0 && width > to_pitch.min(from_pitch) {
        return Err(cudaErrorInvalidPitchValue);
    }
    Ok(CUDA_MEMCPY2D {
        srcXInBytes: 0,
        srcY: 0,
        srcMemoryType: from_type,
        srcHost: ptr::null(),
        srcDevice: from as CUdeviceptr,
        srcArray: ptr::null_mut(),
        srcPitch: from_pitch,
        dstXInBytes: 0,
        dstY: 0,
        dstMemoryType: to_type,
        dstHost: ptr::null_mut(),
        dstDevice: to as CUdeviceptr,
        dstArray: ptr::null_mut(),
        dstPitch: to_pitch,
        WidthInBytes: width,
        Height: height,
    })
}
