/* Uploads from a mapped file. The test keeps the clock, and so decides how slow the file is. */
#include "scene.h"
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

#define FILE_SIZE (48 * MIB)
#define OFFSET (4 * MIB + 777)
#define LARGE (40 * MIB + 5)

static unsigned char *mapped;
static atomic_bool was_asked_for[FILE_SIZE / (4 * KIB)], is_slow, has_begun;
static atomic_long milliseconds = 1000;

/* These two take the place of libc's. */
int madvise(void *start, size_t size, int advice) {
    for (size_t at = 0; advice == MADV_WILLNEED && at < size; at += 4 * KIB)
        was_asked_for[((unsigned char *)start + at - mapped) / (4 * KIB)] = true;
    return syscall(SYS_madvise, start, size, advice);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    if (clock != CLOCK_MONOTONIC)
        return syscall(SYS_clock_gettime, clock, time);
    long now = milliseconds += has_begun ? 10 : 0;
    *time = (struct timespec){now / 1000, now % 1000 * 1000000};
    return 0;
}

int gpushim_sim_hook(const char *function) {
    has_begun |= is_slow && strcmp(function, "cuMemcpyAsync") == 0;
    return 0;
}

TEST(only_a_slow_source_is_asked_for_ahead_and_nothing_beside_it) {
    CUdeviceptr large;
    unsigned char *bytes = random_bytes(FILE_SIZE, 2);
    int fd = open(scratch_file("model", bytes, FILE_SIZE), O_RDONLY);
    mapped = mmap(NULL, FILE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    /* A page that the program has changed is no longer the file's. */
    mapped[OFFSET + 9 * MIB] = ++bytes[OFFSET + 9 * MIB];
    need_simulator();
    start();
    OK(cuMemAlloc(&large, LARGE));
    STAGES(LARGE, cuMemcpyHtoD(large, mapped + OFFSET, LARGE));
    CHECK(all_bytes_are((void *)was_asked_for, false, sizeof was_asked_for));

    OK(cuMemsetD8(large, 0, LARGE) || fsync(fd) || posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED));
    is_slow = true;
    STAGES(LARGE, cuMemcpyHtoD(large, mapped + OFFSET, LARGE));
    CHECK(device_holds((void *)large, bytes + OFFSET, LARGE));
    for (size_t at = 0; at < FILE_SIZE; at += 4 * KIB)
        if (at < OFFSET ||
            at > OFFSET + 6 * MIB) /* The ring's first pieces may be done before anybody asks. */
            CHECK_EQ(was_asked_for[at / (4 * KIB)], at > OFFSET && at < OFFSET + LARGE);
}
