// A client of NCCL's wrappers, which declares them as NCCL's internal headers do.
#include "support/harness.h"

#include <cudaTypedefs.h>
#include <mutex>
#include <vector>

enum ncclResult_t { ncclSuccess, ncclUnhandledCudaError, ncclSystemError, ncclInternalError };

using gdr_t = struct gdr *;
struct gdr_mh_s {
    unsigned long h;
};
struct gdr_info {
    uint64_t va, mapped_size;
    uint32_t page_size;
    uint64_t tm_cycles;
    uint32_t cycles_per_ms;
    unsigned mapped : 1, wc_mapping : 1;
};
struct gdr_info_v2 {
    gdr_info first_form;
    int mapping_type;
};
enum gdr_attr { GDR_ATTR_USE_PERSISTENT_MAPPING = 1 };

ncclResult_t wrap_gdr_symbols();
gdr_t wrap_gdr_open();
ncclResult_t wrap_gdr_close(gdr_t);
ncclResult_t wrap_gdr_pin_buffer(gdr_t, unsigned long, size_t, uint64_t, uint32_t, gdr_mh_s *);
ncclResult_t wrap_gdr_pin_buffer_v2(gdr_t, unsigned long, size_t, uint32_t, gdr_mh_s *);
ncclResult_t wrap_gdr_unpin_buffer(gdr_t, gdr_mh_s);
ncclResult_t wrap_gdr_get_info(gdr_t, gdr_mh_s, gdr_info *);
ncclResult_t wrap_gdr_get_info(gdr_t, gdr_mh_s, gdr_info_v2 *);
ncclResult_t wrap_gdr_get_attribute(gdr_t, gdr_attr, int *);
ncclResult_t wrap_gdr_is_dma_buf_mmap(gdr_t, int *);
ncclResult_t wrap_gdr_map(gdr_t, gdr_mh_s, void **, size_t);
ncclResult_t wrap_gdr_unmap(gdr_t, gdr_mh_s, void *, size_t);
ncclResult_t wrap_gdr_runtime_get_version(int *, int *);
ncclResult_t wrap_gdr_driver_get_version(gdr_t, int *, int *);
ncclResult_t wrap_gdr_copy_to_mapping(gdr_mh_s, void *, const void *, size_t);
ncclResult_t wrap_gdr_copy_from_mapping(gdr_mh_s, void *, const void *, size_t);
bool ncclGdrPinV2Available();
bool ncclGdrIsInternalDmaBufBackend();
bool ncclGdrInternalDmaBufRequired();
std::mutex &getGdrMutex();
extern pthread_mutex_t gdrLock;

ncclResult_t ncclCudaLibraryInit();
int ncclCuMemEnable();
int ncclCuMemHostEnable();
ncclResult_t ncclCuMemGdrSupport(int, bool *);
ncclResult_t ncclCuStreamBatchMemOp(CUstream, unsigned, CUstreamBatchMemOpParams *);
extern int ncclCudaDriverVersionCache;
extern bool ncclCudaLaunchBlocking;
extern CUmemAllocationHandleType ncclCuMemHandleType;

// clang-format off
#define EACH_PFN(X) \
    X(cuInit, 2000) X(cuDriverGetVersion, 2020) X(cuGetProcAddress, 11030) X(cuDeviceGet, 2000) \
    X(cuDeviceGetAttribute, 2000) X(cuDeviceGetUuid, 9020) X(cuGetErrorString, 6000) X(cuGetErrorName, 6000) \
    X(cuMemGetAddressRange, 3020) X(cuLaunchKernel, 4000) X(cuLaunchKernelEx, 11060) X(cuCtxCreate, 11040) \
    X(cuCtxDestroy, 4000) X(cuCtxGetCurrent, 4000) X(cuCtxSetCurrent, 4000) X(cuCtxGetDevice, 2000) \
    X(cuMemAddressReserve, 10020) X(cuMemAddressFree, 10020) X(cuMemCreate, 10020) X(cuMemMap, 10020) \
    X(cuMemGetAllocationGranularity, 10020) X(cuMemExportToShareableHandle, 10020) X(cuMemRelease, 10020) \
    X(cuMemImportFromShareableHandle, 10020) X(cuMemRetainAllocationHandle, 11000) X(cuMemSetAccess, 10020) \
    X(cuMemUnmap, 10020) X(cuMemGetAllocationPropertiesFromHandle, 10020) X(cuPointerGetAttribute, 4000) \
    X(cuMemGetHandleForAddressRange, 11070) X(cuMulticastAddDevice, 12010) X(cuMulticastBindMem, 12010) \
    X(cuMulticastBindAddr, 12010) X(cuMulticastCreate, 12010) X(cuMulticastGetGranularity, 12010) \
    X(cuMulticastUnbind, 12010) X(cuStreamBatchMemOp, 11070) X(cuStreamWaitValue32, 11070) \
    X(cuStreamWaitValue64, 11070) X(cuStreamWriteValue32, 11070) X(cuStreamWriteValue64, 11070) \
    X(cuDeviceGetCount, 2000) X(cuDevicePrimaryCtxRetain, 7000) X(cuDevicePrimaryCtxRelease, 11000) \
    X(cuPointerSetAttribute, 6000)
