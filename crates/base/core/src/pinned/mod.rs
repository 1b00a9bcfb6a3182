//! Pinned host memory that the library makes itself.

mod pool;

pub use self::pool::shrink_before_free;
pub(crate) use self::pool::{Slab, lease_slabs, pinned_bytes, release_after, slab_limit, slab_size};
