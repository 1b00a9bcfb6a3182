/* The strictness that the simulator promises. What also holds for the real driver runs there too. */
#include "support/harness.h"

#include <signal.h>

static CUdeviceptr memory;

static void start(void) {
    CUcontext context;
    OK(DRIVER(cuInit)(0));
    OK(DRIVER(cuDevicePrimaryCtxRetain)(&context, 0));
    OK(DRIVER(cuCtxSetCurrent)(context));
    OK(DRIVER(cuMemAlloc)(&memory, 40));
}

static void touch_device_memory(void) {
    start();
    *(volatile char *)memory = 1;
}

TEST(the_cpu_faults_on_a_device_pointer) {
    CHECK_EQ(in_child(touch_device_memory), 128 + SIGSEGV);
}

TEST(calls_need_cuinit_and_a_context) {
    char host[8] = {0};
    CUdeviceptr other;
    CHECK_EQ(DRIVER(cuMemAlloc)(&other, 8), CUDA_ERROR_NOT_INITIALIZED);
    start();
    OK(DRIVER(cuCtxSetCurrent)(NULL));
    CHECK_EQ(DRIVER(cuMemAlloc)(&other, 8), CUDA_ERROR_INVALID_CONTEXT);
    CHECK_EQ(DRIVER(cuMemcpyHtoD)(memory, host, 8), CUDA_ERROR_INVALID_CONTEXT);
}

TEST(ranges_are_checked_to_the_byte) {
    char host[41] = {0};
    CUdeviceptr neighbour;
    start();
    OK(DRIVER(cuMemAlloc)(&neighbour, 40));
    CHECK_EQ(neighbour - memory, 512);
    OK(DRIVER(cuMemcpyHtoD)(memory, host, 40));
    CHECK_EQ(DRIVER(cuMemcpyHtoD)(memory, host, 41), CUDA_ERROR_INVALID_VALUE);
    CHECK_EQ(DRIVER(cuMemsetD8)(memory + 39, 0, 2), CUDA_ERROR_INVALID_VALUE);
    CHECK_EQ(DRIVER(cuMemFree)(memory + 8), CUDA_ERROR_INVALID_VALUE);
    OK(DRIVER(cuMemFree)(memory));
    CHECK_EQ(DRIVER(cuMemFree)(memory), CUDA_ERROR_INVALID_VALUE);
}

TEST(the_legacy_free_fails) {
    start();
    CHECK_EQ(((CUresult(*)(unsigned))driver_symbol("cuMemFree"))(memory), CUDA_ERROR_INVALID_CONTEXT);
}

TEST(lookups_honour_versions) {
    void *function;
    CUdriverProcAddressQueryResult status;
    OK(DRIVER(cuGetProcAddress)("cuCtxCreate", &function, 11030, 0, &status));
    CHECK(function == driver_symbol("cuCtxCreate_v2"));
    OK(DRIVER(cuGetProcAddress)("cuCtxCreate", &function, 11040, 0, &status));
    CHECK(function == driver_symbol("cuCtxCreate_v3"));
    OK(DRIVER(cuGetProcAddress)("cuMemCreate", &function, 3020, 0, &status));
    CHECK(function == NULL && status == CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT);
    OK(DRIVER(cuGetProcAddress)("cuMemAlloc_v2", &function, 12000, 0, &status));
    CHECK(function == NULL && status == CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
    CHECK_EQ(DRIVER(cuGetProcAddress)("cuMemAlloc", &function, 99000, 0, &status), CUDA_ERROR_INVALID_VALUE);
}

TEST(queued_work_runs_late_and_in_order) {
    CUstream first, second;
    CUevent filled;
    char *pinned;
    need_simulator();
    start();
    OK(DRIVER(cuMemHostAlloc)((void **)&pinned, 40, 0));
    OK(DRIVER(cuStreamCreate)(&first, CU_STREAM_NON_BLOCKING));
    OK(DRIVER(cuStreamCreate)(&second, CU_STREAM_NON_BLOCKING));
    OK(DRIVER(cuEventCreate)(&filled, 0));
    OK(DRIVER(cuMemsetD8Async)(memory, 1, 40, first));
    OK(DRIVER(cuEventRecord)(filled, first));
    OK(DRIVER(cuMemsetD8Async)(memory, 2, 40, first));

    /* A reader that forgets to wait sees the old bytes. */
    OK(DRIVER(cuMemcpyDtoH)(pinned, memory, 40));
    CHECK(all_bytes_are(pinned, 0, 40));
    OK(DRIVER(cuStreamWaitEvent)(second, filled, 0));
    OK(DRIVER(cuMemcpyDtoHAsync)(pinned, memory, 40, second));
    CHECK(all_bytes_are(pinned, 0, 40));
    CHECK_EQ(DRIVER(cuStreamQuery)(second), CUDA_ERROR_NOT_READY);
    OK(DRIVER(cuStreamSynchronize)(second));
    CHECK(all_bytes_are(pinned, 1, 40));
}

TEST(no_kernel_is_ever_claimed_to_have_run) {
    need_simulator();
    start();
    CHECK_EQ(DRIVER(cuLaunchKernel)(NULL, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL), CUDA_ERROR_NOT_SUPPORTED);
}

TEST(each_device_has_its_own_memory_limit) {
    void *first, *second;
    simulate("GPUSHIM_SIM_MEMORY", "64M");
    OK(gpushim_alloc(0, 64 * MIB, &first));
    CHECK_EQ(gpushim_alloc(0, 1, &second), GPUSHIM_ERROR_OUT_OF_MEMORY);
    OK(gpushim_alloc(1, 1, &second));
    OK(gpushim_free(first));
    OK(gpushim_alloc(0, 1, &second));
}
