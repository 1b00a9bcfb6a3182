/* Copies and fills of rows and slices, and batches of copies. */
#include "client.h"

/* A number that changes with each byte and its position. */
static unsigned digest(CUdeviceptr address) {
    unsigned char bytes[PAGE] = {0};
    unsigned sum = 0;
    FUNCTION(cuCtxSynchronize)();
    FUNCTION(cuMemcpy)((CUdeviceptr)bytes, address, PAGE);
    for (size_t index = 0; index < PAGE; index++)
        sum = sum * 31 + bytes[index];
    return sum;
}

static char *counting_memory(void) {
    char *memory = pageable_memory(PAGE, 0);
    for (size_t index = 0; index < PAGE; index++)
        memory[index] = index % 251;
    return memory;
}

static CUdeviceptr zeroed_device_memory(void) {
    CUdeviceptr device = device_memory(PAGE);
    SETUP(cuMemsetD8, device, 0, PAGE);
    SETUP(cuCtxSynchronize);
    return device;
}

/* Makes `copy` from `good`, with some fields changed, and shows what the destination then holds. */
#define VARY(name, ...)                                                                                      \
    do {                                                                                                     \
        __typeof__(good) copy = good;                                                                        \
        __VA_ARGS__;                                                                                         \
        if (begin_call(#name "(" #__VA_ARGS__ ")")) {                                                        \
            int code = FUNCTION(name)(&copy);                                                                \
            end_call_with(code, "digest %u", digest(device));                                                \
        }                                                                                                    \
    } while (0)

CASE(pitched_2d) {
    size_t pitch;
    CUdeviceptr address;
    start();
    CUdeviceptr device = zeroed_device_memory(), other = zeroed_device_memory();
    char *host = counting_memory(), *back = pageable_memory(PAGE, 0);
    CUDA_MEMCPY2D good = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                          .srcHost = host,
                          .srcPitch = 100,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstDevice = device,
                          .dstPitch = 512,
                          .WidthInBytes = 40,
                          .Height = 8};
    VARY(cuMemcpy2D, (void)0);
    VARY(cuMemcpy2D, copy.srcXInBytes = 3, copy.srcY = 2, copy.dstXInBytes = 50, copy.dstY = 1,
         copy.Height = 7);
    VARY(cuMemcpy2D, copy.dstPitch = 41);
    VARY(cuMemcpy2DUnaligned, copy.dstPitch = 43);
    VARY(cuMemcpy2D, copy.dstDevice += 472);
    VARY(cuMemcpy2D, copy.dstDevice += 473);
    VARY(cuMemcpy2D, copy.Height = 9);
    VARY(cuMemcpy2D, copy.srcPitch = 39);
    VARY(cuMemcpy2D, copy.dstPitch = 39);
    VARY(cuMemcpy2D, copy.srcPitch = 0);
    VARY(cuMemcpy2D, copy.srcPitch = 39, copy.Height = 1);
    VARY(cuMemcpy2D, copy.srcPitch = 0, copy.dstPitch = 0, copy.Height = 1);
    VARY(cuMemcpy2D, copy.srcXInBytes = 61);
    VARY(cuMemcpy2D, copy.dstPitch = 1ULL << 40, copy.Height = 1);
    VARY(cuMemcpy2D, copy.WidthInBytes = 0);
    VARY(cuMemcpy2D, copy.Height = 0, copy.srcHost = NULL);
    VARY(cuMemcpy2D, copy.Height = 0, copy.srcMemoryType = 0);
    VARY(cuMemcpy2D, copy.srcHost = NULL);
    VARY(cuMemcpy2D, copy.srcMemoryType = 0);
    VARY(cuMemcpy2D, copy.srcMemoryType = CU_MEMORYTYPE_UNIFIED, copy.srcDevice = (CUdeviceptr)host + 1);
    VARY(cuMemcpy2D, copy.srcMemoryType = CU_MEMORYTYPE_DEVICE, copy.srcDevice = (CUdeviceptr)host);
    VARY(cuMemcpy2D, copy.srcHost = (void *)other);
    CALL(cuMemcpy2D, NULL);
    CUDA_MEMCPY2D within = rows(other, device, 100, 4, 1000),
                  down = rows((CUdeviceptr)back, device, 9, 5, 512);
    SETUP(cuMemcpyHtoD, device, host, PAGE);
    GET(digest(other), cuMemcpy2DAsync, &within, NULL);
    GET(digest((CUdeviceptr)back), cuMemcpy2DAsync, &down, NULL);
    topic("fills");
    GET(digest(device), cuMemsetD16, device + 2, 0x0102, 5);
    CALL(cuMemsetD16Async, device + 1, 0, 5, NULL);
    GET(digest(device), cuMemsetD2D8, device + 1, 100, 3, 7, 5);
    GET(digest(device), cuMemsetD2D16Async, device, 200, 0x0405, 3, 4, NULL);
    GET(digest(device), cuMemsetD2D32, device, 512, 0x06070809, 2, 8);
    CALL(cuMemsetD2D32, device, 512, 0, 2, 9);
    CALL(cuMemsetD2D32, device, 510, 0, 2, 2);
    CALL(cuMemsetD2D8, device, 6, 0, 7, 2);
    CALL(cuMemsetD2D8, device, 6, 0, 7, 1);
    CALL(cuMemsetD2D8, 0, 0, 0, 7, 0);
    topic("allocation");
    GET(pitch, cuMemAllocPitch, &address, &pitch, 513, 3, 4);
    GET(pitch, cuMemGetAddressRange, NULL, &pitch, address);
    CALL(cuMemAllocPitch, &address, &pitch, 8, 3, 3);
    CALL(cuMemAllocPitch, &address, &pitch, 0, 3, 4);
    CALL(cuMemAllocPitch, &address, &pitch, 8, 0, 4);
    CALL(cuMemAllocPitch, &address, NULL, 8, 3, 4);
    topic("peers");
    GET(digest(other), cuMemcpyPeer, other, current(), device, current(), 100);
    GET(digest(other), cuMemcpyPeerAsync, other, current(), device, current(), 200, NULL);
    CALL(cuMemcpyPeer, other, NULL, device, NULL, 100);
    CALL(cuMemcpyPeer, other, current(), (CUdeviceptr)host, current(), 100);
}

