//! The library's side of the import library, whose own code is in `packaging/import`.

use std::ffi::{CStr, CString, c_char, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

use gpushim_core::vendor::cuda::{self, import};
use gpushim_core::{ErrorKind, VendorCode};
use gpushim_sys::cuda::*;
use log::Level;

use crate::abi::arguments::text;
use crate::abi::boundary::guard;

/// Returns whether there is a driver, and it exports `symbol`, such as "cuMemAlloc_v2". If not, gpushim_last_error() says
/// why, and nothing is printed. GPUSHIM_DRIVER_HAS(cuMemAlloc) asks for the symbol that cuda.h makes of that name.
/// This loads the driver, but does not initialise it. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_driver_has(symbol: *const c_char) -> bool {
    // SAFETY: the header's rule for pointers.
    guard("gpushim_driver_has", Level::Debug, || import::exported(unsafe { text(symbol, "symbol") }?)).is_ok()
}

/// For the import library, not for programs. Returns the function that a call of `symbol` goes to, which may be one that
/// only fails. It stores that in `slot` too, if all later calls can go there. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_import(symbol: *const c_char, slot: *mut *mut c_void) -> *mut c_void {
    // SAFETY: the import library passes a C string, and an aligned word that it only loads.
    let (symbol, slot) = unsafe { (CStr::from_ptr(symbol), AtomicPtr::from_ptr(slot)) };
    let name = symbol.to_string_lossy();
    let stand_in = match symbol.to_bytes() {
        b"cuGetErrorName" => Some(name_of as *mut c_void),
        b"cuGetErrorString" => Some(reason_for as *mut c_void),
        _ => None,
    };
    // A program may go on to make many calls, which all fail alike.
    static HAS_FAILED: AtomicBool = AtomicBool::new(false);
    let level = if HAS_FAILED.load(Ordering::Relaxed) { Level::Info } else { Level::Warn };
    let note_failure = |_: &_| HAS_FAILED.store(true, Ordering::Relaxed);
    let bound = guard(&name, level, || {
        // This passes over a driver that does not suit the machine. Its first failure stands for the program's own call.
        if symbol == c"cuInit"
            && cuda::search()?.library().is_ok()
            && let Err(error) = guard(&name, level, cuda::initialise).inspect_err(note_failure)
            && let Some(VendorCode::Cuda(code)) = error.vendor_code()
            && FIRST_FAILURE.set(code).is_ok()
        {
            return Ok(give_first_failure as *mut c_void);
        }
        match import::exported(symbol) {
            Ok(function) if import::is_settled() => slot.store(function.as_ptr(), Ordering::Release),
            Ok(function) => return Ok(function.as_ptr()),
            Err(error) => return stand_in.ok_or(error),
        }
        Ok(slot.load(Ordering::Acquire))
    });
    bound.inspect_err(note_failure).unwrap_or_else(|error| match error.kind() {
        ErrorKind::Unsupported => fail::<CUDA_ERROR_NOT_FOUND> as *mut c_void,
        _ => fail::<CUDA_ERROR_SHARED_OBJECT_INIT_FAILED> as *mut c_void,
    })
}

static FIRST_FAILURE: OnceLock<CUresult> = OnceLock::new();

extern "C" fn give_first_failure() -> CUresult {
    *FIRST_FAILURE.wait()
}

/// It can be called with any arguments, since callers remove their own.
extern "C" fn fail<const CODE: CUresult>() -> CUresult {
    CODE
}

/// `cuGetErrorName` without a driver. Programs print its result unchecked.
extern "C" fn name_of(code: CUresult, name: Option<&mut *const c_char>) -> CUresult {
    answer(name, RESULT_CODES.iter().find(|(known, _)| *known == code).map(|(_, name)| *name))
}

/// `cuGetErrorString` without a driver. For the code that all calls then give, it says why there is none.
extern "C" fn reason_for(code: CUresult, text: Option<&mut *const c_char>) -> CUresult {
    static REASON: OnceLock<CString> = OnceLock::new();
    match cuda::search().and_then(|search| search.library()) {
        Err(error) if code == CUDA_ERROR_SHARED_OBJECT_INIT_FAILED => {
            answer(text, Some(REASON.get_or_init(|| CString::new(error.to_string()).unwrap_or_default())))
        }
        _ => name_of(code, text),
    }
}

fn answer(variable: Option<&mut *const c_char>, text: Option<&'static CStr>) -> CUresult {
    let stored = variable.map(|variable| *variable = text.map_or(std::ptr::null(), CStr::as_ptr));
    if stored.and(text).is_some() { CUDA_SUCCESS } else { CUDA_ERROR_INVALID_VALUE }
}
