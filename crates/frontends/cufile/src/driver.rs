//! Opening and closing, the version and the properties. There is no driver, so only a count is kept.

use std::ffi::{c_int, c_long};

use gpushim_sys::cufile::*;

use crate::registry::registry;
use crate::{batch, buffers, files, lock, required, status};

/// The version of `cufile.h` whose functions are all here.
const API_VERSION: c_int = 1200;

/// As in NVIDIA's library, registering something opens the driver if nobody has.
pub fn open_implicitly() {
    let mut uses = lock(&registry().uses);
    *uses = (*uses).max(1);
}

#[unsafe(no_mangle)]
extern "C" fn cuFileDriverOpen() -> CUfileError_t {
    *lock(&registry().uses) += 1;
    status(|| Ok(()))
}

/// The last close releases every handle and buffer.
#[unsafe(no_mangle)]
extern "C" fn cuFileDriverClose_v2() -> CUfileError_t {
    status(|| {
        let mut uses = lock(&registry().uses);
        if *uses == 0 {
            return Err(CU_FILE_DRIVER_NOT_INITIALIZED);
        }
        *uses -= 1;
        if *uses == 0 {
            files::release_all();
            buffers::release_all();
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuFileDriverClose() -> CUfileError_t {
    cuFileDriverClose_v2()
}

#[unsafe(no_mangle)]
extern "C" fn cuFileUseCount() -> c_long {
    *lock(&registry().uses)
}

#[unsafe(no_mangle)]
extern "C" fn cuFileGetVersion(version: Option<&mut c_int>) -> CUfileError_t {
    status(|| required(version).map(|version| *version = API_VERSION))
}

/// Claims no kernel module and no file system with direct transfers.
#[unsafe(no_mangle)]
extern "C" fn cuFileDriverGetProperties(properties: Option<&mut CUfileDrvProps_t>) -> CUfileError_t {
    let ours = CUfileDrvProps_t {
        nvfs: NvfsProperties { dcontrolflags: 1 << CU_FILE_ALLOW_COMPAT_MODE, ..Default::default() },
        fflags: 1 << CU_FILE_BATCH_IO_SUPPORTED
            | 1 << CU_FILE_STREAMS_SUPPORTED
            | 1 << CU_FILE_PARALLEL_IO_SUPPORTED,
        max_batch_io_size: batch::LARGEST,
        ..Default::default()
    };
    status(|| required(properties).map(|properties| *properties = ours))
}
