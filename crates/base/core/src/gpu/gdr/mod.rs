//! GDRCopy: the one implementation that every family shares.

pub mod allocation;
mod pin;
pub mod registry;
mod session;
mod turn;
pub mod versions;

pub(super) use self::pin::Pin;
pub use self::pin::PinOptions;
pub(super) use self::session::Session;
pub use self::turn::is_calling_libgdrapi;
use self::turn::take_turn;

/// The unit in which the kernel module pins.
pub const GPU_PAGE: usize = 64 << 10;
