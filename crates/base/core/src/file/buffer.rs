//! The memory end of a file transfer.

use crate::cuda::{Allocation, Context, DeviceRange, MemoryKind, Stream, end_of};
use crate::{ErrorKind, Result, bail};

/// Device, managed, pinned or pageable memory.
#[derive(Debug)]
pub struct Buffer<'memory> {
    pub(crate) address: u64,
    len: usize,
    /// For pinned memory of several allocations, this is the first one's.
    pub(crate) owner: Option<Context>,
    /// Set if it is inside one allocation that CUDA knows.
    pub(crate) known: Option<DeviceRange<'memory>>,
    /// Kept apart from `known`: optimised code tests the kind even of a `None`, which Valgrind reports in users' programs.
    needs_copier: bool,
}

impl<'memory> From<DeviceRange<'memory>> for Buffer<'memory> {
    fn from(range: DeviceRange<'memory>) -> Self {
        let (address, len, needs_copier) = (range.address(), range.len(), range.kind() != MemoryKind::Pinned);
        Self { address, len, owner: Some(range.context), known: Some(range), needs_copier }
    }
}

impl<'memory> From<&'memory mut [u8]> for Buffer<'memory> {
    fn from(bytes: &'memory mut [u8]) -> Self {
        Self {
            address: bytes.as_mut_ptr() as u64,
            len: bytes.len(),
            owner: None,
            known: None,
            needs_copier: false,
        }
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
        Ok(Self { address, len, owner, known: None, needs_copier: false })
    }

    /// The length in bytes.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the length is 0.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The same memory, for as long as this is borrowed.
    pub(crate) fn alias(&self) -> Buffer<'_> {
        Buffer { ..*self }
    }

    /// The context that has to copy it, unless the CPU can use it in place.
    pub(crate) fn copier(&self) -> Option<Context> {
        self.owner.filter(|_| self.needs_copier)
    }
}

/// The allocation at `start`, if pinned allocations cover everything up to `end` without a gap.
fn first_of_adjoining_pinned(start: u64, end: u64) -> Result<Option<Allocation>> {
    let (mut reached, mut first) = (start, None);
    while reached < end {
        let pinned = Allocation::containing(reached)?.filter(|next| next.kind == MemoryKind::Pinned);
        let Some(next) = pinned.filter(|next| next.end > reached) else {
            return Ok(None);
        };
        (reached, first) = (next.end, first.or(Some(next)));
    }
    Ok(first)
}
