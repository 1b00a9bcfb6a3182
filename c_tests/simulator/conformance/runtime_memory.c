/* The runtime's memory, copies, streams and sharing. */
#include "client.h"

#include <cuda_runtime_api.h>

#define holds(pointer, byte, size) device_holds((CUdeviceptr)(pointer), byte, size)

static void describe(const char *kind, const void *pointer) {
    /* The struct has grown since the header that we compile with. */
    struct cudaPointerAttributes found[8];
    topic("%s", kind);
    if (!begin_call("cudaPointerGetAttributes(&found, pointer)"))
        return;
    int code = FUNCTION(cudaPointerGetAttributes)(found, pointer);
    code
        ? end_call(code)
        : end_call_with(0, "type %d, device %d, on the device %d, on the host %d", found->type, found->device,
                        pointer && found->devicePointer == pointer, pointer && found->hostPointer == pointer);
}

CASE(runtime_memory) {
    void *device = &device, *pinned = &pinned, *alias;
    char *pages = pageable_memory(2 * PAGE, 0);
    size_t available, total;
    GET(device == NULL, cudaMalloc, &device, 0);
    CALL(cudaMalloc, NULL, 8);
    CALL(cudaMalloc, &device, (size_t)1 << 46);
    CALL(cudaMalloc, &device, 1000);
    GET(available <= total, cudaMemGetInfo, &available, &total);
    GET(pinned == NULL, cudaMallocHost, &pinned, 0);
    CALL(cudaMallocHost, NULL, 8);
    CALL(cudaMallocHost, &pinned, 8);
    CALL(cudaHostAlloc, &pinned, 8, 64);
    CALL(cudaHostAlloc, &pinned, 1000, cudaHostAllocMapped);
    GET(alias == pinned, cudaHostGetDevicePointer, &alias, pinned, 0);
    CALL(cudaHostGetDevicePointer, &alias, pages, 0);
    CALL(cudaHostRegister, NULL, PAGE, 0);
    CALL(cudaHostRegister, pages, 0, 0);
    CALL(cudaHostRegister, pages, PAGE, 64);
    CALL(cudaHostRegister, pages, PAGE, cudaHostRegisterDefault);
    CALL(cudaHostRegister, pages, PAGE, cudaHostRegisterDefault);
    CALL(cudaPointerGetAttributes, NULL, device);
    describe("device", (char *)device + 8);
    describe("pinned", pinned);
    describe("registered", pages);
    describe("pageable", pages + PAGE);
    describe("null", NULL);
    topic("freeing");
    CALL(cudaHostUnregister, pages + PAGE);
    CALL(cudaHostUnregister, pages);
    CALL(cudaFree, (char *)device + 8);
    CALL(cudaFree, pages);
    CALL(cudaFreeHost, device);
    CALL(cudaFree, device);
    CALL(cudaFree, device);
    CALL(cudaFreeHost, NULL);
    CALL(cudaFreeHost, pages);
    CALL(cudaFreeHost, pinned);
}

CASE(runtime_copies) {
    static const char *const kinds[] = {"pageable", "pinned", "device"};
    start();
    char *device = (char *)device_memory(1000), *pageable = pageable_memory(PAGE, 1);
    char *memory[] = {pageable, pinned_memory(1000, 2), device};
    GET(holds(device, 1, 1000), cudaMemcpy, device, pageable, 1000, cudaMemcpyHostToDevice);
    GET(holds(device, 0x34, 500), cudaMemset, device, 0x1234, 500);
    GET(holds(device, 0x34, 1000), cudaMemcpy, device + 500, device, 500, cudaMemcpyDeviceToDevice);
    GET(host_holds(pageable, 0x34, 1000), cudaMemcpy, pageable, device, 1000, cudaMemcpyDefault);
    CALL(cudaMemcpy, device, pageable, 1001, cudaMemcpyDefault);
    CALL(cudaMemcpy, device, pageable, 8, 77);
    CALL(cudaMemcpy, device, pageable, 0, 77);
    CALL(cudaMemcpy, NULL, NULL, 0, cudaMemcpyDefault);
    CALL(cudaMemcpy, NULL, pageable, 8, cudaMemcpyHostToDevice);
    CALL(cudaMemcpy, device, NULL, 8, cudaMemcpyHostToDevice);
    CALL(cudaMemcpyAsync, pageable, device, 1001, cudaMemcpyDeviceToHost, NULL);
    CALL(cudaMemcpyAsync, device, pageable, 8, 77, NULL);
    CALL(cudaMemset, device, 0, 1001);
    CALL(cudaMemset, pageable, 0, 8);
    CALL(cudaMemset, NULL, 0, 0);
    for (int from = 0; from < 3; from++) {
        for (int to = 0; to < 3; to++) {
            char *source = memory[from], *destination = memory[to] + 64;
            topic("%s to %s", kinds[from], kinds[to]);
            CALL(cudaMemcpy, destination, source, 8, cudaMemcpyHostToHost);
            CALL(cudaMemcpy, destination, source, 8, cudaMemcpyHostToDevice);
            CALL(cudaMemcpy, destination, source, 8, cudaMemcpyDeviceToHost);
            CALL(cudaMemcpy, destination, source, 8, cudaMemcpyDeviceToDevice);
        }
    }
}

