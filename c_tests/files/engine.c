/* The file engine: routes, fallbacks and faults. tests/files/routes.rs covers offsets and lengths. */
#include "support/harness.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#define SIZE (20 * MIB + 123)

/* The library's pread and pwrite resolve to these, so that a test can make the kernel misbehave. */
static ssize_t (*meddle)(long call, int fd, void *memory, size_t size, off_t offset);

ssize_t pread64(int fd, void *memory, size_t size, off_t offset) {
    /* The simulator keeps device memory in a file too, which has no links. */
    struct stat status;
    bool is_ours = meddle && fstat(fd, &status) == 0 && status.st_nlink > 0;
    return is_ours ? meddle(SYS_pread64, fd, memory, size, offset)
                   : syscall(SYS_pread64, fd, memory, size, offset);
}

ssize_t pwrite64(int fd, const void *memory, size_t size, off_t offset) {
    struct stat status;
    bool is_ours = meddle && fstat(fd, &status) == 0 && status.st_nlink > 0;
    return is_ours ? meddle(SYS_pwrite64, fd, (void *)memory, size, offset)
                   : syscall(SYS_pwrite64, fd, memory, size, offset);
}

/* Large writes go by pwrite too while a test meddles. c_tests/files/saving.c covers their usual way. */
int fallocate64(int fd, int mode, off_t offset, off_t size) {
    return meddle ? (errno = EOPNOTSUPP, -1) : syscall(SYS_fallocate, fd, mode, offset, size);
}

static const char *path;
static unsigned char *bytes;
static char *memory;
static gpushim_file file;
static size_t count;

static void start(uint32_t flags) {
    bytes = random_bytes(SIZE, 1);
    path = scratch_file("data", bytes, SIZE);
    OK(gpushim_alloc(0, SIZE + MIB, (void **)&memory));
    OK(gpushim_file_open(path, flags, &file));
}

static void check_route(int route, const char *reason) {
    struct gpushim_route_info info;
    OK(gpushim_file_get_route(file, &info, sizeof info));
    CHECK_HAS(info.reason, reason);
    CHECK_EQ(info.route, route);
}

static void read_all_by(int route, const char *reason) {
    OK(gpushim_memset(memory, 0, SIZE, NULL));
    OK(gpushim_file_pread(file, memory, SIZE + MIB, 0, NULL, &count));
    CHECK(count == SIZE && device_holds(memory, bytes, SIZE));
    check_route(route, reason);
}

static void drop_from_cache(void) {
    char byte;
    int fd = open(path, O_RDONLY);
    OK(fdatasync(fd));
    OK(posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED));
    if (preadv2(fd, &(struct iovec){&byte, 1}, 1, SIZE - 1, RWF_NOWAIT) != -1 || errno != EAGAIN)
        skip("needs a file system with a disk behind it");
    close(fd);
}

static void need_direct_io(void) {
    int fd = open(path, O_RDONLY | O_DIRECT);
    if (fd < 0)
        skip("needs O_DIRECT");
    close(fd);
}

static void the_cache_decides(void) {
    check_route(GPUSHIM_ROUTE_AUTO, "nothing has been transferred");
    read_all_by(GPUSHIM_ROUTE_BUFFERED, "is in the page cache");
    drop_from_cache();
    if (gpushim_check(GPUSHIM_FEATURE_GDS, 0) == GPUSHIM_OK)
        skip("needs a machine without GPUDirect Storage");
    for (int again = 0; again < 3; again++)
        read_all_by(GPUSHIM_ROUTE_DIRECT, "is not in the page cache");
}

TEST(the_route_follows_the_page_cache_and_cufile_stays_shut) {
    start(GPUSHIM_FILE_READ);
    the_cache_decides();
    if (on_simulator())
        CHECK_EQ(cufile_calls("cuFileDriverOpen"), 0);
}

TEST(a_read_only_file_of_another_user) {
    need_simulator();
    if (geteuid() != 0)
        skip("needs root");
    start(GPUSHIM_FILE_READ);
    OK(chmod(path, 0444));
    OK(chmod(".", 0755));
    OK(seteuid(65534));
    OK(gpushim_file_open(path, GPUSHIM_FILE_READ, &file));
    read_all_by(GPUSHIM_ROUTE_BUFFERED, "is in the page cache");
    FAILS(gpushim_file_open(path, GPUSHIM_FILE_WRITE, &(gpushim_file){0}), GPUSHIM_ERROR_PERMISSION_DENIED,
          "denied");
    drop_from_cache();
    read_all_by(GPUSHIM_ROUTE_DIRECT, "is not in the page cache");
    OK(seteuid(0));
}

