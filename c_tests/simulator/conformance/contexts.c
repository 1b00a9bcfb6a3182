/* Primary and created contexts, and what each kind of call needs of them. */
#include "client.h"

CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext context);
CUresult cuCtxSynchronize_v2(CUcontext context);

static void try_calls_that_use_the_context(void) {
    int number;
    unsigned flags;
    unsigned long long id;
    size_t size;
    void *host;
    CUdeviceptr address;
    CUstream stream;
    CUevent event;
    CALL(cuCtxGetDevice, &number);
    CALL(cuCtxGetDevice_v2, &number, NULL);
    CALL(cuCtxGetFlags, &flags);
    CALL(cuCtxSetFlags, 0);
    CALL(cuCtxGetId, NULL, &id);
    CALL(cuCtxSynchronize);
    CALL(cuCtxSynchronize_v2, NULL);
    CALL(cuMemGetInfo, &size, &size);
    CALL(cuMemAlloc, &address, 8);
    CALL(cuMemHostAlloc, &host, 8, 0);
    CALL(cuMemHostRegister, pageable_memory(PAGE, 0), PAGE, 0);
    CALL(cuStreamCreate, &stream, 0);
    CALL(cuStreamSynchronize, NULL);
    CALL(cuStreamQuery, NULL);
    CALL(cuEventCreate, &event, 0);
}

CASE(context_absent) {
    int number;
    unsigned on = 1;
    size_t size;
    CUcontext context = start();
    CUdeviceptr device = device_memory(PAGE), base;
    char *pinned = pinned_memory(PAGE, 0), *registered = pageable_memory(PAGE, 0);
    CUstream stream;
    CUevent event;
    CUipcMemHandle exported;
    SETUP(cuMemHostRegister, registered, PAGE, 0);
    SETUP(cuStreamCreate, &stream, 0);
    SETUP(cuEventCreate, &event, 0);
    GET(current() == NULL, cuCtxSetCurrent, NULL);
    CALL(cuCtxSetCurrent, NULL);
    CALL(cuCtxPopCurrent, &context);
    try_calls_that_use_the_context();
    topic("objects of another context");
    CALL(cuMemcpyHtoD, device, pinned, 8);
    CALL(cuMemcpy, device, (CUdeviceptr)pinned, 8);
    CALL(cuMemsetD8, device, 0, 8);
    CALL(cuMemcpyAsync, device, (CUdeviceptr)pinned, 8, stream);
    CALL(cuMemcpyHtoDAsync, device, pinned, 8, stream);
    CALL(cuMemsetD8Async, device, 0, 8, stream);
    CALL(cuEventRecord, event, stream);
    CALL(cuEventRecord, event, NULL);
    CALL(cuStreamWaitEvent, stream, event, 0);
    CALL(cuEventSynchronize, event);
    CALL(cuEventQuery, event);
    CALL(cuStreamSynchronize, stream);
    CALL(cuPointerGetAttribute, &number, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, device);
    CALL(cuPointerGetAttribute, &base, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, device);
    CALL(cuPointerSetAttribute, &on, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, device);
    CALL(cuMemGetAddressRange, &base, &size, device);
    CALL(cuMemHostGetDevicePointer, &base, pinned, 0);
    CALL(cuMemGetHandleForAddressRange, &number, device, PAGE, CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD, 0);
    CALL(cuIpcGetMemHandle, &exported, device);
    CALL(cuEventDestroy, event);
    CALL(cuStreamDestroy, stream);
    CALL(cuMemHostUnregister, registered);
    CALL(cuMemFreeHost, pinned);
    CALL(cuMemFree, device);
    CALL(cuMemFree, 0);
    SHOW(segments(1, 1, true) != 0);
}

CASE(context_primary) {
    CUcontext context, again;
    unsigned flags;
    int active, type;
    unsigned long long first_id, id;
    SETUP(cuInit, 0);
    GET(active, cuDevicePrimaryCtxGetState, 0, &flags, &active);
    SHOW(flags);
    CALL(cuDevicePrimaryCtxGetState, NO_SUCH_DEVICE, &flags, &active);
    CALL(cuDevicePrimaryCtxGetState, 0, NULL, &active);
    CALL(cuDevicePrimaryCtxRelease, 0);
    CALL(cuDevicePrimaryCtxRelease, NO_SUCH_DEVICE);
    CALL(cuDevicePrimaryCtxReset, 0);
    CALL(cuDevicePrimaryCtxRetain, NULL, 0);
    CALL(cuDevicePrimaryCtxRetain, &context, NO_SUCH_DEVICE);
    CALL(cuDevicePrimaryCtxSetFlags, 0, CU_CTX_SCHED_YIELD);
    CALL(cuDevicePrimaryCtxSetFlags, 0, 1 << 20);
    GET(current() == NULL, cuDevicePrimaryCtxRetain, &context, 0);
    GET(again == context, cuDevicePrimaryCtxRetain, &again, 0);
    GET(active, cuDevicePrimaryCtxGetState, 0, &flags, &active);
    SHOW(flags);
    CALL(cuCtxSetCurrent, context);
    GET(flags, cuCtxGetFlags, &flags);
    CALL(cuCtxSetFlags, CU_CTX_SYNC_MEMOPS);
    GET(flags, cuCtxGetFlags, &flags);
    CALL(cuCtxSetFlags, 1 << 20);
    CALL(cuCtxGetId, context, &first_id);
    CALL(cuCtxDestroy, context);
    SETUP(cuCtxSetCurrent, context);
    CUdeviceptr device = device_memory(PAGE);
    CALL(cuDevicePrimaryCtxRelease, 0);
    CALL(cuMemsetD8, device, 0, PAGE);

    topic("after a reset");
    GET(current() == context, cuDevicePrimaryCtxReset, 0);
    GET(active, cuDevicePrimaryCtxGetState, 0, &flags, &active);
    SHOW(flags);
    try_calls_that_use_the_context();
    CALL(cuPointerGetAttribute, &type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, device);
    CALL(cuMemFree, device);
    CALL(cuCtxSetCurrent, context);
    GET(again == context, cuDevicePrimaryCtxRetain, &again, 0);
    GET(id == first_id, cuCtxGetId, context, &id);
    CALL(cuMemAlloc, &device, PAGE);

    topic("releasing");
    for (int release = 0; release < 3; release++) {
        CALL(cuDevicePrimaryCtxRelease, 0);
        GET(active, cuDevicePrimaryCtxGetState, 0, &flags, &active);
    }
    SHOW(current() == context);
    CALL(cuMemAlloc, &device, PAGE);
}

