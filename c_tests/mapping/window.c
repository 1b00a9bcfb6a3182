/* The driver's window, through the native API: what it maps, and how it lives with its host. */
#include "window.h"
#include "both_sides.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

static gpushim_mapping mapping;

static bool has_primary_context(int device) {
    unsigned flags;
    int active;
    OK(DRIVER(cuDevicePrimaryCtxGetState)(device, &flags, &active));
    return active;
}

TEST(allocations_of_every_size_are_device_memory) {
    const size_t sizes[] = {1, 4097, PAGE, MIB, MIB + 1, 5 * MIB + 3};
    need_window();
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        CUmemorytype type;
        OK(gpushim_alloc_mapped(0, sizes[i], GPUSHIM_MAP_ALLOW_HOST, &mapping));
        struct gpushim_mapping_info info = info_of(mapping);
        OK(DRIVER(cuPointerGetAttribute)(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (CUdeviceptr)info.device));
        CHECK(info.provider == GPUSHIM_PROVIDER_WINDOW && type == CU_MEMORYTYPE_DEVICE);
        CHECK_EQ(((uintptr_t)info.host | (uintptr_t)info.device) % getpagesize(), 0);
        check_both_sides(mapping, sizes[i]);
        OK(gpushim_unmap(mapping));
    }
    FAILS(gpushim_alloc_mapped(0, SIZE_MAX / 2, 0, &mapping), GPUSHIM_ERROR_OUT_OF_MEMORY, "cannot allocate");
    FAILS(gpushim_alloc_mapped(0, (size_t)1 << 42, 0, &mapping), GPUSHIM_ERROR_OUT_OF_MEMORY,
          "cannot allocate");
}

TEST(a_thousand_small_buffers_share_blocks_and_mappings) {
    enum { COUNT = 1000 };
    static gpushim_mapping all[COUNT];
    need_window();
    OK(gpushim_set_device(0));
    size_t memory = free_device_memory();
    long mappings = window_mappings(), blocks = (COUNT * getpagesize() + SEGMENT - 1) / SEGMENT;
    for (size_t i = 0; i < COUNT; i++) {
        OK(gpushim_alloc_mapped(0, 8 + i, 0, &all[i]));
        OK(gpushim_mapping_write(all[i], i, &i, sizeof i));
    }
    CHECK_EQ(memory - free_device_memory(), blocks * SEGMENT);
    CHECK_EQ(window_mappings() - mappings, blocks);
    for (size_t i = 0; i < COUNT; i++) {
        CHECK(device_holds((char *)info_of(all[i]).device + i, &i, sizeof i));
        OK(gpushim_unmap(all[i]));
    }
    CHECK(free_device_memory() == memory && window_mappings() == mappings);
}

TEST(ranges_may_be_unaligned_share_pages_and_span_segments) {
    gpushim_mapping neighbour;
    need_window();
    char *start = shareable_segments(3, 0) + SEGMENT - 1001;
    OK(gpushim_map(start - 40, 40, &neighbour));
    OK(gpushim_map(start, SEGMENT + 3000, &mapping));
    OK(gpushim_memset(start - 40, 1, 40, NULL));
    check_both_sides(mapping, SEGMENT + 3000);
    CHECK(all_bytes_are(info_of(neighbour).host, 1, 40));
    OK(gpushim_unmap(mapping));
    check_both_sides(neighbour, 40);
}

TEST(each_device_is_found_by_its_address) {
    need_window();
    need_two_devices();
    OK(gpushim_alloc_mapped(1, 100, 0, &mapping));
    CHECK(info_of(mapping).ordinal == 1 && !has_primary_context(0));
    check_both_sides(mapping, 100);
}

TEST(sessions_pins_and_allocations_create_no_context) {
    struct gpushim_gdr_memory memory;
    gdr_mh_t pin;
    void *mapped;
    only_the_window();
    gdr_t session = gpushim_gdr_open();
    if (!session && !on_simulator())
        skip(gpushim_last_error());
    char *own = shareable_segments(1, 0);
    OK(gdr_pin_buffer(session, (unsigned long)own, PAGE, 0, 0, &pin));
    OK(gdr_map(session, pin, &mapped, PAGE));
    OK(gdr_copy_to_mapping(pin, mapped, "early", 6));
    OK(gpushim_gdr_alloc(session, 8, &memory) || gpushim_gdr_free(session, memory));
    CHECK(!has_primary_context(0));
    CHECK(device_holds(own, "early", 6));
}

