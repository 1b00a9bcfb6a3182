//! What the driver knows about an address.

use std::ffi::{c_int, c_uint};
use std::ops::Range;

use gpushim_sys::cuda::*;

use super::{Context, Device, Stream};
use crate::Result;
use crate::os::host_memory;
use crate::vendor::cuda;

/// The sorts of memory that a pointer can address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub enum MemoryKind {
    /// Anything that CUDA does not know: ordinary host memory, and also freed device memory.
    #[display("pageable host memory")]
    Pageable,
    /// Host memory that is page-locked through CUDA.
    #[display("pinned host memory")]
    Pinned,
    /// Memory on a GPU.
    #[display("device memory")]
    Device,
    /// Unified memory, which migrates between host and GPU.
    #[display("managed memory")]
    Managed,
}

impl MemoryKind {
    /// The kind of memory at `address`.
    pub fn at(address: u64) -> Result<Self> {
        Ok(Allocation::containing(address)?.map_or(Self::Pageable, |allocation| allocation.kind))
    }
}

/// An allocation that CUDA made or registered.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allocation {
    pub(crate) kind: MemoryKind,
    pub(crate) device: Device,
    /// `None` for `cuMemMap` and memory-pool memory, which belong to no context.
    pub(crate) owner: Option<Context>,
    /// For `cuMemMap` memory these two describe the whole reservation, holes included.
    pub(crate) start: u64,
    pub(crate) end: u64,
}

impl Allocation {
    /// Needs no current context.
    #[inline]
    pub(crate) fn containing(address: u64) -> Result<Option<Self>> {
        cuda::initialise()?;
        Self::without_starting_cuda(address)
    }

    #[inline]
    pub(crate) fn without_starting_cuda(address: u64) -> Result<Option<Self>> {
        const WANTED: [CUpointer_attribute; 6] = [
            CU_POINTER_ATTRIBUTE_CONTEXT,
            CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
            CU_POINTER_ATTRIBUTE_IS_MANAGED,
            CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
            CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
            CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        ];
        let [context, memory_type, managed, ordinal, start, size] = attributes(address, WANTED)?;
        let kind = match memory_type as CUmemorytype {
            _ if managed != 0 => MemoryKind::Managed,
            CU_MEMORYTYPE_DEVICE => MemoryKind::Device,
            CU_MEMORYTYPE_HOST => MemoryKind::Pinned,
            _ => return Ok(None),
        };
        // Host memory from `cuMemCreate` has no device, and any device's context can reach it.
        let device = Device::from_driver((ordinal as c_int).max(0));
        Ok(Some(Self {
            kind,
            device,
            owner: Context::from_driver(context as CUcontext),
            start,
            end: start + size,
        }))
    }

    /// Whether CUDA is running in this process and knows `address`. This never starts it.
    ///
    /// If the driver cannot tell, only memory that the CPU can read is taken for host memory.
    pub(crate) fn is_known(address: u64) -> Result<bool> {
        match attributes(address, [CU_POINTER_ATTRIBUTE_MEMORY_TYPE]) {
            // Files need no driver for host memory, also while the process exits.
            Err(error) if cuda::is_running() && host_memory::check(address, 1).is_err() => Err(error),
            answer => Ok(answer.is_ok_and(|[memory_type]| memory_type != 0)),
        }
    }

    /// A context in which the memory can be used on `stream`.
    #[inline]
    pub(crate) fn context(&self, stream: Stream) -> Result<Context> {
        self.owner.map_or_else(|| self.context_of_caller(stream), Ok)
    }

    /// Memory that belongs to no context gets a primary one only if the caller has none that suits it.
    fn context_of_caller(&self, stream: Stream) -> Result<Context> {
        let current_suits =
            || Result::Ok(self.kind == MemoryKind::Pinned || Device::current()? == Some(self.device));
        if let Some(current) = Context::current_if_alive()?
            && current_suits()?
        {
            return Ok(current);
        }
        if !stream.is_default()
            && let Some(context) = stream.context()?
            && context.enter().and_then(|_entered| current_suits())?
        {
            return Ok(context);
        }
        self.device.primary_context()
    }

    /// Whether it is made of `cuMemMap` segments.
    pub(crate) fn is_mapped_in_segments(&self, address: u64) -> Result<bool> {
        Ok(self.owner.is_none() && attributes(address, [CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE])? == [0])
    }
}

/// A number that no other allocation ever has, or 0 if there is none at `address`.
pub(crate) fn buffer_id(address: u64) -> Result<u64> {
    attributes(address, [CU_POINTER_ATTRIBUTE_BUFFER_ID]).map(|[id]| id)
}

/// The addresses around `address` that one `cuMemMap` mapped, or the driver itself. This needs no context.
pub(crate) fn segment_at(address: u64) -> Result<Option<Range<u64>>> {
    let wanted = [CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR, CU_POINTER_ATTRIBUTE_MAPPING_SIZE];
    let [start, size] = attributes(address, wanted)?;
    Ok(Some(start..start + size).filter(|segment| segment.contains(&address)))
}

/// Each value is widened with zeros, as a little-endian machine does by itself.
#[inline]
pub(crate) fn attributes<const N: usize>(
    address: u64,
    mut wanted: [CUpointer_attribute; N],
) -> Result<[u64; N]> {
    let mut values = [[0_u64; 2]; N];
    let mut places = values.each_mut().map(|value| value.as_mut_ptr().cast());
    // SAFETY: both arrays have N entries, and no attribute is longer than its place.
    unsafe { cuda::cuPointerGetAttributes(N as c_uint, wanted.as_mut_ptr(), places.as_mut_ptr(), address) }?;
    Ok(values.map(|[value, _]| value))
}
