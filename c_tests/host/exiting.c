/* Calls and forks at the end of a process or a thread, and an exit while others are still busy. */
#include "support/harness.h"

#include <pthread.h>
#include <semaphore.h>

#define LARGE (8 * MIB)

static unsigned char *bytes;
static bool is_exiting;

/* By the time an exit handler runs, the real driver may have shut down. */
static bool worked(gpushim_status status) {
    if (status != GPUSHIM_OK) {
        CHECK(__atomic_load_n(&is_exiting, __ATOMIC_SEQ_CST) && !on_simulator());
        CHECK_HAS(gpushim_last_error(), "the process is exiting");
    }
    return status == GPUSHIM_OK;
}

static void read_to_host_memory(void) {
    unsigned char *back = malloc(LARGE);
    gpushim_file file;
    size_t count;
    OK(gpushim_file_open("data", GPUSHIM_FILE_READ, &file));
    OK(gpushim_file_pread(file, back, LARGE, 0, NULL, &count) || gpushim_file_close(file));
    OK(memcmp(back, bytes, LARGE));
    free(back);
}

static void use_everything(void) {
    unsigned char *back = malloc(LARGE);
    gpushim_mapping mapping;
    void *memory;
    if (worked(gpushim_alloc(0, LARGE, &memory)) &&
        worked(gpushim_copy_to_device(memory, bytes, LARGE, NULL)) &&
        worked(gpushim_copy_from_device(back, memory, LARGE, NULL)) && worked(gpushim_free(memory)))
        OK(memcmp(back, bytes, LARGE));
    if (worked(gpushim_alloc_mapped(0, 100, GPUSHIM_MAP_ALLOW_HOST, &mapping))) {
        OK(gpushim_mapping_write(mapping, 0, bytes + 1, 100) || gpushim_mapping_read(mapping, 0, back, 100));
        OK(memcmp(back, bytes + 1, 100));
        worked(gpushim_unmap(mapping));
    }
    free(back);
    read_to_host_memory();
    FAILS(gpushim_device_count(NULL), GPUSHIM_ERROR_INVALID_ARGUMENT, "`count` is NULL");
}

static void prepare(void) {
    setenv("GPUSHIM_THREADS", "3", 1);
    scratch_file("data", bytes = random_bytes(LARGE, 1), LARGE);
}

static void begin_exiting(void) {
    __atomic_store_n(&is_exiting, true, __ATOMIC_SEQ_CST);
}

TEST(an_exit_handler_makes_the_first_call) {
    need_simulator();
    prepare();
    OK(atexit(use_everything));
}

TEST(an_exit_handler_runs_after_the_threads_own_destructors) {
    prepare();
    OK(atexit(use_everything));
    use_everything();
    begin_exiting();
}

static void read_and_leave(void) {
    read_to_host_memory();
    FAILS(gpushim_set_device(0), GPUSHIM_ERROR_FORKED, "was forked");
    expect_early_exit();
    _exit(EXIT_SUCCESS);
}

static void fork_a_reader(void) {
    OK(in_child(read_and_leave));
}

TEST(an_exit_handler_forks) {
    prepare();
    use_everything();
    OK(atexit(fork_a_reader));
}

static int destructor_calls;
static pthread_key_t key;

/* Setting the key again asks for another round, which comes after the library's own destructors. */
static void call_while_the_thread_ends(void *value) {
    use_everything();
    if (++destructor_calls == 1)
        OK(pthread_setspecific(key, value));
}

static void call_and_end(void) {
    use_everything();
    OK(pthread_setspecific(key, &key));
}

TEST(a_thread_calls_while_it_ends) {
    prepare();
    OK(pthread_key_create(&key, call_while_the_thread_ends));
    in_thread(call_and_end);
    CHECK_EQ(destructor_calls, 2);
}

static sem_t rounds;

static void *stay_busy(void *unused) {
    for (;; sem_post(&rounds))
        use_everything();
    return unused;
}

TEST(the_process_exits_while_threads_transfer) {
    enum { THREADS = 3 };
    pthread_t thread;
    need_simulator();
    prepare();
    OK(sem_init(&rounds, 0, 0) || atexit(use_everything));
    for (int i = 0; i < THREADS; i++)
        OK(pthread_create(&thread, NULL, stay_busy, NULL));
    for (int i = 0; i < THREADS; i++)
        OK(sem_wait(&rounds));
}

static void fork_inside(int level, const char *message, void *forks) {
    (void)level, (void)message;
    OK(in_child(read_and_leave));
    ++*(int *)forks;
}

TEST(the_log_callback_forks) {
    int forks = 0;
    prepare();
    use_everything();
    OK(gpushim_set_log_callback(fork_inside, GPUSHIM_LOG_INFO, &forks));
    FAILS(gpushim_free(bytes), GPUSHIM_ERROR_INVALID_ARGUMENT, "was never allocated");
    OK(gpushim_set_log_callback(NULL, 0, NULL));
    CHECK_EQ(forks, 1);
}
