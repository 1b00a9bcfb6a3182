//! Mapping any device memory by `mmap` of a dma-buf, which drivers offer from CUDA 13.3.

use std::ops::Range;
use std::os::fd::AsFd;
use std::sync::Arc;

use gpushim_sys::cuda::CU_DEVICE_ATTRIBUTE_DMA_BUF_MMAP_SUPPORTED;
use gpushim_sys::gdrapi::*;

use super::View;
use crate::cuda::{Device, DmaBufMapping};
use crate::loader::Version;
use crate::os::{Backing, page_size};
use crate::vendor::cuda;
use crate::{Result, bail};

const FIRST_DRIVER: Version = Version { major: 13, minor: 3 };

/// Tells most machines apart without starting CUDA.
pub(super) fn check_driver() -> Result<()> {
    match cuda::search()?.library()?.version().map_or_else(cuda::version, Ok)? {
        version if version < FIRST_DRIVER => {
            bail!(Unsupported, "the driver is for CUDA {version}, and mapping one takes {FIRST_DRIVER}")
        }
        _ => Ok(()),
    }
}

pub(super) fn check(device: Device) -> Result<()> {
    if !device.has(CU_DEVICE_ATTRIBUTE_DMA_BUF_MMAP_SUPPORTED)? {
        bail!(Unsupported, "the driver cannot map those of {device}");
    }
    Ok(())
}

/// Maps whole host pages. The mapping's type is the one that cuda.h states.
pub(super) fn map(
    device: Device,
    pages: Range<u64>,
    forces_pcie: bool,
) -> Result<(Arc<View>, gdr_mapping_type_t)> {
    let mapping_type = match super::is_coherent(device)? {
        true if forces_pcie => bail!(Unsupported, "GDR_PIN_FLAG_FORCE_PCIE needs libgdrapi on this machine"),
        true => GDR_MAPPING_TYPE_CACHING,
        false if cfg!(target_arch = "x86_64") => GDR_MAPPING_TYPE_WC,
        false => GDR_MAPPING_TYPE_DEVICE,
    };
    // Each segment gets a dma-buf of its own, since the kernel module maps only the first object of one.
    let view = View::new(pages, page_size(), |cpu, segment, _| {
        let range = segment.exportable(segment.context()?);
        let (skipped, exported) =
            (segment.pages.start - range.address(), range.export_dmabuf(DmaBufMapping::Default)?);
        cpu.append(Backing::File(exported.fd.as_fd(), skipped), range.len() - skipped as usize)
    });
    Ok((view?, mapping_type))
}
