// Callers of TensorRT-LLM's three wrappers. Built alone, in an old tree, and in one with the _v1 namespace.
#include "support/harness.h"

// As in the load balancer's header, which comes first. Every tree has `runtime` outside the ABI namespace.
namespace tensorrt_llm::runtime {
class MoeLoadBalancer;
}

#include "gdrwrap.h"
#include "tensorrt_llm/common/cudaDriverWrapper.h"
#include "tllmStreamReaders.h"

#include <fcntl.h>
#include <functional>
#include <typeinfo>
#include <vector>

namespace gdrcopy = tensorrt_llm::runtime::gdrcopy;
using nvinfer1::SeekPosition;
using tensorrt_llm::common::CUDADriverWrapper;

#ifdef TREE
using Thrown = tensorrt_llm::common::TllmException;
#else
using Thrown = std::runtime_error;
#endif

static void check_throws(std::function<void()> action, char const *part) {
    try {
        action();
    } catch (Thrown const &error) {
        return CHECK_HAS(error.what(), part);
    }
    CHECK_HAS("nothing was thrown", part);
}

TEST(the_namespace_is_the_trees) {
#ifdef TREE_HAS_V1
    OK(strcmp(typeid(CUDADriverWrapper).name(), "N12tensorrt_llm3_v16common17CUDADriverWrapperE"));
#else
    OK(strcmp(typeid(CUDADriverWrapper).name(), "N12tensorrt_llm6common17CUDADriverWrapperE"));
#endif
    OK(strcmp(typeid(gdrcopy::GdrMemDesc).name(), "N12tensorrt_llm7runtime7gdrcopy10GdrMemDescE"));
}

TEST(gdrcopy_is_refused_until_it_is_initialised) {
    setenv("GPUSHIM_GDR", "off", 1);
    check_throws([] { gdrcopy::open(); }, "before gdrcopy::initialize()");
    FAILS(gdrcopy::initialize(), false, "turns GDRCopy off");
    CHECK(!gdrcopy::isInitialized());
    check_throws([] { gdrcopy::gdrCudaFree(nullptr, nullptr); }, "before gdrcopy::initialize()");
}

static gdr_t start_gdrcopy() {
    need_gdrcopy();
    CHECK(gdrcopy::initialize() && gdrcopy::isInitialized());
    return gdrcopy::open();
}

TEST(gdrcopy_raw_life_cycle) {
    gdr_t session = start_gdrcopy();
    char *memory = alloc_gpu_pages(GPU_PAGE_SIZE), back[6];
    int major = 0, minor = 0;
    gdr_mh_t pin;
    gdr_info_t info;
    void *mapped;
    static_assert(sizeof info == 40 && sizeof(gdrcopy::GdrMemDesc) == 40);
    gdrcopy::runtime_get_version(&major, &minor);
    CHECK_EQ(major, 2);
    gdrcopy::driver_get_version(session, &major, &minor);
    CHECK_EQ(major, 2);
    OK(gdrcopy::pin_buffer(session, (unsigned long)memory, 4096, 0, 0, &pin));
    OK(gdrcopy::get_info(session, pin, &info));
    CHECK(info.va == (uintptr_t)memory && !info.mapped);
    OK(gdrcopy::map(session, pin, &mapped, 4096));
    OK(gdrcopy::get_info(session, pin, &info));
    CHECK(info.mapped && info.wc_mapping);
    OK(gdrcopy::copy_to_mapping(pin, mapped, "model", 6));
    OK(gdrcopy::copy_from_mapping(pin, back, mapped, 6));
    CHECK(!strcmp(back, "model") && device_holds(memory, "model", 6));
    OK(gdrcopy::unmap(session, pin, mapped, 4096));
    OK(gdrcopy::map(session, pin, &mapped, 4096));
    // Some callers describe memory of their own, for gdrCudaFree only to unmap and unpin.
    gdrcopy::gdrCudaFree(new gdrcopy::GdrMemDesc{nullptr, mapped, 0, 4096, pin}, session);
    CHECK_EQ(gdrcopy::unpin_buffer(session, pin), EINVAL);
    OK(gdrcopy::close(session));
}

TEST(gdr_cuda_malloc_maps_what_the_device_sees) {
    gdr_t session = start_gdrcopy();
    void *host, *device, *neighbour;
    gdrcopy::GdrMemDesc *description;
    unsigned char *bytes = random_bytes(70000, 1);
    OK(gpushim_alloc(0, 8, &neighbour));
    gdrcopy::gdrCudaMalloc(&host, &device, 70000, &description, session);
    CHECK(description->gdrMapSize == 2 * GPU_PAGE_SIZE && ((uintptr_t)device & GPU_PAGE_OFFSET) == 0);
    CHECK((char *)description->gdrDeviceMem + description->gdrOffset == device);
    memcpy(host, bytes, 70000);
    gdrcopy::wc_store_fence();
    CHECK(device_holds(device, bytes, 70000));
    gdrcopy::gdrCudaFree(description, session);
    gdrcopy::gdrCudaFree(nullptr, session);
    if (on_simulator())
        CHECK(sim_live("device") == 1 && gdr_live("pins") == 0);
}

