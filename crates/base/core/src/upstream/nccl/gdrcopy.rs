//! Whether the driver's window can map the memory that NCCL pins, and whether NCCL insists on a session.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{conf, features, release};
use crate::error::{Result, bail};
use crate::gpu::Device;
use crate::gpu::gdr::{Anyone, Caller};

/// NCCL opens its session once, at start-up. A later `gdr_open` from the same library is that of the DOCA code
/// inside it, which pins `cudaMalloc` memory.
static HAS_ASKED: AtomicBool = AtomicBool::new(false);

/// An NCCL that has been relinked, and calls our wrappers.
pub struct Relinked;

impl Caller for Relinked {
    fn check_memory_suits_window(&self) -> Result<()> {
        HAS_ASKED.store(true, Ordering::Relaxed);
        check_memory(release::minor()?)
    }
}

/// The code at an address, which may be that of an unchanged NCCL.
pub struct CodeAt(pub usize);

impl Caller for CodeAt {
    fn check_memory_suits_window(&self) -> Result<()> {
        let is_starting_up = |&minor: &u32| {
            !HAS_ASKED.swap(true, Ordering::Relaxed) && conf::number("NCCL_GDRCOPY_ENABLE", minor, 0) == 1
        };
        release::minor_at(self.0)
            .filter(is_starting_up)
            .map_or_else(|| Anyone.check_memory_suits_window(), check_memory)
    }

    fn may_start_cuda(&self) -> bool {
        false
    }
}

/// Whether the user has told NCCL, from 2.31, to fail rather than go on without mappings.
pub fn is_required() -> Result<bool> {
    Ok(conf::number("NCCL_GDRCOPY_USE_INTERNAL_DMABUF", release::minor()?, 0) == 1)
}

fn check_memory(minor: u32) -> Result<()> {
    if !features::will_use_cumem(minor)? {
        bail!(
            Unsupported,
            "this NCCL allocates with cudaMalloc, whose memory it cannot map; set NCCL_CUMEM_ENABLE=1"
        );
    }
    // NCCL changes to fabric handles later on if it finds multi-node NVLink, which needs them to work.
    if conf::number("NCCL_MNNVL_ENABLE", minor, 2) != 0 && Device::implied()?.has_fabric_handles() {
        bail!(
            Unsupported,
            "NCCL may allocate with fabric handles here, whose memory it cannot map; without multi-node NVLink, \
             set NCCL_MNNVL_ENABLE=0"
        );
    }
    Ok(())
}
