//! The driver layer's drop-in `libcuda.so.1`, and what the search does differently in a process that has it.
//!
//! The search then makes the choice that the dynamic linker would have made for the program.

use std::ffi::{CStr, c_void};
use std::path::{Path, PathBuf};
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};

use once_cell::race::OnceBox;

use super::{Candidate, Exports, Spec, callers, linker};

const SONAME: &str = "libcuda.so.1";

/// An address inside the drop-in.
static ADDRESS: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
/// An address inside the object that has last looked a function up in it.
static ASKER: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());

/// Notes that the drop-in is the library that holds `address`. It is never unloaded.
pub fn announce(address: *mut c_void) {
    let _ = ADDRESS.compare_exchange(ptr::null_mut(), address, Ordering::Relaxed, Ordering::Relaxed);
}

pub(super) fn is_present() -> bool {
    !ADDRESS.load(Ordering::Relaxed).is_null()
}

pub(super) fn path() -> Option<PathBuf> {
    linker::library_at(ADDRESS.load(Ordering::Relaxed))
}

/// The drop-in's own functions.
pub fn exports() -> Option<Exports> {
    static EXPORTS: OnceBox<Exports> = OnceBox::new();
    let open = || path().and_then(|path| Exports::of(&path)).map(Box::new).ok_or(());
    EXPORTS.get_or_try_init(open).ok().copied()
}

/// Whether the program has made the drop-in's names global, as by linking it.
pub(crate) fn is_global() -> bool {
    // Wrappers have no reason to define this one.
    const NAME: &CStr = c"cuMipmappedArrayGetLevel";
    let own = exports().and_then(|exports| exports.get(NAME));
    own.is_some() && linker::own_symbol_in(None, NAME) == own
}

/// Notes that the code at `address` wants the driver.
pub(crate) fn note_asker(address: *mut c_void) {
    ASKER.store(address, Ordering::Relaxed);
}

/// What the library at `address` finds among its own dependencies.
pub(crate) fn symbol_near(address: *mut c_void, name: &CStr) -> Option<NonNull<c_void>> {
    linker::own_symbol_in(Some(&linker::library_at(address)?), name)
}

/// The libraries that got the drop-in when they linked or opened the driver. Their run paths still count.
pub(super) fn users(spec: &Spec, loaded: &[PathBuf]) -> Vec<PathBuf> {
    let start = exports().filter(|_| spec.soname == SONAME).and_then(|exports| exports.get(c"cuInit"));
    let (Some(start), Some(own)) = (start, path()) else { return Vec::new() };
    let links_it =
        |path: &&PathBuf| **path != own && linker::own_symbol_in(Some(path), c"cuInit") == Some(start);
    // A library is loaded after those that need it, so the last one is the likeliest to name the driver itself.
    let linked = loaded.iter().rev().filter(links_it).cloned();
    linked.chain(linker::library_at(ASKER.load(Ordering::Relaxed))).collect()
}

/// Whether a loaded `copy` only has a file name like the driver's. A proxy of that kind opens the driver by
/// its soname, and so would call the layer in turn.
pub(super) fn is_namesake(spec: &Spec, copy: &Candidate) -> bool {
    let is_another = |path: &Path| callers::has_soname(path, SONAME) == Some(false);
    is_present() && spec.soname == SONAME && is_another(&copy.path)
}
