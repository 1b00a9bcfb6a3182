/* The native API's life cycles, other than those of files. */
#include "support/sweep/sweep.h"

static void ask_questions(void) {
    struct gpushim_library_info library;
    struct gpushim_device_info device;
    int count = -1;
    void *function;
    NATIVE(gpushim_locate(GPUSHIM_LIBRARY_CUDA, &library, sizeof library));
    CHECK_HAS(library.path, "libcuda.so");
    while (!ATTEMPT(gpushim_device_count(&count), fault_status()))
        CHECK_EQ(count, 0);
    CHECK_EQ(count, 2);
    NATIVE(gpushim_get_device_info(1, &device, sizeof device));
    CHECK(device.ordinal == 1 && device.compute_major == 9 && device.total_memory > 0);
    CHECK(device.name[0] && device.pci_bus_id[0] && device.capabilities & GPUSHIM_CAN_DMABUF);
    NATIVE(gpushim_check(GPUSHIM_FEATURE_DMABUF, GPUSHIM_DEVICE_DEFAULT));
    NATIVE(gpushim_check(GPUSHIM_FEATURE_GDRCOPY, 0));
    while (!ATTEMPT(gpushim_driver_entry_point("cuMemAlloc", 3020, &function), fault_status()))
        CHECK(function == NULL);
    CHECK(function == driver_entry_point("cuMemAlloc", 3020));
    STEP_AS(STEP_SELECTS, gpushim_set_device(1), fault_status());
    NATIVE(gpushim_get_device_info(GPUSHIM_DEVICE_DEFAULT, &device, sizeof device));
    CHECK_EQ(device.ordinal, 1);
}

TEST(questions) {
    sweep(ask_questions);
}

/* The default stream does not wait for this one, so a check sees whether a call really waited. */
static CUstream own_stream(void) {
    static CUstream stream;
    if (!stream) {
        OK(gpushim_set_device(0));
        OK(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING));
        OK(DRIVER(cuCtxSetCurrent)(NULL));
    }
    return stream;
}

static void export_dmabuf(char *memory) {
    uint64_t offset;
    int fd;
    while (!ATTEMPT(gpushim_export_dmabuf(memory + 5, 100, GPUSHIM_DMABUF_PREFER_PCIE, &fd, &offset),
                    fault_status()))
        CHECK_EQ(fd, -1);
    CHECK(offset == 5 && close(fd) == 0);
}

static void use_memory(void) {
    const unsigned char *bytes = fresh_bytes();
    unsigned char *pinned, *back = large_host_memory();
    char *memory;
    while (!ATTEMPT(gpushim_alloc(0, SMALL, (void **)&memory), fault_status()))
        CHECK(memory == NULL);
    while (!ATTEMPT(gpushim_alloc_pinned(0, SMALL, (void **)&pinned), fault_status()))
        CHECK(pinned == NULL);
    CUstream stream = own_stream();
    NATIVE(gpushim_memset(memory, 7, SMALL, stream));
    CHECK(device_holds(memory, memset(back, 7, SMALL), SMALL));
    NATIVE(gpushim_copy_to_device(memory, bytes, SMALL, stream));
    CHECK(device_holds(memory, bytes, SMALL));
    NATIVE(gpushim_copy_from_device(pinned, memory, SMALL, stream));
    OK(memcmp(pinned, bytes, SMALL));

    NATIVE(gpushim_memset_async(memory, 9, SMALL, stream));
    NATIVE(gpushim_copy_to_device_async(memory, pinned, 100, stream));
    NATIVE(gpushim_copy_from_device_async(back, memory, SMALL, stream));
    OK(DRIVER(cuStreamSynchronize)(stream));
    CHECK(memcmp(back, bytes, 100) == 0 && all_bytes_are(back + 100, 9, SMALL - 100));

    export_dmabuf(memory);
    NATIVE(gpushim_free_pinned(pinned));
    NATIVE(gpushim_free(memory));
}

TEST(memory) {
    sweep(use_memory);
}

static void use_large_pinned_memory(void) {
    unsigned char *pinned;
    char *memory = large_device_memory();
    while (!ATTEMPT(gpushim_alloc_pinned(0, 2 * LARGE, (void **)&pinned), fault_status()))
        CHECK(pinned == NULL);
    memcpy(pinned + LARGE, fresh_bytes(), LARGE);
    NATIVE(gpushim_copy_to_device(memory, pinned + LARGE, LARGE, NULL));
    CHECK(device_holds(memory, pinned + LARGE, LARGE));
    NATIVE(gpushim_free_pinned(pinned));
}

TEST(large_pinned_memory) {
    sweep_with_workers(use_large_pinned_memory);
}

static void use_mapping(gpushim_mapping mapping) {
    const unsigned char *bytes = fresh_bytes();
    unsigned char *back = large_host_memory();
    struct gpushim_mapping_info info;
    OK(gpushim_get_mapping_info(mapping, &info, sizeof info));
    NATIVE(gpushim_mapping_write(mapping, 0, bytes, info.size));
    CHECK(device_holds(info.device, bytes, info.size));
    NATIVE(gpushim_mapping_read(mapping, 0, back, info.size));
    OK(memcmp(back, bytes, info.size));
    RELEASE(gpushim_unmap(mapping), fault_status());
    CHECK_EQ(gpushim_unmap(mapping), GPUSHIM_ERROR_INVALID_ARGUMENT);
}

static void map_new_memory(void) {
    gpushim_mapping mapping;
    while (!ATTEMPT(gpushim_alloc_mapped(0, SMALL, GPUSHIM_MAP_ALLOW_HOST, &mapping), fault_status()))
        CHECK_EQ(mapping, 0);
    use_mapping(mapping);
}

static void map_new_and_existing_memory(void) {
    gpushim_mapping mapping;
    map_new_memory();
    char *memory = large_device_memory();
    while (!ATTEMPT(gpushim_map(memory + 3, SMALL, &mapping), fault_status()))
        CHECK_EQ(mapping, 0);
    use_mapping(mapping);
}

TEST(mappings) {
    sweep(map_new_and_existing_memory);
}

TEST(mappings_in_host_memory) {
    setenv("GPUSHIM_GDR", "off", 1);
    sweep(map_new_memory);
}

static void use_segments(void) {
    const unsigned char *bytes = fresh_bytes();
    gpushim_mapping mapping;
    char *start = map_segments(2, true), *across = start + 2 * MIB - 64 * KIB;
    NATIVE(gpushim_copy_to_device(across, bytes, SMALL, NULL));
    CHECK(device_holds(across, bytes, SMALL));
    export_dmabuf(across);
    NATIVE(gpushim_map(across, SMALL, &mapping));
    use_mapping(mapping);
    OK(DRIVER(cuMemUnmap)((CUdeviceptr)start, 4 * MIB));
    OK(DRIVER(cuMemAddressFree)((CUdeviceptr)start, 6 * MIB));
}

TEST(memory_in_segments) {
    sweep(use_segments);
}

static void copy_large(void) {
    const unsigned char *bytes = fresh_bytes();
    unsigned char *back = large_host_memory();
    char *memory = large_device_memory();
    CUstream stream = own_stream();
    NATIVE(gpushim_copy_to_device(memory, bytes, LARGE, stream));
    CHECK(device_holds(memory, bytes, LARGE));
    NATIVE(gpushim_copy_from_device(back, memory, LARGE, stream));
    OK(memcmp(back, bytes, LARGE));
}

TEST(large_copies) {
    sweep(copy_large);
}

TEST(large_copies_with_workers) {
    sweep_with_workers(copy_large);
}
