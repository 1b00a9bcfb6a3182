/* The driver's window over the program's own memory of every kind. */
#include "both_sides.h"
#include "pins.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

static gpushim_mapping mapping;

static void check_maps(char *start, size_t size) {
    OK(gpushim_map(start, size, &mapping));
    CHECK_EQ(info_of(mapping).provider, GPUSHIM_PROVIDER_WINDOW);
    check_both_sides(mapping, size);
    OK(gpushim_unmap(mapping));
}

TEST(ordinary_memory_maps_and_can_still_be_shared) {
    CUipcMemHandle shared;
    open_session();
    char *before = allocate(9000), *small = allocate(100), *large = allocate(5 * MIB + 100);
    /* The small one's page now starts with no allocation. */
    OK(gpushim_free(before));
    check_maps(small + 1, 99);
    check_maps(large + MIB + 7, 4 * MIB + 93);
    OK(DRIVER(cuIpcGetMemHandle)(&shared, (CUdeviceptr)large));
}

TEST(pool_memory_maps) {
    CUdeviceptr small, large;
    open_session();
    OK(DRIVER(cuMemAllocAsync)(&small, 100, NULL) || DRIVER(cuMemAllocAsync)(&large, 70 * MIB, NULL));
    OK(DRIVER(cuCtxSynchronize)());
    check_maps((char *)small, 100);
    check_maps((char *)large + 5, 70 * MIB - 5);
    check_maps((char *)large + 50 * MIB + 9, 100);
}

TEST(a_range_may_span_many_segments_of_both_kinds) {
    enum { COUNT = 12 };
    CUdeviceptr start;
    open_session();
    OK(DRIVER(cuMemAddressReserve)(&start, (COUNT + 1) * SEGMENT, 0, 0, 0));
    for (int index = 0; index < COUNT; index++)
        create_segment((char *)start + index * SEGMENT, 0,
                       index % 3 ? CU_MEM_HANDLE_TYPE_NONE : BY_DESCRIPTOR);
    check_maps((char *)start + 77, COUNT * SEGMENT - 100);
    gdr_mh_t pin;
    FAILS(gdr_pin_buffer(session, start, COUNT * SEGMENT + 1, 0, 0, &pin), EINVAL, "memory ends at");
}

TEST(the_flag_tells_of_a_free_and_the_mapping_keeps_the_old_memory) {
    open_session();
    char *memory = allocate(4 * MIB);
    Pinned pinned = pin_page(memory);
    *pinned.host = 5;
    CHECK(!is_freed(pinned));
    OK(gpushim_free(memory));
    char *successor = allocate(4 * MIB);
    OK(gpushim_memset(successor, 7, 4 * MIB, NULL));
    CHECK_EQ(*pinned.host, 5);
    *pinned.host = 6;
    gpushim_store_fence();
    CHECK(device_holds(successor, "\7", 1) && is_freed(pinned));
    release(pinned);
}

TEST(a_shared_page_is_revoked_with_its_last_allocation) {
    open_session();
    char *first = allocate(512), *second = allocate(512), *elsewhere = allocate(PAGE), *anchor = allocate(8);
    OK(gpushim_free(elsewhere));
    CHECK((uintptr_t)first / PAGE == (uintptr_t)second / PAGE &&
          (uintptr_t)anchor / PAGE != (uintptr_t)first / PAGE);
    Pinned pinned = pin_page(second);
    OK(gpushim_free(first) || is_freed(pinned) ||
       gdr_copy_to_mapping(pinned.pin, (void *)pinned.host, "x", 1));
    CHECK(device_holds(second, "x", 1));
    OK(gpushim_free(second));
    CHECK(is_freed(pinned) && *pinned.host == 0);
    FAILS(gdr_copy_to_mapping(pinned.pin, (void *)pinned.host, "y", 1), EINVAL, "has been freed");
    release(pinned);
}

TEST(many_cycles_in_both_orders_leak_nothing) {
    check_cycles_leak_nothing();
}

/* The lines of /proc/self/maps for the driver, and a digest of its read-only data, where its pointers are. */
static uint64_t state_of_the_driver(void) {
    char line[512], access[5];
    uint64_t digest = 0, *start, *end;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps)) {
        if (!strstr(line, "/libcuda.so") || sscanf(line, "%p-%p %4s", &start, &end, access) != 3)
            continue;
        digest = digest * 31 + (uintptr_t)start + (uintptr_t)end + access[1];
        for (; strcmp(access, "r--p") == 0 && start < end && !under_valgrind(); start++)
            digest = digest * 31 + *start;
    }
    fclose(maps);
    return digest;
}

TEST(observing_the_driver_leaves_no_trace) {
    open_session();
    char *memory = allocate(MIB);
    uint64_t before = state_of_the_driver();
    release(pin_page(memory));
    CHECK(before && state_of_the_driver() == before);
    Dl_info owner;
    CHECK(dladdr(dlsym(dlopen("libgpushim.so.1", RTLD_LAZY), "ioctl"), &owner) &&
          !strstr(owner.dli_fname, "libgpushim"));
}

static void *pin_and_export(void *context) {
    OK(DRIVER(cuCtxSetCurrent)(context));
    for (int round = 0; round < 30; round++) {
        char *own = allocate(3 * MIB), value = (uintptr_t)pthread_self() / 4096 + round;
        int fd;
        OK(DRIVER(cuMemGetHandleForAddressRange)(&fd, (CUdeviceptr)own, MIB,
                                                 CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD, 0));
        Pinned pinned = pin_page(own + MIB);
        OK(gdr_copy_to_mapping(pinned.pin, (void *)pinned.host, &value, 1));
        CHECK(device_holds(own + MIB, &value, 1));
        release(pinned);
        OK(close(fd) || gpushim_free(own));
    }
    return NULL;
}

TEST(other_threads_exports_are_not_taken_for_a_pins) {
    pthread_t threads[4];
    open_session();
    for (int index = 0; index < 4; index++)
        OK(pthread_create(&threads[index], NULL, pin_and_export, current_context()));
    for (int index = 0; index < 4; index++)
        OK(pthread_join(threads[index], NULL));
}