TEST(memory_that_is_freed_while_mapped_stays_until_the_unmap) {
    char back[5];
    need_window();
    OK(gpushim_set_device(0));
    size_t before = free_device_memory();
    char *memory = shareable_segments(1, 0);
    OK(gpushim_map(memory, 5, &mapping));
    OK(gpushim_mapping_write(mapping, 0, "kept", 5));
    OK(DRIVER(cuMemUnmap)((CUdeviceptr)memory, SEGMENT));
    create_segment(memory, 0, BY_DESCRIPTOR);
    OK(gpushim_memset(memory, 7, 5, NULL));
    OK(gpushim_mapping_read(mapping, 0, back, 5) || strcmp(back, "kept"));
    OK(gpushim_mapping_write(mapping, 0, "late", 5));
    CHECK(device_holds(memory, "\7\7\7\7\7", 5));
    OK(gpushim_unmap(mapping));
    CHECK_EQ(before - free_device_memory(), SEGMENT);
}

TEST(a_mapping_and_its_memory_outlive_a_reset) {
    gpushim_mapping newer;
    need_window();
    OK(gpushim_alloc_mapped(0, 100, 0, &mapping));
    OK(gpushim_mapping_write(mapping, 0, "before", 7));
    OK(DRIVER(cuDevicePrimaryCtxReset)(0));
    OK(gpushim_alloc_mapped(0, 100, 0, &newer));
    check_both_sides(newer, 100);
    CHECK(device_holds(info_of(mapping).device, "before", 7));
    OK(gpushim_unmap(mapping));
    OK(DRIVER(cuDevicePrimaryCtxReset)(0));
    OK(gpushim_unmap(newer));
    CHECK(!has_primary_context(0));
}

static void pause_a_while(void *done) {
    usleep(50 * 1000);
    __atomic_store_n((int *)done, 1, __ATOMIC_SEQ_CST);
}

TEST(freeing_waits_for_queued_work_as_cumemfree_does) {
    CUstream stream;
    int done = 0;
    need_window();
    OK(gpushim_set_device(0));
    OK(gpushim_alloc_mapped(0, 100, 0, &mapping));
    OK(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING));
    OK(DRIVER(cuLaunchHostFunc)(stream, pause_a_while, &done));
    OK(DRIVER(cuMemsetD8Async)((CUdeviceptr)info_of(mapping).device, 1, 100, stream));
    OK(gpushim_unmap(mapping));
    CHECK(__atomic_load_n(&done, __ATOMIC_SEQ_CST));
    OK(DRIVER(cuStreamSynchronize)(stream));
}

static void self_test_allocate_and_free(void) {
    struct gpushim_gdr_memory memory;
    gpushim_mapping own;
    gdr_t session = gpushim_gdr_open();
    if (!session && !on_simulator())
        skip(gpushim_last_error());
    OK(gpushim_gdr_alloc(session, 8, &memory) || gpushim_gdr_free(session, memory));
    OK(gpushim_alloc_mapped(0, 100, 0, &own) || gpushim_unmap(own));
}

