/* A save is as safe as pwrite, whichever way it is asked for. model.c has the concurrent writers. */
#include "savers.h"
#include "support/locks.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/vfs.h>

#define SIZE (24 * MIB + 77)
#define RANGES 3
#define NEVER INT64_MAX

enum { NFS = 0x6969 };

/* What the functions below do to the file with this inode. They take the place of libc's. */
static _Atomic ino_t watched;
static _Atomic off_t written, written_back, fails_once_at = NEVER, dies_at = NEVER;
static _Atomic int flushes, flush_error, close_error, mount_kind;

static bool is_watched(int fd) {
    struct stat status;
    return watched && fstat(fd, &status) == 0 && status.st_ino == watched && S_ISREG(status.st_mode);
}

ssize_t pwritev2(int fd, const struct iovec *vector, int vectors, off_t offset, int flags) {
    if (!is_watched(fd))
        return pwritev64v2(fd, vector, vectors, offset, flags);
    /* Another writer would overtake the first. */
    if (offset == 0)
        usleep(5000);
    CHECK(offset >= written && size_of(fd) == written);
    if (offset + (off_t)vector->iov_len > dies_at)
        raise(SIGKILL);
    if (offset + (off_t)vector->iov_len > fails_once_at) {
        fails_once_at = NEVER;
        return errno = EIO, -1;
    }
    ssize_t count = pwritev64v2(fd, vector, vectors, offset, flags);
    written = count > 0 ? offset + count : written;
    return count;
}

ssize_t pwrite64(int fd, const void *memory, size_t size, off_t offset) {
    return pwritev2(fd, &(struct iovec){(void *)memory, size}, 1, offset, 0);
}

int sync_file_range(int fd, off_t offset, off_t size, unsigned flags) {
    /* A call that waits would take the failure that the flush has to report. */
    CHECK(flags == SYNC_FILE_RANGE_WRITE && offset + size <= size_of(fd));
    written_back += size;
    return syscall(SYS_sync_file_range, fd, offset, size, flags);
}

int fdatasync(int fd) {
    flushes++;
    return flush_error ? (errno = flush_error, -1) : syscall(SYS_fdatasync, fd);
}

int close(int fd) {
    /* The kernel reports a failure only once. */
    int error = close_error && is_watched(fd) ? atomic_exchange(&close_error, 0) : 0,
        result = syscall(SYS_close, fd);
    return error ? (errno = error, -1) : result;
}

int fstatfs(int fd, struct statfs *status) {
    int result = syscall(SYS_fstatfs, fd, status);
    status->f_type = mount_kind ? mount_kind : status->f_type;
    return result;
}

static unsigned char *bytes;
static char *memory;
static file_range ranges[RANGES];
static size_t counts[RANGES];

/* Three ranges that adjoin, and meet inside blocks. */
static void cut_up(void *source) {
    const size_t ends[] = {0, 5000, 20 * MIB + 9, SIZE};
    for (size_t i = 0; i < RANGES; i++)
        ranges[i] = (file_range){(char *)source + ends[i], ends[i + 1] - ends[i], ends[i]};
}

static void start(void) {
    setenv("GPUSHIM_THREADS", "4", 1);
    bytes = random_bytes(SIZE, 1);
    OK(gpushim_set_device(0) || gpushim_alloc(0, SIZE, (void **)&memory));
    OK(gpushim_copy_to_device(memory, bytes, SIZE, NULL));
    cut_up(memory);
}

static ino_t inode_of(int fd) {
    struct stat status;
    OK(fstat(fd, &status));
    return status.st_ino;
}

static struct target watch_new(const char *path, int flags) {
    unlink(path);
    struct target target = open_target(path, flags);
    watched = inode_of(target.fd);
    written = written_back = flushes = 0;
    return target;
}

