/* What the driver layer's tests start from. They are linked to libcuda, and run under `gpushim run`. */
#pragma once

#include "support/harness.h"

#define SIZE (6 * MIB + 12345)

static CUcontext context;
static CUdeviceptr device;
static unsigned char *source, *back;
static CUstream stream;

static inline uint64_t staged(void) {
    struct gpushim_transfer_stats stats;
    OK(gpushim_get_transfer_stats(&stats, sizeof stats));
    return stats.staged_bytes;
}

/* The call succeeds, and `bytes` of it go through the engine. */
#define STAGES(bytes, call)                                                                                  \
    do {                                                                                                     \
        uint64_t before = staged();                                                                          \
        OK(call);                                                                                            \
        CHECK_EQ(staged() - before, bytes);                                                                  \
    } while (0)

static inline void start(void) {
    setenv("GPUSHIM_THREADS", "3", 1);
    /* A small ring, which every copy here goes round. */
    setenv("GPUSHIM_STAGING", "4M", 0);
    OK(cuInit(0));
    OK(cuCtxCreate(&context, NULL, 0, 0));
    OK(cuMemAlloc(&device, 2 * SIZE));
    OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    source = random_bytes(SIZE, 1);
    back = calloc(2, SIZE);
}

static inline void expect_back(void) {
    CHECK(memcmp(back, source, SIZE) == 0);
    memset(back, 0, SIZE);
    OK(cuMemsetD8(device, 0, SIZE));
    OK(cuCtxSynchronize());
}
