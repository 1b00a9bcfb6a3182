/* Workers take their caller's priority, and never outlive the host's own threads. */
#include "support/harness.h"

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/resource.h>

#define LARGE (8 * MIB)

enum { WORKERS = 3 };

static void copy(void) {
    void *memory, *sent = random_bytes(LARGE, 1);
    OK(gpushim_alloc(0, LARGE, &memory) || gpushim_copy_to_device(memory, sent, LARGE, NULL));
    CHECK(device_holds(memory, sent, LARGE));
    OK(gpushim_free(memory));
    free(sent);
}

static uint64_t workers(void) {
    struct gpushim_transfer_stats stats;
    OK(gpushim_get_transfer_stats(&stats, sizeof stats));
    return stats.workers;
}

static pthread_t last_thread;

static void check_who_exits(void) {
    CHECK(pthread_equal(pthread_self(), last_thread));
    expect_early_exit();
}

static void copy_and_end_the_main_thread(void) {
    last_thread = pthread_self();
    OK(atexit(check_who_exits));
    copy();
    CHECK_EQ(workers(), WORKERS);
    pthread_exit(NULL);
}

TEST(the_process_ends_with_the_main_thread) {
    /* The real driver's own threads keep a process alive. */
    simulate("GPUSHIM_THREADS", "4");
    OK(in_child(copy_and_end_the_main_thread));
}

static void *outlive(void *main_thread) {
    gpushim_file file;
    struct gpushim_route_info route;
    size_t count;
    OK(pthread_join((pthread_t)main_thread, NULL));
    copy();
    CHECK_EQ(workers(), WORKERS);
    /* /proc/self has no descriptors by now. */
    void *back = malloc(LARGE);
    OK(gpushim_file_open("data", GPUSHIM_FILE_READ, &file) ||
       gpushim_file_set_route(file, GPUSHIM_ROUTE_DIRECT));
    OK(gpushim_file_read(file, back, LARGE, NULL, &count) ||
       gpushim_file_get_route(file, &route, sizeof route));
    CHECK(count == LARGE && !strstr(route.reason, "No such file"));
    expect_early_exit();
    return NULL;
}

static void hand_over_to_another_thread(void) {
    copy();
    OK(pthread_create(&last_thread, NULL, outlive, (void *)pthread_self()));
    pthread_exit(NULL);
}

TEST(the_process_ends_with_its_last_own_thread) {
    simulate("GPUSHIM_THREADS", "4");
    scratch_file("data", random_bytes(LARGE, 1), LARGE);
    OK(in_child(hand_over_to_another_thread));
}

TEST(workers_stay_while_any_of_their_callers_does) {
    setenv("GPUSHIM_THREADS", "4", 1);
    in_thread(copy);
    CHECK_EQ(workers(), 0);
    copy();
    in_thread(copy);
    CHECK_EQ(workers(), WORKERS);
}

static int count_workers_with(int policy, int nice) {
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *task; (task = readdir(tasks));) {
        char path[300], name[32] = "";
        pid_t thread = atoi(task->d_name);
        snprintf(path, sizeof path, "/proc/self/task/%s/comm", task->d_name);
        FILE *file = fopen(path, "r");
        if (file && fgets(name, sizeof name, file) && strstr(name, "gpushim-copy"))
            count += sched_getscheduler(thread) == policy && getpriority(PRIO_PROCESS, thread) == nice;
        if (file)
            fclose(file);
    }
    closedir(tasks);
    return count;
}

/* A worker takes its name as it starts. The harness's time limit ends the wait if too few ever do. */
static void await_workers_with(int policy, int nice) {
    while (count_workers_with(policy, nice) != WORKERS)
        usleep(1000);
}

static sem_t has_copied, may_end;
static int usual_nice;

static void *copy_at_low_priority(void *policy) {
    OK((long)policy == SCHED_OTHER ? setpriority(PRIO_PROCESS, 0, usual_nice + 1)
                                   : sched_setscheduler(0, (long)policy, &(struct sched_param){0}));
    copy();
    OK(sem_post(&has_copied) || sem_wait(&may_end));
    return NULL;
}

TEST(a_caller_is_not_slowed_by_an_earlier_one) {
    pthread_t nicer, batch;
    setenv("GPUSHIM_THREADS", "4", 1);
    if ((usual_nice = getpriority(PRIO_PROCESS, 0)) == 19 || sched_getscheduler(0) != SCHED_OTHER)
        skip("needs a priority that can be lowered");
    OK(sem_init(&has_copied, 0, 0) || sem_init(&may_end, 0, 0));
    OK(pthread_create(&nicer, NULL, copy_at_low_priority, (void *)SCHED_OTHER) || sem_wait(&has_copied));
    OK(pthread_create(&batch, NULL, copy_at_low_priority, (void *)SCHED_BATCH) || sem_wait(&has_copied));
    copy();
    await_workers_with(SCHED_OTHER, usual_nice);
    await_workers_with(SCHED_OTHER, usual_nice + 1);
    await_workers_with(SCHED_BATCH, usual_nice);
    OK(sem_post(&may_end) || sem_post(&may_end) || pthread_join(nicer, NULL) || pthread_join(batch, NULL));
    CHECK_EQ(workers(), WORKERS);
}

TEST(a_caller_that_changes_its_priority_leaves_no_workers_behind) {
    setenv("GPUSHIM_THREADS", "4", 1);
    copy();
    OK(sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0}));
    copy();
    await_workers_with(SCHED_BATCH, getpriority(PRIO_PROCESS, 0));
    CHECK_EQ(workers(), WORKERS);
}

static void *copy_with_a_cancellation_pending(void *result) {
    static char bytes[LARGE];
    void *memory;
    OK(gpushim_alloc(0, LARGE, &memory) || pthread_cancel(pthread_self()));
    return gpushim_copy_to_device(memory, bytes, LARGE, NULL) == GPUSHIM_OK ? result : NULL;
}

TEST(a_thread_with_a_cancellation_pending_ends_its_workers) {
    pthread_t thread;
    void *result;
    setenv("GPUSHIM_THREADS", "4", 1);
    OK(pthread_create(&thread, NULL, copy_with_a_cancellation_pending, &result) ||
       pthread_join(thread, &result));
    CHECK(result == &result && workers() == 0);
}
