/* The native API for memory that CPU and GPU both address. */
#include "both_sides.h"

#include <sys/mman.h>

static void check_nothing_is_left(void) {
    if (on_simulator())
        CHECK_EQ(gdr_live("sessions") + gdr_live("pins") + gdr_live("mappings"), 0);
}

static void neighbours_reach_their_own_bytes(void) {
    void *first, *second;
    gpushim_mapping one, two;
    unsigned sync_memops = 0;
    need_gdrdrv();
    OK(gpushim_alloc(0, 40, &first));
    OK(gpushim_alloc(0, 40, &second));
    CHECK_EQ((uintptr_t)first / (64 * KIB), (uintptr_t)second / (64 * KIB));
    OK(gpushim_map(first, 40, &one));
    OK(gpushim_map(second, 40, &two));
    CHECK_EQ(info_of(one).provider, GPUSHIM_PROVIDER_GDRCOPY);
    OK(DRIVER(cuPointerGetAttribute)(&sync_memops, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, (CUdeviceptr)second));
    CHECK(sync_memops);
    OK(gpushim_memset(first, 1, 40, NULL));
    check_both_sides(two, 40);
    CHECK(all_bytes_are(info_of(one).host, 1, 40));
    OK(gpushim_unmap(two));
    check_both_sides(one, 40);
    OK(gpushim_unmap(one));
    check_nothing_is_left();
}

TEST(two_small_buffers_in_one_gpu_page) {
    neighbours_reach_their_own_bytes();
}

TEST(two_small_buffers_on_the_dmabuf_back_end) {
    simulate("GDRCOPY_USE_DMABUF_MMAP", "1");
    neighbours_reach_their_own_bytes();
}

TEST(an_unaligned_range_across_segments_sets_the_context_flag) {
    gpushim_mapping mapping;
    unsigned flags;
    need_gdrcopy();
    OK(gpushim_map(map_segments(3, true) + MIB + 7, 4 * MIB, &mapping));
    check_both_sides(mapping, 4 * MIB);
    OK(DRIVER(cuCtxGetFlags)(&flags));
    CHECK(flags & CU_CTX_SYNC_MEMOPS);
}

static void remember(int level, const char *message, void *text) {
    snprintf(text, 500, "%d %s", level, message);
}

TEST(without_the_context_flag_the_gap_is_reported) {
    gpushim_mapping mapping;
    char text[500] = "";
    simulate("GPUSHIM_SIM_CUDA", "12.0");
    OK(gpushim_set_log_callback(remember, GPUSHIM_LOG_WARN, text));
    OK(gpushim_map(map_segments(1, true), 8, &mapping));
    CHECK_HAS(text, "before a blocking copy to it is complete");
}

TEST(memory_without_the_rdma_flag) {
    gpushim_mapping mapping;
    need_gdrdrv();
    FAILS(gpushim_map(map_segments(1, false), 8, &mapping), GPUSHIM_ERROR_INVALID_ARGUMENT,
          "gpuDirectRDMACapable");
    check_nothing_is_left();
}

TEST(allocated_mappings_are_freed_and_checked) {
    gpushim_mapping mapping;
    char byte;
    need_gdrcopy();
    OK(gpushim_alloc_mapped(0, 100000, GPUSHIM_MAP_ALLOW_HOST, &mapping));
    CHECK(info_of(mapping).provider != GPUSHIM_PROVIDER_HOST);
    if (has_gdrdrv())
        CHECK_EQ(info_of(mapping).provider, GPUSHIM_PROVIDER_GDRCOPY);
    check_both_sides(mapping, 100000);
    FAILS(gpushim_mapping_write(mapping, 100000, &byte, 1), GPUSHIM_ERROR_OUT_OF_RANGE, "do not fit");
    FAILS(gpushim_mapping_read(mapping, SIZE_MAX, &byte, 1), GPUSHIM_ERROR_OUT_OF_RANGE, "do not fit");
    FAILS(gpushim_mapping_read(mapping, 0, &byte, SIZE_MAX), GPUSHIM_ERROR_OUT_OF_RANGE, "negative");
    FAILS(gpushim_mapping_read(mapping, 0, NULL, 1), GPUSHIM_ERROR_INVALID_ARGUMENT, "`dst` is NULL");
    OK(gpushim_unmap(mapping));
    FAILS(gpushim_unmap(mapping), GPUSHIM_ERROR_INVALID_ARGUMENT, "has been released");
    FAILS(gpushim_mapping_read(12345, 0, &byte, 1), GPUSHIM_ERROR_INVALID_ARGUMENT, "not a mapping");
    OK(gpushim_unmap(0));
    FAILS(gpushim_alloc_mapped(0, 0, 0, &mapping), GPUSHIM_ERROR_INVALID_ARGUMENT, "0 bytes");
    FAILS(gpushim_alloc_mapped(0, SIZE_MAX, 0, &mapping), GPUSHIM_ERROR_OUT_OF_MEMORY, "cannot allocate");
    FAILS(gpushim_alloc_mapped(0, 8, 2, &mapping), GPUSHIM_ERROR_INVALID_ARGUMENT, "`flags`");
    check_nothing_is_left();
    if (on_simulator())
        CHECK_EQ(sim_live("device"), 0);
}

