// Each face reaches device memory through the driver's window; on a GPU, while a kernel runs.
#include <tensorrt_llm/runtime/moeLoadBalancer/gdrwrap.h>

#include "both_sides.h"
#include "window.h"

#include <chrono>
#include <dlfcn.h>
#include <functional>
#include <string>

namespace gdrcopy = tensorrt_llm::runtime::gdrcopy;

// As NCCL's gdrwrap.h declares them.
int wrap_gdr_symbols();
gdr_t wrap_gdr_open();
int wrap_gdr_pin_buffer_v2(gdr_t, unsigned long, size_t, uint32_t, gdr_mh_t *);
int wrap_gdr_map(gdr_t, gdr_mh_t, void **, size_t);
int wrap_gdr_copy_to_mapping(gdr_mh_t, void *, void const *, size_t);
int wrap_gdr_copy_from_mapping(gdr_mh_t, void *, void const *, size_t);

// Words of the mapping. Each side writes its payload and then the message's number.
enum : size_t { QUESTION = 0, ASKED = 8, ANSWER = 16, ANSWERED = 24, WORDS = 32 };

// For each number from 1 to `count`, waits for the question (a, b) and answers 3a + b. Gives up after 100 s.
static char const ANSWER_PTX[] = R"(
.version 7.0
.target sm_70
.address_size 64
.entry answer(.param .u64 words, .param .u64 count) {
    .reg .u64 %at, %last, %number, %seen, %a, %b, %now, %until;
    .reg .pred %p;
    ld.param.u64 %at, [words];
    ld.param.u64 %last, [count];
    mov.u64 %until, %globaltimer;
    add.u64 %until, %until, 100000000000;
    mov.u64 %number, 1;
wait:
    mov.u64 %now, %globaltimer;
    setp.gt.u64 %p, %now, %until;
    @%p ret;
    ld.acquire.sys.u64 %seen, [%at+64];
    setp.ne.u64 %p, %seen, %number;
    @%p bra wait;
    ld.volatile.u64 %a, [%at];
    ld.volatile.u64 %b, [%at+8];
    mad.lo.u64 %a, %a, 3, %b;
    st.volatile.u64 [%at+128], %a;
    st.release.sys.u64 [%at+192], %number;
    add.u64 %number, %number, 1;
    setp.le.u64 %p, %number, %last;
    @%p bra wait;
})";

struct Face {
    void *device;
    std::function<int(size_t offset, void const *bytes, size_t size)> write;
    std::function<int(size_t offset, void *bytes, size_t size)> read;
};

