/* Capturing work into graphs, and launching those. */
#include "client.h"

#define GLOBAL CU_STREAM_CAPTURE_MODE_GLOBAL
#define RELAXED CU_STREAM_CAPTURE_MODE_RELAXED

static CUstream origin;
static CUgraph graph;

static long nodes(void) {
    size_t count = 0;
    int code = FUNCTION(cuGraphGetNodes)(graph, NULL, &count);
    return code ? -code : (long)count;
}

static void end_elsewhere(void) {
    start();
    CALL(cuStreamEndCapture, origin, &graph);
}

CASE(capture_begin_and_end) {
    CUstreamCaptureStatus status;
    cuuint64_t id, first_id;
    start();
    CUdeviceptr device = device_memory(PAGE);
    CUevent event = new_event();
    origin = new_stream(CU_STREAM_NON_BLOCKING);
    CALL(cuStreamBeginCapture, NULL, GLOBAL);
    CALL(cuStreamBeginCapture, CU_STREAM_LEGACY, GLOBAL);
    CALL(cuStreamBeginCapture, origin, 77);
    CALL(cuStreamEndCapture, origin, &graph);
    CALL(cuStreamEndCapture, NULL, &graph);
    GET(status, cuStreamGetCaptureInfo, origin, &status, &id, NULL, NULL, NULL);
    topic("empty");
    GET(capture_status(origin), cuStreamBeginCapture, origin, GLOBAL);
    GET(status, cuStreamGetCaptureInfo, origin, &status, &first_id, NULL, NULL, NULL);
    CALL(cuStreamGetCaptureInfo, origin, NULL, &id, NULL, NULL, NULL);
    CALL(cuStreamBeginCapture, origin, GLOBAL);
    SHOW(capture_status(origin));
    GET(nodes(), cuStreamEndCapture, origin, &graph);
    SHOW(capture_status(origin));
    CALL(cuGraphDestroy, graph);
    CALL(cuGraphDestroy, NULL);
    topic("no place for the graph");
    CALL(cuStreamBeginCapture, origin, GLOBAL);
    GET(id == first_id, cuStreamGetCaptureInfo, origin, &status, &id, NULL, NULL, NULL);
    CALL(cuStreamEndCapture, origin, NULL);
    SHOW(capture_status(origin));
    topic("invalidated");
    origin = new_stream(CU_STREAM_NON_BLOCKING);
    CALL(cuStreamBeginCapture, origin, RELAXED);
    CALL(cuStreamSynchronize, origin);
    GET(status, cuStreamGetCaptureInfo, origin, &status, &id, NULL, NULL, NULL);
    CALL(cuMemsetD8Async, device, 0, 8, origin);
    CALL(cuMemsetD8Async, device, 0, 0, origin);
    CALL(cuMemsetD8Async, 0, 0, 8, origin);
    CALL(cuEventRecord, event, origin);
    CALL(cuStreamQuery, origin);
    CALL(cuCtxSynchronize);
    CALL(cuStreamBeginCapture, origin, RELAXED);
    graph = (CUgraph)1;
    CALL(cuStreamEndCapture, origin, &graph);
    SHOW(graph == NULL);
    CALL(cuStreamSynchronize, origin);
    topic("ended by another thread, relaxed");
    CALL(cuStreamBeginCapture, origin, RELAXED);
    in_thread(end_elsewhere);
    topic("ended by another thread, global");
    CALL(cuStreamBeginCapture, origin, GLOBAL);
    in_thread(end_elsewhere);
    SHOW(capture_status(origin));
    CALL(cuStreamEndCapture, origin, &graph);
    topic("destroyed while capturing");
    origin = new_stream(CU_STREAM_NON_BLOCKING);
    CALL(cuStreamBeginCapture, origin, GLOBAL);
    CALL(cuStreamDestroy, origin);
    CALL(cuMemAlloc, &device, 8);
    CALL(cuCtxSynchronize);
}

static CUstream side;
static CUevent fork_event, join_event;

/* Starts afresh, with `side` drawn into the capture of `origin`. */
static void fork_a_capture(const char *subject) {
    topic("%s", subject);
    origin = new_stream(CU_STREAM_NON_BLOCKING), side = new_stream(CU_STREAM_NON_BLOCKING);
    fork_event = new_event(), join_event = new_event();
    SETUP(cuStreamBeginCapture, origin, RELAXED);
    SETUP(cuEventRecord, fork_event, origin);
    SETUP(cuStreamWaitEvent, side, fork_event, 0);
}

static void end_the_capture(void) {
    SHOW(capture_status(origin));
    GET(nodes(), cuStreamEndCapture, origin, &graph);
    SHOW(capture_status(side));
}

