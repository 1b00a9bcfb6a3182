//! Functions that the host has brought into the process.

use std::ffi::{CStr, c_void};
use std::fs::File;
use std::path::Path;
use std::ptr::NonNull;

use elf::ElfStream;
use elf::endian::AnyEndian;

use super::{OUR_MARK, Spec, linker};

/// The exported `function` of each loaded object that also uses one of our symbols. It
/// imports that symbol if it was linked to us, and exports it if we are preloaded.
///
/// A plain `dlsym` would miss a host that was loaded privately, as by Python, and could find an
/// unrelated copy, such as the NCCL that PyTorch brings.
pub fn host_functions(function: &CStr, ours: &[&str]) -> Vec<NonNull<c_void>> {
    let libraries = linker::loaded_objects();
    let objects = libraries.iter().map(|path| Some(path.as_path())).chain([None]);
    let found = objects.filter_map(|object| {
        let address = linker::symbol_in(object, function)?;
        // A library with libgpushim.a inside imports nothing of ours.
        let contains_us = base_of(address.as_ptr()) == base_of(host_functions as *const c_void);
        let file = object.unwrap_or(Path::new("/proc/self/exe"));
        (contains_us || defines_and_uses(file, function, ours).unwrap_or(true)).then_some(address)
    });
    found.collect()
}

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

fn base_of(address: *const c_void) -> Option<*mut c_void> {
    let mut info = std::mem::MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: dladdr only compares the address, and fills the record when it succeeds.
    unsafe { (libc::dladdr(address, info.as_mut_ptr()) != 0).then(|| info.assume_init().dli_fbase) }
}

/// `None` if the file can no longer be read.
fn defines_and_uses(file: &Path, function: &CStr, ours: &[&str]) -> Option<bool> {
    let mut image = ElfStream::<AnyEndian, _>::open_stream(File::open(file).ok()?).ok()?;
    let (symbols, names) = image.dynamic_symbol_table().ok()??;
    let named = |wanted: &[u8]| {
        symbols.iter().find(|symbol| names.get_raw(symbol.st_name as usize).is_ok_and(|name| name == wanted))
    };
    let defines = named(function.to_bytes()).is_some_and(|symbol| !symbol.is_undefined());
    Some(defines && ours.iter().any(|name| named(name.as_bytes()).is_some()))
}
