/* Device memory, pinned memory, and dma-bufs. */
#include "client.h"

#include <fcntl.h>
#include <sys/mman.h>

CASE(device_memory_calls) {
    CUdeviceptr first, second, large, base;
    size_t size, total;
    start();
    CALL(cuMemAlloc, &first, 0);
    CALL(cuMemAlloc, NULL, 8);
    CALL(cuMemAlloc, &first, (size_t)1 << 46);
    CALL(cuMemAlloc, &first, SIZE_MAX);
    GET(first % 512, cuMemAlloc, &first, 40);
    GET(second - first, cuMemAlloc, &second, 40);
    GET(large % GRANULE, cuMemAlloc, &large, 3 * MIB);
    GET(size <= total, cuMemGetInfo, &size, &total);
    CALL(cuMemGetInfo, NULL, &total);
    CALL(cuMemGetInfo, NULL, NULL);
    topic("ranges");
    GET(size, cuMemGetAddressRange, &base, &size, first);
    GET(base == first, cuMemGetAddressRange, &base, &size, first + 39);
    CALL(cuMemGetAddressRange, &base, &size, first + 40);
    GET(size, cuMemGetAddressRange, NULL, &size, large + MIB);
    CALL(cuMemGetAddressRange, &base, NULL, large);
    CALL(cuMemGetAddressRange, NULL, NULL, large);
    CALL(cuMemGetAddressRange, &base, &size, large + 3 * MIB);
    CALL(cuMemGetAddressRange, &base, &size, 0);
    CALL(cuMemGetAddressRange, &base, &size, (CUdeviceptr)&size);
    GET(size, cuMemGetAddressRange, &base, &size, (CUdeviceptr)pinned_memory(100, 0));
    GET(size, cuMemGetAddressRange, &base, &size, segments(3, 2, true) + GRANULE);
    GET(size, cuMemGetAddressRange, &base, &size, segments(1, 1, false));
    CALL(cuMemGetAddressRange, &base, &size, segments(1, 0, false));
    topic("freeing");
    CALL(cuMemFree, 0);
    CALL(cuMemFree, first + 8);
    CALL(cuMemFree, (CUdeviceptr)&size);
    CALL(cuMemFreeHost, (void *)first);
    CALL(cuMemFree, first);
    CALL(cuMemFree, first);
    CALL(cuMemGetAddressRange, &base, &size, first);
    CALL(cuMemFree, (CUdeviceptr)pinned_memory(PAGE, 0));
    CALL(cuMemFree, segments(1, 1, true));
}

