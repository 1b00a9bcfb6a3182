//! `dlsym`, wrapped so that a lookup in the drop-in gives the real driver's answer.
//!
//! Programs probe for functions that way. A fixed list of exports would show them functions that their driver
//! lacks, and hide those that are newer than the registry.
//!
//! The wrapper only ever changes the handle. Allocators and sanitizers call it before anything is
//! initialised, so it allocates nothing and needs no constructor.

use std::arch::naked_asm;
use std::ffi::{c_char, c_void};
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use crate::{DROP_IN, original};

// `src/abi/layer` defines and documents it.
unsafe extern "C" {
    fn gpushim_private_layer_redirect(
        handle: *mut c_void,
        name: *const c_char,
        caller: *mut c_void,
    ) -> *mut c_void;
}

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
            "mov rdx, [rsp]",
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
            "mov x2, x30",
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
unsafe extern "C" fn prepare(handle: *mut c_void, name: *const c_char, caller: *mut c_void) -> Lookup {
    // SAFETY: the name is a C string, so a byte that is not its end has another after it.
    let starts_like_driver = || unsafe { *name as u8 == b'c' && *name.add(1) as u8 == b'u' };
    let is_drop_in = handle != libc::RTLD_DEFAULT && handle == DROP_IN.load(Ordering::Relaxed);
    let may_be_for_driver = handle != libc::RTLD_NEXT && (is_drop_in || starts_like_driver());
    let handle = match may_be_for_driver {
        // SAFETY: the caller's promise.
        true => unsafe { gpushim_private_layer_redirect(handle, name, caller) },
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
        // It takes no lock: threads that race here all find the same address.
        if NEXT.load(Ordering::Relaxed).is_null() {
            NEXT.store(as_dlsym(original(c"dlsym"))(libc::RTLD_NEXT, c"dlsym".as_ptr()), Ordering::Relaxed);
        }
        as_dlsym(NEXT.load(Ordering::Relaxed))
    }
}
