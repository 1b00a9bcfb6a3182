/* A client of NVIDIA's cufile.h, on the drop-in. tests/command/preload.rs shows how unchanged programs get
 * there. */
#include "support/harness.h"

#include <cufile.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>

#define SIZE (6 * MIB + 5)
#define STATUS(call, code) CHECK_EQ((call).err, code)
#define GOOD(call) STATUS(call, CU_FILE_SUCCESS)

static unsigned char *bytes;
static char *memory;
static CUfileHandle_t handle;
static CUfileDescr_t description = {.type = CU_FILE_HANDLE_TYPE_OPAQUE_FD};

static void start(int flags) {
    bytes = random_bytes(SIZE, 1);
    description.handle.fd = open(scratch_file("data", bytes, SIZE), flags);
    OK(gpushim_set_device(0) || gpushim_alloc(0, 2 * SIZE, (void **)&memory));
    GOOD(cuFileHandleRegister(&handle, &description));
}

TEST(the_driver_counts_its_users_and_the_last_close_releases_all) {
    CUfileDrvProps_t properties;
    int version;
    STATUS(cuFileDriverClose(), CU_FILE_DRIVER_NOT_INITIALIZED);
    GOOD(cuFileDriverOpen());
    GOOD(cuFileDriverOpen());
    CHECK_EQ(cuFileUseCount(), 2);
    GOOD(cuFileGetVersion(&version));
    CHECK_EQ(version, 1200);
    GOOD(cuFileDriverGetProperties(&properties));
    CHECK(properties.nvfs.major_version == 0 && properties.fflags & 1 << CU_FILE_BATCH_IO_SUPPORTED);
    GOOD(cuFileDriverSetMaxCacheSize(1024));
    STATUS(cuFileStatsStart(), CU_FILE_PLATFORM_NOT_SUPPORTED);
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

enum { PARTS = 32, PART = 100003 };

static CUfileBatchHandle_t submit_parts(CUfileIOParams_t *parts) {
    CUfileBatchHandle_t batch;
    for (size_t i = 0; i < PARTS; i++)
        parts[i] = (CUfileIOParams_t){
            CUFILE_BATCH, {{memory, i * PART, i * PART, PART}}, handle, CUFILE_READ, (void *)i};
    /* The file is read-only. */
    parts[PARTS - 1].opcode = CUFILE_WRITE;
    GOOD(cuFileBatchIOSetUp(&batch, PARTS));
    GOOD(cuFileBatchIOSubmit(batch, PARTS, parts, 0));
    return batch;
}

TEST(a_batch_reports_each_request_once) {
    CUfileIOParams_t parts[PARTS];
    CUfileIOEvents_t events[PARTS];
    unsigned count = 5, rest = PARTS;
    uint64_t seen = 0;
    start(O_RDONLY);
    CUfileBatchHandle_t batch = submit_parts(parts);
    STATUS(cuFileBatchIOSubmit(batch, 1, parts, 0), CU_FILE_BATCH_FULL);
    GOOD(cuFileBatchIOGetStatus(batch, 5, &count, events, NULL));
    GOOD(cuFileBatchIOGetStatus(batch, PARTS, &rest, events + 5, &(struct timespec){100, 0}));
    CHECK(count == 5 && rest == PARTS - 5);
    for (CUfileIOEvents_t *event = events; event < events + PARTS; event++) {
        bool is_write = (size_t)event->cookie == PARTS - 1;
        CHECK_EQ(event->status, is_write ? CUFILE_FAILED : CUFILE_COMPLETE);
        CHECK_EQ(event->ret, is_write ? -EBADF : PART);
        seen |= 1ull << (size_t)event->cookie;
    }
    CHECK(seen == UINT32_MAX && device_holds(memory, bytes, (PARTS - 1) * PART));
    parts[1].fh = NULL;
    STATUS(cuFileBatchIOSubmit(batch, 2, parts, 0), CU_FILE_HANDLE_NOT_REGISTERED);
    cuFileBatchIODestroy(batch);
    STATUS(cuFileBatchIOCancel(batch), CU_FILE_INVALID_VALUE);
    STATUS(cuFileBatchIOSetUp(&batch, 0), CU_FILE_INVALID_VALUE);
}

static void wait_for_release(void *released) {
    while (!__atomic_load_n((int *)released, __ATOMIC_ACQUIRE))
        usleep(1000);
}

TEST(a_held_up_batch_times_out_and_can_be_cancelled) {
    CUfileIOParams_t parts[PARTS];
    CUfileIOEvents_t events[PARTS];
    unsigned count = PARTS, cancelled = 0;
    int released = 0;
    start(O_RDONLY);
    OK(DRIVER(cuLaunchHostFunc)(NULL, wait_for_release, &released));
    CUfileBatchHandle_t batch = submit_parts(parts);
    GOOD(cuFileBatchIOGetStatus(batch, 1, &count, events, &(struct timespec){0, 1000000}));
    CHECK_EQ(count, 0);
    GOOD(cuFileBatchIOCancel(batch));
    __atomic_store_n(&released, 1, __ATOMIC_RELEASE);
    count = PARTS;
    GOOD(cuFileBatchIOGetStatus(batch, PARTS, &count, events, NULL));
    for (unsigned i = 0; i < count; i++)
        cancelled += events[i].status == CUFILE_CANCELED;
    CHECK(count == PARTS && cancelled >= PARTS - 8);
    cuFileBatchIODestroy(batch);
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
