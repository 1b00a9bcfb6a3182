//! Telling the layer's own driver calls from the program's.
//!
//! They come through the drop-in like any others. The calls of a signal handler that interrupts the layer count as its
//! own too, so they never wait for what the thread itself holds.

use std::cell::Cell;

thread_local! {
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// While it lives, this thread's driver calls are the layer's own.
pub(super) struct Inside(());

impl Inside {
    /// `None` if the thread is inside already.
    pub(super) fn enter() -> Option<Self> {
        (!IS_INSIDE.replace(true)).then(|| Self(()))
    }
}

impl Drop for Inside {
    fn drop(&mut self) {
        IS_INSIDE.set(false);
    }
}
