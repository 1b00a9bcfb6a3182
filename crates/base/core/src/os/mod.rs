//! The operating system, used as a guest in another program's process: through forks, signals and closed descriptors.

pub(crate) mod descriptors;
pub(crate) mod fallible;
pub(crate) mod host_memory;
mod pages;
mod shared_copy;
mod sync;
mod topology;

pub(crate) use rustix::param::page_size;

pub(crate) use self::descriptors::{
    Identity, MODE, StandardDescriptors, check_access, note_data_file, status_flags,
};
pub(crate) use self::pages::{Backing, HUGE_PAGE, Pages};
pub(crate) use self::shared_copy::copy_shared;
pub use self::shared_copy::store_fence;
pub use self::sync::*;
pub(crate) use self::topology::Node;
