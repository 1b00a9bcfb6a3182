/* The getters, the setters and the driver's properties. None needs a GPU. */
#include "scene.h"

static CUfileDrvProps_t properties(void) {
    CUfileDrvProps_t all;
    GOOD(cuFileDriverGetProperties(&all));
    return all;
}

static size_t size_of(CUFileSizeTConfigParameter_t parameter) {
    size_t value;
    GOOD(cuFileGetParameterSizeT(parameter, &value));
    return value;
}

static bool is_on(CUFileBoolConfigParameter_t parameter) {
    bool value;
    GOOD(cuFileGetParameterBool(parameter, &value));
    return value;
}

TEST(the_defaults_describe_the_drop_in) {
    CUfileBatchHandle_t batch;
    int level;
    setenv("GPUSHIM_THREADS", "3", 1);
    CUfileDrvProps_t all = properties();
    CHECK(all.nvfs.major_version == 0 && all.nvfs.dstatusflags == 0 && all.max_device_cache_size == 0);
    CHECK(all.nvfs.dcontrolflags == 1 << CU_FILE_ALLOW_COMPAT_MODE &&
          all.fflags & 1 << CU_FILE_BATCH_IO_SUPPORTED);
    CHECK_EQ(all.nvfs.max_direct_io_size, 16 * KIB);
    CHECK_EQ(size_of(CUFILE_PARAM_EXECUTION_MAX_IO_THREADS), 3);
    CHECK(is_on(CUFILE_PARAM_PROPERTIES_ALLOW_COMPAT_MODE) && !is_on(CUFILE_PARAM_USE_PCIP2PDMA));
    STATUS(cuFileBatchIOSetUp(&batch, all.max_batch_io_size + 1), CU_FILE_INVALID_VALUE);
    GOOD(cuFileBatchIOSetUp(&batch, all.max_batch_io_size));
    cuFileBatchIODestroy(batch);
    GOOD(cuFileGetStatsLevel(&level));
    CHECK_EQ(level, 0);
    GOOD(cuFileSetStatsLevel(0));
    STATUS(cuFileSetStatsLevel(1), CU_FILE_PLATFORM_NOT_SUPPORTED);
    STATUS(cuFileStatsStart(), CU_FILE_PLATFORM_NOT_SUPPORTED);
}

TEST(every_size_and_switch_comes_back) {
    for (int i = 0; i <= CUFILE_PARAM_PROPERTIES_BATCH_IO_TIMEOUT_MS; i++) {
        size_t least, most;
        GOOD(cuFileGetParameterMinMaxValue(i, &least, &most));
        CHECK(least <= size_of(i) && size_of(i) <= most);
        GOOD(cuFileSetParameterSizeT(i, SIZE_MAX));
        CHECK_EQ(size_of(i), most);
        GOOD(cuFileSetParameterSizeT(i, 100 + i));
    }
    GOOD(cuFileDriverOpen());
    for (int i = 0; i <= CUFILE_PARAM_PROPERTIES_BATCH_IO_TIMEOUT_MS; i++)
        CHECK_EQ(size_of(i), 100 + i);
    for (int i = 0; i <= CUFILE_PARAM_STREAM_MEMOPS_BYPASS; i++) {
        bool before = is_on(i);
        GOOD(cuFileSetParameterBool(i, !before));
        CHECK_EQ(is_on(i), !before);
    }
}

TEST(the_drivers_setters_show_in_the_properties_until_the_last_close) {
    GOOD(cuFileDriverOpen());
    GOOD(cuFileDriverSetPollMode(true, 8));
    GOOD(cuFileDriverSetMaxDirectIOSize(1024));
    GOOD(cuFileDriverSetMaxCacheSize(2048));
    GOOD(cuFileDriverSetMaxPinnedMemSize(4096));
    CUfileDrvProps_t all = properties();
    CHECK(all.nvfs.dcontrolflags & 1 << CU_FILE_USE_POLL_MODE && all.nvfs.poll_thresh_size == 8);
    CHECK(all.nvfs.max_direct_io_size == 1024 && all.max_device_cache_size == 2048);
    CHECK(all.max_device_pinned_mem_size == 4096 && is_on(CUFILE_PARAM_PROPERTIES_USE_POLL_MODE));
    GOOD(cuFileDriverClose());
    CHECK_EQ(properties().max_device_pinned_mem_size, UINT32_MAX - 3);
}

TEST(text_flags_and_slabs_come_back) {
    char text[5] = "?";
    CUfileP2PFlags_t flags;
    size_t sizes[2], counts[2];
    GOOD(cuFileGetParameterString(CUFILE_PARAM_LOGGING_LEVEL, text, 1));
    CHECK_EQ(text[0], 0);
    GOOD(cuFileSetParameterString(CUFILE_PARAM_LOGGING_LEVEL, "WARN"));
    STATUS(cuFileGetParameterString(CUFILE_PARAM_LOGGING_LEVEL, text, 4), CU_FILE_INVALID_VALUE);
    GOOD(cuFileGetParameterString(CUFILE_PARAM_LOGGING_LEVEL, text, 5));
    OK(strcmp(text, "WARN"));
    GOOD(cuFileDriverSetP2PFlags(CU_FILE_NVME_SUPPORTED, CUFILE_DMABUF));
    GOOD(cuFileDriverGetP2PFlags(CU_FILE_NVME_SUPPORTED, &flags));
    CHECK_EQ(flags, CUFILE_DMABUF);
    GOOD(cuFileSetParameterPosixPoolSlabArray((size_t[]){4, 64}, (size_t[]){8, 2}, 2));
    STATUS(cuFileGetParameterPosixPoolSlabArray(sizes, counts, 1), CU_FILE_INVALID_VALUE);
    STATUS(cuFileGetParameterGpuBounceBufferSlabArray(sizes, counts, 2), CU_FILE_INVALID_VALUE);
    GOOD(cuFileGetParameterPosixPoolSlabArray(sizes, counts, 2));
    CHECK(sizes[0] == 4 && sizes[1] == 64 && counts[0] == 8 && counts[1] == 2);
}

TEST(bad_arguments_are_refused) {
    size_t size;
    char text[8];
    STATUS(cuFileGetParameterSizeT(99, &size), CU_FILE_INVALID_VALUE);
    STATUS(cuFileSetParameterSizeT(-1, 1), CU_FILE_INVALID_VALUE);
    STATUS(cuFileSetParameterBool(99, true), CU_FILE_INVALID_VALUE);
    STATUS(cuFileGetParameterBool(0, NULL), CU_FILE_INVALID_VALUE);
    STATUS(cuFileGetParameterMinMaxValue(1, &size, NULL), CU_FILE_INVALID_VALUE);
    STATUS(cuFileSetParameterString(0, NULL), CU_FILE_INVALID_VALUE);
    STATUS(cuFileGetParameterString(0, text, -1), CU_FILE_INVALID_VALUE);
    STATUS(cuFileSetParameterPosixPoolSlabArray(&size, &size, -1), CU_FILE_INVALID_VALUE);
    STATUS(cuFileDriverSetP2PFlags(CU_FILE_MAX_TARGET_TYPES, 0), CU_FILE_INVALID_VALUE);
    STATUS(cuFileDriverGetProperties(NULL), CU_FILE_INVALID_VALUE);
}
