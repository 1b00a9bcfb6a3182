//! What works on this machine, and why not.

use gpushim_sys::cuda::CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED;

use super::{Device, file, gdr};
use crate::error::{Result, bail};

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
            Self::DmaBuf => check_dmabuf(device),
            Self::GdrCopy => gdr::check_any_memory_maps(device),
            Self::GpuDirectStorage => file::check_storage_is_direct(),
        }
    }
}

fn check_dmabuf(device: Device) -> Result<()> {
    if device.attribute(CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED)? == 0 {
        bail!(
            Unsupported,
            "{device} does not support dma-buf export, which needs a data-centre or workstation GPU, \
             NVIDIA's open kernel modules, CUDA 11.7 and Linux 5.12"
        );
    }
    Ok(())
}
