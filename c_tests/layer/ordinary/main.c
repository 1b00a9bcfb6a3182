/* A program that knows only the driver, and GDRCopy by name. Each argument names something to do. */
#include <cuda.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)
#define MUST(call) must(call, #call)
#define FIND(library, name, type) ((type)dlsym(dlopen(library, RTLD_NOW), name))

static CUcontext context;

static void must(int code, const char *call) {
    if (code == 0)
        return;
    printf("%s gave %d\n", call, code);
    exit(1);
}

static void start(void) {
    CUresult code = cuInit(0);
    if (code != CUDA_SUCCESS) {
        const char *name, *text;
        MUST(cuGetErrorName(code, &name) || cuGetErrorString(code, &text));
        printf("%s: %s\n", name, text);
        exit(0);
    }
    MUST(cuDevicePrimaryCtxRetain(&context, 0));
    MUST(cuCtxSetCurrent(context));
}

/* As the CUDA runtime does it: the lookup by `dlsym`, and all else by the lookup. */
static void *look_up(const char *name) {
    typedef CUresult (*Lookup)(const char *, void **, int, uint64_t);
    void *function;
    MUST(FIND("libcuda.so.1", "cuGetProcAddress", Lookup)(name, &function, 12000, 0));
    return function;
}

static void copy(void) {
    static char sent[4 * MIB], received[sizeof sent];
    CUdeviceptr device;
    memset(sent, 5, sizeof sent);
    MUST(cuMemAlloc(&device, sizeof sent));
    MUST(cuMemcpyHtoD(device, sent, 100));
    MUST(cuMemcpyHtoD(device, sent, sizeof sent));
    MUST(cuMemcpyHtoD(device, sent, sizeof sent));
    MUST(cuMemcpyDtoD(device, device + MIB, 1024));
    MUST(((__typeof__(&cuMemcpyAsync))look_up("cuMemcpyAsync"))((CUdeviceptr)received, device, sizeof sent,
                                                                NULL));
    MUST(memcmp(sent, received, sizeof sent));
    MUST(cuMemFree(device));
    printf("copied\n");
}

static void fail(void) {
    CUdevice device;
    for (int round = 0; round < 2; round++)
        MUST(!((__typeof__(&cuDeviceGet))look_up("cuDeviceGet"))(&device, 99));
    MUST(!cuMemFree(8));
}

static CUdeviceptr freed_at_exit;

__attribute__((destructor)) static void free_at_exit(void) {
    if (freed_at_exit)
        cuMemFree(freed_at_exit);
}

static void leak(void) {
    CUdeviceptr lost;
    MUST(cuMemAlloc(&lost, MIB));
    MUST(!cuMemFree(lost + 512));
    MUST(cuMemAlloc(&lost, 2 * MIB));
    MUST(cuMemAlloc(&freed_at_exit, 4 * MIB));
}

static void fork_and_exit(void) {
    if (fork() == 0)
        exit(0);
    wait(NULL);
}

static void become_daemon(void) {
    close(STDERR_FILENO);
    MUST(open("data", O_WRONLY | O_CREAT, 0600) != STDERR_FILENO);
}

static void lose_reader(void) {
    /* Standard error is a FIFO, of which descriptor 3 is the only reader. */
    MUST(close(3));
}

static void leave(int signal) {
    exit(signal);
}

static void go_on(int signal) {
    (void)signal;
}

/* The signal arrives while the first event waits for another process to unlock the trace. */
static void interrupt_trace(void (*handler)(int)) {
    MUST(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, NULL));
    int trace = open(getenv("GPUSHIM_TRACE"), O_RDONLY);
    MUST(flock(trace, LOCK_EX));
    if (fork() == 0) {
        usleep(100000);
        kill(getppid(), SIGUSR1);
        usleep(50000);
        _exit(0);
    }
    close(trace);
    MUST(!cuMemFree(8));
    while (wait(NULL) < 0 && errno == EINTR)
        ;
}

static void exit_in_trace(void) {
    interrupt_trace(leave);
}

static void signal_in_trace(void) {
    interrupt_trace(go_on);
}

/* Tries each call that a graph capture may forbid, in each mode, and prints the results. */
static void allocate_in_captures(void) {
    CUstream stream;
    CUgraph graph;
    MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    for (CUstreamCaptureMode mode = 0; mode <= CU_STREAM_CAPTURE_MODE_RELAXED; mode++) {
        for (int call = 0; call < 3; call++) {
            CUdeviceptr earlier, fresh = 0;
            MUST(cuMemAlloc(&earlier, 3 * MIB) || cuStreamBeginCapture(stream, mode));
            printf("%d", call == 0   ? cuMemAlloc(&fresh, MIB)
                         : call == 1 ? cuMemFree(earlier)
                                     : cuMemFreeAsync(earlier, stream));
            printf(" %d", cuStreamEndCapture(stream, &graph));
            printf(" %d %d\n", cuMemFree(earlier), cuMemFree(fresh));
        }
    }
}

