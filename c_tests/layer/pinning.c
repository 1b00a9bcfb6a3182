/* Pinned memory that the layer makes, and a program's own that it backs before the driver pins it. */
#include "machine.h"
#include "scene.h"
#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

#define LARGE (40 * MIB + 12345)
#define COLLAPSE 25

static char *memory;
static long calls_until_fault = -1;
static atomic_int refused_advice, collapses, milliseconds_for_a_collapse, milliseconds_skipped;
static char *watched;
static bool refuses_registration;
static size_t resident_at_registration;

static size_t resident(void *start, size_t size) {
    size_t pages = size / getpagesize(), count = 0;
    unsigned char states[pages];
    if (mincore(start, pages * getpagesize(), states) == 0)
        for (size_t page = 0; page < pages; page++)
            count += states[page] & 1;
    return count * getpagesize();
}

int gpushim_sim_hook(const char *function) {
    if (watched && !strcmp(function, "cuMemHostRegister"))
        resident_at_registration = resident(watched, LARGE);
    if (refuses_registration && !strcmp(function, "cuMemHostRegister"))
        return CUDA_ERROR_INVALID_VALUE;
    bool is_the_call = !strcmp(function, "cuMemHostAlloc");
    return !is_the_call && calls_until_fault >= 0 && calls_until_fault-- == 0 ? CUDA_ERROR_UNKNOWN : 0;
}

/* These two take the place of libc's. Time passes only in a collapse. */
int madvise(void *start, size_t size, int advice) {
    collapses += advice == COLLAPSE;
    if (advice == COLLAPSE && milliseconds_for_a_collapse) {
        milliseconds_skipped += milliseconds_for_a_collapse;
        return 0;
    }
    if (refused_advice && advice >= refused_advice)
        return errno = EINVAL, -1;
    return syscall(SYS_madvise, start, size, advice);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    if (clock != CLOCK_MONOTONIC)
        return syscall(SYS_clock_gettime, clock, time);
    *time = (struct timespec){.tv_sec = 1 + milliseconds_skipped / 1000};
    return 0;
}

static void allocate(size_t size, unsigned flags) {
    OK(cuMemHostAlloc((void **)&memory, size, flags));
    memcpy(memory + size - SIZE, source, SIZE);
    STAGES(0, cuMemcpyHtoD(device, memory + size - SIZE, SIZE) || cuMemcpyDtoH(memory, device, SIZE));
    OK(memcmp(memory, source, SIZE));
}

/* Whether the layer makes such an allocation itself. */
static bool is_served(size_t size, unsigned flags) {
    need_simulator();
    long before = sim_calls("cuMemHostAlloc");
    allocate(size, flags);
    OK(cuMemFreeHost(memory));
    CHECK_EQ(resident(memory, size) + sim_live("pinned") + sim_live("registered"), 0);
    return sim_calls("cuMemHostAlloc") == before;
}

