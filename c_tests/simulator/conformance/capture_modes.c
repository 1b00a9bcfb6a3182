/* Which calls a capture forbids, by its mode and by the thread that makes them. */
#include "client.h"

#include <pthread.h>

static CUstream captured;
static CUstreamCaptureMode mode;
static bool is_elsewhere;
static pthread_t capturer;
static pthread_barrier_t turn;

static void *capture_for_a_turn(void *context) {
    CUgraph graph;
    SETUP(cuCtxSetCurrent, context);
    SETUP(cuStreamBeginCapture, captured, mode);
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    FUNCTION(cuStreamEndCapture)(captured, &graph);
    return NULL;
}

static void begin_capture(void) {
    if (!is_elsewhere)
        return SETUP(cuStreamBeginCapture, captured, mode);
    require("pthread_create", pthread_create(&capturer, NULL, capture_for_a_turn, current()));
    pthread_barrier_wait(&turn);
}

static void end_capture(void) {
    CUgraph graph;
    if (is_elsewhere) {
        pthread_barrier_wait(&turn);
        pthread_join(capturer, NULL);
    } else {
        FUNCTION(cuStreamEndCapture)(captured, &graph);
    }
}

/* Makes a call during a capture of its own, and shows whether that survives. */
#define TRY(name, ...)                                                                                       \
    do {                                                                                                     \
        begin_capture();                                                                                     \
        if (begin_call(#name "(" #__VA_ARGS__ ")")) {                                                        \
            int code = FUNCTION(name)(__VA_ARGS__);                                                          \
            end_call_with(code, capture_status(captured) == CU_STREAM_CAPTURE_STATUS_ACTIVE                  \
                                    ? "survives"                                                             \
                                    : "invalidated");                                                        \
        }                                                                                                    \
        end_capture();                                                                                       \
    } while (0)

static void try_a_few_calls(void) {
    CUdeviceptr address;
    CUstream idle = new_stream(CU_STREAM_NON_BLOCKING);
    TRY(cuMemAlloc, &address, 8);
    TRY(cuStreamSynchronize, idle);
    TRY(cuCtxSynchronize);
}

static void try_memory(void) {
    CUdeviceptr address, spare = device_memory(8), mapped = segments(1, 1, true);
    CUmemGenericAllocationHandle handle;
    CUmemAllocationProp properties = device_properties();
    char *pinned = pinned_memory(8, 0), *pageable = pageable_memory(PAGE, 0),
         *registered = pageable_memory(PAGE, 0);
    void *host;
    size_t size;
    unsigned kind;
    SETUP(cuMemHostRegister, registered, PAGE, 0);
    TRY(cuPointerGetAttribute, &kind, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, spare);
    TRY(cuMemGetInfo, &size, &size);
    TRY(cuMemAllocPitch, &address, &size, 8, 8, 4);
    TRY(cuMemAllocManaged, &address, 8, CU_MEM_ATTACH_GLOBAL);
    TRY(cuMemFree, 0);
    TRY(cuMemFree, spare);
    TRY(cuMemHostAlloc, &host, 8, 0);
    TRY(cuMemFreeHost, pinned);
    TRY(cuMemHostRegister, pageable, PAGE, 0);
    TRY(cuMemHostUnregister, registered);
    TRY(cuMemCreate, &handle, GRANULE, &properties, 0);
    TRY(cuMemUnmap, mapped, GRANULE);
}

static void try_streams(void) {
    CUstream idle = new_stream(CU_STREAM_NON_BLOCKING), stream;
    CUevent recorded = new_event(), event;
    CUstreamCaptureStatus status;
    CUdeviceptr device = device_memory(PAGE);
    char *pinned = pinned_memory(8, 0), *pageable = pageable_memory(PAGE, 0);
    unsigned flags;
    SETUP(cuEventRecord, recorded, idle);
    SETUP(cuStreamSynchronize, idle);
    TRY(cuStreamCreate, &stream, 0);
    TRY(cuEventCreate, &event, 0);
    TRY(cuStreamQuery, idle);
    TRY(cuEventQuery, recorded);
    TRY(cuEventSynchronize, recorded);
    TRY(cuMemcpyHtoDAsync, device, pageable, 8, idle);
    TRY(cuMemcpyDtoHAsync, pageable, device, 8, idle);
    TRY(cuStreamDestroy, idle);
    TRY(cuStreamIsCapturing, NULL, &status);
    TRY(cuStreamGetFlags, NULL, &flags);
    TRY(cuMemsetD8Async, device, 0, 8, NULL);
    TRY(cuMemsetD8, device, 0, 8);
    TRY(cuMemcpyHtoD, device, pageable, 8);
    TRY(cuMemcpyHtoD, device, pageable, 0);
    TRY(cuMemcpyDtoH, pinned, device, 8);
    TRY(cuStreamSynchronize, NULL);
    TRY(cuEventRecord, recorded, NULL);
    TRY(cuStreamQuery, captured);
    TRY(cuStreamSynchronize, captured);
    TRY(cuMemcpyHtoDAsync, device, pageable, 2 * PAGE, captured);
}

static void set_scene(const char *subject, CUstreamCaptureMode of_capture, bool elsewhere,
                      CUstreamCaptureMode of_thread) {
    topic("%s", subject);
    mode = of_capture, is_elsewhere = elsewhere;
    SETUP(cuThreadExchangeStreamCaptureMode, &of_thread);
    try_a_few_calls();
}

CASE(capture_of_a_blocking_stream) {
    CUcontext context = start();
    CUstream idle = new_stream(CU_STREAM_NON_BLOCKING);
    CUevent unrecorded = new_event(), begun = new_event();
    CUdeviceptr address, managed = (CUdeviceptr)managed_memory(PAGE, 0), device = device_memory(PAGE);
    CUgreenCtx green;
    CUstreamCaptureStatus status;
    unsigned long long id;
    float milliseconds;
    int number;
    SETUP(cuEventRecord, begun, idle);
    SETUP(cuMemAllocAsync, &address, 8, idle);
    SETUP(cuCtxSynchronize);
    captured = new_stream(0), mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    TRY(cuStreamGetCtx, NULL, &context);
    TRY(cuStreamGetCtx_v2, NULL, &context, &green);
    TRY(cuStreamGetPriority, NULL, &number);
    TRY(cuStreamGetId, NULL, &id);
    TRY(cuStreamGetDevice, NULL, &number);
    TRY(cuStreamGetCaptureInfo, NULL, &status, NULL, NULL, NULL, NULL);
    TRY(cuStreamGetCtx, captured, &context);
    TRY(cuStreamGetPriority, captured, &number);
    TRY(cuStreamGetId, captured, &id);
    TRY(cuStreamGetDevice, captured, &number);
    TRY(cuStreamQuery, NULL);
    TRY(cuEventQuery, unrecorded);
    TRY(cuEventElapsedTime, &milliseconds, begun, begun);
    TRY(cuMemFreeAsync, address, idle);
    TRY(cuMemAllocAsync, &address, 8, idle);
    TRY(cuMemPrefetchAsync, managed, PAGE, 0, captured);
    TRY(cuStreamAttachMemAsync, captured, managed, 0, CU_MEM_ATTACH_GLOBAL);
    TRY(cuMemcpyBatchAsync_v2, ONE_COPY(device, managed, 8, STREAM), NULL);
    TRY(cuMemcpyBatchAsync_v2, ONE_COPY(device, managed, 8, STREAM), idle);
}

CASE(capture_modes) {
    const CUstreamCaptureMode GLOBAL = CU_STREAM_CAPTURE_MODE_GLOBAL,
                              LOCAL = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL,
                              RELAXED = CU_STREAM_CAPTURE_MODE_RELAXED;
    start();
    pthread_barrier_init(&turn, NULL, 2);
    captured = new_stream(CU_STREAM_NON_BLOCKING);
    set_scene("own, global", GLOBAL, false, GLOBAL);
    try_memory();
    try_streams();
    set_scene("own, relaxed", RELAXED, false, GLOBAL);
    try_memory();
    try_streams();
    set_scene("own, thread-local", LOCAL, false, GLOBAL);
    set_scene("own, global, from a thread-local thread", GLOBAL, false, LOCAL);
    set_scene("own, global, from a relaxed thread", GLOBAL, false, RELAXED);
    set_scene("another's, global", GLOBAL, true, GLOBAL);
    set_scene("another's, thread-local", LOCAL, true, GLOBAL);
    set_scene("another's, global, from a thread-local thread", GLOBAL, true, LOCAL);
    set_scene("another's, global, from a relaxed thread", GLOBAL, true, RELAXED);
    captured = new_stream(0);
    set_scene("a blocking stream, relaxed", RELAXED, false, GLOBAL);
    try_streams();
}
