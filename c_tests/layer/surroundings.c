/* Large copies in a process that handles faults, filters system calls, limits its memory or stops its clock.
 */
#include "scene.h"
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>

static atomic_int own_faults, other_threads_faults;

static void unprotect(int signal, siginfo_t *fault, void *unused) {
    (void)signal, (void)unused;
    ++*(gettid() == getpid() ? &own_faults : &other_threads_faults);
    uintptr_t page = getpagesize();
    mprotect((void *)((uintptr_t)fault->si_addr / page * page), page, PROT_READ | PROT_WRITE);
}

TEST(a_fault_handler_runs_on_the_calling_thread) {
    need_real_kernel();
    need_native_execution();
    start();
    OK(sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = unprotect, .sa_flags = SA_SIGINFO}, NULL));
    STAGES(SIZE, cuMemcpyHtoD(device, source, SIZE));
    unsigned char *tracked = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    OK(mprotect(tracked + MIB, 4 * MIB, PROT_READ));
    /* The simulator's own copy refuses such pages, where the driver's takes the faults. */
    CHECK_EQ(cuMemcpyDtoH(tracked, device, SIZE) != CUDA_SUCCESS, on_simulator());
    CHECK_EQ(other_threads_faults, 0);
    CHECK(on_simulator() || (own_faults > 0 && memcmp(tracked, source, SIZE) == 0));
}

static void download_into_fresh_memory(size_t size) {
    CUdeviceptr large;
    unsigned char *fresh = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    OK(cuMemAlloc(&large, size) || cuMemsetD8(large, 9, size));
    STAGES(size, cuMemcpyDtoH(fresh, large, size));
    CHECK(all_bytes_are(fresh, 9, size));
    OK(munmap(fresh, size) || cuMemFree(large));
}

TEST(a_system_call_filter_neither_kills_nor_stops_a_copy) {
    need_native_execution();
    start();
    filter(SYS_mincore, SECCOMP_RET_KILL_PROCESS);
    int refused[] = {SYS_sched_setaffinity, SYS_ioprio_get, SYS_getrusage, SYS_membarrier, SYS_getpriority};
    for (size_t index = 0; index < sizeof refused / sizeof *refused; index++)
        filter(refused[index], SECCOMP_RET_ERRNO | EPERM);
    download_into_fresh_memory(32 * MIB);
}

static size_t address_space(void) {
    size_t pages;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(fscanf(file, "%zu", &pages) == 1 && fclose(file) == 0);
    return pages * getpagesize();
}

TEST(workers_take_no_address_space_but_their_stacks) {
    need_real_kernel();
    need_native_execution();
    start();
    setenv("GPUSHIM_THREADS", "16", 1);
    size_t before = address_space(), stack;
    pthread_attr_t defaults;
    OK(pthread_attr_init(&defaults) || pthread_attr_getstacksize(&defaults, &stack));
    for (int round = 0; round < 20; round++)
        STAGES(2 * SIZE, cuMemcpyHtoD(device, source, SIZE) || cuMemcpyDtoH(back, device, SIZE));
    /* One arena of the C library's would be this large. */
    CHECK(address_space() - before < 15 * stack + 64 * MIB);
}

static atomic_bool is_clock_frozen, is_released;

int clock_gettime(clockid_t clock, struct timespec *time) {
    *time = (struct timespec){.tv_sec = 1};
    return is_clock_frozen ? 0 : syscall(SYS_clock_gettime, clock, time);
}

static void hold(void *unused) {
    (void)unused;
    while (!is_released)
        usleep(1000);
}

TEST(spinning_ends_although_the_clock_is_frozen) {
    need_simulator();
    start();
    is_clock_frozen = true;
    OK(cuLaunchHostFunc(stream, hold, NULL) || cuMemcpyHtoDAsync(device, source, 2 * MIB, stream));
    is_released = true;
    STAGES(SIZE, cuMemcpyHtoDAsync(device, source, SIZE, stream));
}
