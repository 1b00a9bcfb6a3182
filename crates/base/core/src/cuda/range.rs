//! Checked ranges of memory that a GPU can address.

use std::ffi::c_uint;
use std::marker::PhantomData;
use std::ops::Range;

use gpushim_sys::cuda::*;

use super::{Allocation, Context, Device, MemoryKind, RelaxedCapture, Stream, captures, pointer};
use crate::vendor::cuda;
use crate::{Result, bail, error};

/// Bytes that are known to lie inside device, managed or pinned memory.
#[derive(Clone, Copy, Debug, derive_more::Display)]
#[display("{len} bytes of {kind} at {address:#x}")]
pub struct DeviceRange<'memory> {
    address: u64,
    len: usize,
    kind: MemoryKind,
    device: Device,
    pub(crate) context: Context,
    /// The byte before it may be another allocation's, and no copy of the driver's can span the two.
    pub(crate) begins_allocation: bool,
    memory: PhantomData<&'memory [u8]>,
}

impl<'memory> DeviceRange<'memory> {
    /// Checks with the driver that `len` bytes at `address` are allocated.
    ///
    /// # Safety
    /// The memory stays allocated for `'memory`, and no Rust reference covers it meanwhile. Memory from
    /// `cuMemMap` or a pool may be used in this thread's current context, which then lasts as long.
    #[inline]
    pub unsafe fn from_raw(address: u64, len: usize) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::from_raw_for_stream(address, len, Stream::DEFAULT) }
    }

    /// The same for a range that will be used on `stream`, whose context serves if this thread has none.
    ///
    /// # Safety
    /// As for [`DeviceRange::from_raw`], also for the stream's context.
    #[inline]
    pub unsafe fn from_raw_for_stream(address: u64, len: usize, stream: Stream) -> Result<Self> {
        let Some(allocation) = Allocation::containing(address)? else {
            match address {
                0 => bail!(InvalidArgument, "the device pointer is NULL"),
                _ => bail!(
                    InvalidArgument,
                    "{address:#x} is not device memory: it is a host pointer, or has been freed"
                ),
            }
        };
        allocation.check_bounds(address, len, stream)?;
        let (Allocation { start, kind, device, .. }, context) = (allocation, allocation.context(stream)?);
        Ok(Self {
            address,
            len,
            kind,
            device,
            context,
            begins_allocation: address == start,
            memory: PhantomData,
        })
    }

    /// The whole allocation around `address`. `None` if CUDA knows none there, or if it may have holes.
    ///
    /// # Safety
    /// As for [`DeviceRange::from_raw_for_stream`].
    pub(crate) unsafe fn whole_allocation(address: u64, stream: Stream) -> Result<Option<Self>> {
        let Some(allocation) = Allocation::containing(address)? else { return Ok(None) };
        let Allocation { start, end, kind, device, .. } = allocation;
        let whole = |context| Self::inside(start..end, kind, device, context);
        (!allocation.is_mapped_in_segments(address)?)
            .then(|| allocation.context(stream).map(whole))
            .transpose()
    }

    /// For memory that the caller knows to be allocated.
    pub(crate) fn inside(addresses: Range<u64>, kind: MemoryKind, device: Device, context: Context) -> Self {
        let (address, len) = (addresses.start, (addresses.end - addresses.start) as usize);
        Self { address, len, kind, device, context, begins_allocation: true, memory: PhantomData }
    }

    pub(crate) fn addresses(&self) -> Range<u64> {
        self.address..self.address + self.len as u64
    }

    /// The `len` bytes from `offset` on.
    pub fn slice(&self, offset: usize, len: usize) -> Result<Self> {
        if offset.checked_add(len).is_none_or(|end| end > self.len) {
            bail!(OutOfRange, "{len} bytes at offset {offset} do not fit in {self}");
        }
        let begins_allocation = self.begins_allocation && offset == 0;
        Ok(Self { address: self.address + offset as u64, len, begins_allocation, ..*self })
    }

    /// The address of the first byte, as kernels see it.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// The length in bytes.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the length is 0.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The kind of memory, which is never [`MemoryKind::Pageable`].
    pub fn kind(&self) -> MemoryKind {
        self.kind
    }

    /// The device that owns the memory.
    pub fn device(&self) -> Device {
        self.device
    }

    /// Makes the driver's blocking copies to this memory finish before they return, as RDMA needs.
    ///
    /// `cuMemMap` memory has no such attribute, so for it the flag is set on the whole context.
    pub fn set_sync_memops(&self) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        self.request_sync_memops().map_err(|error| error.while_doing("cannot set SYNC_MEMOPS"))
    }

    fn request_sync_memops(&self) -> Result<()> {
        let (_entered, _relaxed) = (self.context.enter()?, RelaxedCapture::begin()?);
        let (attribute, on) = (CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, 1 as c_uint);
        // SAFETY: this attribute's value is an unsigned int.
        match unsafe { cuda::cuPointerSetAttribute((&raw const on).cast(), attribute, self.address) } {
            Err(error) if error.code == Some(CUDA_ERROR_NOT_SUPPORTED) => {}
            outcome => return Ok(outcome?),
        }
        log::debug!("{self} takes no SYNC_MEMOPS attribute, so its context gets the flag");
        let mut flags = 0;
        cuda::cuCtxGetFlags(&mut flags)?;
        match flags & CU_CTX_SYNC_MEMOPS {
            0 if captures::is_any_known() => {
                bail!(
                    InvalidState,
                    "setting its context's flag would spoil the graph capture that is under way"
                )
            }
            0 => Ok(cuda::cuCtxSetFlags(flags | CU_CTX_SYNC_MEMOPS)?),
            _ => Ok(()),
        }
    }
}

