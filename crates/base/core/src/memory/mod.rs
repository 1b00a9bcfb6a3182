//! Memory that the library allocates for its callers.

mod buffers;
mod heap;

pub use self::buffers::{DeviceBuffer, PinnedBuffer};
pub(crate) use self::heap::{DeviceBlock, HeapBuffer, PhysicalMemory};
