/* The native API: devices, memory, small copies, dma-buf and entry points. */
#include "support/harness.h"

TEST(version_and_status_names) {
    CHECK_EQ(gpushim_version(), GPUSHIM_VERSION);
    OK(strcmp(gpushim_last_error(), ""));
    OK(strcmp(gpushim_status_name(GPUSHIM_OK), "GPUSHIM_OK"));
    OK(strcmp(gpushim_status_name(GPUSHIM_ERROR_FORKED), "GPUSHIM_ERROR_FORKED"));
    OK(strcmp(gpushim_status_name(-7), "unknown status"));
}

static void fail_differently(void) {
    OK(strcmp(gpushim_last_error(), ""));
    FAILS(gpushim_check(99, 0), GPUSHIM_ERROR_INVALID_ARGUMENT, "GPUSHIM_FEATURE_");
}

TEST(the_message_is_per_thread_and_outlasts_successes) {
    FAILS(gpushim_device_count(NULL), GPUSHIM_ERROR_INVALID_ARGUMENT,
          "gpushim_device_count: `count` is NULL");
    in_thread(fail_differently);
    OK(gpushim_check(GPUSHIM_FEATURE_CUDA, 0));
    CHECK_HAS(gpushim_last_error(), "`count` is NULL");
}

TEST(device_info_agrees_with_the_driver_and_makes_no_context) {
    struct gpushim_device_info info;
    char text[256];
    int count, expected, active;
    unsigned flags;
    size_t memory;
    OK(gpushim_device_count(&count));
    OK(DRIVER(cuDeviceGetCount)(&expected));
    CHECK_EQ(count, expected);
    OK(gpushim_get_device_info(count - 1, &info, sizeof info));
    CHECK_EQ(info.ordinal, count - 1);
    OK(DRIVER(cuDeviceGetName)(text, sizeof text, info.ordinal));
    OK(strcmp(info.name, text));
    OK(DRIVER(cuDeviceGetPCIBusId)(text, sizeof text, info.ordinal));
    OK(strcmp(info.pci_bus_id, text));
    OK(DRIVER(cuDeviceTotalMem)(&memory, info.ordinal));
    CHECK_EQ(info.total_memory, memory);
    OK(DRIVER(cuDeviceGetAttribute)(&expected, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, info.ordinal));
    CHECK_EQ(info.compute_major, expected);
    OK(DRIVER(cuDeviceGetAttribute)(&expected, CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED, info.ordinal));
    CHECK_EQ((info.capabilities & GPUSHIM_CAN_DMABUF) != 0, expected);
    CHECK_EQ(gpushim_check(GPUSHIM_FEATURE_DMABUF, info.ordinal) == GPUSHIM_OK, expected);
    OK(DRIVER(cuDevicePrimaryCtxGetState)(info.ordinal, &flags, &active));
    CHECK(!active);
    FAILS(gpushim_get_device_info(count, &info, sizeof info), GPUSHIM_ERROR_NO_DEVICE, "there is no device");
    FAILS(gpushim_get_device_info(-2, &info, sizeof info), GPUSHIM_ERROR_NO_DEVICE, "no device -2");
}

TEST(a_struct_from_a_later_header_gets_zeros_in_its_new_fields) {
    struct {
        struct gpushim_device_info known;
        char new_fields[24], beyond[8];
    } later;
    memset(&later, 0xff, sizeof later);
    OK(gpushim_get_device_info(0, &later.known, sizeof later - sizeof later.beyond));
    CHECK(later.known.total_memory > 0);
    CHECK(all_bytes_are(later.new_fields, 0, sizeof later.new_fields));
    CHECK(all_bytes_are(later.beyond, 0xff, sizeof later.beyond));
    FAILS(gpushim_get_device_info(0, &later.known, sizeof(void *)), GPUSHIM_ERROR_INVALID_ARGUMENT, "sizeof");
    FAILS(gpushim_get_device_info(0, &later.known, SIZE_MAX), GPUSHIM_ERROR_INVALID_ARGUMENT, "sizeof");
    FAILS(gpushim_get_device_info(0, NULL, sizeof later.known), GPUSHIM_ERROR_INVALID_ARGUMENT, "NULL");
}

