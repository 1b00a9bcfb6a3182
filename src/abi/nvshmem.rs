//! NVSHMEM's driver loader, in place of `host/init/cudawrap.cpp`.

use std::ffi::{c_char, c_int, c_void};

use log::Level;

use super::arguments::text;
use super::boundary::guard;
use gpushim_core::upstream::nvshmem;
use gpushim_core::{Result, bail};

const NVSHMEMI_SYSTEM_ERROR: c_int = 2;

/// # Safety
/// `table` is null, or has room for the contents.
unsafe fn fill(table: *mut *mut c_void, contents: impl FnOnce() -> Result<Vec<*mut c_void>>) -> c_int {
    let outcome = guard("nvshmemi_cuda_library_init", Level::Error, || {
        if table.is_null() {
            bail!(InvalidArgument, "`table` is NULL");
        }
        let contents = contents()?;
        // SAFETY: the caller's promise.
        unsafe { table.copy_from_nonoverlapping(contents.as_ptr(), contents.len()) };
        Ok(())
    });
    outcome.map_or(NVSHMEMI_SYSTEM_ERROR, |()| 0)
}

/// `int nvshmemi_cuda_library_init(nvshmemi_cuda_fn_table *)`: fills the table, or leaves it untouched.
///
/// cbindgen:ignore
#[unsafe(export_name = "_Z26nvshmemi_cuda_library_initP22nvshmemi_cuda_fn_table")]
pub unsafe extern "C" fn nvshmemi_cuda_library_init(table: *mut *mut c_void) -> c_int {
    // SAFETY: the host's table has the size that its version, or the user, says.
    unsafe { fill(table, nvshmem::table_contents) }
}

/// Starts the driver, and stores in each of the `count` slots of `table` the function that `names` has at that
/// index. An optional function that the driver lacks is NULL. The caller keeps both arrays.
/// Returns 0, or 2 with the table untouched. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_nvshmem_fill(
    table: *mut *mut c_void,
    names: *const *const c_char,
    count: usize,
) -> c_int {
    let contents = || {
        if names.is_null() {
            bail!(InvalidArgument, "`names` is NULL");
        }
        // SAFETY: the caller's array has `count` entries, each null or a C string.
        nvshmem::contents_by_name((0..count).map(|slot| unsafe { text(*names.add(slot), "names[i]") }))
    };
    // SAFETY: the caller's table has `count` slots.
    unsafe { fill(table, contents) }
}
