/* What a program finds when it looks driver functions up under the layer. */
#include "scene.h"
#include <dlfcn.h>
#include <gpushim/driver.h>

static void *find(const char *name) {
    return dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name);
}

static bool is_in_drop_in(void *function) {
    Dl_info info;
    CHECK(dladdr(function, &info));
    return strstr(info.dli_fname, "/drop-ins/");
}

TEST(every_way_gives_the_same_address) {
    void *function;
    CHECK(is_in_drop_in(find("cuStreamSynchronize")) && find("cuInit") == dlsym(RTLD_NEXT, "cuInit"));
    OK(cuGetProcAddress("cuStreamSynchronize", &function, 12000, 0, NULL));
    CHECK(function == find("cuStreamSynchronize"));
    OK(cuGetProcAddress("cuMemcpyAsync", &function, 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM,
                        NULL));
    CHECK(function == find("cuMemcpyAsync_ptsz"));
    /* The runtime asks for the lookup itself, and then uses that. */
    OK(cuGetProcAddress("cuGetProcAddress", &function, 11030, 0, NULL));
    CHECK(function == find("cuGetProcAddress"));
}

TEST(opening_the_driver_by_its_path_leads_to_the_layer_too) {
    void *driver = dlopen(find("gpushim_drop_in"), RTLD_LAZY);
    CHECK(driver && driver != dlopen("libcuda.so.1", RTLD_LAZY));
    CHECK(dlsym(driver, "cuMemcpyAsync") == find("cuMemcpyAsync"));
}

TEST(the_librarys_own_lookups_and_forwarders_pass_through_the_layer) {
    start();
    __typeof__(&cuMemcpyHtoD) upload;
    OK(gpushim_driver_entry_point("cuMemcpyHtoD", 12000, (void **)&upload));
    STAGES(SIZE, upload(device, source, SIZE));
    STAGES(SIZE, gpushim_cuMemcpyDtoH(back, device, SIZE));
    expect_back();
}