TEST(cufile_is_opened_once_and_leaves_no_trace) {
    gpushim_file first;
    simulate("GPUSHIM_FILE_ROUTE", " cuFile");
    start(GPUSHIM_FILE_READ);
    read_all_by(GPUSHIM_ROUTE_CUFILE, "it was asked for");
    first = file;
    OK(gpushim_file_open(path, GPUSHIM_FILE_READ, &file));
    read_all_by(GPUSHIM_ROUTE_CUFILE, "it was asked for");
    OK(gpushim_file_close(first));
    read_all_by(GPUSHIM_ROUTE_CUFILE, "it was asked for");
    OK(gpushim_file_close(file));
    CHECK(cufile_calls("cuFileDriverOpen") == 1 && cufile_live("files") == 0 && count_entries(".") == 1);
}

TEST(a_users_cufile_log_is_kept) {
    simulate("GPUSHIM_FILE_ROUTE", "cufile");
    setenv("CUFILE_LOGGING_LEVEL", "DEBUG", 1);
    start(GPUSHIM_FILE_READ);
    read_all_by(GPUSHIM_ROUTE_CUFILE, "it was asked for");
    OK(access("cufile.log", F_OK));
}

static void cufile_gives_way(const char *reason) {
    setenv("GPUSHIM_FILE_ROUTE", "cufile", 1);
    start(GPUSHIM_FILE_READ);
    need_direct_io();
    CHECK_EQ(dup2(open(path, O_RDONLY), STDIN_FILENO), STDIN_FILENO);
    read_all_by(GPUSHIM_ROUTE_DIRECT, reason);
    CHECK(lseek(STDIN_FILENO, 0, SEEK_END) == SIZE && count_entries(".") == 1);
}

TEST(cufile_fails_to_start) {
    simulate("GPUSHIM_SIM_FAIL", "cuFileDriverOpen=5001");
    cufile_gives_way("cuFileDriverOpen failed with 5001");
}

TEST(cufile_refuses_the_file) {
    setenv("GPUSHIM_SIM_WITHOUT", "gds", 1);
    if (gpushim_locate(GPUSHIM_LIBRARY_CUFILE, NULL, 0) != GPUSHIM_OK ||
        gpushim_check(GPUSHIM_FEATURE_GDS, 0) == GPUSHIM_OK)
        skip("needs cuFile without GPUDirect Storage");
    cufile_gives_way("cuFileHandleRegister failed with 50");
}

TEST(cufile_fails_halfway) {
    simulate("GPUSHIM_SIM_FAIL", "cuFileRead:3=5030");
    cufile_gives_way("cuFileRead failed with 5030");
}

TEST(cufile_is_not_installed) {
    setenv("GPUSHIM_LIBCUFILE", "/no/such/folder", 1);
    cufile_gives_way("no libcufile.so.0 there");
}

static int refusals;

static ssize_t refuse_direct_io(long call, int fd, void *memory, size_t size, off_t offset) {
    if (!(fcntl(fd, F_GETFL) & O_DIRECT))
        return syscall(call, fd, memory, size, offset);
    __atomic_add_fetch(&refusals, 1, __ATOMIC_RELAXED);
    return errno = EINVAL, -1;
}

TEST(direct_io_fails_only_at_the_first_read) {
    start(GPUSHIM_FILE_READ);
    need_direct_io();
    OK(gpushim_file_set_route(file, GPUSHIM_ROUTE_DIRECT));
    meddle = refuse_direct_io;
    read_all_by(GPUSHIM_ROUTE_BUFFERED, "the direct route failed: Invalid argument");
    refusals = 0;
    read_all_by(GPUSHIM_ROUTE_BUFFERED, "the direct route failed: Invalid argument");
    CHECK_EQ(refusals, 0);
}

TEST(direct_io_fails_at_open_and_the_size_is_a_lie) {
    char text[64] = "";
    OK(gpushim_file_open("/proc/version", GPUSHIM_FILE_READ, &file));
    OK(gpushim_file_set_route(file, GPUSHIM_ROUTE_DIRECT));
    OK(gpushim_file_read(file, text, 5, NULL, &count));
    OK(strcmp(text, "Linux"));
    check_route(GPUSHIM_ROUTE_BUFFERED, "cannot open it with O_DIRECT");
    char *large = calloc(1, 3 * MIB);
    OK(gpushim_file_pread(file, large, 3 * MIB, 0, NULL, &count));
    CHECK(count == strlen(large) && strncmp(large, "Linux", 5) == 0);
    free(large);
}