CASE(capture_across_streams) {
    float milliseconds;
    start();
    CUdeviceptr device = device_memory(PAGE);
    CUstream third = new_stream(CU_STREAM_NON_BLOCKING);
    CUevent outside = new_event(), unrecorded = new_event();
    SETUP(cuEventRecord, outside, third);
    fork_a_capture("joined");
    GET(capture_status(side), cuMemsetD8Async, device, 1, 8, side);
    CALL(cuMemsetD8Async, device + 8, 1, 8, origin);
    CALL(cuEventRecord, join_event, side);
    CALL(cuStreamWaitEvent, origin, join_event, 0);
    end_the_capture();
    topic("an event of a capture that has ended");
    CALL(cuEventQuery, join_event);
    CALL(cuEventSynchronize, join_event);
    CALL(cuStreamWaitEvent, third, join_event, 0);
    CALL(cuEventElapsedTime, &milliseconds, fork_event, join_event);
    CALL(cuEventRecord, join_event, third);
    CALL(cuEventSynchronize, join_event);
    fork_a_capture("not joined, with no work");
    end_the_capture();
    fork_a_capture("not joined");
    CALL(cuMemsetD8Async, device, 1, 8, side);
    end_the_capture();
    fork_a_capture("ended in the wrong stream");
    CALL(cuStreamEndCapture, side, &graph);
    end_the_capture();
    fork_a_capture("querying a captured event");
    CALL(cuEventQuery, fork_event);
    end_the_capture();
    fork_a_capture("waiting for a captured event");
    CALL(cuEventSynchronize, fork_event);
    CALL(cuStreamWaitEvent, third, fork_event, 0);
    SHOW(capture_status(third));
    end_the_capture();
    fork_a_capture("timing a captured event");
    CALL(cuEventElapsedTime, &milliseconds, outside, fork_event);
    end_the_capture();
    fork_a_capture("an event that was never recorded");
    CALL(cuStreamWaitEvent, origin, unrecorded, 0);
    end_the_capture();
    fork_a_capture("an event from outside");
    CALL(cuStreamWaitEvent, origin, outside, 0);
    end_the_capture();
    fork_a_capture("the legacy stream joins");
    CALL(cuStreamWaitEvent, NULL, fork_event, 0);
    end_the_capture();
    fork_a_capture("two captures");
    CALL(cuStreamBeginCapture, third, RELAXED);
    CALL(cuStreamWaitEvent, third, fork_event, 0);
    CALL(cuStreamEndCapture, third, &graph);
    end_the_capture();
    topic("flags outside a capture");
    CALL(cuStreamWaitEvent, third, outside, CU_EVENT_WAIT_EXTERNAL);
    CALL(cuEventRecordWithFlags, outside, third, CU_EVENT_RECORD_EXTERNAL);
    CALL(cuEventRecordWithFlags, outside, third, 64);
    CALL(cuEventRecordWithFlags, outside, third, 0);
}

CASE(graphs) {
    CUgraphExec launchable;
    int calls = 0;
    start();
    origin = new_stream(0);
    CUdeviceptr device = device_memory(4 * MIB), other = device_memory(PAGE);
    char *pageable = pageable_memory(4 * MIB, 1), *back = pageable_memory(4 * MIB, 0);
    char *pinned = pinned_memory(PAGE, 0);
    CUDA_MEMCPY2D plane = rows((CUdeviceptr)pinned, other, 8, 2, 16);
    SETUP(cuMemsetD8, device, 0, 4 * MIB);
    SETUP(cuStreamBeginCapture, origin, GLOBAL);
    CALL(cuMemcpyHtoDAsync, device, pageable, 4 * MIB, origin);
    CALL(cuMemcpyDtoHAsync, back, device, 4 * MIB, origin);
    CALL(cuMemsetD8Async, other, 7, PAGE, origin);
    CALL(cuMemcpy2DAsync, &plane, origin);
    CALL(cuMemcpyAsync, (CUdeviceptr)pinned + 64, (CUdeviceptr)pageable, 8, origin);
    CALL(cuStreamWriteValue32, origin, (CUdeviceptr)pinned + 128, 9, 0);
    CALL(cuLaunchHostFunc, origin, count_call, &calls);
    CALL(cuMemcpyAsync, device, other, 0, origin);
    GET(nodes(), cuStreamEndCapture, origin, &graph);
    SHOW(device_holds(device, 0, 4 * MIB) && host_holds(pinned, 0, PAGE) && calls == 0);
    CALL(cuGraphGetNodes, graph, NULL, NULL);
    CALL(cuGraphInstantiate, NULL, graph, 0);
    CALL(cuGraphInstantiate, &launchable, NULL, 0);
    CALL(cuGraphInstantiate, &launchable, graph, 1 << 20);
    CALL(cuGraphInstantiate, &launchable, graph, CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
    CALL(cuGraphDestroy, graph);
    CALL(cuGraphUpload, launchable, origin);
    CALL(cuGraphLaunch, NULL, origin);
    for (int byte = 2; byte < 4; byte++) {
        topic("launch %d", byte - 1);
        memset(pageable, byte, 4 * MIB);
        CALL(cuGraphLaunch, launchable, origin);
        GET(host_holds(back, byte, 4 * MIB), cuStreamSynchronize, origin);
        SHOW(pinned[0] + pinned[8] + pinned[16]);
        SHOW(pinned[64]);
        SHOW(pinned[128]);
        SHOW(calls);
    }
    topic("launched into a capture");
    CALL(cuStreamBeginCapture, origin, GLOBAL);
    CALL(cuGraphLaunch, launchable, origin);
    CALL(cuStreamEndCapture, origin, &graph);
    topic("destroyed while queued");
    CALL(cuGraphLaunch, launchable, NULL);
    CALL(cuGraphExecDestroy, launchable);
    GET(calls, cuCtxSynchronize);
    CALL(cuGraphExecDestroy, NULL);
}