static void look_from_another_thread(void) {
    SHOW(current() == NULL);
}

CASE(context_stack) {
    CUcontext primary = start(), created, popped;
    CUdeviceptr of_primary = device_memory(PAGE);
    CUstream stream;
    CUevent event;
    unsigned flags;
    int number;
    SETUP(cuStreamCreate, &stream, 0);
    CALL(cuCtxCreate, NULL, 0, 0);
    CALL(cuCtxCreate, &created, 0, NO_SUCH_DEVICE);
    CALL(cuCtxCreate, &created, 1 << 20, 0);
    CALL(cuCtxCreate, &created, CU_CTX_SCHED_SPIN | CU_CTX_SCHED_YIELD, 0);
    GET(current() == created, cuCtxCreate, &created, CU_CTX_SCHED_BLOCKING_SYNC, 0);
    GET(flags, cuCtxGetFlags, &flags);
    GET(number, cuCtxGetDevice, &number);
    GET(number, cuCtxGetDevice_v2, &number, primary);
    CALL(cuCtxGetDevice, NULL);
    CALL(cuCtxGetCurrent, NULL);
    CALL(cuCtxGetFlags, NULL);
    CALL(cuCtxGetId, created, NULL);
    in_thread(look_from_another_thread);

    topic("two on one device");
    CUdeviceptr of_created = device_memory(PAGE);
    SETUP(cuEventCreate, &event, 0);
    CALL(cuMemsetD8, of_primary, 7, PAGE);
    CALL(cuMemcpyDtoD, of_created, of_primary, PAGE);
    SHOW(device_holds(of_created, 7, PAGE));
    CALL(cuMemcpyAsync, of_created, of_primary, PAGE, stream);
    CALL(cuEventRecord, event, stream);
    CALL(cuEventRecord, event, NULL);
    CALL(cuStreamWaitEvent, stream, event, 0);
    CALL(cuStreamSynchronize, stream);
    CALL(cuCtxEnablePeerAccess, primary, 0);
    CALL(cuCtxEnablePeerAccess, created, 0);
    CALL(cuCtxEnablePeerAccess, primary, 1);
    CALL(cuCtxDisablePeerAccess, primary);

    topic("the stack");
    CALL(cuCtxPushCurrent, NULL);
    GET(current() == created, cuCtxPushCurrent, created);
    GET(current() == primary, cuCtxSetCurrent, primary);
    GET(popped == primary, cuCtxPopCurrent, &popped);
    SHOW(current() == created);
    GET(current() == primary, cuCtxSetCurrent, NULL);
    CALL(cuCtxPushCurrent, created);
    GET(current() == primary, cuCtxPopCurrent, NULL);

    topic("destroying");
    CALL(cuCtxDestroy, NULL);
    CALL(cuCtxPushCurrent, created);
    GET(current() == primary, cuCtxDestroy, created);
    CALL(cuPointerGetAttribute, &number, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, of_created);
    CALL(cuMemFree, of_created);
    GET(current() == created, cuCtxCreate_v4, &created, NULL, 0, 0);
    CALL(cuMemFree, of_primary);
}

CASE(context_settings_for_kernels) {
    CUfunc_cache cache;
    size_t value;
    start();
    GET(cache, cuCtxGetCacheConfig, &cache);
    CALL(cuCtxSetCacheConfig, CU_FUNC_CACHE_PREFER_L1);
    CALL(cuCtxSetCacheConfig, 77);
    GET(cache, cuCtxGetCacheConfig, &cache);
    CALL(cuCtxSetLimit, CU_LIMIT_STACK_SIZE, 2 * KIB);
    GET(value, cuCtxGetLimit, &value, CU_LIMIT_STACK_SIZE);
    CALL(cuCtxSetLimit, CU_LIMIT_MALLOC_HEAP_SIZE, 16 * MIB);
    GET(value, cuCtxGetLimit, &value, CU_LIMIT_MALLOC_HEAP_SIZE);
    CALL(cuCtxSetLimit, CU_LIMIT_PRINTF_FIFO_SIZE, 16 * MIB);
    GET(value, cuCtxGetLimit, &value, CU_LIMIT_PRINTF_FIFO_SIZE);
    CALL(cuCtxSetLimit, 77, 1);
}
