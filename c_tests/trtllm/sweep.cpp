// The life cycles of TensorRT-LLM's three wrappers.
#include "support/sweep/sweep.h"

#include <cudaDriverWrapper.h>
#include <gdrwrap.h>
#include <tllmStreamReaders.h>

#include <optional>

namespace gdrcopy = tensorrt_llm::runtime::gdrcopy;
using tensorrt_llm::common::CUDADriverWrapper;

// Whether `call` throws. The exception must carry the library's explanation.
template <class Call> static bool throws(Call call) {
    try {
        call();
        return false;
    } catch (std::runtime_error const &error) {
        CHECK_HAS(error.what(), gpushim_last_error());
        return true;
    }
}

// A function that could not be looked up has no result of its own to hand on.
static CUresult forwarded_code() {
    return fault_was_in("cuGetProcAddress") ? CUDA_ERROR_SHARED_OBJECT_INIT_FAILED : fault_result();
}

#define FORWARD(call) STEP_AS(STEP_FORWARDS, call, forwarded_code())

static void call_the_driver() {
    std::shared_ptr<CUDADriverWrapper> driver;
    const unsigned char *bytes = fresh_bytes();
    unsigned char *back = large_host_memory();
    char const *name = nullptr;
    CUdevice device = -1;
    int major = 0;
    STEP(throws([&] { driver = CUDADriverWrapper::getInstance(); }), true);
    char *memory = large_device_memory();
    OK(gpushim_set_device(0) || gpushim_copy_to_device(memory, bytes, SMALL, nullptr));
    FORWARD(driver->cuCtxGetDevice(&device));
    FORWARD(driver->cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    FORWARD(driver->cuMemcpyDtoH(back, reinterpret_cast<CUdeviceptr>(memory), SMALL));
    FORWARD(driver->cuGetErrorName(CUDA_ERROR_NOT_READY, &name));
    CHECK(device == 0 && major == 9 && memcmp(back, bytes, SMALL) == 0);
    CHECK_HAS(name, "CUDA_ERROR_NOT_READY");
}

TEST(the_driver_wrapper) {
    sweep(call_the_driver);
}

static void allocate_mapped_memory() {
    static bool has_failed;
    const unsigned char *bytes = fresh_bytes();
    gdrcopy::GdrMemDesc *description = nullptr;
    void *host = nullptr, *device = nullptr;
    gdr_t session;
    // As upstream, initialize() keeps its first answer. A fresh probe shows that nothing else does.
    if (has_failed || !ATTEMPT_AS(STEP_RELEASES, !gdrcopy::initialize(), true)) {
        has_failed = true;
        CHECK(!gdrcopy::initialize() && gpushim_gdr_probe() == 0);
        return;
    }
    STEP(!(session = gdrcopy::open()), true);
    while (
        !ATTEMPT(throws([&] { gdrcopy::gdrCudaMalloc(&host, &device, SMALL, &description, session); }), true))
        CHECK(!host && !device && !description);
    STEP(gdrcopy::copy_to_mapping(description->gdrMh, host, bytes, SMALL), fault_errno());
    CHECK(device_holds(device, bytes, SMALL));
    RELEASE(throws([&] { gdrcopy::gdrCudaFree(description, session); }), true);
    RELEASE(gdrcopy::close(session), fault_errno());
}

TEST(the_gdrcopy_wrapper) {
    sweep(allocate_mapped_memory);
}

// The size of the read, or else the -1 of a failure.
static int64_t unless_whole(int64_t count) {
    return count == SMALL ? 0 : count;
}

static void load_an_engine() {
    const unsigned char *bytes = fresh_bytes();
    unsigned char *back = large_host_memory();
    char *memory = large_device_memory();
    std::optional<StreamReader> plain;
    STEP(throws([&] { plain.emplace(SOURCE_FILE); }), true);
    STEP(unless_whole(plain->read(memory, SMALL)), -1);
    CHECK(device_holds(memory, bytes - source_offset(bytes), SMALL));

    GDSStreamReader reader(SOURCE_FILE);
    STEP(!reader.open(SOURCE_FILE), true);
    CHECK(reader.seek(source_offset(bytes), nvinfer1::SeekPosition::kSET));
    STEP(unless_whole(reader.read(back, SMALL, nullptr)), -1);
    STEP(unless_whole(reader.read(memory, SMALL, nullptr)), -1);
    CHECK(memcmp(back, bytes, SMALL) == 0 && device_holds(memory, bytes + SMALL, SMALL));
}

TEST(the_stream_readers) {
    sweep(load_an_engine);
}
