//! GDRCopy: the one implementation that every family shares.
//!
//! libgdrapi is not thread-safe, so its calls take turns here, except for the copies.

mod pin;
pub mod registry;
mod session;

use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

pub(super) use self::pin::Pin;
pub use self::pin::PinOptions;
pub(super) use self::session::Session;
use crate::error::{Result, bail};
use crate::loader::Version;
use crate::settings::{self, GdrMode};
use crate::sync::PerProcess;
use crate::vendor::gdrapi;

/// The unit in which the kernel module pins.
pub const GPU_PAGE: usize = 64 << 10;

static TURN: PerProcess<ReentrantMutex<()>> = PerProcess::new();

/// Loads libgdrapi, unless it is turned off.
pub fn library_version() -> Result<Version> {
    if settings::GDR.get()? == Some(GdrMode::Off) {
        bail!(Unsupported, "GPUSHIM_GDR turns GDRCopy off");
    }
    gdrapi::version()
}

fn take_turn() -> ReentrantMutexGuard<'static, ()> {
    TURN.get().lock()
}

/// Whether this thread is inside libgdrapi on our behalf.
pub fn is_calling_libgdrapi() -> bool {
    TURN.get().is_owned_by_current_thread()
}
