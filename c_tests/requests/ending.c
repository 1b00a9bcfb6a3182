/* Refusals, failures and cancelling. */
#include "scene.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#define PARTS 20

/* The library's pread resolves to this. The simulator's own file has no links. */
static _Atomic off_t bad_offset = -1, slow_from = SIZE;
static _Atomic int reads_under_way;

ssize_t pread64(int fd, void *into, size_t size, off_t offset) {
    struct stat status;
    if (fstat(fd, &status) == 0 && status.st_nlink > 0) {
        if (bad_offset >= offset && bad_offset < offset + (off_t)size) {
            if (bad_offset == offset)
                return errno = EIO, -1;
            size = bad_offset - offset;
        }
        reads_under_way++;
        if (offset >= slow_from)
            usleep(size / 20);
        reads_under_way--;
    }
    return syscall(SYS_pread64, fd, into, size, offset);
}

/* Each MiB goes to its own place, last first. */
static void submit_parts(uint32_t flags) {
    file_range ranges[PARTS];
    for (size_t i = 0; i < PARTS; i++)
        ranges[i] = (file_range){memory + 2 * i * MIB, MIB, (PARTS - 1 - i) * MIB};
    OK(gpushim_memset(memory, 0, 2 * SIZE, NULL));
    OK(gpushim_submit_read(file, ranges, PARTS, flags, stream, &request));
}

/* Every count is true. Returns how many ranges are done. */
static size_t check_counts(const range_result *results) {
    size_t done = 0;
    for (size_t i = 0; i < PARTS; i++) {
        CHECK(device_holds(memory + 2 * i * MIB, bytes + (PARTS - 1 - i) * MIB, results[i].count));
        CHECK_EQ(results[i].state == GPUSHIM_STATE_DONE, results[i].count == MIB);
        done += results[i].state == GPUSHIM_STATE_DONE;
    }
    return done;
}

TEST(a_failure_names_its_range_and_the_others_say_what_was_done) {
    start();
    bad_offset = 11 * MIB + 4096;
    FOR_BOTH_ORDERS (flags) {
        submit_parts(flags);
        FAILS(gpushim_request_wait(request), GPUSHIM_ERROR_IO,
              "range 8: cannot read 1048576 bytes at offset 11534336 of \"data\"");
        CHECK_EQ(gpushim_last_errno(), EIO);
        const range_result *results = finish(GPUSHIM_ERROR_IO, PARTS);
        CHECK_EQ(check_counts(results), 11);
        CHECK(results[8].state == GPUSHIM_STATE_FAILED && results[8].count == 4096);
        CHECK(results[7].state == GPUSHIM_STATE_CANCELLED && results[7].count == 0);
    }
}

TEST(cancelling_stops_it_and_nothing_is_touched_afterwards) {
    setenv("GPUSHIM_THREADS", "2", 1);
    start();
    slow_from = 9 * MIB;
    FOR_BOTH_ORDERS (flags) {
        size_t moved = 0;
        submit_parts(flags);
        while (moved == 0)
            CHECK_EQ(state_after(0, request, &moved), GPUSHIM_STATE_RUNNING);
        OK(gpushim_request_cancel(request) || reads_under_way || gpushim_request_cancel(request));
        size_t done = check_counts(finish(CANCELLED, PARTS));
        CHECK(done >= moved / MIB && done < PARTS);
        OK(gpushim_memset(memory, 3, 2 * SIZE, NULL) || DRIVER(cuCtxSynchronize)());
        CHECK(device_is_filled(memory, 3, 2 * SIZE));
    }
}

static void *cancel_soon(void *unused) {
    usleep(20000);
    OK(gpushim_request_cancel(request));
    return unused;
}

