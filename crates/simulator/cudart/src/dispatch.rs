//! The way in: lazy start-up, and the thread's last error.

use std::cell::Cell;
use std::ffi::c_char;
use std::sync::atomic::{AtomicBool, Ordering};

use gpushim_sim_control::{Gate, Library, calls_of, codes, hide_exports, on_load, settings, text};
use gpushim_sys::cuda::*;
use gpushim_sys::cudart::cudaError_t;

use crate::table::FUNCTIONS;
use crate::{Outcome, devices, driver};

thread_local! {
    static LAST_ERROR: Cell<cudaError_t> = const { Cell::new(CUDA_SUCCESS) };
}

/// What the runtime sets up, unasked, before a function runs.
#[derive(PartialEq, PartialOrd)]
pub enum Needs {
    Nothing,
    Driver,
    Context,
}

pub struct Function {
    pub gate: Gate,
    pub needs: Needs,
}

/// Exports the functions of the table, and lists them in `FUNCTIONS`.
///
/// A line reads `fn name(parameters) = needs => handler;`.
macro_rules! runtime {
    ($(fn $name:ident($($parameter:ident: $type:ty),*) = $needs:ident => $handler:path;)*) => {
        pub static FUNCTIONS: &[&$crate::dispatch::Function] = &[$(&$name::FUNCTION),*];
        $(
            #[allow(non_snake_case)]
            mod $name {
                pub static FUNCTION: $crate::dispatch::Function = $crate::dispatch::Function {
                    gate: gpushim_sim_control::Gate::new(stringify!($name)),
                    needs: $crate::dispatch::Needs::$needs,
                };
            }

            #[unsafe(no_mangle)]
            #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
            unsafe extern "C" fn $name($($parameter: $type),*) -> cudaError_t {
                // SAFETY: a handler asks no more of its arguments than the real runtime does.
                $crate::dispatch::remember($name::FUNCTION.prepare().and_then(|()| unsafe { $handler($($parameter),*) }))
            }
        )*
    };
}

pub(crate) use runtime;

impl Function {
    pub fn prepare(&self) -> Outcome {
        static STARTED: AtomicBool = AtomicBool::new(false);
        if let Some(code) = self.gate.pass() {
            return Err(code as cudaError_t);
        }
        if self.needs >= Needs::Driver && !STARTED.load(Ordering::Relaxed) {
            settings()
                .ok()
                .filter(|machine| machine.fit(Library::Runtime, gates()))
                .ok_or(CUDA_ERROR_UNKNOWN)?;
            driver::cuInit(0)?;
            STARTED.store(true, Ordering::Relaxed);
        }
        if self.needs == Needs::Context { devices::ensure_context() } else { Ok(()) }
    }
}

fn gates() -> impl Iterator<Item = &'static Gate> + Clone {
    FUNCTIONS.iter().map(|function| &function.gate)
}

on_load!(hide_absent_functions);

extern "C" fn hide_absent_functions() {
    hide_exports(|machine| gates().map(Gate::name).filter(|name| !machine.has(name)).collect());
}

/// The code of an outcome. A failure also becomes the thread's last error; "not ready" is none.
pub fn remember(outcome: Outcome) -> cudaError_t {
    let code = outcome.err().unwrap_or(CUDA_SUCCESS);
    if code != CUDA_SUCCESS && code != CUDA_ERROR_NOT_READY {
        LAST_ERROR.set(code);
    }
    code
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetLastError() -> cudaError_t {
    LAST_ERROR.replace(CUDA_SUCCESS)
}

#[unsafe(no_mangle)]
extern "C" fn cudaPeekAtLastError() -> cudaError_t {
    LAST_ERROR.get()
}

const UNRECOGNISED: &str = "unrecognized error code\0";

#[unsafe(no_mangle)]
extern "C" fn cudaGetErrorName(code: cudaError_t) -> *const c_char {
    codes::find(code).map_or(UNRECOGNISED, |code| code.in_runtime).as_ptr().cast()
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetErrorString(code: cudaError_t) -> *const c_char {
    codes::find(code).map_or(UNRECOGNISED, |code| code.meaning).as_ptr().cast()
}

/// How often a function of the table has been called, or -1 if there is none.
#[unsafe(no_mangle)]
unsafe extern "C" fn gpushim_sim_calls(name: *const c_char) -> i64 {
    // SAFETY: the caller passes a C string.
    calls_of(gates(), unsafe { text(name) })
}
