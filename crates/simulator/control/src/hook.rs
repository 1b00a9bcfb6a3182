//! Lets a test program see each call, hold it up, or fail it.
//!
//! The program exports `int gpushim_sim_hook(const char *function)`, which returns 0 or the code to fail with.

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

type Hook = unsafe extern "C" fn(*const c_char) -> c_int;

/// Takes no lock, since the program may fork at any moment.
#[inline]
fn find() -> Option<Hook> {
    const UNKNOWN: *mut c_void = ptr::dangling_mut();
    static ADDRESS: AtomicPtr<c_void> = AtomicPtr::new(UNKNOWN);
    let mut address = ADDRESS.load(Ordering::Relaxed);
    if address == UNKNOWN {
        // SAFETY: the name is a C string. `dlerror` clears the complaint about a program with no hook.
        unsafe {
            address = libc::dlsym(libc::RTLD_DEFAULT, c"gpushim_sim_hook".as_ptr());
            libc::dlerror();
        }
        ADDRESS.store(address, Ordering::Relaxed);
    }
    // SAFETY: the address is null, or that of a function which the program declares with this type.
    unsafe { std::mem::transmute::<*mut c_void, Option<Hook>>(address) }
}

#[inline]
pub(crate) fn exists() -> bool {
    find().is_some()
}

/// The code with which the program wants this call to fail, if any.
pub(crate) fn ask(function: &str) -> Option<i32> {
    let (hook, function) = (find()?, CString::new(function).ok()?);
    // SAFETY: the hook gets a C string that outlives the call.
    Some(unsafe { hook(function.as_ptr()) }).filter(|&code| code != 0)
}
