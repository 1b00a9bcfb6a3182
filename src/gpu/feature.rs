//! What works on this machine, and why not.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use gpushim_sys::cuda::CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED;

use super::Device;
use crate::error::{Result, bail};
use crate::vendor::{cufile, gdrapi};

/// Something that a machine may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// A working driver and a GPU.
    Cuda,
    /// Exporting device memory as a dma-buf.
    DmaBuf,
    /// Mapping device memory into the CPU's address space with GDRCopy.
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
            Self::GdrCopy => check_gdrcopy(),
            Self::GpuDirectStorage => check_storage(),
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

fn check_gdrcopy() -> Result<()> {
    if let Some(session) = gdrapi::gdr_open()? {
        // SAFETY: the session was just opened, and is not used again.
        return Ok(unsafe { gdrapi::gdr_close(session.as_ptr()) }?);
    }
    match File::options().read(true).write(true).open("/dev/gdrdrv").map_err(|error| error.kind()) {
        Err(ErrorKind::NotFound) => {
            bail!(Unsupported, "/dev/gdrdrv does not exist; load the gdrdrv kernel module")
        }
        Err(ErrorKind::PermissionDenied) => bail!(PermissionDenied, "this user may not open /dev/gdrdrv"),
        _ => bail!(Driver, "gdr_open failed; GDRCOPY_ENABLE_LOGGING=1 makes libgdrapi say why"),
    }
}

fn check_storage() -> Result<()> {
    cufile::search()?.library()?;
    if !Path::new("/proc/driver/nvidia-fs").exists() {
        bail!(Unsupported, "the nvidia-fs kernel module is not loaded; install the nvidia-gds package");
    }
    Ok(())
}
