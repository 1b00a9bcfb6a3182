//! The `pfn_*` variables through which NCCL calls the driver.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use gpushim_core::with_nccl_functions;

macro_rules! variables {
    ($($need:ident $name:ident $(@ $version:tt)?;)*) => {
        $(
            // A program has its own copy of a variable that it uses. Writes reach that copy only
            // because the library is not linked with -Bsymbolic.
            #[unsafe(export_name = concat!("pfn_", stringify!($name)))]
            static $name: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
        )*
        static VARIABLES: &[&AtomicPtr<c_void>] = &[$(&$name),*];
    };
}

with_nccl_functions!(variables);

pub(super) fn fill(addresses: &[*mut c_void]) {
    for (variable, &address) in VARIABLES.iter().zip(addresses) {
        variable.store(address, Ordering::Release);
    }
}
