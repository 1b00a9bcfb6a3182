/* Requests and the order of streams. */
#include "scene.h"

#include <pthread.h>

TEST(it_starts_after_the_earlier_work_and_the_caller_does_not_wait) {
    CUstream handles[] = {NULL, CU_STREAM_PER_THREAD, NULL};
    start();
    warm_up();
    handles[2] = stream;
    FOR_BOTH_ORDERS (flags)
        for (int i = 0; i < 3; i++) {
            hold(handles[i]);
            OK(DRIVER(cuMemsetD8Async)((CUdeviceptr)memory, 1 + i + 3 * flags, SIZE, handles[i]));
            OK(gpushim_submit_from_device(&(copy_range){memory, SIZE, bytes}, 1, flags, handles[i],
                                          &request));
            CHECK_EQ(state_after(2, request, NULL), GPUSHIM_STATE_RUNNING);
            is_held = false;
            CHECK(finish(GPUSHIM_OK, 1)->count == SIZE && all_bytes_are(bytes, 1 + i + 3 * flags, SIZE));
        }
}

TEST(in_a_stream_the_later_work_waits_for_it) {
    gpushim_request requests[3];
    uint32_t flags = GPUSHIM_REQUEST_IN_STREAM;
    start();
    warm_up();
    hold(stream);
    /* The last read finds bytes that the file does not have yet. */
    OK(gpushim_submit_read(file, &(file_range){memory, SIZE, 0}, 1, flags, stream, &requests[0]));
    OK(gpushim_submit_write(file, &(file_range){memory, SIZE, SIZE}, 1, flags | GPUSHIM_REQUEST_FLUSH, stream,
                            &requests[1]));
    OK(DRIVER(cuMemsetD8Async)((CUdeviceptr)memory, 0, SIZE, stream));
    OK(gpushim_submit_read(file, &(file_range){memory + 1, SIZE - 1, SIZE + 1}, 1, flags, stream,
                           &requests[2]));
    OK(DRIVER(cuMemcpyAsync)((CUdeviceptr)memory + SIZE, (CUdeviceptr)memory, SIZE, stream));
    is_held = false;
    OK(DRIVER(cuStreamSynchronize)(stream));
    for (int i = 0; i < 3; i++)
        CHECK_EQ(state_after(0, requests[i], NULL), GPUSHIM_STATE_DONE);
    CHECK(device_holds(memory + SIZE + 1, bytes + 1, SIZE - 1) && file_holds("data", SIZE, bytes, SIZE));
}

static void nap(void *unused) {
    (void)unused;
    usleep(50000);
}

TEST(a_plain_read_finds_what_an_earlier_write_in_the_stream_adds_to_the_file) {
    size_t count, sizes[] = {100, 2 * MIB};
    start();
    warm_up();
    OK(gpushim_memset(memory, 7, 2 * MIB, stream));
    for (size_t i = 0, end = SIZE; i < COUNT(sizes); end += sizes[i++]) {
        OK(DRIVER(cuLaunchHostFunc)(stream, nap, NULL));
        OK(gpushim_submit_write(file, &(file_range){memory, sizes[i], end}, 1, GPUSHIM_REQUEST_IN_STREAM,
                                stream, &request));
        OK(gpushim_file_pread(file, memory + SIZE, sizes[i], end, stream, &count));
        CHECK_EQ(count, sizes[i]);
        CHECK(device_is_filled(memory + SIZE, 7, sizes[i]));
        finish(GPUSHIM_OK, 1);
    }
}

TEST(beside_a_stream_one_that_waits_holds_up_no_other) {
    gpushim_request waiting[20];
    start();
    warm_up();
    hold(stream);
    for (size_t i = 0; i < COUNT(waiting); i++)
        OK(gpushim_submit_read(file, &(file_range){memory + i, 1, i}, 1, 0, stream, &waiting[i]));
    unsigned char *back = malloc(SIZE);
    OK(gpushim_submit_read(file, &(file_range){back, SIZE, 0}, 1, 0, NULL, &request));
    CHECK(finish(GPUSHIM_OK, 1)->count == SIZE && memcmp(back, bytes, SIZE) == 0);
    is_held = false;
    for (size_t i = 0; i < COUNT(waiting); i++)
        OK(gpushim_request_wait(waiting[i]));
    CHECK(device_holds(memory, bytes, COUNT(waiting)));
}

static void *read_on_own_stream(void *context) {
    OK(DRIVER(cuCtxSetCurrent)(context));
    for (int i = 0; i < 100; i++) {
        gpushim_request own;
        OK(gpushim_submit_read(file, &(file_range){memory + SIZE, 9, 0}, 1, GPUSHIM_REQUEST_IN_STREAM,
                               CU_STREAM_PER_THREAD, &own));
        OK(DRIVER(cuStreamSynchronize)(CU_STREAM_PER_THREAD) || gpushim_request_free(own));
    }
    return NULL;
}