TEST(the_default_device_is_the_threads_then_the_settings) {
    void *memory;
    need_two_devices();
    OK(gpushim_alloc(GPUSHIM_DEVICE_DEFAULT, 8, &memory));
    CHECK_EQ(owning_device(memory), 0);
    setenv("GPUSHIM_DEVICE", "1", 1);
    OK(gpushim_alloc(GPUSHIM_DEVICE_DEFAULT, 8, &memory));
    CHECK_EQ(owning_device(memory), 1);
    CHECK(current_context() == NULL);
    OK(gpushim_set_device(0));
    OK(gpushim_alloc(GPUSHIM_DEVICE_DEFAULT, 8, &memory));
    CHECK_EQ(owning_device(memory), 0);
}

TEST(a_bad_device_setting_is_named) {
    void *memory;
    setenv("GPUSHIM_DEVICE", "first", 1);
    FAILS(gpushim_alloc(GPUSHIM_DEVICE_DEFAULT, 8, &memory), GPUSHIM_ERROR_BAD_SETTING,
          "GPUSHIM_DEVICE is \"first\"");
    setenv("GPUSHIM_DEVICE", "99", 1);
    FAILS(gpushim_alloc(GPUSHIM_DEVICE_DEFAULT, 8, &memory), GPUSHIM_ERROR_NO_DEVICE,
          "GPUSHIM_DEVICE: there is no");
    OK(gpushim_alloc(0, 8, &memory));
}

TEST(no_visible_gpu) {
    int count = 7;
    setenv("GPUSHIM_SIM_DEVICES", "0", 1);
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    OK(gpushim_locate(GPUSHIM_LIBRARY_CUDA, NULL, 0));
    FAILS(gpushim_device_count(&count), GPUSHIM_ERROR_NO_DEVICE, "CUDA_VISIBLE_DEVICES");
    CHECK_EQ(count, 0);
}

TEST(memory_of_the_hosts_own_context_is_used_in_place) {
    CUcontext own;
    CUdeviceptr memory;
    unsigned char *sent = random_bytes(6 * MIB, 1), *received = malloc(6 * MIB);
    OK(DRIVER(cuInit)(0));
    OK(DRIVER(cuCtxCreate)(&own, 0, 0));
    OK(DRIVER(cuMemAlloc)(&memory, 6 * MIB));
    OK(gpushim_set_device(0));
    CUcontext primary = current_context();
    OK(gpushim_copy_to_device((void *)memory, sent, 6 * MIB, NULL));
    OK(gpushim_copy_from_device(received, (void *)memory, 6 * MIB, NULL));
    OK(memcmp(sent, received, 6 * MIB));
    OK(gpushim_free((void *)memory));
    CHECK(current_context() == primary);
}

TEST(asynchronous_calls_keep_the_streams_order) {
    CUstream stream;
    char *first, *second, *pinned, pageable[32];
    OK(gpushim_set_device(0));
    OK(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING));
    OK(gpushim_alloc(0, 64, (void **)&first));
    OK(gpushim_alloc(0, 64, (void **)&second));
    OK(gpushim_alloc_pinned(0, 64, (void **)&pinned));
    memset(pinned, 0, 64);
    memset(pageable, 2, 32);
    OK(gpushim_memset_async(first, 1, 64, stream));
    OK(gpushim_copy_to_device_async(first + 32, pageable, 32, stream));
    memset(pageable, 3, 32);
    OK(gpushim_copy_to_device_async(second, first, 64, stream));
    OK(gpushim_copy_from_device_async(pinned, second, 64, stream));
    if (on_simulator())
        CHECK(all_bytes_are(pinned, 0, 64));
    OK(DRIVER(cuStreamSynchronize)(stream));
    CHECK(all_bytes_are(pinned, 1, 32) && all_bytes_are(pinned + 32, 2, 32));
}

TEST(empty_requests_succeed) {
    void *memory = &memory;
    OK(gpushim_alloc(0, 0, &memory));
    CHECK(memory == NULL);
    memory = &memory;
    OK(gpushim_alloc_pinned(0, 0, &memory));
    CHECK(memory == NULL);
    OK(gpushim_copy_to_device(NULL, NULL, 0, NULL));
    OK(gpushim_memset(NULL, 0, 0, NULL));
    OK(gpushim_free(NULL));
    OK(gpushim_free_pinned(NULL));
}

