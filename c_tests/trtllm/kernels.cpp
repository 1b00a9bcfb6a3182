// Real kernels through CUDADriverWrapper. Between them the tests call every method.
#include "support/harness.h"

#include "tensorrt_llm/common/cudaDriverWrapper.h"

#include <vector>

using tensorrt_llm::common::CUDADriverWrapper;

#define PTX_HEAD ".version 7.8\n.target sm_90\n.address_size 64\n"

// Thread 0 of each block stores scale(block) + base + 1000 * the cluster's size.
static char kernel_ptx[] = PTX_HEAD R"(
.extern .func (.param .u32 result) scale(.param .u32 value);
.visible .global .u32 base = 7;
.visible .entry stamp(.param .u64 out) {
    .reg .u32 %block, %value, %term; .reg .u64 %at;
    mov.u32 %block, %ctaid.x;
    { .param .u32 argument; .param .u32 result;
      st.param.u32 [argument], %block; call (result), scale, (argument); ld.param.u32 %value, [result]; }
    ld.global.u32 %term, [base]; add.u32 %value, %value, %term;
    mov.u32 %term, %cluster_nctarank; mad.lo.u32 %value, %term, 1000, %value;
    ld.param.u64 %at, [out]; mad.wide.u32 %at, %block, 4, %at;
    st.u32 [%at], %value;
})";

static char const helper_ptx[] = PTX_HEAD R"(
.visible .func (.param .u32 result) scale(.param .u32 value) {
    .reg .u32 %value;
    ld.param.u32 %value, [value]; mul.lo.u32 %value, %value, 10; st.param.u32 [result], %value;
    ret;
})";

// Has the tensor unit load the 4 x 2 tile at (4, 1), and copies it out.
static char const tile_ptx[] = ".version 8.0\n.target sm_90\n.address_size 64\n"
                               R"(
.visible .entry tile(.param .u64 map, .param .u64 out) {
    .shared .align 128 .b8 box[32]; .shared .align 8 .b64 arrival;
    .reg .u64 %map, %at, %word; .reg .u32 %x, %y; .reg .pred %done;
    ld.param.u64 %map, [map]; ld.param.u64 %at, [out]; mov.u32 %x, 4; mov.u32 %y, 1;
    mbarrier.init.shared.b64 [arrival], 1; fence.proxy.async;
    mbarrier.arrive.expect_tx.shared.b64 _, [arrival], 32;
    cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [box], [%map, {%x, %y}], [arrival];
wait:
    mbarrier.try_wait.parity.shared.b64 %done, [arrival], 0; @!%done bra wait;
    ld.shared.u64 %word, [box]; st.u64 [%at], %word; ld.shared.u64 %word, [box+8]; st.u64 [%at+8], %word;
    ld.shared.u64 %word, [box+16]; st.u64 [%at+16], %word; ld.shared.u64 %word, [box+24]; st.u64 [%at+24], %word;
})";

static std::shared_ptr<CUDADriverWrapper> driver;
static void *out;
static void *parameters[] = {&out};

