//! The work, as a safe Rust API.
//!
//! Every call runs on the device that owns the memory or that the argument names, from any thread.
//! It leaves the thread's current context as it was, unless its job is to select a device.

pub(crate) mod backlog;
mod captures;
mod context;
mod copies;
mod copy;
mod copy_kernel;
mod cumem;
mod device;
mod direction;
mod dmabuf;
mod feature;
pub mod file;
#[doc(hidden)]
pub mod gdr;
mod host_memory;
#[doc(hidden)]
pub mod layer;
mod mappable;
mod mapping;
mod memory;
mod ordering;
mod pointer;
mod range;
mod recycler;
pub mod request;
mod stream;
pub mod transfer;
mod view;

pub use device::{Capabilities, Device};
#[doc(hidden)]
pub use direction::Direction;
pub use dmabuf::{DmaBuf, DmaBufMapping};
pub use feature::Feature;
pub use mapping::{Mapping, Provider, StandIn, store_fence};
pub use memory::{DeviceBuffer, PinnedBuffer};
pub use ordering::Completion;
pub use pointer::MemoryKind;
pub use range::DeviceRange;
pub use stream::Stream;

/// The size of a host page, which is 64 KiB on some machines.
fn page_size() -> usize {
    // SAFETY: sysconf only reads a system constant.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}
