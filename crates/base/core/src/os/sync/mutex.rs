//! The lock for state that a forked child may use.

use std::sync::{self, MutexGuard, PoisonError};

use super::signals::BlockedSignals;

/// The standard mutex, without poisoning: a panic has become its call's error already.
///
/// It sleeps on a futex of its own. parking_lot's locks sleep in one global table, which in a forked
/// child may be locked, or point into threads that are gone.
#[derive(Debug, Default)]
pub struct Mutex<T>(sync::Mutex<T>);

impl<T> Mutex<T> {
    /// An unlocked mutex.
    pub const fn new(value: T) -> Self {
        Self(sync::Mutex::new(value))
    }

    /// Waits for the lock.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For work that can be left undone, and that an exit handler may ask for while its own thread holds the lock.
    pub(crate) fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        self.0.try_lock().ok()
    }

    /// Runs `action` under the lock, and keeps this thread's signals for afterwards. It is for state that exit
    /// handlers use, since programs call `exit` from signal handlers.
    pub(crate) fn with_signals_held<R>(&self, action: impl FnOnce(&mut T) -> R) -> R {
        let _blocked = BlockedSignals::all_but_faults();
        action(&mut self.lock())
    }
}
