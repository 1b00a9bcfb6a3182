/* Streams, events, host functions, and the order in which work happens. */
#include "client.h"

CASE(streams) {
    CUcontext context = start(), owner;
    CUstream stream;
    CUstreamCaptureStatus status;
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    unsigned flags;
    CALL(cuStreamCreate, NULL, 0);
    CALL(cuStreamCreate, &stream, 64);
    CALL(cuStreamCreateWithPriority, &stream, 0, -100);
    CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    GET(flags, cuStreamGetFlags, stream, &flags);
    GET(flags, cuStreamGetFlags, NULL, &flags);
    CALL(cuStreamGetFlags, stream, NULL);
    GET(owner == context, cuStreamGetCtx, stream, &owner);
    GET(owner == context, cuStreamGetCtx, NULL, &owner);
    CALL(cuStreamQuery, stream);
    CALL(cuStreamQuery, CU_STREAM_LEGACY);
    CALL(cuStreamQuery, CU_STREAM_PER_THREAD);
    CALL(cuStreamSynchronize, stream);
    CALL(cuStreamSynchronize, CU_STREAM_LEGACY);
    CALL(cuStreamSynchronize, CU_STREAM_PER_THREAD);
    GET(status, cuStreamIsCapturing, stream, &status);
    CALL(cuStreamIsCapturing, stream, NULL);
    GET(mode, cuThreadExchangeStreamCaptureMode, &mode);
    GET(mode, cuThreadExchangeStreamCaptureMode, &mode);
    mode = 77;
    CALL(cuThreadExchangeStreamCaptureMode, &mode);
    CALL(cuThreadExchangeStreamCaptureMode, NULL);
    CALL(cuLaunchHostFunc, stream, NULL, NULL);
    CALL(cuStreamDestroy, NULL);
    CALL(cuStreamDestroy, CU_STREAM_LEGACY);
    CALL(cuStreamDestroy, CU_STREAM_PER_THREAD);
    CALL(cuStreamDestroy, stream);
}

CASE(events) {
    CUevent first, second, untimed;
    float milliseconds;
    start();
    CALL(cuEventCreate, NULL, 0);
    CALL(cuEventCreate, &first, 64);
    CALL(cuEventCreate, &first, CU_EVENT_INTERPROCESS);
    CALL(cuEventCreate, &first, 0);
    CALL(cuEventCreate, &second, CU_EVENT_BLOCKING_SYNC);
    CALL(cuEventCreate, &untimed, CU_EVENT_DISABLE_TIMING);
    topic("never recorded");
    CALL(cuEventQuery, first);
    CALL(cuEventSynchronize, first);
    CALL(cuStreamWaitEvent, NULL, first, 0);
    CALL(cuEventElapsedTime, &milliseconds, first, second);
    topic("null");
    CALL(cuEventQuery, NULL);
    CALL(cuEventSynchronize, NULL);
    CALL(cuEventRecord, NULL, NULL);
    CALL(cuStreamWaitEvent, NULL, NULL, 0);
    CALL(cuEventDestroy, NULL);
    topic("recorded");
    CALL(cuEventRecord, first, NULL);
    CALL(cuLaunchHostFunc, NULL, linger, NULL);
    CALL(cuEventRecord, second, NULL);
    CALL(cuEventElapsedTime, &milliseconds, first, second);
    CALL(cuEventQuery, second);
    CALL(cuEventRecord, untimed, NULL);
    CALL(cuStreamWaitEvent, NULL, first, 64);
    CALL(cuEventSynchronize, untimed);
    CALL(cuEventQuery, second);
    GET(milliseconds > 50, cuEventElapsedTime, &milliseconds, first, second);
    CALL(cuEventElapsedTime, &milliseconds, first, untimed);
    CALL(cuEventElapsedTime, NULL, first, second);
    CALL(cuEventDestroy, first);
}

