//! A simulated `libnvidia-ml.so.1`, for programs that count the GPUs before they start CUDA.

use std::ffi::{c_char, c_uint};
use std::sync::atomic::{AtomicUsize, Ordering};

use gpushim_sim_control::{Gate, Library, Settings, calls_of, hide_exports, on_load, settings, text};
use gpushim_sys::nvml::*;

type Outcome<T = ()> = Result<T, nvmlReturn_t>;

/// Calls of `nvmlInit` that no `nvmlShutdown` has matched.
static USERS: AtomicUsize = AtomicUsize::new(0);

/// A line reads `fn symbol(parameters) = name => handler;`.
macro_rules! exports {
    ($(fn $symbol:ident($($parameter:ident: $type:ty),*) = $name:ident => $handler:path;)*) => {
        static GATES: &[&Gate] = &[$(&$symbol::GATE),*];

        extern "C" fn hide_absent_functions() {
            let all = [$((stringify!($name), stringify!($symbol))),*];
            hide_exports(|machine| all.iter().filter(|(name, _)| !machine.has(name)).map(|(_, symbol)| *symbol).collect());
        }

        $(
            #[allow(non_snake_case)]
            mod $symbol {
                pub static GATE: super::Gate = super::Gate::new(stringify!($name));
            }

            #[unsafe(no_mangle)]
            #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
            unsafe extern "C" fn $symbol($($parameter: $type),*) -> nvmlReturn_t {
                // SAFETY: a handler asks no more of its arguments than NVML does.
                let call = || unsafe { $handler($($parameter),*) }.err().unwrap_or(NVML_SUCCESS);
                $symbol::GATE.pass().map_or_else(call, |code| code as nvmlReturn_t)
            }
        )*
    };
}

exports! {
    fn nvmlInit_v2() = nvmlInit => init;
    fn nvmlShutdown() = nvmlShutdown => shut_down;
    fn nvmlDeviceGetCount_v2(count: Option<&mut c_uint>) = nvmlDeviceGetCount => device_count;
    fn nvmlSystemGetDriverVersion(version: *mut c_char, capacity: c_uint) = nvmlSystemGetDriverVersion => driver_version;
}

on_load!(hide_absent_functions);

fn init() -> Outcome {
    settings()
        .ok()
        .filter(|machine| machine.fit(Library::Nvml, GATES.iter().copied()))
        .ok_or(NVML_ERROR_UNKNOWN)?;
    USERS.fetch_add(1, Ordering::Relaxed);
    Ok(())
}

fn shut_down() -> Outcome {
    let one_fewer = USERS.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |users| users.checked_sub(1));
    one_fewer.map(drop).map_err(|_| NVML_ERROR_UNINITIALIZED)
}

fn machine() -> Outcome<&'static Settings> {
    settings().ok().filter(|_| USERS.load(Ordering::Relaxed) > 0).ok_or(NVML_ERROR_UNINITIALIZED)
}

fn device_count(count: Option<&mut c_uint>) -> Outcome {
    *count.ok_or(NVML_ERROR_INVALID_ARGUMENT)? = machine()?.devices as c_uint;
    Ok(())
}

/// # Safety
/// `version` is null or holds `capacity` bytes.
unsafe fn driver_version(version: *mut c_char, capacity: c_uint) -> Outcome {
    const VERSION: &[u8] = b"simulated\0";
    machine()?;
    if version.is_null() {
        return Err(NVML_ERROR_INVALID_ARGUMENT);
    }
    if (capacity as usize) < VERSION.len() {
        return Err(NVML_ERROR_INSUFFICIENT_SIZE);
    }
    // SAFETY: the text fits in the caller's buffer.
    unsafe { version.copy_from_nonoverlapping(VERSION.as_ptr().cast(), VERSION.len()) };
    Ok(())
}

/// How often the function with this documented name has been called, or -1 if there is none.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_calls(name: *const c_char) -> i64 {
    // SAFETY: the caller passes a C string.
    calls_of(GATES.iter().copied(), unsafe { text(name) })
}
