//! The driver's functions, for the runtime to call.

use std::cell::Cell;
use std::ffi::*;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};

use gpushim_sim_control::Outcome;
use gpushim_sys::cuda::*;
use gpushim_sys::cudart::{cudaErrorCallRequiresNewerDriver, cudaErrorInsufficientDriver};

thread_local! {
    /// Whether the runtime's call in progress is a per-thread-stream form, and so uses the driver's.
    pub static IN_PER_THREAD_FORM: Cell<bool> = const { Cell::new(false) };
}

/// `addresses` keeps the legacy and the per-thread form. Threads that race here all find the same one.
fn bind(symbol: &CStr, addresses: &[AtomicPtr<c_void>; 2]) -> Outcome<NonNull<c_void>> {
    let per_thread = IN_PER_THREAD_FORM.get();
    let known = &addresses[usize::from(per_thread)];
    if known.load(Ordering::Acquire).is_null() {
        let form = ENTRY_POINTS.iter().find(|entry| per_thread && entry.per_thread_form_of == Some(symbol));
        // SAFETY: both names are C strings, and the driver is never closed.
        let address = unsafe {
            let driver = NonNull::new(libc::dlopen(c"libcuda.so.1".as_ptr(), libc::RTLD_NOW));
            let symbol = form.map_or(symbol, |entry| entry.symbol);
            libc::dlsym(driver.ok_or(cudaErrorInsufficientDriver)?.as_ptr(), symbol.as_ptr())
        };
        known.store(address, Ordering::Release);
    }
    NonNull::new(known.load(Ordering::Acquire)).ok_or(cudaErrorCallRequiresNewerDriver)
}

macro_rules! imports {
    ($(fn $symbol:ident($($parameter:ident: $type:ty),*) -> $result:ty
        = $name:ident @ $version:literal, $form:ident $($legacy:ident)?;)*) => {$(
        #[allow(non_snake_case, dead_code, clippy::too_many_arguments)]
        pub unsafe fn $symbol($($parameter: $type),*) -> Outcome {
            static ADDRESSES: [AtomicPtr<c_void>; 2] = [const { AtomicPtr::new(ptr::null_mut()) }; 2];
            let address = bind(entry_points::$symbol.symbol, &ADDRESSES)?;
            // SAFETY: the registry gives the function's type, and our caller vouches for the arguments.
            match unsafe { std::mem::transmute::<NonNull<c_void>, signatures::$symbol>(address)($($parameter),*) } {
                CUDA_SUCCESS => Ok(()),
                code => Err(code),
            }
        }
    )*};
}

gpushim_sys::cuda_functions!(imports);

/// Defines bodies that only give a driver function its addresses as integers, or its kernel as a handle.
macro_rules! with_casts {
    ($(fn $name:ident($($parameter:ident: $type:ty),*) => $function:ident;)*) => {$(
        #[allow(clippy::unnecessary_cast)]
        pub unsafe fn $name($($parameter: $type),*) -> Outcome {
            // SAFETY: see the crate's documentation.
            unsafe { driver::$function($($parameter as _),*) }
        }
    )*};
}

pub(crate) use with_casts;
