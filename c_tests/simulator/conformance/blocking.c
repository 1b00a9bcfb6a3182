/* Which copies of pageable and managed memory wait for their stream. */
#include "client.h"

CASE(waiting_with_pageable_memory) {
    start();
    CUevent passed = new_event();
    CUstream stream = new_stream(0);
    CUdeviceptr device = device_memory(16 * MIB), pageable = (CUdeviceptr)pageable_memory(16 * MIB, 0);
    CUdeviceptr pinned = (CUdeviceptr)pinned_memory(PAGE, 0), mapped = segments(1, 1, true);
    CUDA_MEMCPY2D up = rows(device, pageable, 8, 4, 512), down = rows(pageable, device, 8, 4, 512);
    CUDA_MEMCPY2D within = rows(device + MIB, device, 8, 4, 512);
    /* The first call of a kind may load code, and wait for the device while it does. */
    SETUP(cuMemcpy2D, &within);
    SETUP(cuMemcpyHtoD, device, (void *)pageable, 16 * MIB);
    SETUP(cuMemcpyBatchAsync_v2, ONE_COPY(device, pageable, 8, STREAM), stream);
    WAITS(cuMemcpyAsync, device, pageable, 256 * KIB, NULL);
    WAITS(cuMemcpyAsync, device, pageable, 16 * MIB, NULL);
    WAITS(cuMemcpy2DAsync, &up, NULL);
    WAITS(cuMemcpy2DAsync, &down, NULL);
    WAITS(cuMemcpy2D, &up);
    WAITS(cuMemcpy2D, &within);
    WAITS_FOR(stream, cuMemcpyBatchAsync_v2, ONE_COPY(device, pageable, 8, STREAM), stream);
    WAITS_FOR(stream, cuMemcpyBatchAsync_v2, ONE_COPY(device, pageable, 8, ANY), stream);
    WAITS_FOR(stream, cuMemcpyBatchAsync_v2, ONE_COPY(device, pinned, 8, DURING_API_CALL), stream);
    WAITS_FOR(stream, cuMemcpyBatchAsync_v2, ONE_COPY(pageable, device, 8, STREAM), stream);
    WAITS(cuMemUnmap, mapped, GRANULE);
}

CASE(waiting_with_managed_memory) {
    start();
    CUevent passed = new_event();
    CUdeviceptr device = device_memory(PAGE), pageable = (CUdeviceptr)pageable_memory(PAGE, 0);
    CUdeviceptr pinned = (CUdeviceptr)pinned_memory(PAGE, 0), managed = (CUdeviceptr)managed_memory(PAGE, 0);
    SETUP(cuMemsetD8, managed, 0, PAGE);
    SETUP(cuMemcpy, device, managed, PAGE);
    WAITS(cuMemcpy, device, managed, 8);
    WAITS(cuMemcpy, managed, device, 8);
    WAITS(cuMemsetD8, managed, 0, 8);
    WAITS(cuMemcpyAsync, managed, device, 8, NULL);
    WAITS(cuMemcpyAsync, managed, pinned, 8, NULL);
    WAITS(cuMemcpyAsync, managed, pageable, 8, NULL);
    WAITS(cuMemcpyAsync, pageable, managed, 8, NULL);
}
