/* Storage other than a local disk that the user owns. */
#include "support/harness.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/vfs.h>

#define SIZE (12 * MIB + 5)

enum { FUSE = 0x65735546, NFS = 0x6969, OTHER_USER = 4321 };

static long mount_kind;
static ino_t upload;
static int upload_fd = -1;
static off_t uploaded;

/* These take the place of libc's, so that the scratch folder can pass for another kind of mount. */
int fstatfs(int fd, struct statfs *status) {
    int result = syscall(SYS_fstatfs, fd, status);
    status->f_type = mount_kind ? mount_kind : status->f_type;
    return result;
}

/* An upload takes its bytes in order and through one descriptor. Its first write is slow, so others overtake
 * it. */
ssize_t pwritev2(int fd, const struct iovec *vectors, int vector_count, off_t offset, int flags) {
    struct stat status;
    if (fstat(fd, &status) != 0 || status.st_ino != upload)
        return pwritev64v2(fd, vectors, vector_count, offset, flags);
    if (offset == 0)
        usleep(20 * 1000), upload_fd = fd;
    CHECK(offset == uploaded && fd == upload_fd);
    ssize_t written = pwritev64v2(fd, vectors, vector_count, offset, flags);
    uploaded += written > 0 ? written : 0;
    return written;
}

ssize_t pwrite64(int fd, const void *memory, size_t size, off_t offset) {
    return pwritev2(fd, &(struct iovec){(void *)memory, size}, 1, offset, 0);
}

static unsigned char *bytes;
static void *memory;
static gpushim_file file;
static size_t count;

static void prepare(void) {
    setenv("GPUSHIM_THREADS", "4", 1);
    scratch_file("data", bytes = random_bytes(SIZE, 1), SIZE);
}

static void check_route(int route, const char *reason) {
    struct gpushim_route_info info;
    OK(gpushim_file_get_route(file, &info, sizeof info));
    CHECK_HAS(info.reason, reason);
    CHECK_EQ(info.route, route);
}

static bool is_cached(int fd, off_t offset) {
    unsigned char state;
    void *page = mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, offset);
    OK(mincore(page, 1, &state) || munmap(page, 1));
    return state & 1;
}

static int open_uncached(int flags) {
    int fd = open("data", flags);
    if (fd < 0 || fdatasync(fd) || posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED) || is_cached(fd, 0))
        skip("needs a file system with a disk behind it");
    return fd;
}

TEST(an_object_store_gets_its_writes_in_order) {
    void *pinned;
    struct stat status;
    prepare();
    OK(gpushim_alloc(0, SIZE, &memory) || gpushim_copy_to_device(memory, bytes, SIZE, NULL));
    OK(gpushim_alloc_pinned(0, SIZE, &pinned));
    const void *sources[] = {memory, memcpy(pinned, bytes, SIZE), bytes};
    unsigned char *back = malloc(SIZE);
    mount_kind = FUSE;
    for (int i = 0; i < 3; i++) {
        OK(gpushim_file_open("saved", GPUSHIM_FILE_READ | GPUSHIM_FILE_WRITE | GPUSHIM_FILE_CREATE, &file));
        OK(stat("saved", &status) || gpushim_file_set_route(file, i));
        upload = status.st_ino, uploaded = 0;
        OK(gpushim_file_write(file, sources[i], SIZE, NULL, &count));
        CHECK_EQ(uploaded, SIZE);
        check_route(GPUSHIM_ROUTE_BUFFERED, "only writes in order");
        OK(gpushim_file_pread(file, back, SIZE, 0, NULL, &count) || memcmp(back, bytes, SIZE));
        OK(gpushim_file_close(file) || unlink("saved"));
    }
}

TEST(one_ranks_read_from_a_network_mount_serves_the_next) {
    const long kinds[] = {NFS, FUSE};
    prepare();
    unsigned char *back = malloc(SIZE);
    for (int i = 0; i < 4; i++) {
        int fd = open_uncached(i < 2 ? O_RDONLY : O_RDONLY | O_DIRECT);
        mount_kind = kinds[i % 2];
        OK(gpushim_file_adopt(fd, &file) || gpushim_file_pread(file, back, SIZE, 0, NULL, &count));
        check_route(GPUSHIM_ROUTE_BUFFERED, "share one fetch");
        CHECK(memcmp(back, bytes, SIZE) == 0 && is_cached(fd, 6 * MIB));
    }
}

TEST(a_cold_file_of_a_user_outside_the_namespace_is_seen_to_be_cold) {
    prepare();
    int fd = open_uncached(O_RDONLY);
    if (chown("data", OTHER_USER, OTHER_USER) != 0 || chmod("data", 0644) != 0 || unshare(CLONE_NEWUSER) != 0)
        skip("needs root, and user namespaces");
    scratch_file("/proc/self/uid_map", "0 0 1", 5);
    CHECK_EQ(geteuid(), 0);
    if (!is_cached(fd, 0))
        skip("needs a kernel whose mincore hides the cache");
    OK(gpushim_file_adopt(fd, &file) || gpushim_file_pread(file, bytes, SIZE, 0, NULL, &count));
    struct gpushim_route_info info;
    OK(gpushim_file_get_route(file, &info, sizeof info));
    CHECK(strstr(info.reason, "is not in the page cache") || strstr(info.reason, "no telling"));
}

TEST(a_write_through_a_direct_descriptor_bypasses_the_page_cache) {
    prepare();
    int fd = open_uncached(O_RDWR | O_DIRECT);
    OK(gpushim_alloc(0, SIZE, &memory) || gpushim_file_adopt(fd, &file));
    for (size_t size = 64 * KIB; size < SIZE; size *= 128) {
        OK(gpushim_file_pwrite(file, memory, size, 0, NULL, &count));
        check_route(GPUSHIM_ROUTE_DIRECT, "has O_DIRECT");
        CHECK(!is_cached(fd, 0) && !is_cached(fd, size / 2));
    }
}

TEST(a_buffer_may_span_pinned_registrations_but_not_run_past_them) {
    prepare();
    char *host = aligned_alloc(MIB, 3 * MIB);
    OK(gpushim_set_device(0) || gpushim_file_open("data", GPUSHIM_FILE_READ, &file));
    OK(DRIVER(cuMemHostRegister)(host, MIB, 0) || DRIVER(cuMemHostRegister)(host + MIB, MIB, 0));
    OK(gpushim_file_pread(file, host + 1, 2 * MIB - 1, 0, NULL, &count) ||
       memcmp(host + 1, bytes, 2 * MIB - 1));
    FAILS(gpushim_file_pread(file, host + 1, 2 * MIB, 0, NULL, &count), GPUSHIM_ERROR_OUT_OF_RANGE,
          "room for");
}
