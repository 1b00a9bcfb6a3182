//! `gpushim_cu*`: driver functions, forwarded as they are.

use std::ffi::*;

use gpushim_sys::cuda::*;
use gpushim_sys::{EntryPoint, cuda_function};
use log::Level;

use crate::abi::boundary::guard;
use gpushim_core::upstream::trtllm::describe_launch;
use gpushim_core::vendor::cuda::forwarded;
use gpushim_core::{Error, ErrorKind, logging, with_forwarded_functions};

macro_rules! exports {
    ($($name:ident $parameters:tt;)*) => { $(cuda_function!($name => export);)* };
}

macro_rules! export {
    (fn $symbol:ident($($parameter:ident: $type:ty),*) -> $result:ty = $name:ident $($rest:tt)*) => {
        #[unsafe(export_name = concat!("gpushim_", stringify!($name)))]
        #[allow(non_snake_case, clippy::too_many_arguments)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> $result {
            observe!($name $($parameter)*);
            // SAFETY: the caller owes us what it would owe the driver.
            match unsafe { forwarded::$name($($parameter),*) } {
                Ok(()) => CUDA_SUCCESS,
                Err(error) => error.code.unwrap_or_else(|| unbound(&forwarded::$name::ENTRY)),
            }
        }
    };
}

macro_rules! observe {
    (cuLaunchKernelEx $config:ident $($rest:ident)*) => {
        logging::install();
        if log::log_enabled!(Level::Debug) {
            // SAFETY: the driver is about to read the same configuration.
            let describe = || unsafe { describe_launch($config) };
            let _ = std::panic::catch_unwind(|| log::debug!("cuLaunchKernelEx: {}", describe()));
        }
    };
    ($($other:ident)*) => {};
}

with_forwarded_functions!(exports);

/// Reports why a function could not be called, and picks the driver's nearest code.
#[cold]
#[inline(never)]
fn unbound(entry: &'static EntryPoint) -> CUresult {
    let explain = || Err::<(), _>(Error::from(gpushim_core::vendor::cuda::unbound(entry)));
    match guard(&entry.name.to_string_lossy(), Level::Warn, explain).map_err(|error| error.kind()) {
        Err(ErrorKind::Unsupported) => CUDA_ERROR_NOT_FOUND,
        Err(ErrorKind::Forked) => CUDA_ERROR_NOT_INITIALIZED,
        _ => CUDA_ERROR_SHARED_OBJECT_INIT_FAILED,
    }
}
