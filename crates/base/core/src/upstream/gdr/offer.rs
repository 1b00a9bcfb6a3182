//! When a session may be opened.
//!
//! NCCL and NVSHMEM fail at a refused pin, and UCX aborts, where all three run well if `gdr_open` fails. So it succeeds only
//! where pins can be expected to, unless the user has asked for a provider by name.

use gpushim_sys::cuda::CUDA_ERROR_NOT_INITIALIZED;

use crate::cuda::Device;
use crate::mapping::{Provider, Providers, window};
use crate::vendor::cuda;
use crate::{Result, bail};

/// What a session must be able to map.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    /// Whatever the program allocates.
    AnyMemory,
    /// The same. A program that forks afterwards must still be able to start CUDA in the child.
    AnyMemoryWithoutStartingCuda,
    /// What [`allocation`](super::allocation) gives.
    OwnAllocations,
}

/// The first provider that can be expected to meet the demand.
pub(crate) fn first_provider(providers: &Providers, demand: Demand) -> Result<Provider> {
    let may_ask_gpu = || demand != Demand::AnyMemoryWithoutStartingCuda || has_cuda_started();
    let check = |provider| match provider {
        Provider::GdrCopy => providers.check_machine(provider),
        _ if demand == Demand::OwnAllocations => providers.check(provider, Device::implied),
        _ if may_ask_gpu() => check_provider(providers, provider, Device::implied),
        _ => providers.check_machine(provider).and_then(|()| match provider {
            _ if is_requested(providers, provider) => Ok(()),
            Provider::Window => window::foresee_any_memory_maps().map_err(only_on_request),
            _ => bail!(
                Unsupported,
                "the GPU cannot be asked about it until CUDA has started; start CUDA before gdr_open, or set \
                 GPUSHIM_GDR=dmabuf"
            ),
        }),
    };
    providers.first_to_succeed(check, Ok)
}

/// Succeeds if `gdr_open` does once CUDA has started, in a thread that uses `device`.
pub(crate) fn check_any_memory_maps(device: Device) -> Result<()> {
    let providers = Providers::shared()?;
    providers.first_to_succeed(|provider| check_provider(&providers, provider, || Ok(device)), |_| Ok(()))
}

fn check_provider(
    providers: &Providers,
    provider: Provider,
    device: impl Fn() -> Result<Device>,
) -> Result<()> {
    providers.check(provider, &device)?;
    match provider == Provider::Window && !is_requested(providers, provider) {
        true => window::check_any_memory_maps(device()?).map_err(only_on_request),
        false => Ok(()),
    }
}

/// Whether the user has said that the provider is worth the risk of a refused pin.
fn is_requested(providers: &Providers, provider: Provider) -> bool {
    providers.choice.names_window
        || provider == Provider::DmaBuf && !providers.choice.libgdrapi && !providers.choice.window
}

fn only_on_request(reason: crate::Error) -> crate::Error {
    reason.with_advice("a pin might be refused, so it takes GPUSHIM_GDR=auto,window to get a session")
}

/// Whoever started it. Any other failure is for the full check to explain.
fn has_cuda_started() -> bool {
    cuda::is_running()
        || !cuda::cuDeviceGetCount(&mut 0).is_err_and(|error| error.code == Some(CUDA_ERROR_NOT_INITIALIZED))
}
