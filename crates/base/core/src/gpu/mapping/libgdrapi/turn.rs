//! libgdrapi is not thread-safe, so its calls take turns, except for the copies.

use std::cell::Cell;
use std::sync::MutexGuard;

use crate::sync::{Mutex, PerProcess};

static TURN: PerProcess<Mutex<()>> = PerProcess::new();

thread_local! {
    static HAS_TURN: Cell<bool> = const { Cell::new(false) };
}

/// Ends the turn on drop, unless the thread had it already.
pub(super) struct Turn(Option<MutexGuard<'static, ()>>);

/// A thread may take it again, since libgdrapi and log callbacks call back in.
pub(super) fn take_turn() -> Turn {
    Turn((!HAS_TURN.replace(true)).then(|| TURN.get().lock()))
}

impl Drop for Turn {
    fn drop(&mut self) {
        HAS_TURN.set(self.0.is_none());
    }
}

/// Whether this thread is inside libgdrapi on our behalf.
pub fn is_calling_libgdrapi() -> bool {
    HAS_TURN.get()
}
