/* What the driver layer's tests start from. They are linked to libcuda, and run under `gpushim run`. */
#pragma once

#include "support/harness.h"
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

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

/* From now on, the system call ends with that action. */
static inline void filter(int call, unsigned action) {
    struct sock_filter program[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                    BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 1), BPF_STMT(BPF_RET, action),
                                    BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, program}))
        skip("needs system-call filters");
}
