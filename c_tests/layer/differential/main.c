/* Usage: differential SEED STEPS */
#include "differential.h"
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

typedef CUresult Copier(const Copy *copy);

static Copy some_copy(void) {
    Copy copy = {.is_async = below(3), .per_thread = below(3) == 0, .spoilt = below(6) == 0};
    copy.queue = copy.is_async ? some_queue() : default_queue(copy.per_thread);
    size_t way = below(20);
    do {
        copy.to = way % 2 ? some_gpu_buffer() : some_host_buffer();
        copy.from = way % 2 == (way < 2) ? some_gpu_buffer() : some_host_buffer();
    } while (copy.to == copy.from);
    printf(" kind %d to kind %d", copy.from->kind, copy.to->kind);
    return copy;
}

static Copier *some_copier(const Copy *copy) {
    size_t choice = below(4);
    return choice == 0 ? copy_pitched : choice == 1 && copy->is_async ? copy_batch : copy_linear;
}

static void dawdle(void *unused) {
    (void)unused;
    usleep(1000);
}

/* Work that a copy must not overtake. */
static void fill_late(Buffer *buffer, Queue queue) {
    order(buffer, queue);
    MUST(cuCtxSetCurrent(queue.context));
    MUST(cuLaunchHostFunc(queue.stream, dawdle, NULL));
    size_t offset = below(BUFFER_SIZE / 2);
    MUST(cuMemsetD8Async(buffer->address + offset, below(256), BUFFER_SIZE / 2, queue.stream));
    buffer->last_use = queue;
    enter(here);
}

static void plain_step(void) {
    Copy copy = some_copy();
    Copier *copier = some_copier(&copy);
    Buffer *ends[] = {copy.to, copy.from};
    for (int end = 0; end < 2; end++) {
        if (ends[end]->kind <= SEGMENTS && below(2))
            fill_late(ends[end], below(2) ? copy.queue : some_queue());
        if (ends[end]->kind >= PAGEABLE)
            settle(ends[end]);
        order(ends[end], copy.queue);
    }
    CUresult code = copier(&copy);
    printf(" = %d", code);
    /* Copies between pageable and device memory are done with the former when they return. */
    bool frees_host = copier != copy_batch && (copy.to->kind <= SEGMENTS || copy.from->kind <= SEGMENTS);
    for (int end = 0; end < 2; end++)
        if (ends[end]->kind != PAGEABLE || !frees_host)
            note_use(ends[end], copy.queue);
    if (copy.from->kind == PAGEABLE) {
        settle(copy.from);
        scribble(copy.from);
    }
    if (below(2))
        print_digest(copy.to);
}

/* Small copies in quick succession, each of which needs the one before. */
static void loop_step(void) {
    Buffer *gpu = &here->buffers[0], *host = pageable_buffer(0);
    CUstream stream = some_queue().stream;
    size_t most = (MIB / 4) << below(3);
    settle_all();
    for (int round = 0; round < 60; round++) {
        size_t size = most - below(most / 2);
        char *memory = (char *)host->address + below(MIB);
        CUdeviceptr place = gpu->address + below(MIB);
        MUST(below(2) ? cuMemcpyHtoDAsync(place, memory, size, stream)
                      : cuMemcpyDtoHAsync(memory, place, size, stream));
        memory[below(size)]++;
    }
    printf(" a loop = %d", cuStreamSynchronize(stream));
    print_digest(gpu);
    print_digest(host);
}

static void write_late(void *buffer) {
    usleep(1000);
    memset((char *)((Buffer *)buffer)->address + MIB, 0x5a, 5 * MIB);
}

/* A blocking upload reads its source only after the stream's earlier work. */
static void late_source_step(void) {
    Buffer *to = &here->buffers[0], *from = pageable_buffer(0);
    settle_all();
    MUST(cuLaunchHostFunc(CU_STREAM_LEGACY, write_late, from));
    printf(" late source = %d", cuMemcpyHtoD(to->address, (void *)from->address, BUFFER_SIZE));
    MUST(cuCtxSynchronize());
    print_digest(to);
    scribble(from);
}

