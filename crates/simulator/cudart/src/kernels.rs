//! Launches, and questions about kernels.
//!
//! The simulated driver never looks behind a kernel's handle, so the address of its host function serves as one.

use std::ffi::{c_int, c_uint, c_void};
use std::ptr;

use gpushim_sim_control::{Out, Outcome};
use gpushim_sys::cuda::*;
use gpushim_sys::cudart::*;

use crate::driver;
use crate::errors::required;

driver::with_casts! {
    fn set_attribute(kernel: *const c_void, attribute: cudaFuncAttribute, value: c_int) => cuFuncSetAttribute;
    fn set_cache(kernel: *const c_void, preference: cudaFuncCache) => cuFuncSetCacheConfig;
    fn occupancy(blocks: *mut c_int, kernel: *const c_void, threads: c_int, shared_bytes: usize)
        => cuOccupancyMaxActiveBlocksPerMultiprocessor;
    fn occupancy_with_flags(blocks: *mut c_int, kernel: *const c_void, threads: c_int, shared_bytes: usize, flags: c_uint)
        => cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags;
}

/// It writes only the fields that every CUDA 12 has.
pub fn attributes(found: Out<cudaFuncAttributes>, kernel: *const c_void) -> Outcome {
    let found = required(found)?;
    let get = |attribute| {
        let mut value = 0;
        // SAFETY: the call writes its result.
        unsafe { driver::cuFuncGetAttribute(&mut value, attribute, kernel.cast_mut().cast()) }.map(|()| value)
    };
    found.sharedSizeBytes = get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)? as usize;
    found.constSizeBytes = get(CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES)? as usize;
    found.localSizeBytes = get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)? as usize;
    for (field, attribute) in [
        (&mut found.maxThreadsPerBlock, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        (&mut found.numRegs, CU_FUNC_ATTRIBUTE_NUM_REGS),
        (&mut found.ptxVersion, CU_FUNC_ATTRIBUTE_PTX_VERSION),
        (&mut found.binaryVersion, CU_FUNC_ATTRIBUTE_BINARY_VERSION),
        (&mut found.cacheModeCA, CU_FUNC_ATTRIBUTE_CACHE_MODE_CA),
        (&mut found.maxDynamicSharedSizeBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES),
        (&mut found.preferredShmemCarveout, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT),
        (&mut found.clusterDimMustBeSet, CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET),
        (&mut found.requiredClusterWidth, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
        (&mut found.requiredClusterHeight, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
        (&mut found.requiredClusterDepth, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH),
        (&mut found.nonPortableClusterSizeAllowed, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED),
        (
            &mut found.clusterSchedulingPolicyPreference,
            CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
        ),
    ] {
        *field = get(attribute)?;
    }
    Ok(())
}

pub unsafe fn launch(
    kernel: *const c_void,
    grid: dim3,
    block: dim3,
    arguments: *mut *mut c_void,
    shared_bytes: usize,
    stream: CUstream,
) -> Outcome {
    let (kernel, shared_bytes) = (kernel.cast_mut().cast(), required(shared_bytes.try_into().ok())?);
    // SAFETY: see the crate's documentation.
    unsafe {
        driver::cuLaunchKernel(
            kernel,
            grid.x,
            grid.y,
            grid.z,
            block.x,
            block.y,
            block.z,
            shared_bytes,
            stream,
            arguments,
            ptr::null_mut(),
        )
    }
}

pub unsafe fn launch_with_configuration(
    configuration: Option<&cudaLaunchConfig_t>,
    kernel: *const c_void,
    arguments: *mut *mut c_void,
) -> Outcome {
    let &cudaLaunchConfig_t { gridDim, blockDim, dynamicSmemBytes, stream, .. } = required(configuration)?;
    // SAFETY: see the crate's documentation.
    unsafe { launch(kernel, gridDim, blockDim, arguments, dynamicSmemBytes, stream) }
}