TEST(threads_share_the_kernel_and_do_not_wait_for_each_others_default_streams) {
    pthread_t threads[3];
    volatile uint32_t *gate;
    need_simulator();
    start();
    warm_up();
    OK(DRIVER(cuMemHostAlloc)((void **)&gate, sizeof *gate, 0));
    *gate = 0;
    OK(DRIVER(cuStreamWaitValue32)(CU_STREAM_PER_THREAD, (CUdeviceptr)gate, 1, CU_STREAM_WAIT_VALUE_EQ));
    OK(gpushim_submit_read(file, &(file_range){memory, 9, 0}, 1, GPUSHIM_REQUEST_IN_STREAM,
                           CU_STREAM_PER_THREAD, &request));
    for (size_t i = 0; i < COUNT(threads); i++)
        OK(pthread_create(&threads[i], NULL, read_on_own_stream, current_context()));
    for (size_t i = 0; i < COUNT(threads); i++)
        OK(pthread_join(threads[i], NULL));
    *gate = 1;
    OK(DRIVER(cuStreamSynchronize)(CU_STREAM_PER_THREAD));
    finish(GPUSHIM_OK, 1);
    CHECK(device_holds(memory, bytes, 9) && device_holds(memory + SIZE, bytes, 9));
    CHECK_EQ(sim_calls("cuModuleLoadData"), 1);
}

#define STREAMS 64
#define SHARE (SIZE / STREAMS)

static _Atomic bool is_over;

/* Calls that wait for the whole GPU, and may hold the driver's locks meanwhile. */
static void *disturb(void *context) {
    OK(DRIVER(cuCtxSetCurrent)(context));
    while (!is_over) {
        CUdeviceptr spare;
        OK(DRIVER(cuMemAlloc)(&spare, 4 * MIB) || DRIVER(cuMemFree)(spare) || DRIVER(cuCtxSynchronize)());
        usleep(100);
    }
    return NULL;
}

/* A GPU has 8 hardware queues by default, so each carries many of these streams. */
static void on_many_streams(void) {
    static gpushim_request requests[STREAMS][3];
    CUstream streams[STREAMS];
    uint32_t flags = GPUSHIM_REQUEST_IN_STREAM;
    pthread_t thread;
    start();
    warm_up();
    unsigned char *back = malloc(SIZE);
    for (int i = 0; i < STREAMS; i++)
        OK(DRIVER(cuStreamCreateWithPriority)(&streams[i], i % 2, -(i % 3)));
    OK(pthread_create(&thread, NULL, disturb, current_context()));
    for (size_t round = 0; round < (on_simulator() ? 2 : 8); round++) {
        for (size_t i = 0; i < STREAMS; i++) {
            char *first = memory + i * SHARE, *second = first + SIZE;
            OK(gpushim_submit_read(file, &(file_range){first, SHARE, round + i * SHARE}, 1, flags, streams[i],
                                   &requests[i][0]));
            OK(DRIVER(cuMemcpyAsync)((CUdeviceptr)second, (CUdeviceptr)first, SHARE, streams[i]));
            OK(gpushim_submit_from_device(&(copy_range){second, SHARE, back + i * SHARE}, 1, flags,
                                          streams[i], &requests[i][1]));
            OK(gpushim_submit_to_device(&(copy_range){first, SHARE, bytes}, 1, 0, streams[i],
                                        &requests[i][2]));
        }
        for (int i = STREAMS - 1; i >= 0; i--) {
            OK(DRIVER(cuStreamSynchronize)(streams[i]));
            CHECK(memcmp(back + i * SHARE, bytes + round + i * SHARE, SHARE) == 0);
            for (int each = 0; each < 3; each++)
                OK(gpushim_request_wait(requests[i][each]) || gpushim_request_free(requests[i][each]));
            CHECK(device_holds(memory + i * SHARE, bytes, SHARE));
        }
    }
    is_over = true;
    OK(pthread_join(thread, NULL));
}

TEST(many_streams_do_not_deadlock) {
    on_many_streams();
}

TEST(nor_do_they_on_a_single_hardware_queue) {
    need_gpu();
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 1);
    on_many_streams();
}

TEST(nor_when_launches_block) {
    need_gpu();
    setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
    on_many_streams();
}

TEST(a_stream_that_is_being_captured_refuses_it_and_other_captures_are_undisturbed) {
    CUstream captured;
    CUgraph graph;
    file_range whole = {NULL, SIZE, 0};
    start();
    whole.memory = memory;
    OK(DRIVER(cuStreamCreate)(&captured, CU_STREAM_NON_BLOCKING));
    OK(DRIVER(cuStreamBeginCapture)(captured, CU_STREAM_CAPTURE_MODE_GLOBAL));
    FOR_BOTH_ORDERS (flags) {
        FAILS(gpushim_submit_read(file, &whole, 1, flags, captured, &request), GPUSHIM_ERROR_INVALID_STATE,
              "being captured");
        OK(gpushim_submit_read(file, &whole, 1, flags, stream, &request));
        finish(GPUSHIM_OK, 1);
    }
    OK(DRIVER(cuStreamEndCapture)(captured, &graph) || DRIVER(cuGraphDestroy)(graph));
    CHECK(device_holds(memory, bytes, SIZE));
}

TEST(managed_and_mapped_memory_work_and_so_does_a_reset_device) {
    start();
    for (int life = 0; life < 2; life++) {
        CUdeviceptr managed;
        OK(DRIVER(cuMemAllocManaged)(&managed, 3 * MIB, CU_MEM_ATTACH_GLOBAL));
        char *mapped = map_segments(2, false);
        FOR_BOTH_ORDERS (flags) {
            file_range ranges[] = {{(void *)managed, 3 * MIB, flags}, {mapped + 5, 3 * MIB, 9 + flags}};
            OK(gpushim_submit_read(file, ranges, 2, flags, NULL, &request));
            finish(GPUSHIM_OK, 2);
            CHECK(device_holds((void *)managed, bytes + flags, 3 * MIB) &&
                  device_holds(mapped + 5, bytes + 9 + flags, 3 * MIB));
        }
        OK(DRIVER(cuDevicePrimaryCtxReset)(0) || gpushim_set_device(0));
    }
}
