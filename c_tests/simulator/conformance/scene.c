/* What the cases set up before the calls that they print. */
#include "client.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

CUcontext start(void) {
    CUcontext context;
    SETUP(cuInit, 0);
    SETUP(cuDevicePrimaryCtxRetain, &context, 0);
    SETUP(cuCtxSetCurrent, context);
    return context;
}

CUcontext current(void) {
    CUcontext context = NULL;
    FUNCTION(cuCtxGetCurrent)(&context);
    return context;
}

/* The driver and the simulator each read their own variable. */
void hide_devices(void) {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    setenv("GPUSHIM_SIM_DEVICES", "0", 1);
}

CUdeviceptr device_memory(size_t size) {
    CUdeviceptr address;
    SETUP(cuMemAlloc, &address, size);
    return address;
}

char *pageable_memory(size_t size, int byte) {
    return memset(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), byte, size);
}

char *pinned_memory(size_t size, int byte) {
    void *address;
    SETUP(cuMemHostAlloc, &address, size, 0);
    return memset(address, byte, size);
}

char *managed_memory(size_t size, int byte) {
    CUdeviceptr address;
    SETUP(cuMemAllocManaged, &address, size, CU_MEM_ATTACH_GLOBAL);
    return memset((void *)address, byte, size);
}

CUstream new_stream(unsigned flags) {
    CUstream stream;
    SETUP(cuStreamCreate, &stream, flags);
    return stream;
}

CUevent new_event(void) {
    CUevent event;
    SETUP(cuEventCreate, &event, 0);
    return event;
}

int capture_status(CUstream stream) {
    CUstreamCaptureStatus status;
    int code = FUNCTION(cuStreamIsCapturing)(stream, &status);
    return code ? -code : (int)status;
}

CUDA_MEMCPY2D rows(CUdeviceptr destination, CUdeviceptr source, size_t width, size_t height, size_t pitch) {
    return (CUDA_MEMCPY2D){.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                           .srcDevice = source,
                           .srcPitch = pitch,
                           .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                           .dstDevice = destination,
                           .dstPitch = pitch,
                           .WidthInBytes = width,
                           .Height = height};
}

CUmemAllocationProp device_properties(void) {
    return (CUmemAllocationProp){.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
}

CUmemAccessDesc access_for_device(CUmemAccess_flags flags) {
    return (CUmemAccessDesc){{CU_MEM_LOCATION_TYPE_DEVICE, 0}, flags};
}

CUdeviceptr segments(int reserved, int mapped, bool accessible) {
    CUdeviceptr base;
    CUmemAllocationProp properties = device_properties();
    CUmemAccessDesc access = access_for_device(CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    properties.allocFlags.gpuDirectRDMACapable = 1;
    SETUP(cuMemAddressReserve, &base, reserved * GRANULE, 0, 0, 0);
    for (int index = 0; index < mapped; index++) {
        CUmemGenericAllocationHandle handle;
        SETUP(cuMemCreate, &handle, GRANULE, &properties, 0);
        SETUP(cuMemMap, base + index * GRANULE, GRANULE, 0, handle, 0);
        SETUP(cuMemRelease, handle);
    }
    if (accessible)
        SETUP(cuMemSetAccess, base, mapped * GRANULE, &access, 1);
    return base;
}

bool host_holds(const void *bytes, int byte, size_t size) {
    return *(const unsigned char *)bytes == byte && !memcmp(bytes, (const char *)bytes + 1, size - 1);
}

bool device_holds(CUdeviceptr address, int byte, size_t size) {
    char *copy = pageable_memory(size, ~byte);
    bool holds = FUNCTION(cuMemcpyDtoH)(copy, address, size) == CUDA_SUCCESS && host_holds(copy, byte, size);
    munmap(copy, size);
    return holds;
}

static void *call(void *body) {
    ((void (*)(void))body)();
    return NULL;
}

void in_thread(void (*body)(void)) {
    pthread_t thread;
    require("pthread_create", pthread_create(&thread, NULL, call, body));
    pthread_join(thread, NULL);
}

void linger(void *unused) {
    (void)unused;
    usleep(100 * 1000);
}

void count_call(void *counter) {
    ++*(int *)counter;
}

static int channel;

void start_peer(void (*body)(void)) {
    int ends[2];
    require("socketpair", socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends));
    bool is_peer = fork() == 0;
    channel = ends[is_peer];
    close(ends[!is_peer]);
    if (is_peer) {
        alarm(10);
        body();
        _exit(0);
    }
}

void await_peer_exit(void) {
    int status = -1;
    wait(&status);
    if (status != 0)
        _exit(1);
}

void in_child(void (*body)(void)) {
    start_peer(body);
    await_peer_exit();
}

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} rights;

void pass(const void *message, size_t size, int descriptor) {
    rights control = {{.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
    struct iovec parts[] = {{"!", 1}, {(void *)message, size}};
    struct msghdr packet = {.msg_iov = parts, .msg_iovlen = 2, .msg_control = &control};
    memcpy(CMSG_DATA(&control.header), &descriptor, sizeof descriptor);
    packet.msg_controllen = descriptor < 0 ? 0 : sizeof control;
    if (sendmsg(channel, &packet, MSG_NOSIGNAL) < 0)
        _exit(1);
}

int await(void *message, size_t size) {
    rights control;
    char mark;
    int descriptor = -1;
    struct iovec parts[] = {{&mark, 1}, {message, size}};
    struct msghdr packet = {
        .msg_iov = parts, .msg_iovlen = 2, .msg_control = &control, .msg_controllen = sizeof control};
    if (recvmsg(channel, &packet, 0) <= 0)
        _exit(1);
    if (packet.msg_controllen > 0)
        memcpy(&descriptor, CMSG_DATA(&control.header), sizeof descriptor);
    return descriptor;
}
