/* The forms of the functions whose default stream is the thread's own. */
#include "client.h"

#include <stdio.h>

__typeof__(cuMemcpyDtoH) cuMemcpyDtoH_v2_ptds;
__typeof__(cuMemsetD8) cuMemsetD8_v2_ptds;
__typeof__(cuMemsetD8Async) cuMemsetD8Async_ptsz;
__typeof__(cuStreamQuery) cuStreamQuery_ptsz, cuStreamSynchronize_ptsz;
__typeof__(cuStreamBeginCapture) cuStreamBeginCapture_v2_ptsz;
__typeof__(cuStreamEndCapture) cuStreamEndCapture_ptsz;

static void look_up(const char *name, int version) {
    static const char *const revisions[] = {"", "_v2", "_v3"}, *const forms[] = {"", "_ptds", "_ptsz"};
    void *function = NULL;
    CUdriverProcAddressQueryResult status = 77;
    char export[64], found[64] = "no export";
    topic("%s at %d", name, version);
    if (!begin_call("cuGetProcAddress(name, &function, version, 2, &status)"))
        return;
    int code = FUNCTION(cuGetProcAddress_v2)(name, &function, version, 2, &status);
    for (int index = 0; index < 9; index++) {
        snprintf(export, sizeof export, "%s%s%s", name, revisions[index / 3], forms[index % 3]);
        if (symbol(export) == function)
            strcpy(found, export);
    }
    end_call_with(code, "status %d, %s", status, function ? found : "null");
}

static void query_own_stream(void) {
    start();
    CALL(cuStreamQuery_ptsz, NULL);
}

CASE(per_thread_forms) {
    CUgraph graph;
    look_up("cuMemcpyHtoD", 3020);
    look_up("cuMemcpyHtoD", 7000);
    look_up("cuMemcpyAsync", 4000);
    look_up("cuMemcpyAsync", 13000);
    look_up("cuMemAlloc", 13000);
    look_up("cuStreamBeginCapture", 10000);
    look_up("cuStreamBeginCapture", 13000);
    look_up("cuMemcpyBatchAsync", 12070);
    look_up("cuMemcpyBatchAsync", 12080);
    look_up("cuMemcpyBatchAsync", 13000);
    start();
    CUstream blocking = new_stream(0);
    CUevent passed = new_event();
    CUdeviceptr device = device_memory(PAGE);
    char *pinned = pinned_memory(PAGE, 0);
    SETUP(cuMemsetD8, device, 0, PAGE);
    SETUP(cuCtxSynchronize);
    topic("the thread's stream is busy");
    SETUP(cuLaunchHostFunc, CU_STREAM_PER_THREAD, linger, NULL);
    CALL(cuMemsetD8Async_ptsz, device, 1, PAGE, NULL);
    CALL(cuStreamQuery_ptsz, NULL);
    CALL(cuStreamQuery_ptsz, CU_STREAM_LEGACY);
    CALL(cuStreamQuery, blocking);
    in_thread(query_own_stream);
    GET(device_holds(device, 1, PAGE), cuStreamSynchronize_ptsz, NULL);
    topic("a blocking stream is busy");
    WAITS_FOR(blocking, cuMemcpyDtoH_v2_ptds, pinned, device, PAGE);
    topic("the legacy stream is busy");
    WAITS(cuMemcpyDtoH_v2_ptds, pinned, device, PAGE);
    WAITS(cuStreamSynchronize_ptsz, NULL);
    WAITS(cuStreamSynchronize, blocking);
    topic("capture");
    GET(capture_status(CU_STREAM_PER_THREAD), cuStreamBeginCapture_v2_ptsz, NULL,
        CU_STREAM_CAPTURE_MODE_RELAXED);
    SHOW(capture_status(NULL));
    GET(capture_status(CU_STREAM_PER_THREAD), cuMemsetD8_v2_ptds, device, 2, PAGE);
    CALL(cuMemcpyDtoH_v2_ptds, pinned, device, PAGE);
    SHOW(capture_status(CU_STREAM_PER_THREAD));
    CALL(cuStreamEndCapture_ptsz, NULL, &graph);
}
