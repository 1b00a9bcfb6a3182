/* Which provider serves, and libgdrapi's API over those that are not libgdrapi. */
#include "both_sides.h"
#include "window.h"

#include <errno.h>

static gpushim_mapping mapping;

static int provider_with(const char *setting) {
    OK(setenv("GPUSHIM_GDR", setting, 1));
    OK(gpushim_alloc_mapped(0, 5000, 0, &mapping));
    check_both_sides(mapping, 5000);
    int provider = info_of(mapping).provider;
    OK(gpushim_unmap(mapping));
    return provider;
}

TEST(they_are_tried_in_order_and_each_can_be_chosen_or_excluded) {
    simulate("GPUSHIM_SIM_CUDA", "13.3");
    CHECK_EQ(provider_with("auto"), GPUSHIM_PROVIDER_GDRCOPY);
    CHECK_EQ(provider_with("window,libgdrapi"), GPUSHIM_PROVIDER_GDRCOPY);
    CHECK_EQ(provider_with("-libgdrapi"), GPUSHIM_PROVIDER_DMABUF);
    CHECK_EQ(provider_with("DMA-BUF"), GPUSHIM_PROVIDER_DMABUF);
    CHECK_EQ(provider_with("-libgdrapi, -dmabuf, host"), GPUSHIM_PROVIDER_WINDOW);
    CHECK_EQ(provider_with(" Window "), GPUSHIM_PROVIDER_WINDOW);
    CHECK_EQ(provider_with("host,-window,-dmabuf"), GPUSHIM_PROVIDER_GDRCOPY);
    CHECK_EQ(provider_with("off,host"), GPUSHIM_PROVIDER_HOST);
    setenv("GPUSHIM_GDR", "windows", 1);
    FAILS(gpushim_alloc_mapped(0, 8, 0, &mapping), GPUSHIM_ERROR_BAD_SETTING, "a list of libgdrapi, dmabuf");
}

TEST(with_none_the_error_gives_each_reason) {
    simulate_module("999.1", MIB, "");
    unsetenv("GPUSHIM_GDR");
    setenv("GPUSHIM_LIBGDRAPI", "/no/such/folder", 1);
    FAILS(gpushim_alloc_mapped(0, 8, 0, &mapping), GPUSHIM_ERROR_LIBRARY_NOT_FOUND,
          "no libgdrapi.so.2 there");
    CHECK_HAS(gpushim_last_error(), "a dma-buf cannot be used: the driver is for CUDA 13.0");
    CHECK_HAS(gpushim_last_error(),
              "the driver's window cannot be used: the nvidia kernel module is version");
}

TEST(memory_that_libgdrapi_refuses_goes_to_the_next_provider) {
    gdr_mh_t pin;
    need_simulator();
    char *not_for_rdma = shareable_segments(1, 0);
    OK(gpushim_map(not_for_rdma, 100, &mapping));
    CHECK_EQ(info_of(mapping).provider, GPUSHIM_PROVIDER_WINDOW);
    check_both_sides(mapping, 100);
    OK(gdr_pin_buffer(gdr_open(), (unsigned long)not_for_rdma, PAGE, 0, 0, &pin));
    CHECK(window_mappings() == 2 && gdr_live("pins") == 0);
}

TEST(an_allocation_that_one_provider_fails_goes_to_the_next) {
    simulate("GPUSHIM_SIM_CUDA", "13.3");
    simulate("GPUSHIM_SIM_FAIL", "cuMemGetHandleForAddressRange=801");
    CHECK_EQ(provider_with("dmabuf,host"), GPUSHIM_PROVIDER_HOST);
    CHECK_EQ(provider_with("-libgdrapi,host"), GPUSHIM_PROVIDER_WINDOW);
    struct gpushim_gdr_memory allocation;
    gdr_t session = gpushim_gdr_open();
    OK(gpushim_gdr_alloc(session, 100, &allocation));
    CHECK_EQ(window_mappings(), 1);
    OK(gpushim_gdr_free(session, allocation));
    CHECK_EQ(window_mappings() + sim_live("device"), 0);
}

static void check_cuda_has_not_started(void) {
    int count;
    CHECK_EQ(DRIVER(cuDeviceGetCount)(&count), CUDA_ERROR_NOT_INITIALIZED);
}