// These have no types in CUDA 12's headers.
#define EACH_NEWER_PFN(X) \
    X(cuLogicalEndpointIdReserve, 13030) X(cuLogicalEndpointIdRelease, 13030) X(cuLogicalEndpointCreate, 13030) \
    X(cuLogicalEndpointDestroy, 13030) X(cuLogicalEndpointAddDevice, 13030) X(cuLogicalEndpointQuery, 13030) \
    X(cuLogicalEndpointGetLimits, 13030) X(cuLogicalEndpointExport, 13030) X(cuLogicalEndpointImport, 13030) \
    X(cuLogicalEndpointBindAddr, 13030) X(cuLogicalEndpointUnbind, 13030) X(cuDeviceGetCliqueCount, 13040) \
    X(cuDeviceGetCliqueInfo, 13040)
// clang-format on
#define DECLARE(name, version) extern PFN_##name##_v##version pfn_##name;
EACH_PFN(DECLARE)
#define DECLARE_UNTYPED(name, version) extern void *pfn_##name;
EACH_NEWER_PFN(DECLARE_UNTYPED)

static int release = 23007;

extern "C" ncclResult_t ncclGetVersion(int *version) {
    *version = release;
    return ncclSuccess;
}

static void write_file(const char *name, const char *text) {
    scratch_file(name, text, strlen(text));
}

