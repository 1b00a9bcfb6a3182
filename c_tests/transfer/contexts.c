/* The pinned pool, while contexts come and go. */
#include "support/harness.h"

#include <sys/stat.h>
#include <sys/syscall.h>

#define SIZE (12 * MIB)

static unsigned char *bytes;
static gpushim_file file;
static void (*_Atomic in_mid_transfer)(void);
static _Atomic int pieces_in_pinned_memory;

/* Takes the place of libc's. With one thread, the library has pinned a piece's slab by the time that it is
 * reused. */
ssize_t pread64(int fd, void *into, size_t size, off_t offset) {
    struct stat status;
    if (in_mid_transfer && offset >= (off_t)SIZE / 2 && fstat(fd, &status) == 0 && status.st_nlink > 0) {
        CUmemorytype type;
        in_mid_transfer();
        OK(DRIVER(cuPointerGetAttribute)(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (CUdeviceptr)into));
        pieces_in_pinned_memory += type == CU_MEMORYTYPE_HOST;
        in_mid_transfer = NULL;
    }
    return syscall(SYS_pread64, fd, into, size, offset);
}

static void start(void) {
    setenv("GPUSHIM_THREADS", "1", 1);
    bytes = random_bytes(SIZE, 1);
    OK(gpushim_set_device(0) ||
       gpushim_file_open(scratch_file("data", bytes, SIZE), GPUSHIM_FILE_READ, &file));
}

/* Into new memory of the current context. */
static void load(void) {
    CUdeviceptr memory;
    size_t count;
    OK(DRIVER(cuMemAlloc)(&memory, SIZE) || gpushim_file_pread(file, (void *)memory, SIZE, 0, NULL, &count));
    CHECK(count == SIZE && device_holds((void *)memory, bytes, SIZE));
    OK(DRIVER(cuMemFree)(memory));
}

static struct gpushim_transfer_stats stats(void) {
    struct gpushim_transfer_stats stats;
    OK(gpushim_get_transfer_stats(&stats, sizeof stats));
    return stats;
}

static CUcontext created;

static void destroy_created(void) {
    OK(DRIVER(cuCtxDestroy)(created));
}

static void reset_primary(void) {
    OK(DRIVER(cuDevicePrimaryCtxReset)(0));
}

TEST(destroying_the_first_user_of_the_pool_leaves_anothers_transfer_pinned) {
    start();
    OK(DRIVER(cuCtxCreate)(&created, 0, 0));
    load();
    OK(gpushim_set_device(0));
    in_mid_transfer = destroy_created;
    load();
    CHECK_EQ(pieces_in_pinned_memory, 1);
}

TEST(so_does_resetting_it) {
    start();
    load();
    OK(DRIVER(cuCtxCreate)(&created, 0, 0));
    in_mid_transfer = reset_primary;
    load();
    CHECK_EQ(pieces_in_pinned_memory, 1);
}

TEST(the_slabs_of_a_context_that_has_ended_serve_the_next) {
    CUcontext idle;
    start();
    for (int round = 1; round <= 3; round++) {
        OK(DRIVER(cuCtxCreate)(&created, 0, 0));
        load();
        destroy_created();
        /* This takes the handle that the next one might have got. */
        OK(DRIVER(cuCtxCreate)(&idle, 0, 0));
        CHECK(stats().pinned_bytes == 8 * MIB && stats().staged_bytes == round * SIZE);
    }
}

TEST(a_limit_holds_for_all_contexts_together) {
    setenv("GPUSHIM_STAGING", "4M", 1);
    start();
    for (int round = 0; round < 3; round++) {
        OK(DRIVER(cuCtxCreate)(&created, 0, 0));
        load();
    }
    CHECK_EQ(stats().pinned_bytes, 4 * MIB);
}
