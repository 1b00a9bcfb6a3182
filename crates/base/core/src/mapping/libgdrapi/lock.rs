//! libgdrapi is not thread-safe, so its calls take turns, except for the copies.

use std::cell::Cell;
use std::sync::MutexGuard;

use crate::os::{Mutex, PerProcess};

static LOCK: PerProcess<Mutex<()>> = PerProcess::new();

thread_local! {
    static HOLDS_LOCK: Cell<bool> = const { Cell::new(false) };
}

/// Unlocks on drop, unless the thread had it already.
pub(super) struct LibraryLock(Option<MutexGuard<'static, ()>>);

/// A thread may take it again, since libgdrapi and log callbacks call back in.
pub(super) fn lock_library() -> LibraryLock {
    LibraryLock((!HOLDS_LOCK.replace(true)).then(|| LOCK.get().lock()))
}

impl Drop for LibraryLock {
    fn drop(&mut self) {
        HOLDS_LOCK.set(self.0.is_none());
    }
}

/// Whether this thread is inside libgdrapi on our behalf.
pub fn is_calling_libgdrapi() -> bool {
    HOLDS_LOCK.get()
}