TEST(bad_ranges_change_nothing) {
    char *memory, host[200] = {0};
    void *out;
    OK(gpushim_alloc(0, 100, (void **)&memory));
    OK(gpushim_memset(memory, 9, 100, NULL));
    FAILS(gpushim_copy_to_device(memory + 1, host, 100, NULL), GPUSHIM_ERROR_OUT_OF_RANGE, "room for 99");
    FAILS(gpushim_memset(memory, 0, (size_t)-8, NULL), GPUSHIM_ERROR_OUT_OF_RANGE, "negative");
    FAILS(gpushim_copy_to_device(memory, (void *)-8, 100, NULL), GPUSHIM_ERROR_OUT_OF_RANGE, "overflows");
    FAILS(gpushim_copy_from_device(NULL, memory, 8, NULL), GPUSHIM_ERROR_INVALID_ARGUMENT,
          "host pointer is NULL");
    FAILS(gpushim_free(memory + 8), GPUSHIM_ERROR_INVALID_ARGUMENT, "8 bytes into the allocation");
    FAILS(gpushim_free(host), GPUSHIM_ERROR_INVALID_ARGUMENT, "never allocated");
    FAILS(gpushim_alloc(0, (size_t)1 << 50, &out), GPUSHIM_ERROR_OUT_OF_MEMORY, "bytes are free");
    OK(gpushim_copy_from_device(host, memory, 100, NULL));
    CHECK(all_bytes_are(host, 9, 100));
    OK(gpushim_free(memory));
}

TEST(ranges_may_span_mapped_segments_but_not_holes) {
    char *memory = map_segments(3, false);
    unsigned char *sent = random_bytes(7 * MIB, 2);
    OK(gpushim_copy_to_device(memory + 5, sent, 6 * MIB - 5, NULL));
    FAILS(gpushim_copy_to_device(memory, sent, 6 * MIB + 1, NULL), GPUSHIM_ERROR_OUT_OF_RANGE,
          "room for 6291456");
    CHECK(device_holds(memory + 5, sent, 6 * MIB - 5));
    FAILS(gpushim_free(memory), GPUSHIM_ERROR_INVALID_ARGUMENT, "cuMemUnmap");
}

TEST(pool_and_managed_memory) {
    CUdeviceptr pooled, managed;
    unsigned char *sent = random_bytes(8 * MIB + 1, 3);
    OK(gpushim_set_device(0));
    OK(DRIVER(cuMemAllocAsync)(&pooled, 8 * MIB, NULL));
    OK(DRIVER(cuMemAllocManaged)(&managed, 8 * MIB, CU_MEM_ATTACH_GLOBAL));
    OK(gpushim_copy_to_device((void *)pooled, sent, 8 * MIB, NULL));
    FAILS(gpushim_copy_to_device((void *)pooled, sent, 8 * MIB + 1, NULL), GPUSHIM_ERROR_OUT_OF_RANGE,
          "room for");
    OK(gpushim_copy_to_device((void *)managed, (void *)pooled, 8 * MIB, NULL));
    OK(memcmp((void *)managed, sent, 8 * MIB));
    OK(gpushim_free((void *)pooled));
    OK(gpushim_free((void *)managed));
}

TEST(a_dmabuf_spans_segments) {
    int fd;
    uint64_t offset;
    if (gpushim_check(GPUSHIM_FEATURE_DMABUF, 0) != GPUSHIM_OK)
        skip("needs dma-buf");
    char *memory = map_segments(3, true);
    OK(gpushim_export_dmabuf(memory + MIB, 4 * MIB, 0, &fd, &offset));
    CHECK_EQ(offset, 0);
    CHECK_EQ(lseek(fd, 0, SEEK_END), 4 * MIB);
    OK(gpushim_export_dmabuf(memory + MIB + 1, 4 * MIB, GPUSHIM_DMABUF_PREFER_PCIE, &fd, &offset));
    CHECK_EQ(offset, 1);
    CHECK_EQ(lseek(fd, 0, SEEK_END), 4 * MIB + getpagesize());
    FAILS(gpushim_export_dmabuf(memory, 8, 2, &fd, &offset), GPUSHIM_ERROR_INVALID_ARGUMENT, "`flags`");
}

