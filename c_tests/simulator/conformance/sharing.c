/* Device memory in two processes. */
#include "client.h"

#include <fcntl.h>

static const unsigned LAZY = CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS;
static const CUmemAllocationHandleType DESCRIPTOR = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

struct exports {
    CUipcMemHandle large, interior, small, neighbour, freed;
};

static void open_handles(void) {
    struct exports handles;
    CUipcMemHandle zeros = {{0}}, again;
    CUdeviceptr large, second, small, neighbour, base;
    size_t size;
    SETUP(cuInit, 0);
    await(&handles, sizeof handles);
    topic("importer");
    CALL(cuIpcOpenMemHandle, &large, handles.large, LAZY);
    start();
    CALL(cuIpcOpenMemHandle, &large, zeros, LAZY);
    CALL(cuIpcOpenMemHandle, NULL, handles.large, LAZY);
    CALL(cuIpcOpenMemHandle, &large, handles.large, 64);
    CALL(cuIpcOpenMemHandle, &large, handles.freed, LAZY);
    GET(device_holds(large, 1, 4 * MIB), cuIpcOpenMemHandle, &large, handles.large, LAZY);
    GET(second - large, cuIpcOpenMemHandle, &second, handles.large, LAZY);
    GET(second - large, cuIpcOpenMemHandle, &second, handles.interior, LAZY);
    GET(device_holds(small, 2, 1000), cuIpcOpenMemHandle, &small, handles.small, LAZY);
    GET(neighbour - small, cuIpcOpenMemHandle, &neighbour, handles.neighbour, LAZY);
    GET(size, cuMemGetAddressRange, &base, &size, large + 8);
    GET(size, cuMemGetAddressRange, &base, &size, neighbour);
    CALL(cuMemsetD8, small, 2, 1001);
    CALL(cuMemsetD8, large + MIB, 4, MIB);
    CALL(cuCtxSynchronize);
    CALL(cuIpcGetMemHandle, &again, large);
    describe_pointer("imported", large, 8);
    pass(NULL, 0, -1);

    await(NULL, 0);
    topic("importer");
    SHOW(device_holds(large, 5, MIB));
    CALL(cuIpcCloseMemHandle, 0);
    CALL(cuIpcCloseMemHandle, device_memory(GRANULE));
    for (int closes = 0; closes < 4; closes++)
        GET(device_holds(large, 5, 8), cuIpcCloseMemHandle, large);
    GET(device_holds(neighbour, 3, 1000), cuIpcCloseMemHandle, small);
    CALL(cuIpcCloseMemHandle, neighbour + 8);
    CALL(cuIpcOpenMemHandle, &large, handles.large, 0);
    GET(device_holds(large, 5, MIB), cuIpcOpenMemHandle, &large, handles.large, LAZY);
    CALL(cuPointerSetAttribute, &(unsigned){1}, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, large);
    CALL(cuMemFree, large);
}

CASE(sharing_by_handle) {
    struct exports handles;
    CUipcMemHandle again;
    CUdeviceptr own;
    start_peer(open_handles);
    start();
    CUdeviceptr large = device_memory(4 * MIB), freed = device_memory(4 * MIB);
    CUdeviceptr small = device_memory(1000), neighbour = device_memory(1000);
    SETUP(cuMemsetD8, large, 1, 4 * MIB);
    SETUP(cuMemsetD8, small, 2, 1000);
    SETUP(cuMemsetD8, neighbour, 3, 1000);
    SETUP(cuCtxSynchronize);
    topic("exporter");
    CALL(cuIpcGetMemHandle, NULL, large);
    CALL(cuIpcGetMemHandle, &again, 0);
    CALL(cuIpcGetMemHandle, &again, (CUdeviceptr)&again);
    CALL(cuIpcGetMemHandle, &again, (CUdeviceptr)pinned_memory(PAGE, 0));
    CALL(cuIpcGetMemHandle, &again, segments(1, 1, true));
    CALL(cuIpcGetMemHandle, &handles.large, large);
    CALL(cuIpcGetMemHandle, &handles.interior, large + PAGE);
    CALL(cuIpcGetMemHandle, &handles.small, small);
    CALL(cuIpcGetMemHandle, &handles.neighbour, neighbour);
    CALL(cuIpcGetMemHandle, &handles.freed, freed);
    CALL(cuIpcOpenMemHandle, &own, handles.large, LAZY);
    CALL(cuIpcCloseMemHandle, large);
    CALL(cuMemFree, freed);
    CALL(cuIpcGetMemHandle, &again, freed);
    pass(&handles, sizeof handles, -1);

    await(NULL, 0);
    topic("exporter");
    SHOW(device_holds(large, 1, MIB) && device_holds(large + MIB, 4, MIB));
    CALL(cuMemsetD8, large, 5, MIB);
    CALL(cuCtxSynchronize);
    pass(NULL, 0, -1);
    await_peer_exit();
    topic("exporter");
    CALL(cuMemFree, large);
}

