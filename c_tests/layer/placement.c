/* Where workers run and memory lies, on a pretended machine whose two NUMA nodes have one CPU each. */
#include "machine.h"
#include "scene.h"
#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>

static int cpus[2], policy = MPOL_DEFAULT, bound_mode = -1;
static unsigned long bound_nodes;
static atomic_int backed_by_workers, collapses;

/* These three take the place of libc's. */
long syscall(long number, ...) {
    static long (*real)(long, ...);
    long words[6];
    va_list rest;
    va_start(rest, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(rest, long);
    va_end(rest);
    if (number == SYS_get_mempolicy)
        return *(int *)words[0] = policy, *(long *)words[1] = policy == MPOL_DEFAULT ? 0 : 3, 0;
    if (number == SYS_mbind)
        return bound_mode = words[2], bound_nodes = *(unsigned long *)words[3], 0;
    if (!real)
        real = dlsym(RTLD_NEXT, "syscall");
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

int sched_getcpu(void) {
    return cpus[0];
}

int madvise(void *start, size_t size, int advice) {
    collapses += advice == 25;
    backed_by_workers += advice == MADV_POPULATE_WRITE && gettid() != getpid();
    return syscall(SYS_madvise, start, size, advice);
}

static void start_with_gpu_on(const char *node) {
    cpu_set_t allowed;
    char text[64], path[128];
    need_simulator();
    need_native_execution();
    OK(sched_getaffinity(0, sizeof allowed, &allowed));
    if (CPU_COUNT(&allowed) < 2)
        skip("needs two CPUs");
    pretend("/sys/devices/system/node/online", "0-1\n");
    for (int cpu = 0, found = 0; found < 2; cpu++) {
        if (!CPU_ISSET(cpu, &allowed))
            continue;
        snprintf(path, sizeof path, "/sys/devices/system/node/node%d/cpulist", found);
        snprintf(text, sizeof text, "%d,1000-1001\n", cpus[found++] = cpu);
        pretend(path, text);
    }
    start();
    setenv("GPUSHIM_THREADS", "2", 1);
    OK(cuDeviceGetPCIBusId(text, sizeof text, 0));
    for (char *letter = text; *letter; letter++)
        *letter = tolower(*letter);
    snprintf(path, sizeof path, "/sys/bus/pci/devices/%s/numa_node", text);
    pretend(path, node);
}

/* The one CPU that the worker may use, or -1 if it has more. */
static int workers_cpu(void) {
    DIR *tasks = opendir("/proc/self/task");
    cpu_set_t allowed;
    int worker = 0;
    for (struct dirent *task; (task = readdir(tasks));)
        worker = atoi(task->d_name) && atoi(task->d_name) != getpid() ? atoi(task->d_name) : worker;
    closedir(tasks);
    OK(!worker || sched_getaffinity(worker, sizeof allowed, &allowed));
    return CPU_COUNT(&allowed) > 1 ? -1 : cpus[!!CPU_ISSET(cpus[1], &allowed)];
}

/* A worker moves when it first finds a piece. */
static void copy_until_worker_is_on(int cpu) {
    do
        STAGES(SIZE, cuMemcpyHtoD(device, source, SIZE));
    while (workers_cpu() != cpu);
}

TEST(staging_memory_and_workers_are_on_the_gpus_node) {
    start_with_gpu_on("1\n");
    copy_until_worker_is_on(cpus[1]);
    CHECK(bound_mode == MPOL_PREFERRED && bound_nodes == 2);
}

TEST(the_callers_affinity_and_policy_go_first) {
    cpu_set_t far = {0};
    start_with_gpu_on("1\n");
    policy = MPOL_INTERLEAVE;
    copy_until_worker_is_on(cpus[1]);
    CHECK(bound_mode == MPOL_INTERLEAVE && bound_nodes == 3);
    CPU_SET(cpus[0], &far);
    OK(sched_setaffinity(0, sizeof far, &far));
    copy_until_worker_is_on(cpus[0]);
}

TEST(a_gpu_with_no_node_places_nothing) {
    start_with_gpu_on("-1\n");
    STAGES(SIZE, cuMemcpyHtoD(device, source, SIZE));
    CHECK(bound_mode == -1 && workers_cpu() == -1);
}

TEST(pinned_memory_is_touched_on_the_callers_node_and_by_its_policy) {
    void *memory;
    start_with_gpu_on("1\n");
    OK(cuMemAllocHost(&memory, 64 * MIB) || cuMemFreeHost(memory));
    /* The caller's node has no CPU for a worker, and the GPU's node is not the caller's. */
    CHECK(collapses > 0 && backed_by_workers == 0 && bound_mode == -1);
    policy = MPOL_INTERLEAVE, collapses = 0;
    OK(cuMemAllocHost(&memory, 64 * MIB) || cuMemFreeHost(memory));
    CHECK(collapses == 0 && sim_calls("cuMemAllocHost") == 0);
}
