/* Random concurrent writes, flushes, cancellations and kills, against a model of pwrite.
 *
 * A round cuts a file into regions and deals them out to threads, so that neighbours belong to different
 * writers. A child process carries out a random plan, notes what each call reports, and may be killed. The
 * file must then hold exactly what was reported, and of each call that was under way, some prefix.
 *
 * TEST_SECONDS makes each test go on for that long, and TEST_SEED picks other plans. */
#include "savers.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>

#define LONGEST_REGION (18 * MIB)
#define POOL (LONGEST_REGION + MIB)

enum { THREADS = 3, REGIONS_EACH = 3, CALLS_EACH = 4, SHORT_RUN = 12 };
enum memory { DEVICE, PINNED, PAGEABLE, MEMORIES };

struct call {
    enum way way;
    int cancel_after_us;
    bool is_followed_by_flush;
    unsigned range_count;
    struct range {
        enum memory memory;
        size_t in_pool, offset, size;
    } ranges[REGIONS_EACH];
    /* What the child notes. */
    size_t counts[REGIONS_EACH];
    _Atomic enum { PLANNED, BEGUN, ENDED } state;
};

/* Shared with the child. */
static struct plan {
    int open_flags, route;
    size_t size;
    struct call calls[THREADS][CALLS_EACH];
} * plan;

/* The source of all writes. No byte is zero, so none passes for a hole. */
static unsigned char *pool;
static unsigned seed, round_number;

static size_t below(size_t limit) {
    return ((size_t)rand_r(&seed) << 31 | rand_r(&seed)) % limit;
}

static void plan_call(struct call *call, const size_t *borders, int thread) {
    call->way = below(WAYS);
    call->cancel_after_us = below(4) ? 0 : 1 + below(4000);
    call->is_followed_by_flush = below(6) == 0;
    for (int region = thread; region < THREADS * REGIONS_EACH; region += THREADS) {
        size_t start = borders[region], size = borders[region + 1] - start;
        size_t skipped = below(3) ? 0 : below(size), left_out = below(3) ? 0 : below(size - skipped);
        if (below(4) || call->range_count == 0)
            call->ranges[call->range_count++] = (struct range){below(2) ? DEVICE : below(MEMORIES),
                                                               below(2) ? below(MIB) : below(256) * 4 * KIB,
                                                               start + skipped, size - skipped - left_out};
    }
}

static void make_plan(bool has_direct_io) {
    const size_t longest[] = {5000, 300 * KIB, 300 * KIB, 3 * MIB, 3 * MIB, 9 * MIB, LONGEST_REGION};
    size_t borders[THREADS * REGIONS_EACH + 1] = {0}, unit = below(2) ? 1 : 4 * KIB;
    memset(plan, 0, sizeof *plan);
    plan->open_flags = (below(2) ? O_RDWR : O_WRONLY) | (has_direct_io && below(4) == 0 ? O_DIRECT : 0);
    plan->route = below(4) ? GPUSHIM_ROUTE_AUTO : GPUSHIM_ROUTE_BUFFERED + below(2);
    for (int region = 0; region < THREADS * REGIONS_EACH; region++) {
        size_t most = longest[below(sizeof longest / sizeof *longest)];
        plan->size = borders[region + 1] = borders[region] + (most - below(most / 8)) / unit * unit;
    }
    for (int thread = 0; thread < THREADS; thread++)
        for (int index = 0; index < CALLS_EACH; index++)
            plan_call(&plan->calls[thread][index], borders, thread);
}

static struct target target;
static void *pools[MEMORIES];

static void *make_calls(void *first) {
    OK(gpushim_set_device(0));
    for (struct call *call = first; call < (struct call *)first + CALLS_EACH; call++) {
        file_range ranges[REGIONS_EACH];
        for (unsigned i = 0; i < call->range_count; i++) {
            struct range range = call->ranges[i];
            ranges[i] = (file_range){(char *)pools[range.memory] + range.in_pool, range.size, range.offset};
        }
        call->state = BEGUN;
        int error = save(call->way, target, ranges, call->range_count, call->counts, call->cancel_after_us);
        CHECK_EQ(error, error && call->cancel_after_us ? ECANCELED : 0);
        for (unsigned i = 0; i < call->range_count && !error; i++)
            CHECK_EQ(call->counts[i], ranges[i].size);
        call->state = ENDED;
        OK(call->is_followed_by_flush && gpushim_file_flush(target.file));
    }
    return NULL;
}

static void carry_out_plan(const char *path) {
    pthread_t threads[THREADS];
    expect_lost_memory();
    alarm(time_limit());
    OK(gpushim_alloc(0, POOL, &pools[DEVICE]) || gpushim_alloc_pinned(0, POOL, &pools[PINNED]));
    OK(gpushim_copy_to_device(pools[DEVICE], pools[PAGEABLE] = pool, POOL, NULL));
    memcpy(pools[PINNED], pool, POOL);
    target = open_target(path, plan->open_flags);
    OK(gpushim_file_set_route(target.file, plan->route));
    for (int thread = 0; thread < THREADS; thread++)
        OK(pthread_create(&threads[thread], NULL, make_calls, plan->calls[thread]));
    for (int thread = 0; thread < THREADS; thread++)
        OK(pthread_join(threads[thread], NULL));
    close_target(target);
    _exit(0);
}

