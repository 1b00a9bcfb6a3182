/*
 * libgpushim's own API. Link with -lgpushim; no CUDA header or library is needed.
 *
 * - There is no set-up call: each function loads what it needs.
 * - A function works on the device that owns the memory or that the argument names, and leaves the
 *   thread's current context alone (except gpushim_set_device).
 * - gpushim_last_error() explains every gpushim_status but GPUSHIM_OK.
 * - No pointer is kept after a call, and nothing changes owner, unless the function says so.
 * - NULL pointers, and pointers into device or pinned memory, are checked. Pointers into ordinary host
 *   memory and stream handles cannot be, and must be valid.
 * - A struct that is passed with its sizeof may grow at the end, and fields that the running library
 *   does not know are set to 0. No other struct ever changes.
 */

#ifndef GPUSHIM_H
#define GPUSHIM_H

/* Written by cbindgen from the Rust sources. Change those, and run `make headers`. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct CUstream_st;

// The version of this header.
#define GPUSHIM_VERSION_MAJOR 0

#define GPUSHIM_VERSION_MINOR 2

#define GPUSHIM_VERSION_PATCH 0

// The version as one number, to compare with `gpushim_version()`: 1.2.3 is 10203.
#define GPUSHIM_VERSION (((GPUSHIM_VERSION_MAJOR * 10000) + (GPUSHIM_VERSION_MINOR * 100)) + GPUSHIM_VERSION_PATCH)

// libcuda, the driver.
#define GPUSHIM_LIBRARY_CUDA 0

// libgdrapi, from GDRCopy.
#define GPUSHIM_LIBRARY_GDRAPI 1

// libcufile, for GPUDirect Storage.
#define GPUSHIM_LIBRARY_CUFILE 2

// A working driver and a GPU.
#define GPUSHIM_FEATURE_CUDA 0

// Exporting device memory as a dma-buf.
#define GPUSHIM_FEATURE_DMABUF 1

// Mapping device memory into the CPU's address space, for every caller of `gdr_open`. Without it,
// `gpushim_alloc_mapped` may still work.
#define GPUSHIM_FEATURE_GDRCOPY 2

// Moving files to device memory with GPUDirect Storage.
#define GPUSHIM_FEATURE_GDS 3

// In place of a device number: the thread's current device, else `GPUSHIM_DEVICE`, else 0.
#define GPUSHIM_DEVICE_DEFAULT -1

// Device memory can be exported as a dma-buf.
#define GPUSHIM_CAN_DMABUF 1

// Other PCIe devices can reach the device's memory.
#define GPUSHIM_CAN_GPUDIRECT_RDMA 2

// `cuMemCreate` and `cuMemMap` work.
#define GPUSHIM_CAN_VIRTUAL_MEMORY 4

// Multicast objects work.
#define GPUSHIM_CAN_MULTICAST 8

// Asks for a mapping through the PCIe window where the platform offers a choice.
#define GPUSHIM_DMABUF_PREFER_PCIE 1

// Lets `gpushim_alloc_mapped` use pinned host memory where no provider maps device memory.
#define GPUSHIM_MAP_ALLOW_HOST 1

// The memory is on the device, and GDRCopy maps it for the CPU.
#define GPUSHIM_PROVIDER_GDRCOPY 1

// The memory is pinned host memory, which the GPU reaches over the bus.
#define GPUSHIM_PROVIDER_HOST 2

// The memory is on the device, and the CPU maps a dma-buf of it.
#define GPUSHIM_PROVIDER_DMABUF 3

// The memory is on the device, and NVIDIA's own kernel module maps it through the GPU's BAR1 window.
#define GPUSHIM_PROVIDER_WINDOW 4

// Opens for reading.
#define GPUSHIM_FILE_READ 1

// Opens for writing.
#define GPUSHIM_FILE_WRITE 2

// With `GPUSHIM_FILE_WRITE`: creates a missing file, with mode 0666 less the umask.
#define GPUSHIM_FILE_CREATE 4

// With `GPUSHIM_FILE_WRITE`: empties an existing file.
#define GPUSHIM_FILE_TRUNCATE 8

// No route in particular: each transfer picks its own.
#define GPUSHIM_ROUTE_AUTO 0

// Through the page cache.
#define GPUSHIM_ROUTE_BUFFERED 1

// Past the page cache, with `O_DIRECT`.
#define GPUSHIM_ROUTE_DIRECT 2

// NVIDIA's cuFile, for GPUDirect Storage.
#define GPUSHIM_ROUTE_CUFILE 3

// The most ranges in one request.
#define GPUSHIM_REQUEST_MAX_RANGES 1048576

// The most requests that can be submitted and not yet freed.
#define GPUSHIM_REQUEST_MAX_OPEN 256

// The stream's later work waits for the request. Without this flag, the stream goes on meanwhile.
#define GPUSHIM_REQUEST_IN_STREAM 1

// For a write to a file: the request ends only once the file is on stable storage.
#define GPUSHIM_REQUEST_FLUSH 2

// The request has not ended yet.
#define GPUSHIM_STATE_RUNNING 0

// All was moved, or all up to the end of the file.
#define GPUSHIM_STATE_DONE 1

// `gpushim_request_wait` gives the failure.
#define GPUSHIM_STATE_FAILED 2

// It was stopped before its end.
#define GPUSHIM_STATE_CANCELLED 3

// A call of a wrapper family has failed.
#define GPUSHIM_LOG_ERROR 1

// Something needs attention, but the call went on.
#define GPUSHIM_LOG_WARN 2

// Which libraries were chosen, and failures of `gpushim_*` calls.
#define GPUSHIM_LOG_INFO 3

// Each loading and routing decision.
#define GPUSHIM_LOG_DEBUG 4

// The result of a call. Later versions may add codes; every code but `GPUSHIM_OK` is a failure.
enum gpushim_status
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Success.
  GPUSHIM_OK = 0,
  // An argument is NULL, unknown, already freed, or the wrong kind of memory.
  GPUSHIM_ERROR_INVALID_ARGUMENT = 1,
  // A range runs past the end of its memory.
  GPUSHIM_ERROR_OUT_OF_RANGE = 2,
  // Memory or another resource has run out.
  GPUSHIM_ERROR_OUT_OF_MEMORY = 3,
  // A vendor library is not installed.
  GPUSHIM_ERROR_LIBRARY_NOT_FOUND = 4,
  // A vendor library is installed, but no copy of it can be used.
  GPUSHIM_ERROR_LIBRARY_UNUSABLE = 5,
  // There is no GPU, or none with that number.
  GPUSHIM_ERROR_NO_DEVICE = 6,
  // This machine, driver or device lacks the feature.
  GPUSHIM_ERROR_UNSUPPORTED = 7,
  // A vendor library reported a failure.
  GPUSHIM_ERROR_DRIVER = 8,
  // The process was forked after CUDA had been initialised.
  GPUSHIM_ERROR_FORKED = 9,
  // The call is not allowed at this point.
  GPUSHIM_ERROR_INVALID_STATE = 10,
  // An environment variable has a value that it does not take.
  GPUSHIM_ERROR_BAD_SETTING = 11,
  // The operating system denied access.
  GPUSHIM_ERROR_PERMISSION_DENIED = 12,
  // A bug in libgpushim.
  GPUSHIM_ERROR_INTERNAL = 13,
  // A file does not exist.
  GPUSHIM_ERROR_FILE_NOT_FOUND = 14,
  // Reading, writing or opening a file failed.
  GPUSHIM_ERROR_IO = 15,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gpushim_status gpushim_status;
#else
typedef int32_t gpushim_status;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A vendor library that was looked for. The strings last as long as the process.
struct gpushim_library_info {
  // The file that was chosen, or "".
  const char *path;
  // The step of the search that found it, or "".
  const char *origin;
  // A line for each file that was passed over, with the reason, and a line for the outcome.
  const char *report;
  // The library's version; 0.0 if it does not tell. For libcuda, the CUDA version.
  int32_t version_major;
  int32_t version_minor;
};

// A GPU.
struct gpushim_device_info {
  // The product name.
  char name[256];
  // The PCI address, such as "0000:3B:00.0".
  char pci_bus_id[28];
  // The device's number.
  int32_t ordinal;
  // The compute capability.
  int32_t compute_major;
  int32_t compute_minor;
  // The size of its memory in bytes.
  uint64_t total_memory;
  // `GPUSHIM_CAN_*` bits.
  uint64_t capabilities;
};

// A `CUstream` or `cudaStream_t`. NULL is the legacy default stream of the calling thread's context, as in
// CUDA. Work on memory of another context follows that context's default stream too.
typedef struct CUstream_st *gpushim_stream;

// What the transfer engine holds, and what it has done since the process started.
struct gpushim_transfer_stats {
  // Bytes that went through the pinned pool.
  uint64_t staged_bytes;
  // Bytes of large pageable copies that went by the driver's own copy instead.
  uint64_t unstaged_bytes;
  // The size of the pinned pool.
  uint64_t pinned_bytes;
  // Worker threads, busy or asleep.
  uint64_t workers;
};

// A mapping; never 0. One that has been released, or is from before a fork, is refused.
typedef uint64_t gpushim_mapping;

// The two addresses of a mapping.
struct gpushim_mapping_info {
  // The first byte, for the CPU's loads and stores.
  void *host;
  // The same byte, for kernels and driver calls.
  void *device;
  // The size that was asked for.
  uint64_t size;
  // A `GPUSHIM_PROVIDER_*` value. Later versions may add providers.
  int32_t provider;
  // The number of the device.
  int32_t ordinal;
};

// An open file; never 0. One that has been closed, or is from before a fork, is refused.
typedef uint64_t gpushim_file;

// How a file's latest transfer went.
struct gpushim_route_info {
  // A `GPUSHIM_ROUTE_*` value, which is `GPUSHIM_ROUTE_AUTO` before the first transfer.
  int32_t route;
  // Why, including each route that failed first.
  char reason[1020];
};

// Memory of any kind and alignment, and its place in a file.
struct gpushim_file_range {
  void *memory;
  size_t size;
  uint64_t offset;
};

// A submitted request; never 0. One that has been freed, or is from before a fork, is refused.
typedef uint64_t gpushim_request;

// Memory that CUDA knows, and its pageable or pinned counterpart.
struct gpushim_copy_range {
  void *device;
  size_t size;
  void *host;
};

// What a request did with one range.
struct gpushim_range_result {
  // This many bytes from its start were moved. In a read or a copy that is not done, any of the
  // others may have been too.
  size_t count;
  // `GPUSHIM_STATE_DONE`, `GPUSHIM_STATE_FAILED` if the request failed here, or `GPUSHIM_STATE_CANCELLED` if it
  // stopped for another reason.
  int state;
};

// Receives one message, without a newline, that lasts until it returns. It may run on any thread,
// on several at once, and must not throw.
typedef void (*gpushim_log_callback)(int level, const char *message, void *user_data);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Returns the version of the library that is running, encoded like `GPUSHIM_VERSION`. Thread-safe.
uint32_t gpushim_version(void);

// Returns a static string such as "GPUSHIM_ERROR_NO_DEVICE", or "unknown status"; never NULL. Thread-safe.
const char *gpushim_status_name(int status);

// Returns the cause and remedy of the calling thread's latest failure in any family, or "". The library
// owns the string. A success leaves it alone; the thread's next failure overwrites it. Thread-safe: each
// thread has its own, which ends with the thread.
const char *gpushim_last_error(void);

// Returns the `errno` value behind the failure that `gpushim_last_error()` describes, such as ENOSPC, or
// else the nearest one; 0 before any failure. Thread-safe.
int gpushim_last_errno(void);

// Finds and loads a `GPUSHIM_LIBRARY_*` without initialising CUDA, so the process may still fork. `info`
// may be NULL; otherwise it is filled, also when the result is `GPUSHIM_ERROR_LIBRARY_NOT_FOUND` or
// `GPUSHIM_ERROR_LIBRARY_UNUSABLE`.
// Returns `GPUSHIM_OK` if it is loaded. The library owns the strings in `*info`. Thread-safe.
gpushim_status gpushim_locate(int library, struct gpushim_library_info *info, size_t info_size);

// Returns `GPUSHIM_OK` if a `GPUSHIM_FEATURE_*` works on `device`. Otherwise the status and
// `gpushim_last_error()` say why not. This initialises CUDA. Thread-safe.
gpushim_status gpushim_check(int feature, int device);

// Returns what a vendor library returned, if that caused the failure that `gpushim_last_error()` describes:
// a `CUresult`, a `CUfileOpError`, or libgdrapi's `errno` value. Otherwise returns 0. Unless `library` is
// NULL, it gets that library's `GPUSHIM_LIBRARY_*` constant, or -1. Thread-safe.
int gpushim_last_vendor_code(int *library);

// Stores the number of visible GPUs.
// Returns `GPUSHIM_OK`, or with no driver or no GPU the reason, having stored 0. Thread-safe.
gpushim_status gpushim_device_count(int *count);

// Describes a device without creating a context on it.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_NO_DEVICE`. Thread-safe.
gpushim_status gpushim_get_device_info(int device, struct gpushim_device_info *info, size_t info_size);

// Makes the device's primary context the calling thread's current one, as `cudaSetDevice` does. Only a
// program that calls the driver itself needs this. The library keeps the context alive.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_NO_DEVICE`. Thread-safe; other threads keep
// their devices.
gpushim_status gpushim_set_device(int device);

// Allocates uninitialised memory on `device`; release it with `gpushim_free`. `*pointer` is NULL after a
// failure, and for a size of 0.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_OUT_OF_MEMORY`. Thread-safe.
gpushim_status gpushim_alloc(int device, size_t size, void **pointer);

// Frees memory from `gpushim_alloc` or `cudaMalloc`, after the work queued on it. NULL is accepted.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_INVALID_ARGUMENT` if `pointer` does not start
// such an allocation. Thread-safe, if no other call is using the memory.
gpushim_status gpushim_free(void *pointer);

// Allocates uninitialised pinned host memory that every device can address, in the context of `device`;
// release it with `gpushim_free_pinned`. `*pointer` is NULL after a failure, and for a size of 0.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_OUT_OF_MEMORY`. Thread-safe.
gpushim_status gpushim_alloc_pinned(int device, size_t size, void **pointer);

// Frees memory from `gpushim_alloc_pinned` or `cudaMallocHost`. NULL is accepted.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_INVALID_ARGUMENT` if `pointer` does not start
// such an allocation. Thread-safe, if no other call is using the memory.
gpushim_status gpushim_free_pinned(void *pointer);

// Exports the host pages that hold a device range as a dma-buf, in which `pointer` lies at `*offset`. The
// range need not be aligned, and may span `cuMemMap` segments. `flags` is 0 or
// `GPUSHIM_DMABUF_PREFER_PCIE`. The caller closes `*fd`, which is -1 after a failure.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_UNSUPPORTED`. Thread-safe.
gpushim_status gpushim_export_dmabuf(const void *pointer,
                                     size_t size,
                                     uint32_t flags,
                                     int *fd,
                                     uint64_t *offset);

// Copies `size` bytes from memory of any kind to device memory, after the stream's earlier work, and
// waits. The caller keeps both buffers.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_OUT_OF_RANGE`. Thread-safe.
gpushim_status gpushim_copy_to_device(void *dst, const void *src, size_t size, gpushim_stream stream);

// Copies `size` bytes from device memory to memory of any kind, after the stream's earlier work, and
// waits. The caller keeps both buffers.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_OUT_OF_RANGE`. Thread-safe.
gpushim_status gpushim_copy_from_device(void *dst, const void *src, size_t size, gpushim_stream stream);

// Sets `size` bytes of device memory to the low byte of `value`, after the stream's earlier work, and
// waits.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_OUT_OF_RANGE`. Thread-safe.
gpushim_status gpushim_memset(void *dst, int value, size_t size, gpushim_stream stream);

// Like `gpushim_copy_to_device`, but may return once the copy is queued or captured. The source must stay
// as it is for as long as `cudaMemcpyAsync` would need it.
// Returns `GPUSHIM_OK` or a failure; one in the queued work shows on the stream instead. Thread-safe.
gpushim_status gpushim_copy_to_device_async(void *dst, const void *src, size_t size, gpushim_stream stream);

// Like `gpushim_copy_from_device`, but may return once the copy is queued or captured. Wait for the stream
// before using the destination.
// Returns `GPUSHIM_OK` or a failure; one in the queued work shows on the stream instead. Thread-safe.
gpushim_status gpushim_copy_from_device_async(void *dst, const void *src, size_t size, gpushim_stream stream);

// Like `gpushim_memset`, but returns once the work is queued.
// Returns `GPUSHIM_OK` or a failure; one in the queued work shows on the stream instead. Thread-safe.
gpushim_status gpushim_memset_async(void *dst, int value, size_t size, gpushim_stream stream);

// Reads the transfer engine's counters. This loads nothing.
// Returns `GPUSHIM_OK`, or `GPUSHIM_ERROR_INVALID_ARGUMENT` for NULL or a wrong size. Thread-safe, but the
// counters are not read at one instant.
gpushim_status gpushim_get_transfer_stats(struct gpushim_transfer_stats *stats, size_t stats_size);

// Maps existing device memory for the CPU, at any alignment. It never falls back to host memory.
// Release the mapping with `gpushim_unmap` before freeing the memory.
// Returns `GPUSHIM_OK`, or a failure with `*mapping` set to 0. Thread-safe.
gpushim_status gpushim_map(void *pointer, size_t size, gpushim_mapping *mapping);

// Allocates uninitialised memory that the CPU and `device` both address; `gpushim_unmap` frees it. Where no
// provider maps device memory this fails, unless `flags` is `GPUSHIM_MAP_ALLOW_HOST` or `GPUSHIM_GDR` names
// `host`.
// Returns `GPUSHIM_OK`, or a failure with `*mapping` set to 0. Thread-safe.
gpushim_status gpushim_alloc_mapped(int device, size_t size, uint32_t flags, gpushim_mapping *mapping);

// Tells a mapping's addresses and provider. The addresses last until `gpushim_unmap`.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_INVALID_ARGUMENT` for a released handle.
// Thread-safe.
gpushim_status gpushim_get_mapping_info(gpushim_mapping mapping,
                                        struct gpushim_mapping_info *info,
                                        size_t info_size);

// Copies `size` bytes of host memory into the mapping at `offset`, and fences. Takes no lock. The caller
// keeps `src`.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_OUT_OF_RANGE`. Thread-safe, also against
// `gpushim_unmap`.
gpushim_status gpushim_mapping_write(gpushim_mapping mapping, size_t offset, const void *src, size_t size);

// Copies `size` bytes at `offset` of the mapping to host memory. Takes no lock. The caller keeps `dst`.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_OUT_OF_RANGE`. Thread-safe, also against
// `gpushim_unmap`.
gpushim_status gpushim_mapping_read(gpushim_mapping mapping, size_t offset, void *dst, size_t size);

// Pushes this thread's raw stores through a mapping out towards the GPU, ahead of later ones. Thread-safe.
void gpushim_store_fence(void);

// Releases a mapping once the copies through it have finished, and frees its memory if
// `gpushim_alloc_mapped` made it. 0 is accepted. The handle is gone also if the driver then reports a
// failure.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_INVALID_ARGUMENT` for a released handle.
// Thread-safe, but it cannot wait for raw loads and stores.
gpushim_status gpushim_unmap(gpushim_mapping mapping);

// Opens a regular file or block device with `GPUSHIM_FILE_*` flags; close it with `gpushim_file_close`.
// Files work without a GPU, as long as the buffers are host memory. `path` is not kept.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_FILE_NOT_FOUND` with `*file` set to 0.
// Thread-safe.
gpushim_status gpushim_file_open(const char *path, uint32_t flags, gpushim_file *file);

// Opens the file behind `fd` with the same access, at position 0. The caller keeps `fd`, and may close it
// at once; its position, flags and locks stay as they are. Close `*file` with `gpushim_file_close`.
// Returns `GPUSHIM_OK`, or a failure with `*file` set to 0. Thread-safe.
gpushim_status gpushim_file_adopt(int fd, gpushim_file *file);

// Closes a file, and releases the handle whatever it returns. 0 is accepted. Requests and other threads' calls
// that have begun still finish; the last of them then closes the file, and fails if that does.
// Returns `GPUSHIM_OK`, `GPUSHIM_ERROR_IO` for a lost write that the file system reports only now, as NFS
// may, or `GPUSHIM_ERROR_INVALID_ARGUMENT` for a released handle.
// Thread-safe.
gpushim_status gpushim_file_close(gpushim_file file);

// Stores the file's size as it is now.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_INVALID_ARGUMENT` for a released handle.
// Thread-safe.
gpushim_status gpushim_file_size(gpushim_file file, uint64_t *size);

// Moves the position like `lseek`, and stores the new one unless `position` is NULL. A failure leaves the
// position as it was.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_OUT_OF_RANGE`. Thread-safe; all threads share
// the position.
gpushim_status gpushim_file_seek(gpushim_file file, int64_t offset, int whence, uint64_t *position);

// Reads up to `size` bytes at `offset` into memory of any kind and alignment, after the stream's earlier
// work, and returns when that is done. `*count` is short only at the end of the file. After a failure it
// is 0, and the buffer's contents are undefined. So are those past the count if the file shrinks during
// the call. The caller keeps `dst`.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_IO`. Thread-safe, also on one file.
gpushim_status gpushim_file_pread(gpushim_file file,
                                  void *dst,
                                  size_t size,
                                  uint64_t offset,
                                  gpushim_stream stream,
                                  size_t *count);

// Writes `size` bytes from memory of any kind and alignment at `offset`, after the stream's earlier work,
// and returns when that is done. The bytes are written in order, so after a failure the first `*count` are
// in the file. The caller keeps `src`.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_IO`. Thread-safe, also on one file.
gpushim_status gpushim_file_pwrite(gpushim_file file,
                                   const void *src,
                                   size_t size,
                                   uint64_t offset,
                                   gpushim_stream stream,
                                   size_t *count);

// Like `gpushim_file_pread` at the position, which advances by `*count`.
// Returns the same codes. Thread-safe: such calls on one file take turns.
gpushim_status gpushim_file_read(gpushim_file file,
                                 void *dst,
                                 size_t size,
                                 gpushim_stream stream,
                                 size_t *count);

// Like `gpushim_file_pwrite` at the position, which advances by `*count`.
// Returns the same codes. Thread-safe: such calls on one file take turns.
gpushim_status gpushim_file_write(gpushim_file file,
                                  const void *src,
                                  size_t size,
                                  gpushim_stream stream,
                                  size_t *count);

// Waits until all that has been written to the file is on stable storage, as `fdatasync` does.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_IO`. Thread-safe.
gpushim_status gpushim_file_flush(gpushim_file file);

// Asks for a `GPUSHIM_ROUTE_*` for this file, in place of `GPUSHIM_FILE_ROUTE`. It still gives way if it
// fails.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_INVALID_ARGUMENT` for an unknown route.
// Thread-safe.
gpushim_status gpushim_file_set_route(gpushim_file file, int route);

// Tells which route the file's latest transfer took, and why.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_INVALID_ARGUMENT` for a released handle.
// Thread-safe.
gpushim_status gpushim_file_get_route(gpushim_file file, struct gpushim_route_info *info, size_t info_size);

// Starts reading `count` ranges, in any order, after the stream's earlier work, and returns at once. `flags` takes
// `GPUSHIM_REQUEST_*` bits. The array is not kept, and the file may be closed. The caller keeps the ranges' memory
// valid until the request has ended, and releases `*request` with `gpushim_request_free`.
// Returns `GPUSHIM_OK`, or a failure with `*request` set to 0, such as `GPUSHIM_ERROR_OUT_OF_RANGE` for too many
// ranges. Thread-safe.
gpushim_status gpushim_submit_read(gpushim_file file,
                                   const struct gpushim_file_range *ranges,
                                   size_t count,
                                   uint32_t flags,
                                   gpushim_stream stream,
                                   gpushim_request *request);

// Like `gpushim_submit_read`, for writing.
// Returns the same codes. Thread-safe.
gpushim_status gpushim_submit_write(gpushim_file file,
                                    const struct gpushim_file_range *ranges,
                                    size_t count,
                                    uint32_t flags,
                                    gpushim_stream stream,
                                    gpushim_request *request);

// Like `gpushim_submit_read`, for copies from host memory.
// Returns the same codes. Thread-safe.
gpushim_status gpushim_submit_to_device(const struct gpushim_copy_range *ranges,
                                        size_t count,
                                        uint32_t flags,
                                        gpushim_stream stream,
                                        gpushim_request *request);

// Like `gpushim_submit_read`, for copies to host memory.
// Returns the same codes. Thread-safe.
gpushim_status gpushim_submit_from_device(const struct gpushim_copy_range *ranges,
                                          size_t count,
                                          uint32_t flags,
                                          gpushim_stream stream,
                                          gpushim_request *request);

// Waits for a request to end.
// Returns `GPUSHIM_OK`, or the failure that stopped it. For one that was cancelled, that is
// `GPUSHIM_ERROR_INVALID_STATE`, with `ECANCELED` as `gpushim_last_errno`. Thread-safe.
gpushim_status gpushim_request_wait(gpushim_request request);

// Waits up to `timeout_ms` for a request to end, and stores its `GPUSHIM_STATE_*`. Unless `moved` is NULL, it gets
// about how many bytes have been moved, which is exact once the request has ended.
// Returns `GPUSHIM_OK`, also if the request failed, or a failure such as `GPUSHIM_ERROR_INVALID_ARGUMENT` for a
// released handle. Thread-safe.
gpushim_status gpushim_request_poll(gpushim_request request,
                                    uint32_t timeout_ms,
                                    int *state,
                                    size_t *moved);

// Stops a request, and waits for the pieces that are under way. Nothing touches its memory or file after that.
// A request that has ended stays as it is.
// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_INVALID_ARGUMENT` for a released handle. Thread-safe.
gpushim_status gpushim_request_cancel(gpushim_request request);

// Stores what a request that has ended did with each range. `count` is the number that was submitted.
// Returns `GPUSHIM_OK`, also if the request failed, or a failure such as `GPUSHIM_ERROR_INVALID_STATE` if it is
// still running. Thread-safe.
gpushim_status gpushim_request_get_results(gpushim_request request,
                                           struct gpushim_range_result *results,
                                           size_t count);

// Releases a request, after cancelling what is left of it. 0 is accepted.
// Returns `GPUSHIM_OK`, the failure of closing its file if that was left to it, or
// `GPUSHIM_ERROR_INVALID_ARGUMENT` for a released handle. Thread-safe.
gpushim_status gpushim_request_free(gpushim_request request);

// Finds a driver function by its documented name, such as "cuMemAlloc", with the signature that it had in
// CUDA `abi_version`. Use the number in the name of the function's type in cudaTypedefs.h: 3020 for
// `PFN_cuMemAlloc_v3020`. This initialises CUDA. The pointer lasts as long as the process; it is NULL,
// with `GPUSHIM_ERROR_UNSUPPORTED`, if the driver lacks the function.
// Returns `GPUSHIM_OK` or a failure. Thread-safe.
gpushim_status gpushim_driver_entry_point(const char *name, int abi_version, void **function);

// Returns whether there is a driver, and it exports `symbol`, such as "cuMemAlloc_v2". If not, gpushim_last_error() says
// why, and nothing is printed. GPUSHIM_DRIVER_HAS(cuMemAlloc) asks for the symbol that cuda.h makes of that name.
// This loads the driver, but does not initialise it. Thread-safe.
bool gpushim_driver_has(const char *symbol);

// For the import library, not for programs. Returns the function that a call of `symbol` goes to, which may be one that
// only fails. It stores that in `slot` too, if all later calls can go there. Thread-safe.
void *gpushim_import(const char *symbol,
                     void **slot);

// Sends messages up to `max_level` to `callback` instead of standard error, whatever `GPUSHIM_LOG` says;
// NULL undoes that. On return no thread is still inside the previous callback. The caller keeps
// `user_data`, which must last until the callback is replaced. A request in a stream logs from a CUDA host
// function, where the callback must not call CUDA or wait for a thread that does.
// Returns `GPUSHIM_OK`, `GPUSHIM_ERROR_INVALID_ARGUMENT` for an unknown level, or
// `GPUSHIM_ERROR_INVALID_STATE` from inside the callback. Thread-safe.
gpushim_status gpushim_set_log_callback(gpushim_log_callback callback, int max_level, void *user_data);

// Logs the thread's last error at `GPUSHIM_LOG_ERROR`, for code that can tell its own caller no more than
// that it failed. Thread-safe.
void gpushim_log_last_error(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#define GPUSHIM_DRIVER_HAS(function) gpushim_driver_has(GPUSHIM_QUOTED(function))
#define GPUSHIM_QUOTED(symbol) #symbol

#endif  /* GPUSHIM_H */
