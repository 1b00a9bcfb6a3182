/* gpushim_last_vendor_code: which library failed, and with what. */
#include "support/harness.h"

#include <errno.h>

#define NO_LIBRARY (-1)

static void expect_code(int expected_library, int expected_code) {
    int library = 99;
    CHECK_EQ(gpushim_last_vendor_code(&library), expected_code);
    CHECK_EQ(library, expected_library);
    CHECK_EQ(gpushim_last_vendor_code(NULL), expected_code);
}

static void expect_no_code(void) {
    expect_code(NO_LIBRARY, 0);
}

TEST(the_code_is_per_thread_and_lasts_until_the_next_failure) {
    void *memory;
    expect_no_code();
    CHECK_EQ(gpushim_alloc(0, (size_t)1 << 50, &memory), GPUSHIM_ERROR_OUT_OF_MEMORY);
    expect_code(GPUSHIM_LIBRARY_CUDA, CUDA_ERROR_OUT_OF_MEMORY);
    in_thread(expect_no_code);
    OK(gpushim_check(GPUSHIM_FEATURE_CUDA, 0));
    expect_code(GPUSHIM_LIBRARY_CUDA, CUDA_ERROR_OUT_OF_MEMORY);
    CHECK_EQ(gpushim_device_count(NULL), GPUSHIM_ERROR_INVALID_ARGUMENT);
    expect_no_code();
}

TEST(a_code_that_no_header_has_is_kept) {
    void *memory;
    simulate("GPUSHIM_SIM_FAIL", "cuMemAlloc=4242");
    CHECK_EQ(gpushim_alloc(0, 8, &memory), GPUSHIM_ERROR_DRIVER);
    expect_code(GPUSHIM_LIBRARY_CUDA, 4242);
}

TEST(a_failure_on_a_worker_thread_reaches_the_caller) {
    void *memory;
    unsigned char *data = random_bytes(32 * MIB, 1);
    simulate("GPUSHIM_SIM_FAIL", "cuMemcpyAsync:3+=700");
    OK(gpushim_alloc(0, 32 * MIB, &memory));
    int status = gpushim_copy_to_device(memory, data, 32 * MIB, NULL);
    free(data);
    if (status == GPUSHIM_OK && sim_calls("cuMemcpyAsync") == 1)
        skip("needs two CPUs");
    CHECK_EQ(status, GPUSHIM_ERROR_DRIVER);
    expect_code(GPUSHIM_LIBRARY_CUDA, CUDA_ERROR_ILLEGAL_ADDRESS);
}

static void start_fails_with(const char *fault, int status, int code) {
    int count;
    simulate("GPUSHIM_SIM_FAIL", fault);
    for (int call = 0; call < 2; call++) {
        CHECK_EQ(gpushim_device_count(&count), status);
        expect_code(GPUSHIM_LIBRARY_CUDA, code);
    }
}

TEST(a_start_with_no_gpu) {
    start_fails_with("cuInit=100", GPUSHIM_ERROR_NO_DEVICE, CUDA_ERROR_NO_DEVICE);
}

TEST(a_start_with_the_wrong_kernel_module) {
    start_fails_with("cuInit=803", GPUSHIM_ERROR_LIBRARY_UNUSABLE, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH);
}

TEST(a_start_that_the_driver_refuses) {
    start_fails_with("cuInit=3", GPUSHIM_ERROR_DRIVER, CUDA_ERROR_NOT_INITIALIZED);
}

TEST(a_missing_driver_has_no_code) {
    int count;
    setenv("GPUSHIM_LIBCUDA", "/no/such/folder", 1);
    CHECK(gpushim_device_count(&count) != GPUSHIM_OK);
    expect_no_code();
}

TEST(libgdrapi_has_its_own_codes) {
    gpushim_mapping mapping;
    simulate("GPUSHIM_SIM_FAIL", "gdr_pin_buffer=ENOMEM");
    CHECK_EQ(gpushim_alloc_mapped(0, 8, 0, &mapping), GPUSHIM_ERROR_OUT_OF_MEMORY);
    expect_code(GPUSHIM_LIBRARY_GDRAPI, ENOMEM);
}
