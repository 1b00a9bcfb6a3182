/* Queued work as a test sees it: listed, traced, made to fail, skipped and left unfinished. */
#include "support/harness.h"

static CUdeviceptr memory;
static CUstream stream;
static char *pinned, lines[2048];

static void start(void) {
    CUcontext context;
    need_simulator();
    OK(DRIVER(cuInit)(0));
    OK(DRIVER(cuDevicePrimaryCtxRetain)(&context, 0));
    OK(DRIVER(cuCtxSetCurrent)(context));
    OK(DRIVER(cuMemAlloc)(&memory, 40));
    OK(DRIVER(cuMemHostAlloc)((void **)&pinned, 40, 0));
    OK(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING));
}

/* The number of pieces, which `lines` then describes. */
static long work_in(void *stream_or_graph) {
    int64_t (*describe)(void *, char *, size_t) = driver_symbol("gpushim_sim_work");
    return describe(stream_or_graph, lines, sizeof lines);
}

static CUresult queue_fault(CUstream queue, CUresult code) {
    return ((CUresult(*)(CUstream, CUresult))driver_symbol("gpushim_sim_fault"))(queue, code);
}

static void fill_and_read_back(void) {
    OK(DRIVER(cuMemsetD8Async)(memory, 1, 40, stream));
    OK(DRIVER(cuMemcpyDtoHAsync)(pinned, memory, 8, stream));
}