TEST(gdr_helpers_leak_nothing_when_they_fail) {
    simulate("GPUSHIM_SIM_FAIL", "gdr_pin_buffer:1=12, gdr_map:1=12, gdr_unmap:1=5");
    gdr_t session = start_gdrcopy();
    void *host;
    gdrcopy::GdrMemDesc *description;
    auto allocate = [&](size_t size) { gdrcopy::gdrCudaMalloc(&host, nullptr, size, &description, session); };
    check_throws([&] { allocate(0); }, "cannot map 0 bytes");
    check_throws([&] { allocate(SIZE_MAX - 5); }, "cannot map");
    check_throws([&] { allocate(8); }, "gdr_pin_buffer failed");
    check_throws([&] { allocate(8); }, "gdr_map failed");
    allocate(8);
    check_throws([&] { gdrcopy::gdrCudaFree(description, session); }, "gdr_unmap failed");
    CHECK_EQ(sim_live("device") + gdr_live("pins") + gdr_live("mappings"), 0);
}

TEST(the_wrapper_is_one_lasting_instance_that_does_not_start_cuda) {
    CUdevice device;
    CHECK(!CUDADriverWrapper::getInstanceIfLoaded());
    CUDADriverWrapper const *first = CUDADriverWrapper::getInstance().get();
    CHECK(CUDADriverWrapper::getInstanceIfLoaded().get() == first);
    CHECK_EQ(first->cuCtxGetDevice(&device), CUDA_ERROR_NOT_INITIALIZED);
    OK(gpushim_set_device(0));
    TLLM_CU_CHECK(first->cuCtxGetDevice(&device));
    TLLM_CU_CHECK_FREE_RESOURCE(CUDA_ERROR_DEINITIALIZED);
    check_throws([&] { TLLM_CU_CHECK(first->cuCtxGetDevice(nullptr)); },
                 "cuCtxGetDevice(nullptr): CUDA_ERROR_INVALID_VALUE");
    OK(in_child([] { FAILS(gpushim_cuCtxGetDevice(nullptr), CUDA_ERROR_NOT_INITIALIZED, "was forked"); }));
}

TEST(without_a_driver) {
    setenv("GPUSHIM_LIBCUDA", "/no/such/folder", 1);
    check_throws([] { CUDADriverWrapper::getInstance(); }, "no libcuda.so.1 there");
    FAILS(gpushim_cuLinkDestroy(nullptr), CUDA_ERROR_SHARED_OBJECT_INIT_FAILED, "no libcuda.so.1 there");
}

TEST(the_older_check_prints_a_failure_and_carries_on) {
    char printed[300] = {};
    auto driver = CUDADriverWrapper::getInstance();
    int file = open(scratch_file("printed", "", 0), O_RDWR), standard_error = dup(2);
    dup2(file, 2);
    cuErrCheck(CUDA_SUCCESS, driver);
    cuErrCheck(CUresult(2), driver);
    dup2(standard_error, 2);
    CHECK(pread(file, printed, sizeof printed - 1, 0) > 0);
    CHECK_HAS(printed, "error 2 in CUresult(2): CUDA_ERROR_OUT_OF_MEMORY");
    CHECK(!strstr(printed, "CUDA_SUCCESS"));
}

TEST(a_missing_entry_point_fails_only_its_own_call) {
    simulate("GPUSHIM_SIM_CUDA", "11.8");
    char const *name;
    FAILS(CUDADriverWrapper::getInstance()->cuLibraryUnload(nullptr), CUDA_ERROR_NOT_FOUND,
          "has no cuLibraryUnload");
    OK(CUDADriverWrapper::getInstance()->cuGetErrorName(CUDA_SUCCESS, &name));
}

template <class... Parameters>
static void call_with_zeros(CUresult (CUDADriverWrapper::*method)(Parameters...) const) {
    (CUDADriverWrapper::getInstance().get()->*method)(Parameters{}...);
}

