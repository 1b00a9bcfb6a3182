/* A registered file, memory for it, and a way to keep the default stream busy. */
#pragma once

#include "support/harness.h"

#include <cufile.h>
#include <fcntl.h>

#define SIZE (6 * MIB + 5)
#define STATUS(call, code) CHECK_EQ((call).err, code)
#define GOOD(call) STATUS(call, CU_FILE_SUCCESS)

static unsigned char *bytes;
static char *memory;
static CUfileHandle_t handle;
static CUfileDescr_t description = {.type = CU_FILE_HANDLE_TYPE_OPAQUE_FD};

static inline void start(int flags) {
    bytes = random_bytes(SIZE, 1);
    description.handle.fd = open(scratch_file("data", bytes, SIZE), flags);
    if (description.handle.fd < 0 && flags & O_DIRECT)
        skip("needs O_DIRECT");
    OK(gpushim_set_device(0) || gpushim_alloc(0, 2 * SIZE, (void **)&memory));
    GOOD(cuFileHandleRegister(&handle, &description));
}

static inline CUfileIOParams_t request(CUfileOpcode_t opcode, size_t offset, size_t size, size_t cookie) {
    return (CUfileIOParams_t){CUFILE_BATCH, {{memory, offset, offset, size}}, handle, opcode, (void *)cookie};
}

/* Moves the first `size` bytes as a batch of one, and returns the count. */
static inline ssize_t in_a_batch(CUfileOpcode_t opcode, size_t size) {
    CUfileBatchHandle_t batch;
    CUfileIOParams_t only = request(opcode, 0, size, 0);
    CUfileIOEvents_t event;
    unsigned count = 1;
    GOOD(cuFileBatchIOSetUp(&batch, 1));
    GOOD(cuFileBatchIOSubmit(batch, 1, &only, 0));
    GOOD(cuFileBatchIOGetStatus(batch, 1, &count, &event, NULL));
    CHECK_EQ(count, 1);
    cuFileBatchIODestroy(batch);
    return event.ret;
}

static _Atomic bool is_held;

static inline void wait_for_release(void *unused) {
    (void)unused;
    while (is_held)
        usleep(1000);
}

/* Until `release_default_stream`, whatever waits for that stream hangs the test. */
static inline void hold_default_stream(void) {
    is_held = true;
    OK(DRIVER(cuLaunchHostFunc)(NULL, wait_for_release, NULL));
}

static inline void release_default_stream(void) {
    is_held = false;
    OK(DRIVER(cuStreamSynchronize)(NULL));
}
