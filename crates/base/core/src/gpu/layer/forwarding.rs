//! Finding the real driver's functions, and what to answer where there is none.

use std::ffi::{CStr, CString, c_void};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering};

use gpushim_sys::cuda::*;
use once_cell::race::OnceBox;

use crate::error::{Result, error};
use crate::loader::{Exports, drop_in};
use crate::vendor::cuda;

static DRIVER: OnceBox<Exports> = OnceBox::new();

/// The real driver. The choice is final, since the program holds addresses in it from then on.
pub fn driver() -> Result<Exports> {
    let find = || {
        let library = cuda::search()?.library()?;
        // A program that was linked to a function which the registry lacks can then still bind it. In any other,
        // global names would take the place of libraries' variables.
        let open = if drop_in::is_global() { Exports::make_global } else { Exports::of };
        let exports = open(library.path());
        exports.map(Box::new).ok_or_else(|| error!(LibraryUnusable, "{library} cannot be opened again"))
    };
    DRIVER.get_or_try_init(find).copied()
}

/// The real driver's export `symbol`.
pub fn function(symbol: &CStr) -> Option<NonNull<c_void>> {
    driver().ok()?.get(symbol)
}

/// The real driver's symbol for the form of the function `name` that it has at `address`.
pub fn symbol_at(name: &CStr, address: NonNull<c_void>) -> Option<&'static CStr> {
    // SAFETY: an all-zero record is valid, and dladdr only compares the address.
    let symbol = unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(address.as_ptr(), &mut info);
        info.dli_sname.as_ref().map(|_| CStr::from_ptr(info.dli_sname))?
    };
    // It then lies in the driver, which is never unloaded.
    (symbol.to_bytes().starts_with(name.to_bytes()) && is_at(symbol, address)).then_some(symbol)
}

/// Whether the real driver has `symbol` at `address`.
pub fn is_at(symbol: &CStr, address: NonNull<c_void>) -> bool {
    function(symbol) == Some(address)
}

/// The result of calling a function that the drop-in exports, but that no real driver provides.
pub fn absent(symbol: &CStr) -> CUresult {
    let (code, reason) = match driver() {
        Err(error) => (CUDA_ERROR_NO_DEVICE, error.to_string()),
        Ok(_) => (CUDA_ERROR_NOT_SUPPORTED, "the NVIDIA driver lacks this function; upgrade it".into()),
    };
    log::log!(warning_once(), "{}: {reason}", symbol.to_string_lossy());
    code
}

/// Says why the program's own `cuInit` has given `code`.
pub fn explain_start(code: CUresult) {
    // An invalid value can only be the program's flags.
    if code != CUDA_SUCCESS && code != CUDA_ERROR_INVALID_VALUE {
        log::log!(warning_once(), "{}", cuda::explain_failed_start(code));
    }
}

/// Programs try again, and try other functions, when the driver does not work.
fn warning_once() -> log::Level {
    static HAS_WARNED: AtomicBool = AtomicBool::new(false);
    if HAS_WARNED.swap(true, Ordering::Relaxed) { log::Level::Debug } else { log::Level::Warn }
}

/// The constant's name, such as `CUDA_ERROR_NO_DEVICE`.
pub fn error_name(code: CUresult) -> Option<&'static CStr> {
    RESULT_CODES.iter().find(|(value, _)| *value == code).map(|(_, name)| *name)
}

/// What `cuGetErrorString` says where there is no driver to ask.
pub fn error_text(code: CUresult) -> Option<&'static CStr> {
    static REASON: OnceBox<CString> = OnceBox::new();
    match driver() {
        Err(error) if code == CUDA_ERROR_NO_DEVICE => {
            Some(REASON.get_or_init(|| CString::new(error.to_string()).unwrap_or_default().into()))
        }
        _ => error_name(code),
    }
}

/// Where the program's `dlsym(searched, name)` should look: in the real driver if it would otherwise get the
/// drop-in's answer, unless the drop-in is to see the function's calls.
pub fn redirect(
    searched: Exports,
    name: &CStr,
    caller: *mut c_void,
    is_wanted: impl FnOnce() -> bool,
) -> Exports {
    let may_be_for_driver = is_driver_symbol(name) || searched != Exports::GLOBAL;
    let Some(drop_in) = may_be_for_driver.then(drop_in::exports).flatten() else { return searched };
    // For its caller, the default scope goes on with that library's own dependencies.
    let find = |name| {
        searched
            .get(name)
            .or_else(|| drop_in::symbol_near(caller, name).filter(|_| searched == Exports::GLOBAL))
    };
    let gets_our_answer = match find(name) {
        Some(found) => Some(found) == drop_in.get(name) && is_driver_symbol(name),
        None if is_driver_symbol(name) => find(c"cuInit") == drop_in.get(c"cuInit"),
        // A program that looks through all of its libraries for something else must not load the real driver.
        None => searched == drop_in && cuda::has_searched(),
    };
    if gets_our_answer {
        drop_in::note_asker(caller);
    }
    // With no driver the drop-in's own functions stay, so that a call can say what is wrong.
    let driver = gets_our_answer.then(driver).and_then(Result::ok);
    driver
        .filter(|driver| driver.get(name).is_none() || drop_in.get(name).is_none() || !is_wanted())
        .unwrap_or(searched)
}

fn is_driver_symbol(name: &CStr) -> bool {
    let name = name.to_bytes();
    matches!(name, [b'c', b'u', b'A'..=b'Z', ..]) && !name.starts_with(b"cuFile")
        || name.starts_with(b"cudbg")
}
