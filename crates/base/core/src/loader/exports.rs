//! Symbols as the dynamic linker has them, whatever a preloaded wrapper of `dlsym` would answer.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;
use std::ptr::NonNull;

use super::unwrapped;
use crate::sync::NoFork;

/// What `dlsym` finds through one handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exports(*mut c_void);

// SAFETY: the dynamic linker takes a handle from any thread.
unsafe impl Send for Exports {}
// SAFETY: as above.
unsafe impl Sync for Exports {}

impl Exports {
    /// Those that any object can see.
    pub(crate) const GLOBAL: Self = Self(libc::RTLD_DEFAULT);

    /// # Safety
    /// The handle is fit for `dlsym` while the value is used.
    pub unsafe fn from_raw(handle: *mut c_void) -> Self {
        Self(handle)
    }

    /// Those of a library that is loaded already, and now stays so.
    pub(crate) fn of(library: &Path) -> Option<Self> {
        Self::open(library, libc::RTLD_LOCAL)
    }

    /// The same, and they become global, as if the program had been linked to it.
    pub(crate) fn make_global(library: &Path) -> Option<Self> {
        Self::open(library, libc::RTLD_GLOBAL)
    }

    fn open(library: &Path, scope: c_int) -> Option<Self> {
        let _no_fork = NoFork::begin().ok()?;
        let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | scope;
        // SAFETY: with RTLD_NOLOAD nothing is loaded, so no code runs.
        Some(Self(unsafe { unwrapped::open(Some(library), flags) }.ok()?.into_raw()))
    }

    /// The handle.
    pub fn as_raw(self) -> *mut c_void {
        self.0
    }

    /// The address of the symbol `name`.
    pub fn get(self, name: &CStr) -> Option<NonNull<c_void>> {
        type Dlsym = unsafe extern "C" fn(*mut c_void, *const c_char) -> *mut c_void;
        // SAFETY: that symbol has this signature, the handle is fit for it, and the name is a C string.
        unsafe {
            let dlsym = std::mem::transmute::<NonNull<c_void>, Dlsym>(unwrapped::original(c"dlsym")?);
            let address = dlsym(self.0, name.as_ptr());
            // The host must not find our failure there later.
            libc::dlerror();
            NonNull::new(address)
        }
    }
}