TEST(a_refused_direct_write_leaves_reads_direct) {
    start(GPUSHIM_FILE_READ | GPUSHIM_FILE_WRITE);
    need_direct_io();
    OK(gpushim_file_set_route(file, GPUSHIM_ROUTE_DIRECT));
    meddle = refuse_direct_io;
    OK(gpushim_file_pwrite(file, bytes, SIZE, 0, NULL, &count));
    meddle = NULL;
    read_all_by(GPUSHIM_ROUTE_DIRECT, "asked for");
}

static ssize_t find_no_memory(long call, int fd, void *memory, size_t size, off_t offset) {
    (void)call, (void)fd, (void)memory, (void)size, (void)offset;
    return errno = EFAULT, -1;
}

TEST(a_wild_length_is_an_error) {
    start(GPUSHIM_FILE_WRITE);
    meddle = find_no_memory;
    FAILS(gpushim_file_pwrite(file, bytes, (size_t)1 << 62, 0, NULL, &count), GPUSHIM_ERROR_INVALID_ARGUMENT,
          "neither host memory");
}

static ssize_t stutter(long call, int fd, void *memory, size_t size, off_t offset) {
    static __thread unsigned calls;
    return calls++ % 3 == 0 ? (errno = EINTR, -1)
                            : syscall(call, fd, memory, size > 70001 ? 70001 : size, offset);
}

TEST(short_and_interrupted_calls) {
    start(GPUSHIM_FILE_READ | GPUSHIM_FILE_WRITE);
    meddle = stutter;
    read_all_by(GPUSHIM_ROUTE_BUFFERED, "");
    OK(truncate(path, 0));
    OK(gpushim_file_write(file, memory, SIZE, NULL, &count));
    CHECK_EQ(count, SIZE);
    read_all_by(GPUSHIM_ROUTE_BUFFERED, "");
}

#define LIMIT (9 * MIB + 7)

static ssize_t fail_past_the_limit(long call, int fd, void *memory, size_t size, off_t offset) {
    if (offset >= (off_t)LIMIT)
        return errno = call == SYS_pread64 ? EIO : ENOSPC, -1;
    return syscall(call, fd, memory, size < LIMIT - offset ? size : LIMIT - offset, offset);
}

TEST(a_full_disk_and_a_bad_sector) {
    uint64_t position;
    start(GPUSHIM_FILE_READ | GPUSHIM_FILE_WRITE | GPUSHIM_FILE_TRUNCATE);
    OK(gpushim_copy_to_device(memory, bytes, SIZE, NULL));
    meddle = fail_past_the_limit;
    FAILS(gpushim_file_pwrite(file, bytes, SIZE, 0, NULL, &count), GPUSHIM_ERROR_IO, "No space left");
    CHECK_EQ(count, LIMIT);
    FAILS(gpushim_file_write(file, memory, SIZE, NULL, &count), GPUSHIM_ERROR_IO, "No space left");
    OK(gpushim_file_seek(file, 0, SEEK_CUR, &position));
    CHECK(count == LIMIT && position == LIMIT);

    OK(truncate(path, SIZE));
    OK(gpushim_file_seek(file, 1, SEEK_SET, NULL));
    FAILS(gpushim_file_read(file, memory, SIZE, NULL, &count), GPUSHIM_ERROR_IO, "Input/output error");
    OK(gpushim_file_seek(file, 0, SEEK_CUR, &position));
    CHECK(count == 0 && position == 1);
    OK(gpushim_file_pread(file, memory, LIMIT, 0, NULL, &count));
    CHECK(device_holds(memory, bytes, LIMIT));
}

static ssize_t shrink_first(long call, int fd, void *memory, size_t size, off_t offset) {
    OK(truncate(path, LIMIT));
    return syscall(call, fd, memory, size, offset);
}

TEST(a_file_that_shrinks_meanwhile) {
    start(GPUSHIM_FILE_READ);
    for (int route = GPUSHIM_ROUTE_BUFFERED; route <= GPUSHIM_ROUTE_DIRECT; route++) {
        meddle = NULL;
        OK(truncate(path, SIZE));
        OK(gpushim_file_set_route(file, route));
        meddle = shrink_first;
        OK(gpushim_file_pread(file, memory, SIZE, 0, NULL, &count));
        CHECK(count == LIMIT && device_holds(memory, bytes, LIMIT));
    }
}