static CUgraphExec capture(void (*submit)(void)) {
    CUgraph graph;
    CUgraphExec executable;
    OK(DRIVER(cuStreamBeginCapture)(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    submit();
    OK(DRIVER(cuStreamEndCapture)(stream, &graph));
    OK(DRIVER(cuGraphInstantiate)(&executable, graph, 0));
    OK(DRIVER(cuGraphDestroy)(graph));
    return executable;
}

TEST(waiting_work_is_listed_without_being_run) {
    char expected[256];
    start();
    fill_and_read_back();
    snprintf(expected, sizeof expected,
             "fill 40 bytes at device %#llx\ncopy 8 bytes from device %#llx to pinned %p\n", memory, memory,
             pinned);
    CHECK_EQ(work_in(stream), 2);
    OK(strcmp(lines, expected));
    CHECK_EQ(pinned[0], 0);
    CHECK_EQ(work_in(NULL), 0);
    CHECK_EQ(work_in(&stream), -1);
    OK(DRIVER(cuStreamSynchronize)(stream));
    CHECK_EQ(work_in(stream), 0);
    CHECK_EQ(work_in(capture(fill_and_read_back)), 2);
    OK(strcmp(lines, expected));
}

static void note_step(const char *line) {
    char verb[16], what[16];
    CHECK_EQ(sscanf(line, "device 0, stream %*x %15s %15s", verb, what), 2);
    sprintf(lines + strlen(lines), "%s %s; ", verb, what);
}

TEST(a_listener_sees_work_captured_queued_and_run) {
    start();
    ((void (*)(void (*)(const char *)))driver_symbol("gpushim_sim_trace"))(note_step);
    OK(DRIVER(cuGraphLaunch)(capture(fill_and_read_back), stream));
    OK(DRIVER(cuStreamSynchronize)(stream));
    OK(strcmp(lines, "captures: fill; captures: copy; queues: fill; queues: copy; runs: fill; runs: copy; "));
}

static void note_status(CUstream queue, CUresult status, void *seen) {
    (void)queue;
    *(CUresult *)seen = status;
}

TEST(a_fault_strikes_in_stream_order_and_stops_later_work) {
    CUresult seen = CUDA_SUCCESS;
    start();
    fill_and_read_back();
    OK(queue_fault(stream, CUDA_ERROR_ASSERT));
    OK(DRIVER(cuMemsetD8Async)((CUdeviceptr)pinned, 2, 8, stream));
    OK(DRIVER(cuStreamAddCallback)(stream, note_status, &seen, 0));
    CHECK_EQ(DRIVER(cuStreamSynchronize)(stream), CUDA_ERROR_ASSERT);
    CHECK(all_bytes_are(pinned, 1, 8));
    CHECK_EQ(seen, CUDA_ERROR_ASSERT);
    OK(gpushim_alloc(1, 8, (void **)&memory));
}

TEST(a_graph_faults_on_memory_that_has_been_freed) {
    start();
    CUgraphExec executable = capture(fill_and_read_back);
    OK(DRIVER(cuMemFreeHost)(pinned));
    OK(DRIVER(cuGraphLaunch)(executable, stream));
    CHECK_EQ(DRIVER(cuStreamSynchronize)(stream), CUDA_ERROR_ILLEGAL_ADDRESS);
}

TEST(queued_work_faults_on_memory_that_has_been_unmapped) {
    start();
    CUdeviceptr segment = (CUdeviceptr)map_segments(1, false);
    OK(DRIVER(cuMemsetD8Async)(segment, 1, 8, stream));
    OK(DRIVER(cuMemUnmap)(segment, 2 * MIB));
    CHECK_EQ(DRIVER(cuStreamSynchronize)(stream), CUDA_ERROR_ILLEGAL_ADDRESS);
}

TEST(a_pageable_copy_waits_for_the_legacy_stream) {
    char back[40];
    start();
    OK(DRIVER(cuStreamCreate)(&stream, 0));
    OK(DRIVER(cuMemsetD8Async)(memory, 3, 40, NULL));
    OK(DRIVER(cuMemcpyDtoHAsync)(back, memory, 40, stream));
    CHECK(all_bytes_are(back, 3, 40));
}

static void write_four(void *byte) {
    *(char *)byte = 4;
}

TEST(only_a_timed_event_puts_its_stream_behind_the_legacy_stream) {
    start();
    OK(DRIVER(cuStreamCreate)(&stream, 0));
    for (int is_timed = 0; is_timed <= 1; is_timed++) {
        CUevent event;
        char byte = 0;
        OK(DRIVER(cuEventCreate)(&event, is_timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING));
        OK(DRIVER(cuLaunchHostFunc)(NULL, write_four, &byte));
        OK(DRIVER(cuEventRecord)(event, stream));
        OK(DRIVER(cuStreamSynchronize)(stream));
        CHECK_EQ(byte, is_timed ? 4 : 0);
        OK(DRIVER(cuEventSynchronize)(event));
        CHECK_EQ(byte, 4);
    }
}

TEST(a_blocking_upload_reads_its_source_after_the_streams_earlier_work) {
    char byte = 0;
    start();
    OK(DRIVER(cuLaunchHostFunc)(NULL, write_four, &byte));
    OK(DRIVER(cuMemcpyHtoD)(memory, &byte, 1));
    CHECK(device_holds((void *)memory, "\4", 1));
}

/* Whether a non-blocking stream sees the bytes of a blocking copy from pageable memory. */
static bool upload_is_visible(char byte) {
    OK(DRIVER(cuMemcpyHtoD)(memory, &byte, 1));
    OK(DRIVER(cuMemcpyDtoHAsync)(pinned, memory, 1, stream));
    OK(DRIVER(cuStreamSynchronize)(stream));
    return pinned[0] == byte;
}

TEST(a_blocking_upload_finishes_by_default) {
    start();
    CHECK(upload_is_visible(1));
}

TEST(a_late_upload_is_only_staged_unless_the_memory_syncs) {
    simulate("GPUSHIM_SIM_LATE_UPLOADS", "on");
    start();
    CHECK(!upload_is_visible(1));
    CHECK(device_holds((void *)memory, "\1", 1));
    OK(DRIVER(cuPointerSetAttribute)(&(unsigned){1}, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, memory));
    CHECK(upload_is_visible(2));
}

TEST(a_pool_reuses_memory_whose_free_is_still_queued) {
    CUdeviceptr address;
    simulate("GPUSHIM_SIM_MEMORY", "10M");
    start();
    for (int round = 0; round < 3; round++) {
        OK(DRIVER(cuMemAllocAsync)(&address, 8 * MIB, stream));
        OK(DRIVER(cuMemsetD8Async)(address, 1, 8, stream));
        OK(DRIVER(cuMemFreeAsync)(address, stream));
    }
    OK(DRIVER(cuStreamSynchronize)(stream));
    CHECK_EQ(sim_live("device"), 1);
}

static CUfunction kernel;

static void launch(void) {
    OK(DRIVER(cuLaunchKernel)(kernel, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL));
}

TEST(skipped_launches_are_counted_also_from_graphs) {
    CUmodule module;
    simulate("GPUSHIM_SIM_SKIP_KERNELS", "yes");
    start();
    OK(DRIVER(cuModuleLoadData)(&module, "code"));
    OK(DRIVER(cuModuleGetFunction)(&kernel, module, "name"));
    launch();
    CHECK_EQ(DRIVER(cuLaunchKernel)(kernel, 0, 1, 1, 1, 1, 1, 0, stream, NULL, NULL),
             CUDA_ERROR_INVALID_VALUE);
    CUgraphExec executable = capture(launch);
    CHECK_EQ(sim_live("skipped"), 1);
    OK(DRIVER(cuGraphLaunch)(executable, stream) || DRIVER(cuGraphLaunch)(executable, stream));
    CHECK_EQ(sim_live("skipped"), 3);
}

static void block_until(void *is_released) {
    while (!*(_Atomic bool *)is_released)
        usleep(1000);
}

TEST(a_poll_returns_while_a_host_function_blocks) {
    _Atomic bool is_released = false;
    start();
    OK(DRIVER(cuLaunchHostFunc)(stream, block_until, &is_released));
    CHECK_EQ(DRIVER(cuStreamQuery)(stream), CUDA_ERROR_NOT_READY);
    CHECK_EQ(DRIVER(cuStreamQuery)(stream), CUDA_ERROR_NOT_READY);
    is_released = true;
    OK(DRIVER(cuStreamSynchronize)(stream));
}

TEST(a_skipped_kernel_counts_as_empty_and_keeps_to_the_devices_limits) {
    CUlibrary library;
    CUkernel first, again;
    int number, grid;
    simulate("GPUSHIM_SIM_SKIP_KERNELS", "on");
    start();
    OK(DRIVER(cuLibraryLoadData)(&library, "code", NULL, NULL, 0, NULL, NULL, 0));
    OK(DRIVER(cuLibraryGetKernel)(&first, library, "name"));
    OK(DRIVER(cuKernelSetAttribute)(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 100 * KIB, first, 0));
    OK(DRIVER(cuLibraryGetKernel)(&again, library, "name") || DRIVER(cuKernelGetFunction)(&kernel, again));
    OK(DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor)(&number, kernel, 64, 100 * KIB));
    CHECK_EQ(number, 2);
    OK(DRIVER(cuOccupancyMaxPotentialBlockSize)(&grid, &number, kernel, NULL, 0, 0));
    CHECK(grid == 264 && number == 1024);
    __typeof__(&cuLaunchKernel) try = DRIVER(cuLaunchKernel);
    OK(try(kernel, 1, 1, 1, 32, 32, 1, 100 * KIB, stream, NULL, NULL));
    CHECK_EQ(try(kernel, 1, 1, 1, 32, 32, 1, 100 * KIB + 1, stream, NULL, NULL), CUDA_ERROR_INVALID_VALUE);
    CHECK_EQ(try(kernel, 1, 1, 1, 32, 33, 1, 0, stream, NULL, NULL), CUDA_ERROR_INVALID_VALUE);
    CHECK_EQ(try(kernel, 1, 65536, 1, 1, 1, 1, 0, stream, NULL, NULL), CUDA_ERROR_INVALID_VALUE);
    CHECK_EQ(sim_live("skipped"), 1);
    OK(DRIVER(cuLibraryUnload)(library));
    CHECK_EQ(DRIVER(cuLibraryGetKernel)(&again, library, "name"), CUDA_ERROR_INVALID_HANDLE);
}

static CUstream other_stream(void) {
    CUstream other;
    OK(DRIVER(cuStreamCreate)(&other, CU_STREAM_NON_BLOCKING));
    return other;
}

TEST(two_streams_take_turns_through_a_value) {
    start();
    CUstream other = other_stream();
    OK(DRIVER(cuMemsetD8)(memory, 0, 40) || DRIVER(cuCtxSynchronize)());
    for (unsigned turn = 0; turn < 6; turn++) {
        OK(DRIVER(cuStreamWaitValue32)(turn % 2 ? stream : other, memory, turn, CU_STREAM_WAIT_VALUE_EQ));
        OK(DRIVER(cuStreamWriteValue32)(turn % 2 ? stream : other, memory, turn + 1, 0));
    }
    CHECK_EQ(work_in(stream), 6);
    CHECK_HAS(lines, "equals 0x5");
    OK(DRIVER(cuMemcpyDtoHAsync)(pinned, memory, 4, stream) || DRIVER(cuStreamSynchronize)(stream));
    CHECK_EQ(*pinned, 6);
}

TEST(a_wait_for_a_value_blocks_neither_polls_nor_the_streams_end) {
    CUevent passed;
    start();
    CUstream other = other_stream();
    *(uint64_t *)pinned = 0;
    OK(DRIVER(cuEventCreate)(&passed, 0));
    OK(DRIVER(cuStreamWaitValue64)(other, (CUdeviceptr)pinned, 1, CU_STREAM_WAIT_VALUE_GEQ));
    OK(DRIVER(cuEventRecord)(passed, other) || DRIVER(cuStreamWaitEvent)(stream, passed, 0));
    OK(DRIVER(cuStreamDestroy)(other));
    CHECK_EQ(DRIVER(cuStreamQuery)(other), CUDA_ERROR_INVALID_HANDLE);
    for (int poll = 0; poll < 10; poll++)
        CHECK_EQ(DRIVER(cuStreamQuery)(stream), CUDA_ERROR_NOT_READY);
    *pinned = 2;
    OK(DRIVER(cuStreamSynchronize)(stream));
}

TEST(a_wait_on_freed_memory_is_a_fault) {
    CUdeviceptr pooled;
    start();
    CUstream other = other_stream();
    OK(DRIVER(cuMemAllocAsync)(&pooled, 8, other));
    OK(DRIVER(cuStreamWaitValue32)(stream, pooled, 77, CU_STREAM_WAIT_VALUE_EQ));
    OK(DRIVER(cuMemFreeAsync)(pooled, other));
    CHECK_EQ(DRIVER(cuStreamSynchronize)(stream), CUDA_ERROR_ILLEGAL_ADDRESS);
}
