/* Whose stream a default-stream handle names, and which contexts a call may create. */
#include "support/harness.h"

#include <fcntl.h>

#define SMALL (4 * KIB)
#define LARGE (4 * MIB)

static const size_t sizes[] = {SMALL, LARGE};

struct late_fill {
    void *host;
    size_t size;
    int value;
};

static void fill_late(void *order) {
    struct late_fill *fill = order;
    usleep(20 * 1000);
    memset(fill->host, fill->value, fill->size);
    free(fill);
}

/* Queues a slow fill of host memory, which also holds the stream's later work back. */
static void queue_late_fill(CUstream stream, void *host, int value, size_t size) {
    struct late_fill *fill = malloc(sizeof *fill);
    *fill = (struct late_fill){host, size, value};
    OK(DRIVER(cuLaunchHostFunc)(stream, fill_late, fill));
}

static void queue_late_device_fill(CUstream stream, void *memory, int value, size_t size) {
    static char unused;
    queue_late_fill(stream, &unused, 0, 1);
    OK(DRIVER(cuMemsetD8Async)((CUdeviceptr)memory, value, size, stream));
}

static void check_copy(void *memory, int value, size_t size, CUstream stream) {
    void *host = calloc(1, size);
    OK(gpushim_copy_from_device(host, memory, size, stream));
    CHECK(all_bytes_are(host, value, size));
    free(host);
}

static void check_save(void *memory, int value, size_t size, CUstream stream) {
    gpushim_file file;
    size_t count;
    void *saved = malloc(size);
    OK(gpushim_file_open("saved", GPUSHIM_FILE_WRITE | GPUSHIM_FILE_CREATE, &file));
    OK(gpushim_file_pwrite(file, memory, size, 0, stream, &count) || gpushim_file_close(file));
    int fd = open("saved", O_RDONLY);
    CHECK(read(fd, saved, size) == (ssize_t)size && close(fd) == 0);
    CHECK(all_bytes_are(saved, value, size));
    free(saved);
}

static CUcontext create_context(int device) {
    CUcontext context;
    OK(DRIVER(cuInit)(0) || DRIVER(cuCtxCreate)(&context, 0, device));
    return context;
}

static bool has_primary_context(int device) {
    unsigned flags;
    int active;
    OK(DRIVER(cuDevicePrimaryCtxGetState)(device, &flags, &active));
    return active;
}

/* Memory that belongs to no context, and that `device` may use. */
static void *map_memory(CUmemLocationType where, int device) {
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .location = {where, where == CU_MEM_LOCATION_TYPE_DEVICE ? device : 0}};
    CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, device}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemAccessDesc own_access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle handle;
    CUdeviceptr start;
    OK(DRIVER(cuMemCreate)(&handle, LARGE, &properties, 0));
    OK(DRIVER(cuMemAddressReserve)(&start, LARGE, 0, 0, 0) || DRIVER(cuMemMap)(start, LARGE, 0, handle, 0));
    OK(DRIVER(cuMemSetAccess)(start, LARGE, &own_access, 1));
    OK(DRIVER(cuMemSetAccess)(start, LARGE, &access, 1) || DRIVER(cuMemRelease)(handle));
    return (void *)start;
}

static void copies_and_saves_follow_each_default_stream(void *memory) {
    const CUstream handles[] = {NULL, CU_STREAM_LEGACY, CU_STREAM_PER_THREAD};
    int value = 0;
    for (int i = 0; i < 3 * 2; i++) {
        queue_late_device_fill(handles[i / 2], memory, ++value, sizes[i % 2]);
        check_copy(memory, value, sizes[i % 2], handles[i / 2]);
        queue_late_device_fill(handles[i / 2], memory, ++value, sizes[i % 2]);
        check_save(memory, value, sizes[i % 2], handles[i / 2]);
    }
}

TEST(mapped_memory_is_used_in_the_threads_own_context) {
    CUcontext own = create_context(0);
    copies_and_saves_follow_each_default_stream(map_memory(CU_MEM_LOCATION_TYPE_DEVICE, 0));
    CHECK(current_context() == own && !has_primary_context(0));
}

TEST(mapped_host_memory_is_used_in_the_threads_own_context) {
    need_gpu();
    create_context(0);
    copies_and_saves_follow_each_default_stream(map_memory(CU_MEM_LOCATION_TYPE_HOST_NUMA, 0));
    CHECK(!has_primary_context(0));
}

TEST(a_thread_with_no_context_borrows_its_streams) {
    CUstream stream;
    CUcontext own = create_context(0);
    void *memory = map_memory(CU_MEM_LOCATION_TYPE_DEVICE, 0);
    OK(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING));
    queue_late_device_fill(stream, memory, 5, LARGE);
    OK(DRIVER(cuCtxPopCurrent)(&own));
    check_copy(memory, 5, LARGE, stream);
    check_save(memory, 5, LARGE, stream);
    CHECK(current_context() == NULL && !has_primary_context(0));
}

