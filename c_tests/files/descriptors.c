/* The host's descriptors, flags and locks stay as they were, and nothing that it does to them misdirects us.
 */
#include "support/harness.h"
#include "support/locks.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#define SIZE (9 * MIB)
#define READ_WRITE (GPUSHIM_FILE_READ | GPUSHIM_FILE_WRITE)

static unsigned char *bytes, *back;
static gpushim_file file;
static size_t count;
static bool is_old_kernel, is_sandboxed;

/* Takes the place of libc's, so that a test can have a sandbox that forbids it. */
int statx(int fd, const char *path, int flags, unsigned wanted, struct statx *status) {
    return is_sandboxed && flags & AT_STATX_DONT_SYNC ? (errno = EPERM, -1)
                                                      : syscall(SYS_statx, fd, path, flags, wanted, status);
}

static void ignore_message(int level, const char *message, void *user_data) {
    (void)level, (void)message, (void)user_data;
}

/* Takes the place of libc's, so that a test can have a kernel from before RWF_NOAPPEND. */
ssize_t pwritev2(int fd, const struct iovec *vectors, int vector_count, off_t offset, int flags) {
    if (is_old_kernel && flags)
        return errno = EOPNOTSUPP, -1;
    return pwritev64v2(fd, vectors, vector_count, offset, flags);
}

static int open_data(int flags) {
    scratch_file("data", bytes = random_bytes(SIZE, 1), SIZE);
    back = malloc(SIZE);
    int fd = open("data", flags);
    if (fd < 0 && errno == EINVAL)
        skip("needs O_DIRECT");
    CHECK(fd >= 0);
    return fd;
}

static int descriptors(void) {
    return count_entries("/proc/self/fd");
}

static off_t size_of(const char *name) {
    struct stat status;
    OK(stat(name, &status));
    return status.st_size;
}

static void check_contents(void) {
    OK(gpushim_file_pread(file, back + 1, SIZE - 1, 1, NULL, &count));
    CHECK(count == SIZE - 1 && memcmp(back + 1, bytes + 1, count) == 0 && size_of("data") == SIZE);
}

/* Writes bytes that are not yet in the file, at an offset and with a length that are not aligned. */
static void write_and_read_by_each_route(void) {
    for (int route = GPUSHIM_ROUTE_BUFFERED; route <= GPUSHIM_ROUTE_DIRECT; route++) {
        OK(gpushim_file_set_route(file, route));
        memmove(bytes + 3, bytes + 4, 3 * 4096);
        OK(gpushim_file_pwrite(file, bytes + 3, 3 * 4096, 3, NULL, &count));
        check_contents();
    }
}

static void forbid_opening_again(int fd) {
    OK(fchmod(fd, 0) || chmod(".", 0755));
    if (geteuid() == 0)
        OK(seteuid(65534));
}

TEST(no_descriptor_of_ours_is_a_standard_one) {
    void *memory;
    int saved = dup(STDERR_FILENO), dmabuf, failures = 0;
    close(open_data(O_RDONLY));
    setenv("GPUSHIM_LOG", "debug", 1);
    close(STDIN_FILENO);
    close(STDERR_FILENO);
    failures += gpushim_alloc(0, SIZE, &memory) || gpushim_file_open("data", READ_WRITE, &file);
    failures += gpushim_export_dmabuf(memory, SIZE, 0, &dmabuf, &(uint64_t){0}) == 0 && dmabuf <= 2;
    for (int route = GPUSHIM_ROUTE_BUFFERED; route <= GPUSHIM_ROUTE_DIRECT; route++) {
        failures +=
            gpushim_file_set_route(file, route) || gpushim_file_pread(file, memory, SIZE, 0, NULL, &count);
        failures += gpushim_file_pwrite(file, memory, SIZE, 0, NULL, &count) != 0;
    }
    bool are_vacant = fcntl(STDIN_FILENO, F_GETFD) < 0 && fcntl(STDERR_FILENO, F_GETFD) < 0;
    gpushim_log_last_error();
    dup2(saved, STDERR_FILENO);
    CHECK(failures == 0 && are_vacant);
    OK(gpushim_set_log_callback(ignore_message, GPUSHIM_LOG_ERROR, NULL));
    check_contents();
}

TEST(a_message_to_a_broken_pipe_raises_no_signal) {
    int ends[2], saved = dup(STDERR_FILENO);
    sigset_t pending;
    setenv("GPUSHIM_LOG", "info", 1);
    signal(SIGPIPE, SIG_DFL);
    OK(pipe(ends) || close(ends[0]));
    dup2(ends[1], STDERR_FILENO);
    gpushim_status status = gpushim_device_count(NULL);
    dup2(saved, STDERR_FILENO);
    OK(sigpending(&pending));
    CHECK(status == GPUSHIM_ERROR_INVALID_ARGUMENT && !sigismember(&pending, SIGPIPE));
}

