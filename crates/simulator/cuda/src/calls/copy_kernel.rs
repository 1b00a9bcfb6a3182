//! The one kernel whose work is modelled: that with which libgpushim copies in the order of a stream.
//!
//! It is known by the first line of its code, which is never run.

use std::ffi::{CStr, c_void};
use std::sync::LazyLock;

use gpushim_sys::cuda::*;

use crate::handle::{self, Handle};
use crate::memory::Use;
use crate::outcome::{Outcome, required};
use crate::work::{Layout, Operand, Shape, Work};

const FIRST_LINE: &CStr = c"// libgpushim's copy kernel\n";

/// Stands for both the module and the function.
static HANDLE: LazyLock<Handle> = LazyLock::new(handle::new);

/// # Safety
/// `image` is null, or the start of a module's code.
pub(super) unsafe fn is_image(image: *const c_void) -> bool {
    // SAFETY: the comparison ends at the first byte that differs.
    !image.is_null()
        && unsafe { libc::strncmp(image.cast(), FIRST_LINE.as_ptr(), FIRST_LINE.count_bytes()) } == 0
}

pub(super) fn handle<T>() -> *mut T {
    handle::to_c(*HANDLE)
}

/// # Safety
/// `arguments` is null, or lists the kernel's one argument.
pub(super) unsafe fn work(arguments: *mut *mut c_void) -> Outcome<Work> {
    // SAFETY: the caller's promise.
    let address = unsafe { *required(required(arguments.as_ref())?.cast::<CUdeviceptr>().as_ref())? };
    Operand::known(Layout::at(address), Shape::row(size_of::<u64>()), Use::Read)?;
    Ok(Work::ListedCopies { list: address })
}
