/* The calls that name no stream, beside the program's streams. */
#include "scene.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/sendfile.h>

static void sleep_for(void *milliseconds) {
    usleep(1000 * (size_t)milliseconds);
}

static void fill_later(size_t milliseconds, unsigned char value) {
    OK(DRIVER(cuLaunchHostFunc)(NULL, sleep_for, (void *)milliseconds));
    OK(DRIVER(cuMemsetD8Async)((CUdeviceptr)memory, value, SIZE, NULL));
}

static bool file_starts_with(unsigned char value) {
    static unsigned char start[4 * KIB];
    return pread(description.handle.fd, start, sizeof start, 0) == sizeof start &&
           all_bytes_are(start, value, sizeof start);
}

static void use_every_form(void) {
    for (size_t size = 4 * KIB; size < SIZE; size *= KIB) {
        CUfileIOVec_t halves[] = {{memory, size / 2}, {memory + size / 2, size / 2}};
        CHECK_EQ(cuFileRead(handle, memory, size, 0, 0), size);
        CHECK_EQ(cuFileWrite(handle, memory, size, 0, 0), size);
        CHECK_EQ(cuFileReadv(handle, halves, 2, 0, 0), size);
        CHECK_EQ(cuFileWritev(handle, halves, 2, 0, 0), size);
        CHECK_EQ(in_a_batch(CUFILE_WRITE, size), size);
        CHECK_EQ(in_a_batch(CUFILE_READ, size), size);
    }
}

TEST(queued_work_may_wait_for_a_transfer) {
    start(O_RDWR);
    hold_default_stream();
    use_every_form();
    release_default_stream();
    CHECK(device_holds(memory, bytes, 4 * MIB));

    /* Giving up on that work does not give up on the next. */
    fill_later(50, 7);
    CHECK_EQ(cuFileWrite(handle, memory, SIZE, 0, 0), SIZE);
    CHECK(file_starts_with(7));
}

TEST(work_that_was_given_up_on_ends_with_a_reset) {
    start(O_RDWR);
    hold_default_stream();
    CHECK_EQ(cuFileRead(handle, memory, 8, 0, 0), 8);
    release_default_stream();
    OK(DRIVER(cuDevicePrimaryCtxReset)(0) || gpushim_set_device(0) ||
       gpushim_alloc(0, SIZE, (void **)&memory));
    fill_later(50, 7);
    CHECK_EQ(cuFileWrite(handle, memory, SIZE, 0, 0), SIZE);
    CHECK(file_starts_with(7));
}

TEST(a_program_that_does_not_synchronise_gets_the_right_bytes) {
    start(O_RDWR);
    fill_later(50, 1);
    CHECK(cuFileRead(handle, memory, SIZE, 0, 0) == SIZE && device_holds(memory, bytes, SIZE));
    fill_later(50, 2);
    CHECK(in_a_batch(CUFILE_READ, KIB) == KIB && device_holds(memory, bytes, KIB));
    fill_later(50, 3);
    CHECK(cuFileWrite(handle, memory, SIZE, 0, 0) == SIZE && file_starts_with(3));
    fill_later(50, 4);
    CHECK(cuFileWritev(handle, &(CUfileIOVec_t){memory, SIZE}, 1, 0, 0) == SIZE && file_starts_with(4));
    fill_later(50, 5);
    CHECK(in_a_batch(CUFILE_WRITE, SIZE) == SIZE && file_starts_with(5));
}

TEST(a_batch_follows_the_default_stream_of_the_thread_that_submits_it) {
    void *on_second;
    need_two_devices();
    start(O_RDWR);
    OK(DRIVER(cuMemHostAlloc)((void **)&memory, SIZE, CU_MEMHOSTALLOC_PORTABLE));
    memset(memory, 1, SIZE);
    OK(gpushim_set_device(1) || gpushim_alloc(1, SIZE, &on_second) ||
       gpushim_memset(on_second, 2, SIZE, NULL));
    OK(DRIVER(cuLaunchHostFunc)(NULL, sleep_for, (void *)100));
    OK(DRIVER(cuMemcpyDtoHAsync)(memory, (CUdeviceptr)on_second, SIZE, NULL));
    CHECK(in_a_batch(CUFILE_WRITE, SIZE) == SIZE && file_starts_with(2));
}

enum { ENTRIES = 12 };

/* More entries than run at once, which do not join. */
static CUfileBatchHandle_t submit_scattered_writes(void) {
    CUfileBatchHandle_t batch;
    CUfileIOParams_t entries[ENTRIES];
    for (size_t i = 0; i < ENTRIES; i++)
        entries[i] = request(CUFILE_WRITE, i * 8 * KIB, 4 * KIB, i);
    GOOD(cuFileBatchIOSetUp(&batch, ENTRIES));
    GOOD(cuFileBatchIOSubmit(batch, ENTRIES, entries, 0));
    return batch;
}

static void await_scattered_writes(CUfileBatchHandle_t batch) {
    CUfileIOEvents_t events[ENTRIES];
    unsigned count = ENTRIES;
    GOOD(cuFileBatchIOGetStatus(batch, ENTRIES, &count, events, NULL));
    CHECK_EQ(count, ENTRIES);
    for (size_t i = 0; i < ENTRIES; i++)
        CHECK_EQ(events[i].ret, 4 * KIB);
    cuFileBatchIODestroy(batch);
}

