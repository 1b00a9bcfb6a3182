/* The runtime's devices, contexts and errors, and NVML. */
#include "client.h"

#include <cuda_runtime_api.h>
#include <nvml.h>

static int primary_is_active(void) {
    unsigned flags;
    int active = -1;
    FUNCTION(cuDevicePrimaryCtxGetState)(0, &flags, &active);
    return active;
}

static void use_another_thread(void) {
    int device;
    topic("another thread");
    CALL(cudaPeekAtLastError);
    GET(device, cudaGetDevice, &device);
    SHOW(current() != NULL);
    GET(current() != NULL, cudaFree, NULL);
}

static void use_a_forked_child(void) {
    void *memory;
    topic("a forked child");
    CALL(cudaSetDevice, 0);
    CALL(cudaMalloc, &memory, 8);
}

CASE(runtime_devices) {
    int number;
    char text[64];
    void *function;
    enum cudaDriverEntryPointQueryResult status;
    GET(number >= 12000, cudaDriverGetVersion, &number);
    GET(number >= 12000, cudaRuntimeGetVersion, &number);
    CALL(cudaDriverGetVersion, NULL);
    CALL(cudaRuntimeGetVersion, NULL);
    GET(number > 0, cudaGetDeviceCount, &number);
    CALL(cudaGetDeviceCount, NULL);
    GET(number, cudaGetDevice, &number);
    CALL(cudaGetDevice, NULL);
    GET(number, cudaDeviceGetAttribute, &number, cudaDevAttrUnifiedAddressing, 0);
    CALL(cudaDeviceGetAttribute, &number, cudaDevAttrUnifiedAddressing, NO_SUCH_DEVICE);
    CALL(cudaDeviceGetAttribute, &number, 9999, 0);
    GET(strlen(text), cudaDeviceGetPCIBusId, text, sizeof text, 0);
    CALL(cudaDeviceGetPCIBusId, text, sizeof text, NO_SUCH_DEVICE);
    GET(number, cudaDeviceCanAccessPeer, &number, 0, 0);
    CALL(cudaDeviceCanAccessPeer, &number, 0, NO_SUCH_DEVICE);
    SHOW(primary_is_active());
    CALL(cudaSetDevice, -1);
    CALL(cudaSetDevice, NO_SUCH_DEVICE);
    GET(primary_is_active(), cudaSetDevice, 0);
    SHOW(current() != NULL);
    CALL(cudaDeviceEnablePeerAccess, 0, 0);
    CALL(cudaDeviceEnablePeerAccess, NO_SUCH_DEVICE, 0);
    CALL(cudaDeviceSynchronize);
    GET(function == symbol("cuMemAlloc_v2"), cudaGetDriverEntryPointByVersion, "cuMemAlloc", &function, 12000,
        0, &status);
    GET(status, cudaGetDriverEntryPointByVersion, "cuNoSuchFunction", &function, 12000, 0, &status);
    GET(status, cudaGetDriverEntryPointByVersion, "cuMemCreate", &function, 10010, 0, &status);
    CALL(cudaGetDriverEntryPointByVersion, "cuInit", &function, 99000, 0, &status);
    topic("the last error");
    CALL(cudaSetDevice, NO_SUCH_DEVICE);
    CALL(cudaSetDevice, 0);
    CALL(cudaPeekAtLastError);
    CALL(cudaGetLastError);
    CALL(cudaGetLastError);
    CALL(cudaSetDevice, NO_SUCH_DEVICE);
    in_thread(use_another_thread);
    in_child(use_a_forked_child);
}

CASE(runtime_with_hidden_devices) {
    int number = 77;
    void *memory;
    hide_devices();
    CALL(cudaGetDeviceCount, &number);
    CALL(cudaGetDevice, &number);
    CALL(cudaSetDevice, 0);
    CALL(cudaMalloc, &memory, 8);
    CALL(cudaFree, NULL);
    CALL(cudaDriverGetVersion, &number);
}

