/* A program that reaches CUDA through a wrapper, as libfabric's tests do. It knows nothing of libgpushim.
 *
 *     cc app.c wrapper.c -ldl     with its own wrapper
 *     cc app.c -lgpushim          with libgpushim in that one's place
 */
#include <stdint.h>
#include <stdio.h>

int ft_cuda_init(void);
int ft_cuda_alloc(uint64_t device, void **memory, size_t size);
int ft_cuda_free(void *memory);
int ft_cuda_copy_to_hmem(uint64_t device, void *to, const void *from, size_t size);
int ft_cuda_copy_from_hmem(uint64_t device, void *to, const void *from, size_t size);

int main(void) {
    const char sent[] = "This line has been to the GPU and back.";
    char received[sizeof sent];
    void *on_device;
    if (ft_cuda_init() || ft_cuda_alloc(0, &on_device, sizeof sent) ||
        ft_cuda_copy_to_hmem(0, on_device, sent, sizeof sent) ||
        ft_cuda_copy_from_hmem(0, received, on_device, sizeof sent) || ft_cuda_free(on_device)) {
        fprintf(stderr, "CUDA failed.\n");
        return 1;
    }
    puts(received);
    return 0;
}
