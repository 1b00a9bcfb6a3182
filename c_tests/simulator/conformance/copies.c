/* Copies, fills and stream writes. */
#include "client.h"

CASE(copies) {
    start();
    CUdeviceptr device = device_memory(1000), other = device_memory(1000), mapped = segments(3, 2, true);
    char *pageable = pageable_memory(4 * MIB, 1), *pinned = pinned_memory(1000, 2);
    GET(device_holds(device, 1, 1000), cuMemcpyHtoD, device, pageable, 1000);
    GET(device_holds(other, 1, 1000), cuMemcpyDtoD, other, device, 1000);
    GET(device_holds(device, 2, 1000), cuMemcpy, device, (CUdeviceptr)pinned, 1000);
    GET(host_holds(pinned, 1, 1000), cuMemcpyDtoH, pinned, other, 1000);
    GET(host_holds(pageable, 2, 1000), cuMemcpy, (CUdeviceptr)pageable, device, 1000);
    GET(host_holds(pinned, 2, 1000), cuMemcpy, (CUdeviceptr)pinned, (CUdeviceptr)pageable, 1000);
    GET(host_holds(pageable + MIB, 2, 8), cuMemcpy, (CUdeviceptr)pageable + MIB, (CUdeviceptr)pageable, 8);
    topic("bounds");
    CALL(cuMemcpyHtoD, device + 999, pageable, 1);
    CALL(cuMemcpyHtoD, device + 999, pageable, 2);
    CALL(cuMemcpyHtoD, device + 1000, pageable, 1);
    CALL(cuMemcpyDtoH, pageable, device, 1001);
    CALL(cuMemcpyDtoD, other + 1, device, 1000);
    CALL(cuMemcpyDtoD, other, device + 1, 1000);
    CALL(cuMemcpy, device, (CUdeviceptr)pageable, 1001);
    CALL(cuMemcpyHtoD, mapped, pinned, 1001);
    CALL(cuMemcpyDtoH, pinned, mapped, 1001);
    CALL(cuMemcpyHtoDAsync, device, pageable, 1001, NULL);
    CALL(cuMemcpyDtoHAsync, pageable, device, 1001, NULL);
    CALL(cuMemcpyDtoDAsync, other, device, 1001, NULL);
    CALL(cuMemcpyAsync, other, device, 1001, NULL);
    topic("null and empty");
    CALL(cuMemcpyHtoD, 0, pageable, 8);
    CALL(cuMemcpyHtoD, device, NULL, 8);
    CALL(cuMemcpyDtoH, NULL, device, 8);
    CALL(cuMemcpyDtoH, pageable, 0, 8);
    CALL(cuMemcpy, 0, device, 8);
    CALL(cuMemcpyHtoD, 0, NULL, 0);
    CALL(cuMemcpyDtoH, NULL, 0, 0);
    CALL(cuMemcpyDtoD, 0, 0, 0);
    CALL(cuMemcpyAsync, 0, 0, 0, NULL);
    topic("the wrong kind of memory");
    CALL(cuMemcpyHtoD, (CUdeviceptr)pageable, pinned, 8);
    CALL(cuMemcpyHtoD, (CUdeviceptr)pinned, pageable, 8);
    CALL(cuMemcpyHtoD, device, (void *)other, 8);
    CALL(cuMemcpyDtoH, pinned, (CUdeviceptr)pageable, 8);
    CALL(cuMemcpyDtoH, pageable, (CUdeviceptr)pinned, 8);
    CALL(cuMemcpyDtoH, (void *)other, device, 8);
    CALL(cuMemcpyDtoD, device, (CUdeviceptr)pageable, 8);
    CALL(cuMemcpyDtoD, (CUdeviceptr)pageable, device, 8);
    CALL(cuMemcpyDtoD, device, (CUdeviceptr)pinned, 8);
    topic("segments");
    memset(pageable, 3, 4 * MIB);
    GET(device_holds(mapped, 3, 4 * MIB), cuMemcpyHtoD, mapped, pageable, 4 * MIB);
    CALL(cuMemcpyHtoD, mapped + 1, pageable, 4 * MIB);
    CALL(cuMemcpyHtoD, mapped + 2 * GRANULE, pageable, 8);
    CALL(cuMemcpyHtoD, segments(1, 1, false), pageable, 8);
    topic("freed memory");
    SETUP(cuMemFree, other);
    CALL(cuMemcpyHtoD, other, pageable, 8);
    CALL(cuMemcpyDtoH, pageable, other, 8);
    CALL(cuCtxSynchronize);
}

CASE(fills) {
    start();
    CUdeviceptr device = device_memory(1000);
    char *pinned = pinned_memory(1000, 0);
    uint32_t words[2];
    GET(device_holds(device, 5, 1000), cuMemsetD8, device, 5, 1000);
    GET(device_holds(device + 1, 6, 7), cuMemsetD8Async, device + 1, 6, 7, NULL);
    SHOW(device_holds(device, 5, 1) && device_holds(device + 8, 5, 992));
    GET(host_holds(pinned, 7, 1000), cuMemsetD8, (CUdeviceptr)pinned, 7, 1000);
    CALL(cuMemsetD8, device, 0, 1001);
    CALL(cuMemsetD8, device, 0, 0);
    CALL(cuMemsetD8, 0, 0, 0);
    CALL(cuMemsetD8, 0, 0, 1);
    CALL(cuMemsetD8, (CUdeviceptr)words, 0, 1);
    CALL(cuMemsetD32, device, 0x01020304, 250);
    CALL(cuMemsetD32Async, device + 4, 9, 1, NULL);
    GET(words[0] + words[1], cuMemcpyDtoH, words, device, 8);
    CALL(cuMemsetD32, device, 0, 251);
    CALL(cuMemsetD32, device + 2, 0, 1);
}

CASE(stream_writes) {
    start();
    CUdeviceptr device = device_memory(16);
    uint64_t *pinned = (uint64_t *)pinned_memory(16, 0), word;
    CUstreamBatchMemOpParams batch[] = {
        {.writeValue = {.operation = CU_STREAM_MEM_OP_WRITE_VALUE_64, .address = device, .value64 = 3}},
        {.writeValue = {.operation = CU_STREAM_MEM_OP_WRITE_VALUE_32, .address = device + 4, .value = 1}},
    };
    CALL(cuStreamWriteValue64, NULL, device, 1ULL << 40, 0);
    CALL(cuStreamWriteValue32, NULL, device, 7, 0);
    CALL(cuStreamWriteValue64, NULL, (CUdeviceptr)pinned, 8, 0);
    GET(word, cuMemcpyDtoH, &word, device, 8);
    SHOW(*pinned);
    CALL(cuStreamWriteValue32, NULL, device + 2, 0, 0);
    CALL(cuStreamWriteValue64, NULL, device + 4, 0, 0);
    CALL(cuStreamWriteValue32, NULL, device, 0, 64);
    CALL(cuStreamBatchMemOp, NULL, 2, batch, 0);
    GET(word, cuMemcpyDtoH, &word, device, 8);
    CALL(cuStreamBatchMemOp, NULL, 0, batch, 0);
    CALL(cuStreamBatchMemOp, NULL, 2, NULL, 0);
    CALL(cuStreamBatchMemOp, NULL, 2, batch, 1);
    batch[0].operation = 77;
    CALL(cuStreamBatchMemOp, NULL, 1, batch, 0);
    CALL(cuCtxSynchronize);
}