/// The address after `len` bytes at `address`.
#[inline]
pub(crate) fn end_of(address: u64, len: usize) -> Result<u64> {
    let end = address.checked_add(len as u64).filter(|_| len <= isize::MAX as usize);
    end.ok_or_else(|| {
        error!(
            OutOfRange,
            "the size {len} at {address:#x} overflows the address space; is it a negative number?"
        )
    })
}

impl Allocation {
    /// Checks that `len` bytes at `address`, which is inside, do not run past the end. `stream` may lend a context.
    #[inline]
    pub(crate) fn check_bounds(&self, address: u64, len: usize, stream: Stream) -> Result<()> {
        let room = self.room(address, end_of(address, len)?, stream)?;
        if len > room {
            let kind = self.kind;
            bail!(
                OutOfRange,
                "{len} bytes at {address:#x} run past the end of the {kind} there, which has room for {room}"
            );
        }
        Ok(())
    }

    /// How many bytes there are from `address` on. Nothing past `wanted` is looked at.
    #[inline]
    pub(crate) fn room(&self, address: u64, wanted: u64, stream: Stream) -> Result<usize> {
        let end = match self.is_mapped_in_segments(address)? {
            true if self.kind == MemoryKind::Pinned => end_of_mapped_on_host(address, wanted)?,
            true => end_of_mapped(self.context(stream)?, address, wanted)?,
            false => self.end,
        };
        Ok((end - address) as usize)
    }
}

/// Follows adjoining `cuMemMap` segments from `start`, as far as `wanted` at most.
fn end_of_mapped(context: Context, start: u64, wanted: u64) -> Result<u64> {
    let _entered = context.enter()?;
    let mut reached = start;
    while reached < wanted {
        let (mut base, mut size) = (0, 0);
        match cuda::cuMemGetAddressRange(&mut base, &mut size, reached) {
            Err(error) if error.code == Some(CUDA_ERROR_NOT_FOUND) && reached == start => {
                bail!(
                    InvalidArgument,
                    "the memory at {start:#x} is mapped but not accessible; call cuMemSetAccess"
                )
            }
            Err(error) if error.code == Some(CUDA_ERROR_NOT_FOUND) => break,
            outcome => outcome?,
        }
        reached = base + size as u64;
    }
    Ok(reached)
}

/// The same for host memory, whose segments `cuMemGetAddressRange` puts at address 0.
fn end_of_mapped_on_host(start: u64, wanted: u64) -> Result<u64> {
    let mut reached = start;
    while reached < wanted
        && let Some(segment) = pointer::segment_at(reached)?
    {
        reached = segment.end;
    }
    Ok(reached)
}
