/* Requests move the right bytes, and only those, whatever their ranges are. */
#include "scene.h"

#include <sys/stat.h>

#define MOST 6000

enum { DEVICE, PAGEABLE, PINNED, KINDS };

/* Each range has a place in `bytes` or the file, and one in the memory of its kind. No two overlap. */
static struct {
    size_t size, offset, place;
    int kind;
} plan[MOST];
static size_t planned;
static char *memories[KINDS];

static size_t below(size_t limit) {
    return (size_t)lrand48() % limit;
}

/* Sizes and gaps differ from seed to seed, from many tiny ranges to a few that span several slabs. */
static void make_plan(int seed, int kinds) {
    srand48(seed);
    size_t largest = (size_t[]){300, 70 * KIB, 3 * MIB, 12 * MIB}[seed % 4], unit = seed % 3 ? 1 : 512;
    size_t offset = below(5000) / unit * unit, place = 0;
    for (planned = 0; planned < MOST; planned++) {
        size_t size = below(20) ? below(largest) / unit * unit : 0;
        if (offset + size > SIZE || place + size > SIZE)
            break;
        int kind = planned && below(4) ? plan[planned - 1].kind : (int)below(kinds);
        plan[planned] = (__typeof__(*plan)){size, offset, place, kind};
        offset += size + (below(2) ? 0 : below(3) * unit);
        place += size + (below(2) ? 0 : below(3) * unit);
    }
    for (size_t i = planned; i > 1; i--) {
        size_t other = below(i);
        __typeof__(*plan) last = plan[i - 1];
        plan[i - 1] = plan[other];
        plan[other] = last;
    }
}

static void start_with_all_kinds(void) {
    start();
    memories[DEVICE] = memory;
    memories[PAGEABLE] = malloc(SIZE);
    OK(gpushim_alloc_pinned(0, SIZE, (void **)&memories[PINNED]));
}

static void check_all_done(void) {
    const range_result *results = finish(GPUSHIM_OK, planned);
    for (size_t i = 0; i < planned; i++)
        CHECK(results[i].state == GPUSHIM_STATE_DONE && results[i].count == plan[i].size);
}

/* The ranges of `kind` hold their bytes, and all around them is zero. */
static void check_memory(int kind) {
    unsigned char *expected = calloc(SIZE, 1);
    for (size_t i = 0; i < planned; i++)
        if (plan[i].kind == kind)
            memcpy(expected + plan[i].place, bytes + plan[i].offset, plan[i].size);
    CHECK(kind == DEVICE ? device_holds(memory, expected, SIZE) : !memcmp(memories[kind], expected, SIZE));
    free(expected);
}

/* What writing the ranges back to their offsets gives. */
static unsigned char *gathered(size_t *end) {
    unsigned char *expected = calloc(SIZE, 1);
    for (size_t i = *end = 0; i < planned; i++) {
        memcpy(expected + plan[i].offset, bytes + plan[i].offset, plan[i].size);
        if (plan[i].size && plan[i].offset + plan[i].size > *end)
            *end = plan[i].offset + plan[i].size;
    }
    return expected;
}

static void read_and_write_back(int seed, uint32_t flags, int route) {
    static file_range ranges[MOST];
    gpushim_file copy;
    struct stat status;
    size_t end;
    make_plan(seed, seed % 5 < 2 ? KINDS : 1);
    for (size_t i = 0; i < planned; i++)
        ranges[i] = (file_range){memories[plan[i].kind] + plan[i].place, plan[i].size, plan[i].offset};
    OK(gpushim_memset(memory, 0, SIZE, NULL) || gpushim_file_set_route(file, route));
    memset(memories[PAGEABLE], 0, SIZE);
    memset(memories[PINNED], 0, SIZE);
    OK(gpushim_submit_read(file, ranges, planned, flags, stream, &request));
    check_all_done();
    for (int kind = 0; kind < KINDS; kind++)
        check_memory(kind);

    unlink("copy");
    OK(gpushim_file_open("copy", GPUSHIM_FILE_WRITE | GPUSHIM_FILE_CREATE, &copy) ||
       gpushim_file_set_route(copy, route));
    OK(gpushim_submit_write(copy, ranges, planned, flags, stream, &request) || gpushim_file_close(copy));
    check_all_done();
    unsigned char *expected = gathered(&end);
    CHECK(stat("copy", &status) == 0 && (size_t)status.st_size == end &&
          file_holds("copy", 0, expected, end));
    free(expected);
}

