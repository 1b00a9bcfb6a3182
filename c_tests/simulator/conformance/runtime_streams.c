/* The runtime's captures, pitched copies, managed memory and properties, and NVML's devices. */
#include "client.h"

#include <cuda_runtime_api.h>
#include <nvml.h>

__typeof__(cudaStreamQuery) cudaStreamQuery_ptsz;

CASE(runtime_graphs) {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t launchable;
    enum cudaStreamCaptureStatus status;
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    struct cudaPointerAttributes attributes[4];
    char *device, *managed, *pooled, host[64] = {1, 2, 3, 4, 5, 6, 7, 8};
    size_t pitch;
    unsigned flags;
    SETUP(cudaStreamCreate, &stream);
    GET(flags, cudaGetDeviceFlags, &flags);
    topic("managed memory");
    GET(managed == NULL, cudaMallocManaged, (void **)&managed, 0, cudaMemAttachGlobal);
    CALL(cudaMallocManaged, (void **)&managed, 64, cudaMemAttachGlobal);
    GET(attributes->type, cudaPointerGetAttributes, attributes, managed);
    topic("rows");
    GET(pitch, cudaMallocPitch, (void **)&device, &pitch, 0, 4);
    GET(pitch, cudaMallocPitch, (void **)&device, &pitch, 10, 4);
    CALL(cudaMemset2D, device, pitch, 9, 10, 4);
    CALL(cudaMemcpy2D, device, pitch, host, 4, 2, 2, cudaMemcpyHostToDevice);
    GET(host[35] * 10 + host[37], cudaMemcpy2D, host + 32, 3, device, pitch, 3, 2, cudaMemcpyDefault);
    CALL(cudaMemcpy2D, device, pitch, host, 1, 2, 2, cudaMemcpyHostToDevice);
    CALL(cudaMemcpy2D, device, pitch, host, 4, 2, 2, 77);
    CALL(cudaMemcpyPeer, device, 0, device + 8, 0, 2);
    topic("capture");
    GET(mode, cudaThreadExchangeStreamCaptureMode, &mode);
    CALL(cudaStreamBeginCapture, stream, cudaStreamCaptureModeGlobal);
    GET(status, cudaStreamIsCapturing, stream, &status);
    CALL(cudaMemsetAsync, managed, 5, 64, stream);
    CALL(cudaStreamEndCapture, stream, &graph);
    CALL(cudaGraphInstantiate, &launchable, graph, 0);
    CALL(cudaGraphLaunch, launchable, stream);
    GET(managed[63], cudaStreamSynchronize, stream);
    CALL(cudaGraphExecDestroy, launchable);
    CALL(cudaGraphDestroy, graph);
    topic("pools");
    CALL(cudaMallocAsync, (void **)&pooled, 8, stream);
    CALL(cudaFreeAsync, pooled, stream);
    topic("per-thread forms");
    SETUP(cudaLaunchHostFunc, stream, linger, NULL);
    CALL(cudaStreamQuery_ptsz, NULL);
    CALL(cudaStreamQuery, NULL);
}

CASE(runtime_properties) {
    /* CUDA 13's struct, of which these are the fields that it shares with CUDA 12's. */
    union {
        struct cudaDeviceProp start;
        char room[2048];
    } properties;
    cudaError_t (*describe)(void *, int) = symbol("cudaGetDeviceProperties");
    cudaMemPool_t pool;
    cudaStream_t stream;
    unsigned flags;
    int number;
    void *pinned;
    SHOW(describe(NULL, 0));
    SHOW(describe(&properties, NO_SUCH_DEVICE));
    SHOW(describe(&properties, 0));
    SHOW(properties.start.warpSize);
    SHOW(properties.start.sharedMemPerBlock);
    SHOW(properties.start.maxGridSize[2]);
    CALL(cudaSetDeviceFlags, 1 << 20);
    CALL(cudaSetDeviceFlags, cudaDeviceScheduleYield);
    GET(flags, cudaGetDeviceFlags, &flags);
    CALL(cudaDeviceGetDefaultMemPool, &pool, 0);
    CALL(cudaMemPoolTrimTo, pool, 0);
    GET(number, cudaDeviceGetStreamPriorityRange, &number, NULL);
    CALL(cudaStreamCreateWithPriority, &stream, cudaStreamNonBlocking, -1);
    GET(number, cudaStreamGetPriority, stream, &number);
    GET(flags, cudaStreamGetFlags, stream, &flags);
    SETUP(cudaMallocHost, &pinned, 8);
    GET(flags, cudaHostGetFlags, &flags, pinned);
}

CASE(nvml_devices) {
    nvmlDevice_t device, found;
    nvmlMemory_t memory;
    nvmlMemory_v2_t newer = {.version = nvmlMemory_v2};
    nvmlPciInfo_t bus;
    char text[NVML_DEVICE_UUID_V2_BUFFER_SIZE];
    unsigned number;
    int major, minor;
    CALL(nvmlDeviceGetHandleByIndex, 0, &device);
    CALL(nvmlInitWithFlags, 0);
    CALL(nvmlDeviceGetHandleByIndex, NO_SUCH_DEVICE, &device);
    CALL(nvmlDeviceGetHandleByIndex, 0, NULL);
    CALL(nvmlDeviceGetHandleByIndex, 0, &device);
    GET(number, nvmlDeviceGetIndex, device, &number);
    CALL(nvmlDeviceGetIndex, NULL, &number);
    CALL(nvmlDeviceGetName, device, text, 2);
    GET(strlen(text) > 3, nvmlDeviceGetName, device, text, sizeof text);
    GET(strlen(text), nvmlDeviceGetUUID, device, text, sizeof text);
    GET(found == device, nvmlDeviceGetHandleByUUID, text, &found);
    CALL(nvmlDeviceGetHandleByUUID, "GPU-00000000-0000-0000-0000-000000000000", &found);
    GET(strlen(bus.busId), nvmlDeviceGetPciInfo, device, &bus);
    GET(memory.used + memory.free == memory.total, nvmlDeviceGetMemoryInfo, device, &memory);
    CALL(nvmlDeviceGetMemoryInfo, device, NULL);
    CALL(nvmlDeviceGetMemoryInfo_v2, device, &newer);
    newer.version = 0;
    CALL(nvmlDeviceGetMemoryInfo_v2, device, &newer);
    GET(major > 0, nvmlDeviceGetCudaComputeCapability, device, &major, &minor);
    GET(major >= 12000, nvmlSystemGetCudaDriverVersion, &major);
    CALL(nvmlDeviceGetComputeRunningProcesses, device, NULL, NULL);
    GET(found == device, nvmlDeviceGetHandleByPciBusId, bus.busId, &found);
    CALL(nvmlDeviceGetHandleByPciBusId, "7777:77:07.0", &found);
}
