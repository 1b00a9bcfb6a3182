//! GDRCopy: the one implementation that every family shares.
//!
//! libgdrapi is not thread-safe, so its calls take turns here, except for the copies.

mod pin;
pub(crate) mod registry;
mod session;

use parking_lot::{Mutex, MutexGuard};

pub(super) use self::pin::Pin;
pub(crate) use self::pin::PinOptions;
pub(super) use self::session::Session;
use crate::fork::PerProcess;

/// The unit in which the kernel module pins.
pub(crate) const GPU_PAGE: usize = 64 << 10;

fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: PerProcess<Mutex<()>> = PerProcess::new();
    TURN.get().lock()
}
