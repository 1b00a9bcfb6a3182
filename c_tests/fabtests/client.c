/* A client of the ft_cuda_* family, which declares the functions itself as fabtests does. */
#include "support/harness.h"

#include <fcntl.h>

int ft_cuda_init(void);
int ft_cuda_init_thread(uint64_t device);
int ft_cuda_cleanup(void);
int ft_cuda_alloc(uint64_t device, void **buf, size_t size);
int ft_cuda_alloc_host(void **buf, size_t size);
int ft_cuda_free(void *buf);
int ft_cuda_free_host(void *buf);
int ft_cuda_memset(uint64_t device, void *buf, int value, size_t size);
int ft_cuda_copy_to_hmem(uint64_t device, void *dst, const void *src, size_t size);
int ft_cuda_copy_from_hmem(uint64_t device, void *dst, const void *src, size_t size);
int ft_cuda_get_dmabuf_fd(void *buf, size_t len, int *fd, uint64_t *offset);
int ft_cuda_put_dmabuf_fd(int fd);
int ft_cuda_memory_support(void);

enum { FI_EIO = 5, FI_ENOMEM = 12, FI_ENODATA = 61, FI_EOPNOTSUPP = 95 };
enum { NOT_INITIALIZED = -1, NEITHER, DMABUF_ONLY, GDR_ONLY, BOTH };

static void round_trip(uint64_t device, size_t size) {
    unsigned char *sent = random_bytes(size, size), *received = calloc(1, size);
    void *buf;
    OK(ft_cuda_alloc(device, &buf, size));
    CHECK_EQ(owning_device(buf), device);
    OK(ft_cuda_copy_to_hmem(device, buf, sent, size));
    CHECK(device_holds(buf, sent, size));
    OK(ft_cuda_copy_from_hmem(device, received, buf, size));
    OK(memcmp(sent, received, size));
    OK(ft_cuda_free(buf));
    free(sent);
    free(received);
}

TEST(copies_of_every_size) {
    struct gpushim_transfer_stats stats;
    OK(ft_cuda_init());
    for (size_t size = 1; size < 64 * MIB; size = size * 17 + 3)
        round_trip(0, size);
    OK(gpushim_get_transfer_stats(&stats, sizeof stats));
    CHECK(stats.staged_bytes > 32 * MIB);
    OK(ft_cuda_cleanup());
}

TEST(memset_and_pinned_copies_are_done_on_return) {
    void *buf, *host;
    unsigned sync_memops = 0;
    OK(ft_cuda_init());
    OK(ft_cuda_alloc(0, &buf, 4096));
    OK(DRIVER(cuPointerGetAttribute)(&sync_memops, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, (CUdeviceptr)buf));
    CHECK_EQ(sync_memops, 1);
    OK(ft_cuda_alloc_host(&host, 4096));
    OK(ft_cuda_memset(0, buf, 0x1a5, 4096));
    OK(DRIVER(cuStreamQuery)(NULL));
    OK(ft_cuda_copy_from_hmem(0, host, buf, 4096));
    CHECK(all_bytes_are(host, 0xa5, 4096));
    OK(ft_cuda_free_host(host));
    OK(ft_cuda_free(buf));
}

static void work_on_device_1(void) {
    CUdevice device;
    round_trip(1, 5 * MIB);
    CHECK(current_context() == NULL);
    OK(ft_cuda_init_thread(1));
    OK(DRIVER(cuCtxGetDevice)(&device));
    CHECK_EQ(device, 1);
}

TEST(the_device_argument_is_honoured_on_any_thread) {
    need_two_devices();
    OK(ft_cuda_init());
    CUcontext selected = current_context();
    CHECK(selected);
    round_trip(1, 100);
    CHECK(current_context() == selected);
    in_thread(work_on_device_1);
}

TEST(calls_without_a_device_follow_the_setting) {
    void *host;
    CUdevice device;
    setenv("GPUSHIM_DEVICE", " 1 ", 1);
    need_two_devices();
    OK(ft_cuda_init());
    OK(DRIVER(cuCtxGetDevice)(&device));
    CHECK_EQ(device, 1);
    OK(ft_cuda_alloc_host(&host, 64));
    CHECK_EQ(owning_device(host), 1);
}

