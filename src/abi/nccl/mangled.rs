//! The same functions under the C++ names that NCCL's objects import.

use std::ffi::{c_int, c_uint, c_ulong, c_void};

use gpushim_sys::cuda::CUstream;
use gpushim_sys::gdrapi::*;

use super::{cudawrap, gdrwrap};

macro_rules! mangled {
    ($($symbol:literal = $module:ident::$name:ident($($parameter:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[unsafe(export_name = $symbol)]
        #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> $result {
            // SAFETY: both names have one contract.
            unsafe { $module::$name($($parameter),*) }
        }
    )*};
}

mangled! {
    "_Z19ncclCudaLibraryInitv" = cudawrap::initialise_for_nccl() -> c_int;
    "_Z15ncclCuMemEnablev" = cudawrap::ncclCuMemEnable() -> c_int;
    "_Z19ncclCuMemHostEnablev" = cudawrap::ncclCuMemHostEnable() -> c_int;
    "_Z19ncclCuMemGdrSupportiPb" = cudawrap::ncclCuMemGdrSupport(device: c_int, support: *mut bool) -> c_int;
    "_Z22ncclCuStreamBatchMemOpP11CUstream_stjP30CUstreamBatchMemOpParams_union" = cudawrap::ncclCuStreamBatchMemOp(stream: CUstream, count: c_uint, operations: *mut c_void) -> c_int;
    "_Z16wrap_gdr_symbolsv" = gdrwrap::wrap_gdr_symbols() -> c_int;
    "_Z21ncclGdrPinV2Availablev" = gdrwrap::ncclGdrPinV2Available() -> bool;
    "_Z30ncclGdrIsInternalDmaBufBackendv" = gdrwrap::ncclGdrIsInternalDmaBufBackend() -> bool;
    "_Z29ncclGdrInternalDmaBufRequiredv" = gdrwrap::ncclGdrInternalDmaBufRequired() -> bool;
    "_Z13wrap_gdr_openv" = gdrwrap::wrap_gdr_open() -> gdr_t;
    "_Z14wrap_gdr_closeP3gdr" = gdrwrap::wrap_gdr_close(g: gdr_t) -> c_int;
    "_Z19wrap_gdr_pin_bufferP3gdrmmmjP8gdr_mh_s" = gdrwrap::wrap_gdr_pin_buffer(g: gdr_t, address: c_ulong, size: usize, token: u64, space: u32, pin: *mut gdr_mh_t) -> c_int;
    "_Z22wrap_gdr_pin_buffer_v2P3gdrmmjP8gdr_mh_s" = gdrwrap::wrap_gdr_pin_buffer_v2(g: gdr_t, address: c_ulong, size: usize, flags: u32, pin: *mut gdr_mh_t) -> c_int;
    "_Z21wrap_gdr_unpin_bufferP3gdr8gdr_mh_s" = gdrwrap::wrap_gdr_unpin_buffer(g: gdr_t, pin: gdr_mh_t) -> c_int;
    "_Z17wrap_gdr_get_infoP3gdr8gdr_mh_sP8gdr_info" = gdrwrap::wrap_gdr_get_info(g: gdr_t, pin: gdr_mh_t, info: *mut gdr_info) -> c_int;
    "_Z17wrap_gdr_get_infoP3gdr8gdr_mh_sP11gdr_info_v2" = gdrwrap::wrap_gdr_get_info_v2(g: gdr_t, pin: gdr_mh_t, info: *mut gdr_info_v2) -> c_int;
    "_Z12wrap_gdr_mapP3gdr8gdr_mh_sPPvm" = gdrwrap::wrap_gdr_map(g: gdr_t, pin: gdr_mh_t, mapped: *mut *mut c_void, size: usize) -> c_int;
    "_Z14wrap_gdr_unmapP3gdr8gdr_mh_sPvm" = gdrwrap::wrap_gdr_unmap(g: gdr_t, pin: gdr_mh_t, mapped: *mut c_void, size: usize) -> c_int;
    "_Z28wrap_gdr_runtime_get_versionPiS_" = gdrwrap::wrap_gdr_runtime_get_version(major: *mut c_int, minor: *mut c_int) -> c_int;
    "_Z27wrap_gdr_driver_get_versionP3gdrPiS1_" = gdrwrap::wrap_gdr_driver_get_version(g: gdr_t, major: *mut c_int, minor: *mut c_int) -> c_int;
    "_Z22wrap_gdr_get_attributeP3gdr8gdr_attrPi" = gdrwrap::wrap_gdr_get_attribute(g: gdr_t, attribute: gdr_attr_t, value: *mut c_int) -> c_int;
    "_Z24wrap_gdr_is_dma_buf_mmapP3gdrPi" = gdrwrap::wrap_gdr_is_dma_buf_mmap(g: gdr_t, value: *mut c_int) -> c_int;
    "_Z24wrap_gdr_copy_to_mapping8gdr_mh_sPvPKvm" = gdrwrap::wrap_gdr_copy_to_mapping(pin: gdr_mh_t, mapped: *mut c_void, host: *const c_void, size: usize) -> c_int;
    "_Z26wrap_gdr_copy_from_mapping8gdr_mh_sPvPKvm" = gdrwrap::wrap_gdr_copy_from_mapping(pin: gdr_mh_t, host: *mut c_void, mapped: *const c_void, size: usize) -> c_int;
}

/// The mutex that `gdrwrap.h` declares, for the host's own use. The library never takes it.
#[unsafe(no_mangle)]
static mut gdrLock: libc::pthread_mutex_t = libc::PTHREAD_MUTEX_INITIALIZER;

/// `std::mutex &getGdrMutex()`. On Linux a `std::mutex` is a bare `pthread_mutex_t`.
#[unsafe(export_name = "_Z11getGdrMutexv")]
extern "C" fn getGdrMutex() -> *mut libc::pthread_mutex_t {
    &raw mut gdrLock
}