static void start() {
    CUdevice device;
    int major;
    need_gpu();
    OK(gpushim_set_device(0));
    driver = CUDADriverWrapper::getInstance();
    OK(driver->cuCtxGetDevice(&device));
    OK(driver->cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    if (major < 9)
        skip("needs compute capability 9");
    OK(gpushim_alloc(0, 64, &out));
}

static std::vector<uint32_t> words_at(CUdeviceptr address, size_t count) {
    std::vector<uint32_t> words(count);
    OK(driver->cuMemcpyDtoH(words.data(), address, 4 * count));
    return words;
}

static void check_stamps(uint32_t cluster) {
    uint32_t first = 7 + 1000 * cluster;
    CHECK(words_at((CUdeviceptr)out, 4) ==
          (std::vector<uint32_t>{first, first + 10, first + 20, first + 30}));
    OK(gpushim_memset(out, 0, 64, nullptr));
}

static std::vector<char> link_stamp() {
    CUlinkState state;
    char *cubin;
    size_t size;
    OK(driver->cuLinkCreate(0, nullptr, nullptr, &state));
    OK(driver->cuLinkAddData(state, CU_JIT_INPUT_PTX, kernel_ptx, sizeof kernel_ptx, "stamp", 0, nullptr,
                             nullptr));
    OK(driver->cuLinkAddFile(state, CU_JIT_INPUT_PTX,
                             scratch_file("scale.ptx", helper_ptx, sizeof helper_ptx - 1), 0, nullptr,
                             nullptr));
    OK(driver->cuLinkComplete(state, (void **)&cubin, &size));
    std::vector<char> image(cubin, cubin + size);
    OK(driver->cuLinkDestroy(state));
    return image;
}

TEST(a_linked_module_is_launched_in_three_ways) {
    CUmodule module;
    CUfunction stamp;
    CUdeviceptr base;
    size_t size;
    int clusters = 0;
    start();
    OK(driver->cuModuleLoadData(&module, link_stamp().data()));
    OK(driver->cuModuleGetFunction(&stamp, module, "stamp"));
    OK(driver->cuModuleGetGlobal(&base, &size, module, "base"));
    CHECK(size == 4 && words_at(base, 1)[0] == 7);

    CHECK(driver->cuLaunchKernel(stamp, 4, 1, 1, 1, 1, 1, 64 * KIB, nullptr, parameters, nullptr) !=
          CUDA_SUCCESS);
    OK(driver->cuFuncSetAttribute(stamp, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 64 * KIB));
    OK(driver->cuLaunchKernel(stamp, 4, 1, 1, 1, 1, 1, 64 * KIB, nullptr, parameters, nullptr));
    check_stamps(1);
    OK(driver->cuLaunchCooperativeKernel(stamp, 4, 1, 1, 1, 1, 1, 0, nullptr, parameters));
    check_stamps(1);

    CUlaunchAttribute pairs = {};
    pairs.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    pairs.value.clusterDim = {2, 1, 1};
    CUlaunchConfig config = {4, 1, 1, 1, 1, 1, 0, nullptr, &pairs, 1};
    OK(driver->cuOccupancyMaxActiveClusters(&clusters, stamp, &config));
    CHECK(clusters > 0);
    OK(driver->cuLaunchKernelEx(&config, stamp, parameters, nullptr));
    check_stamps(2);
    OK(driver->cuModuleUnload(module));
}

TEST(a_library_kernel_is_launched) {
    CUlibrary library;
    CUkernel stamp, absent;
    CUdeviceptr base;
    char const *name, *text;
    start();
    std::vector<char> image = link_stamp();
    OK(driver->cuLibraryLoadData(&library, image.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    OK(driver->cuLibraryGetKernel(&stamp, library, "stamp"));
    OK(driver->cuLibraryGetGlobal(&base, nullptr, library, "base"));
    CHECK_EQ(words_at(base, 1)[0], 7);
    OK(driver->cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 64 * KIB, stamp, 0));
    OK(driver->cuLaunchKernel((CUfunction)stamp, 4, 1, 1, 1, 1, 1, 64 * KIB, nullptr, parameters, nullptr));
    check_stamps(1);
    CUresult failure = driver->cuLibraryGetKernel(&absent, library, "absent");
    OK(driver->cuGetErrorName(failure, &name));
    OK(driver->cuGetErrorString(failure, &text));
    CHECK(!strcmp(name, "CUDA_ERROR_NOT_FOUND") && strstr(text, "not found"));
    OK(driver->cuLibraryUnload(library));
}

TEST(an_encoded_tensor_map_drives_a_tile_load) {
    uint32_t matrix[4][16];
    void *on_device, *map_on_device;
    alignas(128) CUtensorMap map;
    CUmodule module;
    CUfunction tile;
    start();
    for (uint32_t cell = 0; cell < 64; cell++)
        matrix[cell / 16][cell % 16] = cell;
    OK(gpushim_alloc(0, sizeof matrix, &on_device));
    OK(gpushim_alloc(0, sizeof map, &map_on_device));
    OK(gpushim_copy_to_device(on_device, matrix, sizeof matrix, nullptr));
    cuuint64_t const sizes[] = {16, 4}, row_bytes[] = {sizeof *matrix};
    cuuint32_t const box[] = {4, 2}, steps[] = {1, 1};
    OK(driver->cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_UINT32, 2, on_device, sizes, row_bytes,
                                      box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                                      CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
    OK(gpushim_copy_to_device(map_on_device, &map, sizeof map, nullptr));
    OK(driver->cuModuleLoadData(&module, tile_ptx));
    OK(driver->cuModuleGetFunction(&tile, module, "tile"));
    void *arguments[] = {&map_on_device, &out};
    OK(driver->cuLaunchKernel(tile, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    CHECK(words_at((CUdeviceptr)out, 8) == (std::vector<uint32_t>{20, 21, 22, 23, 36, 37, 38, 39}));
}
