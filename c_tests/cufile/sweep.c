/* The life cycles of a cuFile program, on the drop-in. */
#include "support/sweep/sweep.h"

#include <cufile.h>
#include <errno.h>
#include <fcntl.h>

enum { PARTS = 3 };

#define GOOD(call) CHECK_EQ((call).err, CU_FILE_SUCCESS)
/* 0 if the transfer moved everything. */
#define MOVES(call) ((call) - (ssize_t)SMALL)

static CUfileHandle_t handle;

/* What a failed transfer returns, where -1 stands for -errno. */
static ssize_t transfer_code(void) {
    return fault_status() == GPUSHIM_ERROR_DRIVER ? -CU_FILE_CUDA_DRIVER_ERROR : -fault_errno();
}

static ssize_t with_errno(ssize_t count) {
    return count == -1 ? -errno : count;
}

#define TRANSFER(call) STEP(MOVES(with_errno(call)), MOVES(transfer_code()))

static int register_file(int fd) {
    CUfileDescr_t description = {.type = CU_FILE_HANDLE_TYPE_OPAQUE_FD, .handle.fd = fd};
    GOOD(cuFileDriverOpen());
    STEP(cuFileHandleRegister(&handle, &description).err, CU_FILE_GETNEWFD_FAILED);
    return fd;
}

static void finish(int fd) {
    cuFileHandleDeregister(handle);
    GOOD(cuFileDriverClose());
    CHECK(cuFileUseCount() == 0 && close(fd) == 0);
}

static void read_in_a_child(void) {
    const unsigned char *bytes = fresh_bytes();
    CUfileDescr_t description = {.type = CU_FILE_HANDLE_TYPE_OPAQUE_FD};
    CUfileHandle_t own;
    unsigned char back[100];
    description.handle.fd = open(SOURCE_FILE, O_RDONLY);
    CHECK_EQ(cuFileRead(handle, back, sizeof back, 0, 0), -CU_FILE_HANDLE_NOT_REGISTERED);
    GOOD(cuFileHandleRegister(&own, &description));
    CHECK_EQ(cuFileRead(own, back, sizeof back, source_offset(bytes), 0), sizeof back);
    OK(memcmp(back, bytes, sizeof back));
    GOOD(cuFileDriverClose());
}

static void write_and_read(void) {
    const unsigned char *bytes = fresh_bytes();
    char *memory = large_device_memory(), name[] = "copy-XXXXXX";
    CUfileIOVec_t vectors[] = {{memory + 2 * SMALL, 100}, {memory + 2 * SMALL + 100, SMALL - 100}};
    int fd = register_file(mkstemp(name));
    OK(unlink(name) || gpushim_copy_to_device(memory, bytes, SMALL, NULL));
    GOOD(cuFileBufRegister(memory, 2 * SMALL, 0));
    TRANSFER(cuFileWrite(handle, memory, SMALL, 5, 0));
    TRANSFER(cuFileRead(handle, memory, SMALL, 5, SMALL));
    TRANSFER(cuFileReadv(handle, vectors, 2, 5, 0));
    CHECK(device_holds(memory + SMALL, bytes, SMALL) && device_holds(memory + 2 * SMALL, bytes, SMALL));
    GOOD(cuFileBufDeregister(memory));
    finish(fd);
}

TEST(plain_and_vector_transfers) {
    after_fork(read_in_a_child);
    sweep(write_and_read);
}

/* A failure comes at once, with the driver's code. Only a call that had to block gives it in place of the
 * count. */
static void read_on_a_stream(void) {
    const unsigned char *bytes = fresh_bytes();
    char *memory = large_device_memory();
    int fd = register_file(open(SOURCE_FILE, O_RDONLY));
    off_t offset = source_offset(bytes), zero = 0;
    size_t size = SMALL;
    ssize_t count;
    CUfileError_t status;
    OK(gpushim_set_device(0));
    while (!ATTEMPT_AS(
        STEP_FORWARDS,
        (count = SMALL, status = cuFileReadAsync(handle, memory, &size, &offset, &zero, &count, NULL),
         status.err ? (ssize_t)status.err : MOVES(count)),
        status.err ? CU_FILE_CUDA_DRIVER_ERROR
                   : MOVES(fault_status() == GPUSHIM_ERROR_DRIVER ? -CU_FILE_CUDA_DRIVER_ERROR : -1)))
        if (status.err)
            CHECK(
                status.cu_err == (CUresult)fault_result() ||
                (fault_was_in("cuGetProcAddress") && status.cu_err == CUDA_ERROR_SHARED_OBJECT_INIT_FAILED));
    CHECK(device_holds(memory, bytes, SMALL) && count == SMALL);
    /* A failed call that is still queued makes the pool of events grow, so every run fills it. */
    for (int i = 0; i < 3; i++)
        GOOD(cuFileReadAsync(handle, memory, &size, &offset, &zero, &count, NULL));
    finish(fd);
}

TEST(stream_ordered_transfers) {
    after_fork(read_in_a_child);
    sweep(read_on_a_stream);
}

static CUfileBatchHandle_t batch;

/* How many requests failed. Each does so with a code for the fault; its thread has the message. */
static int run_batch(CUfileIOParams_t *parts) {
    CUfileIOEvents_t events[PARTS];
    unsigned count = PARTS;
    int failed = 0;
    GOOD(cuFileBatchIOSubmit(batch, PARTS, parts, 0));
    GOOD(cuFileBatchIOGetStatus(batch, PARTS, &count, events, NULL));
    CHECK_EQ(count, PARTS);
    for (int i = 0; i < PARTS; i++) {
        ssize_t result = events[i].ret;
        CHECK_EQ(events[i].status, result == SMALL ? CUFILE_COMPLETE : CUFILE_FAILED);
        CHECK(result == SMALL || result == -CU_FILE_CUDA_DRIVER_ERROR || result == -ENOMEM || result == -EIO);
        failed += result != SMALL;
    }
    return failed;
}

static void read_in_a_batch(void) {
    const unsigned char *bytes = fresh_bytes();
    char *memory = large_device_memory();
    int fd = register_file(open(SOURCE_FILE, O_RDONLY));
    CUfileIOParams_t parts[PARTS];
    for (size_t i = 0; i < PARTS; i++)
        parts[i] = (CUfileIOParams_t){CUFILE_BATCH,
                                      {{memory, source_offset(bytes) + i * SMALL, i * SMALL, SMALL}},
                                      handle,
                                      CUFILE_READ,
                                      NULL};
    GOOD(cuFileBatchIOSetUp(&batch, PARTS));
    STEP(run_batch(parts) > 0, true);
    /* A copy whose wait failed would otherwise stay in the simulator's queue until the next run. */
    OK(gpushim_set_device(0) || DRIVER(cuCtxSynchronize)());
    CHECK(device_holds(memory, bytes, PARTS * SMALL));
    cuFileBatchIODestroy(batch);
    finish(fd);
}

/* The threads that were working the batch off are not in the child, so it must not wait for them. */
static void destroy_the_batch_in_a_child(void) {
    cuFileBatchIODestroy(batch);
    read_in_a_child();
}

TEST(batches) {
    after_fork(destroy_the_batch_in_a_child);
    sweep(read_in_a_batch);
}
