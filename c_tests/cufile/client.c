/* A client of NVIDIA's cufile.h, on the drop-in. tests/command/preload.rs shows how unchanged programs get
 * there. */
#include "scene.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

TEST(the_driver_counts_its_users_and_the_last_close_releases_all) {
    int version;
    STATUS(cuFileDriverClose(), CU_FILE_DRIVER_NOT_INITIALIZED);
    GOOD(cuFileDriverOpen());
    GOOD(cuFileDriverOpen());
    CHECK_EQ(cuFileUseCount(), 2);
    GOOD(cuFileGetVersion(&version));
    CHECK_EQ(version, 1200);
    start(O_RDONLY);
    GOOD(cuFileDriverClose());
    CHECK_EQ(cuFileRead(handle, memory, 8, 0, 0), 8);
    GOOD(cuFileDriverClose());
    CHECK_EQ(cuFileRead(handle, memory, 8, 0, 0), -CU_FILE_HANDLE_NOT_REGISTERED);
    CHECK_EQ(count_entries("."), 1);
}

TEST(plain_and_vector_transfers) {
    char head[10], tail[100];
    start(O_RDWR);
    CHECK_EQ(cuFileRead(handle, memory, SIZE, 3, 7), SIZE - 3);
    CHECK(device_holds(memory + 7, bytes + 3, SIZE - 3));
    CHECK_EQ(cuFileRead(handle, memory, 8, SIZE, 0), 0);

    CUfileIOVec_t vectors[] = {{head, 10}, {memory, SIZE - 30}, {tail, 100}, {head, 10}};
    CHECK_EQ(cuFileReadv(handle, vectors, 4, 0, 0), SIZE);
    CHECK(!memcmp(head, bytes, 10) && device_holds(memory, bytes + 10, SIZE - 30) &&
          !memcmp(tail, bytes + SIZE - 20, 20));
    CHECK_EQ(cuFileWritev(handle, vectors, 2, SIZE, 0), SIZE - 20);
    CHECK_EQ(cuFileWrite(handle, tail, 19, 2 * SIZE - 19, 1), 19);
    CHECK_EQ(cuFileWrite(handle, tail, 1, 2 * SIZE - 20, 0), 1);
    CHECK_EQ(cuFileRead(handle, memory, 2 * SIZE, 0, 0), 2 * SIZE);
    CHECK(device_holds(memory + SIZE, bytes, SIZE));
}

TEST(misuse_gives_cufiles_codes) {
    CUfileHandle_t other;
    start(O_RDONLY);
    STATUS(cuFileHandleRegister(&other, &description), CU_FILE_HANDLE_ALREADY_REGISTERED);
    STATUS(cuFileHandleRegister(NULL, &description), CU_FILE_INVALID_VALUE);
    description.handle.fd = -1;
    STATUS(cuFileHandleRegister(&other, &description), CU_FILE_INVALID_VALUE);
    description.handle.fd = open(".", O_RDONLY);
    STATUS(cuFileHandleRegister(&other, &description), CU_FILE_INVALID_FILE_TYPE);
    CHECK_HAS(gpushim_last_error(), "it is a directory");

    CHECK_EQ(cuFileRead(handle, NULL, 8, 0, 0), -CU_FILE_INVALID_VALUE);
    CHECK_EQ(cuFileRead(handle, memory, 8, -1, 0), -CU_FILE_INVALID_VALUE);
    CHECK_EQ(cuFileRead(handle, memory, 2 * SIZE, 0, 1), -CU_FILE_CUDA_POINTER_RANGE_ERROR);
    CHECK_EQ(cuFileReadv(handle, NULL, 1, 0, 0), -CU_FILE_INVALID_VALUE);
    CHECK(cuFileWrite(handle, memory, 8, 0, 0) == -1 && errno == EBADF);

    GOOD(cuFileBufRegister(memory, 100, 0));
    STATUS(cuFileBufRegister(memory, 100, 0), CU_FILE_MEMORY_ALREADY_REGISTERED);
    CHECK_EQ(cuFileRead(handle, memory, 100, 0, 1), -CU_FILE_INVALID_MAPPING_RANGE);
    GOOD(cuFileBufDeregister(memory));
    STATUS(cuFileBufDeregister(memory), CU_FILE_MEMORY_NOT_REGISTERED);
    CHECK_EQ(cuFileRead(handle, memory, 100, 0, 1), 100);
    cuFileHandleDeregister(handle);
    cuFileHandleDeregister(handle);
    CHECK_EQ(cuFileRead(handle, memory, 8, 0, 0), -CU_FILE_HANDLE_NOT_REGISTERED);
}

TEST(a_write_that_runs_out_of_room_fails_instead_of_being_short) {
    start(O_RDWR);
    signal(SIGXFSZ, SIG_IGN);
    OK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){SIZE, SIZE}));
    CHECK_EQ(cuFileWrite(handle, memory, 2 * SIZE, 0, 0), -1);
    CHECK_EQ(errno, EFBIG);
}