TEST(o_append_set_after_adoption) {
    int fd = open_data(O_RDWR);
    OK(gpushim_file_adopt(fd, &file) || fcntl(fd, F_SETFL, O_APPEND));
    write_and_read_by_each_route();
    CHECK(fcntl(fd, F_GETFL) & O_APPEND && lseek(fd, 0, SEEK_CUR) == 0);
}

TEST(o_append_on_a_file_that_cannot_be_opened_again) {
    int fd = open_data(O_RDWR | O_APPEND);
    forbid_opening_again(fd);
    OK(gpushim_file_adopt(fd, &file));
    for (int is_old = 0; is_old <= 1; is_old++) {
        is_old_kernel = is_old;
        bytes[5]++;
        if (gpushim_file_pwrite(file, bytes + 5, 1, 5, NULL, &count) != GPUSHIM_OK) {
            CHECK_HAS(gpushim_last_error(), "O_APPEND");
            bytes[5]--;
        }
        CHECK(!is_old || count == 0);
        check_contents();
    }
    OK(fcntl(fd, F_SETFL, 0));
    write_and_read_by_each_route();
}

TEST(o_direct_set_after_adoption) {
    close(open_data(O_RDONLY | O_DIRECT));
    int fd = open("data", O_RDWR);
    OK(gpushim_file_adopt(fd, &file) || fcntl(fd, F_SETFL, O_DIRECT));
    write_and_read_by_each_route();
}

TEST(a_direct_descriptor_is_all_the_permission_needed) {
    void *memory;
    int fd = open_data(O_RDWR | O_DIRECT);
    OK(gpushim_alloc(0, SIZE, &memory));
    forbid_opening_again(fd);
    OK(gpushim_file_adopt(fd, &file));
    for (size_t offset = 0; offset < 9000; offset += 4095) {
        OK(gpushim_file_pread(file, memory, SIZE, offset, NULL, &count));
        CHECK(count == SIZE - offset && device_holds(memory, bytes + offset, count));
        OK(gpushim_file_pread(file, back, 10, offset, NULL, &count) || memcmp(back, bytes + offset, 10));
    }
    memset(bytes + 4096, 7, 8192);
    OK(gpushim_file_pwrite(file, bytes + 4096, 8192, 4096, NULL, &count));
    /* Some file systems take such a write through the page cache by themselves. */
    if (gpushim_file_pwrite(file, bytes + 1, 1, 1, NULL, &count) != GPUSHIM_OK)
        CHECK_HAS(gpushim_last_error(), "not aligned to blocks needs the page cache");
    check_contents();
}

static void use_and_close(void) {
    write_and_read_by_each_route();
    OK(gpushim_file_close(file));
}

static void a_record_lock_is_kept(int flags) {
    int fd = open_data(flags), before = descriptors();
    set_lock(fd, F_WRLCK);
    for (int round = 0; round < 5; round++) {
        OK(gpushim_file_adopt(fd, &file));
        use_and_close();
        OK(gpushim_file_open("data", READ_WRITE, &file));
        use_and_close();
    }
    CHECK(is_locked_by_this_process(fd));
    /* One waits for each way in which the file was opened, however often that was. */
    CHECK(descriptors() <= before + 3);
    set_lock(fd, F_UNLCK);
    for (int round = 0; round < 2; round++)
        OK(gpushim_file_open("/proc/version", GPUSHIM_FILE_READ, &file) || gpushim_file_close(file));
    CHECK_EQ(descriptors(), before);
}

TEST(a_record_lock_is_kept_on_a_plain_descriptor) {
    a_record_lock_is_kept(O_RDWR);
}

TEST(a_record_lock_is_kept_on_a_direct_descriptor) {
    a_record_lock_is_kept(O_RDWR | O_DIRECT);
}

TEST(a_waiting_descriptor_gives_no_right_that_open_would_refuse) {
    int fd = open_data(O_RDWR);
    set_lock(fd, F_WRLCK);
    OK(gpushim_file_open("data", READ_WRITE, &file) || gpushim_file_close(file));
    OK(gpushim_file_open("data", READ_WRITE | GPUSHIM_FILE_TRUNCATE, &file) || gpushim_file_close(file));
    CHECK_EQ(size_of("data"), 0);
    forbid_opening_again(fd);
    FAILS(gpushim_file_open("data", READ_WRITE, &file), GPUSHIM_ERROR_PERMISSION_DENIED, "denied");
}

TEST(another_owners_lock_neither_keeps_our_descriptor_nor_hides_the_hosts_lock) {
    int fd = open_data(O_RDWR), other = open("data", O_RDWR), before = descriptors();
    OK(fcntl(other, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK}));
    OK(gpushim_file_open("data", GPUSHIM_FILE_READ, &file) || gpushim_file_close(file));
    CHECK_EQ(descriptors(), before);
    set_lock(fd, F_RDLCK);
    OK(gpushim_file_open("data", GPUSHIM_FILE_READ, &file) || gpushim_file_close(file));
    OK(fcntl(other, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK}));
    CHECK(is_locked_by_this_process(fd));
}