TEST(each_method_reaches_the_function_of_its_name) {
    int methods = 0;
    need_simulator();
#define CALL(name, parameters, arguments)                                                                    \
    CHECK_EQ(sim_calls(#name), 0);                                                                           \
    call_with_zeros(&CUDADriverWrapper::name);                                                               \
    CHECK_EQ(sim_calls(#name), 1);                                                                           \
    methods++;
    GPUSHIM_FOR_EACH_DRIVER_FUNCTION(CALL)
    CHECK_EQ(methods, 25);
}

TEST(the_launch_configuration_goes_to_the_debug_log) {
    static std::string log;
    need_simulator();
    OK(gpushim_set_log_callback([](int, char const *message, void *) { log += message; }, GPUSHIM_LOG_DEBUG,
                                nullptr));
    CUlaunchAttribute attributes[2] = {};
    attributes[0].id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    attributes[0].value.clusterDim = {2, 1, 1};
    attributes[1].id = CU_LAUNCH_ATTRIBUTE_PRIORITY;
    attributes[1].value.priority = -1;
    CUlaunchConfig config = {4, 2, 1, 32, 1, 1, 512, nullptr, attributes, 2};
    CUDADriverWrapper::getInstance()->cuLaunchKernelEx(&config, nullptr, nullptr, nullptr);
    CUDADriverWrapper::getInstance()->cuLaunchKernelEx(nullptr, nullptr, nullptr, nullptr);
    CHECK_HAS(
        log.c_str(),
        "grid [4, 2, 1], block [32, 1, 1], 512 bytes shared, stream 0x0, cluster [2, 1, 1], priority -1");
    CHECK_HAS(log.c_str(), "cuLaunchKernelEx: no configuration");
}

constexpr size_t engineSize = 9 * MIB + 5;

TEST(gds_reader_reads_and_seeks_truthfully) {
    unsigned char *bytes = random_bytes(engineSize, 1), header[16];
    GDSStreamReader gds(scratch_file("engine", bytes, engineSize));
    nvinfer1::IStreamReaderV2 &reader = gds;
    void *weights;
    OK(gpushim_alloc(0, 10 * MIB, &weights));
    CHECK_EQ(reader.read(header, 16, nullptr), 16);
    CHECK_EQ(reader.read(weights, 10 * MIB, nullptr), engineSize - 16);
    CHECK(!memcmp(header, bytes, 16) && device_holds(weights, bytes + 16, engineSize - 16));
    CHECK_EQ(reader.read(weights, 1, nullptr), 0);

    CHECK(reader.seek(-4, SeekPosition::kEND) && reader.seek(1, SeekPosition::kCUR));
    CHECK(!reader.seek(-1, SeekPosition::kSET) && !reader.seek(INT64_MAX, SeekPosition::kCUR) &&
          !reader.seek(0, SeekPosition(3)));
    FAILS(reader.read(header, -1, nullptr), -1, "negative");
    FAILS(reader.read(weights, 11 * MIB, nullptr), -1, "run past the end");
    CHECK_EQ(reader.read(header, 16, nullptr), 3);
    OK(memcmp(header, bytes + engineSize - 3, 3));
    gds.reset();
    CHECK(reader.read(header, 1, nullptr) == 1 && header[0] == bytes[0]);
}

TEST(gds_reader_opens_and_closes_cleanly) {
    char byte;
    std::string path = scratch_file("engine", "x", 1);
    GDSStreamReader reader(path + ".missing");
    CHECK_HAS(gpushim_last_error(), "No such file");
    CHECK(!reader.isOpen() && reader.read(&byte, 1, nullptr) == -1 &&
          access((path + ".missing").c_str(), F_OK) != 0);
    int descriptors = count_entries("/proc/self/fd");
    CHECK(reader.open(path) && reader.open(path) && reader.isOpen());
    reader.close();
    reader.close();
    CHECK(!reader.isOpen() && count_entries("/proc/self/fd") == descriptors);
}

TEST(one_reader_closes_and_the_program_exits_with_the_other_open) {
    unsigned char *bytes = random_bytes(engineSize, 2);
    void *weights;
    if (on_simulator())
        setenv("GPUSHIM_FILE_ROUTE", "cufile", 1);
    OK(gpushim_alloc(0, engineSize, &weights));
    static GDSStreamReader second(scratch_file("engine", bytes, engineSize));
    CHECK_EQ(GDSStreamReader(scratch_file("other", bytes, 100)).read(weights, 100, nullptr), 100);
    CHECK_EQ(second.read(weights, engineSize, nullptr), engineSize);
    CHECK(device_holds(weights, bytes, engineSize));
}

TEST(the_plain_reader_needs_no_gpu_and_gives_0_at_the_end) {
    char text[10] = {};
    setenv("GPUSHIM_LIBCUDA", "/no/such/folder", 1);
    check_throws([] { StreamReader("/no/such/engine"); }, "cannot open \"/no/such/engine\"");
    StreamReader reader(scratch_file("engine", "plan", 4));
#if NV_TENSORRT_MAJOR >= 11
    auto read = [&] { return static_cast<nvinfer1::IStreamReaderV2 &>(reader).read(text, 9, nullptr); };
#else
    auto read = [&] { return static_cast<nvinfer1::IStreamReader &>(reader).read(text, 9); };
#endif
    CHECK(read() == 4 && !strcmp(text, "plan"));
    CHECK(read() == 0 && read() == 0);
}
