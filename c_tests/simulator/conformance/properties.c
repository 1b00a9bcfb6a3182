/* Properties of streams and contexts, callbacks, and the choice of visible devices. */
#include "client.h"

#include <nvml.h>
#include <stdio.h>
#include <sys/mman.h>

static void count_callback(CUstream stream, CUresult status, void *counter) {
    *(int *)counter += stream != NULL && status == CUDA_SUCCESS;
}

CASE(stream_properties) {
    int least, greatest, priority, calls = 0;
    unsigned long long id, other_id;
    unsigned version;
    size_t size;
    CUstream stream;
    CUdevice device;
    CUgraph graph;
    start();
    GET(least, cuCtxGetStreamPriorityRange, &least, &greatest);
    SHOW(greatest);
    CALL(cuCtxGetStreamPriorityRange, NULL, NULL);
    SETUP(cuStreamCreateWithPriority, &stream, 0, -100);
    GET(priority == greatest, cuStreamGetPriority, stream, &priority);
    SETUP(cuStreamCreateWithPriority, &stream, 0, 100);
    GET(priority, cuStreamGetPriority, stream, &priority);
    GET(priority, cuStreamGetPriority, NULL, &priority);
    CALL(cuStreamGetPriority, stream, NULL);
    CALL(cuStreamGetId, stream, &id);
    GET(id == other_id, cuStreamGetId, NULL, &other_id);
    GET(device, cuStreamGetDevice, stream, &device);
    SHOW((uintptr_t)stream >> 48 | (uintptr_t)current() >> 48);
    topic("callbacks");
    CALL(cuStreamAddCallback, stream, NULL, NULL, 0);
    CALL(cuStreamAddCallback, stream, count_callback, &calls, 1);
    CALL(cuStreamAddCallback, stream, count_callback, &calls, 0);
    GET(calls, cuStreamSynchronize, stream);
    SETUP(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_RELAXED);
    CALL(cuStreamAddCallback, stream, count_callback, &calls, 0);
    CALL(cuStreamEndCapture, stream, &graph);
    topic("contexts");
    GET(version, cuCtxGetApiVersion, NULL, &version);
    GET(size, cuCtxGetLimit, &size, CU_LIMIT_STACK_SIZE);
    GET(size, cuCtxGetLimit, &size, CU_LIMIT_MALLOC_HEAP_SIZE);
    CALL(cuCtxGetLimit, &size, 77);
}

static void count_devices(void) {
    int count;
    CALL(cuInit, 0);
    GET(count, cuDeviceGetCount, &count);
}

/* The GPU machine has one device. */
CASE(visible_devices) {
    static const char *const lists[] = {"0", " 0", "0,1", "1,0", "0,0", "0,-1,0", "-1", "0x", "none"};
    setenv("GPUSHIM_SIM_DEVICES", "1", 1);
    for (size_t index = 0; index < COUNT(lists); index++) {
        topic("\"%s\"", lists[index]);
        setenv("CUDA_VISIBLE_DEVICES", lists[index], 1);
        in_child(count_devices);
    }
}

/* Asks NVML in another process, since the driver reads the variable once. */
static char *uuid;

static void learn_uuid(void) {
    nvmlDevice_t device;
    SETUP(nvmlInit);
    SETUP(nvmlDeviceGetHandleByIndex, 0, &device);
    SETUP(nvmlDeviceGetUUID, device, uuid, NVML_DEVICE_UUID_V2_BUFFER_SIZE);
}

CASE(visible_devices_by_uuid) {
    static const char *const formats[] = {"%s", "%.12s", "%s,7", "GPU-x,%s", "%1$s,%1$s"};
    char list[2 * NVML_DEVICE_UUID_V2_BUFFER_SIZE];
    setenv("GPUSHIM_SIM_DEVICES", "1", 1);
    uuid = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    in_child(learn_uuid);
    for (size_t index = 0; index < COUNT(formats); index++) {
        topic("\"%s\"", formats[index]);
        snprintf(list, sizeof list, formats[index], uuid);
        setenv("CUDA_VISIBLE_DEVICES", list, 1);
        in_child(count_devices);
    }
}

CASE(nvml_links) {
    nvmlDevice_t device;
    nvmlFieldValue_t fields[] = {{.fieldId = NVML_FI_DEV_NVLINK_LINK_COUNT}, {.fieldId = 77777}};
    nvmlGpuFabricInfoV_t fabric = {.version = nvmlGpuFabricInfo_v2};
    SETUP(nvmlInit_v2);
    SETUP(nvmlDeviceGetHandleByIndex_v2, 0, &device);
    GET(fields[0].nvmlReturn, nvmlDeviceGetFieldValues, device, 2, fields);
    SHOW(fields[0].valueType);
    SHOW(fields[1].nvmlReturn);
    CALL(nvmlDeviceGetFieldValues, device, 1, NULL);
    CALL(nvmlDeviceGetGpuFabricInfoV, device, &fabric);
    CALL(nvmlDeviceGetGpuFabricInfoV, device, &(nvmlGpuFabricInfoV_t){.version = 77});
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    CALL(nvmlDeviceGetGpuFabricInfo, device, &(nvmlGpuFabricInfo_t){0});
}
