//! Mapping any device memory by `mmap` of a dma-buf, which drivers offer from CUDA 13.3.

use std::ops::Range;
use std::os::fd::AsFd;

use gpushim_sys::cuda::CU_DEVICE_ATTRIBUTE_DMA_BUF_MMAP_SUPPORTED;
use gpushim_sys::gdrapi::*;

use crate::error::{Result, bail};
use crate::gpu::view::View;
use crate::gpu::{Device, DeviceRange, DmaBufMapping};
use crate::loader::Version;
use crate::vendor::cuda;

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
    if device.attribute(CU_DEVICE_ATTRIBUTE_DMA_BUF_MMAP_SUPPORTED)? == 0 {
        bail!(Unsupported, "the driver cannot map those of {device}");
    }
    Ok(())
}

/// Maps the whole host pages around `inside`. They may reach past its allocation, as GDRCopy's callers
/// expect, and the driver judges that. The mapping's type is the one that cuda.h states.
pub(super) fn map(
    inside: DeviceRange,
    pages: Range<u64>,
    forces_pcie: bool,
) -> Result<(View, gdr_mapping_type_t)> {
    let mapping_type = match super::is_coherent(inside.device())? {
        true if forces_pcie => bail!(Unsupported, "GDR_PIN_FLAG_FORCE_PCIE needs libgdrapi on this machine"),
        true => GDR_MAPPING_TYPE_CACHING,
        false if cfg!(target_arch = "x86_64") => GDR_MAPPING_TYPE_WC,
        false => GDR_MAPPING_TYPE_DEVICE,
    };
    let len = (pages.end - pages.start) as usize;
    let range = DeviceRange::inside(pages.start, len, inside.kind(), inside.device(), inside.context());
    let view = View::of(range.export_dmabuf(DmaBufMapping::Default)?.fd.as_fd(), len)?;
    Ok((view, mapping_type))
}
