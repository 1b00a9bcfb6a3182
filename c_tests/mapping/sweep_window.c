/* Mappings through the driver's window, with each of the driver's calls failing in turn. */
#include "support/sweep/sweep.h"
#include "window.h"

static void use_and_release(gpushim_mapping mapping) {
    const unsigned char *bytes = fresh_bytes();
    struct gpushim_mapping_info info;
    NATIVE(gpushim_get_mapping_info(mapping, &info, sizeof info));
    NATIVE(gpushim_mapping_write(mapping, 0, bytes, SMALL));
    CHECK(info.provider == GPUSHIM_PROVIDER_WINDOW && device_holds(info.device, bytes, SMALL));
    RELEASE(gpushim_unmap(mapping), fault_status());
}

static void map_new_and_existing_memory(void) {
    gpushim_mapping mapping;
    NATIVE(gpushim_alloc_mapped(0, SMALL, 0, &mapping));
    use_and_release(mapping);
    char *start = shareable_segments(1, 0);
    create_segment(start + SEGMENT, 0, CU_MEM_HANDLE_TYPE_NONE);
    NATIVE(gpushim_map(start + SEGMENT - 5, SMALL, &mapping));
    use_and_release(mapping);
    OK(DRIVER(cuMemUnmap)((CUdeviceptr)start, 2 * SEGMENT));
    OK(DRIVER(cuMemAddressFree)((CUdeviceptr)start, 2 * SEGMENT));
    CHECK_EQ(window_mappings(), 0);
}

TEST(mappings) {
    only_the_window();
    sweep(map_new_and_existing_memory);
}
