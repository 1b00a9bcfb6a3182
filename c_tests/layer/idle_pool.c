/* Staging memory that has long been idle goes back, but only where the program waits for the GPU anyway. */
#include "scene.h"
#include <sys/syscall.h>
#include <time.h>

static _Atomic int seconds_skipped;

/* Takes the place of libc's. */
int clock_gettime(clockid_t clock, struct timespec *time) {
    int result = syscall(SYS_clock_gettime, clock, time);
    time->tv_sec += clock == CLOCK_MONOTONIC ? seconds_skipped : 0;
    return result;
}

static uint64_t pinned(void) {
    struct gpushim_transfer_stats stats;
    OK(gpushim_get_transfer_stats(&stats, sizeof stats));
    return stats.pinned_bytes;
}

static void round_trip(void) {
    STAGES(2 * SIZE, cuMemcpyHtoD(device, source, SIZE) || cuMemcpyDtoH(back, device, SIZE));
    expect_back();
}

static void expect_shrinking_at(void (*free_something)(void)) {
    round_trip();
    free_something();
    CHECK(pinned() > 0);
    seconds_skipped += 31;
    free_something();
    CHECK_EQ(pinned(), 0);
    if (on_simulator())
        CHECK_EQ(sim_live("registered"), 0);
    round_trip();
}

static void free_device_memory(void) {
    CUdeviceptr memory;
    OK(cuMemAlloc(&memory, 1) || cuMemFree(memory));
}

static void free_pinned_memory(void) {
    void *memory;
    OK(cuMemHostAlloc(&memory, 1, 0) || cuMemFreeHost(memory));
}

TEST(a_free_gives_idle_slabs_back) {
    start();
    expect_shrinking_at(free_device_memory);
    expect_shrinking_at(free_pinned_memory);
}

TEST(a_free_that_would_not_wait_leaves_them) {
    CUdeviceptr pooled[2];
    start();
    round_trip();
    seconds_skipped = 31;
    OK(cuMemAllocAsync(&pooled[0], 1, stream) || cuMemAllocAsync(&pooled[1], 1, stream));
    OK(cuMemFreeAsync(pooled[0], stream) || cuStreamSynchronize(stream) || cuMemFree(pooled[1]) ||
       cuMemFree(0));
    CHECK(pinned() > 0);
}
