/* NCCL's start-up, and its use of GDRCopy. */
#include "support/sweep/sweep.h"

#include <cudaTypedefs.h>

#include <gpushim/nccl.h>

enum { UNHANDLED_CUDA_ERROR = 1, SYSTEM_ERROR = 2, OPERATIONS = 300 };

#define WRAP(call) STEP(call, SYSTEM_ERROR)
#define PINNED (128 * KIB)

static void write_in_batches(void) {
    static CUstreamBatchMemOpParams batch[OPERATIONS];
    uint32_t expected[OPERATIONS];
    char *words = large_device_memory();
    memcpy(expected, fresh_bytes(), sizeof expected);
    for (int i = 0; i < OPERATIONS; i++) {
        batch[i].writeValue.operation = CU_STREAM_MEM_OP_WRITE_VALUE_32;
        batch[i].writeValue.address = (CUdeviceptr)words + 4 * i;
        batch[i].writeValue.value = expected[i];
    }
    OK(gpushim_set_device(0));
    STEP(ncclCuStreamBatchMemOp(NULL, OPERATIONS, batch), UNHANDLED_CUDA_ERROR);
    CHECK(device_holds(words, expected, sizeof expected));
}

static void check_pointers(bool are_set) {
    const void *first_and_last[] = {pfn_cuInit, pfn_cuCtxCreate, pfn_cuMemCreate, pfn_cuMulticastCreate,
                                    pfn_cuStreamWriteValue64};
    for (size_t i = 0; i < sizeof first_and_last / sizeof *first_and_last; i++)
        CHECK_EQ(first_and_last[i] != NULL, are_set);
}

static void start_up(void) {
    static bool has_failed;
    int cumem_host;
    /* NCCL expects the first answer at every call, so a failure stays. The other families go on. */
    if (has_failed || !ATTEMPT(ncclCudaLibraryInit(), SYSTEM_ERROR)) {
        has_failed = true;
        CHECK_EQ(ncclCudaLibraryInit(), SYSTEM_ERROR);
    }
    check_pointers(!has_failed);
    /* A probe that fails turns its feature off. */
    CHECK(ncclCuMemEnable() || was_refused(NULL));
    STEP((cumem_host = ncclCuMemHostEnable(), 0), 0);
    CHECK(cumem_host || was_refused(NULL));
    write_in_batches();
}

TEST(cudawrap) {
    sweep(start_up);
}

TEST(cudawrap_on_a_driver_that_needs_a_context_on_each_device) {
    simulate("GPUSHIM_SIM_CUDA", "12.2");
    setenv("NCCL_CUMEM_HOST_ENABLE", "1", 1);
    sweep(start_up);
}

static void map_a_work_queue(void) {
    const unsigned char *bytes = fresh_bytes();
    unsigned char *back = large_host_memory();
    char *memory = large_device_memory();
    struct gdr_info info;
    int major, minor;
    gdr_t session;
    gdr_mh_t pin;
    void *mapped;
    WRAP(wrap_gdr_symbols());
    STEP(!(session = wrap_gdr_open()), true);
    WRAP(wrap_gdr_runtime_get_version(&major, &minor));
    WRAP(wrap_gdr_driver_get_version(session, &major, &minor));
    CHECK(major == 2 && ncclGdrPinV2Available());
    WRAP(wrap_gdr_pin_buffer_v2(session, (uintptr_t)memory, PINNED, 0, &pin));
    WRAP(wrap_gdr_map(session, pin, &mapped, PINNED));
    WRAP(wrap_gdr_get_info(session, pin, &info));
    CHECK_EQ(info.va, memory);
    WRAP(wrap_gdr_copy_to_mapping(pin, mapped, bytes, PINNED));
    WRAP(wrap_gdr_copy_from_mapping(pin, back, mapped, PINNED));
    CHECK(device_holds(memory, bytes, PINNED) && memcmp(back, bytes, PINNED) == 0);
    WRAP(wrap_gdr_unmap(session, pin, mapped, PINNED));
    RELEASE(wrap_gdr_unpin_buffer(session, pin), SYSTEM_ERROR);
    RELEASE(wrap_gdr_close(session), SYSTEM_ERROR);
}

TEST(gdrwrap) {
    sweep(map_a_work_queue);
}
