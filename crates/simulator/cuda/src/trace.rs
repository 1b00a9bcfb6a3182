//! Tells a test, or standard error, what happens to each piece of work.

use std::ffi::{CString, c_char};
use std::fmt;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use gpushim_sim_control::complain;

use crate::process::machine;

pub type Listener = Option<unsafe extern "C" fn(line: *const c_char)>;

static LISTENER: AtomicPtr<()> = AtomicPtr::new(ptr::null_mut());

/// # Safety
/// Until it is replaced, the listener can be called with a C string from any thread.
pub unsafe fn set_listener(listener: Listener) {
    LISTENER.store(listener.map_or(ptr::null_mut(), |function| function as *mut ()), Ordering::Release);
}

pub fn emit(line: fmt::Arguments) {
    if machine().is_ok_and(|machine| machine.trace) {
        complain(&line.to_string());
    }
    // SAFETY: the pointer is null or came from `set_listener`, whose caller vouches for the call.
    unsafe {
        if let Some(listener) = std::mem::transmute::<*mut (), Listener>(LISTENER.load(Ordering::Acquire)) {
            listener(CString::new(line.to_string()).unwrap_or_default().as_ptr());
        }
    }
}
