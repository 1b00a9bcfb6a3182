/* The kind of file that libgpushim replaces: app.c's own loader, which looks in one place and cannot say why
 * it fails. */
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

static int (*allocate)(void **memory, size_t size);
static int (*release)(void *memory);
static int (*copy)(void *to, const void *from, size_t size);

int ft_cuda_init(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context;
    if (!driver)
        return -1;
    int (*start)(unsigned flags) = dlsym(driver, "cuInit");
    int (*retain)(void **context, int device) = dlsym(driver, "cuDevicePrimaryCtxRetain");
    int (*make_current)(void *context) = dlsym(driver, "cuCtxSetCurrent");
    allocate = dlsym(driver, "cuMemAlloc_v2");
    release = dlsym(driver, "cuMemFree_v2");
    copy = dlsym(driver, "cuMemcpy");
    return start(0) || retain(&context, 0) || make_current(context) ? -1 : 0;
}

int ft_cuda_alloc(uint64_t device, void **memory, size_t size) {
    return device == 0 ? -allocate(memory, size) : -1;
}

int ft_cuda_free(void *memory) {
    return -release(memory);
}

int ft_cuda_copy_to_hmem(uint64_t device, void *to, const void *from, size_t size) {
    return device == 0 ? -copy(to, from, size) : -1;
}

int ft_cuda_copy_from_hmem(uint64_t device, void *to, const void *from, size_t size) {
    return device == 0 ? -copy(to, from, size) : -1;
}
