/* Under the layer, a mapping gives its memory up at the free. */
#include "mapping/pins.h"

static void check_is_revoked(Pinned pinned) {
    CHECK_EQ(*pinned.host, 0);
    FAILS(gdr_copy_to_mapping(pinned.pin, (void *)pinned.host, "x", 1), EINVAL, "has been freed");
    CHECK(is_freed(pinned));
    release(pinned);
}

static Pinned written(char *memory) {
    Pinned pinned = pin_page(memory);
    *pinned.host = 5;
    CHECK_EQ(*pinned.host, 5);
    return pinned;
}

TEST(a_free_releases_the_memory) {
    int is_persistent;
    open_session();
    OK(gdr_get_attribute(session, GDR_ATTR_USE_PERSISTENT_MAPPING, &is_persistent) || is_persistent);
    size_t before = free_device_memory();
    char *memory = allocate(64 * MIB);
    Pinned pinned = written(memory + 33 * MIB);
    CHECK(cuMemFree((CUdeviceptr)memory + 512) != CUDA_SUCCESS && *pinned.host == 5);
    OK(cuMemFree((CUdeviceptr)memory));
    CHECK_EQ(free_device_memory(), before);
    check_is_revoked(pinned);
}

TEST(so_does_every_other_end_of_an_allocation) {
    CUdeviceptr pooled;
    open_session();
    char *segments = shareable_segments(2, 0);
    OK(cuMemAllocAsync(&pooled, 3 * MIB, NULL) || cuCtxSynchronize());
    Pinned in_pool = written((char *)pooled + MIB), first = written(segments),
           second = written(segments + SEGMENT);
    Pinned in_context = written(allocate(100));
    OK(cuMemFreeAsync(pooled, NULL) || cuMemUnmap((CUdeviceptr)segments, SEGMENT));
    check_is_revoked(in_pool);
    check_is_revoked(first);
    OK(cuDevicePrimaryCtxReset(0));
    check_is_revoked(in_context);
    CHECK(*second.host == 5 && !is_freed(second));
}

TEST(a_neighbours_free_leaves_a_shared_page_alone) {
    open_session();
    char *neighbour = allocate(100), *own = allocate(100);
    Pinned pinned = written(own);
    OK(cuMemFree((CUdeviceptr)neighbour));
    CHECK(*pinned.host == 5 && !is_freed(pinned));
    OK(cuMemFree((CUdeviceptr)own));
    check_is_revoked(pinned);
}

TEST(many_cycles_in_both_orders_leak_nothing) {
    check_cycles_leak_nothing();
}

TEST(the_first_mapping_spoils_no_capture_on_any_stream) {
    CUstream stream;
    CUgraph graph;
    gpushim_mapping mapping;
    open_session();
    OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING) ||
       cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(gpushim_alloc_mapped(0, 100, 0, &mapping));
    OK(cuStreamEndCapture(stream, &graph));
}
