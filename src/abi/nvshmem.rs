//! NVSHMEM's driver loader, in place of `host/init/cudawrap.cpp`.

use std::ffi::{c_int, c_void};

use log::Level;

use super::boundary::guard;
use gpushim_core::error::bail;
use gpushim_core::upstream::nvshmem;

const NVSHMEMI_SYSTEM_ERROR: c_int = 2;

/// `int nvshmemi_cuda_library_init(nvshmemi_cuda_fn_table *)`: fills the table, or leaves it untouched.
#[unsafe(export_name = "_Z26nvshmemi_cuda_library_initP22nvshmemi_cuda_fn_table")]
pub unsafe extern "C" fn nvshmemi_cuda_library_init(table: *mut *mut c_void) -> c_int {
    let outcome = guard("nvshmemi_cuda_library_init", Level::Error, || {
        if table.is_null() {
            bail!(InvalidArgument, "`table` is NULL");
        }
        let contents = nvshmem::table_contents()?;
        // SAFETY: the host's table has the size that its version, or the user, says.
        unsafe { table.copy_from_nonoverlapping(contents.as_ptr(), contents.len()) };
        Ok(())
    });
    outcome.map_or(NVSHMEMI_SYSTEM_ERROR, |()| 0)
}