TEST(work_on_device_1_creates_nothing_on_device_0) {
    void *memory, *pinned;
    need_two_devices();
    OK(gpushim_set_device(1));
    OK(gpushim_alloc(GPUSHIM_DEVICE_DEFAULT, LARGE, &memory));
    OK(gpushim_alloc_pinned(GPUSHIM_DEVICE_DEFAULT, LARGE, &pinned));
    void *mapped = map_memory(CU_MEM_LOCATION_TYPE_DEVICE, 1);
    OK(gpushim_memset(memory, 3, LARGE, NULL) || gpushim_copy_from_device(mapped, memory, LARGE, NULL));
    OK(gpushim_copy_from_device(pinned, mapped, LARGE, NULL));
    check_save(pinned, 3, LARGE, NULL);
    check_copy(memory, 3, LARGE, NULL);
    CHECK(!has_primary_context(0));
}

static void saving_host_memory_follows_the_default_stream(void *host) {
    for (int i = 0; i < 2; i++) {
        queue_late_fill(NULL, host, i + 1, sizes[i]);
        check_save(host, i + 1, sizes[i], NULL);
    }
}

TEST(saving_pageable_memory_follows_the_default_stream) {
    create_context(0);
    saving_host_memory_follows_the_default_stream(calloc(1, LARGE));
}

TEST(saving_pinned_memory_of_another_gpu_follows_the_default_stream) {
    void *pinned;
    need_two_devices();
    OK(gpushim_alloc_pinned(1, LARGE, &pinned) || gpushim_set_device(0));
    saving_host_memory_follows_the_default_stream(pinned);
}

TEST(memory_of_another_context_follows_both_default_streams) {
    void *memory, *pinned;
    OK(gpushim_alloc(0, LARGE, &memory) || gpushim_alloc_pinned(0, LARGE, &pinned) || gpushim_set_device(0));
    CUcontext primary = current_context(), own = create_context(0);
    saving_host_memory_follows_the_default_stream(pinned);
    for (int i = 0; i < 2; i++) {
        void *pageable = calloc(1, sizes[i]);
        queue_late_fill(NULL, pageable, 7, sizes[i]);
        OK(gpushim_copy_to_device(memory, pageable, sizes[i], NULL));
        check_copy(memory, 7, sizes[i], NULL);

        OK(DRIVER(cuCtxSetCurrent)(primary));
        queue_late_device_fill(NULL, memory, 8, sizes[i]);
        OK(DRIVER(cuCtxSetCurrent)(own));
        check_copy(memory, 8, sizes[i], NULL);
    }
}

TEST(queued_work_in_another_context_takes_its_place_on_the_callers_stream) {
    void *memory, *sent, *received;
    OK(gpushim_alloc(0, SMALL, &memory) || gpushim_set_device(0));
    OK(gpushim_alloc_pinned(0, SMALL, &sent) || gpushim_alloc_pinned(0, SMALL, &received));
    memset(sent, 0, SMALL);
    memset(received, 0, SMALL);
    create_context(0);
    queue_late_fill(NULL, sent, 9, SMALL);
    OK(gpushim_copy_to_device_async(memory, sent, SMALL, NULL));
    OK(gpushim_copy_from_device_async(received, memory, SMALL, NULL));
    OK(DRIVER(cuStreamSynchronize)(NULL));
    CHECK(all_bytes_are(received, 9, SMALL));
}

TEST(queued_work_in_another_context_on_a_cuda_11_driver) {
    simulate("GPUSHIM_SIM_CUDA", "11.8");
    queued_work_in_another_context_takes_its_place_on_the_callers_stream();
}

TEST(a_current_context_that_was_reset_holds_nothing_up) {
    CUdeviceptr memory;
    create_context(0);
    OK(DRIVER(cuMemAlloc)(&memory, SMALL) || gpushim_memset((void *)memory, 4, SMALL, NULL));
    OK(gpushim_set_device(0) || DRIVER(cuDevicePrimaryCtxReset)(0));
    check_copy((void *)memory, 4, SMALL, NULL);
    check_save(calloc(1, SMALL), 0, SMALL, NULL);
    CHECK(!has_primary_context(0));
}

TEST(ordinary_memory_can_be_saved_while_another_stream_is_captured) {
    CUstream captured;
    CUgraph graph;
    create_context(0);
    OK(DRIVER(cuStreamCreate)(&captured, CU_STREAM_DEFAULT));
    OK(DRIVER(cuStreamBeginCapture)(captured, CU_STREAM_CAPTURE_MODE_GLOBAL));
    check_save(calloc(1, SMALL), 0, SMALL, NULL);
    OK(DRIVER(cuStreamEndCapture)(captured, &graph));
}

TEST(ordinary_memory_can_be_saved_after_a_kernel_has_faulted) {
    simulate("GPUSHIM_SIM_FAIL", "cuStreamSynchronize=700");
    create_context(0);
    check_save(calloc(1, SMALL), 0, SMALL, NULL);
    CHECK(sim_calls("cuStreamSynchronize") > 0);
}