static void export_and_exit(void) {
    CUipcMemHandle handle;
    start();
    SETUP(cuIpcGetMemHandle, &handle, device_memory(GRANULE));
    pass(&handle, sizeof handle, -1);
}

CASE(sharing_with_the_dead) {
    CUipcMemHandle handle;
    CUdeviceptr address;
    start_peer(export_and_exit);
    start();
    await(&handle, sizeof handle);
    await_peer_exit();
    CALL(cuIpcOpenMemHandle, &address, handle, LAZY);
}

static void import_descriptor(void) {
    CUmemGenericAllocationHandle handle;
    CUmemAllocationProp properties;
    CUmemAccessDesc writable = access_for_device(CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    start();
    void *fd = (void *)(intptr_t)await(NULL, 0), *not_memory = (void *)(intptr_t)open("/dev/null", O_RDWR);
    CUdeviceptr base = segments(1, 0, false);
    topic("importer");
    CALL(cuMemImportFromShareableHandle, &handle, not_memory, DESCRIPTOR);
    CALL(cuMemImportFromShareableHandle, NULL, fd, DESCRIPTOR);
    CALL(cuMemImportFromShareableHandle, &handle, fd, 0);
    CALL(cuMemImportFromShareableHandle, &handle, fd, DESCRIPTOR);
    SHOW(close((intptr_t)fd));
    GET(properties.location.type, cuMemGetAllocationPropertiesFromHandle, &properties, handle);
    SHOW(properties.requestedHandleTypes);
    CALL(cuMemMap, base, GRANULE, 0, handle, 0);
    GET(device_holds(base, 1, GRANULE), cuMemSetAccess, base, GRANULE, &writable, 1);
    CALL(cuMemsetD8, base, 2, GRANULE);
    CALL(cuCtxSynchronize);
    pass(NULL, 0, -1);

    await(NULL, 0);
    topic("importer, after the exporter has let go");
    SHOW(device_holds(base, 2, GRANULE));
    CALL(cuMemUnmap, base, GRANULE);
    CALL(cuMemRelease, handle);
}

CASE(sharing_by_descriptor) {
    CUmemAllocationProp properties = device_properties();
    CUmemAccessDesc writable = access_for_device(CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    CUmemGenericAllocationHandle private, shareable;
    int fd = -1;
    start_peer(import_descriptor);
    start();
    CUdeviceptr base = segments(1, 0, false);
    SETUP(cuMemCreate, &private, GRANULE, &properties, 0);
    properties.requestedHandleTypes = DESCRIPTOR;
    SETUP(cuMemCreate, &shareable, GRANULE, &properties, 0);
    SETUP(cuMemMap, base, GRANULE, 0, shareable, 0);
    SETUP(cuMemSetAccess, base, GRANULE, &writable, 1);
    SETUP(cuMemsetD8, base, 1, GRANULE);
    SETUP(cuCtxSynchronize);
    topic("exporter");
    CALL(cuMemExportToShareableHandle, &fd, private, DESCRIPTOR, 0);
    CALL(cuMemExportToShareableHandle, NULL, shareable, DESCRIPTOR, 0);
    CALL(cuMemExportToShareableHandle, &fd, shareable, 0, 0);
    CALL(cuMemExportToShareableHandle, &fd, shareable, DESCRIPTOR, 1);
    GET(fcntl(fd, F_GETFD), cuMemExportToShareableHandle, &fd, shareable, DESCRIPTOR, 0);
    pass(NULL, 0, fd);

    await(NULL, 0);
    topic("exporter");
    SHOW(device_holds(base, 2, GRANULE));
    SHOW(close(fd));
    CALL(cuMemUnmap, base, GRANULE);
    CALL(cuMemRelease, shareable);
    pass(NULL, 0, -1);
    await_peer_exit();
}
