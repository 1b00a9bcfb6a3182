//! The crate `gpushim-sys`.

use std::ffi::*;
use std::fmt::Debug;

use gpushim_sys::cuda::CUresult;

fn cuda() {
    use gpushim_sys::cuda::*;
    aliases! {
        CUresult = c_uint;
        CUdevice = c_int;
        CUdeviceptr = c_ulonglong;
        CUmemGenericAllocationHandle = c_ulonglong;
        CUhostFn = Option<unsafe extern "C" fn(*mut c_void)>;
        CUmodule = *mut CUmod_st;
        CUlibrary = *mut CUlib_st;
        CUkernel = *mut CUkern_st;
        CUlinkState = *mut CUlinkState_st;
        CUcontext = *mut CUctx_st;
        CUstream = *mut CUstream_st;
        CUevent = *mut CUevent_st;
        CUfunction = *mut CUfunc_st;
        CUdriverProcAddressQueryResult = c_uint;
        CUdevice_attribute = c_uint;
        CUpointer_attribute = c_uint;
        CUmemorytype = c_uint;
        CUstreamCaptureStatus = c_uint;
        CUstreamCaptureMode = c_uint;
        CUmemRangeHandleType = c_uint;
        CUmemAllocationType = c_uint;
        CUmemAllocationHandleType = c_uint;
        CUmemLocationType = c_uint;
        CUmemAccess_flags = c_uint;
        CUmemAllocationGranularity_flags = c_uint;
        cuuint32_t = u32;
        cuuint64_t = u64;
        CUjit_option = c_uint;
        CUjitInputType = c_uint;
        CUlibraryOption = c_uint;
        CUfunction_attribute = c_uint;
        CUtensorMap = CUtensorMap_st;
        CUtensorMapDataType = c_uint;
        CUtensorMapInterleave = c_uint;
        CUtensorMapSwizzle = c_uint;
        CUtensorMapL2promotion = c_uint;
        CUtensorMapFloatOOBfill = c_uint;
        CUlaunchAttributeID = c_uint;
    }
    structs! {
        CUipcMemHandle { reserved: [c_char; 64] };
        CUctxCreateParams { execAffinityParams: *mut c_void, numExecAffinityParams: c_int, cigParams: *mut
            c_void };
        CUmemLocation { r#type: CUmemLocationType, id: c_int };
        CUmemAccessDesc { location: CUmemLocation, flags: CUmemAccess_flags };
        AllocFlags { compressionType: c_uchar, gpuDirectRDMACapable: c_uchar, usage: c_ushort, reserved:
            [c_uchar; 4] };
        CUmemAllocationProp { r#type: CUmemAllocationType, requestedHandleTypes: CUmemAllocationHandleType,
            location: CUmemLocation, win32HandleMetaData: *mut c_void, allocFlags: AllocFlags };
        CUstreamBatchMemOpParams { pad: [u64; 6] };
        CUlaunchAttribute { id: CUlaunchAttributeID, value: [u64; 8] };
        CUlaunchConfig { gridDimX: c_uint, gridDimY: c_uint, gridDimZ: c_uint, blockDimX: c_uint, blockDimY:
            c_uint, blockDimZ: c_uint, sharedMemBytes: c_uint, hStream: CUstream, attrs: *mut
            CUlaunchAttribute, numAttrs: c_uint };
    }
    traits! {
        CUctx_st: Send, Sync;
        CUstream_st: Send, Sync;
        CUevent_st: Send, Sync;
        CUfunc_st: Send, Sync;
        CUmod_st: Send, Sync;
        CUlib_st: Send, Sync;
        CUkern_st: Send, Sync;
        CUlinkState_st: Send, Sync;
        CUipcMemHandle: Send, Sync, Clone, Copy, Debug;
        CUctxCreateParams: Clone, Copy, Debug;
        CUmemLocation: Send, Sync, Clone, Copy, Debug, Default;
        CUmemAccessDesc: Send, Sync, Clone, Copy, Debug;
        AllocFlags: Send, Sync, Clone, Copy, Debug, Default;
        CUmemAllocationProp: Clone, Copy, Debug, Default;
        CUstreamBatchMemOpParams: Send, Sync, Clone, Copy, Debug;
        CUtensorMap_st: Send, Sync;
        CUlaunchAttribute: Send, Sync;
        CUlaunchConfig: Sized;
    }
    values! {
        CUresult = CUDA_SUCCESS, CUDA_ERROR_INVALID_VALUE, CUDA_ERROR_OUT_OF_MEMORY,
            CUDA_ERROR_NOT_INITIALIZED, CUDA_ERROR_DEINITIALIZED, CUDA_ERROR_STUB_LIBRARY,
            CUDA_ERROR_DEVICE_UNAVAILABLE, CUDA_ERROR_NO_DEVICE, CUDA_ERROR_INVALID_DEVICE,
            CUDA_ERROR_INVALID_CONTEXT, CUDA_ERROR_ALREADY_MAPPED, CUDA_ERROR_PEER_ACCESS_UNSUPPORTED,
            CUDA_ERROR_SHARED_OBJECT_INIT_FAILED, CUDA_ERROR_OPERATING_SYSTEM, CUDA_ERROR_INVALID_HANDLE,
            CUDA_ERROR_ILLEGAL_STATE, CUDA_ERROR_NOT_FOUND, CUDA_ERROR_NOT_READY, CUDA_ERROR_ILLEGAL_ADDRESS,
            CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, CUDA_ERROR_PEER_ACCESS_NOT_ENABLED,
            CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE, CUDA_ERROR_CONTEXT_IS_DESTROYED,
            CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED,
            CUDA_ERROR_LAUNCH_FAILED, CUDA_ERROR_NOT_PERMITTED, CUDA_ERROR_NOT_SUPPORTED,
            CUDA_ERROR_SYSTEM_NOT_READY, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH,
            CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, CUDA_ERROR_UNKNOWN;
        CUdriverProcAddressQueryResult = CU_GET_PROC_ADDRESS_SUCCESS, CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND,
            CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
        CUdevice_attribute = CU_DEVICE_ATTRIBUTE_WARP_SIZE, CU_DEVICE_ATTRIBUTE_INTEGRATED,
            CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE,
            CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID,
            CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID,
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
            CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED,
            CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES,
            CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED,
            CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED,
            CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED,
            CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED,
            CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS, CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED,
            CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_FABRIC_SUPPORTED, CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED,
            CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID;
        CUpointer_attribute = CU_POINTER_ATTRIBUTE_CONTEXT, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
            CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_HOST_POINTER,
            CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, CU_POINTER_ATTRIBUTE_BUFFER_ID, CU_POINTER_ATTRIBUTE_IS_MANAGED,
            CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE,
            CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
            CU_POINTER_ATTRIBUTE_MAPPED, CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE,
            CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE;
        CUmemorytype = CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE;
        c_uint = CU_MEMHOSTALLOC_PORTABLE, CU_MEMHOSTALLOC_DEVICEMAP, CU_MEMHOSTREGISTER_PORTABLE,
            CU_MEMHOSTREGISTER_READ_ONLY, CU_CTX_MAP_HOST, CU_CTX_SYNC_MEMOPS, CU_STREAM_NON_BLOCKING,
            CU_EVENT_DISABLE_TIMING, CU_EVENT_INTERPROCESS, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS;
        CUstreamCaptureStatus = CU_STREAM_CAPTURE_STATUS_NONE;
        CUstreamCaptureMode = CU_STREAM_CAPTURE_MODE_GLOBAL, CU_STREAM_CAPTURE_MODE_RELAXED;
        CUmemRangeHandleType = CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD;
        c_ulonglong = CU_MEM_RANGE_FLAG_DMA_BUF_MAPPING_TYPE_PCIE;
        CUmemAllocationType = CU_MEM_ALLOCATION_TYPE_PINNED;
        CUmemAllocationHandleType = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, CU_MEM_HANDLE_TYPE_FABRIC;
        CUmemLocationType = CU_MEM_LOCATION_TYPE_DEVICE, CU_MEM_LOCATION_TYPE_HOST_NUMA;
        CUmemAccess_flags = CU_MEM_ACCESS_FLAGS_PROT_NONE, CU_MEM_ACCESS_FLAGS_PROT_READ,
            CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
        CUmemAllocationGranularity_flags = CU_MEM_ALLOC_GRANULARITY_MINIMUM;
        CUlaunchAttributeID = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
            CU_LAUNCH_ATTRIBUTE_PRIORITY;
    }
}

fn cudart() {
    use gpushim_sys::cudart::*;
    aliases! {
        cudaError_t = c_uint;
        cudaMemcpyKind = c_uint;
        cudaDeviceAttr = c_uint;
        cudaDriverEntryPointQueryResult = c_uint;
        cudaMemoryType = c_uint;
        cudaChannelFormatKind = c_uint;
    }
    structs! {
        cudaIpcMemHandle_t { reserved: [c_char; 64] };
        cudaPointerAttributes { r#type: cudaMemoryType, device: c_int, devicePointer: *mut c_void, hostPointer:
            *mut c_void };
        cudaChannelFormatDesc { x: c_int, y: c_int, z: c_int, w: c_int, f: cudaChannelFormatKind };
    }
    traits! {
        cudaIpcMemHandle_t: Send, Sync, Clone, Copy, Debug;
        cudaPointerAttributes: Clone, Copy, Debug;
        cudaChannelFormatDesc: Send, Sync, Clone, Copy, Debug;
    }
    values! {
        cudaError_t = cudaErrorInvalidMemcpyDirection, cudaErrorInsufficientDriver,
            cudaErrorCallRequiresNewerDriver;
        cudaMemcpyKind = cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost,
            cudaMemcpyDeviceToDevice, cudaMemcpyDefault;
    }
}

fn cufile() {
    use gpushim_sys::cufile::*;
    aliases! {
        CUfileOpError = c_uint;
        CUfileHandle_t = *mut c_void;
        CUfileFileHandleType = c_uint;
        CUfileBatchHandle_t = *mut c_void;
        CUfileOpcode_t = c_uint;
        CUfileBatchMode_t = c_uint;
        CUfileStatus_t = c_uint;
    }
    structs! {
        CUfileDescr_t { r#type: CUfileFileHandleType, handle: u64, fs_ops: *const c_void };
        CUfileError_t { err: CUfileOpError, cu_err: CUresult };
        NvfsProperties { major_version: c_uint, minor_version: c_uint, poll_thresh_size: usize,
            max_direct_io_size: usize, dstatusflags: c_uint, dcontrolflags: c_uint };
        CUfileDrvProps_t { nvfs: NvfsProperties, fflags: c_uint, max_device_cache_size: c_uint,
            per_buffer_cache_size: c_uint, max_device_pinned_mem_size: c_uint, max_batch_io_size: c_uint,
            max_batch_io_timeout_msecs: c_uint };
        BatchRange { devPtr_base: *mut c_void, file_offset: i64, devPtr_offset: i64, size: usize };
        CUfileIOParams_t { mode: CUfileBatchMode_t, u: BatchRange, fh: CUfileHandle_t, opcode: CUfileOpcode_t,
            cookie: *mut c_void };
        CUfileIOEvents_t { cookie: *mut c_void, status: CUfileStatus_t, ret: usize };
        CUfileIOVec_t { base: *mut c_void, len: usize };
    }
    traits! {
        CUfileDescr_t: Clone, Copy, Debug;
        CUfileError_t: Send, Sync, Clone, Copy, Debug;
        NvfsProperties: Send, Sync, Clone, Copy, Debug, Default;
        CUfileDrvProps_t: Send, Sync, Clone, Copy, Debug, Default;
        BatchRange: Clone, Copy, Debug;
        CUfileIOParams_t: Clone, Copy, Debug;
        CUfileIOEvents_t: Clone, Copy, Debug;
        CUfileIOVec_t: Clone, Copy, Debug;
    }
    values! {
        CUfileOpError = CU_FILE_SUCCESS, CU_FILE_DRIVER_NOT_INITIALIZED, CU_FILE_PLATFORM_NOT_SUPPORTED,
            CU_FILE_IO_NOT_SUPPORTED, CU_FILE_CUDA_DRIVER_ERROR, CU_FILE_CUDA_POINTER_INVALID,
            CU_FILE_CUDA_POINTER_RANGE_ERROR, CU_FILE_INVALID_MAPPING_RANGE, CU_FILE_INVALID_FILE_TYPE,
            CU_FILE_INVALID_VALUE, CU_FILE_MEMORY_ALREADY_REGISTERED, CU_FILE_MEMORY_NOT_REGISTERED,
            CU_FILE_HANDLE_NOT_REGISTERED, CU_FILE_HANDLE_ALREADY_REGISTERED, CU_FILE_INTERNAL_ERROR,
            CU_FILE_GETNEWFD_FAILED, CU_FILE_BATCH_FULL, CU_FILE_ASYNC_NOT_SUPPORTED;
        CUfileFileHandleType = CU_FILE_HANDLE_TYPE_OPAQUE_FD;
        c_uint = CU_FILE_ALLOW_COMPAT_MODE, CU_FILE_BATCH_IO_SUPPORTED, CU_FILE_STREAMS_SUPPORTED,
            CU_FILE_PARALLEL_IO_SUPPORTED;
        CUfileOpcode_t = CUFILE_READ, CUFILE_WRITE;
        CUfileBatchMode_t = CUFILE_BATCH;
        CUfileStatus_t = CUFILE_CANCELED, CUFILE_COMPLETE, CUFILE_FAILED;
    }
}

fn gdrapi() {
    use gpushim_sys::gdrapi::*;
    aliases! {
        gdr_t = *mut gdr;
        gdr_mh_t = gdr_mh_s;
        gdr_pin_flags_t = c_uint;
        gdr_mapping_type_t = c_uint;
        gdr_map_flags_t = c_uint;
        gdr_attr_t = c_uint;
        gdr_info_v2_t = gdr_info_v2;
    }
    structs! {
        gdr_mh_s { h: c_ulong };
        gdr_info { va: u64, mapped_size: u64, page_size: u32, tm_cycles: u64, cycles_per_ms: u32, bit_fields:
            u32 };
        gdr_info_v2 { va: u64, mapped_size: u64, page_size: u32, tm_cycles: u64, cycles_per_ms: u32,
            bit_fields: u32, mapping_type: gdr_mapping_type_t };
    }
    traits! {
        gdr: Send, Sync;
        gdr_mh_s: Send, Sync, Clone, Copy, Debug, Default, PartialEq, Eq;
        gdr_info_v2: From<gdr_info>;
        gdr_info: Send, Sync, Clone, Copy, Debug, Default, From<gdr_info_v2>;
        gdr_info: From<gdr_info_v2>;
        gdr_info_v2: Send, Sync, Clone, Copy, Debug, Default, From<gdr_info>;
    }
    values! {
        gdr_pin_flags_t = GDR_PIN_FLAG_DEFAULT, GDR_PIN_FLAG_FORCE_PCIE;
        gdr_mapping_type_t = GDR_MAPPING_TYPE_NONE, GDR_MAPPING_TYPE_WC, GDR_MAPPING_TYPE_CACHING,
            GDR_MAPPING_TYPE_DEVICE;
        gdr_map_flags_t = GDR_MAP_FLAG_DEFAULT, GDR_MAP_FLAG_REQ_WC_MAPPING, GDR_MAP_FLAG_REQ_CACHE_MAPPING,
            GDR_MAP_FLAG_REQ_DEVICE_MAPPING;
        gdr_attr_t = GDR_ATTR_USE_PERSISTENT_MAPPING, GDR_ATTR_SUPPORT_PIN_FLAG_FORCE_PCIE,
            GDR_ATTR_USING_DMA_BUF_MMAP;
        [&CStr; 4] = MAPPING_TYPE_NAMES;
    }
    functions! {
        safe gdr_info_v2::with_mapping_type(gdr_info_v2, gdr_mapping_type_t) -> gdr_info_v2;
    }
}

fn nvml() {
    use gpushim_sys::nvml::*;
    aliases! {
        nvmlReturn_t = c_uint;
    }
    values! {
        nvmlReturn_t = NVML_SUCCESS, NVML_ERROR_UNINITIALIZED, NVML_ERROR_INVALID_ARGUMENT,
            NVML_ERROR_INSUFFICIENT_SIZE, NVML_ERROR_UNKNOWN;
    }
}