static void open_and_pin(void) {
    gdr_mh_t pin;
    gdr_t session = gdr_open();
    OK(gdr_pin_buffer(session, (unsigned long)shareable_segments(1, 0), PAGE, 0, 0, &pin));
}

TEST(a_child_can_use_the_gpu_after_a_requested_gdr_open) {
    int major, minor;
    need_simulator();
    setenv("GPUSHIM_GDR", "dmabuf,window", 1);
    CHECK(gdr_open());
    gdr_runtime_get_version(&major, &minor);
    check_cuda_has_not_started();
    OK(in_child(open_and_pin));
    simulate_module("999.1", MIB, "");
    setenv("GPUSHIM_GDR", "window", 1);
    FAILS(gdr_open(), NULL, "has been checked only in");
}

TEST(gdr_open_does_not_start_cuda_to_ask_about_dmabufs) {
    simulate("GPUSHIM_SIM_CUDA", "13.3");
    setenv("GPUSHIM_GDR", "-window", 1);
    setenv("GPUSHIM_LIBGDRAPI", "/no/such/folder", 1);
    FAILS(gdr_open(), NULL, "until CUDA has started");
    setenv("GPUSHIM_GDR", "dmabuf", 1);
    CHECK(gdr_open());
    check_cuda_has_not_started();
    setenv("GPUSHIM_GDR", "-window", 1);
    OK(DRIVER(cuInit)(0));
    CHECK(gdr_open());
}

TEST(a_dmabuf_maps_any_memory_for_any_caller) {
    int uses_dmabuf;
    simulate("GPUSHIM_SIM_CUDA", "13.3");
    setenv("GPUSHIM_LIBGDRAPI", "/no/such/folder", 1);
    OK(gpushim_check(GPUSHIM_FEATURE_GDRCOPY, 0));
    OK(gdr_get_attribute(gdr_open(), GDR_ATTR_USING_DMA_BUF_MMAP, &uses_dmabuf) || !uses_dmabuf);
    OK(gpushim_map(alloc_gpu_pages(MIB) + 77, 70000, &mapping));
    CHECK(info_of(mapping).provider == GPUSHIM_PROVIDER_DMABUF && sim_live("descriptors") == 0);
    check_both_sides(mapping, 70000);
}

TEST(a_dmabuf_maps_each_segment_of_a_heap) {
    simulate("GPUSHIM_SIM_CUDA", "13.3");
    setenv("GPUSHIM_GDR", "dmabuf", 1);
    OK(gpushim_map(map_segments(3, true) + 77, 2 * SEGMENT, &mapping));
    check_both_sides(mapping, 2 * SEGMENT);
}

/* Other processors may have a coherent link to the GPU. */
#ifdef __x86_64__
static const bool needs_self_test = false;
#else
static const bool needs_self_test = true;
#endif

TEST(anyone_gets_a_session_on_the_window_and_cuda_is_not_started_for_it) {
    only_the_window();
    if (needs_self_test) {
        FAILS(gdr_open(), NULL, "only a self-test can tell");
        check_cuda_has_not_started();
        return;
    }
    if (!gdr_open())
        CHECK(!on_simulator()), skip(gpushim_last_error());
    check_cuda_has_not_started();
    OK(in_child(open_and_pin));
    OK(gpushim_gdr_probe() || gpushim_check(GPUSHIM_FEATURE_GDRCOPY, 0));
}

TEST(a_window_that_cannot_hold_all_memory_gives_a_session_only_on_request) {
    simulate_module("580.178.04", 256 * MIB, "");
    for (int has_started = 0; has_started < 2; has_started++) {
        FAILS(gdr_open(), NULL,
              needs_self_test && !has_started ? "only a self-test can tell"
                                              : "window of 256 MiB cannot hold its 16384 MiB");
        CHECK_HAS(gpushim_last_error(), "GPUSHIM_GDR=auto,window");
        CHECK(gpushim_gdr_open());
    }
    FAILS(gpushim_gdr_probe(), EOPNOTSUPP, "cannot hold");
    FAILS(gpushim_check(GPUSHIM_FEATURE_GDRCOPY, 0), GPUSHIM_ERROR_UNSUPPORTED, "cannot hold");
    setenv("GPUSHIM_GDR", "window", 1);
    CHECK(gdr_open());
    OK(gpushim_gdr_probe() || gpushim_check(GPUSHIM_FEATURE_GDRCOPY, 0));
}

