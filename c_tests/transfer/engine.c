/* The transfer engine: bytes, order, limits and fallbacks. */
#include "support/harness.h"

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>

#define LARGE (24 * MIB + 13)

static struct gpushim_transfer_stats stats(void) {
    struct gpushim_transfer_stats now;
    OK(gpushim_get_transfer_stats(&now, sizeof now));
    return now;
}

/* Also checks that the bytes on either side of both destinations stay as they were. */
static void round_trip_at(int device, size_t size, size_t misalignment) {
    size_t padded = size + 2 * misalignment;
    unsigned char *sent = random_bytes(padded, size), *received = calloc(1, padded), *memory;
    OK(gpushim_alloc(device, padded, (void **)&memory));
    OK(gpushim_memset(memory, 0, padded, NULL));
    OK(gpushim_copy_to_device(memory + misalignment, sent + misalignment, size, NULL));
    memset(sent, 0, misalignment);
    memset(sent + misalignment + size, 0, misalignment);
    CHECK(device_holds(memory, sent, padded));
    OK(gpushim_copy_from_device(received + misalignment, memory + misalignment, size, NULL));
    OK(memcmp(sent, received, padded));
    OK(gpushim_free(memory));
    free(sent);
    free(received);
}

static void round_trip(void) {
    round_trip_at(0, LARGE, 3);
}

TEST(sizes_around_the_slab_boundaries) {
    const size_t sizes[] = {2 * MIB, 2 * MIB + 1, 8 * MIB - 1, 16 * MIB, 33 * MIB + 4097, 130 * MIB + 7};
    uint64_t total = 0;
    setenv("GPUSHIM_THREADS", "5", 1);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        round_trip_at(0, sizes[i], i * 13);
        total += 2 * sizes[i];
    }
    CHECK_EQ(stats().staged_bytes, total);
    CHECK_EQ(stats().workers, 4);
    CHECK_EQ(stats().pinned_bytes, 16 * MIB);
}

TEST(small_pinned_and_device_copies_start_nothing) {
    void *first, *second, *pinned;
    /* Workers help to allocate pinned memory from 16 MiB on. */
    const size_t size = 15 * MIB;
    round_trip_at(0, MIB, 1);
    OK(gpushim_alloc(0, size, &first));
    OK(gpushim_alloc(0, size, &second));
    OK(gpushim_alloc_pinned(0, size, &pinned));
    memset(pinned, 5, size);
    OK(gpushim_copy_to_device(first, pinned, size, NULL));
    OK(gpushim_copy_to_device(second, first, size, NULL));
    memset(pinned, 0, size);
    OK(gpushim_copy_from_device(pinned, second, size, NULL));
    CHECK(all_bytes_are(pinned, 5, size));
    struct gpushim_transfer_stats now = stats();
    CHECK(all_bytes_are(&now, 0, sizeof now));
}

static void fill_slowly(void *host) {
    usleep(50 * 1000);
    memset(host, 7, LARGE);
}

/* Earlier work on `earlier` writes the source and the destination; the copy on `stream` must follow it. */
static void check_order(CUstream earlier, CUstream stream) {
    void *memory, *host = calloc(1, LARGE), *received = calloc(1, LARGE);
    uint64_t before = stats().staged_bytes;
    OK(gpushim_alloc(0, LARGE, &memory));
    OK(DRIVER(cuLaunchHostFunc)(earlier, fill_slowly, host));
    OK(DRIVER(cuMemsetD8Async)((CUdeviceptr)memory, 1, LARGE, earlier));
    OK(gpushim_copy_to_device_async(memory, host, LARGE, stream));
    OK(DRIVER(cuMemcpyDtoHAsync)(received, (CUdeviceptr)memory, LARGE, stream));
    OK(DRIVER(cuStreamSynchronize)(stream));
    CHECK(all_bytes_are(received, 7, LARGE));

    OK(DRIVER(cuLaunchHostFunc)(earlier, fill_slowly, host));
    OK(DRIVER(cuMemsetD8Async)((CUdeviceptr)memory, 2, LARGE, earlier));
    OK(gpushim_copy_from_device_async(host, memory, LARGE, stream));
    CHECK(all_bytes_are(host, 2, LARGE));
    CHECK_EQ(stats().staged_bytes - before, 2 * LARGE);
}

/* The driver's asynchronous copy reads a small pageable source at once. */
static void check_order_of_small_upload(CUstream earlier, CUstream stream) {
    void *memory, *host = calloc(1, LARGE);
    OK(gpushim_alloc(0, 8, &memory));
    OK(DRIVER(cuLaunchHostFunc)(earlier, fill_slowly, host));
    OK(gpushim_copy_to_device(memory, host, 8, stream));
    CHECK(device_holds(memory, "\7\7\7\7\7\7\7\7", 8));
}

