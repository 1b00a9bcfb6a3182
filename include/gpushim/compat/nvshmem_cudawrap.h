// NVSHMEM's driver loader, for any release. Include it as the only line of host/init/cudawrap.cpp.
//
// The compiler reads the layout of the table from NVSHMEM's own header, so no release has to be known or
// found. A slot or a signature that libgpushim does not know fails the build.
#pragma once

#include "internal/host_transport/cudawrap.h"
#include <gpushim/nvshmem.h>

#include <cstddef>
#include <type_traits>

// The macros use a function's name only with # and ##, because cuda.h renames some.

// A toolkit lacks the types of newer functions. A lookup of ::name comes here only for those.
namespace gpushim_missing_types {
#define GPUSHIM_DECLARE(name, version) typedef void PFN_##name##_v##version;
GPUSHIM_FOR_EACH_NVSHMEM_FUNCTION(GPUSHIM_DECLARE)
#undef GPUSHIM_DECLARE
} // namespace gpushim_missing_types
using namespace gpushim_missing_types;

namespace gpushim_detail {

// slot_NAME<Table>::index is where the table has that function, or -1.
#define GPUSHIM_FIND(name, version)                                                                          \
    template <class Table, class = void> struct slot_##name { static constexpr int index = -1; };            \
    template <class Table> struct slot_##name<Table, decltype(void(&Table::pfn_##name))> {                   \
        static constexpr int index = offsetof(Table, pfn_##name) / sizeof(void *);                           \
        static_assert(std::is_same<decltype(Table::pfn_##name), ::PFN_##name##_v##version>::value ||         \
                          std::is_void<::PFN_##name##_v##version>::value,                                    \
                      "pfn_" #name " has another type in this NVSHMEM; upgrade libgpushim");                 \
    };
GPUSHIM_FOR_EACH_NVSHMEM_FUNCTION(GPUSHIM_FIND)
#undef GPUSHIM_FIND

} // namespace gpushim_detail

// Fills the table and returns 0, or leaves it untouched and returns 2. Thread-safe.
int nvshmemi_cuda_library_init(nvshmemi_cuda_fn_table *table) {
#define GPUSHIM_COUNT(name, version) +(gpushim_detail::slot_##name<nvshmemi_cuda_fn_table>::index >= 0)
    constexpr std::size_t count = 0 GPUSHIM_FOR_EACH_NVSHMEM_FUNCTION(GPUSHIM_COUNT);
#undef GPUSHIM_COUNT
    static_assert(sizeof *table == count * sizeof(void *),
                  "nvshmemi_cuda_fn_table has a slot that libgpushim does not know; upgrade libgpushim");

    // The first entry takes the names of absent functions.
    char const *names[1 + count];
#define GPUSHIM_NAME(name, version)                                                                          \
    names[1 + gpushim_detail::slot_##name<nvshmemi_cuda_fn_table>::index] = #name;
    GPUSHIM_FOR_EACH_NVSHMEM_FUNCTION(GPUSHIM_NAME)
#undef GPUSHIM_NAME
    return gpushim_nvshmem_fill(reinterpret_cast<void **>(table), names + 1, count);
}
