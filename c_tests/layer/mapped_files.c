/* Uploads from a mapped file. */
#include "scene.h"
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define FILE_SIZE (96 * MIB)
#define OFFSET (16 * MIB + 777)
#define LARGE (64 * MIB + 5)

static unsigned char *mapped;
static atomic_bool was_asked_for[FILE_SIZE / (4 * KIB)];

/* Takes the place of libc's. */
int madvise(void *start, size_t size, int advice) {
    for (size_t at = 0; mapped && advice == MADV_WILLNEED && at < size; at += 4 * KIB)
        was_asked_for[((unsigned char *)start + at - mapped) / (4 * KIB)] = true;
    return syscall(SYS_madvise, start, size, advice);
}

TEST(what_is_not_cached_is_asked_for_ahead_and_nothing_else) {
    CUdeviceptr large;
    unsigned char *bytes = random_bytes(FILE_SIZE, 2), state;
    int fd = open(scratch_file("model", bytes, FILE_SIZE), O_RDONLY);
    OK(fsync(fd) || posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED));
    mapped = mmap(NULL, FILE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    if (mincore(mapped + FILE_SIZE / 2, 1, &state) || state & 1)
        skip("needs a folder on a disk");
    /* A page that the program has changed is no longer the file's. */
    mapped[OFFSET + 9] = ++bytes[OFFSET + 9];
    start();
    OK(cuMemAlloc(&large, LARGE));
    STAGES(LARGE, cuMemcpyHtoD(large, mapped + OFFSET, LARGE));
    CHECK(device_holds((void *)large, bytes + OFFSET, LARGE));
    size_t first = OFFSET - OFFSET % getpagesize();
    for (size_t at = 0; at < FILE_SIZE; at += 4 * KIB)
        CHECK_EQ(atomic_exchange(&was_asked_for[at / (4 * KIB)], false), at >= first && at < OFFSET + LARGE);

    STAGES(LARGE, cuMemcpyHtoD(large, mapped + OFFSET, LARGE));
    was_asked_for[(OFFSET + LARGE / 2) / (4 * KIB)] = false; /* The page that tells whether it is cached. */
    CHECK(all_bytes_are((void *)was_asked_for, false, sizeof was_asked_for));
}
