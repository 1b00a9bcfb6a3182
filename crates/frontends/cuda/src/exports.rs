//! The driver's functions, which are all bound at the first call of any.

use std::ffi::*;
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

use gpushim_sys::c_name;
use gpushim_sys::cuda::*;

/// What an export calls.
struct Target {
    symbol: &'static CStr,
    address: AtomicPtr<c_void>,
}

impl Target {
    #[inline(always)]
    fn address(&self) -> *mut c_void {
        let address = self.address.load(Ordering::Acquire);
        if address.is_null() { self.bind_with_all_others() } else { address }
    }

    /// Binding takes the dynamic linker's lock. A later call must not, since the program may then hold a lock
    /// that another thread's constructor is waiting for.
    #[cold]
    fn bind_with_all_others(&self) -> *mut c_void {
        static HAS_BOUND_ALL: AtomicBool = AtomicBool::new(false);
        let address = self.bind();
        if !address.is_null() && !HAS_BOUND_ALL.swap(true, Ordering::Relaxed) {
            TARGETS.iter().for_each(|target| _ = target.bind());
        }
        address
    }

    fn bind(&self) -> *mut c_void {
        // SAFETY: the symbol is a C string.
        let address =
            unsafe { crate::gpushim_private_layer_bind(crate::own_address(), self.symbol.as_ptr()) };
        self.address.store(address, Ordering::Release);
        address
    }
}

macro_rules! export {
    ($(fn $symbol:ident($($parameter:ident: $type:ty),*) -> $result:ty
        = $name:ident @ $version:literal, $form:ident $($legacy:ident)?;)*) => {
        #[allow(non_camel_case_types)]
        enum Index { $($symbol),* }

        static TARGETS: [Target; [$(Index::$symbol),*].len()] =
            [$(Target { symbol: c_name!($symbol), address: AtomicPtr::new(ptr::null_mut()) }),*];
    $(
        // A callback's exception, or a thread's cancellation, must be able to unwind through.
        #[unsafe(no_mangle)]
        #[allow(non_snake_case)]
        unsafe extern "C-unwind" fn $symbol($($parameter: $type),*) -> CUresult {
            type Function = unsafe extern "C-unwind" fn($($type),*) -> $result;
            let target = &TARGETS[Index::$symbol as usize];
            // SAFETY: the target has this symbol's signature, and asks of the arguments what the driver does.
            unsafe {
                let code = match std::mem::transmute::<*mut c_void, Option<Function>>(target.address()) {
                    Some(function) => function($($parameter),*),
                    None => crate::gpushim_private_layer_absent(target.symbol.as_ptr()),
                };
                if code != CUDA_SUCCESS && code != CUDA_ERROR_NOT_READY {
                    crate::gpushim_private_layer_failed(target.symbol.as_ptr(), code);
                }
                code
            }
        }
    )*};
}

gpushim_sys::cuda_functions!(export);
