//! The operating system, used as a guest in another program's process: through forks, signals and closed descriptors.

pub(crate) mod descriptors;
pub(crate) mod fallible;
pub(crate) mod host_memory;
mod memory_room;
mod pages;
mod shared_copy;
mod sync;
mod topology;

pub(crate) use rustix::param::page_size;

pub(crate) use self::descriptors::{
    Identity, MODE, StandardDescriptors, check_access, note_data_file, status_flags,
};
pub(crate) use self::memory_room::has_room_for;
pub(crate) use self::pages::{Backing, HUGE_PAGE, Pages};
pub(crate) use self::shared_copy::copy_shared;
pub use self::shared_copy::store_fence;
pub use self::sync::*;
pub(crate) use self::topology::{MemoryPolicy, Node};

/// The text of a file in `/proc` or `/sys`. It is empty if that cannot be read.
fn read_kernel_file(path: impl AsRef<std::path::Path>) -> String {
    let _reserved = StandardDescriptors::reserve();
    String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()
}

/// The time on a clock that all processes share, which `Instant` does not tell.
pub(crate) fn now() -> std::time::Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::Monotonic).try_into().unwrap_or_default()
}
