/*
 * GDRCopy's types, under upstream's names. Do not mix this with upstream's own gdrapi.h.
 */

#ifndef GPUSHIM_GDR_TYPES_H
#define GPUSHIM_GDR_TYPES_H

/* Written by cbindgen from the Rust sources. Change those, and run `make headers`. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct gdr;

typedef unsigned int gdr_pin_flags_t;

typedef unsigned int gdr_mapping_type_t;

typedef unsigned int gdr_map_flags_t;

typedef unsigned int gdr_attr_t;

// A session with GDRCopy.
typedef struct gdr *gdr_t;

// A pinned range of device memory.
struct gdr_mh_s {
  unsigned long h;
};

typedef struct gdr_mh_s gdr_mh_t;

// A pin, in the 40-byte form of gdrcopy 2.0 to 2.3.
struct gdr_info {
  // The device address at which the pin starts, which is rounded down to a page.
  uint64_t va;
  uint64_t mapped_size;
  uint32_t page_size;
  uint64_t tm_cycles;
  uint32_t cycles_per_ms;
  unsigned mapped : 1;
  unsigned wc_mapping : 1;
};

// A pin, in the 48-byte form of gdrcopy 2.4 and later.
struct gdr_info_v2 {
  // The device address at which the pin starts, which is rounded down to a page.
  uint64_t va;
  uint64_t mapped_size;
  uint32_t page_size;
  uint64_t tm_cycles;
  uint32_t cycles_per_ms;
  unsigned mapped : 1;
  unsigned wc_mapping : 1;
  gdr_mapping_type_t mapping_type;
};

typedef struct gdr_info_v2 gdr_info_v2_t;

#define GDR_PIN_FLAG_DEFAULT 0

#define GDR_PIN_FLAG_FORCE_PCIE 1

#define GDR_MAPPING_TYPE_NONE 0

#define GDR_MAPPING_TYPE_WC 1

#define GDR_MAPPING_TYPE_CACHING 2

#define GDR_MAPPING_TYPE_DEVICE 3

#define GDR_MAP_FLAG_DEFAULT 0

#define GDR_MAP_FLAG_REQ_WC_MAPPING 1

#define GDR_MAP_FLAG_REQ_CACHE_MAPPING 2

#define GDR_MAP_FLAG_REQ_DEVICE_MAPPING 3

#define GDR_ATTR_USE_PERSISTENT_MAPPING 1

#define GDR_ATTR_SUPPORT_PIN_FLAG_FORCE_PCIE 2

#define GDR_ATTR_USING_DMA_BUF_MMAP 3

#endif  /* GPUSHIM_GDR_TYPES_H */
