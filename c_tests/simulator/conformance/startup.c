/* Starting the driver, finding its functions, and asking about devices. */
#include "client.h"

#include <stdio.h>

#undef cuMemAlloc
#undef cuMemFree
#undef cuGetProcAddress
/* The signatures that these names had first, and that the driver still exports. */
CUresult cuMemAlloc(unsigned *address, unsigned size);
CUresult cuMemFree(unsigned address);
CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags);

static void try_a_few_calls(void) {
    int number;
    CUcontext context;
    CUdeviceptr address;
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    void *function, *values[] = {&number};
    const char *text;
    CALL(cuDriverGetVersion, &number);
    CALL(cuGetErrorName, CUDA_SUCCESS, &text);
    CALL(cuGetProcAddress_v2, "cuInit", &function, 12000, 0, NULL);
    CALL(cuDeviceGetCount, &number);
    CALL(cuDeviceGet, &number, 0);
    CALL(cuDeviceGetAttribute, &number, CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 0);
    CALL(cuCtxGetCurrent, &context);
    CALL(cuDevicePrimaryCtxRetain, &context, 0);
    CALL(cuMemAlloc_v2, &address, 8);
    CALL(cuMemFree_v2, 0);
    CALL(cuPointerGetAttributes, 1, &attribute, values, (CUdeviceptr)&number);
    CALL(cuStreamSynchronize, NULL);
}

static void try_after_fork(void) {
    topic("in a forked child");
    try_a_few_calls();
    CALL(cuInit, 0);
}

CASE(init) {
    unsigned small_address;
    topic("before cuInit");
    try_a_few_calls();
    CALL(cuDriverGetVersion, NULL);
    topic("starting");
    CALL(cuInit, 1);
    CALL(cuInit, 0);
    CALL(cuInit, 0);
    CALL(cuInit, 1);
    start();
    CALL(cuMemAlloc, &small_address, 8);
    CALL(cuMemFree, 256);
    in_child(try_after_fork);
}

CASE(init_with_hidden_devices) {
    int count;
    hide_devices();
    CALL(cuInit, 0);
    CALL(cuDeviceGetCount, &count);
    CALL(cuInit, 0);
}

CASE(error_names) {
    static const int codes[] = {0,   1,   2,   3,   4,   34,  46,  100, 101, 201, 208,
                                217, 303, 304, 400, 401, 500, 600, 700, 704, 705, 708,
                                709, 712, 713, 719, 800, 801, 802, 803, 804, 999, 12345};
    const char *text;
    for (size_t index = 0; index < COUNT(codes); index++) {
        topic("%d", codes[index]);
        if (begin_call("cuGetErrorName(code, &text)")) {
            int code = FUNCTION(cuGetErrorName)(codes[index], &text);
            end_call_with(code, "%s", text ? text : "null");
        }
    }
    topic("descriptions");
    GET(*text != 0, cuGetErrorString, CUDA_ERROR_OUT_OF_MEMORY, &text);
    CALL(cuGetErrorString, 12345, &text);
    SHOW(text == NULL);
}

static void look_up(const char *name, int version) {
    void *function = NULL;
    CUdriverProcAddressQueryResult status = 77;
    char export[64] = "null";
    topic("%s at %d", name, version);
    if (!begin_call("cuGetProcAddress(name, &function, version, 0, &status)"))
        return;
    int code = FUNCTION(cuGetProcAddress_v2)(name, &function, version, 0, &status);
    for (int revision = 4; function && revision > 0; revision--) {
        snprintf(export, sizeof export, revision > 1 ? "%s_v%d" : "%s", name, revision);
        if (symbol(export) == function)
            break;
        strcpy(export, "no export");
    }
    end_call_with(code, "status %d, %s", status, export);
}

