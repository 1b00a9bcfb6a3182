/* A file's life cycle on each route. */
#include "support/sweep/sweep.h"

#include <fcntl.h>

static int route;
static size_t size = LARGE;

static bool file_holds(int fd, const unsigned char *bytes) {
    unsigned char *back = large_host_memory();
    return pread(fd, back, size, 0) == (ssize_t)size && memcmp(back, bytes, size) == 0;
}

/* A refusal of cuFile's is remembered, and a file system may lack O_DIRECT. No other detour may last. */
static void check_route(gpushim_file file) {
    struct gpushim_route_info info;
    OK(gpushim_file_get_route(file, &info, sizeof info));
    bool cufile_refused = was_refused("cuFileDriverOpen") || was_refused("cuFileHandleRegister");
    if (info.route != route && !step_was_disturbed() && !cufile_refused)
        CHECK_HAS(info.reason, "Invalid argument");
}

static void read_source(char *memory, const unsigned char *bytes) {
    gpushim_file file;
    uint64_t position;
    size_t count;
    while (!ATTEMPT(gpushim_file_open(SOURCE_FILE, GPUSHIM_FILE_READ, &file), fault_status()))
        CHECK_EQ(file, 0);
    OK(gpushim_file_set_route(file, route));
    OK(gpushim_file_seek(file, source_offset(bytes), SEEK_SET, NULL));
    while (!ATTEMPT(gpushim_file_read(file, memory, size, NULL, &count), fault_status()))
        CHECK_EQ(count, 0);
    CHECK(count == size && device_holds(memory, bytes, size));
    check_route(file);
    OK(gpushim_file_seek(file, 0, SEEK_CUR, &position));
    CHECK_EQ(position, source_offset(bytes) + size);
    RELEASE(gpushim_file_close(file), fault_status());
}

static void write_copy(const char *memory, const unsigned char *bytes) {
    char name[] = "copy-XXXXXX";
    int fd = mkstemp(name);
    gpushim_file file;
    size_t count;
    OK(unlink(name));
    NATIVE(gpushim_file_adopt(fd, &file));
    OK(gpushim_file_set_route(file, route));
    while (!ATTEMPT(gpushim_file_pwrite(file, memory, size, 0, NULL, &count), fault_status())) {
        unsigned char *back = large_host_memory();
        CHECK(pread(fd, back, count, 0) == (ssize_t)count && memcmp(back, bytes, count) == 0);
    }
    CHECK(count == size && file_holds(fd, bytes));
    check_route(file);
    RELEASE(gpushim_file_close(file), fault_status());
    OK(close(fd));
}

static void read_and_write(void) {
    const unsigned char *bytes = fresh_bytes();
    char *memory = large_device_memory();
    read_source(memory, bytes);
    write_copy(memory, bytes);
    CHECK(fcntl(STDIN_FILENO, F_GETFD) >= 0);
}

static void sweep_route(int chosen, void (*cycle)(void)) {
    route = chosen;
    CHECK(freopen("/dev/null", "r", stdin));
    sweep(cycle);
}

TEST(small_transfers) {
    size = SMALL;
    sweep_route(GPUSHIM_ROUTE_BUFFERED, read_and_write);
}

TEST(the_buffered_route) {
    sweep_route(GPUSHIM_ROUTE_BUFFERED, read_and_write);
}

TEST(the_direct_route) {
    sweep_route(GPUSHIM_ROUTE_DIRECT, read_and_write);
}

/* The pools that a fallback fills are no leak, so every run fills them. */
static void read_and_write_then_fill_the_pools(void) {
    gpushim_file file;
    size_t count;
    read_and_write();
    OK(gpushim_file_open(SOURCE_FILE, GPUSHIM_FILE_READ, &file));
    OK(gpushim_file_set_route(file, GPUSHIM_ROUTE_BUFFERED));
    OK(gpushim_file_pread(file, large_device_memory(), LARGE, 0, NULL, &count) || gpushim_file_close(file));
}

TEST(the_cufile_route) {
    sweep_route(GPUSHIM_ROUTE_CUFILE, read_and_write_then_fill_the_pools);
}

static void read_only(void) {
    read_source(large_device_memory(), fresh_bytes());
}

TEST(reads_with_workers) {
    route = GPUSHIM_ROUTE_BUFFERED;
    sweep_with_workers(read_only);
}
