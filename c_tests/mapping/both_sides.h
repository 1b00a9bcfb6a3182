/* Checks of a native mapping, whichever provider made it. */
#pragma once

#include "support/harness.h"

static inline struct gpushim_mapping_info info_of(gpushim_mapping mapping) {
    struct gpushim_mapping_info info;
    OK(gpushim_get_mapping_info(mapping, &info, sizeof info));
    return info;
}

/* Raw stores, raw loads and both copies reach the same bytes as the driver. */
static inline void check_both_sides(gpushim_mapping mapping, size_t size) {
    struct gpushim_mapping_info info = info_of(mapping);
    unsigned char *bytes = random_bytes(size, mapping), *back = (unsigned char *)malloc(size);
    CHECK_EQ(info.size, size);
    OK(gpushim_memset(info.device, 3, size, NULL));
    CHECK(*(volatile char *)info.host == 3 && ((volatile char *)info.host)[size - 1] == 3);
    OK(gpushim_mapping_read(mapping, 0, back, size));
    CHECK(all_bytes_are(back, 3, size));
    memcpy(info.host, bytes, size);
    gpushim_store_fence();
    CHECK(device_holds(info.device, bytes, size));
    bytes[size - 1] ^= 0xff;
    OK(gpushim_mapping_write(mapping, size - 1, bytes + size - 1, 1));
    OK(gpushim_mapping_read(mapping, 0, back, size));
    OK(memcmp(back, bytes, size));
    free(bytes);
    free(back);
}
