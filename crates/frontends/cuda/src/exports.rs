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
            const SYMBOL: &CStr = c_name!($symbol);

            let mut target = TARGETS[Index::$symbol as usize].address.load(Ordering::Acquire);
            if target.is_null() {
                target = TARGETS[Index::$symbol as usize].bind_with_all_others();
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
