//! What the drop-ins share. Each has a vendor's soname and exports, and each export is only a jump.
//!
//! A drop-in opens libgpushim privately. As a dependency, it would bring its own names into the program's scope, where
//! they would take the place of other libraries' variables.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Release;

pub use gpushim_sys::c_name;
pub use gpushim_sys::drop_in::Export;
use gpushim_sys::drop_in::FIRST_GLIBC;

/// Defines the exports, and their table `EXPORTS`.
///
/// Each jumps at first to a function that calls `$bind`, which may point it elsewhere. One that it leaves gives `$failure`.
#[macro_export]
macro_rules! exports {
    ($bind:ident; $(fn $symbol:ident($($parameter:ident: $type:ty),*) -> $result:ty = $failure:expr;)*) => {
        #[allow(non_camel_case_types)]
        enum Index { $($symbol),* }

        static EXPORTS: [$crate::Export; [$(Index::$symbol),*].len()] = [$(
            $crate::Export::new($crate::c_name!($symbol), $symbol as *const _, unbound::$symbol as *const _)
        ),*];

        $(
            #[unsafe(no_mangle)]
            #[unsafe(naked)]
            #[allow(non_snake_case)]
            unsafe extern "C" fn $symbol() {
                $crate::jump!(EXPORTS, Index::$symbol as usize * size_of::<$crate::Export>())
            }
        )*

        #[allow(non_snake_case, clippy::too_many_arguments, clippy::unused_unit)]
        mod unbound {
            use super::*;
            $(
                pub(super) unsafe extern "C-unwind" fn $symbol($($parameter: $type),*) -> $result {
                    type Function = unsafe extern "C-unwind" fn($($type),*) -> $result;
                    $bind();
                    let target = EXPORTS[Index::$symbol as usize].target.load(std::sync::atomic::Ordering::Acquire);
                    if $crate::is_in_this_drop_in(target) {
                        return $failure;
                    }
                    // SAFETY: the target has this symbol's signature, and the caller's promises hold for it.
                    unsafe { std::mem::transmute::<*mut std::ffi::c_void, Function>(target)($($parameter),*) }
                }
            )*
        }
    };
}

/// Jumps to the address that is `$offset` bytes into `$table`.
///
/// UCX writes a jump of its own over the first bytes of a function, and can move only a few kinds of instruction out of the
/// way. So the first ones are of such a kind, do nothing, and leave room for its longest jump.
#[macro_export]
macro_rules! jump {
    ($table:ident, $offset:expr) => {
        cfg_select! {
            target_arch = "x86_64" => std::arch::naked_asm!(
                ".cfi_startproc", ".rept 3", "mov eax, 0", ".endr",
                "jmp qword ptr [rip + {} + {}]", ".cfi_endproc", sym $table, const $offset
            ),
            target_arch = "aarch64" => std::arch::naked_asm!(
                ".cfi_startproc", ".rept 6", "nop", ".endr",
                "adrp x16, {0} + {1}", "ldr x16, [x16, :lo12:{0} + {1}]", "br x16", ".cfi_endproc", sym $table, const $offset
            ),
        }
    };
}

/// Runs a function when the drop-in is loaded.
#[macro_export]
macro_rules! on_load {
    ($function:ident) => {
        #[used]
        #[unsafe(link_section = ".init_array")]
        static CONSTRUCTOR: extern "C" fn() = $function;
    };
}

/// Whether `address` is in the drop-in that this code is part of.
pub fn is_in_this_drop_in(address: *mut c_void) -> bool {
    unsafe extern "C" {
        // The linker defines both.
        static __ehdr_start: u8;
        static _end: u8;
    }
    (&raw const __ehdr_start..&raw const _end).contains(&address.cast_const().cast())
}

/// A library that stays loaded.
#[derive(Clone, Copy)]
pub struct Library(NonNull<c_void>);

impl Library {
    /// The libgpushim that the process has already, or else the one that this drop-in came with.
    pub fn core() -> Option<Self> {
        Self::loaded(c"libgpushim.so.1").or_else(|| Self::open(c"$ORIGIN/../../libgpushim.so.1", 0))
    }

    /// One that is in the process already.
    pub fn loaded(name: &CStr) -> Option<Self> {
        Self::open(name, libc::RTLD_NOLOAD)
    }

    fn open(name: &CStr, flags: c_int) -> Option<Self> {
        type Dlopen = unsafe extern "C" fn(*const c_char, c_int) -> *mut c_void;
        // SAFETY: that symbol has this signature, and the only library that may be loaded is ours.
        unsafe {
            let dlopen = std::mem::transmute::<*mut c_void, Option<Dlopen>>(unwrapped(c"dlopen"))?;
            NonNull::new(dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_LOCAL | flags)).map(Self)
        }
    }

    /// The address of `name`.
    pub fn symbol(self, name: &CStr) -> Option<NonNull<c_void>> {
        type Dlsym = unsafe extern "C" fn(*mut c_void, *const c_char) -> *mut c_void;
        // SAFETY: that symbol has this signature, and the handle is open.
        unsafe {
            let dlsym = std::mem::transmute::<*mut c_void, Option<Dlsym>>(unwrapped(c"dlsym"))?;
            NonNull::new(dlsym(self.0.as_ptr(), name.as_ptr()))
        }
    }

    /// Points each export at this library's function of the same name, where it has one.
    pub fn serve(self, exports: &[Export]) {
        for export in exports {
            self.symbol(export.symbol()).inspect(|function| export.target.store(function.as_ptr(), Release));
        }
    }
}

/// The C library's own function. A profiler's or a GPU sharer's wrapper would lead back to the drop-in.
fn unwrapped(function: &CStr) -> *mut c_void {
    // SAFETY: both are C strings.
    unsafe { libc::dlvsym(libc::RTLD_DEFAULT, function.as_ptr(), FIRST_GLIBC.as_ptr()) }
}

/// Runs `bind`, and leaves the program neither its `errno` nor a complaint of the dynamic linker's.
pub fn unnoticed(bind: impl FnOnce() -> Option<()>) {
    // SAFETY: both belong to this thread.
    unsafe {
        let errno = *libc::__errno_location();
        bind();
        libc::dlerror();
        *libc::__errno_location() = errno;
    }
}
