//! `cudaGetDeviceProperties`, whose struct differs between CUDA 12 and 13.
//!
//! The limits of textures and surfaces stay 0, since arrays are not modelled.

use std::ffi::c_int;

use gpushim_sim_control::{Out, Outcome};
use gpushim_sys::cuda::*;
use gpushim_sys::cudart::{cudaDeviceProp, cudaDeviceProp_v12};

use crate::driver;
use crate::errors::required;

fn attribute(attribute: CUdevice_attribute, device: c_int) -> Outcome<c_int> {
    let mut value = 0;
    // SAFETY: the call writes its result.
    unsafe { driver::cuDeviceGetAttribute(&mut value, attribute, device) }.map(|()| value)
}

macro_rules! from_attributes {
    ($properties:ident, $device:ident: $($field:ident $([$index:literal])? = $attribute:ident,)*) => {
        $($properties.$field $([$index])? = attribute($attribute, $device)? as _;)*
    };
}

/// Fills in what both structs have.
macro_rules! describe {
    ($properties:ident, $device:ident) => {
        // SAFETY: the struct has only integers, and each call writes one field of it.
        unsafe {
            *$properties = std::mem::zeroed();
            driver::cuDeviceGetName($properties.name.as_mut_ptr(), $properties.name.len() as c_int, $device)?;
            driver::cuDeviceGetUuid(&mut $properties.uuid, $device)?;
            driver::cuDeviceTotalMem_v2(&mut $properties.totalGlobalMem, $device)?;
        }
        from_attributes! { $properties, $device:
            sharedMemPerBlock = CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK,
            regsPerBlock = CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK,
            warpSize = CU_DEVICE_ATTRIBUTE_WARP_SIZE,
            memPitch = CU_DEVICE_ATTRIBUTE_MAX_PITCH,
            maxThreadsPerBlock = CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
            maxThreadsDim[0] = CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
            maxThreadsDim[1] = CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
            maxThreadsDim[2] = CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,
            maxGridSize[0] = CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
            maxGridSize[1] = CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
            maxGridSize[2] = CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z,
            totalConstMem = CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY,
            major = CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
            minor = CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
            textureAlignment = CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT,
            texturePitchAlignment = CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT,
            surfaceAlignment = CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT,
            multiProcessorCount = CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
            canMapHostMemory = CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY,
            concurrentKernels = CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS,
            ECCEnabled = CU_DEVICE_ATTRIBUTE_ECC_ENABLED,
            pciBusID = CU_DEVICE_ATTRIBUTE_PCI_BUS_ID,
            pciDomainID = CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID,
            asyncEngineCount = CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT,
            unifiedAddressing = CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING,
            memoryBusWidth = CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH,
            l2CacheSize = CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE,
            persistingL2CacheMaxSize = CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE,
            maxThreadsPerMultiProcessor = CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
            streamPrioritiesSupported = CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED,
            globalL1CacheSupported = CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED,
            localL1CacheSupported = CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED,
            sharedMemPerMultiprocessor = CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
            regsPerMultiprocessor = CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR,
            managedMemory = CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY,
            concurrentManagedAccess = CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS,
            computePreemptionSupported = CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED,
            canUseHostPointerForRegisteredMem = CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM,
            cooperativeLaunch = CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH,
            sharedMemPerBlockOptin = CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
            maxBlocksPerMultiProcessor = CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR,
            accessPolicyMaxWindowSize = CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE,
            reservedSharedMemPerBlock = CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK,
            hostRegisterSupported = CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED,
            hostRegisterReadOnlySupported = CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED,
            memoryPoolsSupported = CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED,
            gpuDirectRDMASupported = CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED,
            clusterLaunch = CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH,
        }
    };
}

pub fn of_cuda_13(properties: Out<cudaDeviceProp>, device: c_int) -> Outcome {
    let properties = required(properties)?;
    describe!(properties, device);
    properties.deviceNumaId = -1;
    Ok(())
}

/// # Safety
/// `properties` is null or points to CUDA 12's struct, the only one that this symbol has had.
pub unsafe fn of_cuda_12(properties: *mut cudaDeviceProp, device: c_int) -> Outcome {
    // SAFETY: the caller's promise.
    let properties = required(unsafe { properties.cast::<cudaDeviceProp_v12>().as_mut() })?;
    describe!(properties, device);
    from_attributes! { properties, device:
        clockRate = CU_DEVICE_ATTRIBUTE_CLOCK_RATE,
        memoryClockRate = CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE,
        deviceOverlap = CU_DEVICE_ATTRIBUTE_GPU_OVERLAP,
        singleToDoublePrecisionPerfRatio = CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO,
        cooperativeMultiDeviceLaunch = CU_DEVICE_ATTRIBUTE_COOPERATIVE_MULTI_DEVICE_LAUNCH,
    }
    Ok(())
}