/* A copy into a capture, or beside one. The graph then runs on bytes that have changed since. */
static void capture_step(void) {
    Queue captured = here->streams[below(CREATED_STREAMS)];
    Copy copy = some_copy();
    if (copy.is_async && below(3))
        copy.queue = captured;
    settle_all();
    MUST(cuStreamBeginCapture(captured.stream, below(3)));
    CUresult code = some_copier(&copy)(&copy);
    CUgraph graph = NULL;
    CUresult ended = cuStreamEndCapture(captured.stream, &graph);
    printf(" = %d, the capture ends with %d", code, ended);
    note_use(copy.to, copy.queue);
    settle(copy.to);
    print_digest(copy.to);
    if (ended != CUDA_SUCCESS)
        return;
    if (copy.from->kind == PAGEABLE)
        scribble(copy.from);
    CUgraphExec runnable;
    code = cuGraphInstantiate(&runnable, graph, 0);
    printf(", instantiating gives %d", code);
    if (code == CUDA_SUCCESS) {
        MUST(cuGraphLaunch(runnable, captured.stream));
        MUST(cuStreamSynchronize(captured.stream));
        MUST(cuGraphExecDestroy(runnable));
        print_digest(copy.to);
    }
    MUST(cuGraphDestroy(graph));
}

static void no_context_step(void) {
    Copy copy = some_copy();
    settle_all();
    MUST(cuCtxSetCurrent(NULL));
    CUresult code = some_copier(&copy)(&copy);
    CUcontext after;
    MUST(cuCtxGetCurrent(&after));
    printf(" with no context = %d, and %s after it", code, after ? "one" : "none");
    enter(here);
    note_use(copy.to, copy.queue);
    settle(copy.to);
}

static void step(void) {
    size_t choice = below(100);
    if (choice < 60)
        plain_step();
    else if (choice < 62)
        loop_step();
    else if (choice < 68)
        pinning_step();
    else if (choice < 76)
        crowd_step();
    else if (choice < 86)
        capture_step();
    else if (choice < 89)
        late_source_step();
    else if (choice < 92)
        no_context_step();
    else if (choice < 99)
        enter(other_site());
    else
        renew(here);
    CUcontext current;
    MUST(cuCtxGetCurrent(&current));
    MUST(current != here->context);
}

/* Queues a kernel that fails, which breaks its context for good. */
static void queue_fault(void) {
    static const char ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n.entry stop() { trap; }";
    CUresult (*simulate)(CUstream, CUresult) = dlsym(RTLD_DEFAULT, "gpushim_sim_fault");
    CUmodule module;
    CUfunction stop;
    MUST(cuLaunchHostFunc(NULL, dawdle, NULL));
    if (simulate) {
        MUST(simulate(NULL, CUDA_ERROR_LAUNCH_FAILED));
    } else {
        MUST(cuModuleLoadData(&module, ptx));
        MUST(cuModuleGetFunction(&stop, module, "stop"));
        MUST(cuLaunchKernel(stop, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
    }
}

static void copy_after_fault(void) {
    void *pinned, *refused;
    MUST(cuMemAllocHost(&pinned, 20 * MIB));
    queue_fault();
    CUresult first = cuMemcpyDtoH((void *)pageable_buffer(0)->address, here->buffers[0].address, BUFFER_SIZE);
    printf("a download behind a fault = %d", first);
    print_digest(pageable_buffer(0));
    printf(", pinning = %d", cuMemAllocHost(&refused, 20 * MIB));
    printf(", freeing = %d\n", cuMemFreeHost(pinned));
    for (int round = 0; round < 12; round++) {
        Copy copy = some_copy();
        printf(" after a fault = %d\n", some_copier(&copy)(&copy));
    }
}

int main(int count, char **arguments) {
    if (count != 3) {
        fprintf(stderr, "usage: %s SEED STEPS\n", arguments[0]);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("before cuInit = %d\n", cuMemcpy(1 << 30, 1 << 29, BUFFER_SIZE));
    build_world(strtoull(arguments[1], NULL, 10));
    for (int index = 0; index < atoi(arguments[2]); index++) {
        printf("%d:", index);
        step();
        printf("\n");
    }
    print_all_digests();
    printf("\n");
    settle_all();
    copy_after_fault();
    printf("done\n");
}
