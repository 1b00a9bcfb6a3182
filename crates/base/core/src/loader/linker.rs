//! What the dynamic linker knows about this process.

use std::ffi::{CStr, OsStr, c_char, c_int, c_uint, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;

use gpushim_sys::drop_in::FIRST_GLIBC;
use libloading::os::unix::{Library, RTLD_LAZY};

use super::{Candidate, Image, Origin, Spec};
use crate::os::NoFork;

/// The paths of the shared objects in the process.
pub(super) fn loaded_objects() -> Vec<PathBuf> {
    let paths = Image::all().into_iter().map(|image| image.path);
    paths.filter(|path| path.as_os_str().as_bytes().contains(&b'/')).collect()
}

/// The copies of the library that are in the process, starting with the one that has its soname.
pub(super) fn loaded_copies(spec: &Spec) -> Vec<Candidate> {
    // Nsight Compute would answer a `dlopen` of the soname with a library of its own.
    let (all, name) = (Image::all(), |image: &Image| Some(spec.is_named(image.path.file_name()?.to_str()?)));
    let by_soname = all.iter().find(|image| image.soname == spec.soname);
    let copies = by_soname.into_iter().chain(all.iter().filter(|image| name(image) == Some(true)));
    copies.map(|image| Candidate { path: image.path.clone(), origin: Origin::AlreadyLoaded }).collect()
}

/// The folders that a `dlopen` from inside `object` tries before the linker's cache, which include its run path,
/// and those after it. `None` names the program.
pub(super) fn folders_of(object: Option<&Path>) -> (Vec<PathBuf>, Vec<PathBuf>) {
    // SAFETY: the handle is open.
    let folders = Loaded::find(object).map(|object| unsafe { search_path(object.handle) });
    split_off_built_in(folders.unwrap_or_default())
}

/// The first of those lists, for the object that holds `address`. It runs no constructor.
pub(super) fn folders_at(address: usize) -> Vec<PathBuf> {
    const RTLD_DL_LINKMAP: c_int = 2;
    let (mut info, mut map) = (MaybeUninit::uninit(), std::ptr::null_mut());
    // SAFETY: the call only compares the address, and writes the two results. glibc's handles are its link maps.
    let folders = unsafe {
        libc::dladdr1(address as *const _, info.as_mut_ptr(), &mut map, RTLD_DL_LINKMAP);
        if map.is_null() { Vec::new() } else { search_path(map) }
    };
    split_off_built_in(folders).0
}

fn split_off_built_in(mut folders: Vec<PathBuf>) -> (Vec<PathBuf>, Vec<PathBuf>) {
    // glibc does not mark its built-in folders, but they come last and have these forms.
    let is_built_in = |folder: &PathBuf| {
        let name = folder.to_string_lossy();
        let name = name.trim_start_matches("/usr");
        ["/lib", "/lib64"].contains(&name) || name.starts_with("/lib/") && name.ends_with("-linux-gnu")
    };
    let first_built_in = folders.iter().rposition(|folder| !is_built_in(folder)).map_or(0, |last| last + 1);
    let system = folders.split_off(first_built_in);
    (folders, system)
}

/// The definition of `name` that `object` would use; `None` names the program.
pub(super) fn symbol_in(object: Option<&Path>, name: &CStr) -> Option<NonNull<c_void>> {
    let object = Loaded::find(object)?;
    // SAFETY: the handle is open, and the name is a C string.
    NonNull::new(unsafe { libc::dlsym(object.handle, name.as_ptr()) })
}

/// The same, whatever a wrapper of `dlsym` would answer.
pub(super) fn own_symbol_in(object: Option<&Path>, name: &CStr) -> Option<NonNull<c_void>> {
    let object = Loaded::find(object)?;
    // SAFETY: the handle is open.
    unsafe { unwrapped_symbol(object.handle, name) }
}

/// What the C library's own `dlsym` finds, which profilers and GPU sharers wrap.
///
/// # Safety
/// The handle is fit for `dlsym`.
pub(super) unsafe fn unwrapped_symbol(handle: *mut c_void, name: &CStr) -> Option<NonNull<c_void>> {
    type Dlsym = unsafe extern "C" fn(*mut c_void, *const c_char) -> *mut c_void;
    // SAFETY: that symbol has this signature, and the names are C strings.
    unsafe {
        let dlsym = libc::dlvsym(libc::RTLD_DEFAULT, c"dlsym".as_ptr(), FIRST_GLIBC.as_ptr());
        let address = std::mem::transmute::<*mut c_void, Option<Dlsym>>(dlsym)?(handle, name.as_ptr());
        // The program must not find our failure there later.
        libc::dlerror();
        NonNull::new(address)
    }
}

/// Makes the names of a loaded library global, as if the program had been linked to it.
pub(super) fn make_global(library: &Path) -> Option<()> {
    let _no_fork = NoFork::begin().ok()?;
    // SAFETY: with RTLD_NOLOAD nothing is loaded.
    unsafe { Library::open(Some(library), RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_GLOBAL) }
        .ok()
        .map(std::mem::forget)
}

/// A reference to an object that was in the process already.
struct Loaded {
    handle: *mut c_void,
    _no_fork: NoFork,
}

/// glibc's `Dl_serinfo` header and `Dl_serpath`, which have one size and lie in one array.
#[repr(C)]
#[derive(Clone, Copy, Default)]
struct SearchRecord {
    size_or_name: usize,
    count_or_flags: c_uint,
}

impl Loaded {
    /// `None` names the program.
    fn find(name: Option<&Path>) -> Option<Self> {
        let _no_fork = NoFork::begin().ok()?;
        // SAFETY: with RTLD_NOLOAD nothing is loaded, so no code runs.
        let library = unsafe { Library::open(name, RTLD_LAZY | libc::RTLD_NOLOAD) };
        Some(Self { handle: library.ok()?.into_raw(), _no_fork })
    }
}

/// # Safety
/// The handle is open.
unsafe fn search_path(handle: *mut c_void) -> Vec<PathBuf> {
    let mut header = SearchRecord::default();
    // SAFETY: the request writes the header alone.
    if unsafe { libc::dlinfo(handle, libc::RTLD_DI_SERINFOSIZE, (&raw mut header).cast()) } != 0 {
        return Vec::new();
    }
    let mut records = vec![header; header.size_or_name.div_ceil(size_of::<SearchRecord>()) + 1];
    // SAFETY: the buffer starts with the header, and is as large as the header asks.
    if unsafe { libc::dlinfo(handle, libc::RTLD_DI_SERINFO, records.as_mut_ptr().cast()) } != 0 {
        return Vec::new();
    }
    let entries = records.iter().skip(1).take(header.count_or_flags as usize);
    // SAFETY: each name points to a C string further on in `records`.
    let names = entries.map(|entry| unsafe { CStr::from_ptr(entry.size_or_name as *const c_char) });
    names.map(|name| OsStr::from_bytes(name.to_bytes()).into()).collect()
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // SAFETY: this gives back the reference that `find` took.
        unsafe { libc::dlclose(self.handle) };
    }
}