TEST(init_keeps_the_hosts_own_context) {
    CUcontext own;
    OK(DRIVER(cuInit)(0));
    OK(DRIVER(cuCtxCreate)(&own, 0, 0));
    OK(ft_cuda_init());
    CHECK(current_context() == own);
}

TEST(dmabuf_covers_the_request) {
    char *buf;
    int fd;
    uint64_t offset;
    size_t page = getpagesize();
    OK(ft_cuda_init());
    if (ft_cuda_memory_support() % 2 == 0)
        skip("needs dma-buf");
    OK(ft_cuda_alloc(0, (void **)&buf, 4 * MIB));
    OK(ft_cuda_get_dmabuf_fd(buf + page + 100, 2 * page, &fd, &offset));
    CHECK_EQ(offset, 100);
    CHECK_EQ(lseek(fd, 0, SEEK_END), 3 * page);
    OK(ft_cuda_put_dmabuf_fd(fd));
    CHECK_EQ(fcntl(fd, F_GETFD), -1);
    FAILS(ft_cuda_put_dmabuf_fd(fd), 0, "cannot close descriptor");
    FAILS(ft_cuda_get_dmabuf_fd(buf, 4 * MIB + 1, &fd, &offset), -FI_EIO, "run past the end");
    CHECK_EQ(fd, -1);
}

static void export_is_unsupported(const char *reason) {
    void *buf;
    int fd;
    uint64_t offset;
    OK(ft_cuda_init());
    OK(ft_cuda_alloc(0, &buf, 4096));
    FAILS(ft_cuda_get_dmabuf_fd(buf, 4096, &fd, &offset), -FI_EOPNOTSUPP, reason);
    round_trip(0, 100);
}

TEST(a_device_without_dmabuf) {
    simulate("GPUSHIM_SIM_WITHOUT", "dmabuf");
    export_is_unsupported("does not support dma-buf");
    CHECK_EQ(ft_cuda_memory_support(), GDR_ONLY);
}

TEST(a_driver_without_the_export_function) {
    simulate("GPUSHIM_SIM_WITHOUT", "cuMemGetHandleForAddressRange");
    export_is_unsupported("has no cuMemGetHandleForAddressRange");
}

TEST(a_driver_from_before_dmabuf) {
    simulate("GPUSHIM_SIM_CUDA", "11.4");
    export_is_unsupported("does not support dma-buf");
}

static void support_is(int expected) {
    CHECK_EQ(ft_cuda_memory_support(), NOT_INITIALIZED);
    OK(ft_cuda_init());
    CHECK_EQ(ft_cuda_memory_support(), expected);
}

TEST(memory_support_of_hopper) {
    simulate("GPUSHIM_SIM_COMPUTE", "9.0");
    support_is(BOTH);
}

TEST(memory_support_of_blackwell) {
    simulate("GPUSHIM_SIM_COMPUTE", "10.0");
    support_is(DMABUF_ONLY);
}

TEST(memory_support_of_a_consumer_card) {
    simulate("GPUSHIM_SIM_WITHOUT", "dmabuf, rdma");
    support_is(NEITHER);
}

static void every_call_is_refused(void *buf, const char *reason) {
    char host[8] = {0};
    void *out = host;
    int fd;
    uint64_t offset;
    FAILS(ft_cuda_init_thread(0), -FI_EIO, reason);
    FAILS(ft_cuda_alloc(0, &out, 8), -FI_ENOMEM, reason);
    CHECK(out == NULL);
    FAILS(ft_cuda_alloc_host(&out, 8), -FI_ENOMEM, reason);
    FAILS(ft_cuda_memset(0, buf, 0, 8), -FI_EIO, reason);
    FAILS(ft_cuda_copy_to_hmem(0, buf, host, 8), -FI_EIO, reason);
    FAILS(ft_cuda_copy_from_hmem(0, host, buf, 8), -FI_EIO, reason);
    FAILS(ft_cuda_get_dmabuf_fd(buf, 8, &fd, &offset), -FI_EIO, reason);
}

TEST(calls_before_init_and_after_cleanup) {
    void *buf = &buf;
    OK(ft_cuda_free(NULL) || ft_cuda_free_host(NULL));
    OK(ft_cuda_cleanup());
    every_call_is_refused(buf, "before a successful ft_cuda_init");
    FAILS(ft_cuda_free(buf), -FI_EIO, "before a successful ft_cuda_init");
    OK(ft_cuda_init());
    OK(ft_cuda_init());
    OK(ft_cuda_alloc(0, &buf, 8));
    OK(ft_cuda_cleanup());
    OK(ft_cuda_cleanup());
    every_call_is_refused(buf, "after ft_cuda_cleanup");
    OK(ft_cuda_free(buf));
    OK(ft_cuda_init());
    round_trip(0, 100);
}

