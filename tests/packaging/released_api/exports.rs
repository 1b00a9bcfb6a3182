//! The C exports and their types, as Rust programs reach them in `gpushim::abi`.

use std::ffi::*;
use std::fmt::Debug;

use gpushim::ErrorKind;
use gpushim::abi::native::copy::gpushim_stream;
use gpushim::abi::native::status::gpushim_status;
use gpushim::loader::Search;
use gpushim_sys::cuda::*;
use gpushim_sys::gdrapi::*;

fn fabtests() {
    use gpushim::abi::fabtests::*;
    enums! {
        ft_cuda_memory_support { FT_CUDA_NOT_INITIALIZED, FT_CUDA_NOT_SUPPORTED, FT_CUDA_DMA_BUF_ONLY,
            FT_CUDA_GDR_ONLY, FT_CUDA_DMABUF_GDR_BOTH };
    }
    traits! {
        ft_cuda_memory_support: Send, Sync, Clone, Copy, Debug, PartialEq, Eq;
    }
    functions! {
        safe ft_cuda_init() -> c_int;
        safe ft_cuda_init_thread(u64) -> c_int;
        safe ft_cuda_cleanup() -> c_int;
        unsafe ft_cuda_alloc(u64, *mut *mut c_void, usize) -> c_int;
        unsafe ft_cuda_alloc_host(*mut *mut c_void, usize) -> c_int;
        unsafe ft_cuda_free(*mut c_void) -> c_int;
        unsafe ft_cuda_free_host(*mut c_void) -> c_int;
        unsafe ft_cuda_memset(u64, *mut c_void, c_int, usize) -> c_int;
        unsafe ft_cuda_copy_to_hmem(u64, *mut c_void, *const c_void, usize) -> c_int;
        unsafe ft_cuda_copy_from_hmem(u64, *mut c_void, *const c_void, usize) -> c_int;
        unsafe ft_cuda_get_dmabuf_fd(*mut c_void, usize, *mut c_int, *mut u64) -> c_int;
        unsafe ft_cuda_put_dmabuf_fd(c_int) -> c_int;
        safe ft_cuda_memory_support() -> ft_cuda_memory_support;
    }
}

fn gdrapi() {
    use gpushim::abi::gdrapi::*;
    values! {
        c_int = GDR_API_MAJOR_VERSION, GDR_API_MINOR_VERSION;
    }
    functions! {
        safe gdr_open() -> gdr_t;
        unsafe gdr_close(gdr_t) -> c_int;
        unsafe gdr_pin_buffer(gdr_t, c_ulong, usize, u64, u32, *mut gdr_mh_t) -> c_int;
        unsafe gdr_pin_buffer_v2(gdr_t, c_ulong, usize, u32, *mut gdr_mh_t) -> c_int;
        unsafe gdr_unpin_buffer(gdr_t, gdr_mh_t) -> c_int;
        unsafe gdr_get_callback_flag(gdr_t, gdr_mh_t, *mut c_int) -> c_int;
        unsafe gdr_get_info(gdr_t, gdr_mh_t, *mut gdr_info) -> c_int;
        unsafe gdr_get_info_v2(gdr_t, gdr_mh_t, *mut gdr_info_v2) -> c_int;
        unsafe gdr_map(gdr_t, gdr_mh_t, *mut *mut c_void, usize) -> c_int;
        unsafe gdr_map_v2(gdr_t, gdr_mh_t, *mut *mut c_void, usize, c_int) -> c_int;
        unsafe gdr_unmap(gdr_t, gdr_mh_t, *mut c_void, usize) -> c_int;
        unsafe gdr_copy_to_mapping(gdr_mh_t, *mut c_void, *const c_void, usize) -> c_int;
        unsafe gdr_copy_from_mapping(gdr_mh_t, *mut c_void, *const c_void, usize) -> c_int;
        unsafe gdr_runtime_get_version(*mut c_int, *mut c_int);
        unsafe gdr_driver_get_version(gdr_t, *mut c_int, *mut c_int) -> c_int;
        unsafe gdr_get_attribute(gdr_t, gdr_attr_t, *mut c_int) -> c_int;
        unsafe gdr_get_mapping_type_string(gdr_mapping_type_t, *mut *const c_char) -> c_int;
    }
}