/* Returns the file's size, having checked that it holds the start of the bytes. */
static size_t checked_size(const char *path) {
    unsigned char *back = malloc(SIZE + 1);
    int fd = open(path, O_RDONLY);
    ssize_t size = read(fd, back, SIZE + 1);
    CHECK(size >= 0 && size <= (ssize_t)SIZE && memcmp(back, bytes, size) == 0);
    syscall(SYS_close, fd);
    free(back);
    return size;
}

static void save_every_way(int flags) {
    start();
    void *sources[] = {memory, bytes};
    for (int source = 0; source < 2; source++) {
        cut_up(sources[source]);
        FOR_EACH_WAY (way) {
            struct target target = watch_new("new", flags);
            OK(save(way, target, ranges, RANGES, counts, 0));
            CHECK(written == SIZE && checked_size("new") == SIZE);
            close_target(target);
        }
    }
}

TEST(the_file_grows_only_by_writes_in_order) {
    save_every_way(O_WRONLY);
}

TEST(the_file_grows_only_by_writes_in_order_through_o_direct) {
    save_every_way(O_RDWR | O_DIRECT);
}

static enum way chosen_way;

static void save_and_die(void) {
    start();
    dies_at = SIZE - MIB;
    save(chosen_way, watch_new("new", O_RDWR), ranges, RANGES, counts, 0);
}

TEST(a_killed_save_leaves_a_short_file) {
    bytes = random_bytes(SIZE, 1);
    for (chosen_way = 0; chosen_way < WAYS; chosen_way++) {
        CHECK_EQ(in_child(save_and_die), 128 + SIGKILL);
        CHECK(checked_size("new") > 0 && checked_size("new") <= SIZE - MIB);
    }
}

TEST(gaps_between_ranges_take_no_space) {
    struct stat status;
    start();
    file_range apart[] = {{memory, 10 * MIB, 0}, {memory, 10 * MIB, 26 * MIB}};
    FOR_EACH_WAY (way) {
        struct target target = open_target("new", O_RDWR | O_TRUNC);
        OK(save(way, target, apart, 2, counts, 0) || fstat(target.fd, &status));
        CHECK(status.st_size == 36 * MIB && status.st_blocks * 512 < 21 * (off_t)MIB);
        close_target(target);
    }
}

static void enter_own_mounts(void) {
    if (mkdir("disk", 0700) || unshare(CLONE_NEWNS) || mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL))
        skip("needs the right to mount");
}

TEST(a_full_disk_gives_an_error_and_a_short_file) {
    enter_own_mounts();
    OK(mount("none", "disk", "tmpfs", 0, "size=18m"));
    start();
    FOR_EACH_WAY (way) {
        struct target target = open_target("disk/new", O_RDWR | O_TRUNC);
        CHECK_EQ(save(way, target, ranges, RANGES, counts, 0), ENOSPC);
        CHECK_EQ(checked_size("disk/new"), 18 * MIB);
        /* cuFile's failures have no count. */
        CHECK(way == CUFILE || way == CUFILE_BATCH_OF_ALL || counts[0] + counts[1] + counts[2] == 18 * MIB);
        close_target(target);
    }
}

/* ext4 starts writing a file that is renamed over another, unless its blocks were allocated ahead of the
 * data. */
TEST(a_checkpoint_that_replaces_another_is_whole_after_a_power_cut) {
    const unsigned long shut_down = _IOR('X', 125, uint32_t);
    need_native_execution();
    enter_own_mounts();
    if (system("PATH=$PATH:/sbin; truncate -s 128M image && mkfs.ext4 -q -b 4096 image &&"
               "mount -o loop image disk 2>/dev/null"))
        skip("needs mkfs.ext4 and a loop device");
    start();
    int folder = open("disk", O_RDONLY), old = open(scratch_file("disk/checkpoint", "old", 3), O_RDONLY);
    OK(fsync(old) || close(old));
    struct target target = open_target("disk/new", O_RDWR);
    OK(save(REQUEST, target, ranges, RANGES, counts, 0));
    close_target(target);
    OK(rename("disk/new", "disk/checkpoint"));
    /* This waits only for writes that have been started. The folder's fsync then commits the journal. */
    int renamed = open("disk/checkpoint", O_RDONLY);
    OK(syscall(SYS_sync_file_range, renamed, 0, 0, SYNC_FILE_RANGE_WAIT_BEFORE) || close(renamed));
    OK(close(creat("disk/log", 0600)) || fsync(folder));
    OK(ioctl(folder, shut_down, &(uint32_t){2 /* flush nothing */}) || close(folder));
    OK(system("umount disk && mount -o loop image disk"));
    CHECK_EQ(checked_size("disk/checkpoint"), SIZE);
    OK(umount("disk"));
}