TEST(no_driver) {
    setenv("GPUSHIM_LIBCUDA", "/no/such/folder", 1);
    FAILS(ft_cuda_init(), -FI_ENODATA, "GPUSHIM_LIBCUDA is /no/such/folder");
    CHECK_EQ(ft_cuda_memory_support(), NOT_INITIALIZED);
    every_call_is_refused(NULL, "before a successful ft_cuda_init");
}

TEST(bad_arguments) {
    char host[101] = {0};
    void *buf, *pinned, *out;
    int fd;
    uint64_t offset;
    OK(ft_cuda_init());
    OK(ft_cuda_alloc(0, &buf, 100));
    OK(ft_cuda_alloc_host(&pinned, 50));

    FAILS(ft_cuda_alloc(0, NULL, 8), -FI_ENOMEM, "`buf` is NULL");
    FAILS(ft_cuda_alloc(1ull << 32, &out, 8), -FI_ENOMEM, "no device 4294967296");
    FAILS(ft_cuda_alloc(0, &out, SIZE_MAX), -FI_ENOMEM, "cannot allocate");
    FAILS(ft_cuda_alloc_host(NULL, 8), -FI_ENOMEM, "`buf` is NULL");
    FAILS(ft_cuda_alloc_host(&out, SIZE_MAX), -FI_ENOMEM, "cannot allocate");
    FAILS(ft_cuda_init_thread(99), -FI_EIO, "no device 99");
    FAILS(ft_cuda_memset(99, buf, 0, 8), -FI_EIO, "no device 99");
    FAILS(ft_cuda_memset(0, NULL, 0, 8), -FI_EIO, "NULL");
    FAILS(ft_cuda_memset(0, buf, 0, 101), -FI_EIO, "room for 100");
    FAILS(ft_cuda_copy_to_hmem(0, buf, NULL, 8), -FI_EIO, "host pointer is NULL");
    FAILS(ft_cuda_copy_to_hmem(0, buf, host, SIZE_MAX), -FI_EIO, "overflows");
    FAILS(ft_cuda_copy_to_hmem(0, host, buf, 8), -FI_EIO, "not device memory");
    FAILS(ft_cuda_copy_from_hmem(0, pinned, buf, 51), -FI_EIO,
          "pinned host memory there, which has room for 50");
    FAILS(ft_cuda_get_dmabuf_fd(buf, 8, NULL, &offset), -FI_EIO, "`fd` is NULL");
    FAILS(ft_cuda_get_dmabuf_fd(buf, 8, &fd, NULL), -FI_EIO, "`offset` is NULL");
    FAILS(ft_cuda_get_dmabuf_fd(buf, 0, &fd, &offset), -FI_EIO, "empty range");
    FAILS(ft_cuda_free(pinned), -FI_EIO, "is pinned host memory");
    FAILS(ft_cuda_free_host(buf), -FI_EIO, "is device memory");

    OK(ft_cuda_free(NULL));
    OK(ft_cuda_free_host(NULL));
    OK(ft_cuda_free(buf));
    OK(ft_cuda_free_host(pinned));
    FAILS(ft_cuda_free(buf), -FI_EIO, "freed already");
    FAILS(ft_cuda_free_host(pinned), -FI_EIO, "freed already");
    FAILS(ft_cuda_copy_from_hmem(0, host, buf, 8), -FI_EIO, "has been freed");
    round_trip(0, 100);
    if (on_simulator())
        CHECK_EQ(sim_live("device") + sim_live("pinned"), 0);
}

TEST(a_refused_attribute_frees_the_memory) {
    void *buf;
    simulate("GPUSHIM_SIM_FAIL", "cuPointerSetAttribute:1=999");
    OK(ft_cuda_init());
    FAILS(ft_cuda_alloc(0, &buf, 8), -FI_EIO, "cuPointerSetAttribute failed with CUDA_ERROR_UNKNOWN");
    CHECK(buf == NULL);
    CHECK_EQ(sim_live("device"), 0);
    round_trip(0, 100);
}