CASE(pinned_memory_calls) {
    void *host = &host;
    unsigned flags;
    CUdeviceptr alias;
    start();
    GET(host == NULL, cuMemHostAlloc, &host, 0, 0);
    GET(host == NULL, cuMemAllocHost, &host, 0);
    CALL(cuMemHostAlloc, NULL, 8, 0);
    CALL(cuMemHostAlloc, &host, 8, 64);
    CALL(cuMemHostAlloc, &host, 100, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
    GET(flags, cuMemHostGetFlags, &flags, host);
    CALL(cuMemHostAlloc, &host, 4 * MIB, CU_MEMHOSTALLOC_WRITECOMBINED);
    GET(flags, cuMemHostGetFlags, &flags, host);
    CALL(cuMemAllocHost, &host, 4 * MIB);
    GET(flags, cuMemHostGetFlags, &flags, host);
    CALL(cuMemHostGetFlags, &flags, &flags);
    GET(alias - (CUdeviceptr)host, cuMemHostGetDevicePointer, &alias, (char *)host + 8, 0);
    CALL(cuMemHostGetDevicePointer, &alias, host, 1);
    CALL(cuMemHostGetDevicePointer, NULL, host, 0);
    CALL(cuMemHostGetDevicePointer, &alias, &alias, 0);
    CALL(cuMemHostGetDevicePointer, &alias, (void *)device_memory(8), 0);
    CALL(cuMemHostRegister, host, 100, 0);
    CALL(cuMemHostUnregister, host);
    CALL(cuMemFreeHost, (char *)host + 8);
    CALL(cuMemFreeHost, &alias);
    CALL(cuMemFreeHost, NULL);
    CALL(cuMemFreeHost, host);
    CALL(cuMemFreeHost, host);
}

CASE(registered_memory_calls) {
    CUdeviceptr alias;
    unsigned flags;
    start();
    char *pages = pageable_memory(8 * PAGE, 0), *read_only = pageable_memory(PAGE, 0);
    char *holed = pageable_memory(3 * PAGE, 0);
    mprotect(read_only, PAGE, PROT_READ);
    munmap(holed + PAGE, PAGE);
    CALL(cuMemHostRegister, holed, 3 * PAGE, 0);
    CALL(cuMemHostRegister, read_only, PAGE, 0);
    CALL(cuMemHostRegister, read_only, PAGE, CU_MEMHOSTREGISTER_READ_ONLY);
    CALL(cuMemHostRegister, NULL, PAGE, 0);
    CALL(cuMemHostRegister, pages, 0, 0);
    CALL(cuMemHostRegister, pages, PAGE, 64);
    CALL(cuMemHostRegister, (void *)device_memory(PAGE), PAGE, 0);
    CALL(cuMemHostRegister, pages + PAGE, 2 * PAGE, CU_MEMHOSTREGISTER_PORTABLE);
    CALL(cuMemHostRegister, pages + PAGE, 2 * PAGE, 0);
    CALL(cuMemHostRegister, pages + 2 * PAGE, 8, 0);
    CALL(cuMemHostRegister, pages, 2 * PAGE, 0);
    CALL(cuMemHostRegister, pages, 4 * PAGE, 0);
    CALL(cuMemHostRegister, pages + 3 * PAGE, PAGE, 0);
    CALL(cuMemHostRegister, pages + 5 * PAGE + 8, 100, 0);
    CALL(cuMemHostRegister, pages + 5 * PAGE + 1000, 100, 0);
    GET(alias == (CUdeviceptr)pages + PAGE, cuMemHostGetDevicePointer, &alias, pages + PAGE, 0);
    GET(flags, cuMemHostGetFlags, &flags, pages + PAGE);
    GET(flags, cuMemHostGetFlags, &flags, pages + 3 * PAGE);
    topic("copies at the edges");
    CUdeviceptr device = device_memory(4 * PAGE);
    CALL(cuMemcpyHtoD, device, pages + PAGE, 2 * PAGE);
    CALL(cuMemcpyHtoD, device, pages, 2 * PAGE);
    CALL(cuMemcpyHtoD, device, pages + 2 * PAGE, 2 * PAGE);
    CALL(cuMemcpyHtoD, device, pages + 3 * PAGE, 2 * PAGE);
    CALL(cuMemcpyDtoH, pages + 3 * PAGE, device, 2 * PAGE);
    topic("unregistering");
    CALL(cuMemFreeHost, pages + PAGE);
    CALL(cuMemHostUnregister, NULL);
    CALL(cuMemHostUnregister, pages);
    CALL(cuMemHostUnregister, pages + 2 * PAGE);
    CALL(cuMemHostUnregister, (void *)device);
    CALL(cuMemHostUnregister, pages + PAGE);
    CALL(cuMemHostUnregister, pages + PAGE);
    CALL(cuMemHostUnregister, pages + 5 * PAGE + 8);
}

CASE(dmabuf) {
    const CUmemRangeHandleType DMA_BUF = CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD;
    int fd = -1;
    char byte;
    start();
    CUdeviceptr device = device_memory(4 * MIB), small = device_memory(40), mapped = segments(3, 2, true);
    GET(lseek(fd, 0, SEEK_END), cuMemGetHandleForAddressRange, &fd, device, 4 * MIB, DMA_BUF, 0);
    SHOW(fcntl(fd, F_GETFD));
    SHOW(read(fd, &byte, 1));
    SHOW(write(fd, "x", 1));
    SHOW(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fd, 0) == MAP_FAILED);
    GET(lseek(fd, 0, SEEK_END), cuMemGetHandleForAddressRange, &fd, device + PAGE, PAGE, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, device + 8, PAGE, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, device, 100, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, device, 0, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, device, 64 * MIB, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, NULL, device, PAGE, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, device, PAGE, 0, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, device, PAGE, DMA_BUF,
         CU_MEM_RANGE_FLAG_DMA_BUF_MAPPING_TYPE_PCIE);
    CALL(cuMemGetHandleForAddressRange, &fd, device, PAGE, DMA_BUF, 64);
    CALL(cuMemGetHandleForAddressRange, &fd, small, PAGE, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, small + PAGE, PAGE, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, 0, PAGE, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, (CUdeviceptr)pageable_memory(PAGE, 0), PAGE, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, (CUdeviceptr)pinned_memory(GRANULE, 0), PAGE, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, mapped, GRANULE, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, mapped, 2 * GRANULE, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, mapped, 3 * GRANULE, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, segments(1, 1, false), GRANULE, DMA_BUF, 0);
    CALL(cuMemFree, device);

    topic("pages that allocations fill only in part");
    CUdeviceptr second = device_memory(40), third = device_memory(PAGE), odd = device_memory(3 * MIB + 8);
    SHOW(second - small);
    SHOW(third - small);
    CALL(cuMemGetHandleForAddressRange, &fd, small, 2 * PAGE, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, small + PAGE, PAGE, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, small, 8 * PAGE, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, odd, 3 * MIB + PAGE, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, odd, 4 * MIB, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, odd + 3 * MIB + PAGE, PAGE, DMA_BUF, 0);
    CALL(cuMemFree, small);
    CALL(cuMemGetHandleForAddressRange, &fd, small, PAGE, DMA_BUF, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, small, 2 * PAGE, DMA_BUF, 0);

    topic("memory that is not RDMA-capable");
    CUmemAllocationProp properties = device_properties();
    CUmemGenericAllocationHandle handle;
    SETUP(cuMemCreate, &handle, GRANULE, &properties, 0);
    SETUP(cuMemMap, mapped + 2 * GRANULE, GRANULE, 0, handle, 0);
    CALL(cuMemGetHandleForAddressRange, &fd, mapped + 2 * GRANULE, GRANULE, DMA_BUF, 0);
}
