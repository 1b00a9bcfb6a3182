//! libgdrapi's model of sessions, pins and mappings, over any provider, for the families that expose it.

pub mod allocation;
pub mod api;
mod offer;
pub mod versions;

pub(super) use self::offer::check_offered_to_anyone;
pub use self::offer::{Anyone, Caller, UserOfOurAllocator, offer_window_to_all};
pub use super::mapping::{PinOptions, is_calling_libgdrapi};
