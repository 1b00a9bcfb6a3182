//! The address of a function, which is looked up at its first call and may be withdrawn.

use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use crate::os::primitives::{AtomicPtr, AtomicUsize};

/// No function lies in the first page, so these values all mean "unbound".
const UNBOUND_VALUES: usize = 4096;

/// Each withdrawal leaves another unbound value, so a lookup that began before it cannot be stored after it.
#[derive(Default)]
pub(crate) struct Binding {
    pub(super) address: AtomicPtr<c_void>,
    pub(super) withdrawals: AtomicUsize,
}

impl Binding {
    #[inline(always)]
    pub(crate) fn get(&self) -> Option<NonNull<c_void>> {
        as_function(self.address.load(Acquire))
    }

    /// Takes no lock, so a library that wraps the lookup may call back in.
    pub(crate) fn bind(&self, look_up: impl Fn() -> Option<NonNull<c_void>>) -> Option<NonNull<c_void>> {
        let mut seen = self.address.load(Acquire);
        while as_function(seen).is_none() {
            let found = look_up()?.as_ptr();
            seen =
                self.address.compare_exchange(seen, found, AcqRel, Acquire).map_or_else(|now| now, |_| found);
        }
        as_function(seen)
    }

    /// Makes the next call look the function up again.
    pub(crate) fn withdraw(&self) {
        let round = self.withdrawals.fetch_add(1, Relaxed) + 1;
        self.address.swap(ptr::without_provenance_mut(round % UNBOUND_VALUES), Release);
    }
}

#[inline(always)]
fn as_function(value: *mut c_void) -> Option<NonNull<c_void>> {
    NonNull::new(value).filter(|address| address.addr().get() >= UNBOUND_VALUES)
}
