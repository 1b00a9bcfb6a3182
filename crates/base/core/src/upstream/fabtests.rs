//! The rules of `common/hmem_cuda.c` in libfabric's fabtests: which calls need `ft_cuda_init`, and how a
//! network card can reach a device.

use std::sync::atomic::{AtomicU8, Ordering};

use crate::cuda::Device;
use crate::{Result, bail};

/// From this compute capability on, NVIDIA has withdrawn the `nvidia_p2p` kernel interface.
const FIRST_WITHOUT_P2P: i32 = 10;

const NEVER_INITIALISED: u8 = 0;
const INITIALISED: u8 = 1;
const CLEANED_UP: u8 = 2;
static STATE: AtomicU8 = AtomicU8::new(NEVER_INITIALISED);

/// Starts the driver, and gives the calling thread a context if it has none.
pub fn initialise() -> Result<()> {
    Device::implied()?.select_unless_current()?;
    STATE.store(INITIALISED, Ordering::Relaxed);
    Ok(())
}

/// Ends what [`initialise`] began.
pub fn clean_up() {
    let _ = STATE.compare_exchange(INITIALISED, CLEANED_UP, Ordering::Relaxed, Ordering::Relaxed);
}

/// Fails before [`initialise`], and after [`clean_up`].
pub fn require_init() -> Result<()> {
    match STATE.load(Ordering::Relaxed) {
        INITIALISED => Ok(()),
        CLEANED_UP => bail!(InvalidState, "called after ft_cuda_cleanup; call ft_cuda_init again first"),
        _ => bail!(InvalidState, "called before a successful ft_cuda_init"),
    }
}

/// Memory may still be freed after cleanup, since refusing would leak it.
pub fn require_init_to_free(address: usize) -> Result<()> {
    if STATE.load(Ordering::Relaxed) == CLEANED_UP || address == 0 { Ok(()) } else { require_init() }
}

/// The device with that number, between [`initialise`] and [`clean_up`].
pub fn named_device(number: u64) -> Result<Device> {
    require_init()?;
    Device::new(number)
}

/// The ways in which a network card can reach a device's memory.
pub struct NetworkAccess {
    /// Through a dma-buf.
    pub dmabuf: bool,
    /// Through GPUDirect RDMA's peer-memory interface.
    pub peer_memory: bool,
}

/// Those of the thread's device, or `None` if [`initialise`] has never succeeded.
pub fn network_access() -> Result<Option<NetworkAccess>> {
    if STATE.load(Ordering::Relaxed) == NEVER_INITIALISED {
        return Ok(None);
    }
    let can = Device::implied()?.capabilities()?;
    let peer_memory = can.gpudirect_rdma && can.compute.0 < FIRST_WITHOUT_P2P;
    Ok(Some(NetworkAccess { dmabuf: can.dmabuf, peer_memory }))
}
