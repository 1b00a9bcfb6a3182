/* Large writes to new parts of a file, and flushing. */
#include "support/harness.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/vfs.h>

#define SIZE (24 * MIB + 77)
#define START 1000

static _Atomic size_t mapped_bytes, flushes;
static void (*mishap)(void);
static int stores_until_mishap, store_error, flush_error;

/* These take the place of libc's. */
ssize_t process_vm_readv(pid_t process, const struct iovec *to, unsigned long to_count,
                         const struct iovec *from, unsigned long from_count, unsigned long flags) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    /* The library also checks pointers this way, a byte at a time. */
    if (from->iov_len == 1)
        return syscall(SYS_process_vm_readv, process, to, to_count, from, from_count, flags);
    OK(pthread_mutex_lock(&turn));
    if (--stores_until_mishap == 0)
        mishap();
    OK(pthread_mutex_unlock(&turn));
    if (store_error)
        return errno = store_error, -1;
    ssize_t count = syscall(SYS_process_vm_readv, process, to, to_count, from, from_count, flags);
    mapped_bytes += count > 0 ? count : 0;
    return count;
}

int fdatasync(int fd) {
    flushes++;
    return flush_error ? (errno = flush_error, -1) : syscall(SYS_fdatasync, fd);
}

static unsigned char *bytes;
static char *memory;
static gpushim_file file;
static size_t count;

static void start(const char *path) {
    struct statfs storage;
    setenv("GPUSHIM_THREADS", "3", 1);
    bytes = random_bytes(SIZE, 1);
    OK(gpushim_alloc(0, SIZE, (void **)&memory) || gpushim_copy_to_device(memory, bytes, SIZE, NULL));
    OK(gpushim_file_open(path, GPUSHIM_FILE_WRITE | GPUSHIM_FILE_CREATE, &file) || statfs(path, &storage));
    long kind = storage.f_type;
    if (kind != 0xef53 && kind != 0x58465342 && kind != 0x01021994 && kind != 0x794c7630)
        skip("needs ext4, XFS, tmpfs or an overlay");
}

/* The file is as long as the write reaches, and has its bytes `from` to `to`. */
static void check_file(const char *path, size_t from, size_t to) {
    unsigned char *back = malloc(SIZE + 1);
    int fd = open(path, O_RDONLY);
    ssize_t found = pread(fd, back, SIZE + 1, START);
    CHECK(to < SIZE ? found >= (ssize_t)to : found == SIZE);
    CHECK(memcmp(back + from, bytes + from, to - from) == 0 && close(fd) == 0);
    free(back);
}

TEST(threads_fill_a_new_file_side_by_side_and_an_old_one_is_not_read) {
    start("new");
    OK(gpushim_file_pwrite(file, "header", 6, 0, NULL, &count));
    OK(gpushim_file_pwrite(file, memory, SIZE, START, NULL, &count));
    CHECK_EQ(mapped_bytes, SIZE);
    check_file("new", 0, SIZE);
    char head[7] = {[6] = 1};
    CHECK(pread(open("new", O_RDONLY), head, 7, 0) == 7 && memcmp(head, "header", 7) == 0);

    OK(gpushim_file_pwrite(file, memory, SIZE, START, NULL, &count));
    CHECK_EQ(mapped_bytes, SIZE);
    OK(truncate("new", 0) || gpushim_file_pwrite(file, bytes, SIZE, START, NULL, &count));
    CHECK_EQ(mapped_bytes, 2 * SIZE);
    check_file("new", 0, SIZE);
}

TEST(a_sandbox_that_forbids_it_gets_ordinary_writes) {
    start("new");
    store_error = EPERM;
    OK(gpushim_file_pwrite(file, memory, SIZE, START, NULL, &count));
    check_file("new", 0, SIZE);
}

static void empty_the_file(void) {
    OK(truncate("new", 0));
}

TEST(a_file_that_is_truncated_meanwhile_raises_no_signal) {
    start("new");
    mishap = empty_the_file, stores_until_mishap = 4;
    OK(gpushim_file_pwrite(file, memory, SIZE, START, NULL, &count));
    CHECK(count == SIZE && mapped_bytes < SIZE);
    check_file("new", SIZE - 4 * MIB, SIZE);
}

static void mount_small_disk(const char *options) {
    if (mkdir("disk", 0700) || unshare(CLONE_NEWNS) ||
        mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) || mount("none", "disk", "tmpfs", 0, options))
        skip("needs the right to mount");
}

static void save_to_a_full_disk(void) {
    FAILS(gpushim_file_pwrite(file, memory, SIZE, START, NULL, &count), GPUSHIM_ERROR_IO, "No space left");
    CHECK(gpushim_last_errno() == ENOSPC && count < SIZE);
    check_file("disk/new", 0, count);
}

TEST(a_full_disk_gives_an_error) {
    mount_small_disk("size=18m");
    start("disk/new");
    save_to_a_full_disk();
    CHECK(count >= 8 * MIB);
}

/* Takes back the blocks that were allocated, as a file system that copies on write may. */
static void steal_the_space(void) {
    OK(fallocate(open("disk/new", O_WRONLY), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 12 * MIB, SIZE));
    OK(fallocate(creat("disk/other", 0600), 0, 0, 14 * MIB));
}

TEST(a_disk_that_fills_under_the_mapping_gives_an_error) {
    mount_small_disk("size=32m");
    start("disk/new");
    mishap = steal_the_space, stores_until_mishap = 1;
    save_to_a_full_disk();
    CHECK(mapped_bytes > 0);
}

TEST(a_request_is_flushed_once_and_goes_past_the_page_cache) {
    struct gpushim_route_info info;
    struct gpushim_range_result results[2];
    gpushim_request request;
    start("new");
    struct gpushim_file_range ranges[] = {{memory + 9, SIZE - 9, START + 9}, {bytes, 9, START}};
    OK(gpushim_submit_write(file, ranges, 2, GPUSHIM_REQUEST_FLUSH, NULL, &request) ||
       gpushim_request_wait(request));
    OK(gpushim_file_get_route(file, &info, sizeof info));
    CHECK_HAS(info.reason, "is to be flushed");
    CHECK_EQ(flushes, 1);
    check_file("new", 0, SIZE);

    flush_error = EIO;
    FAILS(gpushim_file_flush(file), GPUSHIM_ERROR_IO, "cannot flush \"new\"");
    OK(gpushim_submit_write(file, ranges, 2, GPUSHIM_REQUEST_FLUSH, NULL, &request));
    FAILS(gpushim_request_wait(request), GPUSHIM_ERROR_IO, "cannot flush \"new\"");
    OK(gpushim_request_get_results(request, results, 2));
    CHECK(results[0].state == GPUSHIM_STATE_DONE && results[1].state == GPUSHIM_STATE_DONE);
}
