/* What the conformance transcript cannot show of the simulated runtime: several devices, threads, faults. */
#include "support/harness.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <nvml.h>
#include <pthread.h>

#define RUNTIME(name) ((__typeof__(&name))library_symbol("libcudart.so", STRING(name)))
#define NVML(name) ((__typeof__(&name))library_symbol("libnvidia-ml.so.1", STRING(name)))

static void expect_the_first_device(void) {
    void *memory;
    OK(RUNTIME(cudaMalloc)(&memory, 8));
    CHECK_EQ(owning_device(memory), 0);
}

TEST(each_thread_has_its_own_device) {
    void *memory;
    int device;
    need_simulator();
    OK(RUNTIME(cudaSetDevice)(1));
    in_thread(expect_the_first_device);
    OK(RUNTIME(cudaMalloc)(&memory, 8));
    CHECK_EQ(owning_device(memory), 1);
    OK(gpushim_set_device(0));
    OK(RUNTIME(cudaGetDevice)(&device));
    CHECK_EQ(device, 0);
}

TEST(the_runtime_and_the_library_share_memory_and_streams) {
    unsigned char *bytes = random_bytes(8 * MIB, 1), *back = calloc(8, MIB);
    void *ours, *theirs;
    cudaStream_t stream;
    need_simulator();
    OK(gpushim_alloc(1, 8 * MIB, &ours));
    OK(RUNTIME(cudaMalloc)(&theirs, 8 * MIB));
    OK(RUNTIME(cudaStreamCreateWithFlags)(&stream, cudaStreamNonBlocking));
    OK(gpushim_copy_to_device(ours, bytes, 8 * MIB, NULL));
    OK(RUNTIME(cudaMemcpyAsync)(theirs, ours, 8 * MIB, cudaMemcpyDeviceToDevice, stream));
    CHECK(device_holds(theirs, back, 8 * MIB));
    OK(RUNTIME(cudaStreamSynchronize)(stream));
    CHECK(device_holds(theirs, bytes, 8 * MIB));
    free(bytes);
    free(back);
}

TEST(peer_access_is_enabled_once_and_in_one_direction) {
    int can;
    need_simulator();
    OK(RUNTIME(cudaDeviceCanAccessPeer)(&can, 0, 1));
    CHECK_EQ(can, 1);
    OK(RUNTIME(cudaDeviceEnablePeerAccess)(1, 0));
    CHECK_EQ(RUNTIME(cudaDeviceEnablePeerAccess)(1, 0), cudaErrorPeerAccessAlreadyEnabled);
    OK(RUNTIME(cudaSetDevice)(1));
    CHECK_EQ(RUNTIME(cudaDeviceDisablePeerAccess)(0), cudaErrorPeerAccessNotEnabled);
    OK(RUNTIME(cudaSetDevice)(0));
    OK(RUNTIME(cudaDeviceDisablePeerAccess)(1));
}

TEST(peer_access_can_be_taken_away) {
    int can;
    simulate("GPUSHIM_SIM_WITHOUT", "peer");
    OK(RUNTIME(cudaDeviceCanAccessPeer)(&can, 0, 1));
    CHECK_EQ(can, 0);
    CHECK_EQ(RUNTIME(cudaDeviceEnablePeerAccess)(1, 0), cudaErrorPeerAccessUnsupported);
}

TEST(what_is_not_modelled_says_so) {
    cudaGraph_t graph;
    need_simulator();
    CHECK_EQ(RUNTIME(cudaGraphCreate)(&graph, 0), cudaErrorNotSupported);
    CHECK_EQ(RUNTIME(cudaLaunchKernel)(NULL, (dim3){1, 1, 1}, (dim3){1, 1, 1}, NULL, 0, NULL),
             cudaErrorNotSupported);
    CHECK_EQ(RUNTIME(cudaGetLastError)(), cudaErrorNotSupported);
    CHECK_HAS(RUNTIME(cudaGetErrorString)(cudaErrorNotSupported), "simulator");
}