TEST(large_plain_allocations_are_served) {
    start();
    CHECK(is_served(LARGE, 0) && is_served(16 * MIB, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
    CHECK(!is_served(LARGE, CU_MEMHOSTALLOC_WRITECOMBINED));
    long registrations = sim_calls("cuMemHostRegister");
    OK(cuMemAllocHost((void **)&memory, MIB) || cuMemFreeHost(memory));
    CHECK_EQ(sim_calls("cuMemHostRegister"), registrations);
}

static void change_both_ends(void) {
    memory[0] = memory[LARGE - 1] = 42;
}

TEST(a_child_shares_it) {
    start();
    allocate(LARGE, 0);
    OK(in_child(change_both_ends));
    CHECK(memory[0] == 42 && memory[LARGE - 1] == 42);
}

TEST(it_goes_with_its_context_and_with_no_other) {
    CUcontext other;
    start();
    allocate(LARGE, 0);
    char *lasting = memory;
    for (unsigned flags = 0; flags <= CU_MEMHOSTALLOC_PORTABLE; flags++) {
        OK(cuCtxCreate(&other, NULL, 0, 0) || cuMemHostAlloc((void **)&memory, LARGE, flags));
        memset(memory, 1, LARGE);
        OK(cuCtxDestroy(other));
        CHECK_EQ(resident(memory, LARGE), 0);
    }
    OK(cuDevicePrimaryCtxRetain(&other, 0) || cuCtxSetCurrent(other) ||
       cuMemAllocHost((void **)&memory, LARGE));
    OK(cuDevicePrimaryCtxRetain(&other, 0) || cuDevicePrimaryCtxRelease(0));
    memset(memory, 1, LARGE);
    OK(cuDevicePrimaryCtxRelease(0));
    CHECK_EQ(resident(memory, LARGE), 0);
    OK(cuCtxSetCurrent(context) || memcmp(lasting, source, SIZE) || cuMemFreeHost(lasting));
}

TEST(either_api_frees_what_the_other_has_allocated) {
    start();
    allocate(LARGE, 0);
    OK(gpushim_free_pinned(memory) || resident(memory, LARGE));
    OK(gpushim_alloc_pinned(0, LARGE, (void **)&memory) || cuMemFreeHost(memory) || resident(memory, LARGE));
}

TEST(whichever_of_the_layers_calls_fails_the_allocation_is_right) {
    need_simulator();
    start();
    for (long fault = 0, unused = -1; unused < 0; fault++) {
        calls_until_fault = fault;
        OK(cuMemHostAlloc((void **)&memory, 16 * MIB, 0));
        unused = calls_until_fault;
        calls_until_fault = 0;
        CHECK_EQ(cuMemFreeHost(memory), CUDA_ERROR_UNKNOWN);
        OK(cuMemcpyHtoD(device, memset(memory, 1, 16 * MIB), SIZE) || cuMemFreeHost(memory));
        CHECK_EQ(resident(memory, 16 * MIB) + sim_live("pinned") + sim_live("registered"), 0);
        CHECK(unused < 0 || fault > 3);
    }
}

TEST(older_kernels_give_small_pages_or_leave_it_to_the_driver) {
    start();
    refused_advice = COLLAPSE;
    CHECK(is_served(LARGE, 0));
    CHECK(collapses > 0 && collapses <= 3);
    refused_advice = MADV_POPULATE_READ;
    CHECK(!is_served(LARGE, 0));
}

TEST(a_fragmented_host_is_not_waited_for) {
    start();
    CHECK(is_served(LARGE, 0));
    collapses = 0;
    milliseconds_for_a_collapse = 1000;
    CHECK(is_served(4 * LARGE, 0));
    CHECK(collapses > 0 && collapses <= 3);
}

TEST(the_driver_decides_where_memory_is_short) {
    start();
    pretend("/proc/self/cgroup", "0::/job/step\n");
    pretend("/sys/fs/cgroup/job/step/memory.max", "max\n");
    pretend("/sys/fs/cgroup/job/memory.current", "90000000\n");
    pretend("/sys/fs/cgroup/job/memory.max", "200000000\n");
    CHECK(is_served(LARGE, 0));
    pretend("/sys/fs/cgroup/job/memory.high", "100000000\n");
    CHECK(!is_served(LARGE, 0));
    pretend("/sys/fs/cgroup/job/memory.stat", "anon 1\ninactive_file 30000000\nactive_file 30000000\n");
    CHECK(is_served(LARGE, 0));

    pretend("/proc/self/cgroup", "5:cpu:/\n4:hugetlb,memory:/docker/outside\n");
    pretend("/sys/fs/cgroup/memory/memory.limit_in_bytes", "30000000\n");
    CHECK(!is_served(LARGE, 0));
    pretend("/proc/self/cgroup", "");
    pretend("/proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable:   30000 kB\n");
    CHECK(!is_served(LARGE, 0));
}

TEST(an_impossible_size_gets_the_drivers_code) {
    start();
    for (size_t size = SIZE_MAX; size > (size_t)1 << 50; size >>= 7)
        CHECK_EQ(cuMemHostAlloc((void **)&memory, size, 0), CUDA_ERROR_OUT_OF_MEMORY);
}

/* How much of a new mapping has pages by the time that the driver gets the call. */
static size_t backed_ahead(int kind, int fd, unsigned flags) {
    watched = mmap(NULL, LARGE, PROT_READ | PROT_WRITE, kind, fd, 0);
    watched[MIB] = 5;
    OK(cuMemHostRegister(watched + 1, LARGE - 1, flags) || cuMemHostUnregister(watched + 1));
    CHECK(watched[MIB] == 5 && all_bytes_are(watched + MIB + 1, 0, LARGE - MIB - 1));
    OK(munmap(watched, LARGE));
    return resident_at_registration;
}

TEST(untouched_memory_is_backed_before_it_is_registered) {
    need_real_kernel();
    need_simulator();
    start();
    CHECK_EQ(backed_ahead(MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), LARGE - LARGE % getpagesize());
    CHECK_EQ(backed_ahead(MAP_SHARED | MAP_ANONYMOUS, -1, 1), LARGE - LARGE % getpagesize());
    CHECK(backed_ahead(MAP_PRIVATE | MAP_ANONYMOUS, -1, CU_MEMHOSTREGISTER_READ_ONLY) < LARGE / 2);
    pretend("/proc/meminfo", "MemAvailable: 30000 kB\n");
    CHECK(backed_ahead(MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) < LARGE / 2);
}

TEST(a_refused_registration_leaves_a_files_holes_alone) {
    struct stat status;
    need_simulator();
    start();
    int fd = open("sparse", O_RDWR | O_CREAT, 0600);
    OK(ftruncate(fd, LARGE));
    watched = mmap(NULL, LARGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    refuses_registration = true;
    CHECK_EQ(cuMemHostRegister(watched, LARGE, 0), CUDA_ERROR_INVALID_VALUE);
    OK(fstat(fd, &status));
    CHECK((size_t)status.st_blocks * 512 < LARGE / 2);
}