static void on_streams_that_are_ordered(void (*check)(CUstream earlier, CUstream stream)) {
    CUstream blocking, non_blocking;
    OK(gpushim_set_device(0));
    OK(DRIVER(cuStreamCreate)(&blocking, CU_STREAM_DEFAULT));
    OK(DRIVER(cuStreamCreate)(&non_blocking, CU_STREAM_NON_BLOCKING));
    check(non_blocking, non_blocking);
    check(NULL, NULL);
    check(blocking, NULL);
    check(NULL, blocking);
    check(CU_STREAM_PER_THREAD, CU_STREAM_PER_THREAD);
    check(NULL, CU_STREAM_PER_THREAD);
}

TEST(a_staged_copy_follows_earlier_work) {
    on_streams_that_are_ordered(check_order);
}

TEST(a_small_upload_that_waits_follows_earlier_work) {
    on_streams_that_are_ordered(check_order_of_small_upload);
}

static void wait_for_release(void *released) {
    while (!__atomic_load_n((int *)released, __ATOMIC_ACQUIRE))
        usleep(1000);
}

TEST(a_staged_copy_does_not_wait_for_other_streams) {
    CUstream other;
    void *memory, *host = random_bytes(LARGE, 1);
    int released = 0;
    OK(gpushim_set_device(0));
    OK(gpushim_alloc(0, LARGE, &memory));
    OK(DRIVER(cuStreamCreate)(&other, CU_STREAM_NON_BLOCKING));
    OK(DRIVER(cuLaunchHostFunc)(other, wait_for_release, &released));
    OK(gpushim_copy_to_device(memory, host, LARGE, NULL));
    __atomic_store_n(&released, 1, __ATOMIC_RELEASE);
    OK(DRIVER(cuStreamSynchronize)(other));
    CHECK_EQ(stats().staged_bytes, LARGE);
    CHECK(device_holds(memory, host, LARGE));
}