static void write_through_mapping(CUdeviceptr address) {
    const char *gdrapi = "libgdrapi.so.2";
    void *session = FIND(gdrapi, "gdr_open", void *(*)(void))(), *mapping;
    unsigned long pin;
    MUST(!session);
    MUST(FIND(gdrapi, "gdr_pin_buffer",
              int (*)(void *, CUdeviceptr, size_t, uint64_t, uint32_t, unsigned long *))(
        session, address, 1 << 16, 0, 0, &pin));
    MUST(FIND(gdrapi, "gdr_map", int (*)(void *, unsigned long, void **, size_t))(session, pin, &mapping,
                                                                                  1 << 16));
    char text[8] = "";
    strcpy(mapping, "mapped");
    __sync_synchronize();
    MUST(cuMemcpyDtoH(text, address, sizeof "mapped"));
    printf("%s\n", text);
    MUST(FIND(gdrapi, "gdr_close", int (*)(void *))(session));
}

static void map(void) {
    CUdeviceptr device;
    unsigned on = 1, syncs_memops = 0;
    MUST(cuMemAlloc(&device, 1 << 17));
    MUST(cuPointerSetAttribute(&on, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, device));
    MUST(cuPointerGetAttribute(&syncs_memops, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, device) || !syncs_memops);
    write_through_mapping((device + 0xffff) & ~0xffffull);
    MUST(cuMemFree(device));
}

static void map_from_capture(void) {
    CUstream stream;
    CUgraph graph;
    CUdeviceptr device;
    MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    MUST(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED) || cuMemAlloc(&device, 2 * MIB));
    MUST(cuStreamEndCapture(stream, &graph));
    write_through_mapping(device);
    MUST(cuMemFree(device));
}

static void map_created(void) {
    CUmemLocation here = {.type = CU_MEM_LOCATION_TYPE_DEVICE};
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = here};
    CUmemAccessDesc access = {here, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle handle;
    CUdeviceptr device;
    MUST(cuMemCreate(&handle, 2 * MIB, &properties, 0) || cuMemAddressReserve(&device, 2 * MIB, 0, 0, 0));
    MUST(cuMemMap(device, 2 * MIB, 0, handle, 0) || cuMemSetAccess(device, 2 * MIB, &access, 1));
    write_through_mapping(device);
}

/* Prints what a program can tell about its allocations, which must not depend on their being mappable. */
static void inspect(void) {
    CUdeviceptr small, large, base, start;
    CUcontext owner, other;
    size_t size, length;
    unsigned type = 0;
    printf("%d %d\n", cuMemAlloc(&small, 0), cuMemAlloc(&large, (size_t)1 << 46));
    MUST(cuMemAlloc(&small, 1000) || cuMemAlloc(&small, 1000) || cuMemAlloc(&large, 3 * MIB));
    MUST(cuMemGetAddressRange(&base, &size, small + 10));
    CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_CONTEXT, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                   CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    MUST(cuPointerGetAttributes(3, names, (void *[]){&owner, &start, &length}, large + MIB));
    printf("%d %zu %d %d %zu\n", base == small, size, owner == context, start == large, length);
    printf("%d", cuMemFree(small + 256));
    printf(" %d", cuMemFree(small));
    printf(" %d\n", cuMemFree(small));
    names[0] = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    MUST(cuCtxCreate(&other, NULL, 0, 0) || cuMemAlloc(&small, 3 * MIB) || cuCtxDestroy(other));
    MUST(cuPointerGetAttributes(1, names, (void *[]){&type}, small));
    printf("type %u after its context's end", type);
    MUST(cuPointerGetAttributes(1, names, (void *[]){&type}, large));
    printf(", %u after another's", type);
    MUST(cuDevicePrimaryCtxReset(0) || cuPointerGetAttributes(1, names, (void *[]){&type}, large));
    printf(", %u after a reset\n", type);
    int is_active;
    MUST(cuDevicePrimaryCtxRetain(&other, 1) || cuCtxSetCurrent(other) || cuMemAlloc(&small, 1000));
    MUST(cuDevicePrimaryCtxRelease(1) || cuDevicePrimaryCtxGetState(1, &type, &is_active));
    printf("active after its last release: %d\n", is_active);
}

