/* The GDRCopy and NCCL families as a C program gets them, through our own headers. */
#include "support/harness.h"

#include <cudaTypedefs.h>
#include <gpushim/gdrapi.h>
#include <gpushim/nccl.h>

_Static_assert(sizeof(struct gdr_info) == 40 && sizeof(gdr_info_t) == 48, "upstream's sizes");

TEST(cudawrap_without_a_version_function) {
    CUdevice device = -1;
    OK(ncclCudaLibraryInit());
    OK(pfn_cuDeviceGet(&device, 0));
    CHECK_EQ(device, 0);
    CHECK((void *)pfn_cuCtxCreate == driver_entry_point("cuCtxCreate", 11040));
}

TEST(both_gdr_families_share_their_handles) {
    gdr_mh_t pin;
    gdr_info_t info;
    struct gdr_info old;
    char *mapped;
    need_gdrcopy();
    char *memory = alloc_gpu_pages(GPU_PAGE_SIZE);
    OK(wrap_gdr_symbols());
    gdr_t session = wrap_gdr_open();
    OK(wrap_gdr_pin_buffer(session, (unsigned long)memory, GPU_PAGE_SIZE, 0, 0, &pin));
    OK(gdr_map_v2(session, pin, (void **)&mapped, GPU_PAGE_SIZE, GDR_MAP_FLAG_DEFAULT));
    OK(gdr_get_info(session, pin, &info));
    OK(wrap_gdr_get_info(session, pin, &old));
    CHECK(old.mapped && info.mapped && old.wc_mapping == (info.mapping_type == GDR_MAPPING_TYPE_WC));
    strcpy(mapped, "raw");
    gpushim_store_fence();
    CHECK(device_holds(memory, "raw", 4));
    OK(gdr_close(session));
}
