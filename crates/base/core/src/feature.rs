//! What works on this machine, and why not.

use crate::cuda::Device;
use crate::upstream::gdr;
use crate::{Result, file};

/// Something that a machine may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// A working driver and a GPU.
    Cuda,
    /// Exporting device memory as a dma-buf.
    DmaBuf,
    /// Mapping device memory into the CPU's address space, for every caller of `gdr_open`.
    GdrCopy,
    /// Moving files to device memory with GPUDirect Storage.
    GpuDirectStorage,
}

impl Feature {
    /// Succeeds if the feature works on `device`; the error says why not.
    pub fn check(self, device: Device) -> Result<()> {
        match self {
            Self::Cuda => Ok(()),
            Self::DmaBuf => device.check_dmabuf(),
            Self::GdrCopy => gdr::check_any_memory_maps(device),
            Self::GpuDirectStorage => file::check_storage_is_direct(),
        }
    }
}
