/* Scattered ranges on the direct route. */
#include "scene.h"

#include <errno.h>
#include <sys/syscall.h>

#define RANGES 40
#define RANGE (64 * KIB)
#define STRIDE (3 * RANGE)

static _Atomic off_t bad_offset = -1;
static _Atomic int under_way;
static _Atomic bool wants_overlap, first_two_overlapped;

/* Takes the place of libc's. The first range waits for the second, which only another thread can start
 * meanwhile. */
ssize_t pread64(int fd, void *buffer, size_t size, off_t offset) {
    bool is_direct = fcntl(fd, F_GETFL) & O_DIRECT;
    if (is_direct && offset == bad_offset)
        return errno = EIO, -1;
    if (is_direct && wants_overlap && offset <= (off_t)STRIDE) {
        if (++under_way == 2)
            first_two_overlapped = true;
        for (int waits = 0; !first_two_overlapped && waits < 5000; waits++)
            usleep(1000);
        under_way--;
    }
    return syscall(SYS_pread64, fd, buffer, size, offset);
}

static file_range ranges[RANGES];

static void start_directly(void) {
    setenv("GPUSHIM_THREADS", "4", 1);
    start();
    int fd = open("data", O_RDONLY | O_DIRECT);
    if (fd < 0 || close(fd))
        skip("needs a file system with O_DIRECT");
    OK(gpushim_file_set_route(file, GPUSHIM_ROUTE_DIRECT));
}

static void scatter(char *buffer) {
    for (size_t i = 0; i < RANGES; i++)
        ranges[i] = (file_range){buffer + i * RANGE, RANGE, i * STRIDE};
}

/* The file's other bytes must stay. */
static void write_and_read_back(char *buffer, int seed) {
    unsigned char *fresh = random_bytes(RANGES * RANGE, seed);
    if (buffer == memory)
        OK(gpushim_copy_to_device(memory, fresh, RANGES * RANGE, NULL));
    else
        memcpy(buffer, fresh, RANGES * RANGE);
    for (size_t i = 0; i < RANGES; i++)
        memcpy(bytes + ranges[i].offset, fresh + i * RANGE, ranges[i].size);
    OK(gpushim_submit_write(file, ranges, RANGES, 0, stream, &request));
    finish(GPUSHIM_OK, RANGES);
    CHECK(file_holds("data", 0, bytes, SIZE));

    if (buffer == memory)
        OK(gpushim_memset(memory, 0, RANGES * RANGE, stream));
    else
        memset(buffer, 0, RANGES * RANGE);
    first_two_overlapped = false;
    OK(gpushim_submit_read(file, ranges, RANGES, 0, stream, &request));
    finish(GPUSHIM_OK, RANGES);
    CHECK_EQ(first_two_overlapped, wants_overlap);
    for (size_t i = 0; i < RANGES; i++)
        CHECK(buffer == memory ? device_holds(ranges[i].memory, fresh + i * RANGE, ranges[i].size)
                               : !memcmp(ranges[i].memory, fresh + i * RANGE, ranges[i].size));
    free(fresh);
}

TEST(whole_blocks_are_read_side_by_side) {
    start_directly();
    char *buffers[] = {memory, aligned_alloc(4096, RANGES * RANGE), (char *)malloc(RANGES * RANGE + 1) + 1};
    wants_overlap = true;
    for (size_t i = 0; i < COUNT(buffers); i++) {
        scatter(buffers[i]);
        write_and_read_back(buffers[i], 2 + i);
    }
    free(buffers[1]);
    free(buffers[2] - 1);
}

TEST(ragged_ranges_may_stand_among_them) {
    start_directly();
    for (int seed = 0; seed < 3; seed++) {
        scatter(memory);
        ranges[seed].offset += 1;
        ranges[3].size -= 512;
        ranges[RANGES - 1 - seed].size = 7;
        write_and_read_back(memory, 2 + seed);
    }
}

TEST(host_buffers_may_meet_inside_a_block) {
    start_directly();
    unsigned char *fresh = random_bytes(5 * MIB, 2);
    file_range adjoining[] = {
        {fresh + 4 * MIB, 100, 0}, {fresh, 3 * MIB, 100}, {fresh + 7, 5000, 3 * MIB + 100}};
    for (size_t i = 0; i < COUNT(adjoining); i++)
        memcpy(bytes + adjoining[i].offset, adjoining[i].memory, adjoining[i].size);
    OK(gpushim_submit_write(file, adjoining, COUNT(adjoining), 0, stream, &request));
    finish(GPUSHIM_OK, COUNT(adjoining));
    CHECK(file_holds("data", 0, bytes, SIZE));
    struct gpushim_route_info info;
    OK(gpushim_file_get_route(file, &info, sizeof info));
    CHECK_EQ(info.route, GPUSHIM_ROUTE_DIRECT);
}

TEST(a_read_that_meets_the_end_has_true_counts) {
    start_directly();
    scatter(memory);
    OK(truncate("data", 30 * STRIDE + RANGE / 2));
    OK(gpushim_submit_read(file, ranges, RANGES, 0, stream, &request));
    const range_result *results = finish(GPUSHIM_OK, RANGES);
    for (size_t i = 0; i < RANGES; i++) {
        CHECK_EQ(results[i].count, i < 30 ? RANGE : i == 30 ? RANGE / 2 : 0);
        CHECK(device_holds(ranges[i].memory, bytes + ranges[i].offset, results[i].count));
    }
}

TEST(the_page_cache_takes_over_when_a_read_fails) {
    start_directly();
    scatter(memory);
    bad_offset = 17 * STRIDE;
    write_and_read_back(memory, 2);
    struct gpushim_route_info info;
    OK(gpushim_file_get_route(file, &info, sizeof info));
    CHECK_HAS(info.reason, "the direct route failed");
}
