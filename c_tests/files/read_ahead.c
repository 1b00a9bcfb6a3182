/* Short reads that follow one another fetch the start of the next, which must never show in their results. */
#include "support/harness.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#define STEP (2 * MIB)
#define STEPS 8
#define SIZE (STEPS * STEP)
#define PIECE (32 * KIB)
/* The most that a read fetches. How much it does depends on its threads' timing. */
#define WINDOW (STEP / 4)

static unsigned char *bytes;
static char *memory;
static gpushim_file file;
static int writer;
static size_t count;
static bool is_uncached, refuses_threads;
static _Atomic size_t read_of_step[STEPS + 1];
static _Atomic bool was_fetched[(SIZE + STEP) / PIECE];
static _Atomic off_t bad_offset = -1, shrunk_size;
static _Atomic int bad_reads, calls_until_fault;
static const char *failed_call;

/* The library's calls resolve to these three. The simulator's own file has no links. */
ssize_t pread64(int fd, void *destination, size_t size, off_t offset) {
    struct stat status;
    if (fstat(fd, &status) == 0 && status.st_nlink > 0 && status.st_size >= (off_t)STEP) {
        if (offset == bad_offset) {
            bad_reads++;
            return errno = EIO, -1;
        }
        if (shrunk_size)
            OK(ftruncate(writer, shrunk_size));
        read_of_step[offset / STEP] += size;
    }
    return syscall(SYS_pread64, fd, destination, size, offset);
}

/* It does without the flag, which the file system under the test may not take. */
ssize_t preadv2(int fd, const struct iovec *vectors, int vector_count, off_t offset, int flags) {
    CHECK(vector_count == 1 && flags == RWF_NOWAIT);
    if (is_uncached)
        return errno = EAGAIN, -1;
    ssize_t done = pread64(fd, vectors->iov_base, vectors->iov_len, offset);
    was_fetched[offset / PIECE] = done == PIECE;
    return done;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                   void *argument) {
    __typeof__(&pthread_create) create = dlsym(RTLD_NEXT, "pthread_create");
    return refuses_threads ? EAGAIN : create(thread, attributes, body, argument);
}

int gpushim_sim_hook(const char *function) {
    if (calls_until_fault == 0 || --calls_until_fault > 0)
        return 0;
    failed_call = function;
    return CUDA_ERROR_UNKNOWN;
}

static void start(void) {
    setenv("GPUSHIM_THREADS", "12", 1);
    writer = open(scratch_file("data", bytes = random_bytes(SIZE, 1), SIZE), O_RDWR);
    OK(gpushim_alloc(0, 2 * STEP, (void **)&memory) || gpushim_file_open("data", GPUSHIM_FILE_READ, &file));
}

/* Reads one step, checks it, and returns how much of the next one's start that has fetched. */
static size_t read_step(size_t step) {
    size_t fetched = 0;
    memset(read_of_step, 0, sizeof read_of_step);
    memset(was_fetched, 0, sizeof was_fetched);
    OK(gpushim_file_pread(file, memory, STEP, step * STEP, NULL, &count));
    CHECK(count == STEP && device_holds(memory, bytes + step * STEP, STEP));
    while (was_fetched[((step + 1) * STEP + fetched) / PIECE])
        fetched += PIECE;
    return fetched;
}

static void read_plainly(size_t step) {
    read_step(step);
    CHECK(read_of_step[step] == STEP && read_of_step[step + 1] == 0);
}

/* Leaves the start of step 2 in the ring, and returns its length. */
static size_t get_ahead(void) {
    size_t fetched = 0;
    for (int attempt = 0; attempt < 100 && fetched == 0; attempt++) {
        read_plainly(0);
        fetched = read_step(1);
    }
    CHECK(fetched > 0);
    return fetched;
}

TEST(from_the_second_read_on_each_fetches_the_start_of_the_next) {
    start();
    get_ahead();
    for (size_t step = 2; step < STEPS; step++) {
        read_step(step);
        CHECK(read_of_step[step] == STEP && read_of_step[step + 1] > 0 && read_of_step[step + 1] <= WINDOW);
    }
}

TEST(a_thread_that_gets_no_help_fetches_only_about_half) {
    start();
    refuses_threads = true;
    read_plainly(0);
    for (size_t step = 1; step < 4; step++)
        CHECK(read_step(step) == WINDOW / 2 + PIECE && read_of_step[step + 1] == WINDOW / 2 + PIECE);
}

TEST(reads_that_jump_fetch_nothing) {
    start();
    get_ahead();
    for (size_t step = 3; step < STEPS; step += 2)
        read_plainly(step);
    read_plainly(2);
}

