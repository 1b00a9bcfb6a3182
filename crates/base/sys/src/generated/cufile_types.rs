// Written by `make registry` from NVIDIA's headers. Do not edit.

pub const CU_FILE_RDMA_REGISTER: u32 = 1;
pub const CU_FILE_RDMA_RELAXED_ORDERING: u32 = 2;
pub const CU_FILE_RDMA_ERR_BASE: u32 = 6000;
pub const CU_FILE_RDMA_SUCCESS: u32 = 0;
pub const CU_FILE_RDMA_RESET_TOKEN: u32 = 6001;
pub const CU_FILE_RDMA_RESET_TOKEN_FAILED: u32 = 6002;
pub const CU_FILE_STREAM_FIXED_BUF_OFFSET: u32 = 1;
pub const CU_FILE_STREAM_FIXED_FILE_OFFSET: u32 = 2;
pub const CU_FILE_STREAM_FIXED_FILE_SIZE: u32 = 4;
pub const CU_FILE_STREAM_PAGE_ALIGNED_INPUTS: u32 = 8;
pub const CUFILE_GPU_UUID_LEN: u32 = 16;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct timespec {
    pub tv_sec: c_long,
    pub tv_nsec: c_long,
}
pub enum sockaddr {}
pub const CU_FILE_SUCCESS: CUfileOpError = 0;
pub const CU_FILE_DRIVER_NOT_INITIALIZED: CUfileOpError = 5001;
pub const CU_FILE_DRIVER_INVALID_PROPS: CUfileOpError = 5002;
pub const CU_FILE_DRIVER_UNSUPPORTED_LIMIT: CUfileOpError = 5003;
pub const CU_FILE_DRIVER_VERSION_MISMATCH: CUfileOpError = 5004;
pub const CU_FILE_DRIVER_VERSION_READ_ERROR: CUfileOpError = 5005;
pub const CU_FILE_DRIVER_CLOSING: CUfileOpError = 5006;
pub const CU_FILE_PLATFORM_NOT_SUPPORTED: CUfileOpError = 5007;
pub const CU_FILE_IO_NOT_SUPPORTED: CUfileOpError = 5008;
pub const CU_FILE_DEVICE_NOT_SUPPORTED: CUfileOpError = 5009;
pub const CU_FILE_NVFS_DRIVER_ERROR: CUfileOpError = 5010;
pub const CU_FILE_CUDA_DRIVER_ERROR: CUfileOpError = 5011;
pub const CU_FILE_CUDA_POINTER_INVALID: CUfileOpError = 5012;
pub const CU_FILE_CUDA_MEMORY_TYPE_INVALID: CUfileOpError = 5013;
pub const CU_FILE_CUDA_POINTER_RANGE_ERROR: CUfileOpError = 5014;
pub const CU_FILE_CUDA_CONTEXT_MISMATCH: CUfileOpError = 5015;
pub const CU_FILE_INVALID_MAPPING_SIZE: CUfileOpError = 5016;
pub const CU_FILE_INVALID_MAPPING_RANGE: CUfileOpError = 5017;
pub const CU_FILE_INVALID_FILE_TYPE: CUfileOpError = 5018;
pub const CU_FILE_INVALID_FILE_OPEN_FLAG: CUfileOpError = 5019;
pub const CU_FILE_DIO_NOT_SET: CUfileOpError = 5020;
pub const CU_FILE_INVALID_VALUE: CUfileOpError = 5022;
pub const CU_FILE_MEMORY_ALREADY_REGISTERED: CUfileOpError = 5023;
pub const CU_FILE_MEMORY_NOT_REGISTERED: CUfileOpError = 5024;
pub const CU_FILE_PERMISSION_DENIED: CUfileOpError = 5025;
pub const CU_FILE_DRIVER_ALREADY_OPEN: CUfileOpError = 5026;
pub const CU_FILE_HANDLE_NOT_REGISTERED: CUfileOpError = 5027;
pub const CU_FILE_HANDLE_ALREADY_REGISTERED: CUfileOpError = 5028;
pub const CU_FILE_DEVICE_NOT_FOUND: CUfileOpError = 5029;
pub const CU_FILE_INTERNAL_ERROR: CUfileOpError = 5030;
pub const CU_FILE_GETNEWFD_FAILED: CUfileOpError = 5031;
pub const CU_FILE_NVFS_SETUP_ERROR: CUfileOpError = 5033;
pub const CU_FILE_IO_DISABLED: CUfileOpError = 5034;
pub const CU_FILE_BATCH_SUBMIT_FAILED: CUfileOpError = 5035;
pub const CU_FILE_GPU_MEMORY_PINNING_FAILED: CUfileOpError = 5036;
pub const CU_FILE_BATCH_FULL: CUfileOpError = 5037;
pub const CU_FILE_ASYNC_NOT_SUPPORTED: CUfileOpError = 5038;
pub const CU_FILE_INTERNAL_BATCH_SETUP_ERROR: CUfileOpError = 5039;
pub const CU_FILE_INTERNAL_BATCH_SUBMIT_ERROR: CUfileOpError = 5040;
pub const CU_FILE_INTERNAL_BATCH_GETSTATUS_ERROR: CUfileOpError = 5041;
pub const CU_FILE_INTERNAL_BATCH_CANCEL_ERROR: CUfileOpError = 5042;
pub const CU_FILE_NOMEM_ERROR: CUfileOpError = 5043;
pub const CU_FILE_IO_ERROR: CUfileOpError = 5044;
pub const CU_FILE_INTERNAL_BUF_REGISTER_ERROR: CUfileOpError = 5045;
pub const CU_FILE_HASH_OPR_ERROR: CUfileOpError = 5046;
pub const CU_FILE_INVALID_CONTEXT_ERROR: CUfileOpError = 5047;
pub const CU_FILE_NVFS_INTERNAL_DRIVER_ERROR: CUfileOpError = 5048;
pub const CU_FILE_BATCH_NOCOMPAT_ERROR: CUfileOpError = 5049;
pub const CU_FILE_IO_MAX_ERROR: CUfileOpError = 5050;
pub type CUfileOpError = c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUfileError {
    pub err: CUfileOpError,
    pub cu_err: CUresult,
}
pub type CUfileError_t = CUfileError;
pub const CU_FILE_LUSTRE_SUPPORTED: CUfileDriverStatusFlags = 0;
pub const CU_FILE_WEKAFS_SUPPORTED: CUfileDriverStatusFlags = 1;
pub const CU_FILE_NFS_SUPPORTED: CUfileDriverStatusFlags = 2;
pub const CU_FILE_GPFS_SUPPORTED: CUfileDriverStatusFlags = 3;
pub const CU_FILE_NVME_SUPPORTED: CUfileDriverStatusFlags = 4;
pub const CU_FILE_NVMEOF_SUPPORTED: CUfileDriverStatusFlags = 5;
pub const CU_FILE_SCSI_SUPPORTED: CUfileDriverStatusFlags = 6;
pub const CU_FILE_SCALEFLUX_CSD_SUPPORTED: CUfileDriverStatusFlags = 7;
pub const CU_FILE_NVMESH_SUPPORTED: CUfileDriverStatusFlags = 8;
pub const CU_FILE_BEEGFS_SUPPORTED: CUfileDriverStatusFlags = 9;
pub const CU_FILE_NVME_P2P_SUPPORTED: CUfileDriverStatusFlags = 11;
pub const CU_FILE_SCATEFS_SUPPORTED: CUfileDriverStatusFlags = 12;
pub const CU_FILE_VIRTIOFS_SUPPORTED: CUfileDriverStatusFlags = 13;
pub const CU_FILE_PANFS_SUPPORTED: CUfileDriverStatusFlags = 14;
pub const CU_FILE_MAX_TARGET_TYPES: CUfileDriverStatusFlags = 15;
pub type CUfileDriverStatusFlags = c_uint;
pub type CUfileDriverStatusFlags_t = CUfileDriverStatusFlags;
pub const CU_FILE_USE_POLL_MODE: CUfileDriverControlFlags = 0;
pub const CU_FILE_ALLOW_COMPAT_MODE: CUfileDriverControlFlags = 1;
pub const CU_FILE_VANILLA_POSIX_IO_MODE: CUfileDriverControlFlags = 2;
pub const CU_FILE_POSIX_IO_MODE: CUfileDriverControlFlags = 2;
pub const CU_FILE_FALLBACK_IO_MODE: CUfileDriverControlFlags = 4;
pub type CUfileDriverControlFlags = c_uint;
pub type CUfileDriverControlFlags_t = CUfileDriverControlFlags;
pub const CU_FILE_DYN_ROUTING_SUPPORTED: CUfileFeatureFlags = 0;
pub const CU_FILE_BATCH_IO_SUPPORTED: CUfileFeatureFlags = 1;
pub const CU_FILE_STREAMS_SUPPORTED: CUfileFeatureFlags = 2;
pub const CU_FILE_PARALLEL_IO_SUPPORTED: CUfileFeatureFlags = 3;
pub const CU_FILE_P2P_SUPPORTED: CUfileFeatureFlags = 4;
pub type CUfileFeatureFlags = c_uint;
pub type CUfileFeatureFlags_t = CUfileFeatureFlags;
pub const CUFILE_P2PDMA: CUfileP2PFlags = 0;
pub const CUFILE_NVFS: CUfileP2PFlags = 1;
pub const CUFILE_DMABUF: CUfileP2PFlags = 2;
pub const CUFILE_C2C: CUfileP2PFlags = 3;
pub const CUFILE_NVIDIA_PEERMEM: CUfileP2PFlags = 4;
pub type CUfileP2PFlags = c_uint;
pub type CUfileP2PFlags_t = CUfileP2PFlags;
pub const CUFILE_READ: CUfileOpcode = 0;
pub const CUFILE_WRITE: CUfileOpcode = 1;
pub type CUfileOpcode = c_uint;
pub type CUfileOpcode_t = CUfileOpcode;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct CUfileDrvProps {
    pub nvfs: CUfileDrvProps__bindgen_ty_1,
    pub fflags: c_uint,
    pub max_device_cache_size: c_uint,
    pub per_buffer_cache_size: c_uint,
    pub max_device_pinned_mem_size: c_uint,
    pub max_batch_io_size: c_uint,
    pub max_batch_io_timeout_msecs: c_uint,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct CUfileDrvProps__bindgen_ty_1 {
    pub major_version: c_uint,
    pub minor_version: c_uint,
    pub poll_thresh_size: usize,
    pub max_direct_io_size: usize,
    pub dstatusflags: c_uint,
    pub dcontrolflags: c_uint,
}
pub type CUfileDrvProps_t = CUfileDrvProps;
pub type sockaddr_t = sockaddr;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cufileRDMAInfo {
    pub version: c_int,
    pub desc_len: c_int,
    pub desc_str: *const c_char,
}
pub type cufileRDMAInfo_t = cufileRDMAInfo;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct CUfileFSOps {
    pub fs_type: Option<unsafe extern "C" fn(handle: *const c_void) -> *const c_char>,
    pub getRDMADeviceList: Option<
        unsafe extern "C" fn(
            handle: *const c_void,
            hostaddrs: *mut *mut sockaddr_t,
        ) -> c_int,
    >,
    pub getRDMADevicePriority: Option<
        unsafe extern "C" fn(
            handle: *const c_void,
            arg1: *mut c_char,
            arg2: usize,
            arg3: c_long,
            hostaddr: *const sockaddr_t,
        ) -> c_int,
    >,
    pub read: Option<
        unsafe extern "C" fn(
            handle: *const c_void,
            arg1: *mut c_char,
            arg2: usize,
            arg3: c_long,
            arg4: *const cufileRDMAInfo_t,
        ) -> isize,
    >,
    pub write: Option<
        unsafe extern "C" fn(
            handle: *const c_void,
            arg1: *const c_char,
            arg2: usize,
            arg3: c_long,
            arg4: *const cufileRDMAInfo_t,
        ) -> isize,
    >,
}
pub type CUfileFSOps_t = CUfileFSOps;
pub const CU_FILE_HANDLE_TYPE_OPAQUE_FD: CUfileFileHandleType = 1;
pub const CU_FILE_HANDLE_TYPE_OPAQUE_WIN32: CUfileFileHandleType = 2;
pub const CU_FILE_HANDLE_TYPE_USERSPACE_FS: CUfileFileHandleType = 3;
pub type CUfileFileHandleType = c_uint;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUfileDescr_t {
    pub r#type: CUfileFileHandleType,
    pub handle: CUfileDescr_t__bindgen_ty_1,
    pub fs_ops: *const CUfileFSOps_t,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUfileDescr_t__bindgen_ty_1 {
    pub fd: c_int,
    pub handle: *mut c_void,
}
pub type CUfileHandle_t = *mut c_void;
pub const CUFILE_WAITING: CUFILEStatus_enum = 1;
pub const CUFILE_PENDING: CUFILEStatus_enum = 2;
pub const CUFILE_INVALID: CUFILEStatus_enum = 4;
pub const CUFILE_CANCELED: CUFILEStatus_enum = 8;
pub const CUFILE_COMPLETE: CUFILEStatus_enum = 16;
pub const CUFILE_TIMEOUT: CUFILEStatus_enum = 32;
pub const CUFILE_FAILED: CUFILEStatus_enum = 64;
pub type CUFILEStatus_enum = c_uint;
pub type CUfileStatus_t = CUFILEStatus_enum;
pub const CUFILE_BATCH: cufileBatchMode = 1;
pub type cufileBatchMode = c_uint;
pub type CUfileBatchMode_t = cufileBatchMode;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct CUfileIOParams {
    pub mode: CUfileBatchMode_t,
    pub u: CUfileIOParams__bindgen_ty_1,
    pub fh: CUfileHandle_t,
    pub opcode: CUfileOpcode_t,
    pub cookie: *mut c_void,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union CUfileIOParams__bindgen_ty_1 {
    pub batch: CUfileIOParams__bindgen_ty_1__bindgen_ty_1,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUfileIOParams__bindgen_ty_1__bindgen_ty_1 {
    pub devPtr_base: *mut c_void,
    pub file_offset: c_long,
    pub devPtr_offset: c_long,
    pub size: usize,
}
pub type CUfileIOParams_t = CUfileIOParams;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUfileIOEvents {
    pub cookie: *mut c_void,
    pub status: CUfileStatus_t,
    pub ret: usize,
}
pub type CUfileIOEvents_t = CUfileIOEvents;
pub type CUfileBatchHandle_t = *mut c_void;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CUfileIOVec {
    pub base: *mut c_void,
    pub len: usize,
}
pub type CUfileIOVec_t = CUfileIOVec;
pub const CUFILE_PARAM_PROFILE_STATS: CUFileSizeTConfigParameter_t = 0;
pub const CUFILE_PARAM_EXECUTION_MAX_IO_QUEUE_DEPTH: CUFileSizeTConfigParameter_t = 1;
pub const CUFILE_PARAM_EXECUTION_MAX_IO_THREADS: CUFileSizeTConfigParameter_t = 2;
pub const CUFILE_PARAM_EXECUTION_MIN_IO_THRESHOLD_SIZE_KB: CUFileSizeTConfigParameter_t = 3;
pub const CUFILE_PARAM_EXECUTION_MAX_REQUEST_PARALLELISM: CUFileSizeTConfigParameter_t = 4;
pub const CUFILE_PARAM_PROPERTIES_MAX_DIRECT_IO_SIZE_KB: CUFileSizeTConfigParameter_t = 5;
pub const CUFILE_PARAM_PROPERTIES_MAX_DEVICE_CACHE_SIZE_KB: CUFileSizeTConfigParameter_t = 6;
pub const CUFILE_PARAM_PROPERTIES_PER_BUFFER_CACHE_SIZE_KB: CUFileSizeTConfigParameter_t = 7;
pub const CUFILE_PARAM_PROPERTIES_MAX_DEVICE_PINNED_MEM_SIZE_KB: CUFileSizeTConfigParameter_t = 8;
pub const CUFILE_PARAM_PROPERTIES_IO_BATCHSIZE: CUFileSizeTConfigParameter_t = 9;
pub const CUFILE_PARAM_POLLTHRESHOLD_SIZE_KB: CUFileSizeTConfigParameter_t = 10;
pub const CUFILE_PARAM_PROPERTIES_BATCH_IO_TIMEOUT_MS: CUFileSizeTConfigParameter_t = 11;
pub type CUFileSizeTConfigParameter_t = c_uint;
pub const CUFILE_PARAM_PROPERTIES_USE_POLL_MODE: CUFileBoolConfigParameter_t = 0;
pub const CUFILE_PARAM_PROPERTIES_ALLOW_COMPAT_MODE: CUFileBoolConfigParameter_t = 1;
pub const CUFILE_PARAM_FORCE_COMPAT_MODE: CUFileBoolConfigParameter_t = 2;
pub const CUFILE_PARAM_FS_MISC_API_CHECK_AGGRESSIVE: CUFileBoolConfigParameter_t = 3;
pub const CUFILE_PARAM_EXECUTION_PARALLEL_IO: CUFileBoolConfigParameter_t = 4;
pub const CUFILE_PARAM_PROFILE_NVTX: CUFileBoolConfigParameter_t = 5;
pub const CUFILE_PARAM_PROPERTIES_ALLOW_SYSTEM_MEMORY: CUFileBoolConfigParameter_t = 6;
pub const CUFILE_PARAM_USE_PCIP2PDMA: CUFileBoolConfigParameter_t = 7;
pub const CUFILE_PARAM_PREFER_IO_URING: CUFileBoolConfigParameter_t = 8;
pub const CUFILE_PARAM_FORCE_ODIRECT_MODE: CUFileBoolConfigParameter_t = 9;
pub const CUFILE_PARAM_SKIP_TOPOLOGY_DETECTION: CUFileBoolConfigParameter_t = 10;
pub const CUFILE_PARAM_STREAM_MEMOPS_BYPASS: CUFileBoolConfigParameter_t = 11;
pub const CUFILE_PARAM_PROPERTIES_POSIX_IO_MODE: CUFileBoolConfigParameter_t = 12;
pub const CUFILE_PARAM_GDS_FALLBACK_IO: CUFileBoolConfigParameter_t = 13;
pub type CUFileBoolConfigParameter_t = c_uint;
pub const CUFILE_PARAM_LOGGING_LEVEL: CUFileStringConfigParameter_t = 0;
pub const CUFILE_PARAM_ENV_LOGFILE_PATH: CUFileStringConfigParameter_t = 1;
pub const CUFILE_PARAM_LOG_DIR: CUFileStringConfigParameter_t = 2;
pub const CUFILE_PARAM_RDMA_TRANSPORT: CUFileStringConfigParameter_t = 3;
pub type CUFileStringConfigParameter_t = c_uint;
pub const CUFILE_PARAM_POSIX_POOL_SLAB_SIZE_KB: CUFileArrayConfigParameter_t = 0;
pub const CUFILE_PARAM_POSIX_POOL_SLAB_COUNT: CUFileArrayConfigParameter_t = 1;
pub const CUFILE_PARAM_GPU_BOUNCE_BUFFER_SLAB_SIZE_KB: CUFileArrayConfigParameter_t = 2;
pub const CUFILE_PARAM_GPU_BOUNCE_BUFFER_SLAB_COUNT: CUFileArrayConfigParameter_t = 3;
pub type CUFileArrayConfigParameter_t = c_uint;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct CUfileOpCounter {
    pub ok: u64,
    pub err: u64,
}
pub type CUfileOpCounter_t = CUfileOpCounter;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct CUfileStatsLevel1 {
    pub read_ops: CUfileOpCounter_t,
    pub write_ops: CUfileOpCounter_t,
    pub hdl_register_ops: CUfileOpCounter_t,
    pub hdl_deregister_ops: CUfileOpCounter_t,
    pub buf_register_ops: CUfileOpCounter_t,
    pub buf_deregister_ops: CUfileOpCounter_t,
    pub read_bytes: u64,
    pub write_bytes: u64,
    pub read_bw_bytes_per_sec: u64,
    pub write_bw_bytes_per_sec: u64,
    pub read_lat_avg_us: u64,
    pub write_lat_avg_us: u64,
    pub read_ops_per_sec: u64,
    pub write_ops_per_sec: u64,
    pub read_lat_sum_us: u64,
    pub write_lat_sum_us: u64,
    pub batch_submit_ops: CUfileOpCounter_t,
    pub batch_complete_ops: CUfileOpCounter_t,
    pub batch_setup_ops: CUfileOpCounter_t,
    pub batch_cancel_ops: CUfileOpCounter_t,
    pub batch_destroy_ops: CUfileOpCounter_t,
    pub batch_enqueued_ops: CUfileOpCounter_t,
    pub batch_posix_enqueued_ops: CUfileOpCounter_t,
    pub batch_processed_ops: CUfileOpCounter_t,
    pub batch_posix_processed_ops: CUfileOpCounter_t,
    pub batch_nvfs_submit_ops: CUfileOpCounter_t,
    pub batch_p2p_submit_ops: CUfileOpCounter_t,
    pub batch_aio_submit_ops: CUfileOpCounter_t,
    pub batch_iouring_submit_ops: CUfileOpCounter_t,
    pub batch_mixed_io_submit_ops: CUfileOpCounter_t,
    pub batch_total_submit_ops: CUfileOpCounter_t,
    pub batch_read_bytes: u64,
    pub batch_write_bytes: u64,
    pub batch_read_bw_bytes: u64,
    pub batch_write_bw_bytes: u64,
    pub batch_submit_lat_avg_us: u64,
    pub batch_completion_lat_avg_us: u64,
    pub batch_submit_ops_per_sec: u64,
    pub batch_complete_ops_per_sec: u64,
    pub batch_submit_lat_sum_us: u64,
    pub batch_completion_lat_sum_us: u64,
    pub last_batch_read_bytes: u64,
    pub last_batch_write_bytes: u64,
    pub readv_ops: CUfileOpCounter_t,
    pub writev_ops: CUfileOpCounter_t,
    pub readv_bytes: u64,
    pub writev_bytes: u64,
    pub readv_bw_bytes_per_sec: u64,
    pub writev_bw_bytes_per_sec: u64,
    pub readv_lat_avg_us: u64,
    pub writev_lat_avg_us: u64,
    pub readv_ops_per_sec: u64,
    pub writev_ops_per_sec: u64,
    pub readv_lat_sum_us: u64,
    pub writev_lat_sum_us: u64,
}
pub type CUfileStatsLevel1_t = CUfileStatsLevel1;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct CUfileStatsLevel2 {
    pub basic: CUfileStatsLevel1_t,
    pub read_size_kb_hist: [u64; 32usize],
    pub write_size_kb_hist: [u64; 32usize],
}
pub type CUfileStatsLevel2_t = CUfileStatsLevel2;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct CUfilePerGpuStats {
    pub uuid: [c_char; 16usize],
    pub read_bytes: u64,
    pub read_bw_bytes_per_sec: u64,
    pub read_utilization: u64,
    pub read_duration_us: u64,
    pub n_total_reads: u64,
    pub n_p2p_reads: u64,
    pub n_nvfs_reads: u64,
    pub n_posix_reads: u64,
    pub n_unaligned_reads: u64,
    pub n_dr_reads: u64,
    pub n_sparse_regions: u64,
    pub n_inline_regions: u64,
    pub n_reads_err: u64,
    pub writes_bytes: u64,
    pub write_bw_bytes_per_sec: u64,
    pub write_utilization: u64,
    pub write_duration_us: u64,
    pub n_total_writes: u64,
    pub n_p2p_writes: u64,
    pub n_nvfs_writes: u64,
    pub n_posix_writes: u64,
    pub n_unaligned_writes: u64,
    pub n_dr_writes: u64,
    pub n_writes_err: u64,
    pub n_mmap: u64,
    pub n_mmap_ok: u64,
    pub n_mmap_err: u64,
    pub n_mmap_free: u64,
    pub reg_bytes: u64,
}
pub type CUfilePerGpuStats_t = CUfilePerGpuStats;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct CUfileStatsLevel3 {
    pub detailed: CUfileStatsLevel2_t,
    pub num_gpus: u32,
    pub per_gpu_stats: [CUfilePerGpuStats_t; 16usize],
}
pub type CUfileStatsLevel3_t = CUfileStatsLevel3;
pub static RESULT_CODES: &[(c_uint, &CStr)] = with_names![
    CU_FILE_SUCCESS
    CU_FILE_DRIVER_NOT_INITIALIZED
    CU_FILE_DRIVER_INVALID_PROPS
    CU_FILE_DRIVER_UNSUPPORTED_LIMIT
    CU_FILE_DRIVER_VERSION_MISMATCH
    CU_FILE_DRIVER_VERSION_READ_ERROR
    CU_FILE_DRIVER_CLOSING
    CU_FILE_PLATFORM_NOT_SUPPORTED
    CU_FILE_IO_NOT_SUPPORTED
    CU_FILE_DEVICE_NOT_SUPPORTED
    CU_FILE_NVFS_DRIVER_ERROR
    CU_FILE_CUDA_DRIVER_ERROR
    CU_FILE_CUDA_POINTER_INVALID
    CU_FILE_CUDA_MEMORY_TYPE_INVALID
    CU_FILE_CUDA_POINTER_RANGE_ERROR
    CU_FILE_CUDA_CONTEXT_MISMATCH
    CU_FILE_INVALID_MAPPING_SIZE
    CU_FILE_INVALID_MAPPING_RANGE
    CU_FILE_INVALID_FILE_TYPE
    CU_FILE_INVALID_FILE_OPEN_FLAG
    CU_FILE_DIO_NOT_SET
    CU_FILE_INVALID_VALUE
    CU_FILE_MEMORY_ALREADY_REGISTERED
    CU_FILE_MEMORY_NOT_REGISTERED
    CU_FILE_PERMISSION_DENIED
    CU_FILE_DRIVER_ALREADY_OPEN
    CU_FILE_HANDLE_NOT_REGISTERED
    CU_FILE_HANDLE_ALREADY_REGISTERED
    CU_FILE_DEVICE_NOT_FOUND
    CU_FILE_INTERNAL_ERROR
    CU_FILE_GETNEWFD_FAILED
    CU_FILE_NVFS_SETUP_ERROR
    CU_FILE_IO_DISABLED
    CU_FILE_BATCH_SUBMIT_FAILED
    CU_FILE_GPU_MEMORY_PINNING_FAILED
    CU_FILE_BATCH_FULL
    CU_FILE_ASYNC_NOT_SUPPORTED
    CU_FILE_INTERNAL_BATCH_SETUP_ERROR
    CU_FILE_INTERNAL_BATCH_SUBMIT_ERROR
    CU_FILE_INTERNAL_BATCH_GETSTATUS_ERROR
    CU_FILE_INTERNAL_BATCH_CANCEL_ERROR
    CU_FILE_NOMEM_ERROR
    CU_FILE_IO_ERROR
    CU_FILE_INTERNAL_BUF_REGISTER_ERROR
    CU_FILE_HASH_OPR_ERROR
    CU_FILE_INVALID_CONTEXT_ERROR
    CU_FILE_NVFS_INTERNAL_DRIVER_ERROR
    CU_FILE_BATCH_NOCOMPAT_ERROR
    CU_FILE_IO_MAX_ERROR
];
