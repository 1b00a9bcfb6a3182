//! Checks of arguments.

pub use gpushim_sim_control::{Out, Outcome};
use gpushim_sys::cuda::{CUDA_ERROR_INVALID_VALUE, CUDA_ERROR_NOT_SUPPORTED};

pub fn required<T>(argument: Option<T>) -> Outcome<T> {
    argument.ok_or(CUDA_ERROR_INVALID_VALUE)
}

pub fn valid(condition: bool) -> Outcome {
    required(condition.then_some(()))
}

/// Refuses what a GPU would do, and says so.
pub fn not_modelled<T>(subject: &str) -> Outcome<T> {
    gpushim_sim_control::explain_not_modelled(subject);
    Err(CUDA_ERROR_NOT_SUPPORTED)
}

/// Stores a result that the caller need not ask for.
pub fn store<T>(variable: Out<T>, value: T) {
    if let Some(variable) = variable {
        *variable = value;
    }
}

/// A caller's array.
///
/// # Safety
/// `start` is null, or has `count` entries that live for `'a`.
pub unsafe fn array<'a, T>(start: *const T, count: usize) -> Outcome<&'a [T]> {
    valid(!start.is_null())?;
    // SAFETY: the caller's promise.
    Ok(unsafe { std::slice::from_raw_parts(start, count) })
}
