//! Pinned host memory that the library makes itself.

mod allocation;
mod first_touch;
mod pool;

pub use self::allocation::free_those_of_ended_contexts;
pub(crate) use self::allocation::{allocate, free, is_allocated};
pub(crate) use self::first_touch::{DRIVERS_PACE, back_untouched};
pub use self::pool::shrink_before_free;
pub(crate) use self::pool::{Slab, lease_slabs, pinned_bytes, release_after, slab_limit, slab_size};
