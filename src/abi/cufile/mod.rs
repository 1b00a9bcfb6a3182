//! The functions of `cufile.h`, to which those of the drop-in `libcufile.so.0` lead.

#![allow(non_snake_case, reason = "the names are NVIDIA's")]

mod calls;
mod output;
mod parameters;

use std::ffi::*;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Release;

use gpushim_core::VendorCode;
use gpushim_core::upstream::cufile::{Code, Failure, Outcome, takeover};
use gpushim_sys::cuda::*;
use gpushim_sys::cufile::*;
use gpushim_sys::drop_in::Export;
use log::Level;

use super::boundary::guard;

macro_rules! export {
    ($(fn $symbol:ident($($parameter:ident: $type:ty),*) -> $result:ty = $name:ident @ $version:literal, $form:ident;)*) => {
        fn function(symbol: &CStr) -> Option<*mut c_void> {
            let all = [$((gpushim_sys::c_name!($symbol), $symbol as *mut c_void)),*];
            all.into_iter().find(|(name, _)| *name == symbol).map(|(_, function)| function)
        }
    $(
        #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
        unsafe extern "C" fn $symbol($($parameter: $type),*) -> $result {
            // SAFETY: cuFile's contract.
            call(stringify!($name), || unsafe { calls::$symbol($($parameter),*) })
        }
    )*};
}

gpushim_sys::cufile_functions!(export);

/// Points the drop-in's exports at their functions. It is in no header, and may change in any release.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_private_serve_cufile(exports: *const Export, count: usize) {
    let _ = guard("the cuFile drop-in", Level::Error, || {
        // SAFETY: the drop-in is never unloaded.
        for export in unsafe { std::slice::from_raw_parts(exports, count) } {
            let passed_on = takeover::passed_on(export.symbol()).map(NonNull::as_ptr);
            passed_on
                .or_else(|| function(export.symbol()))
                .inspect(|&function| export.target.store(function, Release));
        }
        Ok(())
    });
}

/// cuFile's codes say little, so the explanation of a failure goes to the log.
fn call<R: Returned>(function: &str, body: impl FnOnce() -> Outcome<R::Value>) -> R {
    let mut code = Code::Cufile(CU_FILE_INTERNAL_ERROR);
    let outcome = guard(function, Level::Error, || match body() {
        Ok(value) => Ok(Some(value)),
        Err(Failure { code: failed_with, cause }) => {
            code = failed_with;
            cause.map_or(Ok(None), Err)
        }
    });
    match outcome {
        Ok(Some(value)) => R::success(value),
        Ok(None) => R::failure(code, None),
        Err(cause) => R::failure(code, cause.vendor_code()),
    }
}

/// The forms in which cuFile's functions give their result.
trait Returned {
    type Value;

    fn success(value: Self::Value) -> Self;
    fn failure(code: Code, cause: Option<VendorCode>) -> Self;
}

impl Returned for CUfileError_t {
    type Value = ();

    fn success((): ()) -> Self {
        Self { err: CU_FILE_SUCCESS, cu_err: CUDA_SUCCESS }
    }

    fn failure(code: Code, cause: Option<VendorCode>) -> Self {
        let err = if let Code::Cufile(code) = code { code } else { CU_FILE_INTERNAL_ERROR };
        let cu_err = match cause {
            Some(VendorCode::Cuda(code)) => code,
            // The driver could not be called at all.
            _ if err == CU_FILE_CUDA_DRIVER_ERROR => CUDA_ERROR_SHARED_OBJECT_INIT_FAILED,
            _ => CUDA_SUCCESS,
        };
        Self { err, cu_err }
    }
}

/// A count, -1 with errno, or a negated code.
impl Returned for isize {
    type Value = usize;

    fn success(count: usize) -> Self {
        count as isize
    }

    fn failure(code: Code, _: Option<VendorCode>) -> Self {
        match code {
            Code::Cufile(code) => -(code as isize),
            Code::Errno(errno) => {
                // SAFETY: this is the calling thread's errno.
                unsafe { *libc::__errno_location() = errno };
                -1
            }
        }
    }
}

impl Returned for c_long {
    type Value = c_long;

    fn success(value: c_long) -> Self {
        value
    }

    fn failure(_: Code, _: Option<VendorCode>) -> Self {
        0
    }
}

impl Returned for () {
    type Value = ();

    fn success((): ()) {}

    fn failure(_: Code, _: Option<VendorCode>) {}
}
