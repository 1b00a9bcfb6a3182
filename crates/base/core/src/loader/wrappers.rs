//! Definitions of a vendor's functions that the program has brought into the process itself.

use std::ffi::{CStr, c_int, c_void};
use std::path::Path;
use std::ptr::NonNull;

use gpushim_sys::drop_in::MARK;

use super::{Library, OUR_MARK, Spec, linker};

/// `symbol` in each loaded copy of a vendor library, whatever a search would make of that copy.
pub(crate) fn loaded_symbols(spec: &Spec, symbol: &CStr) -> Vec<NonNull<c_void>> {
    let copies = linker::loaded_copies(spec).into_iter().map(|copy| copy.path);
    let genuine = copies
        .filter(|path| [OUR_MARK, MARK].iter().all(|mark| linker::symbol_in(Some(path), mark).is_none()));
    genuine.filter_map(|path| linker::symbol_in(Some(&path), symbol)).collect()
}

/// The process's own definition of a vendor's `function`, if a library such as a profiler has put one in front
/// of `library`. Other copies of the library, and our drop-in for it, are no wrappers.
pub(crate) fn wrapper_of(spec: &Spec, library: &Library, function: &CStr) -> Option<NonNull<c_void>> {
    let first = linker::own_symbol_in(None, function).filter(|&found| !is_variable(found))?;
    let is_in = |path: &Path| linker::own_symbol_in(Some(path), function) == Some(first);
    if is_in(library.path()) || linker::loaded_copies(spec).iter().any(|copy| is_in(&copy.path)) {
        return None;
    }
    // A wrapper looks for the real function with `RTLD_NEXT`, which sees only global libraries.
    match library.object().library_behind() {
        // Under the driver layer, which names are global is the program's business.
        Some(_) => linker::own_symbol_in(None, MARK).map(|_| first),
        None => linker::make_global(library.path()).map(|()| first),
    }
}

/// Loaders such as cuew keep each function's address in a variable of the function's own name.
fn is_variable(address: NonNull<c_void>) -> bool {
    const RTLD_DL_SYMENT: c_int = 1;
    let (mut info, mut symbol) = (std::mem::MaybeUninit::uninit(), std::ptr::null_mut());
    // SAFETY: dladdr1 only compares the address, and gives null or an entry of a loaded symbol table.
    unsafe {
        libc::dladdr1(address.as_ptr(), info.as_mut_ptr(), &mut symbol, RTLD_DL_SYMENT);
        symbol
            .cast::<libc::Elf64_Sym>()
            .as_ref()
            .is_some_and(|symbol| symbol.st_info & 0xf == elf::abi::STT_OBJECT)
    }
}
