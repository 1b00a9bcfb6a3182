/* What a program finds when it looks driver functions up in the drop-in. */
#include "support/harness.h"
#include <dlfcn.h>
#include <link.h>

static void *find(const char *name) {
    return dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name);
}

static bool is_in_drop_in(void *function) {
    Dl_info info;
    CHECK(dladdr(function, &info));
    return strstr(info.dli_fname, "/driver/");
}

static int count_driver(struct dl_phdr_info *object, size_t size, void *count) {
    (void)size;
    *(int *)count += strstr(object->dlpi_name, "/libcuda.so") != NULL;
    return 0;
}

static int real_drivers(void) {
    int count = 0;
    dl_iterate_phdr(count_driver, &count);
    return count - 1;
}

TEST(the_real_driver_is_loaded_at_first_need) {
    CHECK(!dlsym(RTLD_DEFAULT, "curl_easy_init") && !find("ncclGetVersion"));
    CHECK(find("malloc"));
    CHECK_EQ(real_drivers(), 0);
    int version;
    OK(cuDriverGetVersion(&version));
    CHECK_EQ(real_drivers(), 1);
}

TEST(only_replaced_functions_are_the_drop_ins) {
    CHECK(!is_in_drop_in(find("cuStreamSynchronize")) && !is_in_drop_in(find("cuMemAlloc_v2")));
    CHECK(is_in_drop_in(find("cuMemcpyHtoD_v2")) && is_in_drop_in(find("cuMemcpyHtoD_v2_ptds")));
    void *function;
    OK(cuGetProcAddress("cuStreamSynchronize", &function, 12000, 0, NULL));
    CHECK(function == find("cuStreamSynchronize"));
    OK(cuGetProcAddress("cuMemcpyAsync", &function, 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM,
                        NULL));
    CHECK(function == find("cuMemcpyAsync_ptsz"));
    /* The runtime asks for the lookup itself, and then uses that. */
    OK(cuGetProcAddress("cuGetProcAddress", &function, 11030, 0, NULL));
    CHECK(function == find("cuGetProcAddress") && is_in_drop_in(function));
    OK(cuGetProcAddress("cuMemcpyHtoD", &function, 2000, 0, NULL));
    CHECK(!function || !is_in_drop_in(function));
}

TEST(a_function_that_the_driver_lacks_is_not_found) {
    simulate("GPUSHIM_SIM_WITHOUT", "cuMemcpyAsync,cuMemGetInfo");
    setenv("GPUSHIM_LOG", "off", 1);
    const char *names[] = {"cuMemcpyAsync", "cuMemGetInfo_v2", "cuNothing"};
    for (int index = 0; index < 3; index++) {
        CHECK(!find(names[index]));
        CHECK_HAS(dlerror(), names[index]);
        CHECK(!dlsym(RTLD_DEFAULT, names[index]));
    }
    CHECK(find("cuInit") && !dlerror());
    size_t bytes;
    CHECK_EQ(cuMemGetInfo(&bytes, &bytes), CUDA_ERROR_NOT_SUPPORTED);
    CHECK_EQ(cuMemcpyAsync(0, 0, 0, NULL), CUDA_ERROR_NOT_SUPPORTED);
}

TEST(rtld_next_still_starts_after_its_caller) {
    /* The drop-in is the first library after this program, so a search from inside it would miss this. */
    CHECK(is_in_drop_in(dlsym(RTLD_NEXT, "cuInit")));
}

TEST(the_library_binds_the_real_driver) {
    void *function;
    OK(gpushim_driver_entry_point("cuMemcpyAsync", 12000, &function));
    CHECK(!is_in_drop_in(function));
}
