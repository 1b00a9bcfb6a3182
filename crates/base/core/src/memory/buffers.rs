//! Owned device and pinned memory.

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};

use gpushim_sys::cuda::*;

use crate::cuda::{Allocation, Device, DeviceRange, MemoryKind, Stream};
use crate::pinned::{self, shrink_before_free};
use crate::vendor::cuda;
use crate::{Error, Result, bail, warn_of};

/// Memory on a GPU, freed on drop.
#[derive(Debug)]
pub struct DeviceBuffer(Owned);

impl DeviceBuffer {
    /// Allocates `len` uninitialised bytes. An empty buffer has the address 0.
    pub fn new(device: Device, len: usize) -> Result<Self> {
        let allocate = || {
            let mut address = 0;
            cuda::cuMemAlloc(&mut address, len).map_err(|error| {
                let mut free = 0;
                match cuda::cuMemGetInfo(&mut free, &mut 0) {
                    Ok(()) => Error::from(error).while_doing(format_args!("{free} bytes are free")),
                    Err(_) => error.into(),
                }
            })?;
            Ok(address)
        };
        Owned::new(device, len, MemoryKind::Device, allocate).map(Self)
    }

    /// Frees memory from [`DeviceBuffer::into_raw`], `cuMemAlloc` or `cudaMalloc`; 0 is accepted.
    ///
    /// # Safety
    /// If `address` is a live allocation, nothing else owns it. Any other value gives an error.
    pub unsafe fn free_raw(address: u64) -> Result<()> {
        Owned::free_raw(address, &[MemoryKind::Device, MemoryKind::Managed])
    }

    /// All of its bytes.
    pub fn range(&self) -> DeviceRange<'_> {
        self.0.range
    }

    /// Frees it, and reports a failure that dropping would only log.
    pub fn free(self) -> Result<()> {
        self.0.free()
    }

    /// Gives up ownership, and returns the address.
    pub fn into_raw(self) -> u64 {
        ManuallyDrop::new(self).0.range.address()
    }
}

/// Page-locked host memory that every GPU can address, freed on drop.
#[derive(Debug)]
pub struct PinnedBuffer(Owned);

impl PinnedBuffer {
    /// Allocates `len` zeroed bytes in the context of `device`.
    pub fn new(device: Device, len: usize) -> Result<Self> {
        let buffer = Self::uninitialised(device, len)?;
        // SAFETY: the buffer is that long, and no reference covers it yet.
        unsafe { buffer.start().write_bytes(0, len) };
        Ok(buffer)
    }

    /// Allocates memory for a C caller, who gives it back through [`PinnedBuffer::free_raw`].
    pub fn allocate_raw(device: Device, len: usize) -> Result<*mut c_void> {
        Ok(ManuallyDrop::new(Self::uninitialised(device, len)?).0.range.address() as *mut c_void)
    }

    fn uninitialised(device: Device, len: usize) -> Result<Self> {
        let allocate = || {
            let (mut address, flags) =
                (ptr::null_mut(), CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
            pinned::free_those_of_ended_contexts();
            if let Some(address) = pinned::allocate(len, flags) {
                return Ok(address);
            }
            cuda::cuMemHostAlloc(&mut address, len, flags)?;
            Ok(address as u64)
        };
        Owned::new(device, len, MemoryKind::Pinned, allocate).map(Self)
    }

    /// Frees memory from [`PinnedBuffer::allocate_raw`] or `cudaMallocHost`; null is accepted.
    ///
    /// # Safety
    /// If `address` is a live allocation, nothing else owns it. Any other value gives an error.
    pub unsafe fn free_raw(address: *mut c_void) -> Result<()> {
        pinned::free_those_of_ended_contexts();
        Owned::free_raw(address as u64, &[MemoryKind::Pinned])
    }

    /// Frees it, and reports a failure that dropping would only log.
    pub fn free(self) -> Result<()> {
        self.0.free()
    }

    /// The range is not public, since safe code could then have the GPU write to bytes that it holds as a slice.
    pub(crate) fn range(&self) -> DeviceRange<'static> {
        self.0.range
    }

    fn start(&self) -> NonNull<u8> {
        NonNull::new(self.0.range.address() as *mut u8).unwrap_or(NonNull::dangling())
    }
}

impl Deref for PinnedBuffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the buffer owns these bytes of host memory.
        unsafe { std::slice::from_raw_parts(self.start().as_ptr(), self.0.range.len()) }
    }
}

impl DerefMut for PinnedBuffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `deref`, and the borrow is exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.start().as_ptr(), self.0.range.len()) }
    }
}

/// One whole allocation of either kind.
#[derive(Debug)]
struct Owned {
    range: DeviceRange<'static>,
    /// The generation of the range's context.
    generation: Option<u64>,
}

impl Owned {
    fn new(
        device: Device,
        len: usize,
        kind: MemoryKind,
        allocate: impl FnOnce() -> Result<u64>,
    ) -> Result<Self> {
        let context = device.primary_context()?;
        let _entered = context.enter()?;
        let (generation, address) = (context.generation()?, if len == 0 { Ok(0) } else { allocate() });
        let address = address.map_err(|error| {
            error.while_doing(format_args!("cannot allocate {len} bytes of {kind} for {device}"))
        })?;
        Ok(Self {
            range: DeviceRange::inside(address..address + len as u64, kind, device, context),
            generation,
        })
    }

    fn free_raw(address: u64, kinds: &[MemoryKind]) -> Result<()> {
        if address == 0 {
            return Ok(());
        }
        let Some(allocation @ Allocation { kind, start, end, device, .. }) = Allocation::containing(address)?
        else {
            bail!(
                InvalidArgument,
                "{address:#x} is not {}: it has been freed already, or was never allocated",
                kinds[0]
            );
        };
        if !kinds.contains(&kind) {
            bail!(InvalidArgument, "{address:#x} is {kind}, but this call frees {}", kinds[0]);
        }
        if allocation.is_mapped_in_segments(address)? {
            bail!(InvalidArgument, "{address:#x} was mapped by cuMemMap, so only cuMemUnmap can release it");
        }
        if start != address {
            let offset = address - start;
            bail!(
                InvalidArgument,
                "{address:#x} is {offset} bytes into the allocation at {start:#x}; pass its start"
            );
        }
        let range = DeviceRange::inside(start..end, kind, device, allocation.context(Stream::DEFAULT)?);
        Self { range, generation: None }.free()
    }

    fn free(self) -> Result<()> {
        ManuallyDrop::new(self).give_back()
    }

    /// Only for a value that is about to be dropped or forgotten.
    fn give_back(&self) -> Result<()> {
        // A reset has freed the memory already, and the address may be somebody else's by now.
        if self.range.is_empty() || self.range.context.has_ended(self.generation)? {
            pinned::free_those_of_ended_contexts();
            return Ok(());
        }
        let _entered = self.range.context.enter()?;
        let address = self.range.address();
        shrink_before_free(address);
        // SAFETY: the allocation is ours, and is not used again.
        unsafe {
            match self.range.kind() {
                MemoryKind::Pinned => {
                    pinned::free(address).unwrap_or_else(|| Ok(cuda::cuMemFreeHost(address as *mut c_void)?))
                }
                _ => Ok(cuda::cuMemFree(address)?),
            }
        }
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        warn_of(self.give_back(), format_args!("free {}", self.range));
    }
}
