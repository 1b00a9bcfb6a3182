/*
 * Allocating GDRCopy memory in a session from gdr_open, as TensorRT-LLM's gdrCudaMalloc does.
 * New code is better served by gpushim_alloc_mapped.
 *
 * - Results are 0 or a positive errno value, which gpushim_last_error() explains.
 * - NULL pointers and released handles are checked.
 */

#ifndef GPUSHIM_GDR_ALLOC_H
#define GPUSHIM_GDR_ALLOC_H

/* Written by cbindgen from the Rust sources. Change those, and run `make headers`. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <gpushim/gdr_types.h>

// Device memory with its pin and mapping.
struct gpushim_gdr_memory {
  // The allocation, which may not be aligned; NULL if the memory is not ours to free.
  void *allocation;
  // The CPU address of the mapping.
  void *mapping;
  // Where the mapped bytes start in the allocation.
  size_t offset;
  // The size of the mapping.
  size_t size;
  // The pin.
  gdr_mh_t pin;
};

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Returns 0 if `gdr_open` works, and both the library and the kernel module are 2.1 or later; else
// an errno value. It leaves no session open. Thread-safe.
int gpushim_gdr_probe(void);

// Like `gdr_open`, for a caller whose memory comes from `gpushim_gdr_alloc`, so that even a small window can
// serve it. Returns NULL also if the kernel module is older than 2.1. Thread-safe.
gdr_t gpushim_gdr_open(void);

// Allocates, pins and maps whole 64 KiB pages on the thread's device, else on `GPUSHIM_DEVICE`, else on
// device 0. Release them with `gpushim_gdr_free`. A failure leaves nothing behind.
// Returns 0 or an errno value. Thread-safe.
int gpushim_gdr_alloc(gdr_t g, size_t size, struct gpushim_gdr_memory *memory);

// Unmaps, unpins and frees; the caller keeps `g`. Every step is tried.
// Returns 0, or the errno value of the first failure. Thread-safe, if no other call is using the memory.
int gpushim_gdr_free(gdr_t g, struct gpushim_gdr_memory memory);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GPUSHIM_GDR_ALLOC_H */