CASE(pitched_3d) {
    start();
    CUdeviceptr device = zeroed_device_memory();
    CUDA_MEMCPY3D good = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                          .srcHost = counting_memory(),
                          .srcPitch = 50,
                          .srcHeight = 6,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstDevice = device,
                          .dstPitch = 128,
                          .dstHeight = 8,
                          .WidthInBytes = 20,
                          .Height = 4,
                          .Depth = 3};
    VARY(cuMemcpy3D, (void)0);
    VARY(cuMemcpy3D, copy.srcXInBytes = 1, copy.srcY = 2, copy.srcZ = 3, copy.dstY = 4, copy.dstZ = 1);
    VARY(cuMemcpy3D, copy.Depth = 5);
    VARY(cuMemcpy3D, copy.Depth = 0);
    VARY(cuMemcpy3D, copy.srcHeight = 3);
    VARY(cuMemcpy3D, copy.srcHeight = 0);
    VARY(cuMemcpy3D, copy.srcHeight = 3, copy.Depth = 1);
    VARY(cuMemcpy3D, copy.srcHeight = 0, copy.Depth = 1);
    VARY(cuMemcpy3D, copy.srcY = 3);
    VARY(cuMemcpy3D, copy.srcPitch = 19);
    VARY(cuMemcpy3D, copy.srcPitch = 0);
    VARY(cuMemcpy3D, copy.srcPitch = 19, copy.Height = 1);
    VARY(cuMemcpy3D, copy.srcLOD = 1);
    VARY(cuMemcpy3D, copy.reserved0 = &copy);
    CALL(cuMemcpy3D, NULL);
    GET(digest(device), cuMemcpy3DAsync, &good, NULL);
}

