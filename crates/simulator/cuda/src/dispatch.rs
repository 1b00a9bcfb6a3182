//! The way in: start-up, the checks on every call, and lookup by name and version.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering};

use gpushim_sim_control::{Gate, Library, Settings};
use gpushim_sys::cuda::*;

use crate::table::FUNCTIONS;
use crate::{Out, Outcome, required, valid};

/// The functions that the real driver serves before `cuInit`.
const BEFORE_INIT: &[&str] =
    &["cuInit", "cuDriverGetVersion", "cuGetProcAddress", "cuGetErrorName", "cuGetErrorString"];

/// The process that called `cuInit`. A forked child inherits the number, and is refused.
static INITIALISED_BY: AtomicU32 = AtomicU32::new(0);

thread_local! {
    static IN_HOST_FUNCTION: Cell<bool> = const { Cell::new(false) };
}

/// One signature of one driver function.
pub struct Function {
    pub gate: Gate,
    pub symbol: &'static str,
    pub version: c_int,
    pub address: fn() -> *mut c_void,
}

/// Exports the functions of the table, and lists them in `FUNCTIONS`.
///
/// A line reads `fn symbol(parameters) = name @ version => handler;`. The functions under
/// `unsupported` exist, so that programs which bind them start, but every call of one fails.
macro_rules! driver {
    (
        $(fn $symbol:ident($($parameter:ident: $type:ty),*) = $name:ident @ $version:literal => $handler:path;)*
        unsupported { $($absent:ident = $absent_name:ident @ $absent_version:literal;)* }
    ) => {
        $crate::dispatch::driver! {
            $(fn $symbol($($parameter: $type),*) = $name @ $version => $handler;)*
            $(fn $absent() = $absent_name @ $absent_version => $crate::dispatch::unsupported;)*
        }
    };
    ($(fn $symbol:ident($($parameter:ident: $type:ty),*) = $name:ident @ $version:literal => $handler:path;)*) => {
        pub static FUNCTIONS: &[&$crate::dispatch::Function] = &[$(&$symbol::FUNCTION),*];
        $(
            #[allow(non_snake_case)]
            mod $symbol {
                pub static FUNCTION: $crate::dispatch::Function = $crate::dispatch::Function {
                    gate: gpushim_sim_control::Gate::new(stringify!($name)),
                    symbol: stringify!($symbol),
                    version: $version,
                    address: || super::$symbol as *mut _,
                };
            }

            #[unsafe(no_mangle)]
            #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
            unsafe extern "C" fn $symbol($($parameter: $type),*) -> CUresult {
                // SAFETY: a handler asks no more of its arguments than the real driver does.
                $symbol::FUNCTION.run(|| unsafe { $handler($($parameter),*) })
            }
        )*
    };
}

pub(crate) use driver;

gpushim_sim_control::on_load!(hide_absent_functions);

extern "C" fn hide_absent_functions() {
    gpushim_sim_control::hide_exports(|machine| {
        FUNCTIONS
            .iter()
            .filter(|function| !function.exists(machine))
            .map(|function| function.symbol)
            .collect()
    });
}

impl Function {
    fn exists(&self, machine: &Settings) -> bool {
        self.version <= machine.cuda_version && machine.has(self.gate.name())
    }

    pub fn run(&self, handler: impl FnOnce() -> Outcome) -> CUresult {
        let call = || {
            if let Some(code) = self.gate.pass() {
                return Err(code as CUresult);
            }
            if !BEFORE_INIT.contains(&self.gate.name()) {
                if !is_initialised() {
                    return Err(CUDA_ERROR_NOT_INITIALIZED);
                }
                if IN_HOST_FUNCTION.get() {
                    return Err(CUDA_ERROR_NOT_PERMITTED);
                }
            }
            if !self.exists(machine()?) {
                return Err(CUDA_ERROR_NOT_SUPPORTED);
            }
            handler()
        };
        panic::catch_unwind(AssertUnwindSafe(call))
            .unwrap_or(Err(CUDA_ERROR_UNKNOWN))
            .err()
            .unwrap_or(CUDA_SUCCESS)
    }
}

