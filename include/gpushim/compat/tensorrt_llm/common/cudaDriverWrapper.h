// TensorRT-LLM's CUDADriverWrapper, over <gpushim/driver.h>. Everything here is thread-safe.
#pragma once

#include "../../gpushim_tllm_host.h"
#include <gpushim/driver.h>

#include <atomic>
#include <cstdio>
#include <memory>
#include <mutex> // Callers have come to rely on upstream's header including this.
#if __cplusplus >= 202002L && __has_include(<format>)
#include <format>
#endif

GPUSHIM_TLLM_BEGIN
namespace gpushim_detail {

inline std::string describeDriverError(CUresult result, char const *call) {
    char const *name = nullptr, *text = nullptr;
    std::string message = std::string("CUDA driver error ") + std::to_string(result) + " in " + call;
    if (gpushim_cuGetErrorName(result, &name) == CUDA_SUCCESS &&
        gpushim_cuGetErrorString(result, &text) == CUDA_SUCCESS)
        message += std::string(": ") + name + ", " + text;
    return message;
}

inline void printDriverError(CUresult result, char const *call, char const *file, int line) {
    if (result != CUDA_SUCCESS)
        std::fprintf(stderr, "%s (%s:%d)\n", describeDriverError(result, call).c_str(), file, line);
}

} // namespace gpushim_detail

namespace common {

class CUDADriverWrapper {
public:
    // Loads the driver without initialising it, and returns the one instance, which is never destroyed.
    // Throws, with the reason, if there is no driver.
    static std::shared_ptr<CUDADriverWrapper> getInstance() {
        if (!isLoaded.load(std::memory_order_acquire)) {
            gpushim_detail::require(gpushim_locate(GPUSHIM_LIBRARY_CUDA, nullptr, 0));
            isLoaded.store(true, std::memory_order_release);
        }
        return getInstanceIfLoaded();
    }

    // Returns the same instance, or null until getInstance has succeeded.
    static std::shared_ptr<CUDADriverWrapper> getInstanceIfLoaded() {
        // Never destroyed, so that other static destructors can still use it.
        static auto const &instance = *new std::shared_ptr<CUDADriverWrapper>(new CUDADriverWrapper);
        return isLoaded.load(std::memory_order_acquire) ? instance : nullptr;
    }

    CUDADriverWrapper(CUDADriverWrapper const &) = delete;
    CUDADriverWrapper &operator=(CUDADriverWrapper const &) = delete;

    // A method for each driver function, with its result and its rules for ownership and threads.
    // One that the driver lacks returns CUDA_ERROR_NOT_FOUND.
#define GPUSHIM_METHOD(name, parameters, arguments)                                                          \
    CUresult name parameters const {                                                                         \
        return gpushim_##name arguments;                                                                     \
    }
    GPUSHIM_FOR_EACH_DRIVER_FUNCTION(GPUSHIM_METHOD)
#undef GPUSHIM_METHOD

private:
    CUDADriverWrapper() = default;

    static inline std::atomic<bool> isLoaded{false};
};

// Throws unless `result` is success. The strings are copied into the exception.
template <typename T> void checkDriver(T result, char const *call, char const *file, int line) {
    if (result)
        gpushim_detail::raise(file, line,
                              gpushim_detail::describeDriverError(static_cast<CUresult>(result), call));
}

// The same, for callers that pass the wrapper.
template <typename T>
void checkDriver(T result, CUDADriverWrapper const &, char const *call, char const *file, int line) {
    checkDriver(result, call, file, line);
}

// The same, but it accepts CUDA_ERROR_DEINITIALIZED.
// For releasing resources, which may happen after the driver has shut down.
template <typename T> void checkDriverExitSafe(T result, char const *call, char const *file, int line) {
    if (result != CUDA_ERROR_DEINITIALIZED)
        checkDriver(result, call, file, line);
}

} // namespace common
GPUSHIM_TLLM_END

#define TLLM_CU_CHECK(call) tensorrt_llm::common::checkDriver((call), #call, __FILE__, __LINE__)
#define TLLM_CU_CHECK_FREE_RESOURCE(call)                                                                    \
    tensorrt_llm::common::checkDriverExitSafe((call), #call, __FILE__, __LINE__)

// The check of older trees. It only prints a failure, and they use it in destructors.
#ifndef cuErrCheck
#define cuErrCheck(call, wrapper)                                                                            \
    {                                                                                                        \
        static_cast<void>(wrapper),                                                                          \
            tensorrt_llm::gpushim_detail::printDriverError((call), #call, __FILE__, __LINE__);               \
    }
#endif

#if defined(GPUSHIM_IN_TLLM_TREE) && defined(__cpp_lib_format)
// The newest trees pass results to std::format. They print as names once the driver is loaded.
template <> struct std::formatter<CUresult> : std::formatter<std::string> {
    auto format(CUresult result, auto &context) const {
        char const *name = nullptr;
        if (tensorrt_llm::common::CUDADriverWrapper::getInstanceIfLoaded())
            gpushim_cuGetErrorName(result, &name);
        return std::formatter<std::string>::format(name ? name : std::to_string(result), context);
    }
};
#endif
