//! Exporting device memory as a Linux dma-buf.

use std::ffi::c_int;
use std::os::fd::{FromRawFd, OwnedFd};

use gpushim_sys::cuda::*;

use super::{Device, DeviceRange};
use crate::os::{StandardDescriptors, page_size};
use crate::vendor::cuda;
use crate::{Error, Result, bail};

/// A descriptor for the whole host pages that hold a range.
#[derive(Debug)]
pub struct DmaBuf {
    /// The descriptor.
    pub fd: OwnedFd,
    /// Where the range starts in it.
    pub offset: u64,
}

/// How an importing device will reach the memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DmaBufMapping {
    /// By the driver's choice.
    Default,
    /// Through the PCIe window where the platform offers a choice, and by default elsewhere.
    PreferPcie,
}

impl Device {
    pub(crate) fn check_dmabuf(self) -> Result<()> {
        if !self.has(CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED)? {
            bail!(
                Unsupported,
                "{self} does not support dma-buf export, which needs a data-centre or workstation GPU, \
                 NVIDIA's open kernel modules, CUDA 11.7 and Linux 5.12"
            );
        }
        Ok(())
    }
}

impl DeviceRange<'_> {
    /// Exports the range, which need not be aligned and may span several `cuMemMap` segments.
    pub fn export_dmabuf(&self, mapping: DmaBufMapping) -> Result<DmaBuf> {
        if self.is_empty() {
            bail!(InvalidArgument, "an empty range cannot be exported as a dma-buf");
        }
        self.device().check_dmabuf()?;
        let _entered = self.context.enter()?;
        let offset = self.address() % page_size() as u64;
        let (start, size) =
            (self.address() - offset, (offset as usize + self.len()).next_multiple_of(page_size()));
        let (mut fd, _reserved): (c_int, _) = (-1, StandardDescriptors::reserve());
        let kind = CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD;
        // SAFETY: a handle of this kind is one int.
        let mut export = |flags: CUmemRangeFlags| unsafe {
            cuda::cuMemGetHandleForAddressRange((&raw mut fd).cast(), start, size, kind, flags.into())
        };
        let outcome = match mapping {
            DmaBufMapping::Default => export(0),
            DmaBufMapping::PreferPcie => match export(CU_MEM_RANGE_FLAG_DMA_BUF_MAPPING_TYPE_PCIE) {
                Err(error)
                    if matches!(error.code, Some(CUDA_ERROR_INVALID_VALUE | CUDA_ERROR_NOT_SUPPORTED)) =>
                {
                    log::debug!("the driver refused a PCIe mapping of {self}; exporting with its default");
                    export(0)
                }
                outcome => outcome,
            },
        };
        outcome.map_err(|error| {
            Error::from(error).while_doing(format_args!("cannot export {self} as a dma-buf"))
        })?;
        // SAFETY: the driver opened this descriptor for us.
        Ok(DmaBuf { fd: unsafe { OwnedFd::from_raw_fd(fd) }, offset })
    }
}
