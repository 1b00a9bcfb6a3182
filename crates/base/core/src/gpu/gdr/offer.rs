//! Who is offered a session when the driver's window is the only provider.
//!
//! The window maps only memory that can be exported as a descriptor. NCCL and NVSHMEM fail at a refused pin,
//! and UCX aborts, where all three run well if `gdr_open` fails. So it must fail for them, unless their
//! memory is known to suit.

use std::sync::atomic::{AtomicBool, Ordering};

use gpushim_sys::cuda::CUDA_ERROR_NOT_INITIALIZED;

use crate::error::{Result, bail};
use crate::gpu::mapping::Providers;
use crate::gpu::{Device, Provider};
use crate::vendor::cuda;

static IS_OFFERED_TO_ALL: AtomicBool = AtomicBool::new(false);

/// Whoever asks for a session.
pub trait Caller {
    /// Fails, with the reason, unless the window can map all the memory that it will pin.
    fn check_memory_suits_window(&self) -> Result<()>;

    /// Whether CUDA may be started to answer it. A program that forks afterwards would lose the GPU in the child.
    fn may_start_cuda(&self) -> bool {
        true
    }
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

fn is_window_requested(providers: &Providers) -> bool {
    providers.choice.names_window || IS_OFFERED_TO_ALL.load(Ordering::Relaxed)
}

fn check_offered(providers: &Providers, provider: Provider, caller: &dyn Caller) -> Result<()> {
    match provider == Provider::Window && !is_window_requested(providers) {
        true => caller.check_memory_suits_window(),
        false => Ok(()),
    }
}

/// The first provider that can be expected to map the caller's memory.
pub(super) fn first_provider(providers: &Providers, caller: &dyn Caller) -> Result<Provider> {
    let is_only_dmabuf = !providers.choice.libgdrapi && !providers.choice.window;
    let is_requested = is_window_requested(providers) || is_only_dmabuf;
    let must_wait = || !caller.may_start_cuda() && !has_cuda_started();
    let check = |provider| match provider {
        Provider::GdrCopy => providers.check_machine(provider),
        // The first pin asks the device. The user has said that this is worth the risk of a refusal there.
        _ if is_requested && must_wait() => providers.check_machine(provider),
        Provider::DmaBuf if must_wait() => {
            providers.check_machine(provider)?;
            bail!(
                Unsupported,
                "the GPU cannot be asked about it until CUDA has started; start CUDA before gdr_open, or set \
                 GPUSHIM_GDR=dmabuf"
            )
        }
        _ => check_offered(providers, provider, caller)
            .and_then(|()| providers.check(provider, Device::implied)),
    };
    providers.first_to_succeed(check, Ok)
}

/// Whoever started it. Any other failure is for the full check to explain.
fn has_cuda_started() -> bool {
    cuda::is_running()
        || !cuda::cuDeviceGetCount(&mut 0).is_err_and(|error| error.code == Some(CUDA_ERROR_NOT_INITIALIZED))
}

/// Succeeds if a provider that is offered to anyone works on `device`.
pub(in crate::gpu) fn check_offered_to_anyone(device: Device) -> Result<()> {
    let providers = Providers::shared()?;
    let check =
        |provider| providers.check(provider, || Ok(device)).and(check_offered(&providers, provider, &Anyone));
    providers.first_to_succeed(check, |_| Ok(()))
}
