/* Pools with a limit, and pools of pinned and of managed memory. */
#include "client.h"

static struct {
    const char *name;
    CUmemLocation location;
} places[] = {
    {"nowhere", {0}},
    {"device", {CU_MEM_LOCATION_TYPE_DEVICE, 0}},
    {"host", {CU_MEM_LOCATION_TYPE_HOST, 0}},
    {"node", {CU_MEM_LOCATION_TYPE_HOST_NUMA, 0}},
    {"this node", {CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT, 0}},
    {"absent node", {CU_MEM_LOCATION_TYPE_HOST_NUMA, NO_SUCH_DEVICE}},
    {"absent device", {CU_MEM_LOCATION_TYPE_DEVICE, NO_SUCH_DEVICE}},
};

CASE(pool_limits) {
    CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED, .location = places[1].location};
    CUmemoryPool pool;
    CUdeviceptr address;
    start();
    for (properties.maxSize = MIB; properties.maxSize < 64 * MIB; properties.maxSize += 39 * MIB) {
        SETUP(cuMemPoolCreate, &pool, &properties);
        for (size_t size = 2; size < 100; size += size % 2 ? 31 : size == 2 ? 30 : 1) {
            topic("%zu MiB from a pool of %zu", size, properties.maxSize / MIB);
            address = 0;
            CALL(cuMemAllocFromPoolAsync, &address, size * MIB, pool, NULL);
            SETUP(cuMemFreeAsync, address, NULL);
            SETUP(cuCtxSynchronize);
        }
    }
    topic("twice");
    CALL(cuMemAllocFromPoolAsync, &address, 40 * MIB, pool, NULL);
    CALL(cuMemAllocFromPoolAsync, &address, 40 * MIB, pool, NULL);
}

CASE(pool_locations) {
    CUmemoryPool own, first, found;
    int value;
    start();
    GET(value, cuDeviceGetAttribute, &value, CU_DEVICE_ATTRIBUTE_HOST_NUMA_MEMORY_POOLS_SUPPORTED, 0);
    GET(value, cuDeviceGetAttribute, &value, 144, 0);
    for (CUmemAllocationType type = 1; type <= MANAGED_ALLOCATION; type++) {
        for (size_t index = 0; index < COUNT(places); index++) {
            CUmemLocation *location = &places[index].location;
            topic("%s, %s", type == MANAGED_ALLOCATION ? "managed" : "pinned", places[index].name);
            own = first = NULL;
            CALL(cuMemPoolCreate, &own, &(CUmemPoolProps){.allocType = type, .location = *location});
            CALL(cuMemGetDefaultMemPool, &first, location, type);
            if (!own || !first)
                continue;
            GET(found == first, cuMemGetMemPool, &found, location, type);
            CALL(cuMemSetMemPool, location, MANAGED_ALLOCATION + 1 - type, own);
            CALL(cuMemSetMemPool, location, type, own);
            GET(found == own, cuMemGetMemPool, &found, location, type);
            CALL(cuMemPoolDestroy, own);
            GET(found == first, cuMemGetMemPool, &found, location, type);
        }
    }
}

static void use_pool_on_the_host(const char *kind, CUmemAllocationType type, CUmemLocation location) {
    CUmemAccessDesc all = access_for_device(CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    CUmemAccess_flags flags;
    CUmemoryPool pool;
    CUdeviceptr address, device = device_memory(PAGE);
    topic("%s", kind);
    SETUP(cuMemPoolCreate, &pool, &(CUmemPoolProps){.allocType = type, .location = location});
    GET(flags, cuMemPoolGetAccess, &flags, pool, &all.location);
    GET(flags, cuMemPoolGetAccess, &flags, pool, &location);
    CALL(cuDeviceSetMemPool, 0, pool);
    CALL(cuMemPoolSetAccess, pool, &all, 1);
    SETUP(cuMemAllocFromPoolAsync, &address, 1000, pool, NULL);
    SETUP(cuCtxSynchronize);
    memset((void *)address, 5, 1000);
    GET(device_holds(device, 5, 1000), cuMemcpy, device, address, 1000);
    describe_pointer(kind, address, 8);
    CALL(cuMemFreeHost, (void *)address);
    CALL(cuMemFreeAsync, address, NULL);
}

CASE(pool_memory_on_the_host) {
    start();
    use_pool_on_the_host("pinned", CU_MEM_ALLOCATION_TYPE_PINNED, places[2].location);
    use_pool_on_the_host("on a node", CU_MEM_ALLOCATION_TYPE_PINNED, places[3].location);
    use_pool_on_the_host("managed", MANAGED_ALLOCATION, places[1].location);
}