TEST(a_failure_of_the_disk_is_not_hidden_by_a_second_attempt) {
    start();
    for (int is_direct = 0; is_direct <= 1; is_direct++) {
        FOR_EACH_WAY (way) {
            struct target target = watch_new("new", O_RDWR | (is_direct ? O_DIRECT : 0));
            fails_once_at = 22 * MIB;
            CHECK_EQ(save(way, target, ranges, RANGES, counts, 0), EIO);
            /* A batch goes on with its other entries. */
            CHECK(way == CUFILE_BATCH_OF_ALL || checked_size("new") <= 22 * MIB);
            close_target(target);
        }
    }
}

TEST(a_request_is_flushed_once_and_the_disk_starts_early) {
    start();
    struct target target = watch_new("new", O_RDWR);
    OK(save(FLUSHED_REQUEST, target, ranges, RANGES, counts, 0));
    CHECK(flushes == 1 && written_back > (off_t)SIZE / 2);

    target = watch_new("other", O_RDWR);
    OK(save(REQUEST, target, ranges, RANGES, counts, 0));
    CHECK(flushes == 0 && written_back == 0);
}

TEST(a_failed_flush_is_reported) {
    start();
    struct target target = watch_new("new", O_RDWR);
    flush_error = EIO;
    CHECK_EQ(save(FLUSHED_REQUEST, target, ranges, RANGES, counts, 0), EIO);
    CHECK_EQ(counts[0] + counts[1] + counts[2], SIZE);
    FAILS(gpushim_file_flush(target.file), GPUSHIM_ERROR_IO, "cannot flush");
}

TEST(a_failure_at_close_is_reported_and_the_handle_is_gone) {
    gpushim_file opened;
    struct target target = watch_new("new", O_RDWR);
    OK(gpushim_file_open("new", GPUSHIM_FILE_WRITE, &opened));
    close_error = EDQUOT;
    FAILS(gpushim_file_close(opened), GPUSHIM_ERROR_IO, "cannot close \"new\"");
    CHECK_EQ(gpushim_last_errno(), EDQUOT);
    close_error = EDQUOT;
    FAILS(gpushim_file_close(target.file), GPUSHIM_ERROR_IO, "cannot close descriptor");
    CHECK_EQ(gpushim_file_close(opened), GPUSHIM_ERROR_INVALID_ARGUMENT);
}

TEST(a_failure_at_close_is_reported_whichever_route_has_written) {
    start();
    for (int route = GPUSHIM_ROUTE_BUFFERED; route <= GPUSHIM_ROUTE_CUFILE; route++) {
        struct target target = open_target("new", O_RDWR);
        OK(gpushim_file_set_route(target.file, route) || save(NATIVE, target, ranges, RANGES, counts, 0));
        watched = inode_of(target.fd);
        close_error = EDQUOT;
        FAILS(gpushim_file_close(target.file), GPUSHIM_ERROR_IO, "cannot close");
        watched = 0;
    }
}

static _Atomic bool is_held;

static void wait_for_release(void *unused) {
    (void)unused;
    while (is_held)
        usleep(200);
}

