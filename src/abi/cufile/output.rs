//! Results that cuFile returns through a pointer.

use gpushim_core::upstream::cufile::{Outcome, valid};

/// Refuses a null pointer before `value` has any effect.
///
/// # Safety
/// `result` is null or valid for writing.
pub(super) unsafe fn store<T>(result: *mut T, value: impl FnOnce() -> Outcome<T>) -> Outcome {
    valid(!result.is_null())?;
    // SAFETY: the caller's promise.
    value().map(|value| unsafe { result.write(value) })
}