TEST(a_lease_is_not_broken) {
    int fd = open_data(O_RDWR);
    if (fcntl(fd, F_SETLEASE, F_WRLCK) != 0)
        skip("needs leases");
    OK(gpushim_file_adopt(fd, &file));
    use_and_close();
    CHECK_EQ(fcntl(fd, F_GETLEASE), F_WRLCK);
}

TEST(a_descriptor_of_ours_that_the_host_closes_and_reuses) {
    int ours = open_data(O_RDONLY);
    OK(close(ours) || gpushim_file_open("data", READ_WRITE, &file));
    /* The new file may well get the old one's inode number too. */
    OK(close(ours) || unlink("data"));
    CHECK_EQ(open("other", O_RDWR | O_CREAT, 0600), ours);
    FAILS(gpushim_file_pwrite(file, bytes, 8, 0, NULL, &count), GPUSHIM_ERROR_INVALID_STATE, "has closed");
    FAILS(gpushim_file_pread(file, back, 8, 0, NULL, &count), GPUSHIM_ERROR_INVALID_STATE, "has closed");
    OK(gpushim_file_close(file));
    CHECK(size_of("other") == 0 && fcntl(ours, F_GETFD) >= 0);
}

TEST(a_file_holds_a_second_descriptor_only_for_writes_in_the_other_mode) {
    int fd = open_data(O_RDWR | O_DIRECT), before = descriptors();
    for (int is_adopted = 0; is_adopted <= 1; is_adopted++) {
        OK(is_adopted ? gpushim_file_adopt(fd, &file) : gpushim_file_open("data", READ_WRITE, &file));
        OK(gpushim_file_pwrite(file, bytes, 8 * KIB, 0, NULL, &count));
        for (int route = GPUSHIM_ROUTE_BUFFERED; route <= GPUSHIM_ROUTE_DIRECT; route++) {
            OK(gpushim_file_set_route(file, route));
            check_contents();
        }
        CHECK_EQ(descriptors(), before + 1);
        write_and_read_by_each_route();
        write_and_read_by_each_route();
        CHECK_EQ(descriptors(), before + 2);
        OK(gpushim_file_close(file));
        CHECK_EQ(descriptors(), before);
    }
}

TEST(the_hosts_descriptor_of_the_same_file_under_our_number_is_not_closed) {
    int fd = open_data(O_RDWR), ours = dup(fd);
    for (int is_waiting = 0; is_waiting <= 1; is_waiting++) {
        OK(close(ours));
        set_lock(fd, is_waiting ? F_WRLCK : F_UNLCK);
        OK(gpushim_file_open("data", READ_WRITE, &file) || (is_waiting && gpushim_file_close(file)));
        OK(close(ours));
        CHECK_EQ(open("data", O_RDWR | O_CLOEXEC), ours);
        OK((is_waiting && gpushim_file_open("/proc/version", GPUSHIM_FILE_READ, &file)) ||
           gpushim_file_close(file));
        CHECK(fcntl(ours, F_GETFD) >= 0);
    }
}

TEST(a_reused_descriptor_is_noticed_in_a_sandbox_without_statx) {
    is_sandboxed = true;
    int ours = open_data(O_RDONLY);
    OK(close(ours) || gpushim_file_open("data", READ_WRITE, &file));
    check_contents();
    CHECK_EQ(dup2(open("other", O_RDWR | O_CREAT, 0600), ours), ours);
    FAILS(gpushim_file_pwrite(file, bytes, 8, 0, NULL, &count), GPUSHIM_ERROR_INVALID_STATE, "has closed");
}

TEST(nothing_is_logged_into_an_adopted_file_that_has_the_number_of_standard_error) {
    int saved = dup(STDERR_FILENO);
    setenv("GPUSHIM_LOG", "debug", 1);
    dup2(open_data(O_RDWR), STDERR_FILENO);
    gpushim_status status = gpushim_file_adopt(STDERR_FILENO, &file);
    gpushim_device_count(NULL);
    dup2(saved, STDERR_FILENO);
    OK(status || gpushim_set_log_callback(ignore_message, GPUSHIM_LOG_ERROR, NULL));
    check_contents();
}

TEST(a_direct_read_into_read_only_memory_is_an_error) {
    need_real_kernel();
    need_native_execution();
    char *read_only = mmap(NULL, MIB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    OK(gpushim_file_adopt(open_data(O_RDONLY | O_DIRECT), &file) ||
       gpushim_file_set_route(file, GPUSHIM_ROUTE_DIRECT));
    FAILS(gpushim_file_pread(file, read_only + 1, 9000, 0, NULL, &count), GPUSHIM_ERROR_INVALID_ARGUMENT,
          "neither host memory");
}
