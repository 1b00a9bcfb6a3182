/* A program that knows only the driver. Each argument names something to do. */
#include <cuda.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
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

static void copy_much(void) {
    static char sent[64 * MIB], received[sizeof sent];
    CUdeviceptr device;
    void *pinned;
    MUST(cuMemAlloc(&device, sizeof sent) || cuMemAllocHost(&pinned, 16 * MIB));
    for (int round = 0; round < 24; round++)
        MUST(cuMemcpyHtoD(device, sent, 4 * MIB));
    for (size_t at = 0; at < sizeof sent; at += 4000)
        sent[at] = (char)(at / 4000);
    MUST(cuMemcpyHtoD(device, sent, sizeof sent) || cuMemcpyDtoH(received, device, sizeof sent));
    MUST(memcmp(sent, received, sizeof sent));
}

/* As the CUDA runtime does. */
static void probe(void) {
    CUdevice device;
    MUST(!cuPointerGetAttribute(&device, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (CUdeviceptr)&device));
    MUST(cuCtxSetCurrent(NULL) || !cuCtxGetDevice(&device) || cuCtxSetCurrent(context));
}

static void vanish(void) {
    _exit(0);
}

static void be_terminated(void) {
    raise(SIGTERM);
}

static void be_killed(void) {
    raise(SIGKILL);
}

static void outlive_report(void) {
    while (access(getenv("GPUSHIM_PRIVATE_TALLIES"), F_OK) == 0)
        usleep(1000);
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

#define ACTION(name)                                                                                         \
    { #name, name }

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        void (*run)(void);
    } actions[] = {ACTION(start),         ACTION(copy),          ACTION(fail),
                   ACTION(leak),          ACTION(fork_and_exit), ACTION(become_daemon),
                   ACTION(lose_reader),   ACTION(exit_in_trace), ACTION(signal_in_trace),
                   ACTION(copy_much),     ACTION(probe),         ACTION(vanish),
                   ACTION(be_terminated), ACTION(be_killed),     ACTION(outlive_report)};
    setvbuf(stdout, NULL, _IONBF, 0);
    for (int index = 1; index < count; index++) {
        size_t action = 0;
        while (strcmp(actions[action].name, arguments[index]) != 0)
            MUST(++action == sizeof actions / sizeof *actions);
        actions[action].run();
    }
}
