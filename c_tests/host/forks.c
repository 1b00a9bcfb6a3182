/* Forks at random moments. Every child works or gets the fork error, and ends as any process would.
 * TEST_FORKS and TEST_SEED give a longer or another run. */
#include "support/harness.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>

#define SIZE (3 * MIB)

enum { FORKS_PER_START = 4, THREADS = 4 };

static unsigned char *bytes;
static unsigned seed;
static gpushim_file shared_file;
static bool is_over;

static long setting(const char *name, long usual) {
    return getenv(name) ? atol(getenv(name)) : usual;
}

/* Each of the two random tests makes half of the forks. */
static long prepare(void) {
    need_native_execution();
    setenv("GPUSHIM_THREADS", "3", 1);
    scratch_file("data", bytes = random_bytes(SIZE, 1), SIZE);
    seed = setting("TEST_SEED", 1);
    return setting("TEST_FORKS", on_simulator() ? 160 : 16) / 2;
}

static bool worked(gpushim_status status) {
    if (status != GPUSHIM_OK) {
        CHECK_EQ(status, GPUSHIM_ERROR_FORKED);
        CHECK_HAS(gpushim_last_error(), "fork");
    }
    return status == GPUSHIM_OK;
}

static void read_a_file(void) {
    unsigned char *back = malloc(SIZE);
    gpushim_file file;
    size_t count;
    OK(gpushim_file_open("data", GPUSHIM_FILE_READ, &file));
    OK(gpushim_file_pread(file, back, SIZE, 0, NULL, &count) || gpushim_file_close(file));
    OK(memcmp(back, bytes, SIZE));
    free(back);
}

static void use_the_gpu(void) {
    unsigned char *back = malloc(SIZE);
    gpushim_mapping mapping;
    void *memory;
    if (worked(gpushim_alloc(0, SIZE, &memory))) {
        OK(gpushim_copy_to_device(memory, bytes, SIZE, NULL));
        OK(gpushim_copy_from_device(back, memory, SIZE, NULL) || gpushim_free(memory));
        OK(gpushim_alloc_mapped(0, 64, GPUSHIM_MAP_ALLOW_HOST, &mapping));
        OK(gpushim_mapping_write(mapping, 0, back, 64) || gpushim_mapping_read(mapping, 0, back, 64));
        OK(gpushim_unmap(mapping) || memcmp(back, bytes, SIZE));
    }
    free(back);
}

static void ignore_message(int level, const char *message, void *user_data) {
    (void)level, (void)message, (void)user_data;
}

static void locate_and_log(void) {
    for (int library = GPUSHIM_LIBRARY_CUDA; library <= GPUSHIM_LIBRARY_CUFILE && on_simulator(); library++)
        worked(gpushim_locate(library, NULL, 0));
    OK(gpushim_set_log_callback(ignore_message, GPUSHIM_LOG_DEBUG, NULL));
    FAILS(gpushim_device_count(NULL), GPUSHIM_ERROR_INVALID_ARGUMENT, "NULL");
}

/* These calls take turns on one lock, so at most times some thread is asleep on it. */
static void read_at_the_shared_position(void) {
    unsigned char *back = malloc(SIZE);
    size_t count;
    OK(gpushim_file_seek(shared_file, 0, SEEK_SET, NULL));
    OK(gpushim_file_read(shared_file, back, SIZE, NULL, &count));
    free(back);
}

static void *call(void *function) {
    ((void (*)(void))function)();
    return NULL;
}

/* The child has threads contend for locks of their own, and uses the dynamic linker as the host's code may.
 */
static void live_as_a_child(void) {
    pthread_t thread;
    OK(gpushim_file_open("data", GPUSHIM_FILE_READ, &shared_file));
    OK(pthread_create(&thread, NULL, call, read_at_the_shared_position));
    read_at_the_shared_position();
    OK(pthread_join(thread, NULL));
    locate_and_log();
    use_the_gpu();
    read_a_file();
    CHECK(dlopen("libutil.so.1", RTLD_NOW));
}

static void fork_soon(unsigned longest_pause_us) {
    /* Short pauses are the likelier, since the start has many short steps. */
    usleep(rand_r(&seed) % (1 + (longest_pause_us >> rand_r(&seed) % 6)));
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        alarm(time_limit());
        live_as_a_child();
        expect_early_exit();
        /* The real driver's exit handlers may hang in a child. */
        (on_simulator() ? exit : _exit)(EXIT_SUCCESS);
    }
}

static void check_children(int count) {
    for (int status; count > 0; count--) {
        CHECK(wait(&status) > 0);
        CHECK_EQ(status, 0);
    }
}

static void start_and_fork(void) {
    void (*const first_calls[])(void) = {use_the_gpu, locate_and_log, read_a_file};
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        OK(pthread_create(&threads[i], NULL, call, first_calls[(seed + i) % 3]));
    for (int i = 0; i < FORKS_PER_START; i++)
        fork_soon(on_simulator() ? 3000 : 300000);
    check_children(FORKS_PER_START);
    for (int i = 0; i < 3; i++)
        OK(pthread_join(threads[i], NULL));
}

TEST(forks_during_the_first_calls) {
    for (long left = prepare(); left > 0; left -= FORKS_PER_START) {
        alarm(time_limit());
        rand_r(&seed);
        OK(in_child(start_and_fork));
    }
}

static void *stay_busy(void *number) {
    while (!__atomic_load_n(&is_over, __ATOMIC_RELAXED)) {
        read_at_the_shared_position();
        ((size_t)number % 2 ? use_the_gpu : read_a_file)();
        locate_and_log();
    }
    return NULL;
}

TEST(forks_during_heavy_transfers) {
    pthread_t threads[THREADS];
    long forks = prepare();
    OK(gpushim_file_open("data", GPUSHIM_FILE_READ, &shared_file));
    for (size_t i = 0; i < THREADS; i++)
        OK(pthread_create(&threads[i], NULL, stay_busy, (void *)i));
    for (; forks > 0; forks -= 2) {
        alarm(time_limit());
        fork_soon(2000);
        fork_soon(2000);
        check_children(2);
    }
    __atomic_store_n(&is_over, true, __ATOMIC_RELAXED);
    for (int i = 0; i < THREADS; i++)
        OK(pthread_join(threads[i], NULL));
}

static sem_t is_loading, has_forked;
static __thread bool holds_the_load_up;

/* Takes the place of libc's, so that a load can be made to outlast a fork's wait for it. */
void *dlopen(const char *name, int flags) {
    if (holds_the_load_up) {
        holds_the_load_up = false;
        OK(sem_post(&is_loading) || sem_wait(&has_forked));
    }
    return ((__typeof__(&dlopen))dlsym(RTLD_NEXT, "dlopen"))(name, flags);
}

static void load_slowly(void) {
    holds_the_load_up = true;
    use_the_gpu();
}

static void stay_away_from_the_linker(void) {
    FAILS(gpushim_set_device(0), GPUSHIM_ERROR_FORKED, "while another thread was loading a library");
    read_a_file();
}

TEST(a_fork_that_a_load_waits_for_goes_ahead_and_its_child_is_told) {
    pthread_t thread;
    prepare();
    OK(sem_init(&is_loading, 0, 0) || sem_init(&has_forked, 0, 0));
    OK(pthread_create(&thread, NULL, call, load_slowly) || sem_wait(&is_loading));
    OK(in_child(stay_away_from_the_linker));
    OK(sem_post(&has_forked) || pthread_join(thread, NULL));
}
