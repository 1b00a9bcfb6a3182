//! The memory end of a file transfer.

use std::marker::PhantomData;
use std::ops::Range;

use super::io::FileSide;
use crate::error::{ErrorKind, Result, bail};
use crate::gpu::backlog::Backlog;
use crate::gpu::context::Context;
use crate::gpu::pointer::Allocation;
use crate::gpu::range::end_of;
use crate::gpu::recycler::{self, Lease};
use crate::gpu::stream::RelaxedCapture;
use crate::gpu::transfer::{self, Progress};
use crate::gpu::{DeviceRange, Direction, MemoryKind, Stream, host_memory, ordering};

/// From this size on, a transfer is shared among threads.
pub(crate) const SMALLEST_PARALLEL: usize = 1 << 20;

/// Device, managed, pinned or pageable memory.
#[derive(Debug)]
pub struct Buffer<'memory>(Place<'memory>);

#[derive(Clone, Copy, Debug)]
enum Place<'memory> {
    Known(DeviceRange<'memory>),
    /// Ordinary memory, or pinned memory of several allocations, of which the first has that `owner`.
    Host {
        address: usize,
        len: usize,
        owner: Option<Context>,
        memory: PhantomData<&'memory mut [u8]>,
    },
}

impl<'memory> From<DeviceRange<'memory>> for Buffer<'memory> {
    fn from(range: DeviceRange<'memory>) -> Self {
        Self(Place::Known(range))
    }
}

impl<'memory> From<&'memory mut [u8]> for Buffer<'memory> {
    fn from(bytes: &'memory mut [u8]) -> Self {
        Self(Place::Host {
            address: bytes.as_mut_ptr().expose_provenance(),
            len: bytes.len(),
            owner: None,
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
        let (end, mut owner) = (end_of(address, len)?, None);
        if len > 0 && Allocation::is_known(address)? {
            // SAFETY: the caller's promise.
            match unsafe { DeviceRange::from_raw_for_stream(address, len, stream) } {
                Err(error) if error.kind() == ErrorKind::OutOfRange => {
                    owner = first_of_adjoining_pinned(address, end)?.ok_or(error)?.owner;
                }
                range => return range.map(Self::from),
            }
        }
        Ok(Self(Place::Host { address: address as usize, len, owner, memory: PhantomData }))
    }

    /// The length in bytes.
    pub fn len(&self) -> usize {
        match self.0 {
            Place::Known(range) => range.len(),
            Place::Host { len, .. } => len,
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
            Place::Host { address, owner, memory, .. } => {
                Place::Host { address: address + offset, len, owner, memory }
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
            Place::Host { address, len, .. } => host_memory::check(address as u64, len),
        }
    }

    fn owner(&self) -> Option<Context> {
        match self.0 {
            Place::Known(range) => Some(range.context()),
            Place::Host { owner, .. } => owner,
        }
    }

    /// The default stream's work that may still be using the memory.
    pub(crate) fn backlog(&self) -> Result<Backlog> {
        Backlog::now(self.owner())
    }

    /// Waits for the stream's earlier work, which may still be using the memory or the file.
    pub(super) fn await_stream(&self, stream: Stream) -> Result<()> {
        if !ordering::await_earlier_work(stream, self.owner())? {
            bail!(
                InvalidState,
                "the stream is being captured into a graph, which cannot hold file transfers"
            );
        }
        Ok(())
    }

    /// A stream that waits for no other, for the copies to or from device memory.
    pub(super) fn lease_stream(&self) -> Result<Option<Lease<Stream>>> {
        let Some(context) = self.on_device().map(|range| range.context()) else { return Ok(None) };
        let (_entered, _relaxed) = (context.enter()?, RelaxedCapture::begin());
        match recycler::stream(context) {
            // Drivers before CUDA 12 cannot keep our streams.
            Err(error) if error.kind() == ErrorKind::Unsupported => Ok(None),
            leased => leased.map(Some),
        }
    }

    /// Moves the whole buffer, in parallel if it is large.
    pub(super) fn exchange(&self, direction: Direction, file: &FileSide, stream: Stream) -> Progress {
        let is_large = self.len() >= SMALLEST_PARALLEL;
        let address = match self.0 {
            _ if self.is_empty() => return Progress::default(),
            Place::Known(range) if self.is_on_device() => {
                return transfer::exchange(&range, direction, file, stream, is_large).into();
            }
            Place::Known(range) => range.address() as usize,
            Place::Host { address, .. } => address,
        };
        // SAFETY: the buffer is host memory that is valid for the direction, and chunks do not overlap.
        let work = |chunk: Range<usize>| unsafe {
            file.exchange(direction, chunk.start, (address + chunk.start) as *mut u8, chunk.len())
        };
        if file.is_sequential { work(0..self.len()) } else { transfer::in_parallel(self.len(), &work) }
    }
}

/// The allocation at `start`, if pinned allocations cover everything up to `end` without a gap.
fn first_of_adjoining_pinned(start: u64, end: u64) -> Result<Option<Allocation>> {
    let (mut reached, mut first) = (start, None);
    while reached < end {
        let pinned = Allocation::containing(reached)?.filter(|next| next.kind == MemoryKind::Pinned);
        let Some(next) = pinned.filter(|next| next.base + next.size as u64 > reached) else {
            return Ok(None);
        };
        (reached, first) = (next.base + next.size as u64, first.or(Some(next)));
    }
    Ok(first)
}
