/* A file, memory for it, and ways to run a request. */
#pragma once

#include "support/harness.h"

#include <fcntl.h>

#define SIZE (20 * MIB + 123)
#define CANCELLED GPUSHIM_ERROR_INVALID_STATE
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define FOR_BOTH_ORDERS(flags) for (uint32_t flags = 0; flags <= GPUSHIM_REQUEST_IN_STREAM; flags++)

typedef struct gpushim_file_range file_range;
typedef struct gpushim_copy_range copy_range;
typedef struct gpushim_range_result range_result;

static unsigned char *bytes;
static char *memory;
static gpushim_file file;
static gpushim_request request;
static CUstream stream;

static inline void start(void) {
    bytes = random_bytes(SIZE, 1);
    OK(gpushim_set_device(0) || gpushim_alloc(0, 2 * SIZE, (void **)&memory));
    OK(gpushim_file_open(scratch_file("data", bytes, SIZE), GPUSHIM_FILE_READ | GPUSHIM_FILE_WRITE, &file));
    OK(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING));
}

static inline int state_after(uint32_t milliseconds, gpushim_request polled, size_t *moved) {
    int state;
    OK(gpushim_request_poll(polled, milliseconds, &state, moved));
    return state;
}

/* Waits for `request` to end with `status`, frees it, and returns its results until the next call. */
static inline const range_result *finish(gpushim_status status, size_t count) {
    static range_result *results;
    size_t moved, sum = 0;
    results = realloc(results, (count + 1) * sizeof *results);
    CHECK_EQ(gpushim_request_wait(request), status);
    CHECK_EQ(state_after(0, request, &moved), status == GPUSHIM_OK  ? GPUSHIM_STATE_DONE
                                              : status == CANCELLED ? GPUSHIM_STATE_CANCELLED
                                                                    : GPUSHIM_STATE_FAILED);
    OK(gpushim_request_get_results(request, results, count) || gpushim_request_free(request));
    for (size_t i = 0; i < count; i++)
        sum += results[i].count;
    CHECK_EQ(moved, sum);
    return results;
}

static inline bool file_holds(const char *name, size_t offset, const void *expected, size_t size) {
    unsigned char *found = malloc(size);
    int fd = open(name, O_RDONLY);
    bool holds = pread(fd, found, size, offset) == (ssize_t)size && memcmp(found, expected, size) == 0;
    free(found);
    return close(fd) == 0 && holds;
}

static inline bool device_is_filled(const void *on_device, unsigned char value, size_t size) {
    void *expected = memset(malloc(size), value, size);
    bool is_filled = device_holds(on_device, expected, size);
    free(expected);
    return is_filled;
}

static _Atomic bool is_held;

static inline void wait_for_release(void *unused) {
    (void)unused;
    while (is_held)
        usleep(200);
}

/* Until `is_held` is cleared, whatever waits for the stream hangs the test. */
static inline void hold(CUstream held) {
    is_held = true;
    OK(DRIVER(cuLaunchHostFunc)(held, wait_for_release, NULL));
}

/* The first request in a stream of a context may wait for the GPU, as it loads a kernel. */
static inline void warm_up(void) {
    OK(gpushim_submit_read(file, &(file_range){memory, SIZE, 0}, 1, GPUSHIM_REQUEST_IN_STREAM, stream,
                           &request));
    finish(GPUSHIM_OK, 1);
    OK(gpushim_memset(memory, 0, 2 * SIZE, stream));
}
