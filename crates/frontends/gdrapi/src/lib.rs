//! A drop-in `libgdrapi.so.2`, whose functions lead to libgpushim's of the same names.

use std::ffi::*;

use gpushim_drop_in::{Library, exports, on_load, unnoticed};
use gpushim_sys::gdrapi::*;

#[unsafe(export_name = "gpushim_drop_in")]
static NO_LIBRARY_BEHIND: u8 = 0;

const ENODEV: c_int = 19;

exports! { bind;
    fn gdr_open() -> gdr_t = std::ptr::null_mut();
    fn gdr_close(g: gdr_t) -> c_int = ENODEV;
    fn gdr_pin_buffer(g: gdr_t, at: c_ulong, len: usize, token: u64, space: u32, pin: *mut gdr_mh_t) -> c_int = ENODEV;
    fn gdr_pin_buffer_v2(g: gdr_t, at: c_ulong, len: usize, flags: u32, pin: *mut gdr_mh_t) -> c_int = ENODEV;
    fn gdr_unpin_buffer(g: gdr_t, pin: gdr_mh_t) -> c_int = ENODEV;
    fn gdr_get_callback_flag(g: gdr_t, pin: gdr_mh_t, flag: *mut c_int) -> c_int = ENODEV;
    fn gdr_get_info(g: gdr_t, pin: gdr_mh_t, info: *mut gdr_info) -> c_int = ENODEV;
    fn gdr_get_info_v2(g: gdr_t, pin: gdr_mh_t, info: *mut gdr_info_v2) -> c_int = ENODEV;
    fn gdr_map(g: gdr_t, pin: gdr_mh_t, at: *mut *mut c_void, len: usize) -> c_int = ENODEV;
    fn gdr_map_v2(g: gdr_t, pin: gdr_mh_t, at: *mut *mut c_void, len: usize, flags: c_int) -> c_int = ENODEV;
    fn gdr_unmap(g: gdr_t, pin: gdr_mh_t, at: *mut c_void, len: usize) -> c_int = ENODEV;
    fn gdr_copy_to_mapping(pin: gdr_mh_t, to: *mut c_void, from: *const c_void, len: usize) -> c_int = ENODEV;
    fn gdr_copy_from_mapping(pin: gdr_mh_t, to: *mut c_void, from: *const c_void, len: usize) -> c_int = ENODEV;
    fn gdr_runtime_get_version(major: *mut c_int, minor: *mut c_int) -> () = ();
    fn gdr_driver_get_version(g: gdr_t, major: *mut c_int, minor: *mut c_int) -> c_int = ENODEV;
    fn gdr_get_attribute(g: gdr_t, attribute: gdr_attr_t, value: *mut c_int) -> c_int = ENODEV;
    fn gdr_get_mapping_type_string(kind: gdr_mapping_type_t, name: *mut *const c_char) -> c_int = ENODEV;
}

on_load!(bind);

extern "C" fn bind() {
    unnoticed(|| Library::core().map(|core| core.serve(&EXPORTS)));
}