CASE(batches) {
    CUgraph graph;
    start();
    CUstream stream = new_stream(0);
    CUdeviceptr device = zeroed_device_memory(), host = (CUdeviceptr)counting_memory();
    CUdeviceptr pinned = (CUdeviceptr)pinned_memory(PAGE, 5), back = (CUdeviceptr)pageable_memory(PAGE, 0);
    CUdeviceptr to[] = {device, device + 100, back}, from[] = {host, pinned, device + 2000};
    size_t sizes[] = {50, 60, 70}, firsts[] = {0, 1}, failed = 77;
    CUmemcpyAttributes orders[] = {{.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_ANY},
                                   {.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM}};
    GET(digest(device), cuMemcpyBatchAsync_v2, to, from, sizes, 3, orders, firsts, 2, stream);
    CALL(cuMemcpyBatchAsync_v2, to, from, sizes, 3, orders, firsts, 2, NULL);
    CALL(cuMemcpyBatchAsync_v2, to, from, sizes, 3, orders, firsts, 2, CU_STREAM_LEGACY);
    CALL(cuMemcpyBatchAsync_v2, to, from, sizes, 3, orders, firsts, 2, CU_STREAM_PER_THREAD);
    CALL(cuMemcpyBatchAsync_v2, to, from, sizes, 0, orders, firsts, 0, stream);
    CALL(cuMemcpyBatchAsync_v2, to, from, sizes, 3, orders, firsts, 0, stream);
    CALL(cuMemcpyBatchAsync_v2, to, from, sizes, 1, orders, firsts, 2, stream);
    CALL(cuMemcpyBatchAsync_v2, to, from, sizes, 3, orders, firsts + 1, 1, stream);
    CALL(cuMemcpyBatchAsync_v2, NULL, from, sizes, 3, orders, firsts, 2, stream);
    CALL(cuMemcpyBatchAsync_v2, ONE_COPY(device, host, 8, INVALID), stream);
    CALL(cuMemcpyBatchAsync_v2, ONE_COPY(device, host, 0, STREAM), stream);
    CALL(cuMemcpyBatchAsync_v2, ONE_COPY(device, 0, 8, STREAM), stream);
    GET(digest(pinned), cuMemcpyBatchAsync_v2, ONE_COPY(pinned, host, 8, STREAM), stream);
    topic("the form of CUDA 12");
    GET(failed, cuMemcpyBatchAsync, to, from, sizes, 3, orders, firsts, 2, &failed, stream);
    SETUP(cuCtxSynchronize);
    from[0] = host + 1, sizes[1] = PAGE;
    CALL(cuMemcpyBatchAsync, to, from, sizes, 3, orders, firsts, 2, &failed, stream);
    SHOW(failed);
    SHOW(digest(device));
    CALL(cuMemcpyBatchAsync, to, from, sizes, 3, orders, firsts, 2, &failed, NULL);
    SHOW(failed);
    topic("three dimensions");
    CUDA_MEMCPY3D_BATCH_OP box = {
        .src = {CU_MEMCPY_OPERAND_TYPE_POINTER, {.ptr = {.ptr = host}}},
        .dst = {CU_MEMCPY_OPERAND_TYPE_POINTER, {.ptr = {.ptr = device, .rowLength = 64, .layerHeight = 8}}},
        .extent = {10, 3, 2},
        .srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
    GET(digest(device), cuMemcpy3DBatchAsync_v2, 1, &box, 0, stream);
    CALL(cuMemcpy3DBatchAsync_v2, 1, &box, 1, stream);
    CALL(cuMemcpy3DBatchAsync_v2, 0, &box, 0, stream);
    CALL(cuMemcpy3DBatchAsync_v2, 1, &box, 0, NULL);
    box.extent.width = 65;
    CALL(cuMemcpy3DBatchAsync, 1, &box, &failed, 0, stream);
    SHOW(failed);
    box.extent.width = 0;
    CALL(cuMemcpy3DBatchAsync_v2, 1, &box, 0, stream);
    topic("capture");
    SETUP(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_RELAXED);
    CALL(cuMemcpyBatchAsync_v2, ONE_COPY(device, pinned, 8, STREAM), stream);
    CALL(cuStreamEndCapture, stream, &graph);
}

CASE(batches_with_a_bad_copy) {
    start();
    CUstream stream = new_stream(0);
    CUdeviceptr device = zeroed_device_memory(), pinned = (CUdeviceptr)pinned_memory(PAGE, 5);
    CUdeviceptr to[] = {device, device + 100, device + 200}, from[] = {pinned, pinned, pinned};
    size_t sizes[] = {8, PAGE, 8}, firsts[] = {0, 1};
    CUmemcpyAttributes orders[] = {{.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM},
                                   {.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM}};
    CALL(cuMemcpyBatchAsync_v2, to, from, sizes, 3, orders, firsts, 1, stream);
    SHOW(device_holds(device, 5, 8));
    SHOW(device_holds(device + 200, 5, 8));
    CALL(cuMemcpyBatchAsync_v2, to, from, sizes, 3, orders, firsts, 2, stream);
    SHOW(device_holds(device, 5, 8));
    from[0] = (CUdeviceptr)pageable_memory(PAGE, 6);
    CALL(cuMemcpyBatchAsync_v2, to, from, sizes, 3, orders, firsts, 1, stream);
    SHOW(device_holds(device, 6, 8));
}

CASE(pitched_without_a_pitch) {
    start();
    CUdeviceptr device = zeroed_device_memory();
    CUDA_MEMCPY3D good = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                          .srcHost = counting_memory(),
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstDevice = device,
                          .WidthInBytes = 20,
                          .Height = 4,
                          .Depth = 3};
    VARY(cuMemcpy3D, copy.srcXInBytes = 3);
    VARY(cuMemcpy3D, copy.srcY = 2);
    VARY(cuMemcpy3D, copy.srcZ = 1);
    VARY(cuMemcpy3D, copy.srcXInBytes = 5, copy.Height = 1, copy.Depth = 1);
}
