//! The memory end of a file transfer.

use std::marker::PhantomData;

use crate::error::{ErrorKind, Result, bail};
use crate::gpu::backlog::Backlog;
use crate::gpu::context::Context;
use crate::gpu::pointer::Allocation;
use crate::gpu::range::end_of;
use crate::gpu::{DeviceRange, MemoryKind, Stream};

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

    /// The same memory, for as long as this is borrowed.
    pub(crate) fn alias(&self) -> Buffer<'_> {
        Buffer(self.0)
    }

    pub(in crate::gpu) fn address(&self) -> u64 {
        match self.0 {
            Place::Known(range) => range.address(),
            Place::Host { address, .. } => address as u64,
        }
    }

    /// The range, unless the CPU can use the memory in place.
    pub(in crate::gpu) fn on_device(&self) -> Option<DeviceRange<'memory>> {
        match self.0 {
            Place::Known(range) if range.kind() != MemoryKind::Pinned => Some(range),
            _ => None,
        }
    }

    /// The context that has to copy it, if any has.
    pub(in crate::gpu) fn gpu_context(&self) -> Option<Context> {
        self.on_device().map(|range| range.context())
    }

    /// Whether it is inside one allocation that CUDA knows.
    pub(in crate::gpu) fn is_known(&self) -> bool {
        matches!(self.0, Place::Known(_))
    }

    pub(in crate::gpu) fn owner(&self) -> Option<Context> {
        match self.0 {
            Place::Known(range) => Some(range.context()),
            Place::Host { owner, .. } => owner,
        }
    }

    /// Whether [`Buffer::backlog`] would watch the same streams for both.
    pub(crate) fn has_same_owner(&self, other: &Buffer) -> bool {
        self.owner() == other.owner()
    }

    /// The default stream's work that may still be using the memory.
    pub(crate) fn backlog(&self) -> Result<Backlog> {
        Backlog::now(self.owner().as_slice())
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
