/*
 * Filling NVSHMEM's table of driver functions by name, which gpushim/compat/nvshmem_cudawrap.h does.
 *
 * - A failure is printed, and kept for gpushim_last_error().
 */

#ifndef GPUSHIM_NVSHMEM_H
#define GPUSHIM_NVSHMEM_H

/* Written by cbindgen from the Rust sources. Change those, and run `make headers`. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Starts the driver, and stores in each of the `count` slots of `table` the function that `names` has at that
// index. An optional function that the driver lacks is NULL. The caller keeps both arrays.
// Returns 0, or 2 with the table untouched. Thread-safe.
int gpushim_nvshmem_fill(void **table, const char *const *names, size_t count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

// Expands to X(name, ABI version) for each function that a table may have.
#define GPUSHIM_FOR_EACH_NVSHMEM_FUNCTION(X) \
  X(cuCtxGetDevice, 2000) \
  X(cuCtxSynchronize, 2000) \
  X(cuDriverGetVersion, 2020) \
  X(cuDeviceGet, 2000) \
  X(cuDeviceGetAttribute, 2000) \
  X(cuPointerGetAttribute, 4000) \
  X(cuPointerSetAttribute, 6000) \
  X(cuModuleGetGlobal, 3020) \
  X(cuGetErrorString, 6000) \
  X(cuGetErrorName, 6000) \
  X(cuCtxSetCurrent, 4000) \
  X(cuDevicePrimaryCtxRetain, 7000) \
  X(cuDevicePrimaryCtxRelease, 11000) \
  X(cuCtxGetCurrent, 4000) \
  X(cuCtxGetFlags, 7000) \
  X(cuCtxSetFlags, 12010) \
  X(cuFlushGPUDirectRDMAWrites, 11030) \
  X(cuMemGetHandleForAddressRange, 11070) \
  X(cuMemCreate, 10020) \
  X(cuMemAddressReserve, 10020) \
  X(cuMemAddressFree, 10020) \
  X(cuMemMap, 10020) \
  X(cuMemGetAllocationGranularity, 10020) \
  X(cuMemGetAllocationPropertiesFromHandle, 10020) \
  X(cuMemImportFromShareableHandle, 10020) \
  X(cuMemExportToShareableHandle, 10020) \
  X(cuMemRelease, 10020) \
  X(cuMemSetAccess, 10020) \
  X(cuMemGetAccess, 10020) \
  X(cuMemUnmap, 10020) \
  X(cuMulticastCreate, 12010) \
  X(cuMulticastAddDevice, 12010) \
  X(cuMulticastBindMem, 12010) \
  X(cuMulticastUnbind, 12010) \
  X(cuMulticastGetGranularity, 12010) \
  X(cuStreamWriteValue64, 11070) \
  X(cuStreamWaitValue64, 11070) \
  X(cuMemRetainAllocationHandle, 11000) \
  X(cuLibraryGetGlobal, 12000) \
  X(cuGetExportTable, 3000) \
  X(cuInit, 2000) \
  X(cuGetProcAddress, 11030) \
  X(cuLogicalEndpointIdReserve, 13030) \
  X(cuLogicalEndpointIdRelease, 13030) \
  X(cuLogicalEndpointCreate, 13030) \
  X(cuLogicalEndpointAddDevice, 13030) \
  X(cuLogicalEndpointDestroy, 13030) \
  X(cuLogicalEndpointBindAddr, 13030) \
  X(cuLogicalEndpointBindMem, 13030) \
  X(cuLogicalEndpointUnbind, 13030) \
  X(cuLogicalEndpointExport, 13030) \
  X(cuLogicalEndpointImport, 13030) \
  X(cuLogicalEndpointQuery, 13030) \
  X(cuLogicalEndpointGetLimits, 13030) \
  X(cuDeviceGetFabricClusterUuid, 13040) \
  X(cuDeviceGetCliqueCount, 13040) \
  X(cuDeviceGetCliqueInfo, 13040)

#endif  /* GPUSHIM_NVSHMEM_H */
