//! Counts a function's calls, and fails those that `GPUSHIM_SIM_FAIL` or the program's hook picks.

use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::hook;
use crate::settings::settings;

/// The entrance of one simulated function.
#[derive(Debug)]
pub struct Gate {
    name: &'static str,
    calls: AtomicU64,
}

impl Gate {
    /// The gate of the function with this documented name.
    pub const fn new(name: &'static str) -> Self {
        Self { name, calls: AtomicU64::new(0) }
    }

    /// The function's documented name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Like [`Gate::pass`], for calls so short that a shared counter would be their main cost.
    #[inline]
    pub fn pass_uncounted(&self) -> Option<i32> {
        if settings().ok()?.faults.is_empty() && !hook::exists() { None } else { self.pass() }
    }

    /// Counts a call, and returns the code that it must fail with, if any.
    pub fn pass(&self) -> Option<i32> {
        let call = self.calls.fetch_add(1, Ordering::Relaxed) + 1;
        let mut faults = settings().ok()?.faults.iter();
        faults
            .find(|fault| fault.function.eq_ignore_ascii_case(self.name) && fault.calls.contains(&call))
            .map(|fault| fault.code)
            .or_else(|| hook::ask(self.name))
    }
}

impl AsRef<str> for Gate {
    fn as_ref(&self) -> &str {
        self.name
    }
}

/// The calls that the gates with this name have counted, or -1 if there is none.
pub fn calls_of<'a>(gates: impl IntoIterator<Item = &'a Gate>, name: &str) -> i64 {
    let named = gates.into_iter().filter(|gate| gate.name == name);
    named.map(|gate| gate.calls.load(Ordering::Relaxed) as i64).reduce(|sum, calls| sum + calls).unwrap_or(-1)
}

/// The argument of an inspection function, or "".
///
/// # Safety
/// `pointer` is null or a C string that lives for `'a`.
pub unsafe fn text<'a>(pointer: *const c_char) -> &'a str {
    // SAFETY: the caller's promise.
    if pointer.is_null() { "" } else { unsafe { CStr::from_ptr(pointer) }.to_str().unwrap_or("") }
}
