// What the adapters take from the TensorRT-LLM tree around them, if there is one: its exception
// type and its ABI namespace. Both have changed over time, so they are detected, not assumed.
#pragma once

#include <gpushim.h>

#include <cstddef>
#include <stdexcept>
#include <string>
#include <type_traits>

#if __has_include("tensorrt_llm/common/config.h")
#include "tensorrt_llm/common/config.h"
#endif
#if __has_include("tensorrt_llm/common/tllmException.h")
#include "tensorrt_llm/common/tllmException.h"
#define GPUSHIM_IN_TLLM_TREE 1
#endif
// Callers have come to rely on upstream's headers including this.
#if __has_include("tensorrt_llm/common/stringUtils.h")
#include "tensorrt_llm/common/stringUtils.h"
#endif
#if __cplusplus >= 202002L && __has_include(<source_location>)
#include <source_location>
#endif

// clang-format off
#if defined(TRTLLM_NAMESPACE_BEGIN)
#define GPUSHIM_TLLM_BEGIN TRTLLM_NAMESPACE_BEGIN
#define GPUSHIM_TLLM_END TRTLLM_NAMESPACE_END
#else
#define GPUSHIM_TLLM_BEGIN namespace tensorrt_llm {
#define GPUSHIM_TLLM_END }
#endif
// clang-format on

GPUSHIM_TLLM_BEGIN
namespace gpushim_detail {

#ifdef GPUSHIM_IN_TLLM_TREE
using HostException = common::TllmException;
#else
using HostException = std::runtime_error;
#endif

template <class Exception = HostException>
[[noreturn]] void raise(char const *file, std::size_t line, std::string const &message) {
    if constexpr (std::is_constructible_v<Exception, char const *, std::size_t, char const *>) {
        throw Exception(file, line, message.c_str());
    } else {
        std::string located = message + " (" + file + ":" + std::to_string(line) + ")";
#ifdef __cpp_lib_source_location
        if constexpr (!std::is_constructible_v<Exception, std::string>)
            throw Exception(std::source_location::current(), located);
        else
#endif
            throw Exception(located);
    }
}

// Throws the library's explanation unless `result` is 0, which is success in every family.
inline void require(int result, char const *file = __builtin_FILE(), int line = __builtin_LINE()) {
    if (result != 0)
        raise(file, line, gpushim_last_error());
}

} // namespace gpushim_detail
GPUSHIM_TLLM_END
