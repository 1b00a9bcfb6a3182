//! A pair of fences of which one side pays for both, through `membarrier`.
//!
//! That keeps a locked instruction out of every small copy.

use std::sync::atomic::{Ordering, compiler_fence, fence};
use std::time::Duration;

use once_cell::race::OnceBool;
use rustix::thread::MembarrierCommand::{PrivateExpedited, RegisterPrivateExpedited};
use rustix::thread::membarrier;

static IS_ENABLED: OnceBool = OnceBool::new();

/// Whether this thread may use [`light_fence`]. A process's first call takes some 10 ms in the kernel.
pub(crate) fn enable_light_fence() -> bool {
    let is_enabled = IS_ENABLED.get_or_init(|| membarrier(RegisterPrivateExpedited).is_ok());
    // Pairs with a heavy fence that did not yet see the registration.
    fence(Ordering::SeqCst);
    is_enabled
}

/// A full fence, but only against [`heavy_fence`].
#[inline(always)]
pub(crate) fn light_fence() {
    compiler_fence(Ordering::SeqCst);
}

pub(crate) fn heavy_fence() {
    fence(Ordering::SeqCst);
    if IS_ENABLED.get() == Some(true) && membarrier(PrivateExpedited).is_err() {
        // A sandbox has since forbidden the call. Store buffers drain in far less time than this.
        std::thread::sleep(Duration::from_millis(1));
    }
}
