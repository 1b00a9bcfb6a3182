//! Who is offered a session when the driver's window is the only provider.
//!
//! The window maps only memory that can be exported as a descriptor. NCCL and NVSHMEM fail at a refused pin,
//! and UCX aborts, where all three run well if `gdr_open` fails. So it must fail for them, unless their
//! memory is known to suit.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Result, bail};
use crate::gpu::mapping::Providers;
use crate::gpu::{Device, Provider};

static IS_OFFERED_TO_ALL: AtomicBool = AtomicBool::new(false);

/// Whoever asks for a session.
pub trait Caller {
    /// Fails, with the reason, unless the window can map all the memory that it will pin.
    fn check_memory_suits_window(&self) -> Result<()>;
}

/// A caller that may pin any memory.
pub struct Anyone;

impl Caller for Anyone {
    fn check_memory_suits_window(&self) -> Result<()> {
        bail!(
            Unsupported,
            "it cannot map memory from cudaMalloc, and so is offered only on request; use `gpushim run \
             --mappable`, or GPUSHIM_GDR=window if all pinned memory is from cuMemCreate with a descriptor \
             handle type"
        )
    }
}

/// A caller that gets its memory from [`allocation`](super::allocation).
pub struct UserOfOurAllocator;

impl Caller for UserOfOurAllocator {
    fn check_memory_suits_window(&self) -> Result<()> {
        Ok(())
    }
}

/// For a host that has made all of the program's memory mappable.
pub fn offer_window_to_all() {
    IS_OFFERED_TO_ALL.store(true, Ordering::Relaxed);
}

fn check_offered(providers: &Providers, provider: Provider, caller: &dyn Caller) -> Result<()> {
    let is_requested = providers.choice.names_window || IS_OFFERED_TO_ALL.load(Ordering::Relaxed);
    if provider == Provider::Window && !is_requested { caller.check_memory_suits_window() } else { Ok(()) }
}

/// The first provider that can be expected to map the caller's memory. Where libgdrapi works, and where
/// nothing is offered, this does not start CUDA.
pub(super) fn first_provider(providers: &Providers, caller: &dyn Caller) -> Result<Provider> {
    let check = |provider| match provider {
        Provider::GdrCopy => providers.libgdrapi().map(drop),
        _ => check_offered(providers, provider, caller)
            .and_then(|()| providers.check(provider, Device::implied)),
    };
    providers.first_to_succeed(check, Ok)
}

/// Succeeds if a provider that is offered to anyone works on `device`.
pub(in crate::gpu) fn check_offered_to_anyone(device: Device) -> Result<()> {
    let providers = Providers::shared()?;
    let check =
        |provider| providers.check(provider, || Ok(device)).and(check_offered(&providers, provider, &Anyone));
    providers.first_to_succeed(check, |_| Ok(()))
}