fn native_availability() {
    use gpushim::abi::native::availability::*;
    structs! {
        gpushim_library_info { path: *const c_char, origin: *const c_char, report: *const c_char,
            version_major: i32, version_minor: i32 };
    }
    traits! {
        gpushim_library_info: From<&'static Search>;
    }
    values! {
        c_int = GPUSHIM_LIBRARY_CUDA, GPUSHIM_LIBRARY_GDRAPI, GPUSHIM_LIBRARY_CUFILE, GPUSHIM_FEATURE_CUDA,
            GPUSHIM_FEATURE_DMABUF, GPUSHIM_FEATURE_GDRCOPY, GPUSHIM_FEATURE_GDS;
    }
    functions! {
        unsafe gpushim_locate(c_int, *mut gpushim_library_info, usize) -> gpushim_status;
        safe gpushim_check(c_int, c_int) -> gpushim_status;
    }
}

fn native_copy() {
    use gpushim::abi::native::copy::*;
    aliases! {
        gpushim_stream = *mut CUstream_st;
    }
    structs! {
        gpushim_transfer_stats { staged_bytes: u64, unstaged_bytes: u64, pinned_bytes: u64, workers: u64 };
    }
    traits! {
        gpushim_transfer_stats: Send, Sync;
    }
    functions! {
        unsafe gpushim_copy_to_device(*mut c_void, *const c_void, usize, gpushim_stream) -> gpushim_status;
        unsafe gpushim_copy_from_device(*mut c_void, *const c_void, usize, gpushim_stream) -> gpushim_status;
        unsafe gpushim_memset(*mut c_void, c_int, usize, gpushim_stream) -> gpushim_status;
        unsafe gpushim_copy_to_device_async(*mut c_void, *const c_void, usize, gpushim_stream) ->
            gpushim_status;
        unsafe gpushim_copy_from_device_async(*mut c_void, *const c_void, usize, gpushim_stream) ->
            gpushim_status;
        unsafe gpushim_memset_async(*mut c_void, c_int, usize, gpushim_stream) -> gpushim_status;
        unsafe gpushim_get_transfer_stats(*mut gpushim_transfer_stats, usize) -> gpushim_status;
    }
}

fn native_device() {
    use gpushim::abi::native::device::*;
    structs! {
        gpushim_device_info { name: [c_char; 256], pci_bus_id: [c_char; 28], ordinal: i32, compute_major: i32,
            compute_minor: i32, total_memory: u64, capabilities: u64 };
    }
    traits! {
        gpushim_device_info: Send, Sync;
    }
    values! {
        c_int = GPUSHIM_DEVICE_DEFAULT;
        u64 = GPUSHIM_CAN_DMABUF, GPUSHIM_CAN_GPUDIRECT_RDMA, GPUSHIM_CAN_VIRTUAL_MEMORY,
            GPUSHIM_CAN_MULTICAST;
    }
    functions! {
        unsafe gpushim_device_count(*mut c_int) -> gpushim_status;
        unsafe gpushim_get_device_info(c_int, *mut gpushim_device_info, usize) -> gpushim_status;
        safe gpushim_set_device(c_int) -> gpushim_status;
    }
}

fn native_driver() {
    use gpushim::abi::native::driver::*;
    functions! {
        unsafe gpushim_driver_entry_point(*const c_char, c_int, *mut *mut c_void) -> gpushim_status;
    }
}