/* `memory` starts on a page, and is followed by two more. */
static void check_upstreams_model(char *memory, size_t page_size) {
    unsigned char *bytes = random_bytes(PAGE, 1), back[100];
    int major = 0, minor = 0, value = -1;
    gdr_mh_t pin, unaligned;
    gdr_info_v2_t info;
    char *mapped, host[8];
    gdr_t session = gdr_open();
    OK(gdr_driver_get_version(session, &major, &minor));
    CHECK(major == 2 && minor == 6);
    OK(gdr_get_attribute(session, GDR_ATTR_USE_PERSISTENT_MAPPING, &value) || value != 1);
    FAILS(gdr_get_attribute(session, 99, &value), EINVAL, "GDR_ATTR_");
    FAILS(gdr_pin_buffer(session, (unsigned long)host, 8, 0, 0, &pin), EINVAL, "not device memory");
    FAILS(gdr_pin_buffer_v2(session, (unsigned long)memory, 8, 2, &pin), EINVAL, "GDR_PIN_FLAG_");

    OK(gdr_pin_buffer_v2(session, (unsigned long)memory, PAGE - 1, GDR_PIN_FLAG_FORCE_PCIE, &pin));
    OK(gdr_get_info_v2(session, pin, &info));
    CHECK(info.va == (uintptr_t)memory && info.mapped_size == PAGE && info.page_size == page_size &&
          !info.mapped);
    FAILS(gdr_map(session, pin, (void **)&mapped, 2 * PAGE), EINVAL, "of a pin of 65536");
    FAILS(gdr_map_v2(session, pin, (void **)&mapped, PAGE, 99), EINVAL, "GDR_MAP_FLAG_");
    FAILS(gdr_map_v2(session, pin, (void **)&mapped, PAGE, GDR_MAP_FLAG_REQ_CACHE_MAPPING), EOPNOTSUPP,
          "only");
    OK(gdr_map(session, pin, (void **)&mapped, PAGE));
    FAILS(gdr_map(session, pin, (void **)&mapped, PAGE), EAGAIN, "mapped already");
    OK(gdr_get_info_v2(session, pin, &info) || !info.mapped);
    OK(gdr_copy_to_mapping(pin, mapped + 3, bytes, PAGE - 3));
    CHECK(device_holds(memory + 3, bytes, PAGE - 3));
    OK(gdr_copy_from_mapping(pin, back, mapped + 8, 100) || memcmp(back, bytes + 5, 100));
    FAILS(gdr_copy_to_mapping(pin, mapped + PAGE - 7, host, 8), EINVAL, "not inside a mapping");
    OK(gdr_get_callback_flag(session, pin, &value) || value != 0);
    OK(gdr_unmap(session, pin, mapped, PAGE));
    FAILS(gdr_copy_to_mapping(pin, mapped, host, 8), EINVAL, "not mapped");

    OK(gdr_pin_buffer(session, (unsigned long)memory + PAGE + 8, 8, 0, 0, &unaligned));
    FAILS(gdr_map(session, unaligned, (void **)&mapped, 8), EINVAL, "must start on a multiple of");
    OK(gdr_close(session));
    free(bytes);
}

TEST(upstreams_model_over_the_window) {
    gdr_mh_t pin;
    need_window();
    OK(gpushim_set_device(0));
    char *memory = shareable_segments(1, 0), *plain = alloc_gpu_pages(3 * PAGE);
    long before = window_mappings();
    check_upstreams_model(memory + PAGE, PAGE);
    check_upstreams_model(plain, PAGE);
    FAILS(gdr_pin_buffer(gdr_open(), (unsigned long)memory, SEGMENT + 1, 0, 0, &pin), EINVAL,
          "memory ends at");
    CHECK_EQ(window_mappings(), before);
}

TEST(upstreams_model_over_a_dmabuf) {
    simulate("GPUSHIM_SIM_CUDA", "13.3");
    setenv("GPUSHIM_GDR", "dmabuf", 1);
    check_upstreams_model(alloc_gpu_pages(3 * PAGE), getpagesize());
}