CASE(ordering) {
    CUstream blocking, independent;
    CUevent event;
    start();
    CUdeviceptr device = device_memory(PAGE), other = device_memory(PAGE);
    char *pinned = pinned_memory(PAGE, 0), *pageable = pageable_memory(PAGE, 4);
    SETUP(cuStreamCreate, &blocking, 0);
    SETUP(cuStreamCreate, &independent, CU_STREAM_NON_BLOCKING);
    SETUP(cuEventCreate, &event, 0);
    /* The first fill may load code, and wait for the device while it does. */
    SETUP(cuMemsetD8, device, 0, PAGE);
    SETUP(cuCtxSynchronize);

    topic("the legacy stream waits for a blocking one");
    CALL(cuLaunchHostFunc, blocking, linger, NULL);
    CALL(cuMemsetD8Async, device, 1, PAGE, blocking);
    CALL(cuStreamQuery, NULL);
    CALL(cuStreamQuery, blocking);
    SHOW(device_holds(device, 1, PAGE));
    CALL(cuStreamQuery, blocking);

    topic("and not for a non-blocking one");
    CALL(cuLaunchHostFunc, independent, linger, NULL);
    CALL(cuMemsetD8Async, device, 2, PAGE, independent);
    CALL(cuStreamQuery, NULL);
    SHOW(device_holds(device, 1, PAGE));
    CALL(cuEventRecord, event, independent);
    CALL(cuStreamWaitEvent, blocking, event, 0);
    GET(host_holds(pinned, 0, PAGE), cuMemcpyDtoHAsync, pinned, device, PAGE, blocking);
    GET(host_holds(pinned, 2, PAGE), cuStreamSynchronize, blocking);

    topic("pinned memory is read late");
    CALL(cuLaunchHostFunc, blocking, linger, NULL);
    CALL(cuMemcpyHtoDAsync, device, pinned, PAGE, blocking);
    memset(pinned, 3, PAGE);
    SHOW(device_holds(device, 3, PAGE));

    topic("pageable memory is read at once");
    CALL(cuLaunchHostFunc, blocking, linger, NULL);
    CALL(cuMemcpyHtoDAsync, device, pageable, PAGE, blocking);
    memset(pageable, 5, PAGE);
    CALL(cuStreamQuery, blocking);
    GET(host_holds(pageable, 4, PAGE), cuMemcpyDtoHAsync, pageable, device, PAGE, blocking);

    topic("which blocking calls wait");
    CALL(cuLaunchHostFunc, NULL, linger, NULL);
    GET(FUNCTION(cuStreamQuery)(NULL), cuMemsetD8, device, 6, PAGE);
    GET(FUNCTION(cuStreamQuery)(NULL), cuMemcpyDtoD, other, device, PAGE);
    GET(host_holds(pinned, 6, PAGE), cuMemcpyDtoH, pinned, other, PAGE);
    CALL(cuLaunchHostFunc, independent, linger, NULL);
    GET(FUNCTION(cuStreamQuery)(independent), cuMemFree, other);

    topic("a destroyed stream finishes its work");
    CALL(cuMemsetD8Async, device, 7, PAGE, independent);
    CALL(cuStreamDestroy, independent);
    GET(device_holds(device, 7, PAGE), cuCtxSynchronize);
}

CASE(waiting) {
    CUevent passed;
    start();
    CUdeviceptr device = device_memory(PAGE), other = device_memory(PAGE), synced = device_memory(PAGE);
    CUdeviceptr pinned = (CUdeviceptr)pinned_memory(PAGE, 0),
                pageable = (CUdeviceptr)pageable_memory(PAGE, 0);
    SETUP(cuEventCreate, &passed, 0);
    SETUP(cuPointerSetAttribute, &(unsigned){1}, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, synced);
    SETUP(cuMemsetD8, device, 0, PAGE);
    SETUP(cuMemcpy, other, device, PAGE);
    WAITS(cuMemcpy, device, pageable, 8);
    WAITS(cuMemcpy, device, pinned, 8);
    WAITS(cuMemcpy, pinned, device, 8);
    WAITS(cuMemcpy, device, other, 8);
    WAITS(cuMemcpy, device, synced, 8);
    WAITS(cuMemcpy, synced, device, 8);
    WAITS(cuMemsetD8, device, 0, 8);
    WAITS(cuMemsetD8, synced, 0, 8);
    WAITS(cuMemsetD8, pinned, 0, 8);
    WAITS(cuMemcpyAsync, synced, device, 8, NULL);
    WAITS(cuMemcpyAsync, device, pageable, 8, NULL);
    WAITS(cuMemcpyAsync, pageable, device, 8, NULL);
    WAITS(cuMemcpyAsync, pinned, pageable, 8, NULL);
    WAITS(cuMemcpyAsync, pinned, pinned + 8, 8, NULL);
    topic("with CU_CTX_SYNC_MEMOPS");
    SETUP(cuCtxSetFlags, CU_CTX_SYNC_MEMOPS);
    WAITS(cuMemcpy, device, other, 8);
    WAITS(cuMemsetD8, device, 0, 8);
}

static void call_the_driver(void *memory) {
    int number;
    const char *text;
    CUcontext context;
    CUdeviceptr address;
    topic("inside");
    CALL(cuGetErrorName, CUDA_SUCCESS, &text);
    CALL(cuDeviceGetCount, &number);
    CALL(cuCtxGetCurrent, &context);
    CALL(cuPointerGetAttribute, &number, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (CUdeviceptr)memory);
    CALL(cuMemAlloc, &address, 8);
    CALL(cuMemFree, (CUdeviceptr)memory);
    CALL(cuStreamQuery, NULL);
}

CASE(host_functions) {
    start();
    SETUP(cuLaunchHostFunc, NULL, call_the_driver, (void *)device_memory(8));
    SETUP(cuStreamSynchronize, NULL);
}
