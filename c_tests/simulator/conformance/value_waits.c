/* Streams that wait for a word in memory. */
#include "client.h"

static volatile uint64_t *word;

/* Shows whether the stream is held back by the word's present value. */
static int is_held(CUstream stream) {
    usleep(2000);
    return FUNCTION(cuStreamQuery)(stream) == CUDA_ERROR_NOT_READY;
}

CASE(value_waits) {
    static const struct {
        const char *name;
        unsigned comparison;
        uint32_t value, holding, releasing;
    } waits[] = {
        {"at least", CU_STREAM_WAIT_VALUE_GEQ, 5, 4, 6},
        {"at least, past the wrap", CU_STREAM_WAIT_VALUE_GEQ, 0xfffffffe, 0xfffffffd, 1},
        {"equal", CU_STREAM_WAIT_VALUE_EQ, 5, 6, 5},
        {"and", CU_STREAM_WAIT_VALUE_AND, 6, 9, 2},
        {"nor", CU_STREAM_WAIT_VALUE_NOR, 0xfffffff0, 0xf, 0xe},
    };
    start();
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    word = (uint64_t *)pinned_memory(PAGE, 0);
    CUdeviceptr address = (CUdeviceptr)word;
    for (size_t index = 0; index < COUNT(waits); index++) {
        topic("%s", waits[index].name);
        *word = waits[index].holding;
        GET(is_held(stream), cuStreamWaitValue32, stream, address, waits[index].value,
            waits[index].comparison);
        *word = waits[index].releasing;
        CALL(cuStreamSynchronize, stream);
    }
    topic("64 bits");
    *word = 1;
    GET(is_held(stream), cuStreamWaitValue64, stream, address, 1 + (1ULL << 32), CU_STREAM_WAIT_VALUE_EQ);
    *word = 1 + (1ULL << 32);
    CALL(cuStreamSynchronize, stream);
    topic("in a batch");
    CUstreamBatchMemOpParams batch[] = {
        {.waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, address, {7}, CU_STREAM_WAIT_VALUE_EQ, 0}},
        {.writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, address + 8, {8}, 0, 0}},
    };
    GET(is_held(stream), cuStreamBatchMemOp, stream, COUNT(batch), batch, 0);
    SHOW(word[1]);
    *word = 7;
    GET(word[1], cuStreamSynchronize, stream);
    /* The word would satisfy each of these, so none can hang. */
    topic("arguments");
    *word = 0;
    CALL(cuStreamWaitValue32, stream, address + 2, 0, CU_STREAM_WAIT_VALUE_EQ);
    CALL(cuStreamWaitValue64, stream, address + 4, 0, CU_STREAM_WAIT_VALUE_GEQ);
    CALL(cuStreamWaitValue32, stream, address, 0, CU_STREAM_WAIT_VALUE_EQ | CU_STREAM_WAIT_VALUE_FLUSH);
    CALL(cuStreamSynchronize, stream);
}
