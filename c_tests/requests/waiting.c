/* Requests that wait behind a busy stream. */
#include "scene.h"

#include <sys/resource.h>
#include <time.h>

#define MOST 256

static gpushim_request requests[MOST];

static void submit(int index, CUstream on) {
    size_t at = index * KIB;
    OK(gpushim_submit_to_device(&(copy_range){memory + at, KIB, bytes + at}, 1, 0, on, &requests[index]));
}

static long sleeps(void) {
    struct rusage usage;
    OK(getrusage(RUSAGE_SELF, &usage));
    return usage.ru_nvcsw;
}

/* A slower machine only makes the count smaller. */
TEST(many_of_them_wake_up_little_more_often_than_one) {
    need_native_execution();
    start();
    hold(stream);
    for (int i = 0; i < MOST; i++)
        submit(i, stream);
    usleep(600 * 1000);
    struct timespec before, after;
    clock_gettime(CLOCK_MONOTONIC, &before);
    long earlier = sleeps();
    usleep(200 * 1000);
    long count = sleeps() - earlier;
    clock_gettime(CLOCK_MONOTONIC, &after);
    long ms = (after.tv_sec - before.tv_sec) * 1000 + (after.tv_nsec - before.tv_nsec) / 1000000;
    /* The function that holds the stream sleeps five times in a millisecond.
     */
    CHECK(count < 20 * ms);

    for (int i = MOST - 1; i >= MOST / 2; i--) {
        OK(gpushim_request_cancel(requests[i]));
        CHECK_EQ(gpushim_request_wait(requests[i]), CANCELLED);
    }
    is_held = false;
    for (int i = 0; i < MOST / 2; i++)
        OK(gpushim_request_wait(requests[i]));
    CHECK(device_holds(memory, bytes, MOST / 2 * KIB));
}

static void sleep_briefly(void *unused) {
    (void)unused;
    usleep(50 * 1000);
}

TEST(one_that_is_stuck_does_not_hold_up_another_streams) {
    CUstream other;
    /* A GPU's driver has one thread for all host functions. */
    need_simulator();
    start();
    hold(stream);
    submit(0, stream);
    OK(DRIVER(cuStreamCreate)(&other, CU_STREAM_NON_BLOCKING));
    OK(DRIVER(cuLaunchHostFunc)(other, sleep_briefly, NULL));
    submit(1, other);
    OK(gpushim_request_wait(requests[1]));
    CHECK_EQ(state_after(0, requests[0], NULL), GPUSHIM_STATE_RUNNING);
    is_held = false;
    OK(gpushim_request_wait(requests[0]));
}
