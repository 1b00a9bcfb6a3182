//! Allocating device memory of the kind that a provider can map.

use std::sync::Arc;

use super::Provider;
use crate::cuda::Device;
use crate::memory::{DeviceBuffer, HeapBuffer};
use crate::{Result, bail, error};

/// Freed on drop.
#[derive(Debug)]
pub(crate) enum MappableMemory {
    Plain(DeviceBuffer),
    Heap(Arc<HeapBuffer>),
}

impl MappableMemory {
    /// Memory with whole pages for `len` bytes, from the first multiple of `page` in it.
    pub(crate) fn new(provider: Provider, device: Device, len: usize, page: usize) -> Result<Self> {
        let padded = len.checked_next_multiple_of(page).and_then(|pages| pages.checked_add(page - 1));
        let padded = padded.ok_or_else(|| error!(OutOfMemory, "cannot allocate {len} bytes"))?;
        match provider {
            Provider::Window => HeapBuffer::new(device, len.max(page)).map(Self::Heap),
            _ => DeviceBuffer::new(device, padded).map(Self::Plain),
        }
    }

    pub(crate) fn address(&self) -> u64 {
        match self {
            Self::Plain(buffer) => buffer.range().address(),
            Self::Heap(buffer) => buffer.address,
        }
    }

    pub(super) fn allow_access(&self, peer: Device) -> Result<()> {
        match self {
            Self::Plain(_) => bail!(Unsupported, "{peer} would not reach the memory"),
            Self::Heap(buffer) => buffer.block().allow_access(peer),
        }
    }

    /// Frees it, and reports a failure that dropping would only log.
    pub(crate) fn free(self) -> Result<()> {
        match self {
            Self::Plain(buffer) => buffer.free(),
            Self::Heap(buffer) => buffer.free(),
        }
    }
}