TEST(a_failure_at_close_reaches_whoever_is_last_to_use_the_file) {
    gpushim_request request;
    start();
    OK(save(REQUEST_IN_STREAM, open_target("warm-up", O_RDWR), ranges, 1, counts, 0));
    for (uint32_t flags = 0; flags <= GPUSHIM_REQUEST_IN_STREAM; flags++) {
        struct target target = watch_new("ended", O_RDWR);
        close_error = EDQUOT;
        OK(gpushim_submit_write(target.file, ranges, 1, flags, NULL, &request) ||
           gpushim_request_wait(request));
        FAILS(gpushim_file_close(target.file), GPUSHIM_ERROR_IO, "cannot close");

        enum { FINISHES, IS_CANCELLED, IS_FREED };
        for (int end = FINISHES; end <= IS_FREED; end++) {
            target = watch_new("running", O_RDWR);
            close_error = EDQUOT;
            is_held = true;
            OK(DRIVER(cuLaunchHostFunc)(NULL, wait_for_release, NULL));
            OK(gpushim_submit_write(target.file, ranges, 1, flags, NULL, &request) ||
               gpushim_file_close(target.file));
            is_held = end != FINISHES;
            OK(end == IS_CANCELLED && gpushim_request_cancel(request));
            FAILS((end == IS_FREED ? gpushim_request_free : gpushim_request_wait)(request), GPUSHIM_ERROR_IO,
                  "cannot close");
            is_held = false;
            OK(DRIVER(cuCtxSynchronize)());
        }
    }
}

TEST(a_close_that_a_record_lock_puts_off_still_hears_from_the_server) {
    struct target target = watch_new("new", O_RDWR);
    set_lock(target.fd, F_WRLCK);
    mount_kind = NFS;
    flush_error = EDQUOT;
    FAILS(gpushim_file_close(target.file), GPUSHIM_ERROR_IO, "cannot close");
    CHECK(gpushim_last_errno() == EDQUOT && is_locked_by_this_process(target.fd));
}

TEST(a_watcher_hears_of_no_close_before_the_programs_own) {
    const int modes[] = {O_WRONLY, O_RDWR | O_APPEND, O_RDWR | O_DIRECT};
    char event[sizeof(struct inotify_event) + 256];
    start();
    for (int mode = 0; mode < 3; mode++) {
        int watch = inotify_init1(IN_NONBLOCK);
        CHECK(inotify_add_watch(watch, ".", IN_CLOSE_WRITE) >= 0);
        struct target target = open_target("new", modes[mode]);
        for (int route = GPUSHIM_ROUTE_AUTO; route <= GPUSHIM_ROUTE_DIRECT; route++) {
            OK(gpushim_file_set_route(target.file, route));
            FOR_EACH_WAY (way)
                OK(save(way, target, ranges, RANGES, counts, 0));
            OK(mode > 0 && gpushim_file_pread(target.file, memory, SIZE, 0, NULL, counts));
        }
        CHECK(checked_size("new") == SIZE && read(watch, event, sizeof event) < 0);
        close_target(target);
        CHECK(read(watch, event, sizeof event) > 0 && close(watch) == 0);
    }
}

TEST(opening_waits_for_another_processs_lease) {
    int ready[2], status;
    bool is_granted;
    gpushim_file file;
    OK(pipe(ready) || !scratch_file("data", "x", 1));
    pid_t holder = fork();
    if (holder == 0) {
        sigset_t request_to_give_up;
        expect_lost_memory();
        sigemptyset(&request_to_give_up), sigaddset(&request_to_give_up, SIGIO);
        sigprocmask(SIG_BLOCK, &request_to_give_up, NULL);
        is_granted = fcntl(open("data", O_RDWR), F_SETLEASE, F_WRLCK) == 0;
        if (write(ready[1], &is_granted, 1) == 1 && is_granted)
            sigwait(&request_to_give_up, &status), usleep(50 * 1000);
        _exit(0);
    }
    if (read(ready[0], &is_granted, 1) != 1 || !is_granted)
        skip("needs leases");
    OK(gpushim_file_open("data", GPUSHIM_FILE_READ, &file));
    CHECK_EQ(waitpid(holder, &status, 0), holder);
}
