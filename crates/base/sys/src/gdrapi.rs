//! From `gdrapi.h`. cbindgen turns this file into `gpushim/gdr_types.h`.

use core::ffi::{CStr, c_uint, c_ulong};

pub enum gdr {}
/// A session with GDRCopy.
pub type gdr_t = *mut gdr;

/// A pinned range of device memory.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct gdr_mh_s {
    pub h: c_ulong,
}
pub type gdr_mh_t = gdr_mh_s;

pub type gdr_pin_flags_t = c_uint;
pub const GDR_PIN_FLAG_DEFAULT: gdr_pin_flags_t = 0;
pub const GDR_PIN_FLAG_FORCE_PCIE: gdr_pin_flags_t = 1;

pub type gdr_mapping_type_t = c_uint;
pub const GDR_MAPPING_TYPE_NONE: gdr_mapping_type_t = 0;
pub const GDR_MAPPING_TYPE_WC: gdr_mapping_type_t = 1;
pub const GDR_MAPPING_TYPE_CACHING: gdr_mapping_type_t = 2;
pub const GDR_MAPPING_TYPE_DEVICE: gdr_mapping_type_t = 3;

pub type gdr_map_flags_t = c_uint;
pub const GDR_MAP_FLAG_DEFAULT: gdr_map_flags_t = 0;
pub const GDR_MAP_FLAG_REQ_WC_MAPPING: gdr_map_flags_t = 1;
pub const GDR_MAP_FLAG_REQ_CACHE_MAPPING: gdr_map_flags_t = 2;
pub const GDR_MAP_FLAG_REQ_DEVICE_MAPPING: gdr_map_flags_t = 3;

pub type gdr_attr_t = c_uint;
pub const GDR_ATTR_USE_PERSISTENT_MAPPING: gdr_attr_t = 1;
pub const GDR_ATTR_SUPPORT_PIN_FLAG_FORCE_PCIE: gdr_attr_t = 2;
pub const GDR_ATTR_USING_DMA_BUF_MMAP: gdr_attr_t = 3;

/// A pin, in the 40-byte form of gdrcopy 2.0 to 2.3.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct gdr_info {
    /// The device address at which the pin starts, which is rounded down to a page.
    pub va: u64,
    pub mapped_size: u64,
    pub page_size: u32,
    pub tm_cycles: u64,
    pub cycles_per_ms: u32,
    pub bit_fields: u32,
}

/// A pin, in the 48-byte form of gdrcopy 2.4 and later.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct gdr_info_v2 {
    /// The device address at which the pin starts, which is rounded down to a page.
    pub va: u64,
    pub mapped_size: u64,
    pub page_size: u32,
    pub tm_cycles: u64,
    pub cycles_per_ms: u32,
    pub bit_fields: u32,
    pub mapping_type: gdr_mapping_type_t,
}
pub type gdr_info_v2_t = gdr_info_v2;

/// The name of each mapping type, by number.
///
/// cbindgen:ignore
pub const MAPPING_TYPE_NAMES: [&CStr; 4] = [c"None", c"Write Combining", c"Caching", c"Device"];

const MAPPED: u32 = 1;
const WC_MAPPING: u32 = 2;

impl gdr_info_v2 {
    /// Sets the mapping type, and the bit fields that say the same.
    pub fn with_mapping_type(self, mapping_type: gdr_mapping_type_t) -> Self {
        let bit_fields = match mapping_type {
            GDR_MAPPING_TYPE_NONE => 0,
            GDR_MAPPING_TYPE_WC => MAPPED | WC_MAPPING,
            _ => MAPPED,
        };
        Self { bit_fields, mapping_type, ..self }
    }
}

impl From<gdr_info_v2> for gdr_info {
    fn from(
        gdr_info_v2 { va, mapped_size, page_size, tm_cycles, cycles_per_ms, bit_fields, .. }: gdr_info_v2,
    ) -> Self {
        Self { va, mapped_size, page_size, tm_cycles, cycles_per_ms, bit_fields }
    }
}

impl From<gdr_info> for gdr_info_v2 {
    fn from(gdr_info { va, mapped_size, page_size, tm_cycles, cycles_per_ms, bit_fields }: gdr_info) -> Self {
        let mapping_type = match (bit_fields & MAPPED, bit_fields & WC_MAPPING) {
            (0, _) => GDR_MAPPING_TYPE_NONE,
            (_, 0) => GDR_MAPPING_TYPE_CACHING,
            _ => GDR_MAPPING_TYPE_WC,
        };
        Self { va, mapped_size, page_size, tm_cycles, cycles_per_ms, bit_fields, mapping_type }
    }
}
