#include "differential.h"
#include <sys/mman.h>

static uint64_t random_state;
static Site sites[2];
static Buffer segments = {.kind = SEGMENTS};
static Buffer host_buffers[] = {
    {.kind = PAGEABLE}, {.kind = PAGEABLE}, {.kind = PINNED}, {.kind = PARTLY_PINNED}};
/* Where GPU memory is read back to. It is pinned, so the layer has no part in that. */
static Buffer readback = {.kind = PINNED};
Site *here;

void must(CUresult code, const char *call) {
    if (code == CUDA_SUCCESS)
        return;
    printf("%s failed with %d\n", call, code);
    exit(1);
}

size_t below(size_t limit) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (random_state >> 24) % limit;
}

static bool is_on_host(const Buffer *buffer) {
    return buffer->kind >= PAGEABLE;
}

static void map_host_buffer(Buffer *buffer) {
    uint64_t *words = mmap(NULL, BUFFER_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MUST(words == MAP_FAILED);
    uint64_t step = below(SIZE_MAX) * 0x9e3779b97f4a7c15u | 1;
    for (size_t index = 0; index < BUFFER_SIZE / 8; index++)
        words[index] = index * step;
    buffer->address = (CUdeviceptr)words;
}

/* The primary context holds the registrations, so they end when it is reset. */
static void pin(const Buffer *buffer) {
    char *start = (char *)buffer->address;
    if (buffer->kind == PINNED)
        MUST(cuMemHostRegister(start, BUFFER_SIZE, CU_MEMHOSTREGISTER_PORTABLE));
    if (buffer->kind == PARTLY_PINNED)
        MUST(cuMemHostRegister(start + 3 * MIB, MIB, CU_MEMHOSTREGISTER_PORTABLE));
}

static void fill(const Buffer *buffer) {
    MUST(cuMemsetD8(buffer->address, below(256), BUFFER_SIZE));
    MUST(cuCtxSynchronize());
}

/* Two adjoining segments, and then a hole. */
static void map_segments(void) {
    CUmemLocation device = {.type = CU_MEM_LOCATION_TYPE_DEVICE};
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = device};
    MUST(cuMemAddressReserve(&segments.address, 2 * BUFFER_SIZE, 0, 0, 0));
    for (size_t offset = 0; offset < BUFFER_SIZE; offset += BUFFER_SIZE / 2) {
        CUmemGenericAllocationHandle handle;
        MUST(cuMemCreate(&handle, BUFFER_SIZE / 2, &properties, 0));
        MUST(cuMemMap(segments.address + offset, BUFFER_SIZE / 2, 0, handle, 0));
        MUST(cuMemRelease(handle));
    }
    CUmemAccessDesc access = {.location = device, .flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    MUST(cuMemSetAccess(segments.address, BUFFER_SIZE, &access, 1));
    fill(&segments);
}

static void build_site(Site *site) {
    if (site == sites) {
        MUST(cuDevicePrimaryCtxRetain(&site->context, 0));
    } else {
        MUST(cuCtxCreate(&site->context, NULL, 0, 0));
        MUST(cuCtxPopCurrent(NULL));
    }
    enter(site);
    for (int index = 0; index < CREATED_STREAMS; index++) {
        Queue *queue = &site->streams[index];
        *queue = (Queue){.context = site->context, .waits_for_legacy = index == 0};
        MUST(cuStreamCreate(&queue->stream, queue->waits_for_legacy ? 0 : CU_STREAM_NON_BLOCKING));
    }
    for (size_t index = 0; index < COUNT(site->buffers); index++) {
        Buffer *buffer = &site->buffers[index];
        *buffer = (Buffer){.kind = index < 2 ? DEVICE : MANAGED};
        MUST(buffer->kind == DEVICE ? cuMemAlloc(&buffer->address, BUFFER_SIZE)
                                    : cuMemAllocManaged(&buffer->address, BUFFER_SIZE, CU_MEM_ATTACH_GLOBAL));
        fill(buffer);
    }
    if (site == sites) {
        pin(&readback);
        for (size_t index = 0; index < COUNT(host_buffers); index++)
            pin(&host_buffers[index]);
    }
}

void build_world(uint64_t seed) {
    random_state = seed;
    MUST(cuInit(0));
    map_host_buffer(&readback);
    for (size_t index = 0; index < COUNT(host_buffers); index++)
        map_host_buffer(&host_buffers[index]);
    build_site(&sites[1]);
    build_site(&sites[0]);
    map_segments();
}

Site *other_site(void) {
    return &sites[here == sites];
}

void enter(Site *site) {
    MUST(cuCtxSetCurrent((here = site)->context));
}

void renew(Site *site) {
    settle_all();
    MUST(site == sites ? cuDevicePrimaryCtxReset(0) : cuCtxDestroy(site->context));
    build_site(site);
}

Buffer *some_gpu_buffer(void) {
    size_t choice = below(16);
    return choice < 11   ? &here->buffers[choice % 2]
           : choice < 14 ? &segments
           : choice < 15 ? &here->buffers[2]
                         : &other_site()->buffers[0];
}

Buffer *some_host_buffer(void) {
    return &host_buffers[below(below(3) ? 2 : COUNT(host_buffers))];
}

Buffer *pageable_buffer(int index) {
    return &host_buffers[index];
}

Queue default_queue(bool per_thread) {
    return (Queue){here->context, per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY, true};
}

Queue some_queue(void) {
    size_t choice = below(16);
    return choice < 9    ? here->streams[choice % CREATED_STREAMS]
           : choice < 15 ? default_queue(choice % 2)
                         : other_site()->streams[1];
}

static bool follows_by_itself(Queue earlier, Queue later) {
    bool involves_legacy = earlier.stream == CU_STREAM_LEGACY || later.stream == CU_STREAM_LEGACY;
    bool take_turns = involves_legacy && earlier.waits_for_legacy && later.waits_for_legacy;
    return earlier.context == later.context && (earlier.stream == later.stream || take_turns);
}

/* An event at the end of the queue, whose context becomes the current one. */
static CUevent mark(Queue queue) {
    CUevent event;
    MUST(cuCtxSetCurrent(queue.context));
    MUST(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
    MUST(cuEventRecord(event, queue.stream));
    return event;
}

void order(Buffer *buffer, Queue queue) {
    if (!buffer->last_use.context || follows_by_itself(buffer->last_use, queue))
        return;
    CUevent event = mark(buffer->last_use);
    MUST(cuCtxSetCurrent(queue.context));
    MUST(cuStreamWaitEvent(queue.stream, event, 0));
    MUST(cuEventDestroy(event));
    enter(here);
}

void note_use(Buffer *buffer, Queue queue) {
    /* Streams are ordered through the legacy one only by work on it, and the copy may have queued none. */
    if (queue.stream == CU_STREAM_LEGACY)
        MUST(cuEventDestroy(mark(queue)));
    buffer->last_use = queue;
}

void settle(Buffer *buffer) {
    if (!buffer->last_use.context)
        return;
    CUevent event = mark(buffer->last_use);
    MUST(cuEventSynchronize(event));
    MUST(cuEventDestroy(event));
    buffer->last_use.context = NULL;
    enter(here);
}

static void each_buffer(void (*visit)(Buffer *)) {
    visit(&segments);
    for (size_t index = 0; index < COUNT(host_buffers); index++)
        visit(&host_buffers[index]);
    for (Site *site = sites; site < sites + COUNT(sites); site++)
        for (size_t index = 0; index < COUNT(site->buffers); index++)
            visit(&site->buffers[index]);
}

void settle_all(void) {
    each_buffer(settle);
}

void scribble(Buffer *buffer) {
    unsigned char value = below(256);
    for (size_t offset = below(509); offset < BUFFER_SIZE; offset += 509)
        ((unsigned char *)buffer->address)[offset] = value++;
}

void print_digest(Buffer *buffer) {
    const uint64_t *words = (const uint64_t *)buffer->address;
    if (is_on_host(buffer)) {
        settle(buffer);
    } else {
        Queue queue = here->streams[below(CREATED_STREAMS)];
        order(buffer, queue);
        MUST(cuMemcpyAsync(readback.address, buffer->address, BUFFER_SIZE, queue.stream));
        MUST(cuStreamSynchronize(queue.stream));
        words = (const uint64_t *)readback.address;
    }
    uint64_t digest = 0;
    for (size_t index = 0; index < BUFFER_SIZE / 8; index++)
        digest = ((digest << 23 | digest >> 41) ^ words[index]) * 0x9e3779b97f4a7c15u;
    printf(" [%016lx]", digest);
}

void print_all_digests(void) {
    each_buffer(print_digest);
}
