//! The driver layer's preload. It loads the drop-in `libcuda.so.1` privately, and wraps `dlsym`.
//!
//! The drop-in itself must not be preloaded. Its functions would become global, and take the place of any
//! library's variables with the same names, in which loaders such as cuew keep the driver's addresses.

mod dlsym;

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

/// The drop-in's handle, once the constructor has run.
static DROP_IN: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = load_drop_in;

/// The first library with the driver's soname answers all later requests for that name, whatever the search path.
extern "C" fn load_drop_in() {
    type Dlopen = unsafe extern "C" fn(*const c_char, c_int) -> *mut c_void;
    // SAFETY: that symbol has this signature, the path is a C string, and errno is this thread's.
    unsafe {
        let errno = *libc::__errno_location();
        // A profiler's wrapper would answer a path like ours with its own library.
        let dlopen = std::mem::transmute::<*mut c_void, Dlopen>(original(c"dlopen"));
        let handle = dlopen(c"$ORIGIN/../driver/libcuda.so.1".as_ptr(), libc::RTLD_LAZY | libc::RTLD_LOCAL);
        DROP_IN.store(handle, Ordering::Relaxed);
        // After a failure the program goes on without the layer, and must not find our complaint.
        libc::dlerror();
        *libc::__errno_location() = errno;
    }
}

/// Wrappers have no symbol version, so asking for one finds the C library's own function.
fn original(function: &CStr) -> *mut c_void {
    const FIRST_VERSION: &CStr = if cfg!(target_arch = "x86_64") { c"GLIBC_2.2.5" } else { c"GLIBC_2.17" };
    // SAFETY: both are C strings.
    unsafe { libc::dlvsym(libc::RTLD_DEFAULT, function.as_ptr(), FIRST_VERSION.as_ptr()) }
}