TEST(faults_strike_in_the_runtime_or_beneath_it) {
    void *memory;
    simulate("GPUSHIM_SIM_FAIL", "cudaMalloc:1=cudaErrorDevicesUnavailable, cuMemAlloc_v2:2=out_of_memory");
    CHECK_EQ(RUNTIME(cudaMalloc)(&memory, 8), cudaErrorDevicesUnavailable);
    OK(RUNTIME(cudaMalloc)(&memory, 8));
    CHECK_EQ(RUNTIME(cudaMalloc)(&memory, 8), cudaErrorMemoryAllocation);
    OK(RUNTIME(cudaMalloc)(&memory, 8));
    CHECK_EQ(RUNTIME(cudaGetLastError)(), cudaErrorMemoryAllocation);
}

TEST(a_missing_function_is_missing_from_the_runtime_too) {
    void *memory;
    simulate("GPUSHIM_SIM_WITHOUT", "cudaMemset cuMemAlloc nvmlInit_v2");
    CHECK(!dlsym(dlopen("libcudart.so.12", RTLD_NOW), "cudaMemset"));
    CHECK(!dlsym(dlopen("libnvidia-ml.so.1", RTLD_NOW), "nvmlInit_v2"));
    CHECK_EQ(RUNTIME(cudaMalloc)(&memory, 8), cudaErrorCallRequiresNewerDriver);
}

TEST(nvml_counts_the_same_devices) {
    unsigned count;
    simulate("GPUSHIM_SIM_DEVICES", "5");
    OK(NVML(nvmlInit)());
    OK(NVML(nvmlDeviceGetCount)(&count));
    CHECK_EQ(count, 5);
}

TEST(visible_devices_are_renumbered_for_cuda_and_not_for_nvml) {
    struct cudaDeviceProp properties;
    char uuid[NVML_DEVICE_UUID_V2_BUFFER_SIZE], list[128];
    nvmlDevice_t second;
    unsigned all;
    int visible;
    simulate("GPUSHIM_SIM_DEVICES", "4");
    OK(NVML(nvmlInit)() || NVML(nvmlDeviceGetHandleByIndex)(1, &second));
    OK(NVML(nvmlDeviceGetUUID)(second, uuid, sizeof uuid));
    snprintf(list, sizeof list, "3, %s,GPU-,0", uuid);
    simulate("CUDA_VISIBLE_DEVICES", list);
    OK(RUNTIME(cudaGetDeviceCount)(&visible) || NVML(nvmlDeviceGetCount)(&all));
    CHECK(visible == 2 && all == 4);
    OK(RUNTIME(cudaGetDeviceProperties)(&properties, 0));
    CHECK(properties.pciBusID == 3 && properties.totalGlobalMem == 16384 * MIB && properties.clockRate > 0);
    OK(RUNTIME(cudaGetDeviceProperties)(&properties, 1));
    CHECK_EQ(properties.pciBusID, 1);
}

TEST(nvml_shows_the_memory_that_this_process_uses) {
    nvmlDevice_t first, last;
    nvmlMemory_t memory;
    nvmlProcessInfo_t process;
    unsigned count = 0;
    void *allocation;
    simulate("CUDA_VISIBLE_DEVICES", "1");
    OK(RUNTIME(cudaMalloc)(&allocation, 4 * MIB));
    OK(NVML(nvmlInit)() || NVML(nvmlDeviceGetHandleByIndex)(0, &first) ||
       NVML(nvmlDeviceGetHandleByIndex)(1, &last));
    OK(NVML(nvmlDeviceGetMemoryInfo)(last, &memory));
    CHECK_EQ(memory.used, 4 * MIB);
    OK(NVML(nvmlDeviceGetComputeRunningProcesses)(first, &count, NULL));
    CHECK_EQ(NVML(nvmlDeviceGetComputeRunningProcesses)(last, &count, NULL), NVML_ERROR_INSUFFICIENT_SIZE);
    OK(NVML(nvmlDeviceGetComputeRunningProcesses)(last, &count, &process));
    CHECK(count == 1 && process.pid == (unsigned)getpid() && process.usedGpuMemory == 4 * MIB);
}

TEST(entry_points_have_the_default_stream_of_the_function_that_asks) {
    __typeof__(&cudaGetDriverEntryPoint) per_thread =
        library_symbol("libcudart.so", "cudaGetDriverEntryPoint_ptsz");
    void *function;
    need_simulator();
    OK(RUNTIME(cudaGetDriverEntryPoint)("cuMemcpyBatchAsync", &function, cudaEnableDefault, NULL));
    CHECK(function == driver_symbol("cuMemcpyBatchAsync"));
    OK(per_thread("cuMemcpyBatchAsync", &function, cudaEnableDefault, NULL));
    CHECK(function == driver_symbol("cuMemcpyBatchAsync_ptsz"));
}

