/* What the tests of the driver's window share. On the simulator they run over the simulated kernel module. */
#pragma once

#include "support/harness.h"

#include <gpushim/gdr_alloc.h>
#include <gpushim/gdrapi.h>

#define PAGE (64 * KIB)
#define SEGMENT (2 * MIB)
#define BY_DESCRIPTOR CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR

/* Leaves the window as the only provider, without naming it. This does not start CUDA. */
static inline void only_the_window(void) {
    OK(setenv("GPUSHIM_GDR", "-libgdrapi,-dmabuf", 1));
}

/* Skips only on a machine that the window does not claim to serve. Any other failure is the test's. */
static inline void need_window(void) {
    const char *unserved[] = {"does not exist", "has been checked only", "coherent link",
                              "confidential computing"};
    gpushim_mapping trial;
    only_the_window();
    if (on_simulator())
        return;
    gpushim_status status = gpushim_alloc_mapped(0, 1, 0, &trial);
    for (size_t each = 0; status && each < sizeof unserved / sizeof *unserved; each++)
        if (strstr(gpushim_last_error(), unserved[each]))
            skip(gpushim_last_error());
    OK(status || gpushim_unmap(trial));
}

static inline void simulate_module(const char *version, uint64_t window_size, const char *flaw) {
    typedef bool set_module(const char *, uint64_t, const char *);
    need_simulator();
    only_the_window();
    CHECK(((set_module *)library_symbol("libnvidia-module.so", "gpushim_sim_set_module"))(version,
                                                                                          window_size, flaw));
}

static inline long ask_module(const char *function, const char *subject) {
    return ((int64_t(*)(const char *))library_symbol("libnvidia-module.so", function))(subject);
}

/* The process's mappings of device nodes, real or simulated. The driver has some of its own. */
static inline long window_mappings(void) {
    char line[512];
    long count = 0;
    if (on_simulator())
        return ask_module("gpushim_sim_live", "mappings");
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        count += strstr(line, "/dev/nvidia") != NULL;
    fclose(maps);
    return count;
}

/* Maps a new 2 MiB allocation of `device` at a reserved address. It needs no context. */
static inline void create_segment(char *at, int device, CUmemAllocationHandleType handle_types) {
    CUmemAllocationProp properties;
    CUmemGenericAllocationHandle handle;
    memset(&properties, 0, sizeof properties);
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.requestedHandleTypes = handle_types;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = device;
    CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    OK(DRIVER(cuMemCreate)(&handle, SEGMENT, &properties, 0));
    OK(DRIVER(cuMemMap)((CUdeviceptr)at, SEGMENT, 0, handle, 0));
    OK(DRIVER(cuMemRelease)(handle));
    OK(DRIVER(cuMemSetAccess)((CUdeviceptr)at, SEGMENT, &access, 1));
}

/* Adjoining segments with descriptors, with room for one more after them. */
static inline char *shareable_segments(int count, int device) {
    CUdeviceptr start;
    OK(DRIVER(cuInit)(0));
    OK(DRIVER(cuMemAddressReserve)(&start, (count + 1) * SEGMENT, 0, 0, 0));
    for (int i = 0; i < count; i++)
        create_segment((char *)start + i * SEGMENT, device, BY_DESCRIPTOR);
    return (char *)start;
}

static inline size_t free_device_memory(void) {
    size_t free, total;
    OK(DRIVER(cuMemGetInfo)(&free, &total));
    return free;
}

/* The bytes in use of the first GPU's window, by all processes. */
static inline unsigned long long window_in_use(void) {
    if (on_simulator())
        return ask_module("gpushim_sim_live", "bytes");
    int (*start)(void) = (int (*)(void))library_symbol("libnvidia-ml.so.1", "nvmlInit_v2");
    int (*find)(unsigned, void **) =
        (int (*)(unsigned, void **))library_symbol("libnvidia-ml.so.1", "nvmlDeviceGetHandleByIndex_v2");
    int (*ask)(void *, void *) =
        (int (*)(void *, void *))library_symbol("libnvidia-ml.so.1", "nvmlDeviceGetBAR1MemoryInfo");
    struct {
        unsigned long long total, free, used;
    } bar1;
    void *gpu;
    OK(start() || find(0, &gpu) || ask(gpu, &bar1));
    return bar1.used;
}