TEST(a_failure_at_any_step_leaves_nothing) {
    gpushim_mapping mapping;
    simulate("GPUSHIM_SIM_FAIL", "gdr_pin_buffer:1=12, gdr_map:1=12, gdr_get_info_v2:3=5");
    for (int step = 0; step < 3; step++) {
        CHECK(gpushim_alloc_mapped(0, 8, GPUSHIM_MAP_ALLOW_HOST, &mapping) != GPUSHIM_OK);
        CHECK_EQ(mapping, 0);
        CHECK_EQ(sim_live("device") + sim_live("pinned"), 0);
        check_nothing_is_left();
    }
    OK(gpushim_alloc_mapped(0, 8, 0, &mapping));
}

TEST(host_memory_stands_in_only_on_request_and_only_for_new_memory) {
    gpushim_mapping mapping;
    void *existing;
    setenv("GPUSHIM_LIBGDRAPI", "/no/such/folder", 1);
    setenv("GPUSHIM_GDR", "libgdrapi", 1);
    FAILS(gpushim_alloc_mapped(0, 100, 0, &mapping), GPUSHIM_ERROR_LIBRARY_NOT_FOUND, "libgdrapi");
    OK(gpushim_alloc_mapped(0, 100, GPUSHIM_MAP_ALLOW_HOST, &mapping));
    CHECK_EQ(info_of(mapping).provider, GPUSHIM_PROVIDER_HOST);
    check_both_sides(mapping, 100);
    OK(gpushim_unmap(mapping));
    setenv("GPUSHIM_GDR", "libgdrapi, Host", 1);
    OK(gpushim_alloc_mapped(0, 100, 0, &mapping));
    CHECK_EQ(info_of(mapping).provider, GPUSHIM_PROVIDER_HOST);
    OK(gpushim_alloc(0, 100, &existing));
    FAILS(gpushim_map(existing, 100, &mapping), GPUSHIM_ERROR_LIBRARY_NOT_FOUND, "libgdrapi");
}

TEST(a_device_without_rdma) {
    simulate("GPUSHIM_SIM_WITHOUT", "rdma");
    FAILS(gpushim_check(GPUSHIM_FEATURE_GDRCOPY, 0), GPUSHIM_ERROR_UNSUPPORTED, "lacks GPUDirect RDMA");
}

/* Sets word 1 to say that it runs, waits for word 0, and answers in word 2 with that value plus 1. */
static const char echo_ptx[] =
    ".version 7.0\n.target sm_70\n.address_size 64\n"
    ".entry echo(.param .u64 words) {\n"
    "  .reg .u64 %at, %now, %until; .reg .u32 %value; .reg .pred %again;\n"
    "  ld.param.u64 %at, [words];\n"
    "  st.volatile.u32 [%at+4], 1;\n"
    "  mov.u64 %until, %globaltimer; add.u64 %until, %until, 10000000000;\n"
    "wait:\n"
    "  ld.volatile.u32 %value, [%at]; mov.u64 %now, %globaltimer;\n"
    "  setp.eq.u32 %again, %value, 0; setp.lt.and.u64 %again, %now, %until, %again;\n"
    "  @%again bra wait;\n"
    "  add.u32 %value, %value, 1; st.volatile.u32 [%at+8], %value;\n"
    "}\n";

TEST(a_running_kernel_and_the_cpu_exchange_a_flag) {
    gpushim_mapping mapping;
    CUmodule module;
    CUfunction echo;
    need_gpu();
    setenv("GPUSHIM_GDR", "off", 1);
    OK(gpushim_set_device(0));
    OK(gpushim_alloc_mapped(0, 12, GPUSHIM_MAP_ALLOW_HOST, &mapping));
    struct gpushim_mapping_info info = info_of(mapping);
    CHECK_EQ(info.provider, GPUSHIM_PROVIDER_HOST);
    volatile uint32_t *words = memset(info.host, 0, 12);
    OK(DRIVER(cuModuleLoadData)(&module, echo_ptx));
    OK(DRIVER(cuModuleGetFunction)(&echo, module, "echo"));
    OK(DRIVER(cuLaunchKernel)(echo, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&info.device}, NULL));
    while (!words[1])
        continue;
    CHECK_EQ(DRIVER(cuStreamQuery)(NULL), CUDA_ERROR_NOT_READY);
    words[0] = 41;
    gpushim_store_fence();
    while (!words[2])
        continue;
    CHECK_EQ(words[2], 42);
    OK(gpushim_unmap(mapping));
}

TEST(a_simulated_dmabuf_aliases_its_range_from_cuda_13_3) {
    int fd;
    uint64_t offset;
    simulate("GPUSHIM_SIM_CUDA", "13.3");
    char *memory = alloc_gpu_pages(MIB) + 128 * KIB + 5;
    OK(gpushim_memset(memory, 1, 10, NULL));
    OK(gpushim_export_dmabuf(memory, 10, 0, &fd, &offset));
    char *window = mmap(NULL, offset + 10, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    CHECK(window != MAP_FAILED && all_bytes_are(window + offset, 1, 10));
    memcpy(window + offset, "123456789", 10);
    CHECK(device_holds(memory - 2,
                       "\0\0"
                       "123456789",
                       12));
}

TEST(a_mapping_from_before_a_reset_frees_nobody_elses_memory) {
    gpushim_mapping mapping;
    void *newer;
    setenv("GPUSHIM_GDR", "off", 1);
    OK(gpushim_alloc_mapped(0, 4096, GPUSHIM_MAP_ALLOW_HOST, &mapping));
    OK(DRIVER(cuDevicePrimaryCtxReset)(0));
    OK(gpushim_alloc_pinned(0, 4096, &newer));
    OK(gpushim_unmap(mapping));
    OK(gpushim_free_pinned(newer));
}
