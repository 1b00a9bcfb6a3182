//! Functions that the host has brought into the process.

use std::ffi::{CStr, c_void};
use std::ptr::NonNull;

use super::{OUR_MARK, Spec, linker};

/// The exported `function` of the very object that holds the address `code`.
pub(crate) fn function_beside(code: usize, function: &CStr) -> Option<NonNull<c_void>> {
    let (base, libraries) = (base_of(code as *const c_void)?, linker::loaded_objects());
    let objects = libraries.iter().map(|path| Some(path.as_path())).chain([None]);
    objects
        .filter_map(|object| linker::symbol_in(object, function))
        .find(|found| base_of(found.as_ptr()) == Some(base))
}

/// `symbol` in each loaded copy of a vendor library, whatever a search would make of that copy.
pub(crate) fn loaded_symbols(spec: &Spec, symbol: &CStr) -> Vec<NonNull<c_void>> {
    let copies = linker::loaded_copies(spec).into_iter().map(|copy| copy.path);
    let genuine = copies.filter(|path| linker::symbol_in(Some(path), OUR_MARK).is_none());
    genuine.filter_map(|path| linker::symbol_in(Some(&path), symbol)).collect()
}

pub(super) fn base_of(address: *const c_void) -> Option<*mut c_void> {
    let mut info = std::mem::MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: dladdr only compares the address, and fills the record when it succeeds.
    unsafe { (libc::dladdr(address, info.as_mut_ptr()) != 0).then(|| info.assume_init().dli_fbase) }
}