static void on_files(uint32_t flags) {
    start_with_all_kinds();
    for (int seed = 0; seed < (under_valgrind() ? 2 : 8); seed++)
        read_and_write_back(seed, flags, seed == 6 ? GPUSHIM_ROUTE_DIRECT : GPUSHIM_ROUTE_AUTO);
}

TEST(files_beside_a_stream) {
    on_files(0);
}

TEST(files_in_a_stream) {
    on_files(GPUSHIM_REQUEST_IN_STREAM);
}

TEST(files_through_cufile) {
    need_simulator();
    start_with_all_kinds();
    read_and_write_back(2, 0, GPUSHIM_ROUTE_CUFILE);
    CHECK(cufile_calls("cuFileRead") > 1 && cufile_calls("cuFileWrite") > 1);
}

static void there_and_back(int seed, uint32_t flags) {
    static copy_range ranges[MOST];
    char *host = memories[seed / 4 % 2 ? PINNED : PAGEABLE];
    size_t end;
    make_plan(seed, 1);
    for (size_t i = 0; i < planned; i++)
        ranges[i] = (copy_range){memory + plan[i].place, plan[i].size, host + plan[i].offset};
    memcpy(host, bytes, SIZE);
    OK(gpushim_memset(memory, 0, SIZE, NULL));
    OK(gpushim_submit_to_device(ranges, planned, flags, stream, &request));
    check_all_done();
    check_memory(DEVICE);

    memset(host, 0, SIZE);
    OK(gpushim_submit_from_device(ranges, planned, flags, stream, &request));
    check_all_done();
    unsigned char *expected = gathered(&end);
    CHECK(memcmp(host, expected, SIZE) == 0);
    free(expected);
}

TEST(copies) {
    start_with_all_kinds();
    FOR_BOTH_ORDERS (flags)
        for (int seed = 0; seed < (under_valgrind() ? 2 : 8); seed++)
            there_and_back(seed, flags);
}

static void once_each(void) {
    start_with_all_kinds();
    FOR_BOTH_ORDERS (flags) {
        there_and_back(1, flags);
        read_and_write_back(5, flags, GPUSHIM_ROUTE_AUTO);
    }
}

TEST(with_staging_turned_off) {
    setenv("GPUSHIM_STAGING", "0", 1);
    once_each();
}

TEST(with_a_small_pool_and_no_workers) {
    setenv("GPUSHIM_STAGING", "2M", 1);
    setenv("GPUSHIM_THREADS", "1", 1);
    once_each();
}

TEST(with_a_driver_that_has_no_batches_of_copies) {
    simulate("GPUSHIM_SIM_CUDA", "12.4");
    once_each();
}

TEST(with_a_driver_from_before_cuda_12) {
    simulate("GPUSHIM_SIM_CUDA", "11.8");
    once_each();
}

TEST(on_two_devices_at_once) {
    char *second;
    need_two_devices();
    start();
    OK(gpushim_alloc(1, SIZE, (void **)&second));
    FOR_BOTH_ORDERS (flags) {
        size_t from = 7 + flags;
        file_range ranges[] = {{memory, 3 * MIB, from},
                               {second, 3 * MIB, from + 3 * MIB},
                               {memory + 3 * MIB, 9, from + 6 * MIB}};
        OK(gpushim_submit_read(file, ranges, 3, flags, NULL, &request));
        finish(GPUSHIM_OK, 3);
        for (int i = 0; i < 3; i++)
            CHECK(device_holds(ranges[i].memory, bytes + ranges[i].offset, ranges[i].size));
    }
}

TEST(the_end_of_the_file_cuts_only_the_ranges_that_reach_it) {
    start();
    FOR_BOTH_ORDERS (flags)
        for (size_t unit = 100; unit <= 3 * MIB; unit += 3 * MIB - 100) {
            /* The third lies within the second's part of the file. */
            file_range ranges[] = {{memory, unit, SIZE + 1},
                                   {memory + unit, 4 * unit, SIZE - 3 * unit},
                                   {memory + 5 * unit, unit, SIZE - 2 * unit},
                                   {memory + 6 * unit, unit, 0}};
            size_t counts[] = {0, 3 * unit, unit, unit};
            OK(gpushim_memset(memory, 7, 7 * unit, NULL));
            OK(gpushim_submit_read(file, ranges, 4, flags, stream, &request));
            const range_result *results = finish(GPUSHIM_OK, 4);
            for (int i = 0; i < 4; i++) {
                CHECK(results[i].state == GPUSHIM_STATE_DONE && results[i].count == counts[i]);
                CHECK(!counts[i] || device_holds(ranges[i].memory, bytes + ranges[i].offset, counts[i]));
            }
            CHECK(device_is_filled(memory, 7, unit) && device_is_filled(memory + 4 * unit, 7, unit));
        }
}