TEST(offsets_past_4_gib) {
    const uint64_t far = ((uint64_t)5 << 30) + 1;
    uint64_t size;
    start(GPUSHIM_FILE_READ | GPUSHIM_FILE_WRITE);
    for (int route = GPUSHIM_ROUTE_BUFFERED;
         route <= (on_simulator() ? GPUSHIM_ROUTE_CUFILE : GPUSHIM_ROUTE_DIRECT); route++) {
        OK(gpushim_file_set_route(file, route));
        OK(gpushim_copy_to_device(memory, bytes + route, 5 * MIB, NULL));
        OK(gpushim_file_pwrite(file, memory, 5 * MIB, far, NULL, &count));
        OK(gpushim_file_pread(file, memory + 5 * MIB, 6 * MIB, far, NULL, &count));
        CHECK(count == 5 * MIB && device_holds(memory + 5 * MIB, bytes + route, count));
    }
    OK(gpushim_file_size(file, &size));
    CHECK_EQ(size, far + 5 * MIB);
}

TEST(transfers_follow_the_streams_earlier_work) {
    CUstream stream;
    char *pinned;
    start(GPUSHIM_FILE_READ | GPUSHIM_FILE_WRITE);
    OK(gpushim_set_device(0));
    OK(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING));
    OK(gpushim_alloc_pinned(0, SIZE, (void **)&pinned));
    OK(gpushim_memset_async(memory, 1, SIZE, stream));
    OK(gpushim_file_pread(file, memory, SIZE, 0, stream, &count));
    OK(DRIVER(cuStreamSynchronize)(stream));
    CHECK(device_holds(memory, bytes, SIZE));
    OK(gpushim_memset_async(memory, 2, SIZE, stream));
    OK(gpushim_copy_from_device_async(pinned, memory, SIZE, stream));
    OK(gpushim_file_pwrite(file, pinned, SIZE, 0, stream, &count));
    OK(gpushim_file_pread(file, bytes, SIZE, 0, NULL, &count));
    CHECK(all_bytes_are(bytes, 2, SIZE));
}

static void *read_a_slice(void *index) {
    size_t offset = (size_t)index * 2 * MIB + 11, own_count;
    OK(gpushim_file_pread(file, memory + offset, 2 * MIB, offset, NULL, &own_count));
    CHECK_EQ(own_count, 2 * MIB);
    return NULL;
}

TEST(threads_read_one_file_with_a_small_pool) {
    pthread_t threads[8];
    setenv("GPUSHIM_STAGING", "4M", 1);
    start(GPUSHIM_FILE_READ);
    for (size_t i = 0; i < 8; i++)
        OK(pthread_create(&threads[i], NULL, read_a_slice, (void *)i));
    for (size_t i = 0; i < 8; i++)
        OK(pthread_join(threads[i], NULL));
    CHECK(device_holds(memory + 11, bytes + 11, 16 * MIB));
}

TEST(files_work_when_nothing_can_be_pinned) {
    simulate("GPUSHIM_SIM_FAIL", "cuMemHostRegister=2");
    start(GPUSHIM_FILE_READ);
    read_all_by(GPUSHIM_ROUTE_BUFFERED, "");
}

static void read_to_the_host(void) {
    unsigned char *host = malloc(SIZE);
    OK(gpushim_file_open(path, GPUSHIM_FILE_READ, &file));
    OK(gpushim_file_read(file, host, SIZE, NULL, &count));
    OK(memcmp(host, bytes, SIZE));
}

static void read_and_use_the_gpu(void) {
    read_to_the_host();
    OK(gpushim_set_device(0));
}

TEST(host_reads_do_not_start_cuda_so_workers_may_be_forked) {
    bytes = random_bytes(SIZE, 1);
    path = scratch_file("data", bytes, SIZE);
    read_to_the_host();
    OK(in_child(read_and_use_the_gpu));
}

TEST(an_adopted_descriptor_stays_the_callers) {
    char text[4] = "";
    start(GPUSHIM_FILE_READ);
    need_direct_io();
    int fd = open(path, O_RDWR | O_DIRECT | O_APPEND), flags = fcntl(fd, F_GETFL);
    OK(gpushim_file_adopt(fd, &file));
    read_all_by(GPUSHIM_ROUTE_BUFFERED, "");
    OK(gpushim_file_pwrite(file, "abc", 3, 5, NULL, &count));
    CHECK(fcntl(fd, F_GETFL) == flags && lseek(fd, 0, SEEK_CUR) == 0);
    OK(close(fd) || unlink(path));
    OK(gpushim_file_pread(file, text, 3, 5, NULL, &count));
    OK(strcmp(text, "abc"));
    FAILS(gpushim_file_adopt(-1, &file), GPUSHIM_ERROR_INVALID_ARGUMENT, "cannot adopt descriptor -1");
}