static void export_is_retried(void) {
    void *memory;
    int fd;
    uint64_t offset;
    OK(gpushim_alloc(0, 8, &memory));
    OK(gpushim_export_dmabuf(memory, 8, GPUSHIM_DMABUF_PREFER_PCIE, &fd, &offset));
    CHECK_EQ(sim_calls("cuMemGetHandleForAddressRange"), 2);
}

TEST(the_pcie_flag_is_refused_as_unsupported) {
    simulate("GPUSHIM_SIM_CUDA", "13.0");
    export_is_retried();
}

TEST(the_pcie_flag_is_refused_as_invalid) {
    simulate("GPUSHIM_SIM_CUDA", "12.4");
    export_is_retried();
}

TEST(entry_points_have_the_signature_that_was_asked_for) {
    void *function;
    int version;
    OK(gpushim_driver_entry_point("cuMemFree", 3020, &function));
    CHECK(function == driver_symbol("cuMemFree_v2"));
    OK(gpushim_driver_entry_point("cuCtxGetDevice", 2000, &function));
    CHECK(function == driver_symbol("cuCtxGetDevice"));
    OK(DRIVER(cuDriverGetVersion)(&version));
    if (version >= 13000) {
        OK(gpushim_driver_entry_point("cuCtxGetDevice", 13000, &function));
        CHECK(function == driver_symbol("cuCtxGetDevice_v2"));
    }
    FAILS(gpushim_driver_entry_point("cuNothing", 2000, &function), GPUSHIM_ERROR_UNSUPPORTED,
          "has no cuNothing");
    CHECK(function == NULL);
    FAILS(gpushim_driver_entry_point("cuMemFree_v2", 3020, &function), GPUSHIM_ERROR_UNSUPPORTED,
          "_v suffix");
    FAILS(gpushim_driver_entry_point("cuInit", 99000, &function), GPUSHIM_ERROR_UNSUPPORTED, "upgrade");
    FAILS(gpushim_driver_entry_point("cuInit", 12, &function), GPUSHIM_ERROR_INVALID_ARGUMENT, "12040");
    FAILS(gpushim_driver_entry_point(NULL, 2000, &function), GPUSHIM_ERROR_INVALID_ARGUMENT,
          "`name` is NULL");
    FAILS(gpushim_driver_entry_point("cuInit", 2000, NULL), GPUSHIM_ERROR_INVALID_ARGUMENT,
          "`function` is NULL");
}

struct journal {
    int messages, last_level;
    char text[8192];
};

static void take_note(int level, const char *message, void *user_data) {
    struct journal *journal = user_data;
    journal->messages++;
    journal->last_level = level;
    snprintf(journal->text, sizeof journal->text, "%s", message);
    /* Calling back in must neither deadlock nor recurse. */
    CHECK_EQ(gpushim_set_log_callback(NULL, 0, NULL), GPUSHIM_ERROR_INVALID_STATE);
}

TEST(the_log_callback_gets_messages_up_to_its_level) {
    struct journal journal = {0};
    FAILS(gpushim_set_log_callback(take_note, 9, &journal), GPUSHIM_ERROR_INVALID_ARGUMENT, "GPUSHIM_LOG_");
    OK(gpushim_set_log_callback(take_note, GPUSHIM_LOG_INFO, &journal));
    OK(gpushim_locate(GPUSHIM_LIBRARY_CUDA, NULL, 0));
    CHECK_EQ(journal.messages, 1);
    CHECK_EQ(journal.last_level, GPUSHIM_LOG_INFO);
    CHECK_HAS(journal.text, "libcuda.so.1: using /");
    FAILS(gpushim_set_device(99), GPUSHIM_ERROR_NO_DEVICE, "no device 99");
    CHECK_HAS(journal.text, "no device 99");
    OK(gpushim_set_log_callback(NULL, 0, NULL));
    CHECK(gpushim_set_device(98) != GPUSHIM_OK);
    CHECK_EQ(journal.messages, 2);
}
