//! What the drop-ins, the command and libgpushim agree on. It may change in any release.

use core::ffi::{CStr, c_char, c_void};
use core::sync::atomic::AtomicPtr;

/// The one name of ours that a drop-in exports. It is a C string: the path of the vendor's library behind the
/// drop-in, or empty if there is none.
pub const MARK: &CStr = c"gpushim_drop_in";

/// The room for that path.
pub const PATH_CAPACITY: usize = 1024;

/// What stands for the path in the template of the driver's drop-in.
pub const PLACEHOLDER: [u8; PATH_CAPACITY] = {
    let mut text = [b'@'; PATH_CAPACITY];
    (text[0], text[PATH_CAPACITY - 1]) = (b'/', 0);
    text
};

/// One function of a drop-in.
#[repr(C)]
pub struct Export {
    /// Where it jumps to. This comes first, for the code that jumps.
    pub target: AtomicPtr<c_void>,
    /// Its own address.
    pub entry: *const c_void,
    symbol: *const c_char,
}

// SAFETY: only the atomic ever changes, and the other pointers lead to constants.
unsafe impl Sync for Export {}

impl Export {
    pub const fn new(symbol: &'static CStr, entry: *const c_void, target: *const c_void) -> Self {
        Self { target: AtomicPtr::new(target.cast_mut()), entry, symbol: symbol.as_ptr() }
    }

    pub fn symbol(&self) -> &'static CStr {
        // SAFETY: it came from such a string, and no drop-in is ever unloaded.
        unsafe { CStr::from_ptr(self.symbol) }
    }
}

/// Wrappers of `dlsym` and `dlopen` have no symbol version, so asking for this one finds the C library's own.
pub const FIRST_GLIBC: &CStr = if cfg!(target_arch = "x86_64") { c"GLIBC_2.2.5" } else { c"GLIBC_2.17" };