TEST(graph_capture_records_the_copy_and_survives_others) {
    CUstream captured, other;
    CUgraph graph;
    CUgraphExec launchable;
    void *memory, *host = calloc(1, LARGE);
    OK(gpushim_set_device(0));
    OK(gpushim_alloc(0, LARGE, &memory));
    OK(DRIVER(cuStreamCreate)(&captured, CU_STREAM_NON_BLOCKING));
    OK(DRIVER(cuStreamCreate)(&other, CU_STREAM_NON_BLOCKING));
    OK(DRIVER(cuStreamBeginCapture)(captured, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(gpushim_copy_to_device_async(memory, host, LARGE, captured));
    CHECK_EQ(stats().staged_bytes, 0);
    OK(gpushim_copy_to_device_async(memory, host, LARGE, other));
    CHECK_EQ(stats().staged_bytes, LARGE);
    OK(DRIVER(cuStreamEndCapture)(captured, &graph));
    OK(DRIVER(cuGraphInstantiate)(&launchable, graph, 0));
    memset(host, 3, LARGE);
    OK(DRIVER(cuGraphLaunch)(launchable, captured));
    OK(DRIVER(cuStreamSynchronize)(captured));
    CHECK(device_holds(memory, host, LARGE));
}

static void *copy_on_some_device(void *index) {
    int count;
    OK(gpushim_device_count(&count));
    for (size_t round = 0; round < 3; round++)
        round_trip_at((size_t)index % count, 9 * MIB + (size_t)index * 100 + round, 1);
    CHECK(current_context() == NULL);
    return NULL;
}

TEST(racing_threads_stay_under_the_cap) {
    pthread_t threads[8];
    setenv("GPUSHIM_STAGING", "8 MiB", 1);
    setenv("GPUSHIM_THREADS", "4", 1);
    for (size_t i = 0; i < 8; i++)
        OK(pthread_create(&threads[i], NULL, copy_on_some_device, (void *)i));
    for (size_t i = 0; i < 8; i++)
        OK(pthread_join(threads[i], NULL));
    CHECK(stats().staged_bytes > 0 && stats().pinned_bytes <= 8 * MIB);
    if (on_simulator())
        CHECK_EQ(sim_live("registered") * 2 * MIB, stats().pinned_bytes);
}

TEST(the_smallest_pool_works) {
    setenv("GPUSHIM_STAGING", "1m", 1);
    round_trip();
    CHECK_EQ(stats().staged_bytes, 2 * LARGE);
    CHECK_EQ(stats().pinned_bytes, MIB);
}

static void copies_go_by_the_plain_route(void) {
    round_trip();
    CHECK_EQ(stats().unstaged_bytes, 2 * LARGE);
    CHECK_EQ(stats().staged_bytes + stats().pinned_bytes + stats().workers, 0);
}

TEST(staging_can_be_turned_off) {
    setenv("GPUSHIM_STAGING", "Off", 1);
    copies_go_by_the_plain_route();
}

TEST(pinning_fails) {
    simulate("GPUSHIM_SIM_FAIL", "cuMemHostRegister=2");
    copies_go_by_the_plain_route();
}

TEST(stream_creation_fails) {
    simulate("GPUSHIM_SIM_FAIL", "cuStreamCreate=2");
    copies_go_by_the_plain_route();
}

TEST(a_cuda_11_driver_stages_and_keeps_no_stream_or_event) {
    simulate("GPUSHIM_SIM_CUDA", "11.8");
    setenv("GPUSHIM_THREADS", "2", 1);
    round_trip();
    CHECK_EQ(stats().staged_bytes, 2 * LARGE);
    CHECK_EQ(sim_calls("cuStreamDestroy"), sim_calls("cuStreamCreate"));
    CHECK_EQ(sim_calls("cuEventDestroy"), sim_calls("cuEventCreate"));
}

TEST(pinning_fails_after_the_first_slab) {
    simulate("GPUSHIM_SIM_FAIL", "cuMemHostRegister:2+=2");
    setenv("GPUSHIM_THREADS", "16", 1);
    round_trip();
    CHECK_EQ(stats().staged_bytes, 2 * LARGE);
    CHECK_EQ(stats().pinned_bytes, 8 * MIB);
}

TEST(threads_cannot_be_created) {
    need_real_kernel();
    setenv("GPUSHIM_THREADS", "4", 1);
    OK(gpushim_set_device(0));
    /* The limit does not bind root. */
    if (geteuid() == 0)
        OK(setuid(65534));
    OK(setrlimit(RLIMIT_NPROC, &(struct rlimit){0, 0}));
    round_trip();
    CHECK_EQ(stats().workers, 0);
}

TEST(a_failed_part_fails_the_copy_and_the_next_one_works) {
    void *memory, *host = random_bytes(LARGE, 1);
    simulate("GPUSHIM_SIM_FAIL", "cuMemcpyAsync:3=999");
    OK(gpushim_alloc(0, LARGE, &memory));
    FAILS(gpushim_copy_to_device(memory, host, LARGE, NULL), GPUSHIM_ERROR_DRIVER, "CUDA_ERROR_UNKNOWN");
    round_trip();
}

TEST(the_pool_survives_a_device_reset) {
    round_trip();
    OK(DRIVER(cuDevicePrimaryCtxReset)(0));
    round_trip();
    CHECK_EQ(stats().staged_bytes, 4 * LARGE);
    if (on_simulator())
        CHECK(sim_live("registered") > 0);
}

static bool has_quota_of_one_cpu(void) {
    long quota, period;
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "r");
    bool is_limited = file && fscanf(file, "%ld %ld", &quota, &period) == 2 && quota < 2 * period;
    if (file)
        fclose(file);
    return is_limited;
}

TEST(workers_fit_the_affinity_mask) {
    cpu_set_t one, all;
    unsetenv("GPUSHIM_THREADS");
    OK(sched_getaffinity(0, sizeof all, &all));
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    OK(sched_setaffinity(0, sizeof one, &one));
    round_trip();
    CHECK_EQ(stats().workers, 0);
    CHECK_EQ(stats().unstaged_bytes, 2 * LARGE);
    /* A pinned first caller does not decide for later ones. */
    if (CPU_COUNT(&all) == 1 || has_quota_of_one_cpu())
        skip("needs two CPUs");
    OK(sched_setaffinity(0, sizeof all, &all));
    round_trip();
    CHECK(stats().workers > 0);
}

/* Counts the workers that are asleep with the usual signals blocked. */
static uint64_t count_resting_workers(void) {
    const uint64_t usual = 1 << (SIGINT - 1) | 1 << (SIGTERM - 1) | 1 << (SIGALRM - 1) | 1 << (SIGCHLD - 1);
    uint64_t resting = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *task; (task = readdir(tasks));) {
        char path[300], status[4096] = {0};
        snprintf(path, sizeof path, "/proc/self/task/%s/status", task->d_name);
        FILE *file = fopen(path, "r");
        if (file && fread(status, 1, sizeof status - 1, file) && strstr(status, "gpushim-copy")) {
            uint64_t blocked = strtoull(strstr(status, "SigBlk:") + strlen("SigBlk:"), NULL, 16);
            resting += strstr(status, "(sleeping)") && (blocked & usual) == usual;
        }
        if (file)
            fclose(file);
    }
    closedir(tasks);
    return resting;
}

TEST(idle_workers_sleep_and_block_signals) {
    sigset_t own;
    setenv("GPUSHIM_THREADS", "3", 1);
    round_trip();
    CHECK_EQ(stats().workers, 2);
    /* The harness's time limit ends the wait if they never do. */
    while (count_resting_workers() != 2)
        usleep(1000);
    OK(pthread_sigmask(SIG_BLOCK, NULL, &own));
    CHECK(!sigismember(&own, SIGINT));
}

TEST(freed_device_memory_is_not_taken_for_host_memory) {
    void *memory, *freed;
    OK(gpushim_alloc(0, LARGE, &memory) || gpushim_alloc(0, LARGE, &freed) || gpushim_free(freed));
    FAILS(gpushim_copy_to_device(memory, freed, LARGE, NULL), GPUSHIM_ERROR_INVALID_ARGUMENT, "been freed?");
}
