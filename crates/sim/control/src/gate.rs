//! Counts a function's calls, and fails those that `GPUSHIM_SIM_FAIL` picks.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::settings;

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

    /// How often it has been called.
    pub fn calls(&self) -> u64 {
        self.calls.load(Ordering::Relaxed)
    }

    /// Like [`Gate::pass`], for calls so short that a shared counter would be their main cost.
    #[inline]
    pub fn pass_uncounted(&self) -> Option<i32> {
        if settings().ok()?.faults.is_empty() { None } else { self.pass() }
    }

    /// Counts a call, and returns the code that it must fail with, if any.
    pub fn pass(&self) -> Option<i32> {
        let call = self.calls.fetch_add(1, Ordering::Relaxed) + 1;
        let mut faults = settings().ok()?.faults.iter();
        faults
            .find(|fault| fault.function.eq_ignore_ascii_case(self.name) && fault.calls.contains(&call))
            .map(|fault| fault.code)
    }
}
