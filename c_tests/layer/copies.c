/* Which copies the driver layer takes, and that it keeps the driver's rules. The program is linked to the
 * drop-in as to any libcuda. tests/layer/differential.rs compares it with the driver at random. */
#include "support/harness.h"
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

#define SIZE (6 * MIB + 12345)

static CUdeviceptr device;
static unsigned char *source, *back;
static CUstream stream;

static uint64_t staged(void) {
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

static void start(void) {
    setenv("GPUSHIM_THREADS", "3", 1);
    /* A small ring, which every copy here goes round. */
    setenv("GPUSHIM_STAGING", "4M", 1);
    CUcontext context;
    OK(cuInit(0));
    OK(cuCtxCreate(&context, NULL, 0, 0));
    OK(cuMemAlloc(&device, 2 * SIZE));
    OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    source = random_bytes(SIZE, 1);
    back = calloc(2, SIZE);
}

static void expect_back(void) {
    CHECK(memcmp(back, source, SIZE) == 0);
    memset(back, 0, SIZE);
    OK(cuMemsetD8(device, 0, SIZE));
    OK(cuCtxSynchronize());
}

TEST(large_pageable_copies_go_through_the_engine) {
    start();
    STAGES(SIZE, cuMemcpyHtoD(device, source, SIZE));
    STAGES(SIZE, cuMemcpyDtoH(back, device, SIZE));
    expect_back();
    STAGES(SIZE, cuMemcpyHtoDAsync(device, source, SIZE, stream));
    STAGES(SIZE, cuMemcpyDtoHAsync(back, device, SIZE, stream));
    expect_back();
    STAGES(SIZE, cuMemcpy(device, (CUdeviceptr)source, SIZE));
    STAGES(SIZE, cuMemcpyAsync((CUdeviceptr)back, device, SIZE, CU_STREAM_PER_THREAD));
    expect_back();
    unsigned flags;
    int is_active;
    OK(cuDevicePrimaryCtxGetState(0, &flags, &is_active));
    CHECK(!is_active);
}

TEST(a_pitched_copy_leaves_the_gaps_alone) {
    start();
    size_t width = 3001, pitch = 4096, height = SIZE / width;
    OK(cuMemsetD8(device, 7, 2 * SIZE));
    CUDA_MEMCPY2D up = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                        .srcHost = source,
                        .srcPitch = width,
                        .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                        .dstDevice = device,
                        .dstPitch = pitch,
                        .dstXInBytes = 5,
                        .WidthInBytes = width,
                        .Height = height};
    STAGES(width * height, cuMemcpy2D(&up));
    memset(back, 7, 2 * SIZE);
    for (size_t row = 0; row < height; row++)
        memcpy(back + row * pitch + 5, source + row * width, width);
    CHECK(device_holds((void *)device, back, 2 * SIZE));
}

