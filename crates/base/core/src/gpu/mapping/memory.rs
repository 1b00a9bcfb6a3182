//! Allocating device memory of the kind that a provider can map.

use super::Provider;
use crate::error::{Result, bail, error};
use crate::gpu::mappable::MappableBuffer;
use crate::gpu::{Device, DeviceBuffer};

/// Freed on drop.
#[derive(Debug)]
pub(in crate::gpu) enum Memory {
    Plain(DeviceBuffer),
    Mappable(MappableBuffer),
}

impl Memory {
    /// Memory with whole pages for `len` bytes, from the first multiple of `page` in it.
    pub(in crate::gpu) fn new(provider: Provider, device: Device, len: usize, page: usize) -> Result<Self> {
        let padded = len.checked_next_multiple_of(page).and_then(|pages| pages.checked_add(page - 1));
        let padded = padded.ok_or_else(|| error!(OutOfMemory, "cannot allocate {len} bytes"))?;
        match provider {
            Provider::Window => MappableBuffer::new(device, len.max(page)).map(Self::Mappable),
            _ => DeviceBuffer::new(device, padded).map(Self::Plain),
        }
    }

    pub(in crate::gpu) fn address(&self) -> u64 {
        match self {
            Self::Plain(buffer) => buffer.range().address(),
            Self::Mappable(buffer) => buffer.address(),
        }
    }

    pub(super) fn allow_access(&self, peer: Device) -> Result<()> {
        match self {
            Self::Plain(_) => bail!(Unsupported, "{peer} would not reach the memory"),
            Self::Mappable(buffer) => buffer.allow_access(peer),
        }
    }

    /// Frees it, and reports a failure that dropping would only log.
    pub(in crate::gpu) fn free(self) -> Result<()> {
        match self {
            Self::Plain(buffer) => buffer.free(),
            Self::Mappable(buffer) => buffer.free(),
        }
    }
}