enum { THREADS = 64, ROUNDS = 8, SIZE = 20000 };
static pthread_barrier_t start_line;

static void *round_trips(void *argument) {
    int number = (int)(intptr_t)argument;
    cudaStream_t stream = number % 4 < 2 ? cudaStreamPerThread : NULL;
    pthread_barrier_wait(&start_line);
    OK(RUNTIME(cudaSetDevice)(number % 2));
    for (int round = 0; round < ROUNDS; round++) {
        unsigned char *bytes = random_bytes(SIZE, number * ROUNDS + round);
        void *first, *second, *pinned;
        cudaIpcMemHandle_t handle;
        OK(RUNTIME(cudaMalloc)(&first, SIZE));
        OK(RUNTIME(cudaMalloc)(&second, SIZE));
        OK(RUNTIME(cudaMallocHost)(&pinned, SIZE));
        OK(RUNTIME(cudaIpcGetMemHandle)(&handle, first));
        OK(RUNTIME(cudaMemcpyAsync)(first, bytes, SIZE, cudaMemcpyHostToDevice, stream));
        OK(RUNTIME(cudaMemcpyAsync)(second, first, SIZE, cudaMemcpyDeviceToDevice, stream));
        OK(RUNTIME(cudaMemcpyAsync)(pinned, second, SIZE, cudaMemcpyDeviceToHost, stream));
        OK(RUNTIME(cudaStreamSynchronize)(stream));
        CHECK(memcmp(pinned, bytes, SIZE) == 0);
        OK(RUNTIME(cudaFree)(first) | RUNTIME(cudaFree)(second) | RUNTIME(cudaFreeHost)(pinned));
        free(bytes);
    }
    return NULL;
}

TEST(many_threads_start_and_use_the_runtime_at_once) {
    pthread_t threads[THREADS];
    simulate("GPUSHIM_SIM_LEAKS", "fail");
    OK(pthread_barrier_init(&start_line, NULL, THREADS));
    for (intptr_t number = 0; number < THREADS; number++)
        OK(pthread_create(&threads[number], NULL, round_trips, (void *)number));
    for (int number = 0; number < THREADS; number++)
        OK(pthread_join(threads[number], NULL));
    CHECK_EQ(sim_live("device") + sim_live("pinned"), 0);
}

/* PyTorch asks this when it runs out of memory. */
TEST(the_oldest_list_of_processes_has_its_own_layout) {
    nvmlReturn_t (*list)(nvmlDevice_t, unsigned *, nvmlProcessInfo_v1_t *) =
        library_symbol("libnvidia-ml.so.1", "nvmlDeviceGetComputeRunningProcesses");
    nvmlProcessInfo_v1_t processes[2] = {0};
    nvmlDevice_t device;
    unsigned count = 2;
    void *allocation;
    need_simulator();
    OK(RUNTIME(cudaMalloc)(&allocation, 4 * MIB));
    OK(NVML(nvmlInit)() || NVML(nvmlDeviceGetHandleByIndex)(0, &device) || list(device, &count, processes));
    CHECK(count == 1 && processes[0].pid == (unsigned)getpid() && processes[0].usedGpuMemory == 4 * MIB);
    CHECK_EQ(processes[1].pid, 0);
}

TEST(a_pool_remembers_which_peers_may_use_it) {
    struct cudaMemAccessDesc grant = {{cudaMemLocationTypeDevice, 1}, cudaMemAccessFlagsProtReadWrite};
    enum cudaMemAccessFlags before, after;
    cudaMemPool_t pool;
    need_simulator();
    OK(RUNTIME(cudaDeviceGetDefaultMemPool)(&pool, 0));
    OK(RUNTIME(cudaMemPoolGetAccess)(&before, pool, &grant.location));
    OK(RUNTIME(cudaMemPoolSetAccess)(pool, &grant, 1));
    OK(RUNTIME(cudaMemPoolGetAccess)(&after, pool, &grant.location));
    CHECK(before == cudaMemAccessFlagsProtNone && after == cudaMemAccessFlagsProtReadWrite);
}