// Counts in `count`. It uses the name only with # and ##, so that cuda.h's macros do not rename it.
#define COMPARE(name, version)                                                                               \
    CHECK(pfn_##name && (void *)pfn_##name == driver_entry_point(#name, version));                           \
    count++;

TEST(every_pointer_is_the_drivers_own) {
    int count = 0;
    CHECK(pfn_cuDeviceGet == nullptr);
    OK(ncclCudaLibraryInit());
    EACH_PFN(COMPARE)
    CHECK_EQ(count, 45);
    CUcontext context;
    CUdevice device = -1;
    OK(pfn_cuCtxCreate(&context, nullptr, 0, 0, 0));
    OK(pfn_cuCtxGetDevice(&device));
    CHECK_EQ(device, 0);
}

TEST(up_to_2_20_ctx_create_takes_three_arguments) {
    release = 22005;
    OK(ncclCudaLibraryInit());
    CHECK((void *)pfn_cuCtxCreate == driver_entry_point("cuCtxCreate", 3020));
}

TEST(from_2_32_the_uuid_is_that_of_the_mig_instance) {
    release = 23207;
    OK(ncclCudaLibraryInit());
    CHECK((void *)pfn_cuDeviceGetUuid == driver_entry_point("cuDeviceGetUuid", 11040));
}

TEST(a_newer_driver_fills_the_newer_pointers) {
    int count = 0;
    simulate("GPUSHIM_SIM_CUDA", "13.4");
    OK(ncclCudaLibraryInit());
    EACH_NEWER_PFN(COMPARE)
    CHECK_EQ(count, 13);
}

TEST(an_older_release_is_refused) {
    release = 21701;
    FAILS(ncclCudaLibraryInit(), ncclSystemError, "NCCL 2.17 have not been verified");
    FAILS(ncclCudaLibraryInit(), ncclSystemError, "set GPUSHIM_NCCL_VERSION");
    CHECK(pfn_cuDeviceGet == nullptr);
}

TEST(the_user_may_choose_the_release) {
    release = 24000;
    setenv("GPUSHIM_NCCL_VERSION", "2.19.4", 1);
    OK(ncclCudaLibraryInit());
    CHECK((void *)pfn_cuCtxCreate == driver_entry_point("cuCtxCreate", 3020));
}

TEST(an_old_driver_leaves_optional_pointers_null) {
    simulate("GPUSHIM_SIM_CUDA", "11.4");
    OK(ncclCudaLibraryInit());
    CHECK(pfn_cuMemCreate && !pfn_cuMulticastCreate && !pfn_cuMemGetHandleForAddressRange);
    CHECK(!ncclCuMemEnable() && !ncclCuMemHostEnable());
}

TEST(a_missing_required_function_sets_no_pointer) {
    simulate("GPUSHIM_SIM_WITHOUT", "cuGetErrorString");
    FAILS(ncclCudaLibraryInit(), ncclSystemError, "has no cuGetErrorString");
    CHECK(pfn_cuInit == nullptr);
}

TEST(no_driver) {
    setenv("GPUSHIM_LIBCUDA", "/no/such/folder", 1);
    FAILS(ncclCudaLibraryInit(), ncclSystemError, "no libcuda.so.1 there");
    CHECK(!ncclCuMemEnable() && !ncclCuMemHostEnable());
}

TEST(the_globals_are_shared_with_the_host) {
    CHECK(ncclCudaDriverVersionCache == -1 && !ncclCudaLaunchBlocking && ncclCuMemHandleType == 1);
    ncclCudaDriverVersionCache = 12345;
    setenv("CUDA_LAUNCH_BLOCKING", "00", 1);
    OK(ncclCudaLibraryInit());
    CHECK(ncclCudaLaunchBlocking && ncclCudaDriverVersionCache == 12345);
    std::lock_guard<std::mutex> held(getGdrMutex());
    CHECK(pthread_mutex_trylock(&gdrLock) != 0);
}

struct Expected {
    int release;
    const char *variable, *value;
    int cumem, cumem_host;
};

TEST(cumem_follows_each_releases_rules) {
    static Expected current;
    need_simulator();
    for (Expected expected : std::vector<Expected>{
             {23007, "GPUSHIM_SIM_CUDA", "13.0", 1, 1},
             {23007, "GPUSHIM_SIM_CUDA", "12.5", 1, 0},
             {23007, "GPUSHIM_SIM_CUDA", "11.8", 0, 0},
             {23007, "GPUSHIM_SIM_WITHOUT", "vmm", 0, 0},
             {23007, "GPUSHIM_SIM_FAIL", "cuMemCreate=1", 1, 0},
             {23007, "NCCL_CUMEM_ENABLE", "0x7", 7, 1},
             {23007, "NCCL_CUMEM_ENABLE", "-1", 0, 1},
             {23007, "NCCL_CUMEM_ENABLE", "", 1, 1},
             {23007, "NCCL_CUMEM_HOST_ENABLE", "0", 1, 0},
             {23102, "NCCL_CUMEM_HOST_ENABLE", "256", 1, 256},
             {23207, "NCCL_CUMEM_HOST_ENABLE", "256", 1, 1},
             {23207, "GPUSHIM_SIM_CUDA", "12.5", 1, 0},
             {22403, "GPUSHIM_SIM_WITHOUT", "rdma", 1, 1},
             {22304, "GPUSHIM_SIM_WITHOUT", "rdma", 0, 0},
             {22304, "NCCL_CUMEM_HOST_ENABLE", "5", 1, 5},
             {21806, "GPUSHIM_SIM_CUDA", "13.0", 0, 0},
             {21806, "NCCL_CUMEM_ENABLE", "-1", 1, 0},
         }) {
        current = expected;
        OK(in_child([] {
            release = current.release;
            setenv(current.variable, current.value, 1);
            OK(ncclCudaLibraryInit());
            CHECK_EQ(ncclCuMemEnable(), current.cumem);
            CHECK_EQ(ncclCuMemHostEnable(), current.cumem_host);
            CHECK_EQ(sim_live("handles"), 0);
            expect_early_exit();
            _exit(0);
        }));
    }
}

static void fail_the_first_trial_and_change_device(int answer_there) {
    simulate("GPUSHIM_SIM_FAIL", "cuMemCreate:1=1");
    OK(ncclCudaLibraryInit());
    CHECK_EQ(ncclCuMemHostEnable(), 0);
    OK(gpushim_set_device(1));
    CHECK_EQ(ncclCuMemHostEnable(), answer_there);
    OK(gpushim_set_device(0));
    CHECK_EQ(ncclCuMemHostEnable(), 0);
}

TEST(up_to_2_31_host_cumem_is_tried_once) {
    release = 23102;
    fail_the_first_trial_and_change_device(0);
}

TEST(from_2_32_host_cumem_is_tried_on_each_device) {
    release = 23207;
    fail_the_first_trial_and_change_device(1);
}

static void check_cumem_suits_rdma(bool expected) {
    bool support = !expected;
    OK(ncclCudaLibraryInit());
    OK(ncclCuMemGdrSupport(0, &support));
    CHECK_EQ(support, expected);
}

TEST(cumem_suits_rdma_if_both_are_on) {
    need_simulator();
    OK(in_child([] { setenv("NCCL_CUMEM_ENABLE", "0", 1), check_cumem_suits_rdma(false); }));
    OK(in_child([] { simulate("GPUSHIM_SIM_WITHOUT", "rdma"), check_cumem_suits_rdma(false); }));
    check_cumem_suits_rdma(true);
    bool support = true;
    FAILS(ncclCuMemGdrSupport(99, &support), ncclUnhandledCudaError, "99");
    CHECK(!support);
    FAILS(ncclCuMemGdrSupport(0, nullptr), ncclUnhandledCudaError, "`support` is NULL");
}

static void check_that_every_device_gets_a_context() {
    unsigned flags;
    int active = 0;
    simulate("GPUSHIM_SIM_CUDA", "12.2");
    setenv("NCCL_CUMEM_HOST_ENABLE", "1", 1);
    OK(ncclCudaLibraryInit());
    OK(DRIVER(cuDevicePrimaryCtxGetState)(1, &flags, &active));
    CHECK(active && !current_context());
}

TEST(driver_12_2_gets_a_context_on_every_device) {
    need_simulator();
    OK(in_child(check_that_every_device_gets_a_context));
    release = 23207;
    check_that_every_device_gets_a_context();
}

TEST(nccl_conf_counts_but_the_environment_wins) {
    write_file(".nccl.conf", "# tuning\nNCCL_CUMEM_ENABLE=3\r\nCUDA_LAUNCH_BLOCKING=1\n");
    setenv("CUDA_LAUNCH_BLOCKING", "0", 1);
    OK(ncclCudaLibraryInit());
    CHECK_EQ(ncclCuMemEnable(), 3);
    CHECK(!ncclCudaLaunchBlocking && !getenv("NCCL_CUMEM_ENABLE"));
}

TEST(nccl_conf_file_takes_the_place_of_the_users_file) {
    write_file(".nccl.conf", "NCCL_CUMEM_ENABLE=3\n");
    write_file("job.conf", "NCCL_CUMEM_ENABLE=4");
    setenv("NCCL_CONF_FILE", "job.conf", 1);
    OK(in_child([] {
        release = 22203;
        // That release reads neither file: its home folder is the user database's.
        expect_early_exit();
        _exit(ncclCuMemEnable() >= 3);
    }));
    CHECK_EQ(ncclCuMemEnable(), 4);
}

TEST(nccl_cuda_path_ended_with_2_20) {
    setenv("NCCL_CUDA_PATH", "/no/such/folder", 1);
    OK(in_child([] { OK(ncclCudaLibraryInit()); }));
    release = 21904;
    FAILS(ncclCudaLibraryInit(), ncclSystemError, "NCCL_CUDA_PATH is /no/such/folder");
}

TEST(a_long_batch_is_split) {
    std::vector<CUstreamBatchMemOpParams> batch(600);
    std::vector<uint32_t> expected(batch.size());
    char *words = alloc_gpu_pages(4 * batch.size());
    for (size_t i = 0; i < batch.size(); i++) {
        batch[i].writeValue.operation = CU_STREAM_MEM_OP_WRITE_VALUE_32;
        batch[i].writeValue.address = (CUdeviceptr)words + 4 * i;
        batch[i].writeValue.value = expected[i] = 1000 + i;
    }
    OK(gpushim_set_device(0));
    OK(ncclCuStreamBatchMemOp(nullptr, batch.size(), batch.data()));
    CHECK(device_holds(words, expected.data(), 4 * batch.size()));
    OK(ncclCuStreamBatchMemOp(nullptr, 0, nullptr));
    FAILS(ncclCuStreamBatchMemOp(nullptr, 1, nullptr), ncclUnhandledCudaError, "`batchParams` is NULL");
}

// The order in which NCCL starts GDRCopy, maps its work queue, and takes it down again.
static void gdr_sequence(bool has_pin_v2, bool is_dmabuf = false) {
    const size_t size = 128 * KIB;
    int major = 0, minor = 0;
    gdr_mh_s pin;
    void *mapped;
    struct {
        gdr_info info;
        char guard[16];
    } guarded;
    need_gdrcopy();
    OK(wrap_gdr_symbols());
    gdr_t session = wrap_gdr_open();
    CHECK(session);
    OK(wrap_gdr_runtime_get_version(&major, &minor));
    CHECK(major == 2 && minor >= 1);
    OK(wrap_gdr_driver_get_version(session, &major, &minor));
    CHECK(major == 2 && minor >= 1);
    if (ncclGdrPinV2Available() && on_simulator()) {
        int value = -1;
        OK(wrap_gdr_is_dma_buf_mmap(session, &value));
        CHECK_EQ(value, is_dmabuf);
        FAILS(wrap_gdr_get_attribute(session, GDR_ATTR_USE_PERSISTENT_MAPPING, nullptr), ncclSystemError,
              "`v` is NULL");
    }

    char *memory = alloc_gpu_pages(size);
    CHECK(ncclGdrPinV2Available() == has_pin_v2 || !on_simulator());
    if (ncclGdrPinV2Available()) {
        OK(wrap_gdr_pin_buffer_v2(session, (unsigned long)memory, size, 0, &pin));
    } else {
        FAILS(wrap_gdr_pin_buffer_v2(session, (unsigned long)memory, size, 0, &pin), ncclInternalError,
              "2.5");
        OK(wrap_gdr_pin_buffer(session, (unsigned long)memory, size, 0, 0, &pin));
    }
    OK(wrap_gdr_map(session, pin, &mapped, size));
    memset(&guarded, 0xee, sizeof guarded);
    OK(wrap_gdr_get_info(session, pin, &guarded.info));
    CHECK(guarded.info.va == (uintptr_t)memory && guarded.info.mapped &&
          all_bytes_are(guarded.guard, 0xee, 16));
    gdr_info_v2 longer = {};
    OK(wrap_gdr_get_info(session, pin, &longer));
    CHECK(longer.first_form.va == (uintptr_t)memory && longer.mapping_type != 0);

    auto *words = static_cast<volatile uint64_t *>(mapped);
    uint64_t head = 7, tail = 9, back = 0;
    words[100] = head;
    gpushim_store_fence();
    CHECK(device_holds(memory + 800, &head, 8));
    OK(gpushim_copy_to_device(memory + 8, &tail, 8, nullptr));
    CHECK_EQ(words[1], tail);
    OK(wrap_gdr_copy_to_mapping(pin, (char *)mapped + size - 8, &head, 8));
    OK(wrap_gdr_copy_from_mapping(pin, &back, (char *)mapped + size - 8, 8));
    CHECK_EQ(back, head);

    FAILS(wrap_gdr_map(session, pin, &mapped, size), ncclSystemError, "mapped already");
    OK(wrap_gdr_unmap(session, pin, mapped, size));
    OK(wrap_gdr_unpin_buffer(session, pin));
    FAILS(wrap_gdr_unpin_buffer(session, pin), ncclSystemError, "has been released");
    OK(wrap_gdr_close(session));
}

TEST(gdr_sequence_on_the_newest_library) {
    gdr_sequence(true);
}

TEST(gdr_sequence_on_2_3) {
    simulate("GPUSHIM_SIM_GDRCOPY", "2.3");
    gdr_sequence(false);
}

TEST(gdr_sequence_on_the_dmabuf_back_end) {
    simulate("GDRCOPY_USE_DMABUF_MMAP", "1");
    simulate("GPUSHIM_SIM_CUDA", "13.3");
    gdr_sequence(true, true);
}

TEST(the_setting_for_nccls_own_dmabuf_back_end_only_makes_a_session_required) {
    CHECK(!ncclGdrInternalDmaBufRequired());
    setenv("NCCL_GDRCOPY_USE_INTERNAL_DMABUF", "2", 1);
    CHECK(!ncclGdrInternalDmaBufRequired());
    write_file(".nccl.conf", "NCCL_GDRCOPY_USE_INTERNAL_DMABUF=1");
    unsetenv("NCCL_GDRCOPY_USE_INTERNAL_DMABUF");
    CHECK(ncclGdrInternalDmaBufRequired() && !ncclGdrIsInternalDmaBufBackend());
}

TEST(without_libgdrapi) {
    int major, minor;
    need_simulator(); // A GPU's window would serve.
    setenv("GPUSHIM_LIBGDRAPI", "/no/such/folder", 1);
    FAILS(wrap_gdr_symbols(), ncclSystemError, "no libgdrapi.so.2 there");
    FAILS(wrap_gdr_open(), nullptr, "before a successful wrap_gdr_symbols");
    CHECK_EQ(wrap_gdr_runtime_get_version(&major, &minor), ncclInternalError);
    CHECK_EQ(wrap_gdr_copy_to_mapping({}, &major, &minor, 4), ncclInternalError);
    CHECK(!ncclGdrPinV2Available());
}
