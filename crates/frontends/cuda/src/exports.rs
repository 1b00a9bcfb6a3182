//! The driver's functions, each bound at its first call.

use std::ffi::*;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use gpushim_sys::c_name;
use gpushim_sys::cuda::*;

#[cold]
fn bind(symbol: &CStr, target: &AtomicPtr<c_void>) -> *mut c_void {
    // SAFETY: the symbol is a C string.
    let address = unsafe { crate::gpushim_private_layer_bind(crate::own_address(), symbol.as_ptr()) };
    target.store(address, Ordering::Release);
    address
}

macro_rules! export {
    ($(fn $symbol:ident($($parameter:ident: $type:ty),*) -> $result:ty
        = $name:ident @ $version:literal, $form:ident $($legacy:ident)?;)*) => {$(
        // A callback's exception, or a thread's cancellation, must be able to unwind through.
        #[unsafe(no_mangle)]
        #[allow(non_snake_case)]
        unsafe extern "C-unwind" fn $symbol($($parameter: $type),*) -> CUresult {
            type Function = unsafe extern "C-unwind" fn($($type),*) -> $result;
            const SYMBOL: &CStr = c_name!($symbol);
            static TARGET: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());

            let mut target = TARGET.load(Ordering::Acquire);
            if target.is_null() {
                target = bind(SYMBOL, &TARGET);
            }
            // SAFETY: the target has this symbol's signature, and asks of the arguments what the driver does.
            unsafe {
                let code = match std::mem::transmute::<*mut c_void, Option<Function>>(target) {
                    Some(function) => function($($parameter),*),
                    None => crate::gpushim_private_layer_absent(SYMBOL.as_ptr()),
                };
                if code != CUDA_SUCCESS && code != CUDA_ERROR_NOT_READY {
                    crate::gpushim_private_layer_failed(SYMBOL.as_ptr(), code);
                }
                code
            }
        }
    )*};
}

gpushim_sys::cuda_functions!(export);
