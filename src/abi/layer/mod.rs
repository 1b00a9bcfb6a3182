//! What the drop-in `libcuda.so.1` calls. These exports are in no header, and may change in any release.
//!
//! An export of the drop-in leads to the function's replacement if it has one, then to its watcher if it needs one, and
//! then to the real driver.

mod arguments;
mod handlers;
mod replacements;
mod watchers;

use std::ffi::{c_int, c_void};
use std::sync::atomic::Ordering::{Acquire, Release};

use gpushim_core::layer::{Options, driver, expect_every_free, journal};
use gpushim_core::upstream::cufile::takeover;
use gpushim_sys::drop_in::{Export, PATH_CAPACITY};

use self::handlers::guarded;

/// Called as the drop-in is loaded, with its exports and the path of the driver that they lead to.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_private_serve_driver(
    exports: *const Export,
    count: usize,
    path: *mut [u8; PATH_CAPACITY],
) {
    // SAFETY: the drop-in is never unloaded, and lends the path to this call.
    let (exports, path) = unsafe { (std::slice::from_raw_parts(exports, count), &mut *path) };
    // Logging is not started here, since the program may yet set GPUSHIM_LOG.
    let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        // The settings are read before the program can change its environment.
        Options::get();
        let Some((file, present)) = driver::take_up(exports, path) else { return };
        for export in present {
            let watched = watchers::in_front_of(export.symbol(), export.target.load(Acquire));
            export.target.store(replacements::in_front_of(export.symbol(), watched), Release);
        }
        expect_every_free();
        takeover::take_over(&file);
    }));
}

/// Other libraries free memory in their destructors, and a handler that is registered now runs after them all.
extern "C" fn close_journal_last() {
    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    }
    extern "C" fn close_journal(_: c_int, _: *mut c_void) {
        guarded((), journal::close);
    }
    if Options::existing().is_some_and(Options::keeps_journal) {
        // SAFETY: the handler stays loaded, since a library that has served a drop-in is never unloaded.
        unsafe { on_exit(close_journal, std::ptr::null_mut()) };
    }
}

#[used]
#[unsafe(link_section = ".fini_array")]
static DESTRUCTOR: extern "C" fn() = close_journal_last;