CASE(runtime_and_driver) {
    CUcontext primary, created, owner;
    void *memory;
    GET(current() != NULL, cudaMalloc, &memory, 8);
    GET(primary == current(), cuDevicePrimaryCtxRetain, &primary, 0);
    CALL(cuDevicePrimaryCtxRelease, 0);
    CALL(cuMemFree, (CUdeviceptr)memory);
    CALL(cudaFree, (void *)device_memory(8));
    topic("a created context");
    CALL(cuCtxCreate, &created, 0, 0);
    GET(current() == created, cudaMalloc, &memory, 8);
    GET(owner == created, cuPointerGetAttribute, &owner, CU_POINTER_ATTRIBUTE_CONTEXT, (CUdeviceptr)memory);
    GET(current() == primary, cudaSetDevice, 0);
    CALL(cuCtxDestroy, created);
    topic("no context");
    while (current())
        SETUP(cuCtxPopCurrent, NULL);
    GET(current() == primary, cudaMalloc, &memory, 8);
    topic("a reset");
    GET(primary_is_active(), cudaDeviceReset);
    SHOW(current() == primary);
    CALL(cudaFree, memory);
    GET(primary_is_active(), cudaMalloc, &memory, 8);
    CALL(cuDevicePrimaryCtxReset, 0);
    GET(primary_is_active(), cudaMalloc, &memory, 8);
}

CASE(runtime_error_names) {
    static const int codes[] = {0,   1,   2,   3,   4,   21,  34,  35,  46,  100, 101,
                                201, 208, 217, 304, 400, 401, 500, 600, 700, 704, 705,
                                709, 712, 713, 719, 800, 801, 802, 803, 804, 999, 12345};
    for (size_t index = 0; index < COUNT(codes); index++) {
        topic("%d", codes[index]);
        if (begin_call("cudaGetErrorName(code)"))
            end_call_with(0, "%s", FUNCTION(cudaGetErrorName)(codes[index]));
    }
}

CASE(nvml) {
    unsigned count;
    char version[NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE];
    CALL(nvmlDeviceGetCount, &count);
    CALL(nvmlShutdown);
    CALL(nvmlInit);
    CALL(nvmlInit);
    GET(count > 0, nvmlDeviceGetCount, &count);
    CALL(nvmlDeviceGetCount, NULL);
    CALL(nvmlSystemGetDriverVersion, version, sizeof version);
    CALL(nvmlSystemGetDriverVersion, version, 2);
    CALL(nvmlSystemGetDriverVersion, NULL, sizeof version);
    CALL(nvmlShutdown);
    CALL(nvmlDeviceGetCount, &count);
    CALL(nvmlShutdown);
    CALL(nvmlDeviceGetCount, &count);
}

CASE(nvml_processes) {
    nvmlDevice_t device;
    nvmlProcessInfo_t processes[16];
    unsigned room = COUNT(processes), no_room = 0;
    start();
    device_memory(64 * MIB);
    SETUP(nvmlInit);
    SETUP(nvmlDeviceGetHandleByIndex, 0, &device);
    CALL(nvmlDeviceGetComputeRunningProcesses, device, &no_room, NULL);
    SHOW(no_room > 0);
    GET(room > 0, nvmlDeviceGetComputeRunningProcesses, device, &room, processes);
    SHOW(processes[0].usedGpuMemory >= 64 * MIB);
    SHOW(processes[0].gpuInstanceId);
    GET(room, nvmlDeviceGetGraphicsRunningProcesses, device, &room, processes);
}

CASE(runtime_entry_points) {
    void *function;
    enum cudaDriverEntryPointQueryResult status;
    GET(function == symbol("cuMemAlloc_v2"), cudaGetDriverEntryPoint, "cuMemAlloc", &function, 0, &status);
    GET(function == symbol("cuMemcpy_ptds"), cudaGetDriverEntryPoint, "cuMemcpy", &function,
        cudaEnablePerThreadDefaultStream, NULL);
    GET(function == symbol("cuCtxCreate_v4"), cudaGetDriverEntryPoint, "cuCtxCreate", &function, 0, NULL);
    GET(function == symbol("cuCtxGetDevice"), cudaGetDriverEntryPoint, "cuCtxGetDevice", &function, 0, NULL);
    GET(status, cudaGetDriverEntryPoint, "cuNoSuchFunction", &function, 0, &status);
}
