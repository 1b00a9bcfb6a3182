/* What can be asked about an empty kernel, which is what the simulator takes a skipped one for. */
#include "client.h"

#include <cudaProfiler.h>

static const char EMPTY[] =
    ".version 8.0\n.target sm_90\n.address_size 64\n.visible .entry empty() { ret; }\n";

static CUfunction empty_kernel(void) {
    CUmodule module;
    CUfunction kernel;
    setenv("GPUSHIM_SIM_SKIP_KERNELS", "on", 1);
    start();
    SETUP(cuModuleLoadData, &module, EMPTY);
    SETUP(cuModuleGetFunction, &kernel, module, "empty");
    return kernel;
}

CASE(kernel_attributes) {
    const CUfunction_attribute DYNAMIC = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    CUfunction kernel = empty_kernel();
    int number, grid;
    GET(number, cuFuncGetAttribute, &number, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel);
    GET(number, cuFuncGetAttribute, &number, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel);
    GET(number, cuFuncGetAttribute, &number, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, kernel);
    GET(number, cuFuncGetAttribute, &number, CU_FUNC_ATTRIBUTE_BINARY_VERSION, kernel);
    GET(number, cuFuncGetAttribute, &number, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, kernel);
    GET(number, cuFuncGetAttribute, &number, DYNAMIC, kernel);
    CALL(cuFuncGetAttribute, &number, 77, kernel);
    CALL(cuFuncGetAttribute, &number, DYNAMIC, NULL);
    CALL(cuFuncSetAttribute, kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 32);
    CALL(cuFuncSetAttribute, kernel, DYNAMIC, MIB);
    CALL(cuFuncSetAttribute, kernel, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 101);
    CALL(cuFuncSetAttribute, kernel, DYNAMIC, 100 * KIB);
    GET(number, cuFuncGetAttribute, &number, DYNAMIC, kernel);
    CALL(cuFuncSetCacheConfig, kernel, CU_FUNC_CACHE_PREFER_NONE);
    topic("occupancy");
    GET(number, cuOccupancyMaxActiveBlocksPerMultiprocessor, &number, kernel, 32, 0);
    GET(number, cuOccupancyMaxActiveBlocksPerMultiprocessor, &number, kernel, 200, 0);
    GET(number, cuOccupancyMaxActiveBlocksPerMultiprocessor, &number, kernel, 64, 100 * KIB);
    GET(number, cuOccupancyMaxActiveBlocksPerMultiprocessor, &number, kernel, 2048, 0);
    CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, &number, kernel, 0, 0);
    GET(number, cuOccupancyMaxPotentialBlockSize, &grid, &number, kernel, NULL, 0, 0);
    GET(number, cuOccupancyMaxPotentialBlockSize, &grid, &number, kernel, NULL, 0, 300);
    topic("launches");
    CALL(cuLaunchKernel, kernel, 1, 1, 1, 32, 32, 1, 100 * KIB, NULL, NULL, NULL);
    CALL(cuLaunchKernel, kernel, 1, 1, 1, 32, 32, 1, 100 * KIB + 1, NULL, NULL, NULL);
    CALL(cuLaunchKernel, kernel, 1, 1, 1, 32, 33, 1, 0, NULL, NULL, NULL);
    CALL(cuLaunchKernel, kernel, 1, 65536, 1, 1, 1, 1, 0, NULL, NULL, NULL);
    CALL(cuLaunchKernel, kernel, 0, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
    CALL(cuCtxSynchronize);
}

CASE(kernel_libraries) {
    CUfunction function = empty_kernel();
    CUlibrary library;
    CUkernel kernel, again;
    CUmodule module;
    int number;
    CALL(cuLibraryLoadData, &library, EMPTY, NULL, NULL, 0, NULL, NULL, 0);
    CALL(cuLibraryGetKernel, &kernel, library, "empty");
    GET(again == kernel, cuLibraryGetKernel, &again, library, "empty");
    CALL(cuLibraryGetModule, &module, library);
    CALL(cuKernelSetAttribute, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 64 * KIB, kernel, 0);
    CALL(cuKernelGetAttribute, &number, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel, NO_SUCH_DEVICE);
    CALL(cuKernelGetFunction, &function, kernel);
    GET(number, cuFuncGetAttribute, &number, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, function);
    CALL(cuLibraryUnload, library);
    CALL(cuProfilerStart);
    CALL(cuProfilerStop);
}