TEST(neighbours_become_one_copy_and_scattered_ranges_share_calls) {
    static file_range ranges[1024];
    need_simulator();
    start();
    for (size_t stride = 512; stride <= 1024; stride *= 2) {
        for (size_t i = 0; i < 1024; i++)
            ranges[1023 - i] = (file_range){memory + i * stride, 512, i * 512};
        if (stride > 512)
            ranges[0].size = 4 * MIB;
        long before = sim_calls("cuMemcpyAsync");
        OK(gpushim_submit_read(file, ranges, 1024, 0, stream, &request));
        finish(GPUSHIM_OK, 1024);
        CHECK(sim_calls("cuMemcpyAsync") - before <= (stride > 512 ? 100 : 1));
    }
}

TEST(host_memory_needs_no_gpu) {
    unsigned char back[100];
    simulate("GPUSHIM_SIM_DEVICES", "0");
    bytes = random_bytes(200, 1);
    OK(gpushim_file_open(scratch_file("data", bytes, 200), GPUSHIM_FILE_READ, &file));
    FOR_BOTH_ORDERS (flags) {
        OK(gpushim_submit_read(file, &(file_range){back, 100, 50 + flags}, 1, flags, NULL, &request));
        CHECK(finish(GPUSHIM_OK, 1)->count == 100 && memcmp(back, bytes + 50 + flags, 100) == 0);
    }
}

TEST(many_small_ranges_may_cross_the_end_of_the_file) {
    enum { MANY = 30000 };
    static file_range ranges[MANY];
    static unsigned char back[MANY][8];
    start();
    /* Every third ends just before the end. */
    for (size_t i = 0; i < MANY; i++)
        ranges[i] = (file_range){back[i], i % 3 ? 8 : 2, SIZE - 4 + i % 2};
    OK(gpushim_submit_read(file, ranges, MANY, 0, NULL, &request));
    const range_result *results = finish(GPUSHIM_OK, MANY);
    for (size_t i = 0; i < MANY; i++) {
        CHECK_EQ(results[i].count, i % 3 ? 4 - i % 2 : 2);
        CHECK(memcmp(back[i], bytes + ranges[i].offset, results[i].count) == 0);
    }
}

/* The driver packs small allocations side by side, as PyTorch's tensors often lie, and refuses a copy that
 * spans two. */
TEST(neighbours_in_different_allocations_are_not_joined) {
    enum { PARTS = 16, PART = 512 << 10 };
    file_range in_file[PARTS];
    copy_range on_host[PARTS];
    size_t neighbours = 0;
    start();
    OK(gpushim_file_pread(file, memory, SIZE, 0, NULL, &(size_t){0}));
    for (size_t i = 0; i < PARTS; i++) {
        in_file[i] = (file_range){NULL, PART, i * PART};
        OK(DRIVER(cuMemAlloc)((CUdeviceptr *)&in_file[i].memory, PART));
        on_host[i] = (copy_range){in_file[i].memory, PART, bytes + 1 + i * PART};
        neighbours += i && in_file[i].memory == (char *)in_file[i - 1].memory + PART;
    }
    CHECK(neighbours > 0);
    FOR_BOTH_ORDERS (flags) {
        OK(gpushim_submit_read(file, in_file, PARTS, flags, stream, &request));
        finish(GPUSHIM_OK, PARTS);
        for (size_t i = 0; i < PARTS; i++)
            CHECK(device_holds(in_file[i].memory, bytes + i * PART, PART));
        OK(gpushim_submit_write(file, in_file, PARTS, flags, stream, &request));
        finish(GPUSHIM_OK, PARTS);
        OK(gpushim_submit_to_device(on_host, PARTS, flags, stream, &request));
        finish(GPUSHIM_OK, PARTS);
        for (size_t i = 0; i < PARTS; i++)
            CHECK(device_holds(on_host[i].device, on_host[i].host, PART));
    }

    /* The same holds for pinned memory at the host's end. */
    unsigned char *pinned = aligned_alloc(64 << 10, 2 * PART);
    OK(DRIVER(cuMemHostRegister)(pinned, PART, 0) || DRIVER(cuMemHostRegister)(pinned + PART, PART, 0));
    copy_range halves[] = {{memory, PART, pinned}, {memory + PART, PART, pinned + PART}};
    OK(gpushim_submit_from_device(halves, 2, 0, stream, &request));
    finish(GPUSHIM_OK, 2);
    OK(memcmp(pinned, bytes, 2 * PART) || !file_holds("data", 0, bytes, SIZE));
}
