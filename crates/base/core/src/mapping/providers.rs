//! Trying the providers that are allowed, in order.

use std::ops::Range;
use std::sync::Arc;

use gpushim_sys::gdrapi::*;

use super::libgdrapi::{self, Session};
use super::pin::{Hold, PinnedView};
use super::window::{self, Window};
use super::{GPU_PAGE, Pin, PinOptions, Provider, dmabuf, segments};
use crate::cuda::{Device, end_of};
use crate::os::page_size;
use crate::settings::{self, GdrChoice};
use crate::vendor::cuda;
use crate::{Error, ErrorKind, Result, bail, error};

impl Provider {
    /// Succeeds if it can be used on `device`; the error says why not.
    pub fn check(self, device: Device) -> Result<()> {
        Providers::shared()?.check(self, || Ok(device))
    }
}

/// The providers that `GPUSHIM_GDR` allows, with libgdrapi open if it works.
#[derive(Clone, Debug)]
pub(crate) struct Providers {
    pub(crate) choice: GdrChoice,
    libgdrapi: Result<Arc<Session>>,
}

impl Providers {
    /// With a libgdrapi session of its own.
    pub(crate) fn open() -> Result<Self> {
        Self::with(Session::open)
    }

    /// With the libgdrapi session that the library's own mappings share.
    pub(crate) fn shared() -> Result<Self> {
        Self::with(Session::shared)
    }

    fn with(open: fn() -> Result<Arc<Session>>) -> Result<Self> {
        let choice = settings::GDR.get()?.unwrap_or_default();
        Ok(Self { choice, libgdrapi: check_allowed(choice, Provider::GdrCopy).and_then(|()| open()) })
    }

    pub(crate) fn libgdrapi(&self) -> Result<&Arc<Session>> {
        self.libgdrapi.as_ref().map_err(Clone::clone)
    }

    /// Gives up its share of the session, and reports a failure that dropping would only log.
    pub(crate) fn release(self) -> Result<()> {
        self.libgdrapi.map_or(Ok(()), Session::release)
    }

    /// `device` is asked only when the answer depends on it, since that starts CUDA.
    pub(crate) fn check(&self, provider: Provider, device: impl Fn() -> Result<Device>) -> Result<()> {
        check_allowed(self.choice, provider)?;
        match provider {
            Provider::GdrCopy => self.libgdrapi()?.check(device()?),
            Provider::DmaBuf => dmabuf::check_driver().and_then(|()| dmabuf::check(device()?)),
            Provider::Window => Window::of(device()?).map(drop),
            Provider::HostMemory => Ok(()),
        }
    }

    /// The part of [`Providers::check`] that does not start CUDA.
    pub(crate) fn check_machine(&self, provider: Provider) -> Result<()> {
        check_allowed(self.choice, provider)?;
        match provider {
            Provider::GdrCopy => self.libgdrapi().map(drop),
            Provider::DmaBuf => dmabuf::check_driver(),
            Provider::Window => cuda::search()?.library().and_then(|_| Window::check_module()),
            Provider::HostMemory => Ok(()),
        }
    }

    /// Tries `allocate` with each provider that can be used on `device`. The outer error is that none has done it.
    /// The inner one is libgdrapi's, which is final: its users have set it up, and are told when it fails.
    pub(crate) fn first_to_allocate<T>(
        &self,
        device: Device,
        allocate: impl Fn(Provider) -> Result<T>,
    ) -> Result<Result<T>> {
        let work = |provider| match provider {
            Provider::GdrCopy => Ok(allocate(provider)),
            _ => allocate(provider).map(Ok),
        };
        self.first_to_succeed(|provider| self.check(provider, || Ok(device)), work)
    }

    /// Tries `work` with each provider that passes `check`. The error tells why each of those failed, or if
    /// none passed, why not.
    pub(crate) fn first_to_succeed<T>(
        &self,
        check: impl Fn(Provider) -> Result<()>,
        mut work: impl FnMut(Provider) -> Result<T>,
    ) -> Result<T> {
        let (mut absences, mut failures) = (Vec::new(), Vec::new());
        for &provider in
            Provider::OF_DEVICE_MEMORY.iter().filter(|&&provider| is_allowed(self.choice, provider))
        {
            match check(provider).map(|()| work(provider)) {
                Ok(Ok(done)) => return Ok(done),
                Ok(Err(failure)) => failures.push(failure),
                // libgdrapi's reasons name it.
                Err(absence) if provider == Provider::GdrCopy => absences.push(absence),
                Err(absence) => absences.push(absence.while_doing(format_args!("{provider} cannot be used"))),
            }
        }
        let errors = if failures.is_empty() { absences } else { failures };
        Err(join(errors).unwrap_or_else(|| error!(Unsupported, "GPUSHIM_GDR turns GDRCopy off")))
    }

