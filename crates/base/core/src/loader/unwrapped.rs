//! The C library's own `dlopen` and `dlsym`, which profilers and GPU sharers wrap.

use std::error::Error as _;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::{self, NonNull};

use libloading::os::unix::Library;

/// Wrappers have no symbol version, so asking for one finds the C library's own function.
pub(super) fn original(function: &CStr) -> Option<NonNull<c_void>> {
    const FIRST_VERSION: &CStr = if cfg!(target_arch = "x86_64") { c"GLIBC_2.2.5" } else { c"GLIBC_2.17" };
    // SAFETY: both are C strings.
    NonNull::new(unsafe { libc::dlvsym(libc::RTLD_DEFAULT, function.as_ptr(), FIRST_VERSION.as_ptr()) })
}

/// `dlopen`, or the dynamic linker's complaint. `None` names the program.
///
/// Nsight Compute answers any `dlopen` of the driver with a library of its own. That one calls the driver layer,
/// which must not take it for the driver, so wrappers are passed where the layer is present.
///
/// # Safety
/// The constructors of whatever is loaded are fit to run.
pub(super) unsafe fn open(path: Option<&Path>, flags: c_int) -> Result<Library, String> {
    type Dlopen = unsafe extern "C" fn(*const c_char, c_int) -> *mut c_void;
    let Some(dlopen) = super::drop_in::is_present().then(|| original(c"dlopen")).flatten() else {
        // SAFETY: the caller's promise.
        let opened = unsafe { Library::open(path, flags) };
        return opened.map_err(|error| error.source().map_or_else(|| error.to_string(), ToString::to_string));
    };
    let path = path
        .map(|path| CString::new(path.as_os_str().as_bytes()))
        .transpose()
        .map_err(|error| error.to_string())?;
    // SAFETY: that symbol has this signature, a complaint is a C string, and the caller vouches for the rest.
    unsafe {
        let dlopen = std::mem::transmute::<NonNull<c_void>, Dlopen>(dlopen);
        match NonNull::new(dlopen(path.as_deref().map_or(ptr::null(), CStr::as_ptr), flags)) {
            Some(handle) => Ok(Library::from_raw(handle.as_ptr())),
            None => Err(NonNull::new(libc::dlerror())
                .map_or(c"", |text| CStr::from_ptr(text.as_ptr()))
                .to_string_lossy()
                .into()),
        }
    }
}