TEST(bad_paths_and_arguments) {
    gpushim_file other;
    void *freed;
    int ends[2];
    start(GPUSHIM_FILE_READ);
    OK(mkfifo("fifo", 0600) || pipe(ends));
    OK(gpushim_alloc(0, 64 * MIB, &freed) || gpushim_free(freed));
    int descriptors = count_entries("/proc/self/fd");
    FAILS(gpushim_file_open("missing", GPUSHIM_FILE_READ | GPUSHIM_FILE_WRITE, &other),
          GPUSHIM_ERROR_FILE_NOT_FOUND, "\"missing\"");
    CHECK(other == 0 && access("missing", F_OK) != 0);
    FAILS(gpushim_file_open(".", GPUSHIM_FILE_READ, &other), GPUSHIM_ERROR_INVALID_ARGUMENT, "a directory");
    FAILS(gpushim_file_open("fifo", GPUSHIM_FILE_READ, &other), GPUSHIM_ERROR_INVALID_ARGUMENT, "a FIFO");
    FAILS(gpushim_file_adopt(ends[0], &other), GPUSHIM_ERROR_INVALID_ARGUMENT, "a FIFO");
    FAILS(gpushim_file_open(path, GPUSHIM_FILE_READ | GPUSHIM_FILE_TRUNCATE, &other),
          GPUSHIM_ERROR_INVALID_ARGUMENT, "for writing");
    FAILS(gpushim_file_open(path, 64, &other), GPUSHIM_ERROR_INVALID_ARGUMENT, "`flags`");
    FAILS(gpushim_file_open(NULL, GPUSHIM_FILE_READ, &other), GPUSHIM_ERROR_INVALID_ARGUMENT,
          "`path` is NULL");
    CHECK_EQ(count_entries("/proc/self/fd"), descriptors);
    FAILS(gpushim_file_pwrite(file, memory, 8, 0, NULL, &count), GPUSHIM_ERROR_INVALID_STATE,
          "not open for writing");
    FAILS(gpushim_file_pread(file, NULL, 8, 0, NULL, &count), GPUSHIM_ERROR_INVALID_ARGUMENT,
          "buffer is NULL");
    FAILS(gpushim_file_pread(file, freed, 8, 0, NULL, &count), GPUSHIM_ERROR_INVALID_ARGUMENT,
          "nor live device memory");
    FAILS(gpushim_file_pread(file, memory, 8, 0, NULL, NULL), GPUSHIM_ERROR_INVALID_ARGUMENT,
          "`count` is NULL");
    FAILS(gpushim_file_pread(file, memory, SIZE + MIB + 1, 0, NULL, &count), GPUSHIM_ERROR_OUT_OF_RANGE,
          "room for");
    FAILS(gpushim_file_pread(file, memory, 8, INT64_MAX, NULL, &count), GPUSHIM_ERROR_OUT_OF_RANGE,
          "largest offset");
    FAILS(gpushim_file_set_route(file, 9), GPUSHIM_ERROR_INVALID_ARGUMENT, "GPUSHIM_ROUTE_");
    read_all_by(GPUSHIM_ROUTE_BUFFERED, "");
    OK(gpushim_file_close(file));
    FAILS(gpushim_file_close(file), GPUSHIM_ERROR_INVALID_ARGUMENT, "has been released");
    FAILS(gpushim_file_read(file, memory, 8, NULL, &count), GPUSHIM_ERROR_INVALID_ARGUMENT,
          "has been released");
}

TEST(short_reads_by_many_threads_are_whole_and_stop_at_the_end) {
    setenv("GPUSHIM_THREADS", "12", 1);
    start(GPUSHIM_FILE_READ);
    for (size_t at = 0, size = 2 * MIB + 1; at < SIZE; at += count, size = 4 * MIB) {
        OK(gpushim_file_pread(file, memory + at, SIZE + MIB - at < size ? SIZE + MIB - at : size, at, NULL,
                              &count));
        CHECK_EQ(count, SIZE - at < size ? SIZE - at : size);
    }
    CHECK(device_holds(memory, bytes, SIZE));
}
