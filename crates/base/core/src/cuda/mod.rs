//! The driver's objects as Rust types: devices, contexts, streams and ranges of memory.

mod batch;
pub(crate) mod captures;
mod context;
mod device;
mod dmabuf;
mod ordering;
pub(crate) mod pointer;
mod range;
mod spares;
mod stream;
mod wait;

pub(crate) use self::batch::{CopyBatch, Rows};
pub(crate) use self::context::Context;
pub(crate) use self::device::LiveContexts;
pub use self::device::{Capabilities, Device};
pub use self::dmabuf::{DmaBuf, DmaBufMapping};
pub use self::ordering::Completion;
pub(crate) use self::ordering::run_in_context;
pub(crate) use self::pointer::Allocation;
pub use self::pointer::MemoryKind;
pub use self::range::DeviceRange;
pub(crate) use self::range::end_of;
pub(crate) use self::spares::{Lease, PerContext};
pub use self::stream::Stream;
pub(crate) use self::stream::{Event, RelaxedCapture};
pub(crate) use self::wait::{StreamWait, being_captured, has_faulted};
