/*
 * NCCL's cudawrap and gdrwrap with C linkage. NCCL itself keeps its own headers, and needs none of ours.
 *
 * - A failure is printed, and kept for gpushim_last_error().
 * - No pointer is kept after a call, and nothing changes owner, unless the function says so.
 * - Results are ncclResult_t values: 0 for success; for wrap_gdr_*, 2 for a failure, or 3 if
 *   wrap_gdr_symbols has not succeeded.
 * - NULL pointers, released handles and ranges inside mappings are checked. Pointers into ordinary
 *   host memory cannot be, and must be valid.
 * - Include cudaTypedefs.h first to have the pfn_* variables declared. They are NULL until
 *   ncclCudaLibraryInit sets them, and stay so for a function that the driver lacks.
 */

#ifndef GPUSHIM_NCCL_H
#define GPUSHIM_NCCL_H

/* Written by cbindgen from the Rust sources. Change those, and run `make headers`. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <gpushim/gdr_types.h>

struct CUstream_st;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The host's cache of the driver's version; -1 until the host writes it. The host must order its own
// accesses.
extern int ncclCudaDriverVersionCache;

// Whether `CUDA_LAUNCH_BLOCKING` is on; set by `ncclCudaLibraryInit`.
extern bool ncclCudaLaunchBlocking;

// The `CUmemAllocationHandleType` for shared memory; 1 (a file descriptor) until the host writes it. The
// host must order its own accesses.
extern unsigned int ncclCuMemHandleType;

// Initialises the driver and sets the `pfn_*` variables, once. Returns 0, or 2 at every call. Thread-safe:
// other callers wait for the first. Read the variables only after it has returned.
int ncclCudaLibraryInit(void);

// Returns non-zero if device memory should come from `cuMemCreate`, by `NCCL_CUMEM_ENABLE` or by probe.
// The probe is made by `ncclCudaLibraryInit`. Thread-safe.
int ncclCuMemEnable(void);

// Returns non-zero if host memory should come from `cuMemCreate`, by `NCCL_CUMEM_HOST_ENABLE` and by
// trial. From NCCL 2.32 the answer is 0 or 1, and is for the thread's device.
// Thread-safe, unless the host is writing `ncclCuMemHandleType`.
int ncclCuMemHostEnable(void);

// Stores whether `ncclCuMemEnable()` is on and device `cudaDev` can use such memory for GPUDirect RDMA.
// Returns 0, or 1 with false stored. Thread-safe.
int ncclCuMemGdrSupport(int cudaDev, bool *support);

// Queues any number of `CUstreamBatchMemOpParams` on `stream`. Returns 0, or 1 at the first failure. The
// caller keeps the array. Thread-safe, but another thread's work may come between batches of 255.
int ncclCuStreamBatchMemOp(struct CUstream_st *stream, unsigned int numOps, void *batchParams);

// Loads libgdrapi. Returns 0, or 2 if it is absent and no other provider can map NCCL's memory; the other
// calls then return 3. Thread-safe.
int wrap_gdr_symbols(void);

// Does as `wrap_gdr_symbols`, and returns whether `wrap_gdr_pin_buffer_v2` works. Thread-safe.
bool ncclGdrPinV2Available(void);

// Returns false: NCCL's own dma-buf back end is part of the file that the library replaces. Thread-safe.
bool ncclGdrIsInternalDmaBufBackend(void);

// Returns whether `NCCL_GDRCOPY_USE_INTERNAL_DMABUF` is 1, with which NCCL fails if it gets no session.
// Thread-safe.
bool ncclGdrInternalDmaBufRequired(void);

// Opens a session, which `wrap_gdr_close` ends. Returns NULL on failure. Thread-safe.
gdr_t wrap_gdr_open(void);

// Ends a session, and unmaps and unpins whatever is left in it.
// Returns 0, 2 or 3. Thread-safe.
int wrap_gdr_close(gdr_t g);

// Pins device memory until `wrap_gdr_unpin_buffer`. To be mapped, it must start on a 64 KiB boundary. The
// caller keeps the memory.
// Returns 0, 2 or 3. A failure leaves `*handle` as it was. Thread-safe.
int wrap_gdr_pin_buffer(gdr_t g,
                        unsigned long addr,
                        size_t size,
                        uint64_t p2p_token,
                        uint32_t va_space,
                        gdr_mh_t *handle);

// Like `wrap_gdr_pin_buffer`, with `GDR_PIN_FLAG_*`.
// Returns 0, 2 for a failure, or 3 unless `ncclGdrPinV2Available()`. Thread-safe.
int wrap_gdr_pin_buffer_v2(gdr_t g, unsigned long addr, size_t size, uint32_t flags, gdr_mh_t *handle);

// Releases a pin and its mapping, once the copies through it have finished.
// Returns 0, 2 or 3. Thread-safe, but it cannot wait for raw loads and stores.
int wrap_gdr_unpin_buffer(gdr_t g, gdr_mh_t handle);

// Describes a pin in 40 bytes, whichever libgdrapi is installed.
// Returns 0, 2 or 3. Thread-safe.
int wrap_gdr_get_info(gdr_t g, gdr_mh_t handle, struct gdr_info *info);

// Describes a pin in 48 bytes. It is the `wrap_gdr_get_info` of NCCL 2.31 and later.
// Returns 0, 2 or 3. Thread-safe.
int wrap_gdr_get_info_v2(gdr_t g, gdr_mh_t handle, struct gdr_info_v2 *info);

// Maps the first `size` bytes of a pin for the CPU, until `wrap_gdr_unmap`. The pin owns the mapping, and
// can have only one.
// Returns 0, 2 or 3. Thread-safe.
int wrap_gdr_map(gdr_t g, gdr_mh_t handle, void **va, size_t size);

// Removes the whole mapping that starts at `va`, once the copies through it have finished.
// Returns 0, 2 or 3. Thread-safe, but it cannot wait for raw loads and stores.
int wrap_gdr_unmap(gdr_t g, gdr_mh_t handle, void *va, size_t size);

// Stores the version of libgdrapi, or with none, 2.6.
// Returns 0, 2 or 3. Thread-safe.
int wrap_gdr_runtime_get_version(int *major, int *minor);

// Stores the version of the kernel module; where none is used, that of the library.
// Returns 0, 2 or 3. Thread-safe.
int wrap_gdr_driver_get_version(gdr_t g, int *major, int *minor);

// Stores the value of a `GDR_ATTR_*`.
// Returns 0, 2 or 3. Thread-safe.
int wrap_gdr_get_attribute(gdr_t g, gdr_attr_t attr, int *v);

// Stores the value of `GDR_ATTR_USING_DMA_BUF_MMAP`.
// Returns 0, 2 or 3. Thread-safe.
int wrap_gdr_is_dma_buf_mmap(gdr_t g, int *v);

// Copies host memory into a mapping. Takes no lock. The caller keeps `h_ptr`.
// Returns 0, 2 or 3. Thread-safe, also against unmapping.
int wrap_gdr_copy_to_mapping(gdr_mh_t handle, void *map_d_ptr, const void *h_ptr, size_t size);

// Copies from a mapping to host memory. Takes no lock. The caller keeps `h_ptr`.
// Returns 0, 2 or 3. Thread-safe, also against unmapping.
int wrap_gdr_copy_from_mapping(gdr_mh_t handle, void *h_ptr, const void *map_d_ptr, size_t size);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#if defined(CUDATYPEDEFS_H) && CUDA_VERSION >= 12010
extern PFN_cuInit_v2000 pfn_cuInit;
extern PFN_cuDriverGetVersion_v2020 pfn_cuDriverGetVersion;
extern PFN_cuGetProcAddress_v11030 pfn_cuGetProcAddress;
extern PFN_cuGetErrorName_v6000 pfn_cuGetErrorName;
extern PFN_cuGetErrorString_v6000 pfn_cuGetErrorString;
extern PFN_cuDeviceGet_v2000 pfn_cuDeviceGet;
extern PFN_cuDeviceGetAttribute_v2000 pfn_cuDeviceGetAttribute;
extern PFN_cuDeviceGetUuid_v9020 pfn_cuDeviceGetUuid;
extern PFN_cuDeviceGetCount_v2000 pfn_cuDeviceGetCount;
extern PFN_cuDevicePrimaryCtxRelease_v11000 pfn_cuDevicePrimaryCtxRelease;
extern PFN_cuDevicePrimaryCtxRetain_v7000 pfn_cuDevicePrimaryCtxRetain;
extern PFN_cuCtxCreate_v11040 pfn_cuCtxCreate;
extern PFN_cuCtxDestroy_v4000 pfn_cuCtxDestroy;
extern PFN_cuCtxGetCurrent_v4000 pfn_cuCtxGetCurrent;
extern PFN_cuCtxGetDevice_v2000 pfn_cuCtxGetDevice;
extern PFN_cuCtxSetCurrent_v4000 pfn_cuCtxSetCurrent;
extern PFN_cuLaunchKernel_v4000 pfn_cuLaunchKernel;
extern PFN_cuLaunchKernelEx_v11060 pfn_cuLaunchKernelEx;
extern PFN_cuPointerGetAttribute_v4000 pfn_cuPointerGetAttribute;
extern PFN_cuPointerSetAttribute_v6000 pfn_cuPointerSetAttribute;
extern PFN_cuMemAddressFree_v10020 pfn_cuMemAddressFree;
extern PFN_cuMemAddressReserve_v10020 pfn_cuMemAddressReserve;
extern PFN_cuMemCreate_v10020 pfn_cuMemCreate;
extern PFN_cuMemExportToShareableHandle_v10020 pfn_cuMemExportToShareableHandle;
extern PFN_cuMemGetAddressRange_v3020 pfn_cuMemGetAddressRange;
extern PFN_cuMemGetAllocationGranularity_v10020 pfn_cuMemGetAllocationGranularity;
extern PFN_cuMemGetAllocationPropertiesFromHandle_v10020 pfn_cuMemGetAllocationPropertiesFromHandle;
extern PFN_cuMemGetHandleForAddressRange_v11070 pfn_cuMemGetHandleForAddressRange;
extern PFN_cuMemImportFromShareableHandle_v10020 pfn_cuMemImportFromShareableHandle;
extern PFN_cuMemMap_v10020 pfn_cuMemMap;
extern PFN_cuMemRelease_v10020 pfn_cuMemRelease;
extern PFN_cuMemRetainAllocationHandle_v11000 pfn_cuMemRetainAllocationHandle;
extern PFN_cuMemSetAccess_v10020 pfn_cuMemSetAccess;
extern PFN_cuMemUnmap_v10020 pfn_cuMemUnmap;
extern PFN_cuMulticastAddDevice_v12010 pfn_cuMulticastAddDevice;
extern PFN_cuMulticastBindAddr_v12010 pfn_cuMulticastBindAddr;
extern PFN_cuMulticastBindMem_v12010 pfn_cuMulticastBindMem;
extern PFN_cuMulticastCreate_v12010 pfn_cuMulticastCreate;
extern PFN_cuMulticastGetGranularity_v12010 pfn_cuMulticastGetGranularity;
extern PFN_cuMulticastUnbind_v12010 pfn_cuMulticastUnbind;
extern PFN_cuStreamBatchMemOp_v11070 pfn_cuStreamBatchMemOp;
extern PFN_cuStreamWaitValue32_v11070 pfn_cuStreamWaitValue32;
extern PFN_cuStreamWaitValue64_v11070 pfn_cuStreamWaitValue64;
extern PFN_cuStreamWriteValue32_v11070 pfn_cuStreamWriteValue32;
extern PFN_cuStreamWriteValue64_v11070 pfn_cuStreamWriteValue64;
#endif
#if defined(CUDATYPEDEFS_H) && CUDA_VERSION >= 13030
extern PFN_cuLogicalEndpointAddDevice_v13030 pfn_cuLogicalEndpointAddDevice;
extern PFN_cuLogicalEndpointBindAddr_v13030 pfn_cuLogicalEndpointBindAddr;
extern PFN_cuLogicalEndpointCreate_v13030 pfn_cuLogicalEndpointCreate;
extern PFN_cuLogicalEndpointDestroy_v13030 pfn_cuLogicalEndpointDestroy;
extern PFN_cuLogicalEndpointExport_v13030 pfn_cuLogicalEndpointExport;
extern PFN_cuLogicalEndpointGetLimits_v13030 pfn_cuLogicalEndpointGetLimits;
extern PFN_cuLogicalEndpointIdRelease_v13030 pfn_cuLogicalEndpointIdRelease;
extern PFN_cuLogicalEndpointIdReserve_v13030 pfn_cuLogicalEndpointIdReserve;
extern PFN_cuLogicalEndpointImport_v13030 pfn_cuLogicalEndpointImport;
extern PFN_cuLogicalEndpointQuery_v13030 pfn_cuLogicalEndpointQuery;
extern PFN_cuLogicalEndpointUnbind_v13030 pfn_cuLogicalEndpointUnbind;
#endif
#if defined(CUDATYPEDEFS_H) && CUDA_VERSION >= 13040
extern PFN_cuDeviceGetCliqueCount_v13040 pfn_cuDeviceGetCliqueCount;
extern PFN_cuDeviceGetCliqueInfo_v13040 pfn_cuDeviceGetCliqueInfo;
#endif

#endif  /* GPUSHIM_NCCL_H */
