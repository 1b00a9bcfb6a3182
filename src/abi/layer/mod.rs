//! What the drop-in `libcuda.so.1` and its preload call. These exports are in no header, and may change in any release.

mod handlers;
mod replacements;

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{self, NonNull};

use gpushim_core::gpu::gdr::offer_window_to_all;
use gpushim_core::gpu::layer::{Options, forwarding, journal};
use gpushim_core::loader::{Exports, drop_in};
use gpushim_sys::cuda::{CUDA_ERROR_UNKNOWN, CUresult};

use self::handlers::{Errno, guarded};

/// The drop-in's constructor, which passes an address inside itself. It reads the settings before the program can change its environment.
#[unsafe(no_mangle)]
extern "C" fn gpushim_private_layer_load(address: *mut c_void) {
    drop_in::announce(address);
    let errno = Errno::now();
    if Options::get().mappable {
        offer_window_to_all();
    }
    errno.restore();
}

/// The drop-in's destructor. Other libraries free memory in theirs, and a handler that is registered now
/// runs after them all.
#[unsafe(no_mangle)]
extern "C" fn gpushim_private_layer_unload() {
    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    }
    extern "C" fn close_journal(_: c_int, _: *mut c_void) {
        guarded((), journal::close);
    }
    if Options::get().keeps_journal() {
        // SAFETY: the handler stays loaded, since this library is never unloaded.
        unsafe { on_exit(close_journal, ptr::null_mut()) };
    }
}

/// What the drop-in's export `symbol` is to call, or null if there is nothing. It may come before the constructor.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_private_layer_bind(address: *mut c_void, symbol: *const c_char) -> *mut c_void {
    drop_in::announce(address);
    // SAFETY: the symbol is a C string.
    guarded(None, || replacements::bind(unsafe { CStr::from_ptr(symbol) }))
        .map_or(ptr::null_mut(), NonNull::as_ptr)
}

/// The result of calling an export that has nothing to call.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_private_layer_absent(symbol: *const c_char) -> CUresult {
    // SAFETY: the symbol is a C string.
    guarded(CUDA_ERROR_UNKNOWN, || forwarding::absent(unsafe { CStr::from_ptr(symbol) }))
}

/// Tells of a call that has failed.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_private_layer_failed(symbol: *const c_char, code: CUresult) {
    if Options::get().keeps_journal() {
        // SAFETY: the symbol is a C string in the drop-in, which is never unloaded.
        guarded((), || journal::failure(unsafe { CStr::from_ptr(symbol) }, code));
    }
}

/// The handle in which `dlsym(handle, name)` is to look, for the program's code at `caller`.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_private_layer_redirect(
    handle: *mut c_void,
    name: *const c_char,
    caller: *mut c_void,
) -> *mut c_void {
    // SAFETY: they are the program's arguments to `dlsym`.
    let (searched, name) = unsafe { (Exports::from_raw(handle), CStr::from_ptr(name)) };
    guarded(searched, || forwarding::redirect(searched, name, caller, || replacements::is_wanted(name)))
        .as_raw()
}