TEST(a_batch_goes_through_the_engine_as_one_transfer) {
    start();
    size_t sizes[] = {MIB, 3, SIZE - MIB - 3}, first = 0;
    CUdeviceptr host = (CUdeviceptr)source, from[] = {host, host + MIB, host + MIB + 3};
    CUdeviceptr to[] = {device, device + MIB, device + MIB + 3};
    CUmemcpyAttributes in_order = {.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
    STAGES(SIZE, cuMemcpyBatchAsync(to, from, sizes, 3, &in_order, &first, 1, stream));
    CHECK(device_holds((void *)device, source, SIZE));
    CHECK_EQ(cuMemcpyBatchAsync(to, from, sizes, 3, &in_order, &first, 1, NULL), CUDA_ERROR_INVALID_VALUE);
}

TEST(a_download_into_untouched_memory_backs_no_other_page) {
    start();
    size_t size = 20 * MIB + 5, margin = 4 * MIB, page = getpagesize();
    unsigned char *area =
        mmap(NULL, size + 2 * margin, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(area, size + 2 * margin, MADV_NOHUGEPAGE);
    CUdeviceptr large;
    OK(cuMemAlloc(&large, size));
    OK(cuMemsetD8(large, 9, size));
    STAGES(size, cuMemcpyDtoH(area + margin + 3, large, size));
    unsigned char before, after;
    OK(mincore(area + margin - page, 1, &before));
    OK(mincore(area + margin + 20 * MIB + page, 1, &after));
    CHECK(!(before & 1) && !(after & 1));
    CHECK(all_bytes_are(area + margin + 3, 9, size) && area[margin + 2] == 0 && area[margin + 3 + size] == 0);
}

TEST(other_copies_are_the_drivers) {
    start();
    void *pinned;
    CUdeviceptr managed;
    OK(cuMemAllocHost(&pinned, SIZE));
    OK(cuMemAllocManaged(&managed, SIZE, CU_MEM_ATTACH_GLOBAL));
    STAGES(0, cuMemcpyHtoD(device, source, 2 * MIB - 1));
    STAGES(0, cuMemcpyHtoD(device, pinned, SIZE));
    STAGES(0, cuMemcpyHtoD(managed, source, SIZE));
    STAGES(0, cuMemcpy(device + SIZE, device, SIZE));
    STAGES(0, cuMemcpy((CUdeviceptr)back, (CUdeviceptr)source, SIZE));
    CUcontext other;
    OK(cuCtxCreate(&other, NULL, 0, 0));
    STAGES(0, cuMemcpyHtoD(device, source, SIZE));
}

TEST(a_bad_copy_changes_no_byte) {
    start();
    OK(cuMemsetD8(device, 0, 2 * SIZE));
    CHECK_EQ(cuMemcpyHtoD(device + SIZE + 1, source, SIZE), CUDA_ERROR_INVALID_VALUE);
    CHECK(device_holds((void *)device, back, 2 * SIZE));
}

TEST(copies_are_the_drivers_until_every_capture_has_ended) {
    start();
    CUstream other;
    CUgraph graph;
    OK(cuStreamCreate(&other, CU_STREAM_NON_BLOCKING));
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL) != CUDA_SUCCESS);
    CHECK(cuStreamEndCapture(other, &graph) != CUDA_SUCCESS);
    STAGES(0, cuMemcpyHtoDAsync(device, source, SIZE, other));
    /* This spoils the capture, which then ends with an error. */
    CHECK(cuStreamSynchronize(stream) != CUDA_SUCCESS);
    CHECK_EQ(cuStreamEndCapture(stream, &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    STAGES(SIZE, cuMemcpyHtoDAsync(device, source, SIZE, stream));
}

static void *capture_and_leave(void *context) {
    OK(cuCtxSetCurrent(context));
    OK(cuStreamBeginCapture(CU_STREAM_PER_THREAD, CU_STREAM_CAPTURE_MODE_RELAXED));
    return NULL;
}

TEST(a_capture_also_ends_with_its_stream_or_context) {
    /* cuda.h does not say what these calls do to a capture. */
    need_simulator();
    start();
    CUcontext own, other;
    CUstream captured, idle;
    OK(cuCtxGetCurrent(&own));
    for (int way = 0; way < 4; way++) {
        OK(way == 1 ? cuCtxCreate(&other, NULL, 0, 0) : cuDevicePrimaryCtxRetain(&other, 0));
        OK(cuCtxSetCurrent(other));
        OK(cuStreamCreate(&captured, CU_STREAM_NON_BLOCKING) ||
           cuStreamCreate(&idle, CU_STREAM_NON_BLOCKING));
        OK(cuCtxSetCurrent(own));
        OK(cuStreamBeginCapture(captured, CU_STREAM_CAPTURE_MODE_RELAXED));
        OK(cuStreamDestroy(idle));
        OK(cuDevicePrimaryCtxRetain(&(CUcontext){0}, 0) || cuDevicePrimaryCtxRelease(0));
        STAGES(0, cuMemcpyHtoDAsync(device, source, SIZE, stream));
        OK(way == 0   ? cuStreamDestroy(captured) || cuDevicePrimaryCtxRelease(0)
           : way == 1 ? cuCtxDestroy(other)
           : way == 2 ? cuDevicePrimaryCtxRelease(0)
                      : cuDevicePrimaryCtxReset(0));
        STAGES(SIZE, cuMemcpyHtoD(device, source, SIZE));
    }
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL) || cuStreamDestroy(stream));
    STAGES(SIZE, cuMemcpyHtoD(device, source, SIZE));
    pthread_t thread;
    OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    OK(pthread_create(&thread, NULL, capture_and_leave, own) || pthread_join(thread, NULL));
    STAGES(SIZE, cuMemcpyHtoDAsync(device, source, SIZE, stream));
}

static bool interrupts_copies;

static void end_context_and_exit(int signal) {
    (void)signal;
    /* The CUDA runtime's exit handler does this. */
    cuDevicePrimaryCtxRelease(0);
    _exit(42);
}

static void copy_until_interrupted(void) {
    start();
    signal(SIGUSR1, end_context_and_exit);
    interrupts_copies = true;
    expect_early_exit();
    cuMemcpyHtoD(device, source, SIZE);
}