TEST(one_that_its_stream_has_not_reached_is_cancelled_at_once) {
    pthread_t thread;
    start();
    warm_up();
    FOR_BOTH_ORDERS (flags) {
        range_result results[PARTS];
        hold(stream);
        file_range whole = {memory, SIZE, 0};
        OK(gpushim_submit_read(file, &whole, 1, flags, stream, &request));
        CHECK_EQ(state_after(5, request, NULL), GPUSHIM_STATE_RUNNING);
        FAILS(gpushim_request_get_results(request, results, 1), GPUSHIM_ERROR_INVALID_STATE, "has not ended");
        OK(pthread_create(&thread, NULL, cancel_soon, NULL));
        FAILS(gpushim_request_wait(request), CANCELLED, "was cancelled");
        CHECK_EQ(gpushim_last_errno(), ECANCELED);
        OK(pthread_join(thread, NULL) || finish(CANCELLED, 1)->count);
        /* Freeing cancels too. */
        OK(gpushim_submit_read(file, &whole, 1, flags, stream, &request) || gpushim_request_free(request));
        is_held = false;
        OK(DRIVER(cuStreamSynchronize)(stream));
        CHECK(device_is_filled(memory, 0, SIZE));
    }
}

static void queue_fault(CUstream on) {
    CUresult (*fault)(CUstream, CUresult) = driver_symbol("gpushim_sim_fault");
    OK(fault(on, CUDA_ERROR_ILLEGAL_ADDRESS));
}

TEST(ordinary_memory_can_be_saved_after_a_fault_that_nobody_has_seen) {
    need_simulator();
    start();
    hold(NULL);
    queue_fault(NULL);
    OK(gpushim_submit_write(file, &(file_range){bytes + 1, MIB, 0}, 1, 0, NULL, &request));
    is_held = false;
    CHECK(finish(GPUSHIM_OK, 1)->count == MIB && file_holds("data", 0, bytes + 1, MIB));
}

TEST(a_fault_of_the_gpu_ends_it) {
    gpushim_request requests[2];
    need_simulator();
    start();
    warm_up();
    hold(stream);
    queue_fault(stream);
    FOR_BOTH_ORDERS (flags)
        OK(gpushim_submit_read(file, &(file_range){memory, SIZE, 0}, 1, flags, stream, &requests[flags]));
    is_held = false;
    FOR_BOTH_ORDERS (flags) {
        request = requests[flags];
        OK(finish(GPUSHIM_ERROR_DRIVER, 1)->count);
        CHECK_EQ(gpushim_last_vendor_code(NULL), CUDA_ERROR_ILLEGAL_ADDRESS);
    }
}

#define REFUSES(call, code, part) (request = 1, FAILS(call, code, part), CHECK_EQ(request, 0))

TEST(a_bad_range_refuses_all_and_is_named) {
    gpushim_file read_only;
    start();
    OK(gpushim_memset(memory, 0, 8, NULL) || gpushim_file_open("data", GPUSHIM_FILE_READ, &read_only));
    char *gone = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct {
        file_range range;
        gpushim_status code;
        const char *part;
    } reads[] = {
        {{NULL, 1, 0}, GPUSHIM_ERROR_INVALID_ARGUMENT, "range 1: the buffer is NULL"},
        {{memory + SIZE, 2 * SIZE, 0}, GPUSHIM_ERROR_OUT_OF_RANGE, "run past the end"},
        {{memory, SIZE_MAX, 0}, GPUSHIM_ERROR_OUT_OF_RANGE, "negative"},
        {{memory, 2, INT64_MAX}, GPUSHIM_ERROR_OUT_OF_RANGE, "largest offset"},
    };
    for (size_t i = 0; i < COUNT(reads); i++)
        REFUSES(
            gpushim_submit_read(file, (file_range[]){{memory, 8, 0}, reads[i].range}, 2, 0, NULL, &request),
            reads[i].code, reads[i].part);
    struct {
        copy_range range;
        const char *part;
    } copies[] = {
        {{memory, 1, NULL}, "range 99: the host pointer is NULL"},
        {{bytes, 1, bytes}, "is not device memory"},
        {{memory, 1, memory + 8}, "takes pageable or pinned memory"},
        {{memory, 1, gone}, "not all host memory"},
    };
    for (size_t i = 0; i < COUNT(copies); i++) {
        copy_range ranges[128];
        for (size_t at = 0; at < 128; at++)
            ranges[at] = at == 99 ? copies[i].range : (copy_range){memory, 8, bytes};
        REFUSES(gpushim_submit_to_device(ranges, 128, 0, NULL, &request), GPUSHIM_ERROR_INVALID_ARGUMENT,
                copies[i].part);
    }
    file_range good = {memory, 8, 0};
    REFUSES(gpushim_submit_write(read_only, &good, 1, 0, NULL, &request), GPUSHIM_ERROR_INVALID_STATE,
            "not open for writing");
    REFUSES(gpushim_submit_read(file, &good, 1, GPUSHIM_REQUEST_FLUSH, NULL, &request),
            GPUSHIM_ERROR_INVALID_ARGUMENT, "only a write");
    REFUSES(gpushim_submit_read(file, &good, 1, 4, NULL, &request), GPUSHIM_ERROR_INVALID_ARGUMENT,
            "`flags`");
    REFUSES(gpushim_submit_read(file, NULL, 1, 0, NULL, &request), GPUSHIM_ERROR_INVALID_ARGUMENT,
            "`ranges` is NULL");
    REFUSES(gpushim_submit_read(0, &good, 1, 0, NULL, &request), GPUSHIM_ERROR_INVALID_ARGUMENT, "file");
    CHECK(device_is_filled(memory, 0, 8));
}

