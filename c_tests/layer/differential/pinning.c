/* Allocates pinned memory, and treats it rightly and wrongly. */
#include "differential.h"
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void ask_about(char *memory, size_t size) {
    unsigned flags = 0, type = 0;
    CUdeviceptr alias = 0, start = 0, inside = (CUdeviceptr)memory + below(size);
    CUcontext owner = NULL;
    size_t seen = 0;
    printf(", flags %d", cuMemHostGetFlags(&flags, (void *)inside));
    printf(", alias %d", cuMemHostGetDevicePointer(&alias, (void *)inside, 0));
    printf(", range %d", cuMemGetAddressRange(&start, &seen, inside));
    printf(", type %d", cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, inside));
    printf(", owner %d", cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, inside));
    printf(": %u %d %d %zu %u %d", flags, alias == inside, start == (CUdeviceptr)memory, seen, type,
           owner == here->context);
}

static void misuse(char *memory, size_t size) {
    size_t offset = below(2) * below(size / 2);
    printf(", register = %d", cuMemHostRegister(memory + offset, 1 + below(size / 2), below(4)));
    printf(", unregister = %d", cuMemHostUnregister(memory + offset));
    printf(", free inside = %d", cuMemFreeHost(memory + 1 + offset));
    printf(", free as device memory = %d", cuMemFree((CUdeviceptr)memory));
}

static void copy_through(char *memory, size_t size) {
    Buffer *buffer = &here->buffers[0];
    char *place = memory + below(size - BUFFER_SIZE);
    MUST(cuMemcpyDtoH(place, buffer->address, BUFFER_SIZE));
    pid_t child = fork();
    if (child == 0) {
        place[0]++;
        _exit(0);
    }
    MUST(waitpid(child, NULL, 0) != child);
    MUST(cuMemcpyHtoD(buffer->address, place, BUFFER_SIZE));
    print_digest(buffer);
}

/* The driver refuses this, and spoils the capture, unless that is relaxed. */
static void free_in_a_capture(char *memory) {
    CUstream stream = here->streams[0].stream;
    CUgraph graph;
    void *other;
    MUST(cuStreamBeginCapture(stream, below(3)));
    bool allocates = below(2);
    CUresult code = allocates ? cuMemAllocHost(&other, 20 * MIB) : cuMemFreeHost(memory);
    CUresult ended = cuStreamEndCapture(stream, &graph);
    printf(", in a capture = %d, which ends with %d", code, ended);
    MUST(ended ? CUDA_SUCCESS : cuGraphDestroy(graph));
    MUST(allocates && !code ? cuMemFreeHost(other) : CUDA_SUCCESS);
}

static void register_untouched(size_t size) {
    int kind = below(2) ? MAP_PRIVATE : MAP_SHARED;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, kind | MAP_ANONYMOUS, -1, 0);
    memory[size / 3] = 7;
    printf(", untouched = %d", cuMemHostRegister(memory, size, below(4)));
    ask_about(memory, size);
    printf(" %d, free = %d", memory[size / 3], cuMemFreeHost(memory));
    printf(", unregister = %d", cuMemHostUnregister(memory));
    munmap(memory, size);
}

void pinning_step(void) {
    size_t size = 12 * MIB + below(30 * MIB);
    char *memory;
    settle_all();
    CUresult code =
        below(3) ? cuMemHostAlloc((void **)&memory, size, below(9)) : cuMemAllocHost((void **)&memory, size);
    printf(" pin %zu = %d", size, code);
    if (code != CUDA_SUCCESS)
        return;
    ask_about(memory, size);
    misuse(memory, size);
    copy_through(memory, size);
    size_t ending = below(5);
    if (ending == 0)
        free_in_a_capture(memory);
    else if (ending == 1)
        enter(other_site());
    else if (ending == 2)
        register_untouched(2 * size);
    printf(", free = %d", cuMemFreeHost(memory));
    printf(", again = %d", cuMemFreeHost(memory));
}