TEST(a_registration_must_fit_its_allocation) {
    char *mapped = (start(O_RDONLY), map_segments(2, false));
    STATUS(cuFileBufRegister(memory, 64 * MIB, 0), CU_FILE_CUDA_POINTER_RANGE_ERROR);
    CHECK_HAS(gpushim_last_error(), "run past the end of the device memory");
    STATUS(cuFileBufRegister(memory + 1, 2 * SIZE, 0), CU_FILE_CUDA_POINTER_RANGE_ERROR);
    STATUS(cuFileBufRegister(mapped, 4 * MIB + 1, 0), CU_FILE_CUDA_POINTER_RANGE_ERROR);
    STATUS(cuFileBufDeregister(memory), CU_FILE_MEMORY_NOT_REGISTERED);
    GOOD(cuFileBufRegister(memory + 1, 2 * SIZE - 1, 0));
    GOOD(cuFileBufRegister(mapped, 4 * MIB, 0));
    GOOD(cuFileBufRegister(bytes, SIZE, 0));
}

TEST(a_buffer_may_span_two_pinned_registrations) {
    char *host = mmap(NULL, 4 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    start(O_RDWR);
    OK(DRIVER(cuMemHostRegister)(host, 2 * MIB, 0) || DRIVER(cuMemHostRegister)(host + 2 * MIB, 2 * MIB, 0));
    GOOD(cuFileBufRegister(host, 4 * MIB, 0));
    CHECK_EQ(cuFileRead(handle, host, 4 * MIB, 1, 0), 4 * MIB);
    CHECK_EQ(cuFileWrite(handle, host, 4 * MIB, 0, 0), 4 * MIB);
    CHECK(cuFileRead(handle, memory, 4 * MIB, 0, 0) == 4 * MIB && device_holds(memory, bytes + 1, 4 * MIB));
    OK(DRIVER(cuMemHostUnregister)(host) || DRIVER(cuMemHostUnregister)(host + 2 * MIB));
}

static size_t cached_pages(size_t size) {
    size_t count = 0, page = sysconf(_SC_PAGESIZE);
    char *mapping = mmap(NULL, size, PROT_READ, MAP_SHARED, description.handle.fd, 0);
    for (size_t at = 0; at < size; at += page) {
        unsigned char state;
        OK(mincore(mapping + at, 1, &state));
        count += state & 1;
    }
    OK(munmap(mapping, size));
    return count;
}

TEST(writes_through_a_direct_descriptor_bypass_the_page_cache) {
    start(O_RDWR | O_DIRECT);
    OK(fsync(description.handle.fd) || posix_fadvise(description.handle.fd, 0, 0, POSIX_FADV_DONTNEED));
    if (cached_pages(4 * MIB))
        skip("needs a file system whose pages can leave the cache");
    OK(gpushim_copy_to_device(memory, bytes + 1, 4 * MIB, NULL));
    CHECK_EQ(cuFileWrite(handle, memory, 4 * MIB, 0, 0), 4 * MIB);
    CHECK_EQ(cuFileWritev(handle, &(CUfileIOVec_t){bytes + 1, 64 * KIB}, 1, 0, 0), 64 * KIB);
    CHECK_EQ(in_a_batch(CUFILE_WRITE, 4 * KIB), 4 * KIB);
    CHECK_EQ(cached_pages(4 * MIB), 0);
    CHECK(cuFileRead(handle, memory, 4 * MIB, 0, SIZE) == 4 * MIB &&
          device_holds(memory + SIZE, bytes + 1, 4 * MIB));
}

static void set_size(void *size) {
    *(size_t *)size = SIZE;
}

TEST(stream_calls_see_what_earlier_work_wrote) {
    CUstream stream;
    size_t size = 1;
    off_t zero = 0, second_half = SIZE;
    ssize_t written = 0, read = 0;
    start(O_RDWR);
    OK(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING));
    GOOD(cuFileStreamRegister(stream, 0));
    OK(gpushim_memset_async(memory, 5, SIZE, stream));
    OK(DRIVER(cuLaunchHostFunc)(stream, set_size, &size));
    GOOD(cuFileWriteAsync(handle, memory, &size, &zero, &zero, &written, stream));
    GOOD(cuFileReadAsync(handle, memory, &size, &zero, &second_half, &read, stream));
    OK(DRIVER(cuStreamSynchronize)(stream));
    CHECK(written == SIZE && read == SIZE && device_holds(memory + SIZE, memset(bytes, 5, SIZE), SIZE));
    STATUS(cuFileReadAsync(handle, memory, NULL, &zero, &zero, &read, stream), CU_FILE_INVALID_VALUE);
    STATUS(cuFileReadAsync(NULL, memory, &size, &zero, &zero, &read, stream), CU_FILE_HANDLE_NOT_REGISTERED);
    GOOD(cuFileStreamDeregister(stream));
}
