//! Whether the layer would speed anything up on this machine.

use super::reason::Reason;
use crate::cuda::Device;
use crate::pinned::slab_limit;
use crate::transfer::{Obstacle, plan};
use crate::{Result, bail};

/// Gives the number of threads that a large copy to `device` would get, or why it would go to the driver.
pub fn check_helps(device: Device) -> Result<usize> {
    let reason = match plan::threads_to_beat_the_driver(usize::MAX) {
        _ if device.shares_host_memory()? => Reason::SharedMemory,
        Err(obstacle) => obstacle.into(),
        Ok(_) if slab_limit() == 0 => Obstacle::Off.into(),
        Ok(threads) => return Ok(threads),
    };
    bail!(Unsupported, "{reason}{}", reason.advice().map(|advice| format!("; {advice}")).unwrap_or_default())
}
