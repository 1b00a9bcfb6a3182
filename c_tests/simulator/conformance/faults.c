/* What the driver answers after a kernel has failed. */
#include "client.h"

#include <dlfcn.h>

/* Queues a kernel that traps. The simulator runs none, and has a function that stands for this one. */
static void queue_a_trap(CUstream stream) {
    static const char source[] = ".version 7.0\n.target sm_70\n.address_size 64\n.entry fail() { trap; }\n";
    CUresult (*simulated)(CUstream, CUresult) = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "gpushim_sim_fault");
    CUmodule module;
    CUfunction kernel;
    if (simulated)
        return require("gpushim_sim_fault", simulated(stream, CUDA_ERROR_LAUNCH_FAILED));
    SETUP(cuModuleLoadData, &module, source);
    SETUP(cuModuleGetFunction, &kernel, module, "fail");
    SETUP(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL);
}

CASE(sticky_errors) {
    CUcontext context = start(), found;
    CUstream failing = new_stream(CU_STREAM_NON_BLOCKING), idle = new_stream(CU_STREAM_NON_BLOCKING), stream;
    CUevent unused = new_event(), event;
    CUdeviceptr device = device_memory(PAGE), address;
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    char *pinned = pinned_memory(PAGE, 0), *pageable = pageable_memory(PAGE, 0);
    unsigned long long id;
    unsigned flags;
    size_t size;
    int number;
    void *host, *variable = &number;
    queue_a_trap(failing);
    CALL(cuStreamSynchronize, failing);
    CALL(cuStreamSynchronize, failing);
    CALL(cuStreamSynchronize, idle);
    CALL(cuStreamQuery, idle);
    CALL(cuCtxSynchronize);
    CALL(cuEventQuery, unused);
    CALL(cuEventSynchronize, unused);
    CALL(cuEventRecord, unused, idle);
    CALL(cuStreamWaitEvent, idle, unused, 0);
    SHOW(capture_status(idle));
    CALL(cuStreamGetFlags, idle, &flags);
    CALL(cuStreamGetCtx, idle, &found);
    CALL(cuStreamCreate, &stream, 0);
    CALL(cuEventCreate, &event, 0);
    CALL(cuMemcpyHtoD, device, pageable, 8);
    CALL(cuMemcpyHtoD, device, pageable, 0);
    CALL(cuMemcpyHtoD, 0, pageable, 8);
    CALL(cuMemcpyDtoHAsync, pinned, device, 8, idle);
    CALL(cuMemsetD8Async, device, 0, 8, idle);
    CALL(cuMemAlloc, &address, 8);
    CALL(cuMemGetInfo, &size, &size);
    CALL(cuMemGetAddressRange, &address, &size, device);
    CALL(cuPointerGetAttribute, &number, attribute, device);
    CALL(cuPointerGetAttributes, 1, &attribute, &variable, device);
    CALL(cuMemHostAlloc, &host, 8, 0);
    CALL(cuMemHostRegister, pageable, PAGE, 0);
    CALL(cuDeviceGetAttribute, &number, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0);
    CALL(cuThreadExchangeStreamCaptureMode, &mode);
    CALL(cuCtxGetCurrent, &found);
    CALL(cuCtxGetDevice, &number);
    CALL(cuCtxGetFlags, &flags);
    CALL(cuCtxGetId, context, &id);
    CALL(cuCtxPushCurrent, context);
    CALL(cuCtxPopCurrent, &found);
    CALL(cuCtxSetCurrent, context);
    CALL(cuDevicePrimaryCtxRetain, &found, 0);
    CALL(cuMemFree, device);
    CALL(cuMemFreeHost, pinned);
    CALL(cuEventDestroy, unused);
    CALL(cuStreamDestroy, idle);
    topic("the context is started again");
    CALL(cuDevicePrimaryCtxReset, 0);
    CALL(cuDevicePrimaryCtxRetain, &found, 0);
    CALL(cuMemAlloc, &address, 8);
}

CASE(sticky_errors_in_a_created_context) {
    CUcontext primary = start(), created;
    CUdeviceptr device = device_memory(PAGE), address;
    SETUP(cuCtxCreate, &created, 0, 0);
    queue_a_trap(NULL);
    CALL(cuCtxSynchronize);
    CALL(cuCtxDestroy, created);
    topic("the primary context");
    SHOW(current() == primary);
    CALL(cuMemAlloc, &address, 8);
    CALL(cuMemsetD8, device, 0, 8);
    CALL(cuCtxSynchronize);
    topic("a new context");
    CALL(cuCtxCreate, &created, 0, 0);
}
