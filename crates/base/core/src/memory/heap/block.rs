//! One `cuMemCreate` allocation, at an address of its own.

use std::ffi::{c_int, c_void};
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::os::fd::{FromRawFd, OwnedFd};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use gpushim_sys::cuda::*;

use super::buddies::SHARED_BLOCK;
use crate::cuda::Device;
use crate::os::StandardDescriptors;
use crate::vendor::cuda;
use crate::{Error, Result, both, error, warn_of};

const BY_DESCRIPTOR: CUmemAllocationHandleType = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

fn location(device: Device) -> CUmemLocation {
    CUmemLocation::new(CU_MEM_LOCATION_TYPE_DEVICE, device.ordinal() as c_int)
}

/// A reference to memory from `cuMemCreate`, released on drop.
pub(crate) struct PhysicalMemory(CUmemGenericAllocationHandle);

impl PhysicalMemory {
    /// Creates at least `len` bytes, and returns their number too.
    pub(crate) fn create(
        at: CUmemLocation,
        types: CUmemAllocationHandleType,
        for_rdma: bool,
        len: usize,
    ) -> Result<(Self, usize)> {
        let mut properties =
            CUmemAllocationProp { r#type: CU_MEM_ALLOCATION_TYPE_PINNED, location: at, ..Default::default() };
        (properties.requestedHandleTypes, properties.allocFlags.gpuDirectRDMACapable) =
            (types, for_rdma.into());
        let (mut unit, mut handle) = (0, 0);
        cuda::cuMemGetAllocationGranularity(&mut unit, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM)?;
        let size = len.checked_next_multiple_of(unit).filter(|&size| size <= isize::MAX as usize);
        let size = size.ok_or_else(|| error!(OutOfMemory, "no device has that much"))?;
        let _reserved = StandardDescriptors::reserve();
        cuda::cuMemCreate(&mut handle, size, &properties, 0)?;
        Ok((Self(handle), size))
    }

    /// The memory that `cuMemMap` put at `address`, or `None` if it is of another kind.
    pub(crate) fn at(address: u64) -> Result<Option<Self>> {
        let mut handle = 0;
        // SAFETY: the driver only looks the address up.
        match unsafe { cuda::cuMemRetainAllocationHandle(&mut handle, address as *mut c_void) } {
            Err(error) if error.code == Some(CUDA_ERROR_INVALID_VALUE) => Ok(None),
            outcome => Ok(outcome.map(|()| Some(Self(handle)))?),
        }
    }

    /// A descriptor that keeps the memory alive, or `None` if it was not created for that.
    pub(crate) fn export(&self) -> Result<Option<OwnedFd>> {
        let (mut fd, _reserved): (c_int, _) = (-1, StandardDescriptors::reserve());
        // SAFETY: a handle of this type is one int, and the driver opens that descriptor for us.
        unsafe {
            match cuda::cuMemExportToShareableHandle((&raw mut fd).cast(), self.0, BY_DESCRIPTOR, 0) {
                Err(error) if error.code == Some(CUDA_ERROR_INVALID_VALUE) => Ok(None),
                outcome => Ok(outcome.map(|()| Some(OwnedFd::from_raw_fd(fd)))?),
            }
        }
    }
}

impl Drop for PhysicalMemory {
    fn drop(&mut self) {
        // SAFETY: the reference is ours, and is not used again.
        warn_of(unsafe { cuda::cuMemRelease(self.0) }, "release device memory");
    }
}

/// Freed on drop, without waiting for any work.
#[derive(Debug)]
pub(crate) struct DeviceBlock {
    start: u64,
    size: usize,
    is_mapped: bool,
    /// How many devices have been given access.
    pub(super) users: AtomicUsize,
}

impl DeviceBlock {
    /// At least `len` bytes on a 2 MiB boundary, which `device` may read and write.
    pub(crate) fn new(device: Device, len: usize) -> Result<Self> {
        let for_rdma = device.has_rdma_with_virtual_memory()?;
        let (handle, size) = PhysicalMemory::create(location(device), BY_DESCRIPTOR, for_rdma, len)?;
        let mut start = 0;
        cuda::cuMemAddressReserve(&mut start, size, SHARED_BLOCK as usize, 0, 0)?;
        let mut block = Self { start, size, is_mapped: false, users: 0.into() };
        // SAFETY: the addresses were just reserved. From here on the mapping keeps the memory alive.
        unsafe { cuda::cuMemMap(start, size, 0, handle.0, 0) }?;
        block.is_mapped = true;
        block.allow_access(device)?;
        Ok(block)
    }

    pub(crate) fn range(&self) -> Range<u64> {
        self.start..self.start + self.size as u64
    }

    pub(crate) fn allow_access(&self, device: Device) -> Result<()> {
        let access =
            CUmemAccessDesc { location: location(device), flags: CU_MEM_ACCESS_FLAGS_PROT_READWRITE };
        self.users.fetch_add(1, Relaxed);
        // SAFETY: the range is ours, and one description is given.
        Ok(unsafe { cuda::cuMemSetAccess(self.start, self.size, &access, 1) }?)
    }

    /// Frees it, and reports a failure that dropping would only log.
    pub(crate) fn free(self) -> Result<()> {
        ManuallyDrop::new(self).give_back()
    }

    /// Only for a value that is about to be dropped or forgotten.
    fn give_back(&self) -> Result<()> {
        // SAFETY: the range is ours, and is not used again.
        unsafe {
            let unmapped = if self.is_mapped { cuda::cuMemUnmap(self.start, self.size) } else { Ok(()) };
            let freed = cuda::cuMemAddressFree(self.start, self.size);
            both(unmapped.map_err(Error::from), freed.map_err(Error::from))
        }
    }
}

impl Drop for DeviceBlock {
    fn drop(&mut self) {
        warn_of(self.give_back(), format_args!("free {} bytes at {:#x}", self.size, self.start));
    }
}
