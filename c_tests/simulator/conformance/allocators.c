/* Managed memory, and memory that is allocated in stream order. */
#include "client.h"

CASE(managed) {
    CUdeviceptr address;
    CUipcMemHandle handle;
    size_t size;
    unsigned flags;
    start();
    CUstream stream = new_stream(0);
    CALL(cuMemAllocManaged, NULL, 8, CU_MEM_ATTACH_GLOBAL);
    CALL(cuMemAllocManaged, &address, 0, CU_MEM_ATTACH_GLOBAL);
    CALL(cuMemAllocManaged, &address, 8, 0);
    CALL(cuMemAllocManaged, &address, 8, CU_MEM_ATTACH_SINGLE);
    CALL(cuMemAllocManaged, &address, 8, CU_MEM_ATTACH_HOST);
    char *host = managed_memory(1000, 1), *pageable = pageable_memory(PAGE, 2);
    CUdeviceptr managed = (CUdeviceptr)host, device = device_memory(PAGE);
    GET(device_holds(device, 1, 1000), cuMemcpyHtoD, device, host, 1000);
    CALL(cuMemcpyHtoD, managed, pageable, 1000);
    GET(host_holds(host, 2, 1000), cuCtxSynchronize);
    CALL(cuMemcpyDtoD, managed, device, 1000);
    GET(host_holds(host, 1, 1000), cuCtxSynchronize);
    CALL(cuMemcpyDtoH, host, device, 1001);
    CALL(cuMemsetD8, managed, 0, 1001);
    GET(size, cuMemGetAddressRange, NULL, &size, managed + 8);
    CALL(cuMemHostGetFlags, &flags, host);
    CALL(cuMemHostRegister, host, 1000, 0);
    CALL(cuIpcGetMemHandle, &handle, managed);
    CALL(cuMemFreeHost, host);
    topic("hints");
    CALL(cuMemPrefetchAsync, managed, 1000, 0, stream);
    CALL(cuMemPrefetchAsync, managed, 1000, CU_DEVICE_CPU, stream);
    CALL(cuMemPrefetchAsync, managed, 1000, NO_SUCH_DEVICE, stream);
    CALL(cuMemPrefetchAsync, managed, 0, 0, stream);
    CALL(cuMemPrefetchAsync, device, 1000, 0, stream);
    CALL(cuMemAdvise, managed, 1000, CU_MEM_ADVISE_SET_READ_MOSTLY, NO_SUCH_DEVICE);
    CALL(cuMemAdvise, managed, 1000, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, NO_SUCH_DEVICE);
    CALL(cuMemAdvise, managed, 1000, 77, 0);
    CALL(cuMemAdvise, device, 1000, CU_MEM_ADVISE_SET_READ_MOSTLY, 0);
    CALL(cuStreamAttachMemAsync, stream, managed, 0, CU_MEM_ATTACH_SINGLE);
    CALL(cuStreamAttachMemAsync, NULL, managed, 0, CU_MEM_ATTACH_SINGLE);
    CALL(cuStreamAttachMemAsync, stream, managed, 8, CU_MEM_ATTACH_GLOBAL);
    CALL(cuStreamAttachMemAsync, stream, device, 0, CU_MEM_ATTACH_GLOBAL);
    describe_pointer("attributes", managed, 8);
    topic("freeing");
    CALL(cuMemFree, managed + 8);
    CALL(cuMemFree, managed);
}

static long long counter(CUmemoryPool pool, CUmemPool_attribute attribute) {
    cuuint64_t value = 0;
    int code = FUNCTION(cuMemPoolGetAttribute)(pool, attribute, &value);
    return code ? -code : (long long)value;
}