TEST(the_limits_are_kept_and_can_be_reached) {
    static gpushim_request requests[GPUSHIM_REQUEST_MAX_OPEN];
    size_t most = GPUSHIM_REQUEST_MAX_RANGES;
    need_native_execution();
    start();
    file_range *ranges = malloc(most * sizeof *ranges);
    for (size_t i = 0; i < most; i++)
        ranges[i] = (file_range){memory + (i * 7919 % most) * 3, 3, (i * 7919 % most) * 3};
    REFUSES(gpushim_submit_read(file, ranges, most + 1, 0, NULL, &request), GPUSHIM_ERROR_OUT_OF_RANGE,
            "at most 1048576");
    REFUSES(gpushim_submit_read(file, ranges, SIZE_MAX, 0, NULL, &request), GPUSHIM_ERROR_OUT_OF_RANGE,
            "at most 1048576");
    OK(gpushim_submit_read(file, ranges, most, 0, NULL, &request));
    CHECK(finish(GPUSHIM_OK, most)->count == 3 && device_holds(memory, bytes, 3 * most));

    for (size_t i = 0; i < COUNT(requests); i++)
        OK(gpushim_submit_read(file, NULL, 0, i % 2, stream, &requests[i]));
    REFUSES(gpushim_submit_read(file, NULL, 0, 0, NULL, &request), GPUSHIM_ERROR_OUT_OF_MEMORY,
            "256 requests are open");
    OK(gpushim_request_wait(requests[1]) || gpushim_request_free(requests[1]) || gpushim_request_free(0));
    FAILS(gpushim_request_free(requests[1]), GPUSHIM_ERROR_INVALID_ARGUMENT, "request");
    OK(gpushim_submit_read(file, NULL, 0, 0, NULL, &request) || gpushim_request_wait(request));
    FAILS(gpushim_request_get_results(request, NULL, 1), GPUSHIM_ERROR_INVALID_ARGUMENT, "0 ranges");
}

static void ask_for_the_parents_request(void) {
    FAILS(gpushim_request_wait(request), GPUSHIM_ERROR_INVALID_ARGUMENT, "request");
}

TEST(a_fork_leaves_it_to_the_parent) {
    start();
    slow_from = 19 * MIB;
    FOR_BOTH_ORDERS (flags) {
        submit_parts(flags);
        OK(in_child(ask_for_the_parents_request));
        CHECK_EQ(check_counts(finish(GPUSHIM_OK, PARTS)), PARTS);
    }
}

static void exit_in_the_middle(void) {
    size_t moved = 0;
    start();
    expect_lost_memory();
    slow_from = 9 * MIB;
    FOR_BOTH_ORDERS (flags)
        submit_parts(flags);
    while (moved == 0)
        state_after(0, request, &moved);
    expect_early_exit();
    exit(5);
}

TEST(the_program_may_exit_in_the_middle) {
    CHECK_EQ(in_child(exit_in_the_middle), 5);
}
