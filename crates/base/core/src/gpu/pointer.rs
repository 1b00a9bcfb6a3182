//! What the driver knows about an address.

use std::ffi::{c_int, c_uint, c_void};
use std::ops::Range;
use std::{fmt, ptr};

use gpushim_sys::cuda::*;

use super::context::Context;
use super::{Device, Stream, host_memory};
use crate::error::Result;
use crate::vendor::cuda;

/// The sorts of memory that a pointer can address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    /// Anything that CUDA does not know: ordinary host memory, and also freed device memory.
    Pageable,
    /// Host memory that is page-locked through CUDA.
    Pinned,
    /// Memory on a GPU.
    Device,
    /// Unified memory, which migrates between host and GPU.
    Managed,
}

impl MemoryKind {
    /// The kind of memory at `address`.
    pub fn at(address: u64) -> Result<Self> {
        Ok(Allocation::containing(address)?.map_or(Self::Pageable, |allocation| allocation.kind))
    }
}

impl fmt::Display for MemoryKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Pageable => "pageable host memory",
            Self::Pinned => "pinned host memory",
            Self::Device => "device memory",
            Self::Managed => "managed memory",
        })
    }
}

/// An allocation that CUDA made or registered.
#[derive(Clone, Copy, Debug)]
pub(super) struct Allocation {
    pub(super) kind: MemoryKind,
    pub(super) device: Device,
    /// `None` for `cuMemMap` and memory-pool memory, which belong to no context.
    pub(super) owner: Option<Context>,
    /// For `cuMemMap` memory these two describe the whole reservation, holes included.
    pub(super) base: u64,
    pub(super) size: usize,
}

impl Allocation {
    /// Needs no current context.
    #[inline]
    pub(super) fn containing(address: u64) -> Result<Option<Self>> {
        cuda::initialise()?;
        let mut context: CUcontext = ptr::null_mut();
        let (mut memory_type, mut managed, mut ordinal): (CUmemorytype, c_uint, c_int) = (0, 0, 0);
        let (mut base, mut size): (CUdeviceptr, usize) = (0, 0);
        let requests = [
            (CU_POINTER_ATTRIBUTE_CONTEXT, (&raw mut context).cast()),
            (CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (&raw mut memory_type).cast()),
            (CU_POINTER_ATTRIBUTE_IS_MANAGED, (&raw mut managed).cast()),
            (CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, (&raw mut ordinal).cast()),
            (CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, (&raw mut base).cast()),
            (CU_POINTER_ATTRIBUTE_RANGE_SIZE, (&raw mut size).cast()),
        ];
        // SAFETY: each variable has the type that cuda.h gives its attribute.
        unsafe { query(address, requests) }?;
        let kind = match memory_type {
            _ if managed != 0 => MemoryKind::Managed,
            CU_MEMORYTYPE_DEVICE => MemoryKind::Device,
            CU_MEMORYTYPE_HOST => MemoryKind::Pinned,
            _ => return Ok(None),
        };
        // Host memory from `cuMemCreate` has no device, and any device's context can reach it.
        let device = Device::from_driver(ordinal.max(0));
        Ok(Some(Self { kind, device, owner: Context::from_driver(context), base, size }))
    }

    /// Whether CUDA is running in this process and knows `address`. This never starts it.
    ///
    /// If the driver cannot tell, only memory that the CPU can read is taken for host memory.
    pub(super) fn is_known(address: u64) -> Result<bool> {
        let mut memory_type: CUmemorytype = 0;
        // SAFETY: the variable has the type that cuda.h gives its attribute.
        match unsafe { query(address, [(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (&raw mut memory_type).cast())]) } {
            // Files need no driver for host memory, also while the process exits.
            Err(error) if cuda::is_running() && host_memory::check(address, 1).is_err() => Err(error),
            answer => Ok(answer.is_ok() && memory_type != 0),
        }
    }

    /// A context in which the memory can be used on `stream`.
    #[inline]
    pub(super) fn context(&self, stream: Stream) -> Result<Context> {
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
    pub(super) fn is_mapped_in_segments(&self, address: u64) -> Result<bool> {
        if self.owner.is_some() {
            return Ok(false);
        }
        let mut pool = ptr::null_mut::<c_void>();
        // SAFETY: a memory pool's handle is one pointer.
        unsafe { query(address, [(CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, (&raw mut pool).cast())]) }?;
        Ok(pool.is_null())
    }
}

/// A number that no other allocation ever has, or 0 if there is none at `address`.
pub(super) fn buffer_id(address: u64) -> Result<u64> {
    let mut id = 0_u64;
    // SAFETY: the variable has the type that cuda.h gives its attribute.
    unsafe { query(address, [(CU_POINTER_ATTRIBUTE_BUFFER_ID, (&raw mut id).cast())]) }.map(|()| id)
}

/// The addresses around `address` that one `cuMemMap` mapped, or the driver itself. This needs no context.
pub(super) fn segment_at(address: u64) -> Result<Option<Range<u64>>> {
    let (mut start, mut size): (CUdeviceptr, usize) = (0, 0);
    let requests = [
        (CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR, (&raw mut start).cast()),
        (CU_POINTER_ATTRIBUTE_MAPPING_SIZE, (&raw mut size).cast()),
    ];
    // SAFETY: each variable has the type that cuda.h gives its attribute.
    unsafe { query(address, requests) }?;
    Ok(Some(start..start + size as u64).filter(|segment| segment.contains(&address)))
}

/// # Safety
/// Each pointer leads to a variable of its attribute's type.
#[inline]
pub(super) unsafe fn query<const N: usize>(
    address: u64,
    requests: [(CUpointer_attribute, *mut c_void); N],
) -> Result<()> {
    let (mut attributes, mut values) = (requests.map(|request| request.0), requests.map(|request| request.1));
    // SAFETY: both arrays have N entries, and the caller vouches for the values.
    Ok(unsafe {
        cuda::cuPointerGetAttributes(N as c_uint, attributes.as_mut_ptr(), values.as_mut_ptr(), address)
    }?)
}
