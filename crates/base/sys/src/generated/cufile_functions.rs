// Written by `make registry` from NVIDIA's headers. Do not edit.

/// Gives another macro a row for each symbol in [`cufile`](crate::cufile). The [crate]'s page has the syntax.
#[macro_export]
macro_rules! cufile_functions { ($($then:ident)::+ $({ $($first:tt)* })?) => { $($then)::+! { $($($first)*)?
    fn cuFileBatchIOCancel(batch_idp: CUfileBatchHandle_t) -> CUfileError_t = cuFileBatchIOCancel @ 0, Default;
    fn cuFileBatchIODestroy(batch_idp: CUfileBatchHandle_t) -> () = cuFileBatchIODestroy @ 0, Default;
    fn cuFileBatchIOGetStatus(batch_idp: CUfileBatchHandle_t, min_nr: c_uint, nr: *mut c_uint, iocbp: *mut CUfileIOEvents_t, timeout: *mut timespec) -> CUfileError_t = cuFileBatchIOGetStatus @ 0, Default;
    fn cuFileBatchIOSetUp(batch_idp: *mut CUfileBatchHandle_t, nr: c_uint) -> CUfileError_t = cuFileBatchIOSetUp @ 0, Default;
    fn cuFileBatchIOSubmit(batch_idp: CUfileBatchHandle_t, nr: c_uint, iocbp: *mut CUfileIOParams_t, flags: c_uint) -> CUfileError_t = cuFileBatchIOSubmit @ 0, Default;
    fn cuFileBufDeregister(bufPtr_base: *const c_void) -> CUfileError_t = cuFileBufDeregister @ 0, Default;
    fn cuFileBufRegister(bufPtr_base: *const c_void, length: usize, flags: c_int) -> CUfileError_t = cuFileBufRegister @ 0, Default;
    fn cuFileDriverClose() -> CUfileError_t = cuFileDriverClose @ 0, Default;
    fn cuFileDriverClose_v2() -> CUfileError_t = cuFileDriverClose @ 0, Other;
    fn cuFileDriverGetP2PFlags(status_flag: CUfileDriverStatusFlags_t, p2p_flags: *mut CUfileP2PFlags_t) -> CUfileError_t = cuFileDriverGetP2PFlags @ 0, Default;
    fn cuFileDriverGetProperties(props: *mut CUfileDrvProps_t) -> CUfileError_t = cuFileDriverGetProperties @ 0, Default;
    fn cuFileDriverOpen() -> CUfileError_t = cuFileDriverOpen @ 0, Default;
    fn cuFileDriverSetMaxCacheSize(max_cache_size: usize) -> CUfileError_t = cuFileDriverSetMaxCacheSize @ 0, Default;
    fn cuFileDriverSetMaxDirectIOSize(max_direct_io_size: usize) -> CUfileError_t = cuFileDriverSetMaxDirectIOSize @ 0, Default;
    fn cuFileDriverSetMaxPinnedMemSize(max_pinned_size: usize) -> CUfileError_t = cuFileDriverSetMaxPinnedMemSize @ 0, Default;
    fn cuFileDriverSetP2PFlags(status_flag: CUfileDriverStatusFlags_t, p2p_flags: CUfileP2PFlags_t) -> CUfileError_t = cuFileDriverSetP2PFlags @ 0, Default;
    fn cuFileDriverSetPollMode(poll: bool, poll_threshold_size: usize) -> CUfileError_t = cuFileDriverSetPollMode @ 0, Default;
    fn cuFileExportPCIeTopology(filename: *const c_char) -> CUfileError_t = cuFileExportPCIeTopology @ 0, Default;
    fn cuFileGetBARSizeInKB(gpuIndex: c_int, barSize: *mut usize) -> CUfileError_t = cuFileGetBARSizeInKB @ 0, Default;
    fn cuFileGetParameterBool(param: CUFileBoolConfigParameter_t, value: *mut bool) -> CUfileError_t = cuFileGetParameterBool @ 0, Default;
    fn cuFileGetParameterGpuBounceBufferSlabArray(size_values: *mut usize, count_values: *mut usize, len: c_int) -> CUfileError_t = cuFileGetParameterGpuBounceBufferSlabArray @ 0, Default;
    fn cuFileGetParameterMinMaxValue(param: CUFileSizeTConfigParameter_t, min_value: *mut usize, max_value: *mut usize) -> CUfileError_t = cuFileGetParameterMinMaxValue @ 0, Default;
    fn cuFileGetParameterPosixPoolSlabArray(size_values: *mut usize, count_values: *mut usize, len: c_int) -> CUfileError_t = cuFileGetParameterPosixPoolSlabArray @ 0, Default;
    fn cuFileGetParameterSizeT(param: CUFileSizeTConfigParameter_t, value: *mut usize) -> CUfileError_t = cuFileGetParameterSizeT @ 0, Default;
    fn cuFileGetParameterString(param: CUFileStringConfigParameter_t, desc_str: *mut c_char, len: c_int) -> CUfileError_t = cuFileGetParameterString @ 0, Default;
    fn cuFileGetStatsL1(stats: *mut CUfileStatsLevel1_t) -> CUfileError_t = cuFileGetStatsL1 @ 0, Default;
    fn cuFileGetStatsL2(stats: *mut CUfileStatsLevel2_t) -> CUfileError_t = cuFileGetStatsL2 @ 0, Default;
    fn cuFileGetStatsL3(stats: *mut CUfileStatsLevel3_t) -> CUfileError_t = cuFileGetStatsL3 @ 0, Default;
    fn cuFileGetStatsLevel(level: *mut c_int) -> CUfileError_t = cuFileGetStatsLevel @ 0, Default;
    fn cuFileGetVersion(version: *mut c_int) -> CUfileError_t = cuFileGetVersion @ 0, Default;
    fn cuFileHandleDeregister(fh: CUfileHandle_t) -> () = cuFileHandleDeregister @ 0, Default;
    fn cuFileHandleRegister(fh: *mut CUfileHandle_t, descr: *mut CUfileDescr_t) -> CUfileError_t = cuFileHandleRegister @ 0, Default;
    fn cuFileRead(fh: CUfileHandle_t, bufPtr_base: *mut c_void, size: usize, file_offset: c_long, bufPtr_offset: c_long) -> isize = cuFileRead @ 0, Default;
    fn cuFileReadAsync(fh: CUfileHandle_t, bufPtr_base: *mut c_void, size_p: *mut usize, file_offset_p: *mut c_long, bufPtr_offset_p: *mut c_long, bytes_read_p: *mut isize, stream: CUstream) -> CUfileError_t = cuFileReadAsync @ 0, Default;
    fn cuFileReadv(fh: CUfileHandle_t, iov: *const CUfileIOVec_t, iovcnt: usize, file_offset: c_long, flags: c_uint) -> isize = cuFileReadv @ 0, Default;
    fn cuFileSetParameterBool(param: CUFileBoolConfigParameter_t, value: bool) -> CUfileError_t = cuFileSetParameterBool @ 0, Default;
    fn cuFileSetParameterGpuBounceBufferSlabArray(size_values: *const usize, count_values: *const usize, len: c_int) -> CUfileError_t = cuFileSetParameterGpuBounceBufferSlabArray @ 0, Default;
    fn cuFileSetParameterPosixPoolSlabArray(size_values: *const usize, count_values: *const usize, len: c_int) -> CUfileError_t = cuFileSetParameterPosixPoolSlabArray @ 0, Default;
    fn cuFileSetParameterSizeT(param: CUFileSizeTConfigParameter_t, value: usize) -> CUfileError_t = cuFileSetParameterSizeT @ 0, Default;
    fn cuFileSetParameterString(param: CUFileStringConfigParameter_t, desc_str: *const c_char) -> CUfileError_t = cuFileSetParameterString @ 0, Default;
    fn cuFileSetStatsLevel(level: c_int) -> CUfileError_t = cuFileSetStatsLevel @ 0, Default;
    fn cuFileStatsReset() -> CUfileError_t = cuFileStatsReset @ 0, Default;
    fn cuFileStatsStart() -> CUfileError_t = cuFileStatsStart @ 0, Default;
    fn cuFileStatsStop() -> CUfileError_t = cuFileStatsStop @ 0, Default;
    fn cuFileStreamDeregister(stream: CUstream) -> CUfileError_t = cuFileStreamDeregister @ 0, Default;
    fn cuFileStreamRegister(stream: CUstream, flags: c_uint) -> CUfileError_t = cuFileStreamRegister @ 0, Default;
    fn cuFileUseCount() -> c_long = cuFileUseCount @ 0, Default;
    fn cuFileWrite(fh: CUfileHandle_t, bufPtr_base: *const c_void, size: usize, file_offset: c_long, bufPtr_offset: c_long) -> isize = cuFileWrite @ 0, Default;
    fn cuFileWriteAsync(fh: CUfileHandle_t, bufPtr_base: *mut c_void, size_p: *mut usize, file_offset_p: *mut c_long, bufPtr_offset_p: *mut c_long, bytes_written_p: *mut isize, stream: CUstream) -> CUfileError_t = cuFileWriteAsync @ 0, Default;
    fn cuFileWritev(fh: CUfileHandle_t, iov: *const CUfileIOVec_t, iovcnt: usize, file_offset: c_long, flags: c_uint) -> isize = cuFileWritev @ 0, Default;
} } }