TEST(a_batch_does_not_wait_for_work_that_is_queued_after_it) {
    /* A GPU may put the library's streams on the held stream's hardware queue. */
    need_simulator();
    setenv("GPUSHIM_CUFILE_WAIT", "always", 1);
    start(O_RDWR);
    fill_later(100, 6);
    CUfileBatchHandle_t batch = submit_scattered_writes();
    hold_default_stream();
    await_scattered_writes(batch);
    release_default_stream();
    CHECK(file_starts_with(6));
}

TEST(a_waiting_batch_holds_up_no_other) {
    setenv("GPUSHIM_CUFILE_WAIT", "always", 1);
    start(O_RDWR);
    hold_default_stream();
    CUfileBatchHandle_t waiting = submit_scattered_writes();
    usleep(50 * 1000);
    memory = (char *)bytes;
    CHECK_EQ(in_a_batch(CUFILE_READ, MIB), MIB);
    release_default_stream();
    await_scattered_writes(waiting);
}

TEST(the_wait_can_be_turned_off) {
    setenv("GPUSHIM_CUFILE_WAIT", "off", 1);
    start(O_RDWR);
    use_every_form();
    OK(gpushim_memset(memory, 1, SIZE, NULL));
    fill_later(700, 2);
    CHECK(cuFileWrite(handle, memory, 4 * KIB, 0, 0) == 4 * KIB && file_starts_with(1));
    OK(DRIVER(cuStreamSynchronize)(NULL));
}

TEST(the_wait_can_be_unlimited) {
    setenv("GPUSHIM_CUFILE_WAIT", "always", 1);
    start(O_RDWR);
    fill_later(1300, 9);
    CHECK(cuFileWrite(handle, memory, SIZE, 0, 0) == SIZE && file_starts_with(9));
}

static void read_behind_work_that_waits_for_it(void) {
    start(O_RDWR);
    _Atomic uint32_t *flag;
    OK(gpushim_alloc_pinned(0, sizeof *flag, (void **)&flag));
    *flag = 0;
    OK(DRIVER(cuStreamWaitValue32)(NULL, (CUdeviceptr)flag, 1, CU_STREAM_WAIT_VALUE_EQ));
    CHECK_EQ(cuFileRead(handle, memory, SIZE, 0, 0), SIZE);
    *flag = 1;
    CHECK(device_holds(memory, bytes, SIZE));
}

TEST(the_wait_ends_under_pytorch_too) {
    Dl_info any_library;
    CHECK(dladdr(library_symbol("libcufile.so.0", "cuFileRead"), &any_library));
    int original = open(any_library.dli_fname, O_RDONLY), copy = creat("libtorch_cuda.so", 0700);
    CHECK(sendfile(copy, original, NULL, 64 * MIB) > 0 && close(copy) == 0);
    CHECK(dlopen("./libtorch_cuda.so", RTLD_NOW));
    read_behind_work_that_waits_for_it();
}

TEST(the_wait_ends_with_a_driver_from_before_cuda_12) {
    simulate("GPUSHIM_SIM_CUDA", "11.8");
    read_behind_work_that_waits_for_it();
}

TEST(ordinary_memory_never_waits) {
    setenv("GPUSHIM_CUFILE_WAIT", "always", 1);
    start(O_RDWR);
    hold_default_stream();
    CHECK_EQ(cuFileRead(handle, bytes, SIZE, 0, 0), SIZE);
    CHECK_EQ(cuFileWrite(handle, bytes, SIZE, 0, 0), SIZE);
    release_default_stream();
}

static _Atomic bool is_done;

static void *transfer_from_another_thread(void *context) {
    OK(DRIVER(cuCtxSetCurrent)(context));
    use_every_form();
    is_done = true;
    return NULL;
}

/* With `repeats`, captures begin and end at every point of the transfers. */
static void capture_beside_transfers(unsigned stream_flags, bool repeats) {
    CUstream stream;
    CUgraph graph;
    pthread_t thread;
    bool has_started = is_done = false;
    OK(DRIVER(cuStreamCreate)(&stream, stream_flags));
    while (!is_done) {
        OK(DRIVER(cuStreamBeginCapture)(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
        OK(DRIVER(cuMemsetD8Async)((CUdeviceptr)memory, 0, 1, stream));
        if (!has_started)
            has_started = !pthread_create(&thread, NULL, transfer_from_another_thread, current_context());
        do
            usleep(20);
        while (!repeats && !is_done);
        OK(DRIVER(cuStreamEndCapture)(stream, &graph) || DRIVER(cuGraphDestroy)(graph));
    }
    OK(pthread_join(thread, NULL) || DRIVER(cuStreamDestroy)(stream));
    CHECK(device_holds(memory, bytes, 4 * MIB));
}

TEST(another_threads_capture_of_a_blocking_stream_is_undisturbed) {
    start(O_RDWR);
    capture_beside_transfers(CU_STREAM_DEFAULT, false);
    capture_beside_transfers(CU_STREAM_DEFAULT, true);
}

TEST(another_threads_capture_of_a_non_blocking_stream_is_undisturbed) {
    start(O_RDWR);
    capture_beside_transfers(CU_STREAM_NON_BLOCKING, false);
    capture_beside_transfers(CU_STREAM_NON_BLOCKING, true);
}
