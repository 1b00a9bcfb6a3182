/* The one file that is compiled against CUDA 13's headers, whose cudaDeviceProp has another layout. */
#include "client.h"

#include <cuda_runtime_api.h>

static int attribute(CUdevice_attribute which) {
    int value = -1;
    FUNCTION(cuDeviceGetAttribute)(&value, which, 0);
    return value;
}

#define AGREES(field, name)                                                                                  \
    show(#field " == " #name, (int)properties.field == attribute(CU_DEVICE_ATTRIBUTE_##name))

CASE(runtime_properties_and_attributes) {
    struct cudaDeviceProp properties;
    size_t total;
    CUuuid uuid;
    SETUP(cudaGetDeviceProperties, &properties, 0);
    GET(properties.totalGlobalMem == total, cuDeviceTotalMem, &total, 0);
    GET(memcmp(&properties.uuid, &uuid, sizeof uuid), cuDeviceGetUuid, &uuid, 0);
    AGREES(sharedMemPerBlock, MAX_SHARED_MEMORY_PER_BLOCK);
    AGREES(regsPerBlock, MAX_REGISTERS_PER_BLOCK);
    AGREES(warpSize, WARP_SIZE);
    AGREES(memPitch, MAX_PITCH);
    AGREES(maxThreadsPerBlock, MAX_THREADS_PER_BLOCK);
    AGREES(maxThreadsDim[0], MAX_BLOCK_DIM_X);
    AGREES(maxThreadsDim[1], MAX_BLOCK_DIM_Y);
    AGREES(maxThreadsDim[2], MAX_BLOCK_DIM_Z);
    AGREES(maxGridSize[0], MAX_GRID_DIM_X);
    AGREES(maxGridSize[1], MAX_GRID_DIM_Y);
    AGREES(maxGridSize[2], MAX_GRID_DIM_Z);
    AGREES(totalConstMem, TOTAL_CONSTANT_MEMORY);
    AGREES(major, COMPUTE_CAPABILITY_MAJOR);
    AGREES(minor, COMPUTE_CAPABILITY_MINOR);
    AGREES(textureAlignment, TEXTURE_ALIGNMENT);
    AGREES(texturePitchAlignment, TEXTURE_PITCH_ALIGNMENT);
    AGREES(surfaceAlignment, SURFACE_ALIGNMENT);
    AGREES(multiProcessorCount, MULTIPROCESSOR_COUNT);
    AGREES(canMapHostMemory, CAN_MAP_HOST_MEMORY);
    AGREES(concurrentKernels, CONCURRENT_KERNELS);
    AGREES(ECCEnabled, ECC_ENABLED);
    AGREES(pciBusID, PCI_BUS_ID);
    AGREES(pciDomainID, PCI_DOMAIN_ID);
    AGREES(asyncEngineCount, ASYNC_ENGINE_COUNT);
    AGREES(unifiedAddressing, UNIFIED_ADDRESSING);
    AGREES(memoryBusWidth, GLOBAL_MEMORY_BUS_WIDTH);
    AGREES(l2CacheSize, L2_CACHE_SIZE);
    AGREES(persistingL2CacheMaxSize, MAX_PERSISTING_L2_CACHE_SIZE);
    AGREES(maxThreadsPerMultiProcessor, MAX_THREADS_PER_MULTIPROCESSOR);
    AGREES(streamPrioritiesSupported, STREAM_PRIORITIES_SUPPORTED);
    AGREES(globalL1CacheSupported, GLOBAL_L1_CACHE_SUPPORTED);
    AGREES(localL1CacheSupported, LOCAL_L1_CACHE_SUPPORTED);
    AGREES(sharedMemPerMultiprocessor, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    AGREES(regsPerMultiprocessor, MAX_REGISTERS_PER_MULTIPROCESSOR);
    AGREES(managedMemory, MANAGED_MEMORY);
    AGREES(concurrentManagedAccess, CONCURRENT_MANAGED_ACCESS);
    AGREES(computePreemptionSupported, COMPUTE_PREEMPTION_SUPPORTED);
    AGREES(canUseHostPointerForRegisteredMem, CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM);
    AGREES(cooperativeLaunch, COOPERATIVE_LAUNCH);
    AGREES(sharedMemPerBlockOptin, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    AGREES(maxBlocksPerMultiProcessor, MAX_BLOCKS_PER_MULTIPROCESSOR);
    AGREES(accessPolicyMaxWindowSize, MAX_ACCESS_POLICY_WINDOW_SIZE);
    AGREES(reservedSharedMemPerBlock, RESERVED_SHARED_MEMORY_PER_BLOCK);
    AGREES(hostRegisterSupported, HOST_REGISTER_SUPPORTED);
    AGREES(hostRegisterReadOnlySupported, READ_ONLY_HOST_REGISTER_SUPPORTED);
    AGREES(memoryPoolsSupported, MEMORY_POOLS_SUPPORTED);
    AGREES(gpuDirectRDMASupported, GPU_DIRECT_RDMA_SUPPORTED);
    AGREES(clusterLaunch, CLUSTER_LAUNCH);
}