fn native_file() {
    use gpushim::abi::native::file::*;
    aliases! {
        gpushim_file = u64;
    }
    structs! {
        gpushim_route_info { route: i32, reason: [c_char; 1020] };
    }
    traits! {
        gpushim_route_info: Send, Sync;
    }
    values! {
        u32 = GPUSHIM_FILE_READ, GPUSHIM_FILE_WRITE, GPUSHIM_FILE_CREATE, GPUSHIM_FILE_TRUNCATE;
        c_int = GPUSHIM_ROUTE_AUTO, GPUSHIM_ROUTE_BUFFERED, GPUSHIM_ROUTE_DIRECT, GPUSHIM_ROUTE_CUFILE;
    }
    functions! {
        unsafe gpushim_file_open(*const c_char, u32, *mut gpushim_file) -> gpushim_status;
        unsafe gpushim_file_adopt(c_int, *mut gpushim_file) -> gpushim_status;
        safe gpushim_file_close(gpushim_file) -> gpushim_status;
        unsafe gpushim_file_size(gpushim_file, *mut u64) -> gpushim_status;
        unsafe gpushim_file_seek(gpushim_file, i64, c_int, *mut u64) -> gpushim_status;
        unsafe gpushim_file_pread(gpushim_file, *mut c_void, usize, u64, gpushim_stream, *mut usize) ->
            gpushim_status;
        unsafe gpushim_file_pwrite(gpushim_file, *const c_void, usize, u64, gpushim_stream, *mut usize) ->
            gpushim_status;
        unsafe gpushim_file_read(gpushim_file, *mut c_void, usize, gpushim_stream, *mut usize) ->
            gpushim_status;
        unsafe gpushim_file_write(gpushim_file, *const c_void, usize, gpushim_stream, *mut usize) ->
            gpushim_status;
        safe gpushim_file_set_route(gpushim_file, c_int) -> gpushim_status;
        unsafe gpushim_file_get_route(gpushim_file, *mut gpushim_route_info, usize) -> gpushim_status;
    }
}

fn native_log() {
    use gpushim::abi::native::log::*;
    aliases! {
        gpushim_log_callback = Option<unsafe extern "C" fn(c_int, *const c_char, *mut c_void)>;
    }
    values! {
        c_int = GPUSHIM_LOG_ERROR, GPUSHIM_LOG_WARN, GPUSHIM_LOG_INFO, GPUSHIM_LOG_DEBUG;
    }
    functions! {
        unsafe gpushim_set_log_callback(gpushim_log_callback, c_int, *mut c_void) -> gpushim_status;
        safe gpushim_log_last_error();
    }
}

fn native_mapping() {
    use gpushim::abi::native::mapping::*;
    aliases! {
        gpushim_mapping = u64;
    }
    structs! {
        gpushim_mapping_info { host: *mut c_void, device: *mut c_void, size: u64, provider: i32, ordinal: i32
            };
    }
    traits! {
        gpushim_mapping_info: Sized;
    }
    values! {
        u32 = GPUSHIM_MAP_ALLOW_HOST;
        c_int = GPUSHIM_PROVIDER_GDRCOPY, GPUSHIM_PROVIDER_HOST;
    }
    functions! {
        unsafe gpushim_map(*mut c_void, usize, *mut gpushim_mapping) -> gpushim_status;
        unsafe gpushim_alloc_mapped(c_int, usize, u32, *mut gpushim_mapping) -> gpushim_status;
        unsafe gpushim_get_mapping_info(gpushim_mapping, *mut gpushim_mapping_info, usize) -> gpushim_status;
        unsafe gpushim_mapping_write(gpushim_mapping, usize, *const c_void, usize) -> gpushim_status;
        unsafe gpushim_mapping_read(gpushim_mapping, usize, *mut c_void, usize) -> gpushim_status;
        safe gpushim_store_fence();
        safe gpushim_unmap(gpushim_mapping) -> gpushim_status;
    }
}

fn native_memory() {
    use gpushim::abi::native::memory::*;
    values! {
        u32 = GPUSHIM_DMABUF_PREFER_PCIE;
    }
    functions! {
        unsafe gpushim_alloc(c_int, usize, *mut *mut c_void) -> gpushim_status;
        unsafe gpushim_free(*mut c_void) -> gpushim_status;
        unsafe gpushim_alloc_pinned(c_int, usize, *mut *mut c_void) -> gpushim_status;
        unsafe gpushim_free_pinned(*mut c_void) -> gpushim_status;
        unsafe gpushim_export_dmabuf(*const c_void, usize, u32, *mut c_int, *mut u64) -> gpushim_status;
    }
}

