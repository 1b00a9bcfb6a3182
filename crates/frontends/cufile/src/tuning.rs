//! The calls that tune or measure parts of NVIDIA's library which do not exist here.
//!
//! None looks at its arguments, which the C calling convention allows.

use gpushim_sys::cufile::*;

use crate::status;

macro_rules! answer {
    ($($outcome:expr => $($name:ident)*;)*) => {$($(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> CUfileError_t {
            status(|| $outcome)
        }
    )*)*};
}

answer! {
    // Hints. They cannot change any result, and refusing them would stop programs at start-up.
    Ok(()) =>
        cuFileDriverSetPollMode cuFileDriverSetMaxDirectIOSize cuFileDriverSetMaxCacheSize
        cuFileDriverSetMaxPinnedMemSize cuFileDriverSetP2PFlags cuFileSetParameterSizeT cuFileSetParameterBool
        cuFileSetParameterString cuFileSetParameterPosixPoolSlabArray cuFileSetParameterGpuBounceBufferSlabArray;
    // Any value that these gave would be made up.
    Err(CU_FILE_PLATFORM_NOT_SUPPORTED) =>
        cuFileDriverGetP2PFlags cuFileGetParameterSizeT cuFileGetParameterBool cuFileGetParameterString
        cuFileGetParameterMinMaxValue cuFileGetParameterPosixPoolSlabArray cuFileGetParameterGpuBounceBufferSlabArray
        cuFileGetBARSizeInKB cuFileExportPCIeTopology cuFileSetStatsLevel cuFileGetStatsLevel cuFileStatsStart
        cuFileStatsStop cuFileStatsReset cuFileGetStatsL1 cuFileGetStatsL2 cuFileGetStatsL3;
}
