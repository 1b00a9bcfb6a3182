/* Which copies the driver layer takes, and that it keeps the driver's rules. tests/layer/differential.rs
 * compares it with the driver at random. */
#include "scene.h"
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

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
    size_t size = 3 * MIB + 5, sizes[] = {MIB, 3, size - MIB - 3}, first = 0;
    CUdeviceptr host = (CUdeviceptr)source, from[] = {host, host + MIB, host + MIB + 3};
    CUdeviceptr to[] = {device, device + MIB, device + MIB + 3};
    CUmemcpyAttributes in_order = {.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
    STAGES(size, cuMemcpyBatchAsync(to, from, sizes, 3, &in_order, &first, 1, stream));
    OK(cuStreamSynchronize(stream));
    CHECK(device_holds((void *)device, source, size));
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

TEST(the_copies_of_cuda_13_2_go_through_the_engine) {
    setenv("GPUSHIM_STAGING", "auto", 1);
    start();
    __typeof__(&cuMemcpyWithAttributesAsync) copy = driver_entry_point("cuMemcpyWithAttributesAsync", 13020);
    __typeof__(&cuMemcpy3DWithAttributesAsync) copy_box =
        driver_entry_point("cuMemcpy3DWithAttributesAsync", 13020);
    if (!copy)
        skip("needs a driver for CUDA 13.2");
    CUmemcpyAttributes in_order = {.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
    STAGES(SIZE, copy(device, (CUdeviceptr)source, SIZE, &in_order, stream) || cuStreamSynchronize(stream));
    CUDA_MEMCPY3D_BATCH_OP box = {
        .src = {.type = CU_MEMCPY_OPERAND_TYPE_POINTER, .op.ptr.ptr = device},
        .dst = {.type = CU_MEMCPY_OPERAND_TYPE_POINTER, .op.ptr.ptr = (CUdeviceptr)back},
        .extent = {SIZE, 1, 1},
        .srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
    STAGES(SIZE, copy_box(&box, 0, stream));
    expect_back();
}

TEST(a_capture_keeps_its_own_copies_and_outlives_those_beside_it) {
    start();
    CUstream other;
    CUgraph graph;
    size_t nodes;
    OK(cuStreamCreate(&other, CU_STREAM_NON_BLOCKING));
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    STAGES(SIZE, cuMemcpyHtoDAsync(device, source, SIZE, other));
    STAGES(0, cuMemcpyHtoDAsync(device, source, SIZE, stream));
    OK(cuStreamEndCapture(stream, &graph) || cuGraphGetNodes(graph, NULL, &nodes));
    CHECK_EQ(nodes, 1);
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
        CUcontext own;
        CUdeviceptr memory;
        OK(cuCtxCreate(&own, NULL, 0, 0));
        OK(cuMemAlloc(&memory, SIZE));
        for (int copy = 0; copy < 3; copy++) {
            sent[copy] ^= 1 + round;
            OK(cuMemcpyHtoD(memory, sent, SIZE));
            OK(cuMemcpyDtoH(received, memory, SIZE));
            CHECK(memcmp(sent, received, SIZE) == 0);
        }
        OK(cuCtxDestroy(own));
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
