/* Limits that are really reached. The sweep imitates the same shortages at every step. */
#include "support/harness.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>

#define LARGE (16 * MIB)

static unsigned char *bytes, *back;
static void *memory;
static gpushim_file file;

static void prepare(void) {
    setenv("GPUSHIM_THREADS", "4", 1);
    scratch_file("data", bytes = random_bytes(LARGE + 1, 1), LARGE + 1);
    back = malloc(LARGE);
    OK(gpushim_alloc(0, LARGE, &memory) || gpushim_memset(memory, 0, LARGE, NULL));
    OK(gpushim_file_open("data", GPUSHIM_FILE_READ, &file));
}

static struct gpushim_transfer_stats transfer(void) {
    struct gpushim_transfer_stats stats;
    size_t count;
    OK(gpushim_copy_to_device(memory, bytes, LARGE, NULL) ||
       gpushim_copy_from_device(back, memory, LARGE, NULL));
    OK(memcmp(back, bytes, LARGE));
    OK(gpushim_file_pread(file, memory, LARGE, 1, NULL, &count));
    OK(gpushim_copy_from_device(back, memory, LARGE, NULL));
    OK(memcmp(back, bytes + 1, LARGE));
    OK(gpushim_get_transfer_stats(&stats, sizeof stats));
    return stats;
}

/* Returns the earlier limit. */
static rlim_t limit(int resource, rlim_t amount) {
    struct rlimit usual;
    OK(getrlimit(resource, &usual) || setrlimit(resource, &(struct rlimit){amount, usual.rlim_max}));
    return usual.rlim_cur;
}

TEST(files_are_opened_until_no_descriptor_is_left) {
    gpushim_file last = 0, next;
    prepare();
    int fd = open("data", O_RDONLY), before = count_entries("/proc/self/fd");
    limit(RLIMIT_NOFILE, before + 8);
    while (gpushim_file_open("data", GPUSHIM_FILE_READ, &next) == GPUSHIM_OK)
        last = next;
    CHECK(last != 0 && next == 0 && gpushim_last_errno() == EMFILE);
    FAILS(gpushim_file_open("data", GPUSHIM_FILE_READ, &next), GPUSHIM_ERROR_OUT_OF_MEMORY, "Too many open");
    FAILS(gpushim_file_adopt(fd, &next), GPUSHIM_ERROR_OUT_OF_MEMORY, "Too many open");
    transfer();
    OK(gpushim_file_close(last) || gpushim_file_open("data", GPUSHIM_FILE_READ, &next));
}

TEST(the_direct_route_returns_once_a_descriptor_is_free) {
    struct gpushim_route_info route;
    prepare();
    int probe = open("data", O_RDONLY | O_DIRECT);
    if (probe < 0 || close(probe) != 0)
        skip("needs O_DIRECT");
    OK(gpushim_file_set_route(file, GPUSHIM_ROUTE_DIRECT));
    rlim_t usual = limit(RLIMIT_NOFILE, 0);
    transfer();
    OK(gpushim_file_get_route(file, &route, sizeof route));
    CHECK_EQ(route.route, GPUSHIM_ROUTE_BUFFERED);
    CHECK_HAS(route.reason, "Too many open files");
    limit(RLIMIT_NOFILE, usual);
    transfer();
    OK(gpushim_file_get_route(file, &route, sizeof route));
    CHECK_EQ(route.route, GPUSHIM_ROUTE_DIRECT);
}

TEST(workers_start_once_threads_can_be_created_again) {
    need_real_kernel();
    prepare();
    /* The limit does not bind root. */
    if (geteuid() == 0 && setuid(65534) != 0)
        skip("needs a user other than root");
    rlim_t usual = limit(RLIMIT_NPROC, 0);
    CHECK_EQ(transfer().workers, 0);
    limit(RLIMIT_NPROC, usual);
    CHECK(transfer().workers > 0);
}

static rlim_t address_space_in_use(void) {
    size_t pages;
    FILE *statm = fopen("/proc/self/statm", "r");
    CHECK(statm && fscanf(statm, "%zu", &pages) == 1 && fclose(statm) == 0);
    return pages * getpagesize();
}

TEST(no_room_is_left_to_pin_memory_or_to_start_a_thread) {
    need_real_kernel();
    void *pinned;
    need_simulator();
    need_native_execution();
    prepare();
    /* Keeps a heap for the small needs of the library, and for the simulator's copies. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    free(random_bytes(3 * LARGE, 0));
    rlim_t usual = limit(RLIMIT_AS, address_space_in_use());
    FAILS(gpushim_alloc_pinned(0, MIB, &pinned), GPUSHIM_ERROR_OUT_OF_MEMORY, "pinned host memory");
    struct gpushim_transfer_stats stats = transfer();
    CHECK_EQ(stats.staged_bytes + stats.pinned_bytes + stats.workers, 0);
    limit(RLIMIT_AS, usual);
    CHECK(transfer().staged_bytes > 0);
}

TEST(the_device_fills_up) {
    gpushim_mapping mapping, last = 0;
    simulate("GPUSHIM_SIM_MEMORY", "20M");
    prepare();
    while (gpushim_alloc_mapped(0, MIB, 0, &mapping) == GPUSHIM_OK)
        last = mapping;
    FAILS(gpushim_alloc_mapped(0, MIB, 0, &mapping), GPUSHIM_ERROR_OUT_OF_MEMORY, "bytes are free");
    CHECK_EQ(gdr_live("pins"), sim_live("device") - 1);
    transfer();
    CHECK(last != 0);
    OK(gpushim_unmap(last) || gpushim_alloc_mapped(0, MIB, 0, &mapping));
}
