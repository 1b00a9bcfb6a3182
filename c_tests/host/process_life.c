/* Loading, forking and exiting. */
#include "support/harness.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sys/resource.h>

#define LARGE (8 * MIB)

static void *memory;

static void use_the_gpu(void) {
    unsigned char *sent = random_bytes(LARGE, 1);
    OK(gpushim_alloc(0, LARGE, &memory));
    OK(gpushim_copy_to_device(memory, sent, LARGE, NULL));
    CHECK(device_holds(memory, sent, LARGE));
    free(sent);
}

TEST(loading_opens_nothing_and_starts_no_thread) {
    need_real_kernel();
    CHECK_EQ(gpushim_version(), GPUSHIM_VERSION);
    CHECK(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD) == NULL);
    CHECK_EQ(count_entries("/proc/self/task"), 1);
}

TEST(a_parent_may_locate_the_driver_and_then_fork) {
    struct gpushim_library_info info;
    int count;
    OK(gpushim_locate(GPUSHIM_LIBRARY_CUDA, &info, sizeof info));
    CHECK_HAS(info.path, "libcuda.so");
    CHECK(info.version_major >= 11);
    CHECK_EQ(DRIVER(cuDeviceGetCount)(&count), CUDA_ERROR_NOT_INITIALIZED);
    OK(in_child(use_the_gpu));
    OK(in_child(use_the_gpu));
}

static void calls_name_the_fork(void) {
    void *host = malloc(LARGE), *out;
    FAILS(gpushim_alloc(0, 8, &out), GPUSHIM_ERROR_FORKED, "was forked");
    FAILS(gpushim_copy_from_device(host, memory, LARGE, NULL), GPUSHIM_ERROR_FORKED, "was forked");
    FAILS(gpushim_free(memory), GPUSHIM_ERROR_FORKED, "was forked");
    FAILS(gpushim_driver_entry_point("cuInit", 2000, &out), GPUSHIM_ERROR_FORKED, "was forked");
    OK(gpushim_locate(GPUSHIM_LIBRARY_CUDA, NULL, 0));
}

TEST(a_child_forked_after_initialisation_is_told_so) {
    use_the_gpu();
    OK(in_child(calls_name_the_fork));
    use_the_gpu();
}

static void first_call_suggests_the_fork(void) {
    FAILS(gpushim_set_device(0), GPUSHIM_ERROR_FORKED, "a fork after CUDA was initialised");
}

TEST(a_child_of_a_host_that_initialised_cuda_itself_is_told_so) {
    OK(DRIVER(cuInit)(0));
    OK(in_child(first_call_suggests_the_fork));
}

static pthread_barrier_t start;

static void *race_to_first_use(void *unused) {
    void *own;
    pthread_barrier_wait(&start);
    OK(gpushim_alloc(0, 64, &own));
    OK(gpushim_free(own));
    return unused;
}

TEST(racing_threads_initialise_once) {
    pthread_t threads[16];
    OK(pthread_barrier_init(&start, NULL, 16));
    for (int i = 0; i < 16; i++)
        OK(pthread_create(&threads[i], NULL, race_to_first_use, NULL));
    for (int i = 0; i < 16; i++)
        OK(pthread_join(threads[i], NULL));
    if (on_simulator())
        CHECK_EQ(sim_calls("cuInit"), 1);
}

TEST(a_passing_failure_of_cuinit_is_not_remembered) {
    simulate("GPUSHIM_SIM_FAIL", "cuInit:1=802");
    FAILS(gpushim_set_device(0), GPUSHIM_ERROR_DRIVER, "nvidia-fabricmanager");
    use_the_gpu();
}

TEST(a_shortage_of_descriptors_is_not_remembered) {
    struct rlimit usual;
    OK(getrlimit(RLIMIT_NOFILE, &usual));
    OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max}));
    FAILS(gpushim_set_device(0), GPUSHIM_ERROR_OUT_OF_MEMORY, "no file descriptor is free");
    OK(setrlimit(RLIMIT_NOFILE, &usual));
    use_the_gpu();
}

static void call_while_exiting(void) {
    FAILS(gpushim_device_count(NULL), GPUSHIM_ERROR_INVALID_ARGUMENT, "`count` is NULL");
    /* The real driver has shut down by now. */
    if (gpushim_free(memory) != GPUSHIM_OK)
        CHECK_HAS(gpushim_last_error(), "the process is exiting");
}

TEST(exit_handlers_may_call_and_live_workers_do_no_harm) {
    OK(atexit(call_while_exiting));
    use_the_gpu();
}

static void *keep_calling(void *unused) {
    for (gpushim_file file;; pthread_testcancel())
        OK(gpushim_file_open("/proc/version", GPUSHIM_FILE_READ, &file) || gpushim_file_close(file));
    return unused;
}

TEST(a_thread_with_a_small_stack_can_call_and_be_cancelled) {
    pthread_attr_t small;
    pthread_t thread;
    void *result;
    OK(pthread_attr_init(&small) || pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN + 16 * KIB));
    for (int round = 0; round < 20; round++) {
        OK(pthread_create(&thread, &small, keep_calling, NULL));
        usleep(1000);
        OK(pthread_cancel(thread) || pthread_join(thread, &result));
        CHECK(result == PTHREAD_CANCELED);
    }
}

static void stay_in_the_callback(int level, const char *message, void *user_data) {
    (void)level, (void)message, (void)user_data;
    pthread_barrier_wait(&start);
    pthread_barrier_wait(&start);
}

static void *log_something(void *unused) {
    CHECK(gpushim_device_count(NULL) != GPUSHIM_OK);
    return unused;
}

static void replace_the_callback(void) {
    OK(gpushim_set_log_callback(NULL, 0, NULL));
}

TEST(a_fork_while_another_thread_is_in_the_log_callback) {
    pthread_t thread;
    OK(pthread_barrier_init(&start, NULL, 2));
    OK(gpushim_set_log_callback(stay_in_the_callback, GPUSHIM_LOG_INFO, NULL));
    OK(pthread_create(&thread, NULL, log_something, NULL));
    pthread_barrier_wait(&start);
    OK(in_child(replace_the_callback));
    pthread_barrier_wait(&start);
    OK(pthread_join(thread, NULL));
}

TEST(a_child_of_a_failed_start_tries_again) {
    simulate("GPUSHIM_SIM_FAIL", "cuInit:1=100");
    CHECK_EQ(gpushim_set_device(0), GPUSHIM_ERROR_NO_DEVICE);
    OK(in_child(use_the_gpu));
}
