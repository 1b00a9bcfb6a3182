/* The simulator leaves a program's forks, threads and descriptors alone. */
#include "support/harness.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/ioctl.h>

static sem_t entered, released;
static _Thread_local bool holds_calls;

int gpushim_sim_hook(const char *function) {
    (void)function;
    if (holds_calls) {
        holds_calls = false;
        sem_post(&entered);
        sem_wait(&released);
    }
    return 0;
}

static void start(void) {
    CUcontext context;
    OK(DRIVER(cuInit)(0));
    OK(DRIVER(cuDevicePrimaryCtxRetain)(&context, 0));
    OK(DRIVER(cuCtxSetCurrent)(context));
}

static void *fail_to_start(void *unused) {
    CHECK_EQ(DRIVER(cuInit)(0), CUDA_ERROR_UNKNOWN);
    return unused;
}

static void fail_to_start_silently(void) {
    CHECK_EQ(dup2(open("/dev/null", O_WRONLY), STDERR_FILENO), STDERR_FILENO);
    fail_to_start(NULL);
}

/* The complaint about this setting is longer than the pipe, so the thread stops in the middle of it. */
TEST(a_child_gets_an_answer_while_the_parent_reads_its_settings) {
    int ends[2], waiting = 0;
    pthread_t thread;
    OK(pipe(ends));
    int capacity = fcntl(ends[1], F_SETPIPE_SZ, 4096);
    char *value = memset(calloc(capacity + 1, 1), 'x', capacity);
    simulate("GPUSHIM_SIM_DEVICES", value);
    driver_symbol("cuInit");
    CHECK_EQ(dup2(ends[1], STDERR_FILENO), STDERR_FILENO);
    OK(pthread_create(&thread, NULL, fail_to_start, NULL));
    while (waiting == 0)
        OK(usleep(1000) || ioctl(ends[0], FIONREAD, &waiting));
    CHECK_EQ(in_child(fail_to_start_silently), 0);
    CHECK(read(ends[0], value, capacity) > 0);
    OK(pthread_join(thread, NULL));
    free(value);
}

static void open_and_close_gdrcopy(void) {
    void *session = ((void *(*)(void))library_symbol("libgdrapi.so.2", "gdr_open"))();
    CHECK(session);
    OK(((int (*)(void *))library_symbol("libgdrapi.so.2", "gdr_close"))(session));
}

static void *open_gdrcopy_slowly(void *unused) {
    holds_calls = true;
    open_and_close_gdrcopy();
    return unused;
}

TEST(a_call_of_the_parent_does_not_overlap_with_the_childs) {
    pthread_t thread;
    need_simulator();
    OK(sem_init(&entered, 0, 0) || sem_init(&released, 0, 0));
    OK(pthread_create(&thread, NULL, open_gdrcopy_slowly, NULL));
    OK(sem_wait(&entered));
    CHECK_EQ(in_child(open_and_close_gdrcopy), 0);
    OK(sem_post(&released) || pthread_join(thread, NULL));
}

static atomic_bool is_over;
static __typeof__(&cuMemAlloc) allocate;
static __typeof__(&cuMemFree) release;
static int64_t (*live)(const char *);

static void *keep_the_driver_busy(void *unused) {
    CUdeviceptr memory;
    start();
    sem_post(&entered);
    while (!is_over)
        OK(allocate(&memory, 8) || release(memory) || live("device") < 0);
    return unused;
}

static void be_refused(void) {
    CUdeviceptr memory;
    CHECK_EQ(allocate(&memory, 8), CUDA_ERROR_NOT_INITIALIZED);
    CHECK_EQ(live("device"), 0);
}

TEST(a_child_is_refused_whatever_the_parent_was_doing) {
    pthread_t threads[2];
    simulate("GPUSHIM_SIM_LEAKS", "fail");
    need_native_execution();
    allocate = DRIVER(cuMemAlloc), release = DRIVER(cuMemFree), live = driver_symbol("gpushim_sim_live");
    OK(sem_init(&entered, 0, 0));
    for (int i = 0; i < 2; i++)
        OK(pthread_create(&threads[i], NULL, keep_the_driver_busy, NULL) || sem_wait(&entered));
    for (int round = 0; round < 40; round++)
        CHECK_EQ(in_child(be_refused), 0);
    is_over = true;
    OK(pthread_join(threads[0], NULL) || pthread_join(threads[1], NULL));
}

static void do_nothing(void *unused) {
    (void)unused;
}

static void end_the_only_thread_with_work_queued(void) {
    start();
    OK(DRIVER(cuLaunchHostFunc)(NULL, do_nothing, NULL));
    expect_early_exit();
    pthread_exit(NULL);
}

static void post(void *semaphore) {
    sem_post(semaphore);
}

TEST(a_program_may_wait_for_its_work_without_the_driver) {
    volatile int *flag;
    CUdeviceptr source;
    CUstream stream;
    simulate("GPUSHIM_SIM_WATCHDOG", "on");
    start();
    OK(sem_init(&released, 0, 0));
    OK(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING));
    OK(DRIVER(cuMemAllocHost)((void **)&flag, sizeof *flag) || DRIVER(cuMemAlloc)(&source, sizeof *flag));
    *flag = 0;
    for (int round = 1; round <= 50; round++) {
        OK(DRIVER(cuLaunchHostFunc)(stream, post, &released));
        OK(sem_wait(&released));
        OK(DRIVER(cuMemsetD32Async)(source, round, 1, stream));
        OK(DRIVER(cuMemcpyDtoHAsync)((void *)flag, source, sizeof *flag, stream));
        /* Some rounds find the thread gone. */
        do
            usleep(round % 10 ? 100 : 50000);
        while (*flag != round);
    }
}

static void take(void *semaphore) {
    sem_wait(semaphore);
}

/* Each stream's function waits for the other's, in whichever order the streams are looked at. */
TEST(a_host_function_may_wait_for_another_stream) {
    sem_t there, back, done;
    CUstream one, other;
    simulate("GPUSHIM_SIM_WATCHDOG", "on");
    start();
    OK(sem_init(&there, 0, 0) || sem_init(&back, 0, 0) || sem_init(&done, 0, 0));
    OK(DRIVER(cuStreamCreate)(&one, CU_STREAM_NON_BLOCKING));
    OK(DRIVER(cuStreamCreate)(&other, CU_STREAM_NON_BLOCKING));
    OK(DRIVER(cuLaunchHostFunc)(one, post, &there) || DRIVER(cuLaunchHostFunc)(one, take, &back));
    OK(DRIVER(cuLaunchHostFunc)(other, take, &there) || DRIVER(cuLaunchHostFunc)(other, post, &back));
    OK(DRIVER(cuLaunchHostFunc)(one, post, &done));
    OK(sem_wait(&done));
    OK(DRIVER(cuCtxSynchronize)());
}

TEST(the_process_ends_with_its_last_thread) {
    simulate("GPUSHIM_SIM_WATCHDOG", "on");
    CHECK_EQ(in_child(end_the_only_thread_with_work_queued), 0);
}

TEST(closed_standard_descriptors_stay_closed) {
    CUdeviceptr memory;
    CUmemGenericAllocationHandle handle;
    CUmemAllocationProp shareable = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                     .requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                     .location.type = CU_MEM_LOCATION_TYPE_DEVICE};
    need_simulator();
    OK(close(STDIN_FILENO));
    start();
    OK(DRIVER(cuMemAlloc)(&memory, 8));
    OK(DRIVER(cuMemCreate)(&handle, 2 * MIB, &shareable, 0));
    CHECK_EQ(fcntl(STDIN_FILENO, F_GETFD), -1);
}
