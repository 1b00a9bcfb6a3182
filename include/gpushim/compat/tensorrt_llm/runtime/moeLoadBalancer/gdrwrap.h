// TensorRT-LLM's GDRCopy wrapper, over <gpushim/gdrapi.h>. Everything here is thread-safe.
//
// All functions but the first three throw until initialize() has succeeded.
#pragma once

#include "../../../gpushim_tllm_host.h"
#define GPUSHIM_GDR_INFO_V1
#include <gpushim/gdr_alloc.h>
#include <gpushim/gdrapi.h>

#include <atomic>
#include <memory>
// Callers have come to rely on upstream's header including these.
#if __has_include("tensorrt_llm/common/cudaUtils.h")
#include "tensorrt_llm/common/cudaUtils.h"
#include "tensorrt_llm/common/logger.h"
#endif

GPUSHIM_TLLM_BEGIN
namespace gpushim_detail {

inline std::atomic<bool> isGdrReady{false};

inline void requireGdr(char const *file = __builtin_FILE(), int line = __builtin_LINE()) {
    if (!isGdrReady.load(std::memory_order_acquire))
        raise(file, line, "GDRCopy is used before gdrcopy::initialize() has succeeded");
}

} // namespace gpushim_detail
GPUSHIM_TLLM_END

// A tree keeps `runtime` outside its ABI namespace, and a second one inside would make the name ambiguous.
namespace tensorrt_llm::runtime::gdrcopy {

// Returns whether gdrCudaMalloc works here. Only the first call looks, and after it
// gpushim_last_error() says why not.
inline bool initialize() {
    static bool const works = [] {
        gdr_t trial = gpushim_gdr_open();
        return trial && gdr_close(trial) == 0;
    }();
    gpushim_detail::isGdrReady.store(works, std::memory_order_release);
    return works;
}

// Returns whether initialize() has succeeded.
inline bool isInitialized() {
    return gpushim_detail::isGdrReady.load(std::memory_order_acquire);
}

// Pushes this thread's raw stores through a mapping out towards the GPU, ahead of later ones.
inline void wc_store_fence() {
    gpushim_store_fence();
}

// Returns a session or null. Where only the driver's window works, it cannot pin memory from cudaMalloc.
inline gdr_t open() {
    gpushim_detail::requireGdr();
    return gpushim_gdr_open();
}

// Each is gdr_NAME of <gpushim/gdrapi.h>, which tells who owns what. An int is 0 or an errno value. The
// version calls return nothing, and store 0.0 after a failure.
#define GPUSHIM_WRAP(result, name, parameters, arguments)                                                    \
    inline result name parameters {                                                                          \
        gpushim_detail::requireGdr();                                                                        \
        return static_cast<result>(gdr_##name arguments);                                                    \
    }
// clang-format off
GPUSHIM_WRAP(int, close, (gdr_t g), (g))
GPUSHIM_WRAP(int, pin_buffer, (gdr_t g, unsigned long address, size_t size, uint64_t token, uint32_t space, gdr_mh_t *pin),
             (g, address, size, token, space, pin))
GPUSHIM_WRAP(int, unpin_buffer, (gdr_t g, gdr_mh_t pin), (g, pin))
GPUSHIM_WRAP(int, get_info, (gdr_t g, gdr_mh_t pin, gdr_info_t *info), (g, pin, info))
GPUSHIM_WRAP(int, map, (gdr_t g, gdr_mh_t pin, void **mapped, size_t size), (g, pin, mapped, size))
GPUSHIM_WRAP(int, unmap, (gdr_t g, gdr_mh_t pin, void *mapped, size_t size), (g, pin, mapped, size))
GPUSHIM_WRAP(void, runtime_get_version, (int *major, int *minor), (major, minor))
GPUSHIM_WRAP(void, driver_get_version, (gdr_t g, int *major, int *minor), (g, major, minor))
GPUSHIM_WRAP(int, copy_to_mapping, (gdr_mh_t pin, void *mapped, void const *host, size_t size), (pin, mapped, host, size))
GPUSHIM_WRAP(int, copy_from_mapping, (gdr_mh_t pin, void *host, void const *mapped, size_t size), (pin, host, mapped, size))
// clang-format on
#undef GPUSHIM_WRAP

// What gdrCudaMalloc made. The caller holds it until gdrCudaFree deletes it.
struct GdrMemDesc {
    void *gdrDeviceMem;
    void *gdrMap;
    size_t gdrOffset;
    size_t gdrMapSize;
    gdr_mh_t gdrMh;
};

// Allocates mapped memory on the current device, and gives its CPU address and, if `device` is not
// null, its device address. Release it with gdrCudaFree. A failure throws, and leaves nothing behind.
inline void gdrCudaMalloc(void **host, void **device, size_t size, GdrMemDesc **description, gdr_t g) {
    gpushim_detail::requireGdr();
    if (!host || !description)
        gpushim_detail::raise(__FILE__, __LINE__, "gdrCudaMalloc has nowhere to store its results");
    auto owned = std::make_unique<GdrMemDesc>();
    gpushim_gdr_memory memory;
    gpushim_detail::require(gpushim_gdr_alloc(g, size, &memory));
    *owned = {memory.allocation, memory.mapping, memory.offset, memory.size, memory.pin};
    *description = owned.release();
    *host = memory.mapping;
    if (device)
        *device = static_cast<char *>(memory.allocation) + memory.offset;
}

// Releases the memory and deletes the description; null is accepted. Throws only after doing all it can.
inline void gdrCudaFree(GdrMemDesc *description, gdr_t g) {
    gpushim_detail::requireGdr();
    if (std::unique_ptr<GdrMemDesc> owned{description})
        gpushim_detail::require(gpushim_gdr_free(
            g, {owned->gdrDeviceMem, owned->gdrMap, owned->gdrOffset, owned->gdrMapSize, owned->gdrMh}));
}

} // namespace tensorrt_llm::runtime::gdrcopy
