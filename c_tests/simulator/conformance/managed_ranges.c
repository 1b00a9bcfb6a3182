/* What the driver remembers of hints about managed memory. */
#include "client.h"

#define SIZE (4 * PAGE)

static void describe(const char *when, CUdeviceptr start, size_t size) {
    topic("%s", when);
    SETUP(cuCtxSynchronize);
    for (int attribute = 1; attribute <= 8; attribute++) {
        int values[2] = {77, 77};
        size_t room = attribute == CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY ? sizeof values : sizeof *values;
        if (begin_call("cuMemRangeGetAttribute(each in turn)")) {
            int code = FUNCTION(cuMemRangeGetAttribute)(values, room, attribute, start, size);
            end_call_with(code, "%d is %d %d", attribute, values[0], values[1]);
        }
    }
}

CASE(managed_ranges) {
    CUmemLocation gpu = {CU_MEM_LOCATION_TYPE_DEVICE, 0}, host = {CU_MEM_LOCATION_TYPE_HOST, 0};
    int value;
    start();
    CUstream stream = new_stream(0);
    CUdeviceptr managed = (CUdeviceptr)managed_memory(SIZE, 1), device = device_memory(SIZE);
    describe("new", managed, SIZE);
    SETUP(cuMemAdvise_v2, managed, PAGE + 1, CU_MEM_ADVISE_SET_READ_MOSTLY, gpu);
    SETUP(cuMemAdvise_v2, managed, PAGE + 1, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, host);
    SETUP(cuMemAdvise_v2, managed, SIZE, CU_MEM_ADVISE_SET_ACCESSED_BY, gpu);
    SETUP(cuMemAdvise_v2, managed, PAGE + 1, CU_MEM_ADVISE_SET_ACCESSED_BY, host);
    SETUP(cuMemPrefetchAsync_v2, managed, PAGE + 1, gpu, 0, stream);
    describe("the advised pages", managed, 2 * PAGE);
    describe("those and others", managed, SIZE);
    SETUP(cuMemAdvise_v2, managed, SIZE, CU_MEM_ADVISE_UNSET_READ_MOSTLY, gpu);
    SETUP(cuMemAdvise_v2, managed, SIZE, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, gpu);
    SETUP(cuMemAdvise_v2, managed, SIZE, CU_MEM_ADVISE_UNSET_ACCESSED_BY, gpu);
    CALL(cuMemPrefetchBatchAsync, &managed, &(size_t){SIZE}, 1, &host, &(size_t){0}, 1, 0, stream);
    describe("advised again", managed, SIZE);
    topic("mistakes");
    CALL(cuMemRangeGetAttribute, &value, 3, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, managed, SIZE);
    CALL(cuMemRangeGetAttribute, &value, 4, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, device, SIZE);
    CALL(cuMemRangeGetAttribute, &value, 4, 77, managed, SIZE);
    topic("batches");
    CALL(cuMemDiscardBatchAsync, &managed, &(size_t){SIZE}, 1, 0, stream);
    CALL(cuMemDiscardBatchAsync, &managed, &(size_t){SIZE}, 1, 0, NULL);
    CALL(cuMemDiscardBatchAsync, &device, &(size_t){SIZE}, 1, 0, stream);
    CALL(cuMemDiscardAndPrefetchBatchAsync, &managed, &(size_t){SIZE}, 1, &gpu, &(size_t){0}, 1, 0, stream);
    CALL(cuMemPrefetchBatchAsync, &managed, &(size_t){SIZE}, 1, &gpu, &(size_t){1}, 1, 0, stream);
}
