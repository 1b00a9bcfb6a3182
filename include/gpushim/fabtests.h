/*
 * The CUDA functions of libfabric's fabtests, for programs that do not have its hmem.h.
 *
 * - A failure is printed, and kept for gpushim_last_error().
 * - No pointer is kept after a call, and nothing changes owner, unless the function says so.
 * - Results are 0 or a negated libfabric code; those equal the errno values of the same names.
 * - `device` must be a visible device. Calls on existing memory run on the device that owns it.
 * - NULL pointers, and pointers into device or pinned memory, are checked. Pointers into ordinary host
 *   memory cannot be, and must be valid.
 */

#ifndef GPUSHIM_FABTESTS_H
#define GPUSHIM_FABTESTS_H

/* Written by cbindgen from the Rust sources. Change those, and run `make headers`. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a network card can reach device memory.
enum ft_cuda_memory_support {
  // `ft_cuda_init` has not succeeded.
  FT_CUDA_NOT_INITIALIZED = -1,
  // In neither way.
  FT_CUDA_NOT_SUPPORTED = 0,
  // By dma-buf.
  FT_CUDA_DMA_BUF_ONLY = 1,
  // By GPUDirect RDMA's peer-memory interface.
  FT_CUDA_GDR_ONLY = 2,
  // In both ways.
  FT_CUDA_DMABUF_GDR_BOTH = 3,
};

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Starts the driver. On a thread with no context, selects the device that `GPUSHIM_DEVICE` names, or
// device 0. May be called again. Returns 0 or -FI_ENODATA. Thread-safe.
int ft_cuda_init(void);

// Makes `device` the calling thread's current device. Returns 0 or -FI_EIO. Thread-safe; other threads
// keep their devices.
int ft_cuda_init_thread(uint64_t device);

// Ends what `ft_cuda_init` began. Memory stays valid and can still be freed. Returns 0. Thread-safe, but
// it takes effect for all threads.
int ft_cuda_cleanup(void);

// Allocates memory on `device` with SYNC_MEMOPS set; release it with `ft_cuda_free`. Returns 0,
// -FI_ENOMEM, or -FI_EIO if the attribute is refused. `*buf` is NULL after a failure. Thread-safe.
int ft_cuda_alloc(uint64_t device, void **buf, size_t size);

// Allocates pinned host memory that every device can use; release it with `ft_cuda_free_host`. Returns 0
// or -FI_ENOMEM. `*buf` is NULL after a failure. Thread-safe.
int ft_cuda_alloc_host(void **buf, size_t size);

// Frees device memory; NULL is accepted. Returns 0 or -FI_EIO. Thread-safe, if no other call is using the
// memory.
int ft_cuda_free(void *buf);

// Frees pinned host memory; NULL is accepted. Returns 0 or -FI_EIO. Thread-safe, if no other call is using
// the memory.
int ft_cuda_free_host(void *buf);

// Sets `size` bytes of device memory to the low byte of `value`, and waits. Returns 0 or -FI_EIO.
// Thread-safe.
int ft_cuda_memset(uint64_t device, void *buf, int value, size_t size);

// Copies to device memory after the default stream's earlier work, and waits. Returns 0 or -FI_EIO. The
// caller keeps both buffers. Thread-safe.
int ft_cuda_copy_to_hmem(uint64_t device, void *dst, const void *src, size_t size);

// Copies from device memory after the default stream's earlier work, and waits. Returns 0 or -FI_EIO. The
// caller keeps both buffers. Thread-safe.
int ft_cuda_copy_from_hmem(uint64_t device, void *dst, const void *src, size_t size);

// Exports the host pages that hold `len` bytes at `buf` as a dma-buf, in which `buf` lies at `*offset`.
// Release `*fd` with `ft_cuda_put_dmabuf_fd`. Returns 0, -FI_EOPNOTSUPP if the device or driver cannot, or
// -FI_EIO. `*fd` is -1 after a failure. Thread-safe.
int ft_cuda_get_dmabuf_fd(void *buf, size_t len, int *fd, uint64_t *offset);

// Closes a descriptor from `ft_cuda_get_dmabuf_fd`. Returns 0; a bad descriptor is only logged.
// Thread-safe.
int ft_cuda_put_dmabuf_fd(int fd);

// Returns how a network card can reach the memory of the thread's device, or else of the device that
// `GPUSHIM_DEVICE` names, or of device 0. If the driver cannot be asked, that is `FT_CUDA_NOT_SUPPORTED`.
// Thread-safe.
enum ft_cuda_memory_support ft_cuda_memory_support(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GPUSHIM_FABTESTS_H */
