/* Instantiating and cloning graphs, their nodes, and the objects that they own. */
#include "client.h"

static CUstream stream;
static CUdeviceptr device;

static void begin(void) {
    start();
    stream = new_stream(CU_STREAM_NON_BLOCKING);
    device = device_memory(PAGE);
    SETUP(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_RELAXED);
}

CASE(graph_flags) {
    CUgraph graph;
    CUgraphExec executable;
    cuuint64_t found;
    begin();
    SETUP(cuMemsetD8Async, device, 1, PAGE, stream);
    SETUP(cuStreamEndCapture, stream, &graph);
    for (cuuint64_t flags = 0; flags < 16; flags += flags < 8 ? 1 : 5) {
        CUDA_GRAPH_INSTANTIATE_PARAMS given = {flags, stream, NULL, 77};
        topic("%d", (int)flags);
        CALL(cuGraphInstantiateWithFlags, &executable, graph, flags);
        executable = NULL;
        CALL(cuGraphInstantiateWithParams, &executable, graph, &given);
        SHOW(given.result_out);
        if (executable)
            GET(found, cuGraphExecGetFlags, executable, &found);
    }
}

static CUgraph capturing;
static const CUgraphNode *last;

static size_t count_last_nodes(CUstream of) {
    size_t count = 77;
    CUstreamCaptureStatus status;
    SETUP(cuStreamGetCaptureInfo_v2, of, &status, NULL, &capturing, &last, &count);
    return count;
}

CASE(graph_nodes) {
    CUgraph graph, clone;
    CUgraphNode fill, found;
    CUgraphNodeType type;
    size_t count;
    static int calls;
    begin();
    SHOW(count_last_nodes(stream));
    SETUP(cuMemsetD8Async, device, 1, PAGE, stream);
    SHOW(count_last_nodes(stream));
    GET(type, cuGraphNodeGetType, fill = last[0], &type);
    CUstream branch = new_stream(CU_STREAM_NON_BLOCKING);
    CUevent event = new_event();
    SETUP(cuEventRecord, event, stream);
    SETUP(cuStreamWaitEvent, branch, event, 0);
    SHOW(count_last_nodes(branch) == 1 && last[0] == fill);
    SETUP(cuMemcpyDtoDAsync, device, device + 8, 8, branch);
    SHOW(count_last_nodes(branch));
    GET(type, cuGraphNodeGetType, last[0], &type);
    SETUP(cuLaunchHostFunc, stream, count_call, &calls);
    SHOW(count_last_nodes(stream));
    GET(type, cuGraphNodeGetType, last[0], &type);
    SETUP(cuEventRecord, event, branch);
    SETUP(cuStreamWaitEvent, stream, event, 0);
    SHOW(count_last_nodes(stream));
    GET(count, cuGraphGetNodes, capturing, NULL, &count);
    GET(graph == capturing, cuStreamEndCapture, stream, &graph);
    CALL(cuGraphClone, &clone, graph);
    GET(found == fill, cuGraphNodeFindInClone, &found, fill, clone);
    GET(type, cuGraphNodeGetType, found, &type);
    CALL(cuGraphNodeFindInClone, &found, fill, graph);
    SETUP(cuGraphDestroy, graph);
    GET(count, cuGraphGetNodes, clone, NULL, &count);
}

static int destructions;

/* The driver runs destructors on a thread of its own. */
static int destroyed(void) {
    usleep(50 * 1000);
    return __atomic_exchange_n(&destructions, 0, __ATOMIC_SEQ_CST);
}

static CUuserObject new_object(unsigned references) {
    CUuserObject object;
    SETUP(cuUserObjectCreate, &object, &destructions, count_call, references,
          CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    return object;
}

CASE(graph_user_objects) {
    CUgraph graph, clone;
    CUgraphExec executable;
    begin();
    CUuserObject object = new_object(2);
    CALL(cuUserObjectCreate, &object, NULL, count_call, 1, 0);
    CALL(cuUserObjectCreate, &object, NULL, count_call, 0, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    CALL(cuUserObjectCreate, &object, NULL, NULL, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    CALL(cuUserObjectRetain, object, 0);
    CALL(cuUserObjectRetain, object, 1);
    GET(destroyed(), cuUserObjectRelease, object, 2);
    GET(destroyed(), cuUserObjectRelease, object, 1);
    topic("in a graph");
    SETUP(cuMemsetD8Async, device, 1, PAGE, stream);
    count_last_nodes(stream);
    CALL(cuGraphRetainUserObject, capturing, object = new_object(1), 1, CU_GRAPH_USER_OBJECT_MOVE);
    SETUP(cuStreamEndCapture, stream, &graph);
    CALL(cuGraphRetainUserObject, graph, object, 1, 2);
    CALL(cuGraphRetainUserObject, graph, object, 2, 0);
    GET(destroyed(), cuGraphReleaseUserObject, graph, object, 2);
    SETUP(cuGraphClone, &clone, graph);
    GET(destroyed(), cuGraphDestroy, graph);
    SETUP(cuGraphInstantiate, &executable, clone, 0);
    GET(destroyed(), cuGraphDestroy, clone);
    SETUP(cuGraphLaunch, executable, stream);
    SETUP(cuStreamSynchronize, stream);
    GET(destroyed(), cuGraphExecDestroy, executable);
}