pub fn machine() -> Outcome<&'static Settings> {
    gpushim_sim_control::settings().map_err(|_| CUDA_ERROR_UNKNOWN)
}

/// Fails if the capability has been taken away.
pub fn need(capability: &str) -> Outcome {
    if machine()?.has(capability) { Ok(()) } else { Err(CUDA_ERROR_NOT_SUPPORTED) }
}

pub fn is_initialised() -> bool {
    INITIALISED_BY.load(Ordering::Relaxed) == std::process::id()
}

/// Whether an ancestor called `cuInit`. Its other threads may have held any lock of the driver when it
/// forked, so this process must take none.
pub fn is_forked_child() -> bool {
    ![0, std::process::id()].contains(&INITIALISED_BY.load(Ordering::Relaxed))
}

/// Runs a program's callback, which may not use the driver.
pub fn as_host_function(callback: impl FnOnce()) {
    IN_HOST_FUNCTION.set(true);
    callback();
    IN_HOST_FUNCTION.set(false);
}

pub fn unsupported() -> Outcome {
    Err(CUDA_ERROR_NOT_SUPPORTED)
}

/// The 32-bit functions from before CUDA 3.2 find no context of their kind.
pub fn obsolete() -> Outcome {
    Err(CUDA_ERROR_INVALID_CONTEXT)
}

pub fn init(flags: c_uint) -> Outcome {
    valid(flags == 0)?;
    if !machine()?.fit(Library::Driver, FUNCTIONS.iter().map(|function| &function.gate)) {
        return Err(CUDA_ERROR_UNKNOWN);
    }
    if machine()?.devices == 0 {
        return Err(CUDA_ERROR_NO_DEVICE);
    }
    let process = std::process::id();
    match INITIALISED_BY.compare_exchange(0, process, Ordering::Relaxed, Ordering::Relaxed) {
        Err(earlier) if earlier != process => Err(CUDA_ERROR_NOT_INITIALIZED),
        _ => Ok(()),
    }
}

pub fn version(version: Out<c_int>) -> Outcome {
    *required(version)? = machine()?.cuda_version;
    Ok(())
}

/// The newest signature of `name` that is not newer than `version`.
///
/// # Safety
/// `name` is null or a C string.
unsafe fn look_up(
    name: *const c_char,
    version: c_int,
    flags: u64,
) -> Outcome<Result<*mut c_void, CUdriverProcAddressQueryResult>> {
    let machine = machine()?;
    valid(!name.is_null() && version <= machine.cuda_version && flags <= 2)?;
    // Flag 2 asks for the forms whose default stream is per thread, which are not modelled.
    if flags == 2 {
        return Err(CUDA_ERROR_NOT_SUPPORTED);
    }
    // SAFETY: the caller's promise.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    let signatures =
        || FUNCTIONS.iter().filter(|function| function.gate.name() == name && function.exists(machine));
    Ok(
        match signatures()
            .filter(|function| function.version <= version)
            .max_by_key(|function| function.version)
        {
            Some(function) => Ok((function.address)()),
            None if signatures().next().is_some() => Err(CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT),
            None => Err(CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND),
        },
    )
}

/// # Safety
/// `name` is null or a C string.
pub unsafe fn get_proc_address(
    name: *const c_char,
    address: Out<*mut c_void>,
    version: c_int,
    flags: u64,
) -> Outcome {
    // SAFETY: the caller's promise.
    *required(address)? = unsafe { look_up(name, version, flags) }?.map_err(|_| CUDA_ERROR_NOT_FOUND)?;
    Ok(())
}

/// Unlike the older form, this one succeeds for a missing function.
///
/// # Safety
/// `name` is null or a C string.
pub unsafe fn get_proc_address_v2(
    name: *const c_char,
    address: Out<*mut c_void>,
    version: c_int,
    flags: u64,
    status: Out<CUdriverProcAddressQueryResult>,
) -> Outcome {
    // SAFETY: the caller's promise.
    let found = unsafe { look_up(name, version, flags) }?;
    *required(address)? = found.unwrap_or(ptr::null_mut());
    if let Some(status) = status {
        *status = found.err().unwrap_or(CU_GET_PROC_ADDRESS_SUCCESS);
    }
    Ok(())
}
