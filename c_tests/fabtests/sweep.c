/* The life cycle of a fabtests program. */
#include "support/sweep/sweep.h"

#include <errno.h>
#include <gpushim/fabtests.h>

static void start(void) {
    STEP_AS(STEP_SELECTS, ft_cuda_init(), -ENODATA);
    STEP_AS(STEP_SELECTS, ft_cuda_init_thread(1), -EIO);
    /* Both is the simulator's answer, and neither is the answer to a failure. */
    STEP(FT_CUDA_DMABUF_GDR_BOTH - ft_cuda_memory_support(), FT_CUDA_DMABUF_GDR_BOTH - FT_CUDA_NOT_SUPPORTED);
}

/* -FI_EIO is for a failure to set SYNC_MEMOPS, and -FI_ENOMEM for every other. */
static int allocation_code(void) {
    return strstr(gpushim_last_error(), "SYNC_MEMOPS") ? -EIO : -ENOMEM;
}

static void run_a_test(void) {
    const unsigned char *bytes = fresh_bytes();
    unsigned sync_memops = 0;
    void *memory, *host;
    uint64_t offset;
    int fd;
    start();
    while (!ATTEMPT(ft_cuda_alloc(0, &memory, SMALL), allocation_code()))
        CHECK(memory == NULL);
    OK(DRIVER(cuPointerGetAttribute)(&sync_memops, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, (CUdeviceptr)memory));
    CHECK(sync_memops);
    while (!ATTEMPT(ft_cuda_alloc_host(&host, SMALL), -ENOMEM))
        CHECK(host == NULL);
    STEP(ft_cuda_memset(0, memory, 3, SMALL), -EIO);
    STEP(ft_cuda_copy_to_hmem(0, memory, bytes, 100), -EIO);
    STEP(ft_cuda_copy_from_hmem(0, host, memory, SMALL), -EIO);
    CHECK(memcmp(host, bytes, 100) == 0 && all_bytes_are((char *)host + 100, 3, SMALL - 100));
    while (!ATTEMPT(ft_cuda_get_dmabuf_fd(memory, SMALL, &fd, &offset), -EIO))
        CHECK_EQ(fd, -1);
    OK(ft_cuda_put_dmabuf_fd(fd));
    STEP(ft_cuda_free_host(host), -EIO);
    OK(ft_cuda_cleanup());
    STEP(ft_cuda_free(memory), -EIO);
}

TEST(a_whole_program) {
    sweep(run_a_test);
}