TEST(another_threads_graph_capture_is_undisturbed) {
    CUstream stream;
    CUgraph graph;
    void *target;
    only_the_window();
    OK(gpushim_set_device(0) || gpushim_alloc(0, 8, &target));
    /* A context's first native mapping would set this. Only the driver layer sees such a stream's capture. */
    OK(DRIVER(cuCtxSetFlags)(CU_CTX_SYNC_MEMOPS));
    OK(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING));
    OK(DRIVER(cuStreamBeginCapture)(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(DRIVER(cuMemsetD8Async)((CUdeviceptr)target, 1, 8, stream));
    in_thread(self_test_allocate_and_free);
    OK(DRIVER(cuStreamEndCapture)(stream, &graph));
}

static volatile char *parents_address;

static void touch_the_parents_mapping(void) {
    FAILS(gpushim_mapping_write(mapping, 0, "c", 1), GPUSHIM_ERROR_INVALID_ARGUMENT, "forked");
    FAILS(gpushim_alloc_mapped(0, 8, 0, &mapping), GPUSHIM_ERROR_FORKED, "fork");
    *parents_address = 'c';
}

TEST(a_child_inherits_no_mapping_and_spoils_none) {
    need_real_kernel();
    need_native_execution();
    need_window();
    OK(gpushim_alloc_mapped(0, 100, 0, &mapping));
    parents_address = info_of(mapping).host;
    CHECK_EQ(in_child(touch_the_parents_mapping), 128 + SIGSEGV);
    check_both_sides(mapping, 100);
}

static int control_node(void) {
    /* Only the library's has a signal set. */
    for (int fd = 3; fd < 1024; fd++)
        if (fcntl(fd, F_GETSIG) > 0)
            return fd;
    return -1;
}

TEST(the_host_may_close_or_reuse_any_descriptor) {
    gpushim_mapping later;
    need_window();
    char *memory = shareable_segments(1, 0);
    OK(close(STDIN_FILENO) || gpushim_map(memory, 100, &mapping));
    CHECK_EQ(fcntl(STDIN_FILENO, F_GETFD), -1);
    int kept = control_node();
    CHECK(kept > 2 && dup2(open("/dev/null", O_RDONLY), kept) == kept);
    OK(gpushim_map(memory + PAGE, 100, &later));
    check_both_sides(mapping, 100);
    check_both_sides(later, 100);
    OK(gpushim_unmap(mapping) || gpushim_unmap(later));
    CHECK(fcntl(kept, F_GETFD) == 0 && control_node() != kept);
}

TEST(a_small_buffers_place_goes_to_no_other_while_it_is_mapped) {
    gpushim_mapping neighbour, second, successor;
    need_window();
    OK(gpushim_alloc_mapped(0, 100, 0, &neighbour) || gpushim_alloc_mapped(0, 100, 0, &mapping));
    void *place = info_of(mapping).device;
    OK(gpushim_map(place, 100, &second) || gpushim_unmap(mapping));
    OK(gpushim_alloc_mapped(0, 100, 0, &successor));
    CHECK(info_of(successor).device != place);
    OK(gpushim_unmap(second) || gpushim_alloc_mapped(0, 100, 0, &successor));
    CHECK(info_of(successor).device == place);
}

TEST(what_takes_the_place_of_host_memory_is_open_to_every_gpu) {
    CUmemLocation other = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = 1};
    unsigned long long access;
    need_window();
    need_two_devices();
    OK(gpushim_alloc_mapped(0, 100, GPUSHIM_MAP_ALLOW_HOST, &mapping));
    OK(DRIVER(cuMemGetAccess)(&access, &other, (CUdeviceptr)info_of(mapping).device));
    CHECK(info_of(mapping).provider == GPUSHIM_PROVIDER_WINDOW &&
          access == CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
}

TEST(a_contexts_first_mapping_may_be_made_during_a_capture) {
    CUstream stream;
    CUgraph graph;
    unsigned flags;
    only_the_window();
    OK(gpushim_set_device(0) || DRIVER(cuStreamCreate)(&stream, 0));
    OK(DRIVER(cuStreamBeginCapture)(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(gpushim_alloc_mapped(0, 100, 0, &mapping));
    OK(DRIVER(cuStreamEndCapture)(stream, &graph));
    OK(gpushim_mapping_read(mapping, 0, &flags, 1) || DRIVER(cuCtxGetFlags)(&flags));
    CHECK(flags & CU_CTX_SYNC_MEMOPS);
}

static void *churn(void *seed) {
    for (size_t round = 0; round < 25; round++) {
        size_t sent = (size_t)seed << 32 | round;
        gpushim_mapping own;
        OK(gpushim_alloc_mapped(0, 8 << round % 19, 0, &own));
        OK(gpushim_mapping_write(own, 0, &sent, sizeof sent));
        CHECK(device_holds(info_of(own).device, &sent, sizeof sent));
        OK(gpushim_unmap(own));
    }
    return NULL;
}

TEST(threads_share_the_blocks) {
    pthread_t threads[6];
    need_window();
    OK(gpushim_set_device(0));
    size_t before = free_device_memory();
    for (size_t i = 0; i < 6; i++)
        OK(pthread_create(&threads[i], NULL, churn, (void *)i));
    for (size_t i = 0; i < 6; i++)
        OK(pthread_join(threads[i], NULL));
    CHECK_EQ(free_device_memory(), before);
}

/* Each cycle maps a new block, so that an object which was left behind would keep 2 MiB. */
TEST(many_cycles_leak_no_descriptor_window_or_memory) {
    need_window();
    OK(gpushim_set_device(0));
    OK(gpushim_alloc_mapped(0, 8, 0, &mapping) || gpushim_unmap(mapping));
    unsigned long long window = window_in_use();
    long mappings = window_mappings(), descriptors = count_entries("/proc/self/fd");
    size_t memory = free_device_memory();
    for (size_t cycle = 0, back; cycle < (on_simulator() ? 100 : 10000); cycle++) {
        OK(gpushim_alloc_mapped(0, 8, 0, &mapping));
        OK(gpushim_mapping_write(mapping, 0, &cycle, 8) || gpushim_mapping_read(mapping, 0, &back, 8));
        CHECK_EQ(back, cycle);
        OK(gpushim_unmap(mapping));
    }
    CHECK_EQ(count_entries("/proc/self/fd"), descriptors);
    CHECK_EQ(window_mappings(), mappings);
    CHECK_EQ(window_in_use(), window);
    CHECK_EQ(free_device_memory(), memory);
}