TEST(no_read_waits_for_a_disk_to_fetch_ahead) {
    is_uncached = true;
    start();
    for (size_t step = 0; step < 3; step++)
        read_plainly(step);
}

/* A store to a page that is dirty already changes no timestamp. */
TEST(a_change_between_two_reads_is_seen_and_ends_the_fetching) {
    start();
    unsigned char *mapped = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, writer, 0);
    memcpy(mapped, bytes, SIZE);
    for (int i = 0; i < 4; i++) {
        size_t held = get_ahead(), place = (size_t[]){0, held / 2, held - 1, held}[i];
        mapped[2 * STEP + place] = ++bytes[2 * STEP + place];
        read_step(2);
        CHECK_EQ(read_of_step[2], place < held ? 2 * STEP : STEP);
        for (size_t step = 3; step < 6 && place < held; step++)
            read_plainly(step);
    }
}

TEST(a_file_that_shrinks_meanwhile_gives_only_what_it_still_has) {
    start();
    get_ahead();
    shrunk_size = 2 * STEP + 5;
    OK(gpushim_file_pread(file, memory, STEP, 2 * STEP, NULL, &count));
    CHECK(count == 5 && device_holds(memory, bytes + 2 * STEP, 5));
}

TEST(what_another_transfer_has_left_in_the_ring_is_never_sent) {
    start();
    get_ahead();
    OK(gpushim_copy_from_device(bytes + STEP, memory, STEP, NULL));
    read_plainly(2);

    get_ahead();
    OK(gpushim_file_open(scratch_file("other", bytes = random_bytes(SIZE, 2), SIZE), GPUSHIM_FILE_READ,
                         &file));
    read_plainly(2);
}

TEST(a_bad_sector_fails_only_the_read_that_needs_it) {
    start();
    read_plainly(0);
    bad_offset = 2 * STEP;
    read_step(1);
    FAILS(gpushim_file_pread(file, memory, STEP, 2 * STEP, NULL, &count), GPUSHIM_ERROR_IO,
          "Input/output error");

    for (size_t place = 0; place < STEP; place += MIB) {
        bad_offset = -1;
        get_ahead();
        bad_offset = 2 * STEP + place;
        bad_reads = 0;
        FAILS(gpushim_file_pread(file, memory, STEP, 2 * STEP, NULL, &count), GPUSHIM_ERROR_IO,
              "Input/output error");
        CHECK(place == 0 || bad_reads == 1);
    }
}

TEST(a_fault_in_any_driver_call_gives_the_right_bytes_or_an_error) {
    need_simulator();
    need_native_execution();
    start();
    for (int call = 1; call == 1 || failed_call; call++) {
        get_ahead();
        bytes[2 * STEP] += call % 2;
        CHECK_EQ(pwrite(writer, bytes + 2 * STEP, 1, 2 * STEP), 1);
        failed_call = NULL;
        calls_until_fault = call;
        gpushim_status status = gpushim_file_pread(file, memory, STEP, 2 * STEP, NULL, &count);
        calls_until_fault = 0;
        CHECK(status != GPUSHIM_OK || (count == STEP && device_holds(memory, bytes + 2 * STEP, STEP)));
        CHECK(status != GPUSHIM_OK || !failed_call || !strstr(failed_call, "cuMemcpy"));
        read_step(3);
    }
}

TEST(a_request_counts_only_bytes_that_are_final_so_it_takes_no_part) {
    gpushim_request request;
    start();
    get_ahead();
    OK(gpushim_submit_read(file, &(struct gpushim_file_range){memory, STEP, 2 * STEP}, 1, 0, NULL, &request));
    OK(gpushim_request_wait(request) || gpushim_request_free(request));
    CHECK(device_holds(memory, bytes + 2 * STEP, STEP) && read_of_step[3] == 0);
}

TEST(seeded_reads_and_writes_agree_with_a_copy_in_memory) {
    unsigned seed = 1;
    need_native_execution();
    start();
    for (size_t turn = 0, at = 0; turn < 150; turn++, at += count) {
        size_t size = STEP + rand_r(&seed) % 65 * PIECE;
        if (at + size > SIZE)
            at = rand_r(&seed) % 5000;
        if (rand_r(&seed) % 4 == 0) {
            size_t changed = at + rand_r(&seed) % (2 * PIECE);
            bytes[changed]++;
            CHECK_EQ(pwrite(writer, bytes + changed, 1, changed), 1);
        }
        OK(gpushim_file_pread(file, memory, size, at, NULL, &count));
        CHECK(count == size && device_holds(memory, bytes + at, size));
    }
}
