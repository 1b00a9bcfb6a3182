//! The checks on every call, start-up, and lookup by name and version.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::panic::{self, AssertUnwindSafe};

use gpushim_sim_control::{Function, Library, Needs, settings_for};
use gpushim_sys::cuda::*;

use crate::device;
use crate::outcome::{Outcome, valid};
use crate::process::{self, IN_HOST_FUNCTION, IN_PER_THREAD_FORM, machine};

pub fn enter(function: &Function, is_per_thread_form: bool, body: &mut dyn FnMut() -> Outcome) -> Outcome {
    let call = || {
        function.pass_gate()?;
        if function.needs >= Needs::Startup {
            if !process::is_initialised() {
                return Err(CUDA_ERROR_NOT_INITIALIZED);
            }
            if IN_HOST_FUNCTION.get() {
                return Err(CUDA_ERROR_NOT_PERMITTED);
            }
        }
        if !function.exists(machine()?) {
            return Err(CUDA_ERROR_NOT_SUPPORTED);
        }
        let outer = IN_PER_THREAD_FORM.replace(is_per_thread_form);
        let outcome = body();
        IN_PER_THREAD_FORM.set(outer);
        outcome
    };
    panic::catch_unwind(AssertUnwindSafe(call)).unwrap_or(Err(CUDA_ERROR_UNKNOWN))
}

pub fn init(functions: &[&Function], flags: c_uint) -> Outcome {
    valid(flags == 0)?;
    settings_for(Library::Driver, functions).ok_or(CUDA_ERROR_UNKNOWN)?;
    if device::count()? == 0 {
        return Err(CUDA_ERROR_NO_DEVICE);
    }
    process::initialise()
}

/// The newest signature of `name` that is not newer than `version`, or why there is none.
///
/// # Safety
/// `name` is null or a C string.
pub unsafe fn look_up(
    functions: &[&Function],
    name: *const c_char,
    version: c_int,
    flags: u64,
) -> Outcome<Result<*mut c_void, CUdriverProcAddressQueryResult>> {
    const PER_THREAD: u64 = CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM as u64;
    let machine = machine()?;
    valid(!name.is_null() && version <= machine.cuda_version && flags <= PER_THREAD)?;
    // SAFETY: the caller's promise.
    let name = unsafe { CStr::from_ptr(name) };
    // A function that has per-thread forms is never given in its legacy form instead.
    let newest = find(name, c_int::MAX, flags == PER_THREAD);
    let per_thread = newest.is_some_and(|entry| entry.per_thread_form_of.is_some());
    let function_at = |version| {
        let entry = find(name, version, per_thread)
            .filter(|entry| entry.per_thread_form_of.is_some() == per_thread)?;
        functions.iter().find(|function| function.entry == *entry).filter(|function| function.exists(machine))
    };
    Ok(match function_at(version) {
        Some(function) => Ok((function.address)()),
        None if function_at(machine.cuda_version).is_some() => {
            Err(CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT)
        }
        None => Err(CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND),
    })
}
