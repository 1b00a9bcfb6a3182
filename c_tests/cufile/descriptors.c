/* The drop-in works through the program's own descriptor, and leaves it as it was. */
#include "support/harness.h"
#include "support/locks.h"

#include <cufile.h>
#include <errno.h>
#include <sys/stat.h>

#define SIZE (2 * MIB)

static unsigned char *bytes;
static void *memory;

static int open_data(int flags) {
    scratch_file("data", bytes = random_bytes(SIZE + 1, 1), SIZE);
    OK(gpushim_alloc(0, SIZE, &memory));
    int fd = open("data", flags);
    if (fd < 0)
        skip("needs O_DIRECT");
    return fd;
}

static CUfileHandle_t register_file(int fd) {
    CUfileHandle_t handle;
    OK(cuFileHandleRegister(&handle, &(CUfileDescr_t){CU_FILE_HANDLE_TYPE_OPAQUE_FD, {fd}, NULL}).err);
    return handle;
}

static void write_and_read_back(CUfileHandle_t handle, size_t size) {
    OK(gpushim_copy_to_device(memory, bytes + 1, SIZE, NULL));
    CHECK_EQ(cuFileWrite(handle, memory, size, 0, 0), size);
    OK(gpushim_memset(memory, 0, SIZE, NULL));
    CHECK_EQ(cuFileRead(handle, memory, size - 3, 3, 0), size - 3);
    CHECK(device_holds(memory, bytes + 4, size - 3));
}

TEST(a_record_lock_outlasts_the_registration) {
    int fd = open_data(O_RDWR | O_DIRECT);
    set_lock(fd, F_WRLCK);
    CUfileHandle_t handle = register_file(fd);
    write_and_read_back(handle, SIZE);
    write_and_read_back(handle, SIZE - 5);
    cuFileHandleDeregister(handle);
    CHECK(is_locked_by_this_process(fd));
}

TEST(registration_takes_no_descriptor) {
    int fd = open_data(O_RDWR | O_DIRECT), before = count_entries("/proc/self/fd");
    CUfileHandle_t handle = register_file(fd);
    CHECK_EQ(count_entries("/proc/self/fd"), before);
    CHECK_EQ(cuFileRead(handle, bytes, SIZE - 1, 1, 0), SIZE - 1);
    CHECK_EQ(cuFileWrite(handle, bytes, 8 * KIB, 0, 0), 8 * KIB);
    CHECK_EQ(count_entries("/proc/self/fd"), before);
    /* This may need one without O_DIRECT. */
    CHECK_EQ(cuFileWrite(handle, bytes, SIZE - 1, 1, 0), SIZE - 1);
    cuFileHandleDeregister(handle);
    CHECK_EQ(count_entries("/proc/self/fd"), before);
    CHECK(fcntl(fd, F_GETFL) & O_DIRECT);
}

TEST(a_direct_descriptor_works_after_privileges_are_dropped) {
    int fd = open_data(O_RDWR | O_DIRECT);
    OK(fchmod(fd, 0) || (geteuid() == 0 && seteuid(65534)));
    write_and_read_back(register_file(fd), SIZE);
}

TEST(o_append_set_after_registration) {
    int fd = open_data(O_RDWR);
    CUfileHandle_t handle = register_file(fd);
    OK(fcntl(fd, F_SETFL, O_APPEND));
    write_and_read_back(handle, SIZE);
    CHECK_EQ(lseek(fd, 0, SEEK_END), SIZE);
}

TEST(a_registered_descriptor_that_now_names_another_file) {
    int fd = open_data(O_RDWR);
    CUfileHandle_t handle = register_file(fd);
    CHECK_EQ(dup2(open("other", O_RDWR | O_CREAT, 0600), fd), fd);
    CHECK(cuFileWrite(handle, memory, 8, 0, 0) == -1 && errno == EBADF);
    CHECK_EQ(lseek(fd, 0, SEEK_END), 0);
    write_and_read_back(register_file(fd), SIZE);
}