static unsigned long long allocate_for_id(CUdeviceptr *buffer) {
    unsigned long long id;
    MUST(cuMemAlloc(buffer, 4096) || cuPointerGetAttribute(&id, CU_POINTER_ATTRIBUTE_BUFFER_ID, *buffer + 8));
    return id;
}

/* Registration caches tell by the id that an address has been freed and used again. */
static void compare_ids(void) {
    CUdeviceptr buffer;
    unsigned long long neighbour = allocate_for_id(&buffer), freed = allocate_for_id(&buffer);
    MUST(cuMemFree(buffer));
    unsigned long long successor = allocate_for_id(&buffer);
    printf("the ids differ: %d %d %d\n", neighbour != freed, freed != successor, successor != neighbour);
}

static void allocate_after_fault(void) {
    CUdeviceptr buffer;
    CUresult (*fault)(CUstream, CUresult) = dlsym(RTLD_DEFAULT, "gpushim_sim_fault");
    MUST(cuMemAlloc(&buffer, 4096) || fault(NULL, CUDA_ERROR_ILLEGAL_ADDRESS));
    printf("%d", cuCtxSynchronize());
    printf(" %d %d\n", cuMemAlloc(&buffer, 4096), cuMemAlloc(&buffer, 8 * MIB));
}

static void take_a_while(void *unused) {
    (void)unused;
    usleep(100 * 1000);
}

static void *save(void *buffer) {
    int (*open_file)(const char *, unsigned, uint64_t *) =
        FIND("libgpushim.so.1", "gpushim_file_open", void *);
    int (*write_file)(uint64_t, void *, size_t, CUstream, size_t *) =
        FIND("libgpushim.so.1", "gpushim_file_write", void *);
    enum { FOR_WRITING = 2 };
    uint64_t file;
    size_t count;
    MUST(open_file("saved", FOR_WRITING, &file) || write_file(file, buffer, 1, NULL, &count));
    return NULL;
}

/* Through libgpushim's own API, which `gpushim run` has loaded. */
static void save_elsewhere(void) {
    CUcontext own;
    CUdeviceptr buffer;
    pthread_t thread;
    char saved;
    int fd = open("saved", O_RDONLY | O_CREAT, 0600);
    MUST(cuCtxCreate(&own, NULL, 0, 0) || cuMemAlloc(&buffer, 4096) || cuMemsetD8(buffer, 1, 1));
    MUST(cuLaunchHostFunc(NULL, take_a_while, NULL) || cuMemsetD8Async(buffer, 7, 1, NULL));
    MUST(pthread_create(&thread, NULL, save, (void *)buffer) || pthread_join(thread, NULL));
    MUST(read(fd, &saved, 1) != 1);
    printf("saved %d\n", saved);
}

static void reach_peer(void) {
    CUdeviceptr earlier, later;
    CUcontext peer;
    MUST(cuMemAlloc(&earlier, 3 * MIB) || cuDevicePrimaryCtxRetain(&peer, 1));
    MUST(cuCtxSetCurrent(peer) || cuCtxEnablePeerAccess(context, 0) || cuCtxSetCurrent(context));
    MUST(cuMemAlloc(&later, 3 * MIB));
    unsigned long long flags[2];
    CUmemLocation there = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = 1};
    MUST(cuMemGetAccess(&flags[0], &there, earlier) || cuMemGetAccess(&flags[1], &there, later));
    printf("the peer's access is %llu and %llu\n", flags[0], flags[1]);
}

#define ACTION(name)                                                                                         \
    { #name, name }

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        void (*run)(void);
    } actions[] = {ACTION(start),
                   ACTION(copy),
                   ACTION(fail),
                   ACTION(leak),
                   ACTION(fork_and_exit),
                   ACTION(become_daemon),
                   ACTION(lose_reader),
                   ACTION(exit_in_trace),
                   ACTION(signal_in_trace),
                   ACTION(allocate_in_captures),
                   ACTION(map),
                   ACTION(map_from_capture),
                   ACTION(map_created),
                   ACTION(inspect),
                   ACTION(compare_ids),
                   ACTION(allocate_after_fault),
                   ACTION(save_elsewhere),
                   ACTION(reach_peer)};
    setvbuf(stdout, NULL, _IONBF, 0);
    for (int index = 1; index < count; index++) {
        size_t action = 0;
        while (strcmp(actions[action].name, arguments[index]) != 0)
            MUST(++action == sizeof actions / sizeof *actions);
        actions[action].run();
    }
}
