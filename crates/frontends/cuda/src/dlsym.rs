//! `dlsym`, wrapped so that a lookup in the drop-in gives the real driver's answer.
//!
//! Programs probe for functions that way. A fixed list of exports would show them functions that their driver
//! lacks, and hide those that are newer than the registry.
//!
//! The wrapper only ever changes the handle. Allocators and sanitizers call it before anything is
//! initialised, so it allocates nothing and needs no constructor.

use std::arch::naked_asm;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

/// Wrappers have no symbol version, so asking for one finds the C library's own function.
const FIRST_VERSION: &CStr = if cfg!(target_arch = "x86_64") { c"GLIBC_2.2.5" } else { c"GLIBC_2.17" };

type Dlsym = unsafe extern "C" fn(*mut c_void, *const c_char) -> *mut c_void;

/// Returned in two registers.
#[repr(C)]
struct Lookup {
    handle: *mut c_void,
    dlsym: Dlsym,
}

/// It ends in a jump, since the dynamic linker reads the return address to tell where `RTLD_NEXT` starts.
#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void {
    cfg_select! {
        target_arch = "x86_64" => naked_asm!(
            ".cfi_startproc",
            "push rsi",
            ".cfi_adjust_cfa_offset 8",
            "call {prepare}",
            "pop rsi",
            ".cfi_adjust_cfa_offset -8",
            "mov rdi, rax",
            "jmp rdx",
            ".cfi_endproc",
            prepare = sym prepare,
        ),
        target_arch = "aarch64" => naked_asm!(
            "stp x1, x30, [sp, #-16]!",
            "bl {prepare}",
            "mov x16, x1",
            "ldp x1, x30, [sp], #16",
            "br x16",
            prepare = sym prepare,
        ),
    }
}

/// # Safety
/// The arguments are fit for `dlsym`.
unsafe extern "C" fn prepare(handle: *mut c_void, name: *const c_char) -> Lookup {
    // SAFETY: the name is a C string, so a byte that is not its end has another after it.
    let starts_like_driver = || unsafe { *name as u8 == b'c' && *name.add(1) as u8 == b'u' };
    let may_be_for_driver =
        handle != libc::RTLD_NEXT && (starts_like_driver() || handle != libc::RTLD_DEFAULT && is_own(handle));
    let handle = match may_be_for_driver {
        // SAFETY: the caller's promise.
        true => unsafe { crate::gpushim_private_layer_redirect(own_handle(), handle, name) },
        false => handle,
    };
    Lookup { handle, dlsym: next_dlsym() }
}

/// The C library's `dlsym`, or that of another wrapper which comes after this one.
fn next_dlsym() -> Dlsym {
    static NEXT: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
    // SAFETY: both lookups find a `dlsym`. This one is only called where it comes before the C library's.
    unsafe {
        let as_dlsym = std::mem::transmute::<*mut c_void, Dlsym>;
        as_dlsym(remembered(&NEXT, || {
            let original = libc::dlvsym(libc::RTLD_NEXT, c"dlsym".as_ptr(), FIRST_VERSION.as_ptr());
            // Not a tail call, which would make the search start after another library.
            std::hint::black_box(as_dlsym(original)(libc::RTLD_NEXT, c"dlsym".as_ptr()))
        }))
    }
}

/// This library's path, and the dynamic linker's record of it.
fn locate() -> (*const c_char, *mut c_void) {
    const RTLD_DL_LINKMAP: i32 = 2;
    let (mut info, mut map) = (MaybeUninit::zeroed(), ptr::null_mut());
    // SAFETY: it only compares the address, and writes the two results.
    unsafe {
        libc::dladdr1(locate as *const c_void, info.as_mut_ptr(), &mut map, RTLD_DL_LINKMAP);
        (info.assume_init().dli_fname, map)
    }
}

/// In glibc a handle is that record, so this needs no `dlopen`.
fn is_own(handle: *mut c_void) -> bool {
    static RECORD: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
    handle == remembered(&RECORD, || locate().1)
}

/// A handle of this library that can be searched.
pub fn own_handle() -> *mut c_void {
    static HANDLE: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
    type Dlopen = unsafe extern "C" fn(*const c_char, c_int) -> *mut c_void;
    // SAFETY: that symbol has this signature, the path is a C string, and nothing is loaded.
    remembered(&HANDLE, || unsafe {
        // A profiler's wrapper would answer a path like ours with its own library.
        let dlopen = libc::dlvsym(libc::RTLD_DEFAULT, c"dlopen".as_ptr(), FIRST_VERSION.as_ptr());
        std::mem::transmute::<*mut c_void, Dlopen>(dlopen)(locate().0, libc::RTLD_LAZY | libc::RTLD_NOLOAD)
    })
}

/// Takes no lock: threads that race here all find the same address.
fn remembered(known: &AtomicPtr<c_void>, find: impl FnOnce() -> *mut c_void) -> *mut c_void {
    if known.load(Ordering::Relaxed).is_null() {
        known.store(find(), Ordering::Relaxed);
    }
    known.load(Ordering::Relaxed)
}
