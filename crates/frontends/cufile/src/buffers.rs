//! Buffer registration. It makes nothing faster here, but programs rely on its bookkeeping.

use std::ffi::{c_int, c_void};

use gpushim_sys::cufile::*;

use crate::registry::registry;
use crate::{Outcome, driver, lock, status, valid};

/// A transfer from a registered base must stay inside what was registered.
pub fn check_range(base: usize, offset: usize, size: usize) -> Outcome {
    match lock(&registry().buffers).get(&base) {
        Some(&length) if offset.checked_add(size).is_none_or(|end| end > length) => {
            Err(CU_FILE_INVALID_MAPPING_RANGE)
        }
        _ => Ok(()),
    }
}

pub fn release_all() {
    lock(&registry().buffers).clear();
}

#[unsafe(no_mangle)]
extern "C" fn cuFileBufRegister(base: *const c_void, length: usize, _flags: c_int) -> CUfileError_t {
    status(|| {
        valid(!base.is_null() && length > 0 && base.addr().checked_add(length).is_some())?;
        driver::open_implicitly();
        let mut buffers = lock(&registry().buffers);
        if buffers.contains_key(&base.addr()) {
            return Err(CU_FILE_MEMORY_ALREADY_REGISTERED);
        }
        buffers.insert(base.addr(), length);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuFileBufDeregister(base: *const c_void) -> CUfileError_t {
    status(|| lock(&registry().buffers).remove(&base.addr()).map(drop).ok_or(CU_FILE_MEMORY_NOT_REGISTERED))
}
