//! The stream-ordered forms. Each waits for the stream, reads its arguments, and transfers.
//!
//! Blocking keeps the order without making the stream wait for a thread of ours, which deadlocks
//! when the stream shares a hardware queue with the one that our copies use.

use std::ffi::{c_uint, c_void};

use gpushim_sys::cuda::*;
use gpushim_sys::cufile::*;

use crate::files::{self, Request};
use crate::{shim, status, valid};

/// The `CU_FILE_STREAM_*` bits. They promise things that make no difference here.
const KNOWN_FLAGS: c_uint = 0xf;

/// Whether the stream could be waited for, which one that is being captured cannot.
///
/// # Safety
/// The stream is valid.
unsafe fn wait_for(stream: CUstream) -> Result<bool, CUresult> {
    type IsCapturing = unsafe extern "C" fn(CUstream, &mut CUstreamCaptureStatus) -> CUresult;
    type Synchronize = unsafe extern "C" fn(CUstream) -> CUresult;
    let mut capture = CU_STREAM_CAPTURE_STATUS_NONE;
    // SAFETY: these are the functions' types, and the caller vouches for the stream.
    unsafe {
        let functions = shim::driver_function::<IsCapturing>(c"cuStreamIsCapturing", 10000)
            .zip(shim::driver_function::<Synchronize>(c"cuStreamSynchronize", 2000));
        let (is_capturing, synchronize) = functions.ok_or(CUDA_ERROR_SHARED_OBJECT_INIT_FAILED)?;
        match is_capturing(stream, &mut capture) {
            // A thread with no context has no default stream to wait for.
            CUDA_ERROR_INVALID_CONTEXT if stream.is_null() => Ok(true),
            CUDA_SUCCESS if capture != CU_STREAM_CAPTURE_STATUS_NONE => Ok(false),
            CUDA_SUCCESS => match synchronize(stream) {
                CUDA_SUCCESS => Ok(true),
                code => Err(code),
            },
            code => Err(code),
        }
    }
}

macro_rules! ordered {
    ($($opcode:ident: $name:ident;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(handle: CUfileHandle_t, base: *mut c_void, size: *mut usize, file_offset: *mut i64, memory_offset: *mut i64, moved: *mut isize, stream: CUstream) -> CUfileError_t {
            let mut cu_err = CUDA_SUCCESS;
            let outcome = status(|| {
                valid(!(size.is_null() || file_offset.is_null() || memory_offset.is_null() || moved.is_null()))?;
                let request = Request { opcode: $opcode, handle: handle as shim::File, base: base as usize, size: 0, file_offset: 0, memory_offset: 0 };
                request.check()?;
                // SAFETY: cuFile's contract. The stream's earlier work may write the arguments, so they are read after it.
                unsafe {
                    let waited = wait_for(stream).inspect_err(|&code| cu_err = code).or(Err(CU_FILE_CUDA_DRIVER_ERROR))?;
                    waited.then_some(()).ok_or(CU_FILE_ASYNC_NOT_SUPPORTED)?;
                    let request = Request { size: *size, file_offset: *file_offset, memory_offset: *memory_offset, ..request };
                    *moved = files::count(|| request.run(stream));
                }
                Ok(())
            });
            CUfileError_t { cu_err, ..outcome }
        }
    )*};
}

ordered! {
    CUFILE_READ: cuFileReadAsync;
    CUFILE_WRITE: cuFileWriteAsync;
}

#[unsafe(no_mangle)]
extern "C" fn cuFileStreamRegister(_stream: CUstream, flags: c_uint) -> CUfileError_t {
    status(|| valid(flags & !KNOWN_FLAGS == 0))
}

#[unsafe(no_mangle)]
extern "C" fn cuFileStreamDeregister(_stream: CUstream) -> CUfileError_t {
    status(|| Ok(()))
}
