/*
 * Driver functions that need no -lcuda. gpushim_cuX takes the arguments of cuX and returns its result.
 * This header needs the cuda.h of CUDA 12 or later.
 *
 * - Each is as thread-safe as the driver's function, and has its rules of ownership.
 * - The driver is loaded at the first call, but not initialised. Later calls take no lock.
 * - A function that the driver lacks returns CUDA_ERROR_NOT_FOUND, and with no driver the result is
 *   CUDA_ERROR_SHARED_OBJECT_INIT_FAILED. One that cannot be looked up because of a fork returns
 *   CUDA_ERROR_NOT_INITIALIZED. Only in those cases is there a gpushim_last_error().
 */

#ifndef GPUSHIM_DRIVER_H
#define GPUSHIM_DRIVER_H

/* Written by cbindgen from the Rust sources. Change those, and run `make headers`. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cuda.h>

// Expands to X(name, (parameters), (arguments)) for each function.
#define GPUSHIM_FOR_EACH_DRIVER_FUNCTION(X) \
  X(cuGetErrorName, (CUresult error, const char **name), \
    (error, name)) \
  X(cuGetErrorString, (CUresult error, const char **text), \
    (error, text)) \
  X(cuCtxGetDevice, (CUdevice *device), \
    (device)) \
  X(cuDeviceGetAttribute, (int *value, CUdevice_attribute attribute, CUdevice device), \
    (value, attribute, device)) \
  X(cuMemcpyDtoH, (void *destination, CUdeviceptr source, size_t size), \
    (destination, source, size)) \
  X(cuLinkCreate, (unsigned int count, CUjit_option *options, void **values, CUlinkState *state), \
    (count, options, values, state)) \
  X(cuLinkAddFile, (CUlinkState state, CUjitInputType kind, const char *path, unsigned int count, CUjit_option *options, void **values), \
    (state, kind, path, count, options, values)) \
  X(cuLinkAddData, (CUlinkState state, CUjitInputType kind, void *data, size_t size, const char *name, unsigned int count, CUjit_option *options, void **values), \
    (state, kind, data, size, name, count, options, values)) \
  X(cuLinkComplete, (CUlinkState state, void **cubin, size_t *size), \
    (state, cubin, size)) \
  X(cuLinkDestroy, (CUlinkState state), \
    (state)) \
  X(cuModuleLoadData, (CUmodule *loaded, const void *image), \
    (loaded, image)) \
  X(cuModuleGetFunction, (CUfunction *function, CUmodule loaded, const char *name), \
    (function, loaded, name)) \
  X(cuModuleGetGlobal, (CUdeviceptr *address, size_t *size, CUmodule loaded, const char *name), \
    (address, size, loaded, name)) \
  X(cuModuleUnload, (CUmodule loaded), \
    (loaded)) \
  X(cuLibraryLoadData, (CUlibrary *library, const void *code, CUjit_option *jit_options, void **jit_values, unsigned int jit_count, CUlibraryOption *options, void **values, unsigned int count), \
    (library, code, jit_options, jit_values, jit_count, options, values, count)) \
  X(cuLibraryGetKernel, (CUkernel *kernel, CUlibrary library, const char *name), \
    (kernel, library, name)) \
  X(cuLibraryGetGlobal, (CUdeviceptr *address, size_t *size, CUlibrary library, const char *name), \
    (address, size, library, name)) \
  X(cuLibraryUnload, (CUlibrary library), \
    (library)) \
  X(cuFuncSetAttribute, (CUfunction function, CUfunction_attribute attribute, int value), \
    (function, attribute, value)) \
  X(cuKernelSetAttribute, (CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device), \
    (attribute, value, kernel, device)) \
  X(cuOccupancyMaxActiveClusters, (int *clusters, CUfunction function, const CUlaunchConfig *config), \
    (clusters, function, config)) \
  X(cuLaunchKernel, (CUfunction function, unsigned int grid_x, unsigned int grid_y, unsigned int grid_z, unsigned int block_x, unsigned int block_y, unsigned int block_z, unsigned int shared_bytes, CUstream stream, void **parameters, void **extra), \
    (function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream, parameters, extra)) \
  X(cuLaunchCooperativeKernel, (CUfunction function, unsigned int grid_x, unsigned int grid_y, unsigned int grid_z, unsigned int block_x, unsigned int block_y, unsigned int block_z, unsigned int shared_bytes, CUstream stream, void **parameters), \
    (function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream, parameters)) \
  X(cuLaunchKernelEx, (const CUlaunchConfig *config, CUfunction function, void **parameters, void **extra), \
    (config, function, parameters, extra)) \
  X(cuTensorMapEncodeTiled, (CUtensorMap *map, CUtensorMapDataType data_type, cuuint32_t rank, void *address, const cuuint64_t *sizes, const cuuint64_t *strides, const cuuint32_t *box_sizes, const cuuint32_t *element_strides, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill), \
    (map, data_type, rank, address, sizes, strides, box_sizes, element_strides, interleave, swizzle, promotion, fill))

#ifdef __cplusplus
#define GPUSHIM_DECLARE(name, parameters, arguments) extern "C" CUresult gpushim_##name parameters;
#else
#define GPUSHIM_DECLARE(name, parameters, arguments) CUresult gpushim_##name parameters;
#endif
GPUSHIM_FOR_EACH_DRIVER_FUNCTION(GPUSHIM_DECLARE)
#undef GPUSHIM_DECLARE

#endif  /* GPUSHIM_DRIVER_H */
