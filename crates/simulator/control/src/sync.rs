//! Synchronisation for libraries whose program may fork at any instant.
//!
//! A child has only the thread that forked, so it must never wait for what another thread had begun.
//! That rules out `Once`, and locks that share a global table of waiters.

use std::marker::PhantomData;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{MutexGuard, PoisonError};

/// A lock that a caught panic does not poison. A forked child may take it only through [`PerProcess`].
#[derive(Debug, Default)]
pub struct Mutex<T>(std::sync::Mutex<T>);

impl<T> Mutex<T> {
    /// An unlocked one.
    pub const fn new(value: T) -> Self {
        Self(std::sync::Mutex::new(value))
    }

    /// Waits for the lock.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A value that is made on first use and never freed. Threads that race each make one, and one is kept.
#[derive(Debug)]
pub struct Published<T>(AtomicPtr<T>, PhantomData<T>);

impl<T> Published<T> {
    /// One with no value yet.
    #[allow(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()), PhantomData)
    }

    /// The value, which is replaced unless it `is_valid`, and whether this call made it.
    pub fn get(&self, is_valid: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> (&T, bool) {
        let known = self.0.load(Ordering::Acquire);
        // SAFETY: a published value is never freed.
        if let Some(value) = unsafe { known.as_ref() }.filter(|value| is_valid(value)) {
            return (value, false);
        }
        let ours = Box::into_raw(Box::new(make()));
        // SAFETY: ours is either published or known to nobody else, and a winner's is published.
        unsafe {
            match self.0.compare_exchange(known, ours, Ordering::AcqRel, Ordering::Acquire) {
                Ok(_) => (&*ours, true),
                Err(theirs) => {
                    drop(Box::from_raw(ours));
                    (&*theirs, false)
                }
            }
        }
    }
}

/// Locked state of which a forked child gets a new, empty copy.
#[derive(Debug)]
pub struct PerProcess<T>(Published<(u32, Mutex<T>)>);

impl<T: Default> PerProcess<T> {
    /// Nothing is made until the first use.
    #[allow(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self(Published::new())
    }

    /// Waits for the lock of this process's copy.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        let process = std::process::id();
        let ((_, state), _) = self.0.get(|(owner, _)| *owner == process, || (process, Mutex::default()));
        state.lock()
    }
}
