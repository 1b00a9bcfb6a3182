//! The functions and variables of `cudawrap.h`.

use std::ffi::{c_int, c_uint, c_void};

use gpushim_sys::cuda::{CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, CUstream_st};
use log::Level;

use super::{SUCCESS, SYSTEM_ERROR, UNHANDLED_CUDA_ERROR, pfn};
use crate::abi::arguments::output;
use crate::abi::boundary::guard;
use gpushim_core::bail;
use gpushim_core::upstream::nccl;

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

struct Exported;

impl nccl::Variables for Exported {
    fn set_launch_blocking(&self, is_on: bool) {
        // SAFETY: NCCL reads the variable only after ncclCudaLibraryInit has returned.
        unsafe { ncclCudaLaunchBlocking = is_on };
    }

    fn set_functions(&self, addresses: &[*mut c_void]) {
        pfn::fill(addresses);
    }

    fn handle_types(&self) -> c_uint {
        // SAFETY: NCCL changes the variable only while it sets a communicator up, after ncclCuMemHostEnable.
        unsafe { ncclCuMemHandleType }
    }
}

/// Initialises the driver and sets the `pfn_*` variables, once. Returns 0, or 2 at every call. Thread-safe:
/// other callers wait for the first. Read the variables only after it has returned.
#[unsafe(no_mangle)]
pub extern "C" fn ncclCudaLibraryInit() -> c_int {
    initialise(nccl::Header::Ours)
}

pub(super) fn initialise_for_nccl() -> c_int {
    initialise(nccl::Header::Nccls)
}

fn initialise(header: nccl::Header) -> c_int {
    guard("ncclCudaLibraryInit", Level::Error, || nccl::initialise(&Exported, header))
        .map_or(SYSTEM_ERROR, |()| SUCCESS)
}

/// Returns non-zero if device memory should come from `cuMemCreate`, by `NCCL_CUMEM_ENABLE` or by probe.
/// The probe is made by `ncclCudaLibraryInit`. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn ncclCuMemEnable() -> c_int {
    guard("ncclCuMemEnable", Level::Info, nccl::cumem).unwrap_or(0)
}

/// Returns non-zero if host memory should come from `cuMemCreate`, by `NCCL_CUMEM_HOST_ENABLE` and by
/// trial. From NCCL 2.32 the answer is 0 or 1, and is for the thread's device.
/// Thread-safe, unless the host is writing `ncclCuMemHandleType`.
#[unsafe(no_mangle)]
pub extern "C" fn ncclCuMemHostEnable() -> c_int {
    guard("ncclCuMemHostEnable", Level::Info, || nccl::cumem_host(&Exported)).unwrap_or(0)
}

/// Stores whether `ncclCuMemEnable()` is on and device `cudaDev` can use such memory for GPUDirect RDMA.
/// Returns 0, or 1 with false stored. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ncclCuMemGdrSupport(cudaDev: c_int, support: *mut bool) -> c_int {
    let outcome = guard("ncclCuMemGdrSupport", Level::Error, || {
        // SAFETY: the header's rule for pointers.
        let support = unsafe { output(support, "support", false) }?;
        nccl::cumem_suits_rdma(cudaDev).map(|answer| *support = answer)
    });
    outcome.map_or(UNHANDLED_CUDA_ERROR, |()| SUCCESS)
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
        if batchParams.is_null() && numOps > 0 {
            bail!(InvalidArgument, "`batchParams` is NULL");
        }
        // SAFETY: the caller's array has `numOps` entries, and its stream is valid.
        unsafe { nccl::queue_memory_operations(stream, batchParams.cast(), numOps as usize) }
    });
    outcome.map_or(UNHANDLED_CUDA_ERROR, |()| SUCCESS)
}
