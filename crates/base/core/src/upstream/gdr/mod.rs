//! libgdrapi's model of sessions, pins and mappings, over any provider, for the families that expose it.

pub mod allocation;
pub mod api;
mod offer;
pub mod versions;

pub use self::offer::Demand;
pub(crate) use self::offer::check_any_memory_maps;
pub use crate::mapping::{PinOptions, is_calling_libgdrapi};
