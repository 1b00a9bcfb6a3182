// NVSHMEM's start-up.
#include "support/sweep/sweep.h"

int nvshmemi_cuda_library_init(struct nvshmemi_cuda_fn_table *table);

extern "C" void nvshmemx_vendor_get_version_info(int *major, int *minor, int *patch) {
    *major = 3, *minor = 4, *patch = 5;
}

static void fill_the_table() {
    constexpr int SYSTEM_ERROR = 2;
    void *slots[39];
    memset(slots, 0xee, sizeof slots);
    while (
        !ATTEMPT(nvshmemi_cuda_library_init(reinterpret_cast<nvshmemi_cuda_fn_table *>(slots)), SYSTEM_ERROR))
        CHECK(all_bytes_are(slots, 0xee, sizeof slots));
    // The simulator has every function of this release, so a null slot is a swallowed failure.
    for (void *slot : slots)
        CHECK(slot && !all_bytes_are(&slot, 0xee, sizeof slot));
}

TEST(the_function_table) {
    sweep(fill_the_table);
}