fn native_status() {
    use gpushim::abi::native::status::*;
    enums! {
        gpushim_status { GPUSHIM_OK, GPUSHIM_ERROR_INVALID_ARGUMENT, GPUSHIM_ERROR_OUT_OF_RANGE,
            GPUSHIM_ERROR_OUT_OF_MEMORY, GPUSHIM_ERROR_LIBRARY_NOT_FOUND, GPUSHIM_ERROR_LIBRARY_UNUSABLE,
            GPUSHIM_ERROR_NO_DEVICE, GPUSHIM_ERROR_UNSUPPORTED, GPUSHIM_ERROR_DRIVER, GPUSHIM_ERROR_FORKED,
            GPUSHIM_ERROR_INVALID_STATE, GPUSHIM_ERROR_BAD_SETTING, GPUSHIM_ERROR_PERMISSION_DENIED,
            GPUSHIM_ERROR_INTERNAL, GPUSHIM_ERROR_FILE_NOT_FOUND, GPUSHIM_ERROR_IO };
    }
    traits! {
        gpushim_status: Send, Sync, Clone, Copy, Debug, PartialEq, Eq, From<ErrorKind>;
    }
    values! {
        u32 = GPUSHIM_VERSION_MAJOR, GPUSHIM_VERSION_MINOR, GPUSHIM_VERSION_PATCH, GPUSHIM_VERSION;
    }
    functions! {
        safe gpushim_version() -> u32;
        safe gpushim_status_name(c_int) -> *const c_char;
        safe gpushim_last_error() -> *const c_char;
        safe gpushim_last_errno() -> c_int;
    }
}

fn nccl_cudawrap() {
    use gpushim::abi::nccl::cudawrap::*;
    values! {
        *const c_int = &raw const ncclCudaDriverVersionCache;
        *const bool = &raw const ncclCudaLaunchBlocking;
        *const c_uint = &raw const ncclCuMemHandleType;
    }
    functions! {
        safe ncclCudaLibraryInit() -> c_int;
        safe ncclCuMemEnable() -> c_int;
        safe ncclCuMemHostEnable() -> c_int;
        unsafe ncclCuStreamBatchMemOp(*mut CUstream_st, c_uint, *mut c_void) -> c_int;
    }
}

fn nccl_gdrwrap() {
    use gpushim::abi::nccl::gdrwrap::*;
    functions! {
        safe wrap_gdr_symbols() -> c_int;
        safe ncclGdrPinV2Available() -> bool;
        safe wrap_gdr_open() -> gdr_t;
        safe wrap_gdr_close(gdr_t) -> c_int;
        unsafe wrap_gdr_pin_buffer(gdr_t, c_ulong, usize, u64, u32, *mut gdr_mh_t) -> c_int;
        unsafe wrap_gdr_pin_buffer_v2(gdr_t, c_ulong, usize, u32, *mut gdr_mh_t) -> c_int;
        safe wrap_gdr_unpin_buffer(gdr_t, gdr_mh_t) -> c_int;
        unsafe wrap_gdr_get_info(gdr_t, gdr_mh_t, *mut gdr_info) -> c_int;
        unsafe wrap_gdr_map(gdr_t, gdr_mh_t, *mut *mut c_void, usize) -> c_int;
        safe wrap_gdr_unmap(gdr_t, gdr_mh_t, *mut c_void, usize) -> c_int;
        unsafe wrap_gdr_runtime_get_version(*mut c_int, *mut c_int) -> c_int;
        unsafe wrap_gdr_driver_get_version(gdr_t, *mut c_int, *mut c_int) -> c_int;
        unsafe wrap_gdr_copy_to_mapping(gdr_mh_t, *mut c_void, *const c_void, usize) -> c_int;
        unsafe wrap_gdr_copy_from_mapping(gdr_mh_t, *mut c_void, *const c_void, usize) -> c_int;
    }
}

fn nvshmem() {
    use gpushim::abi::nvshmem::*;
    functions! {
        unsafe nvshmemi_cuda_library_init(*mut *mut c_void) -> c_int;
    }
}

fn trtllm_gdrcopy() {
    use gpushim::abi::trtllm::gdrcopy::*;
    structs! {
        gpushim_gdr_memory { allocation: *mut c_void, mapping: *mut c_void, offset: usize, size: usize, pin:
            gdr_mh_t };
    }
    traits! {
        gpushim_gdr_memory: Clone, Copy;
    }
    functions! {
        safe gpushim_gdr_probe() -> c_int;
        unsafe gpushim_gdr_alloc(gdr_t, usize, *mut gpushim_gdr_memory) -> c_int;
        unsafe gpushim_gdr_free(gdr_t, gpushim_gdr_memory) -> c_int;
    }
}
