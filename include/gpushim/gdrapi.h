/*
 * The API of libgdrapi 2.6, for programs that do not have its gdrapi.h.
 *
 * - No pointer is kept after a call, and nothing changes owner, unless the function says so.
 * - Results are 0 or a positive errno value, which gpushim_last_error() explains.
 * - NULL pointers, released handles and ranges inside mappings are checked. Pointers into ordinary
 *   host memory cannot be, and must be valid.
 */

#ifndef GPUSHIM_GDRAPI_H
#define GPUSHIM_GDRAPI_H

/* Written by cbindgen from the Rust sources. Change those, and run `make headers`. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <gpushim/gdr_types.h>

// The version of libgdrapi's API that this header declares.
#define GDR_API_MAJOR_VERSION 2

#define GDR_API_MINOR_VERSION 6

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Opens a session, which `gdr_close` ends. Returns NULL unless some provider can be expected to map any device
// memory. It does not start CUDA. Thread-safe.
gdr_t gdr_open(void);

// Ends a session, and unmaps and unpins whatever is left in it.
// Returns 0 or an errno value. Thread-safe.
int gdr_close(gdr_t g);

// Pins device memory until `gdr_unpin_buffer`. To be mapped, it must start on a 64 KiB boundary. The
// caller keeps the memory.
// Returns 0 or an errno value. A failure leaves `*handle` as it was. Thread-safe.
int gdr_pin_buffer(gdr_t g,
                   unsigned long addr,
                   size_t size,
                   uint64_t p2p_token,
                   uint32_t va_space,
                   gdr_mh_t *handle);

// Like `gdr_pin_buffer`, with `GDR_PIN_FLAG_*`. Any flag but the default needs libgdrapi 2.5.
// Returns 0 or an errno value. Thread-safe.
int gdr_pin_buffer_v2(gdr_t g, unsigned long addr, size_t size, uint32_t flags, gdr_mh_t *handle);

// Releases a pin and its mapping, once the copies through it have finished.
// Returns 0 or an errno value. Thread-safe, but it cannot wait for raw loads and stores.
int gdr_unpin_buffer(gdr_t g, gdr_mh_t handle);

// Stores whether the memory has been freed under the pin.
// Returns 0 or an errno value. Thread-safe.
int gdr_get_callback_flag(gdr_t g, gdr_mh_t handle, int *flag);

// Describes a pin in 40 bytes, whichever libgdrapi is installed.
// Returns 0 or an errno value. Thread-safe.
int gdr_get_info(gdr_t g, gdr_mh_t handle, struct gdr_info *info);

// Describes a pin in 48 bytes, whichever libgdrapi is installed.
// Returns 0 or an errno value. Thread-safe.
int gdr_get_info_v2(gdr_t g, gdr_mh_t handle, struct gdr_info_v2 *info);

// Maps the first `size` bytes of a pin for the CPU, until `gdr_unmap`. The pin owns the mapping, and can
// have only one.
// Returns 0 or an errno value. Thread-safe.
int gdr_map(gdr_t g, gdr_mh_t handle, void **va, size_t size);

// Like `gdr_map`, with a `GDR_MAP_FLAG_*`. Any flag but the default needs libgdrapi 2.5.
// Returns 0 or an errno value. Thread-safe.
int gdr_map_v2(gdr_t g, gdr_mh_t handle, void **va, size_t size, int flags);

// Removes the whole mapping that starts at `va`, once the copies through it have finished.
// Returns 0 or an errno value. Thread-safe, but it cannot wait for raw loads and stores.
int gdr_unmap(gdr_t g, gdr_mh_t handle, void *va, size_t size);

// Copies host memory into a mapping. Takes no lock. The caller keeps `h_ptr`.
// Returns 0 or an errno value. Thread-safe, also against unmapping.
int gdr_copy_to_mapping(gdr_mh_t handle, void *map_d_ptr, const void *h_ptr, size_t size);

// Copies from a mapping to host memory. Takes no lock. The caller keeps `h_ptr`.
// Returns 0 or an errno value. Thread-safe, also against unmapping.
int gdr_copy_from_mapping(gdr_mh_t handle, void *h_ptr, const void *map_d_ptr, size_t size);

// Stores the version of the installed libgdrapi, or with none, that of this header. Thread-safe.
void gdr_runtime_get_version(int *major, int *minor);

// Stores the version of the kernel module; where none is used, that of the library.
// Returns 0 or an errno value. Thread-safe.
int gdr_driver_get_version(gdr_t g, int *major, int *minor);

// Stores a `GDR_ATTR_*`. Needs libgdrapi 2.5.
// Returns 0 or an errno value. Thread-safe.
int gdr_get_attribute(gdr_t g, gdr_attr_t attr, int *v);

// Stores the name of a `GDR_MAPPING_TYPE_*`, as a static string.
// Returns 0, or EINVAL for NULL or an unknown type. Thread-safe.
int gdr_get_mapping_type_string(gdr_mapping_type_t mapping_type, const char **pstr);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

// As with upstream's header, code gets the newer form of the info call, unless it asks for the older.
#ifdef GPUSHIM_GDR_INFO_V1
typedef struct gdr_info gdr_info_t;
#else
typedef gdr_info_v2_t gdr_info_t;
#define gdr_get_info gdr_get_info_v2
#endif

#define GPU_PAGE_SHIFT 16
#define GPU_PAGE_SIZE (1UL << GPU_PAGE_SHIFT)
#define GPU_PAGE_OFFSET (GPU_PAGE_SIZE - 1)
#define GPU_PAGE_MASK (~GPU_PAGE_OFFSET)

#endif  /* GPUSHIM_GDRAPI_H */