static void exchange_with_a_kernel(Face const &face) {
    uint64_t count = 1000000;
    CUmodule module;
    CUfunction kernel;
    void *device = face.device, *arguments[] = {&device, &count};
    OK(DRIVER(cuModuleLoadData)(&module, ANSWER_PTX));
    OK(DRIVER(cuModuleGetFunction)(&kernel, module, "answer"));
    OK(DRIVER(cuLaunchKernel)(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    auto start = std::chrono::steady_clock::now();
    for (uint64_t number = 1, answered = 0, answer; number <= count; number++) {
        uint64_t question[] = {number * 0x9e3779b97f4a7c15u, ~number * 0xc2b2ae3d27d4eb4fu};
        OK(face.write(8 * QUESTION, question, 16) || face.write(8 * ASKED, &number, 8));
        while (answered != number)
            OK(face.read(8 * ANSWERED, &answered, 8));
        OK(face.read(8 * ANSWER, &answer, 8));
        CHECK_EQ(answer, 3 * question[0] + question[1]);
    }
    std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    printf("a million messages were answered in %.1f s\n", time.count());
    OK(DRIVER(cuCtxSynchronize)());
}

static void check(Face const &face) {
    uint64_t words[WORDS];
    OK(gpushim_set_device(0));
    OK(gpushim_memset(face.device, 9, sizeof words, nullptr));
    OK(face.read(0, words, sizeof words));
    CHECK(all_bytes_are(words, 9, sizeof words));
    OK(face.write(0, memset(words, 0, sizeof words), sizeof words));
    CHECK(device_holds(face.device, words, sizeof words));
    if (!on_simulator())
        exchange_with_a_kernel(face);
}

template <typename To, typename From>
static void check_copies(void *device, gdr_mh_t pin, void *mapped, To to_mapping, From from_mapping) {
    char *start = static_cast<char *>(mapped);
    check(
        {device,
         [=](size_t at, void const *bytes, size_t size) { return to_mapping(pin, start + at, bytes, size); },
         [=](size_t at, void *bytes, size_t size) { return from_mapping(pin, bytes, start + at, size); }});
}

TEST(the_native_api) {
    gpushim_mapping mapping;
    need_window();
    OK(gpushim_alloc_mapped(0, 8 * WORDS, 0, &mapping));
    check({info_of(mapping).device,
           [=](size_t at, void const *bytes, size_t size) {
               return gpushim_mapping_write(mapping, at, bytes, size);
           },
           [=](size_t at, void *bytes, size_t size) {
               return gpushim_mapping_read(mapping, at, bytes, size);
           }});
}

static void check_gdr_api(void *library) {
#define FOUND(name) reinterpret_cast<decltype(&name)>(dlsym(library, #name))
    gdr_mh_t pin;
    void *mapped;
    need_window();
    char *memory = alloc_gpu_pages(PAGE);
    gdr_t session = FOUND(gdr_open)();
    OK(FOUND(gdr_pin_buffer)(session, (unsigned long)memory, PAGE, 0, 0, &pin));
    OK(FOUND(gdr_map)(session, pin, &mapped, PAGE));
    check_copies(memory, pin, mapped, FOUND(gdr_copy_to_mapping), FOUND(gdr_copy_from_mapping));
}

TEST(gdr_functions_that_are_linked) {
    check_gdr_api(RTLD_DEFAULT);
}

TEST(gdr_functions_of_the_drop_in) {
    Dl_info ours;
    CHECK(dladdr(dlsym(RTLD_DEFAULT, "gpushim_map"), &ours));
    std::string path = ours.dli_fname;
    void *drop_in =
        dlopen(path.replace(path.rfind('/'), path.npos, "/gpushim/preload/libgdrapi.so").c_str(), RTLD_NOW);
    CHECK(drop_in);
    check_gdr_api(drop_in);
}

TEST(nccls_wrappers) {
    gdr_mh_t pin;
    void *mapped;
    need_window();
    char *memory = alloc_gpu_pages(PAGE);
    OK(wrap_gdr_symbols());
    gdr_t session = wrap_gdr_open();
    OK(wrap_gdr_pin_buffer_v2(session, (unsigned long)memory, PAGE, 0, &pin));
    OK(wrap_gdr_map(session, pin, &mapped, PAGE));
    check_copies(memory, pin, mapped, wrap_gdr_copy_to_mapping, wrap_gdr_copy_from_mapping);
}

TEST(tensorrt_llms_gdr_cuda_malloc) {
    void *host, *device, *second_host;
    gdrcopy::GdrMemDesc *first, *second;
    CUmemorytype type;
    need_window();
    OK(gpushim_set_device(0));
    CHECK(gdrcopy::initialize());
    gdr_t session = gdrcopy::open();
    size_t before = free_device_memory();
    gdrcopy::gdrCudaMalloc(&second_host, nullptr, 8, &second, session);
    gdrcopy::gdrCudaMalloc(&host, &device, 70000, &first, session);
    OK(DRIVER(cuPointerGetAttribute)(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (CUdeviceptr)device));
    CHECK(type == CU_MEMORYTYPE_DEVICE && before - free_device_memory() == SEGMENT);
    CHECK(first->gdrMapSize == 2 * PAGE && (uintptr_t)device % PAGE == 0);

    unsigned char *bytes = random_bytes(70000, 1);
    memcpy(host, bytes, 70000);
    memset(second_host, 0, PAGE);
    gdrcopy::wc_store_fence();
    CHECK(device_holds(device, bytes, 70000));
    free(bytes);
    gdrcopy::gdrCudaFree(second, session);
    check_copies(device, first->gdrMh, host, gdrcopy::copy_to_mapping, gdrcopy::copy_from_mapping);
    before = free_device_memory();
    gdrcopy::gdrCudaFree(first, session);
    CHECK_EQ(free_device_memory() - before, SEGMENT);
}