CASE(pools) {
    const CUmemPool_attribute USED = CU_MEMPOOL_ATTR_USED_MEM_CURRENT, HIGH = CU_MEMPOOL_ATTR_USED_MEM_HIGH;
    CUmemoryPool first, pool, found;
    CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
    CUdeviceptr address, other;
    CUipcMemHandle handle;
    CUcontext context;
    unsigned kind;
    start();
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    CUevent passed = new_event();
    CALL(cuDeviceGetDefaultMemPool, &first, NO_SUCH_DEVICE);
    CALL(cuDeviceGetDefaultMemPool, &first, 0);
    GET(found == first, cuDeviceGetMemPool, &found, 0);
    CALL(cuMemPoolDestroy, first);
    GET(address, cuMemAllocAsync, &address, 0, stream);
    CALL(cuMemAllocAsync, NULL, 8, stream);
    CALL(cuMemAllocAsync, &address, 1ULL << 50, stream);
    GET(counter(first, USED), cuMemAllocAsync, &address, MIB, stream);
    CALL(cuMemsetD8Async, address, 3, MIB, stream);
    GET(device_holds(address, 3, MIB), cuStreamSynchronize, stream);
    GET(kind, cuPointerGetAttribute, &kind, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address);
    GET(found == first, cuPointerGetAttribute, &found, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, address);
    GET(context == NULL, cuPointerGetAttribute, &context, CU_POINTER_ATTRIBUTE_CONTEXT, address);
    GET(kind, cuPointerGetAttribute, &kind, CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE, address);
    CALL(cuIpcGetMemHandle, &handle, address);
    CALL(cuMemFreeAsync, 0, stream);
    CALL(cuMemFreeAsync, address + 8, stream);
    WAITS_FOR(stream, cuMemFreeAsync, address, stream);
    CALL(cuMemFreeAsync, address, stream);
    SHOW(counter(first, USED));
    SHOW(counter(first, HIGH));
    GET(counter(first, HIGH), cuMemPoolSetAttribute, first, HIGH, &(cuuint64_t){0});
    CALL(cuMemPoolSetAttribute, first, HIGH, &(cuuint64_t){1});
    CALL(cuMemPoolSetAttribute, first, USED, &(cuuint64_t){0});
    CALL(cuMemPoolSetAttribute, first, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &(cuuint64_t){5});
    SHOW(counter(first, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD));
    SHOW(counter(first, CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC));
    SHOW(counter(first, 77));
    CALL(cuMemPoolTrimTo, first, 0);
    topic("mixed with the other calls");
    CALL(cuMemAllocAsync, &address, 8, stream);
    CALL(cuMemFree, address);
    CALL(cuMemFreeAsync, device_memory(8), stream);
    topic("a pool of the program's own");
    CALL(cuMemPoolCreate, &pool, NULL);
    CALL(cuMemPoolCreate, &pool, &properties);
    GET(counter(pool, USED), cuMemAllocFromPoolAsync, &address, MIB, pool, stream);
    CALL(cuDeviceSetMemPool, 0, pool);
    GET(counter(pool, USED), cuMemAllocAsync, &other, MIB, stream);
    CALL(cuMemPoolDestroy, pool);
    GET(found == first, cuDeviceGetMemPool, &found, 0);
    CALL(cuMemFreeAsync, address, stream);
    CALL(cuStreamSynchronize, stream);
}

CASE(managed_hints_by_location) {
    const CUmemLocation gpu = {CU_MEM_LOCATION_TYPE_DEVICE, 0}, host = {CU_MEM_LOCATION_TYPE_HOST, 0},
                        absent = {CU_MEM_LOCATION_TYPE_DEVICE, NO_SUCH_DEVICE}, nowhere = {0};
    start();
    CUdeviceptr managed = (CUdeviceptr)managed_memory(PAGE, 1);
    CALL(cuMemAdvise_v2, managed, PAGE, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, gpu);
    CALL(cuMemAdvise_v2, managed, PAGE, CU_MEM_ADVISE_SET_ACCESSED_BY, host);
    CALL(cuMemAdvise_v2, managed, PAGE, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, absent);
    CALL(cuMemAdvise_v2, managed, PAGE, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, nowhere);
    CALL(cuMemPrefetchAsync_v2, managed, PAGE, gpu, 0, NULL);
    CALL(cuMemPrefetchAsync_v2, managed, PAGE, host, 0, NULL);
    CALL(cuMemPrefetchAsync_v2, managed, PAGE, absent, 0, NULL);
    CALL(cuMemPrefetchAsync_v2, managed, PAGE, gpu, 1, NULL);
    GET(host_holds((void *)managed, 1, PAGE), cuCtxSynchronize);
}

CASE(pools_access_and_reserve) {
    const CUmemPool_attribute RESERVED = CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT;
    CUmemAccessDesc all = access_for_device(CU_MEM_ACCESS_FLAGS_PROT_READWRITE),
                    none = access_for_device(CU_MEM_ACCESS_FLAGS_PROT_NONE), absent = all;
    CUmemAccess_flags flags;
    CUmemoryPool pool;
    CUdeviceptr address;
    absent.location.id = NO_SUCH_DEVICE;
    start();
    SETUP(cuDeviceGetDefaultMemPool, &pool, 0);
    GET(flags, cuMemPoolGetAccess, &flags, pool, &all.location);
    CALL(cuMemPoolGetAccess, &flags, pool, &absent.location);
    CALL(cuMemPoolSetAccess, pool, &all, 1);
    CALL(cuMemPoolSetAccess, pool, &none, 1);
    CALL(cuMemPoolSetAccess, pool, &absent, 1);
    SHOW(counter(pool, RESERVED));
    GET(counter(pool, RESERVED) >= (long long)MIB, cuMemAllocAsync, &address, MIB, NULL);
    SETUP(cuMemFreeAsync, address, NULL);
    GET(counter(pool, RESERVED), cuCtxSynchronize);
}