TEST(a_signal_handler_may_exit_in_the_middle_of_a_copy) {
    need_simulator();
    need_native_execution();
    CHECK_EQ(in_child(copy_until_interrupted), 42);
}

static atomic_bool may_go_on, gave_up;

static void hold_stream(void *unused) {
    (void)unused;
    for (int polls = 0; polls < 3000 && !may_go_on; polls++)
        usleep(1000);
    gave_up = !may_go_on;
}

TEST(a_call_that_the_driver_would_not_block_does_not_block) {
    if (on_simulator())
        skip("the simulator runs a stream's work on the thread that asks about it");
    start();
    OK(cuMemcpyHtoD(device, source, SIZE));
    OK(cuLaunchHostFunc(stream, hold_stream, NULL));
    STAGES(0, cuMemcpyHtoDAsync(device, source, 2 * MIB, stream));
    size_t size = SIZE, first = 0;
    CUdeviceptr to = (CUdeviceptr)back;
    CUmemcpyAttributes in_order = {.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
    STAGES(0, cuMemcpyBatchAsync(&to, &device, &size, 1, &in_order, &first, 1, stream));
    may_go_on = true;
    OK(cuStreamSynchronize(stream));
    CHECK(!gave_up);
    expect_back();
}

static _Thread_local long calls_until_fault = -1;

int gpushim_sim_hook(const char *function) {
    if (interrupts_copies && strcmp(function, "cuMemcpyAsync") == 0)
        raise(SIGUSR1);
    bool is_the_copy = !strcmp(function, "cuMemcpyHtoD") || !strcmp(function, "cuMemcpyDtoH");
    return !is_the_copy && calls_until_fault >= 0 && calls_until_fault-- == 0 ? CUDA_ERROR_UNKNOWN : 0;
}

TEST(whichever_of_the_layers_calls_fails_the_copy_is_right) {
    need_simulator();
    need_native_execution();
    start();
    for (long fault = 0, unused = -1; unused < 0; fault++) {
        calls_until_fault = fault;
        OK(cuMemcpyHtoD(device, source, SIZE));
        unused = calls_until_fault;
        calls_until_fault = fault;
        OK(cuMemcpyDtoH(back, device, SIZE));
        calls_until_fault = -1;
        expect_back();
        CHECK(unused < 0 || fault > 10);
    }
}

TEST(a_copy_before_cuinit_does_not_start_the_driver) {
    int count;
    unsigned char *bytes = random_bytes(SIZE, 1);
    setenv("GPUSHIM_THREADS", "3", 1);
    CHECK_EQ(cuMemcpyHtoD(1 << 30, bytes, SIZE), CUDA_ERROR_NOT_INITIALIZED);
    CHECK_EQ(cuDeviceGetCount(&count), CUDA_ERROR_NOT_INITIALIZED);
    free(bytes);
}

static void copy_in_child(void) {
    CHECK_EQ(cuMemcpyHtoD(device, source, SIZE), CUDA_ERROR_NOT_INITIALIZED);
}

TEST(a_forked_child_gets_the_drivers_refusal) {
    start();
    STAGES(SIZE, cuMemcpyHtoD(device, source, SIZE));
    OK(in_child(copy_in_child));
    STAGES(SIZE, cuMemcpyDtoH(back, device, SIZE));
    expect_back();
}

/* Each context pins staging memory that the other threads then use, and takes that away when it ends. */
static void *copy_in_short_lived_contexts(void *seed) {
    unsigned char *sent = random_bytes(SIZE, (uintptr_t)seed), *received = malloc(SIZE);
    for (int round = 0; round < 3; round++) {
        CUcontext context;
        CUdeviceptr memory;
        OK(cuCtxCreate(&context, NULL, 0, 0));
        OK(cuMemAlloc(&memory, SIZE));
        for (int copy = 0; copy < 3; copy++) {
            sent[copy] ^= 1 + round;
            OK(cuMemcpyHtoD(memory, sent, SIZE));
            OK(cuMemcpyDtoH(received, memory, SIZE));
            CHECK(memcmp(sent, received, SIZE) == 0);
        }
        OK(cuCtxDestroy(context));
    }
    free(sent);
    free(received);
    return NULL;
}

TEST(contexts_may_end_while_other_threads_copy) {
    need_native_execution();
    start();
    pthread_t threads[3];
    for (uintptr_t index = 0; index < 3; index++)
        OK(pthread_create(&threads[index], NULL, copy_in_short_lived_contexts, (void *)index));
    for (int index = 0; index < 3; index++)
        OK(pthread_join(threads[index], NULL));
    CHECK(staged() > 0);
}