CASE(lookup) {
    static const struct {
        const char *name;
        int versions[4];
    } requests[] = {
        {"cuInit", {1000, 2000, 13000, 99000}},
        {"cuMemAlloc", {2000, 3020, 13000}},
        {"cuMemAlloc_v2", {12000}},
        {"cuCtxCreate", {3020, 11040, 12050, 13000}},
        {"cuCtxGetDevice", {12080, 13000}},
        {"cuCtxSynchronize", {12080, 13000}},
        {"cuGetProcAddress", {11030, 12000}},
        {"cuDeviceGetUuid", {9020, 11040}},
        {"cuMemCreate", {10010, 10020}},
        {"cuMemGetHandleForAddressRange", {11060, 11070}},
        {"cuIpcOpenMemHandle", {11000}},
        {"cuStreamWriteValue64", {11070}},
        {"cuLaunchKernel", {4000}},
        {"cuNoSuchFunction", {12000}},
        {"", {12000}},
    };
    void *function;
    for (size_t index = 0; index < COUNT(requests); index++)
        for (int at = 0; at < 4 && requests[index].versions[at]; at++)
            look_up(requests[index].name, requests[index].versions[at]);
    topic("arguments");
    CALL(cuGetProcAddress_v2, NULL, &function, 12000, 0, NULL);
    CALL(cuGetProcAddress_v2, "cuInit", NULL, 12000, 0, NULL);
    CALL(cuGetProcAddress_v2, "cuInit", &function, 12000, 64, NULL);
    GET(function == symbol("cuMemcpy"), cuGetProcAddress_v2, "cuMemcpy", &function, 12000, 1, NULL);
    GET(function == symbol("cuMemcpy"), cuGetProcAddress_v2, "cuMemcpy", &function, 12000, 2, NULL);
    GET(function != NULL, cuGetProcAddress_v2, "cuNoSuchFunction", &function, 12000, 0, NULL);
    topic("the form of CUDA 11");
    GET(function == symbol("cuMemAlloc_v2"), cuGetProcAddress, "cuMemAlloc", &function, 11030, 0);
    CALL(cuGetProcAddress, "cuNoSuchFunction", &function, 11030, 0);
    CALL(cuGetProcAddress, "cuMemCreate", &function, 10010, 0);
}

CASE(devices) {
    int number;
    size_t bytes;
    char text[64];
    CUuuid uuid;
    SETUP(cuInit, 0);
    GET(number > 0, cuDeviceGetCount, &number);
    CALL(cuDeviceGetCount, NULL);
    GET(number, cuDeviceGet, &number, 0);
    CALL(cuDeviceGet, &number, -1);
    CALL(cuDeviceGet, &number, NO_SUCH_DEVICE);
    CALL(cuDeviceGet, NULL, 0);
    GET(strlen(text) > 3, cuDeviceGetName, text, sizeof text, 0);
    GET(strnlen(text, 4), cuDeviceGetName, text, 4, 0);
    CALL(cuDeviceGetName, text, 0, 0);
    CALL(cuDeviceGetName, NULL, 64, 0);
    CALL(cuDeviceGetName, text, sizeof text, NO_SUCH_DEVICE);
    GET(strnlen(text, 4), cuDeviceGetPCIBusId, text, 4, 0);
    CALL(cuDeviceGetPCIBusId, NULL, 64, 0);
    CALL(cuDeviceGetPCIBusId, text, sizeof text, NO_SUCH_DEVICE);
    GET(strlen(text), cuDeviceGetPCIBusId, text, sizeof text, 0);
    GET(number, cuDeviceGetByPCIBusId, &number, text);
    CALL(cuDeviceGetByPCIBusId, &number, "7777:77:07.0");
    CALL(cuDeviceGetByPCIBusId, &number, "nonsense");
    CALL(cuDeviceGetUuid, &uuid, 0);
    CALL(cuDeviceGetUuid_v2, &uuid, 0);
    CALL(cuDeviceGetUuid, NULL, 0);
    CALL(cuDeviceGetUuid, &uuid, NO_SUCH_DEVICE);
    GET(bytes > GRANULE, cuDeviceTotalMem, &bytes, 0);
    CALL(cuDeviceTotalMem, NULL, 0);
    CALL(cuDeviceTotalMem, &bytes, NO_SUCH_DEVICE);
    GET(number, cuDeviceCanAccessPeer, &number, 0, 0);
    CALL(cuDeviceCanAccessPeer, &number, 0, NO_SUCH_DEVICE);
    CALL(cuDeviceCanAccessPeer, NULL, 0, 0);
    topic("attributes");
    GET(number, cuDeviceGetAttribute, &number, CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, 0);
    GET(number, cuDeviceGetAttribute, &number, CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 0);
    GET(number > 0, cuDeviceGetAttribute, &number, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0);
    GET(number, cuDeviceGetAttribute, &number, CU_DEVICE_ATTRIBUTE_INTEGRATED, 0);
    GET(number, cuDeviceGetAttribute, &number, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 0);
    GET(number, cuDeviceGetAttribute, &number, CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED, 0);
    GET(number, cuDeviceGetAttribute, &number, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 0);
    GET(number, cuDeviceGetAttribute, &number,
        CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED, 0);
    GET(number, cuDeviceGetAttribute, &number, CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED, 0);
    GET(number, cuDeviceGetAttribute, &number, CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED,
        0);
    GET(number, cuDeviceGetAttribute, &number, CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED, 0);
    GET(number, cuDeviceGetAttribute, &number, CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS, 0);
    GET(number, cuDeviceGetAttribute, &number, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 0);
    GET(number, cuDeviceGetAttribute, &number, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0);
    CALL(cuDeviceGetAttribute, &number, 0, 0);
    CALL(cuDeviceGetAttribute, &number, 9999, 0);
    CALL(cuDeviceGetAttribute, NULL, CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 0);
    CALL(cuDeviceGetAttribute, &number, CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, NO_SUCH_DEVICE);
}
