//! `gpushim_cu*`: driver functions, forwarded as they are.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::fmt::Write;

use gpushim_sys::cuda::*;
use log::Level;

use crate::abi::boundary::guard;
use gpushim_core::error::{Error, ErrorKind};
use gpushim_core::logging;
use gpushim_core::vendor::EntryPoint;
use gpushim_core::vendor::cuda::forwarded::{self, with_forwarded_functions};

macro_rules! exports {
    ($vendor:ty; $(unsafe fn $name:ident($($parameter:ident: $type:ty),*) -> $result:ty = $version:literal $(as $symbol:ident)?;)*) => {$(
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
    )*};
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

/// # Safety
/// `config` is null, or a configuration whose attributes are null or as many as it says.
unsafe fn describe_launch(config: *const CUlaunchConfig) -> String {
    // SAFETY: the caller's promise.
    let Some(config) = (unsafe { config.as_ref() }) else { return "no configuration".into() };
    let grid = [config.gridDimX, config.gridDimY, config.gridDimZ];
    let block = [config.blockDimX, config.blockDimY, config.blockDimZ];
    let mut text = format!(
        "grid {grid:?}, block {block:?}, {} bytes shared, stream {:p}",
        config.sharedMemBytes, config.hStream
    );
    for index in 0..if config.attrs.is_null() { 0 } else { config.numAttrs as usize } {
        // SAFETY: as above. Only the words that an attribute's kind defines are read.
        let _ = unsafe {
            let attribute = config.attrs.add(index);
            let words = (&raw const (*attribute).value).cast::<c_int>();
            match (*attribute).id {
                CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION => {
                    write!(text, ", cluster {:?}", *words.cast::<[c_uint; 3]>())
                }
                CU_LAUNCH_ATTRIBUTE_PRIORITY => write!(text, ", priority {}", *words),
                CU_LAUNCH_ATTRIBUTE_COOPERATIVE => write!(text, ", cooperative {}", *words),
                other => write!(text, ", attribute {other}"),
            }
        };
    }
    text
}
