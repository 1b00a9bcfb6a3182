//! A drop-in `libcufile.so.0`, for programs that NVIDIA's own refuses to serve.
//!
//! It defines every function of `cufile.h`, so that none falls through to NVIDIA's library. Each passes
//! its call to libgpushim, so that the process has one core.

#![allow(non_snake_case, reason = "the names are NVIDIA's")]

use std::ffi::*;

use gpushim_sys::cuda::*;
use gpushim_sys::cufile::*;

macro_rules! forward {
    ($(fn $symbol:ident($($parameter:ident: $type:ty),*) -> $result:ty = $name:ident @ $version:literal, $form:ident;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $symbol($($parameter: $type),*) -> $result {
            unsafe extern "C" {
                #[link_name = concat!("gpushim_private_", stringify!($symbol))]
                fn in_libgpushim($($parameter: $type),*) -> $result;
            }
            // SAFETY: both are made from this row of the registry, and have one contract.
            unsafe { in_libgpushim($($parameter),*) }
        }
    )*};
}

gpushim_sys::cufile_functions!(forward);