CASE(runtime_streams) {
    cudaStream_t stream, other;
    cudaEvent_t begun, done;
    float milliseconds;
    CALL(cudaStreamCreate, NULL);
    CALL(cudaStreamCreate, &other);
    CALL(cudaStreamCreateWithFlags, &stream, 64);
    CALL(cudaStreamCreateWithFlags, &stream, cudaStreamNonBlocking);
    CALL(cudaEventCreate, NULL);
    CALL(cudaEventCreate, &begun);
    CALL(cudaEventCreateWithFlags, &done, 64);
    CALL(cudaEventCreateWithFlags, &done, cudaEventBlockingSync);
    char *device = (char *)device_memory(PAGE), *pinned = pinned_memory(PAGE, 0);
    CALL(cudaMemsetAsync, device, 8, PAGE, stream);
    CALL(cudaEventRecord, begun, stream);
    CALL(cudaLaunchHostFunc, stream, linger, NULL);
    CALL(cudaEventRecord, done, stream);
    CALL(cudaGetLastError);
    CALL(cudaStreamQuery, stream);
    CALL(cudaEventQuery, done);
    CALL(cudaGetLastError);
    CALL(cudaStreamWaitEvent, other, done, 0);
    GET(host_holds(pinned, 0, PAGE), cudaMemcpyAsync, pinned, device, PAGE, cudaMemcpyDefault, other);
    GET(host_holds(pinned, 8, PAGE), cudaStreamSynchronize, other);
    CALL(cudaEventSynchronize, done);
    GET(milliseconds > 50, cudaEventElapsedTime, &milliseconds, begun, done);
    CALL(cudaEventRecord, NULL, stream);
    CALL(cudaEventDestroy, NULL);
    CALL(cudaEventDestroy, done);
    CALL(cudaStreamDestroy, NULL);
    CALL(cudaStreamDestroy, stream);
}

static void open_handle(void) {
    cudaIpcMemHandle_t handle, zeros = {{0}};
    void *memory, *second;
    await(&handle, sizeof handle);
    topic("importer");
    GET(holds(memory, 1, MIB), cudaIpcOpenMemHandle, &memory, handle, cudaIpcMemLazyEnablePeerAccess);
    GET(second == memory, cudaIpcOpenMemHandle, &second, handle, cudaIpcMemLazyEnablePeerAccess);
    CALL(cudaIpcOpenMemHandle, &second, zeros, cudaIpcMemLazyEnablePeerAccess);
    CALL(cudaIpcOpenMemHandle, NULL, handle, cudaIpcMemLazyEnablePeerAccess);
    CALL(cudaMemset, memory, 2, MIB);
    CALL(cudaDeviceSynchronize);
    for (int closes = 0; closes < 3; closes++)
        CALL(cudaIpcCloseMemHandle, memory);
}

CASE(runtime_sharing) {
    cudaIpcMemHandle_t handle;
    void *memory, *own;
    start_peer(open_handle);
    SETUP(cudaMalloc, &memory, MIB);
    SETUP(cudaMemset, memory, 1, MIB);
    SETUP(cudaDeviceSynchronize);
    topic("exporter");
    CALL(cudaIpcGetMemHandle, NULL, memory);
    CALL(cudaIpcGetMemHandle, &handle, &handle);
    CALL(cudaIpcGetMemHandle, &handle, memory);
    CALL(cudaIpcOpenMemHandle, &own, handle, cudaIpcMemLazyEnablePeerAccess);
    pass(&handle, sizeof handle, -1);
    await_peer_exit();
    topic("exporter");
    SHOW(holds(memory, 2, MIB));
    CALL(cudaFree, memory);
}
