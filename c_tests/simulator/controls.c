/* The simulator's settings. tests/simulator/whole_program.rs has those that concern a whole process. */
#include "support/harness.h"

#include <dlfcn.h>

static bool exports(const char *soname, const char *symbol) {
    void *library = dlopen(soname, RTLD_NOW);
    CHECK(library);
    return dlsym(library, symbol) != NULL;
}

TEST(the_machine_is_as_described_in_any_spelling) {
    int number;
    size_t bytes;
    simulate("GPUSHIM_SIM_DEVICES", " 3 ");
    simulate("GPUSHIM_SIM_MEMORY", "1.5 GiB");
    simulate("GPUSHIM_SIM_CUDA", "'12.4.1'");
    simulate("GPUSHIM_SIM_COMPUTE", "SM_86");
    OK(DRIVER(cuInit)(0));
    OK(DRIVER(cuDeviceGetCount)(&number));
    CHECK_EQ(number, 3);
    OK(DRIVER(cuDeviceTotalMem)(&bytes, 2));
    CHECK_EQ(bytes, 1536 * MIB);
    OK(DRIVER(cuDriverGetVersion)(&number));
    CHECK_EQ(number, 12040);
    OK(DRIVER(cuDeviceGetAttribute)(&number, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0));
    CHECK_EQ(number, 6);
}

TEST(a_missing_function_has_no_symbol_and_no_entry_point) {
    simulate("GPUSHIM_SIM_WITHOUT", "cuMemAlloc, gdr_map_v2, cuFileRead");
    CHECK(!exports("libcuda.so.1", "cuMemAlloc_v2") && !driver_entry_point("cuMemAlloc", 3020));
    CHECK(exports("libcuda.so.1", "cuMemFree_v2") && driver_entry_point("cuMemFree", 3020));
    CHECK(!exports("libgdrapi.so.2", "gdr_map_v2") && exports("libgdrapi.so.2", "gdr_map"));
    CHECK(!exports("libcufile.so.0", "cuFileRead") && exports("libcufile.so.0", "cuFileWrite"));
}

TEST(older_libraries_lack_newer_symbols) {
    simulate("GPUSHIM_SIM_CUDA", "11.4");
    simulate("GPUSHIM_SIM_GDRCOPY", "2.4");
    CHECK(exports("libcuda.so.1", "cuCtxCreate_v3") && !exports("libcuda.so.1", "cuCtxCreate_v4"));
    CHECK(!exports("libcuda.so.1", "cuMemGetHandleForAddressRange"));
    CHECK(exports("libgdrapi.so.2", "gdr_get_info_v2") && !exports("libgdrapi.so.2", "gdr_pin_buffer_v2"));
}

TEST(a_fault_strikes_the_calls_that_it_names) {
    int number;
    simulate("GPUSHIM_SIM_FAIL", "cuDeviceGet:2 = CUDA_ERROR_NOT_PERMITTED; cuDeviceGet:4+=999");
    OK(DRIVER(cuInit)(0));
    const int expected[] = {0, 800, 0, 999, 999};
    for (int call = 0; call < 5; call++)
        CHECK_EQ(DRIVER(cuDeviceGet)(&number, 0), expected[call]);
    CHECK_EQ(sim_calls("cuDeviceGet"), 5);
}

TEST(a_function_and_its_per_thread_form_count_as_one) {
    __typeof__(&cuStreamQuery) per_thread;
    simulate("GPUSHIM_SIM_FAIL", "cuStreamQuery_ptsz:2=stream_capture_merge");
    OK(gpushim_set_device(0));
    per_thread = driver_symbol("cuStreamQuery_ptsz");
    OK(DRIVER(cuStreamQuery)(NULL));
    CHECK_EQ(per_thread(NULL), CUDA_ERROR_STREAM_CAPTURE_MERGE);
    CHECK_EQ(sim_calls("cuStreamQuery"), 2);
}
