/* cuMemCreate, cuMemMap and their relatives. */
#include "client.h"

CASE(physical_allocations) {
    CUmemAllocationProp good = device_properties(), untyped = good, nowhere = good, absent = good, seen;
    CUmemAllocationProp on_host = good, for_windows = good;
    CUmemGenericAllocationHandle handle;
    size_t size;
    untyped.type = 0;
    nowhere.location.type = 0;
    absent.location.id = NO_SUCH_DEVICE;
    on_host.location.type = CU_MEM_LOCATION_TYPE_HOST_NUMA;
    for_windows.requestedHandleTypes = CU_MEM_HANDLE_TYPE_WIN32;
    start();
    GET(size, cuMemGetAllocationGranularity, &size, &good, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    GET(size, cuMemGetAllocationGranularity, &size, &good, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
    GET(size, cuMemGetAllocationGranularity, &size, &on_host, 0);
    CALL(cuMemGetAllocationGranularity, &size, &good, 7);
    CALL(cuMemGetAllocationGranularity, NULL, &good, 0);
    CALL(cuMemGetAllocationGranularity, &size, NULL, 0);
    CALL(cuMemGetAllocationGranularity, &size, &untyped, 0);
    CALL(cuMemGetAllocationGranularity, &size, &absent, 0);
    CALL(cuMemCreate, NULL, GRANULE, &good, 0);
    CALL(cuMemCreate, &handle, 0, &good, 0);
    CALL(cuMemCreate, &handle, MIB, &good, 0);
    CALL(cuMemCreate, &handle, (size_t)1 << 42, &good, 0);
    CALL(cuMemCreate, &handle, GRANULE, NULL, 0);
    CALL(cuMemCreate, &handle, GRANULE, &good, 1);
    CALL(cuMemCreate, &handle, GRANULE, &untyped, 0);
    CALL(cuMemCreate, &handle, GRANULE, &nowhere, 0);
    CALL(cuMemCreate, &handle, GRANULE, &absent, 0);
    CALL(cuMemCreate, &handle, GRANULE, &for_windows, 0);
    CALL(cuMemCreate, &handle, GRANULE, &on_host, 0);
    CALL(cuMemCreate, &handle, GRANULE, &good, 0);
    GET(!memcmp(&seen, &good, sizeof seen), cuMemGetAllocationPropertiesFromHandle, &seen, handle);
    CALL(cuMemGetAllocationPropertiesFromHandle, NULL, handle);
    CALL(cuMemRelease, handle);
    CALL(cuMemRelease, 0);
}

CASE(reservations) {
    CUdeviceptr base;
    start();
    CALL(cuMemAddressReserve, NULL, GRANULE, 0, 0, 0);
    CALL(cuMemAddressReserve, &base, 0, 0, 0, 0);
    CALL(cuMemAddressReserve, &base, 100, 0, 0, 0);
    CALL(cuMemAddressReserve, &base, PAGE, 0, 0, 0);
    CALL(cuMemAddressReserve, &base, GRANULE, 3, 0, 0);
    CALL(cuMemAddressReserve, &base, GRANULE, 0, 8, 0);
    CALL(cuMemAddressReserve, &base, GRANULE, 0, 0, 1);
    CALL(cuMemAddressReserve, &base, (size_t)1 << 60, 0, 0, 0);
    GET(base % (64 * MIB), cuMemAddressReserve, &base, GRANULE, 64 * MIB, 0, 0);
    GET(base % GRANULE, cuMemAddressReserve, &base, 2 * GRANULE, 0, 0, 0);
    CALL(cuMemAddressFree, base, GRANULE);
    CALL(cuMemAddressFree, base + GRANULE, GRANULE);
    CALL(cuMemAddressFree, 0, GRANULE);
    CALL(cuMemAddressFree, base, 2 * GRANULE);
    CALL(cuMemAddressFree, base, 2 * GRANULE);
    CALL(cuMemAddressFree, device_memory(GRANULE), GRANULE);
    CALL(cuMemAddressFree, segments(1, 1, true), GRANULE);
}

CASE(mappings) {
    CUmemAllocationProp properties = device_properties();
    CUmemAccessDesc writable = access_for_device(CU_MEM_ACCESS_FLAGS_PROT_READWRITE), absent = writable;
    CUmemAccessDesc readable = access_for_device(CU_MEM_ACCESS_FLAGS_PROT_READ), none = access_for_device(0);
    CUmemAccessDesc nonsense = access_for_device(2), both[] = {writable, writable};
    CUmemGenericAllocationHandle one, two, retained;
    unsigned long long flags;
    absent.location.id = NO_SUCH_DEVICE;
    start();
    CUdeviceptr base = segments(4, 0, false), alias = segments(1, 0, false), spare = segments(2, 0, false);
    SETUP(cuMemCreate, &one, GRANULE, &properties, 0);
    SETUP(cuMemCreate, &two, 2 * GRANULE, &properties, 0);
    CALL(cuMemMap, base, 0, 0, one, 0);
    CALL(cuMemMap, base, MIB, 0, one, 0);
    CALL(cuMemMap, base + PAGE, GRANULE, 0, one, 0);
    CALL(cuMemMap, base, 2 * GRANULE, 0, one, 0);
    CALL(cuMemMap, base, GRANULE, 0, one, 1);
    CALL(cuMemMap, base, GRANULE, 0, 0, 0);
    CALL(cuMemMap, 0, GRANULE, 0, one, 0);
    CALL(cuMemMap, spare, GRANULE, 0, two, 0);
    CALL(cuMemMap, spare + GRANULE, GRANULE, GRANULE, two, 0);
    CALL(cuMemMap, device_memory(GRANULE), GRANULE, 0, one, 0);
    CALL(cuMemMap, base, GRANULE, 0, one, 0);
    CALL(cuMemMap, base, GRANULE, 0, one, 0);
    CALL(cuMemMap, base + GRANULE, 2 * GRANULE, 0, two, 0);
    CALL(cuMemMap, alias, GRANULE, 0, one, 0);

    topic("access");
    GET(flags, cuMemGetAccess, &flags, &writable.location, base);
    CALL(cuMemSetAccess, base, GRANULE, NULL, 1);
    CALL(cuMemSetAccess, base, GRANULE, &writable, 0);
    CALL(cuMemSetAccess, base, GRANULE, &absent, 1);
    CALL(cuMemSetAccess, base, GRANULE, &nonsense, 1);
    CALL(cuMemSetAccess, base, 0, &writable, 1);
    CALL(cuMemSetAccess, base, 2 * GRANULE, &writable, 1);
    CALL(cuMemSetAccess, base, 4 * GRANULE, &writable, 1);
    CALL(cuMemSetAccess, device_memory(GRANULE), GRANULE, &writable, 1);
    GET(flags, cuMemGetAccess, &flags, &writable.location, base);
    CALL(cuMemSetAccess, base, GRANULE, both, 2);
    CALL(cuMemSetAccess, base, 3 * GRANULE, &writable, 1);
    GET(flags, cuMemGetAccess, &flags, &writable.location, base + GRANULE);
    CALL(cuMemGetAccess, &flags, &writable.location, base + 3 * GRANULE);
    CALL(cuMemGetAccess, &flags, &absent.location, base);
    CALL(cuMemSetAccess, alias, GRANULE, &readable, 1);
    GET(flags, cuMemGetAccess, &flags, &writable.location, alias);
    GET(device_holds(alias, 9, GRANULE), cuMemsetD8, base, 9, 3 * GRANULE);
    GET(device_holds(alias, 9, GRANULE), cuMemSetAccess, alias, GRANULE, &none, 1);

    topic("lifetimes");
    GET(retained == one, cuMemRetainAllocationHandle, &retained, (void *)(base + 8));
    CALL(cuMemRelease, one);
    GET(device_holds(base, 9, GRANULE), cuMemRelease, one);
    GET(retained == one, cuMemRetainAllocationHandle, &retained, (void *)base);
    CALL(cuMemRetainAllocationHandle, &retained, (void *)(base + 3 * GRANULE));
    CALL(cuMemRetainAllocationHandle, &retained, (void *)device_memory(GRANULE));
    CALL(cuMemUnmap, base, 0);
    CALL(cuMemUnmap, base + GRANULE, GRANULE);
    CALL(cuMemUnmap, base + 3 * GRANULE, GRANULE);
    CALL(cuMemUnmap, device_memory(GRANULE), GRANULE);
    CALL(cuMemUnmap, base, 3 * GRANULE);
    CALL(cuMemUnmap, base, GRANULE);
    CALL(cuMemAddressFree, base, 4 * GRANULE);
    CALL(cuMemUnmap, segments(2, 1, true), 2 * GRANULE);
}
