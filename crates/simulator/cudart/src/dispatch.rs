//! The way in: lazy start-up, and the thread's last error.

use std::sync::atomic::{AtomicBool, Ordering};

use gpushim_sim_control::{Function, Library, Needs, Outcome, settings_for};
use gpushim_sys::cudart::cudaErrorUnknown;

use crate::driver::{self, IN_PER_THREAD_FORM};
use crate::{devices, errors};

pub fn enter<T>(
    functions: &[&Function],
    function: &Function,
    is_per_thread_form: bool,
    body: &mut dyn FnMut() -> Outcome<T>,
) -> Outcome<T> {
    if function.needs == Needs::Infallible {
        return body();
    }
    let outcome = prepare(functions, function).and_then(|()| {
        let outer = IN_PER_THREAD_FORM.replace(is_per_thread_form);
        let outcome = body();
        IN_PER_THREAD_FORM.set(outer);
        outcome
    });
    outcome.inspect_err(|&code| errors::remember(code))
}

/// Sets up, unasked, what the function needs.
fn prepare(functions: &[&Function], function: &Function) -> Outcome {
    static STARTED: AtomicBool = AtomicBool::new(false);
    function.pass_gate()?;
    if function.needs >= Needs::Startup && !STARTED.load(Ordering::Relaxed) {
        settings_for(Library::Runtime, functions).ok_or(cudaErrorUnknown)?;
        // SAFETY: the call takes no pointer.
        unsafe { driver::cuInit(0) }?;
        STARTED.store(true, Ordering::Relaxed);
    }
    if function.needs == Needs::Context { devices::ensure_context() } else { Ok(()) }
}
