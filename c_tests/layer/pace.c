/* Which copies are worth staging: small ones in loops, and none under 16 MiB without an idle CPU.
 * The test keeps the clock, so the machine's own speed does not matter. */
#include "scene.h"
#include <sched.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>

#define SMALL (256 * KIB)

static atomic_long microseconds = 1000000;
static atomic_bool is_crowded;
static long microseconds_when_staged = 5, microseconds_for_a_look;

/* This takes the place of libc's. */
int clock_gettime(clockid_t clock, struct timespec *time) {
    static __thread long readings, lost;
    if (clock != CLOCK_MONOTONIC)
        return syscall(SYS_clock_gettime, clock, time);
    /* On a crowded machine, a worker loses a millisecond at each look at the clock. */
    lost += is_crowded && gettid() != getpid() && readings++ < 100 ? 1000 : 0;
    long now = microseconds + lost;
    *time = (struct timespec){now / 1000000, now % 1000000 * 1000};
    return 0;
}

int gpushim_sim_hook(const char *function) {
    bool is_the_programs = !strcmp(function, "cuMemcpyHtoDAsync") || !strcmp(function, "cuMemcpyDtoHAsync");
    microseconds += is_the_programs ? 60 : !strcmp(function, "cuMemcpyAsync") ? microseconds_when_staged : 0;
    microseconds += !strcmp(function, "cuEventRecord") ? microseconds_for_a_look : 0;
    return 0;
}

/* How many of 200 round trips' copies are staged, with that pause before each burst of them. */
static size_t staged_in_a_loop(size_t size, int burst, long pause) {
    uint64_t before = staged();
    for (int round = 0; round < 200; round++) {
        microseconds += round % burst ? 0 : pause;
        OK(cuMemcpyHtoDAsync(device, source + round, size, stream) ||
           cuMemcpyDtoHAsync(back, device, size, stream));
        OK(cuStreamSynchronize(stream) || memcmp(back, source + round, size));
    }
    return (staged() - before) / size;
}

static void start_warm(void) {
    need_simulator();
    need_native_execution();
    start();
    STAGES(SIZE, cuMemcpyHtoD(device, source, SIZE));
    microseconds += 1000;
}

TEST(a_long_loop_of_small_copies_is_staged) {
    need_simulator();
    need_native_execution();
    start();
    /* The first 32 MiB do not pay for starting the workers. */
    CHECK_EQ(staged_in_a_loop(SMALL, 1, 50), 400 - 127 - 4);
    /* The driver gets every 64th, and is timed. */
    CHECK_EQ(staged_in_a_loop(SMALL, 1, 50), 400 - 6);
    CHECK_EQ(staged_in_a_loop(SMALL - 1, 1, 50), 0);
}

TEST(lone_small_copies_and_short_bursts_are_not) {
    start_warm();
    CHECK_EQ(staged_in_a_loop(MIB, 1, 1000), 0);
    CHECK_EQ(staged_in_a_loop(MIB, 4, 1000), 0);
    CHECK(staged_in_a_loop(MIB, 100, 1000) > 350);
}

TEST(a_loop_that_the_driver_does_faster_goes_back_to_it_for_a_while) {
    start_warm();
    microseconds_when_staged = 90;
    CHECK(staged_in_a_loop(SMALL, 1, 0) < 50);
    microseconds_when_staged = 5;
    staged_in_a_loop(SMALL, 1, 0);
    staged_in_a_loop(SMALL, 1, 0);
    CHECK(staged_in_a_loop(SMALL, 1, 0) > 390);
}

TEST(small_uploads_to_a_stream_that_is_held_up_are_the_drivers) {
    volatile uint32_t *flag;
    start_warm();
    OK(cuMemAllocHost((void **)&flag, sizeof *flag));
    *flag = 0;
    OK(cuStreamWaitValue32(stream, (CUdeviceptr)flag, 1, CU_STREAM_WAIT_VALUE_EQ));
    microseconds_for_a_look = 10;
    long events = sim_calls("cuEventRecord");
    for (int round = 0; round < 200; round++)
        STAGES(0, cuMemcpyHtoDAsync(device, source, SMALL, stream));
    CHECK(sim_calls("cuEventRecord") - events < 70);
    *flag = 1;
    OK(cuStreamSynchronize(stream));
}

TEST(with_no_idle_cpu_shorter_copies_are_the_drivers_for_a_while) {
    cpu_set_t allowed;
    CUdeviceptr large;
    need_simulator();
    need_native_execution();
    if (sched_getaffinity(0, sizeof allowed, &allowed) || CPU_COUNT(&allowed) < 2)
        skip("needs two CPUs");
    start();
    unsetenv("GPUSHIM_THREADS");
    STAGES(2 * SIZE, cuMemcpyHtoD(device, source, SIZE) || cuMemcpyHtoD(device, source, SIZE));
    is_crowded = true;
    for (uint64_t before = 0; staged() > before; sched_yield()) {
        before = staged();
        OK(cuMemcpyHtoD(device, source, SIZE));
    }
    is_crowded = false;
    OK(cuMemAlloc(&large, 16 * MIB));
    unsigned char *bytes = random_bytes(16 * MIB, 2);
    STAGES(16 * MIB, cuMemcpyHtoD(large, bytes, 16 * MIB));
    /* A worker that is still polling takes the clock's jump for lost time. */
    for (uint64_t before = staged(); staged() == before; usleep(20000)) {
        microseconds += 10000000;
        OK(cuMemcpyHtoD(device, source, SIZE));
    }
}