/* Waits for the child, or kills it soon after some call has begun. */
static void end_child(pid_t child) {
    int status;
    struct call *awaited = below(2) ? &plan->calls[below(THREADS)][below(CALLS_EACH)] : NULL;
    size_t delay_us = below(5000);
    while (waitpid(child, &status, awaited ? WNOHANG : 0) == 0) {
        if (awaited->state != PLANNED)
            usleep(delay_us), kill(child, SIGKILL), awaited = NULL;
        usleep(100);
    }
    CHECK(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
}

static struct { size_t bytes, killed, cancelled; } seen;

/* Does to `expected` what the call has done to the file that was `found`, and returns how far that reaches.
 */
static size_t replay(const struct call *call, unsigned char *expected, const unsigned char *found) {
    size_t end = 0;
    bool has_stopped = false;
    for (unsigned i = 0; i < call->range_count && call->state != PLANNED; i++) {
        struct range range = call->ranges[i];
        size_t count = call->state == ENDED ? call->counts[i] : 0;
        while (call->state == BEGUN && !has_stopped && count < range.size &&
               found[range.offset + count] == pool[range.in_pool + count])
            count++;
        CHECK(!has_stopped || count == 0);
        memcpy(expected + range.offset, pool + range.in_pool, count);
        end = count ? range.offset + count : end;
        has_stopped |= count < range.size;
        seen.bytes += count;
        /* Of a direct pwrite that is killed, ext4 may drop what went into holes and keep the rest. */
        bool is_direct = plan->open_flags & O_DIRECT || plan->route == GPUSHIM_ROUTE_DIRECT;
        for (size_t at = count; call->state == BEGUN && is_direct && at < range.size; at++)
            if (found[range.offset + at] == pool[range.in_pool + at] && expected[range.offset + at] != 0)
                expected[range.offset + at] = found[range.offset + at];
    }
    *(call->state == BEGUN ? &seen.killed : &seen.cancelled) += has_stopped;
    return end;
}

static void describe(const unsigned char *found, const unsigned char *expected) {
    printf("round %u: open flags %#x, route %d\n", round_number, plan->open_flags, plan->route);
    for (size_t at = 0, end, shown = 0; at < plan->size && shown < 8; at = end + 1) {
        for (end = at; end < plan->size && found[end] != expected[end];)
            end++;
        if (end > at && ++shown)
            printf("%zu to %zu: found %d, not %d\n", at, end, found[at], expected[at]);
    }
    for (struct call *call = plan->calls[0]; call < plan->calls[0] + THREADS * CALLS_EACH; call++)
        for (unsigned i = 0; i < call->range_count; i++)
            printf("call %td: way %d, state %d, memory %d, %zu to %zu, count %zu\n", call - plan->calls[0],
                   call->way, call->state, call->ranges[i].memory, call->ranges[i].offset,
                   call->ranges[i].offset + call->ranges[i].size, call->counts[i]);
}

static void check_file(int fd) {
    unsigned char *found = calloc(1, plan->size), *expected = calloc(1, plan->size);
    size_t expected_size = 0;
    /* The disk may hold something other than the page cache does. */
    OK(fsync(fd) || posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED));
    CHECK_EQ(pread(fd, found, plan->size, 0), size_of(fd));
    for (int thread = 0; thread < THREADS; thread++) {
        for (int index = 0; index < CALLS_EACH; index++) {
            size_t end = replay(&plan->calls[thread][index], expected, found);
            expected_size = end > expected_size ? end : expected_size;
        }
    }
    if (size_of(fd) != (off_t)expected_size || memcmp(found, expected, plan->size) != 0)
        describe(found, expected);
    CHECK_EQ(size_of(fd), expected_size);
    CHECK(memcmp(found, expected, plan->size) == 0);
    free(found), free(expected);
}

static unsigned setting(const char *name, unsigned otherwise) {
    return getenv(name) ? strtoul(getenv(name), NULL, 10) : otherwise;
}

static void run_rounds(const char *folder) {
    char path[32];
    unsigned first_seed = setting("TEST_SEED", 1) << 20;
    time_t end = time(NULL) + setting("TEST_SECONDS", 0);
    setenv("GPUSHIM_THREADS", "4", 1);
    plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pool = memcpy(aligned_alloc(4 * KIB, POOL), random_bytes(POOL, 1), POOL);
    for (size_t i = 0; i < POOL; i++)
        pool[i] += !pool[i];
    for (; round_number < (under_valgrind() ? 1 : SHORT_RUN) || time(NULL) < end; round_number++) {
        /* With no name, nothing is left behind in a shared folder. */
        int fd = open(folder, O_TMPFILE | O_RDWR, 0600);
        if (fd < 0)
            skip("needs a folder that takes O_TMPFILE");
        sprintf(path, "/proc/self/fd/%d", fd);
        alarm(time_limit());
        seed = first_seed + round_number;
        make_plan(fcntl(fd, F_SETFL, O_DIRECT) == 0 && fcntl(fd, F_SETFL, 0) == 0);
        pid_t child = fork();
        if (child == 0)
            carry_out_plan(path);
        end_child(child);
        check_file(fd);
        OK(close(fd));
    }
    printf("%u rounds wrote %zu MiB; %zu calls were cut short by a kill, and %zu by a cancellation\n",
           round_number, seen.bytes / MIB, seen.killed, seen.cancelled);
}

TEST(in_the_temporary_folder) {
    run_rounds(".");
}

TEST(on_tmpfs) {
    run_rounds("/dev/shm");
}