    /// The alignment that a pin needs if it is to be mapped.
    pub(crate) fn granularity(&self, provider: Provider) -> usize {
        match (provider, &self.libgdrapi) {
            (Provider::GdrCopy, Ok(session)) => session.granularity(),
            (Provider::Window, _) => GPU_PAGE,
            _ => page_size(),
        }
    }

    /// Pins by the first provider that can.
    pub(crate) fn pin(&self, address: u64, size: usize, options: PinOptions) -> Result<Pin> {
        if address == 0 || size == 0 {
            bail!(InvalidArgument, "cannot pin {size} bytes at {address:#x}");
        }
        let end = end_of(address, size)?;
        let device = || device_of(address..end);
        // libgdrapi judges the memory itself, and needs no CUDA for that.
        if self.libgdrapi.is_err() {
            device()?;
        }
        let check = |provider| match provider {
            Provider::GdrCopy => self.libgdrapi().map(drop),
            _ => self.check(provider, device),
        };
        self.first_to_succeed(check, |provider| self.pin_by(provider, address..end, options))
            .map(|pin| pin.keeping(address..end))
    }

    pub(super) fn pin_by(&self, provider: Provider, range: Range<u64>, options: PinOptions) -> Result<Pin> {
        let (address, size) = (range.start, (range.end - range.start) as usize);
        let hold = match provider {
            Provider::GdrCopy => libgdrapi::Pin::new(Arc::clone(self.libgdrapi()?), address, size, options)
                .map(Hold::Libgdrapi),
            _ => self.view(provider, range, options).map(Hold::View),
        };
        let hold =
            hold.map_err(|error| error.while_doing(format_args!("cannot pin {size} bytes at {address:#x}")))?;
        log::debug!("{provider} holds {size} bytes at {address:#x}");
        Ok(Pin::new(hold))
    }

    fn view(&self, provider: Provider, range: Range<u64>, options: PinOptions) -> Result<PinnedView> {
        let forces_pcie = match options {
            PinOptions::Tokens { .. } | PinOptions::Flags(GDR_PIN_FLAG_DEFAULT) => false,
            PinOptions::Flags(GDR_PIN_FLAG_FORCE_PCIE) => true,
            PinOptions::Flags(flags) => {
                bail!(InvalidArgument, "{flags} is not one of the GDR_PIN_FLAG_* values")
            }
        };
        let device = device_of(range.clone())?;
        let page_size = self.granularity(provider);
        let pages =
            range.start - range.start % page_size as u64..range.end.next_multiple_of(page_size as u64);
        let (view, mapping_type) = match provider {
            Provider::Window => (window::map(pages.clone())?, GDR_MAPPING_TYPE_WC),
            _ => dmabuf::map(device, pages.clone(), forces_pcie)?,
        };
        let starts_on_a_page = pages.start == range.start;
        Ok(PinnedView { provider, view, pages, page_size, starts_on_a_page, mapping_type })
    }
}

fn is_allowed(choice: GdrChoice, provider: Provider) -> bool {
    match provider {
        Provider::GdrCopy => choice.libgdrapi,
        Provider::DmaBuf => choice.dmabuf,
        Provider::Window => choice.window,
        Provider::HostMemory => true,
    }
}

fn check_allowed(choice: GdrChoice, provider: Provider) -> Result<()> {
    match is_allowed(choice, provider) {
        true => Ok(()),
        false => bail!(Unsupported, "GPUSHIM_GDR leaves out `{}`", provider.name()),
    }
}

fn device_of(range: Range<u64>) -> Result<Device> {
    match segments::first_in(range.start..range.end.min(range.start.saturating_add(GPU_PAGE as u64)))? {
        Some((_, allocation)) => Ok(allocation.device),
        None => bail!(InvalidArgument, "{:#x} is not device memory", range.start),
    }
}

/// The first error decides the kind, unless a later one is a shortage, which trying again may cure.
fn join(mut errors: Vec<Error>) -> Option<Error> {
    if let Some(shortage) = errors.iter().position(|error| error.kind() == ErrorKind::OutOfMemory) {
        errors.swap(0, shortage);
    }
    errors.into_iter().reduce(Error::with_advice)
}
