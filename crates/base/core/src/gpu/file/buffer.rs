//! The memory end of a file transfer.

use std::marker::PhantomData;

use super::io::FileSide;
use crate::error::{Result, bail};
use crate::gpu::pointer::Allocation;
use crate::gpu::range::end_of;
use crate::gpu::transfer::{self, Progress};
use crate::gpu::{DeviceRange, Direction, MemoryKind, Stream, host_memory, ordering};

/// From this size on, a transfer is shared among threads.
pub(super) const SMALLEST_SHARED: usize = 1 << 20;

/// Device, managed, pinned or pageable memory.
#[derive(Debug)]
pub struct Buffer<'memory>(Place<'memory>);

#[derive(Clone, Copy, Debug)]
enum Place<'memory> {
    Known(DeviceRange<'memory>),
    Pageable { address: usize, len: usize, memory: PhantomData<&'memory mut [u8]> },
}

impl<'memory> From<DeviceRange<'memory>> for Buffer<'memory> {
    fn from(range: DeviceRange<'memory>) -> Self {
        Self(Place::Known(range))
    }
}

impl<'memory> From<&'memory mut [u8]> for Buffer<'memory> {
    fn from(bytes: &'memory mut [u8]) -> Self {
        Self(Place::Pageable {
            address: bytes.as_mut_ptr().expose_provenance(),
            len: bytes.len(),
            memory: PhantomData,
        })
    }
}

impl<'memory> Buffer<'memory> {
    /// Finds out what kind of memory is at `address`, without starting CUDA.
    ///
    /// # Safety
    /// The memory stays valid for `'memory`, and for writing if it is read into.
    pub unsafe fn from_raw(address: u64, len: usize) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::from_raw_for_stream(address, len, Stream::DEFAULT) }
    }

    /// The same for a buffer that will be used on `stream`; see [`DeviceRange::from_raw_for_stream`].
    ///
    /// # Safety
    /// As for [`Buffer::from_raw`].
    pub unsafe fn from_raw_for_stream(address: u64, len: usize, stream: Stream) -> Result<Self> {
        if address == 0 && len > 0 {
            bail!(InvalidArgument, "the buffer is NULL");
        }
        end_of(address, len)?;
        if len > 0 && Allocation::is_known(address)? {
            // SAFETY: the caller's promise.
            return unsafe { DeviceRange::from_raw_for_stream(address, len, stream) }.map(Self::from);
        }
        Ok(Self(Place::Pageable { address: address as usize, len, memory: PhantomData }))
    }

    /// The length in bytes.
    pub fn len(&self) -> usize {
        match self.0 {
            Place::Known(range) => range.len(),
            Place::Pageable { len, .. } => len,
        }
    }

    /// Whether the length is 0.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(super) fn slice(&self, offset: usize, len: usize) -> Result<Self> {
        assert!(offset + len <= self.len());
        Ok(Self(match self.0 {
            Place::Known(range) => Place::Known(range.slice(offset, len)?),
            Place::Pageable { address, memory, .. } => {
                Place::Pageable { address: address + offset, len, memory }
            }
        }))
    }

    /// The range, unless the CPU can use the memory in place.
    pub(super) fn on_device(&self) -> Option<DeviceRange<'memory>> {
        match self.0 {
            Place::Known(range) if range.kind() != MemoryKind::Pinned => Some(range),
            _ => None,
        }
    }

    pub(super) fn is_on_device(&self) -> bool {
        self.on_device().is_some()
    }

    /// Fails for memory that our own code could not touch.
    pub(super) fn check_host_memory(&self) -> Result<()> {
        match self.0 {
            Place::Known(_) => Ok(()),
            Place::Pageable { address, len, .. } => host_memory::check(address as u64, len),
        }
    }

    /// Waits for the stream's earlier work, which may still be using the memory or the file.
    pub(super) fn await_stream(&self, stream: Stream) -> Result<()> {
        let owner = match self.0 {
            Place::Known(range) => Some(range.context()),
            Place::Pageable { .. } => None,
        };
        if !ordering::await_earlier_work(stream, owner)? {
            bail!(
                InvalidState,
                "the stream is being captured into a graph, which cannot hold file transfers"
            );
        }
        Ok(())
    }

    /// Moves the whole buffer, in parallel if it is large.
    pub(super) fn exchange(&self, direction: Direction, file: &FileSide, stream: Stream) -> Progress {
        let is_large = self.len() >= SMALLEST_SHARED;
        let address = match self.0 {
            _ if self.is_empty() => return Progress::default(),
            Place::Known(range) if self.is_on_device() => {
                return transfer::exchange(&range, direction, file, stream, is_large).into();
            }
            Place::Known(range) => range.address() as usize,
            Place::Pageable { address, .. } => address,
        };
        // SAFETY: the buffer is host memory that is valid for the direction, and chunks do not overlap.
        transfer::in_parallel(self.len(), &|chunk| unsafe {
            file.exchange(direction, chunk.start, (address + chunk.start) as *mut u8, chunk.len())
        })
    }
}
