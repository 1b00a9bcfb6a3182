//! The functions and variables of `cudawrap.h`.

use std::ffi::{c_int, c_uint, c_void};

use gpushim_sys::cuda::{CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, CUstream_st, CUstreamBatchMemOpParams};
use log::Level;

use super::{SUCCESS, SYSTEM_ERROR, UNHANDLED_CUDA_ERROR, features};
use crate::abi::boundary::guard;
use gpushim_core::error::bail;
use gpushim_core::vendor::cuda;

/// The most operations that the driver takes in one batch.
const BATCH_LIMIT: usize = 255;

/// The host's cache of the driver's version; -1 until the host writes it. The host must order its own
/// accesses.
#[unsafe(no_mangle)]
pub static mut ncclCudaDriverVersionCache: c_int = -1;

/// Whether `CUDA_LAUNCH_BLOCKING` is on; set by `ncclCudaLibraryInit`.
#[unsafe(no_mangle)]
pub static mut ncclCudaLaunchBlocking: bool = false;

/// The `CUmemAllocationHandleType` for shared memory; 1 (a file descriptor) until the host writes it. The
/// host must order its own accesses.
#[unsafe(no_mangle)]
pub static mut ncclCuMemHandleType: c_uint = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

/// Initialises the driver and sets the `pfn_*` variables, once. Returns 0, or 2 at every call. Thread-safe:
/// other callers wait for the first. Read the variables only after it has returned.
#[unsafe(no_mangle)]
pub extern "C" fn ncclCudaLibraryInit() -> c_int {
    guard("ncclCudaLibraryInit", Level::Error, features::initialise).map_or(SYSTEM_ERROR, |()| SUCCESS)
}

/// Returns non-zero if device memory should come from `cuMemCreate`, by `NCCL_CUMEM_ENABLE` or by probe.
/// The probe is made by `ncclCudaLibraryInit`. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn ncclCuMemEnable() -> c_int {
    guard("ncclCuMemEnable", Level::Info, features::cumem).unwrap_or(0)
}

/// Returns non-zero if host memory should come from `cuMemCreate`, by `NCCL_CUMEM_HOST_ENABLE` and by
/// trial. Thread-safe, unless the host is writing `ncclCuMemHandleType`.
#[unsafe(no_mangle)]
pub extern "C" fn ncclCuMemHostEnable() -> c_int {
    guard("ncclCuMemHostEnable", Level::Info, features::cumem_host).unwrap_or(0)
}

/// Queues any number of `CUstreamBatchMemOpParams` on `stream`. Returns 0, or 1 at the first failure. The
/// caller keeps the array. Thread-safe, but another thread's work may come between batches of 255.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ncclCuStreamBatchMemOp(
    stream: *mut CUstream_st,
    numOps: c_uint,
    batchParams: *mut c_void,
) -> c_int {
    let outcome = guard("ncclCuStreamBatchMemOp", Level::Error, || {
        let (operations, count) = (batchParams.cast::<CUstreamBatchMemOpParams>(), numOps as usize);
        if operations.is_null() && count > 0 {
            bail!(InvalidArgument, "`batchParams` is NULL");
        }
        for first in (0..count).step_by(BATCH_LIMIT) {
            // SAFETY: the caller's array has `count` entries, and its stream is valid.
            unsafe {
                cuda::cuStreamBatchMemOp(
                    stream,
                    BATCH_LIMIT.min(count - first) as c_uint,
                    operations.add(first),
                    0,
                )
            }?;
        }
        Ok(())
    });
    outcome.map_or(UNHANDLED_CUDA_ERROR, |()| SUCCESS)
}
