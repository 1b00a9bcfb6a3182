//! Memory that both the CPU and a GPU can load from and store to.

mod dmabuf;
mod libgdrapi;
mod memory;
mod pin;
mod provider;
mod providers;
mod segments;
mod view;
pub(crate) mod window;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gpushim_sys::cuda::CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES;

pub use self::libgdrapi::{PinOptions, is_calling_libgdrapi};
pub(crate) use self::memory::MappableMemory;
pub(crate) use self::pin::Pin;
pub use self::provider::Provider;
pub(crate) use self::providers::Providers;
pub(crate) use self::view::{View, mappings_outlive_frees};
pub use self::view::{expect_every_free, revoke_stale_mappings, while_freeing};
use crate::cuda::{Device, DeviceRange, MemoryKind};
use crate::memory::PinnedBuffer;
use crate::os::{copy_shared, page_size};
use crate::{Direction, ErrorKind, Result, bail, both};

/// The unit in which GDRCopy pins, and its callers align.
pub(crate) const GPU_PAGE: usize = 64 << 10;

/// Whether the CPU reaches the device's memory over a cache-coherent link, as on Grace Hopper.
fn is_coherent(device: Device) -> Result<bool> {
    device.has(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES)
}

/// Whether host memory may stand in where no provider maps device memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StandIn {
    /// Only if `GPUSHIM_GDR` names `host`.
    BySetting,
    /// Yes.
    Allowed,
}

/// Fields drop in order, so a pin ends before its memory.
#[derive(Debug)]
enum Held {
    Device { pin: Pin, owned: Option<MappableMemory> },
    HostMemory { owned: PinnedBuffer },
}

/// A range with a CPU address and a device address. Dropping it releases what it took.
#[derive(Debug)]
pub struct Mapping<'memory> {
    host: usize,
    range: DeviceRange<'memory>,
    held: Held,
    /// `SYNC_MEMOPS` could not be set during a graph capture.
    owes_sync_memops: AtomicBool,
}

impl<'memory> Mapping<'memory> {
    /// Maps existing device memory, aligned or not, by the first provider that can. Nothing ever stands in.
    pub fn of(range: DeviceRange<'memory>) -> Result<Self> {
        if range.is_empty() || range.kind() != MemoryKind::Device {
            bail!(InvalidArgument, "cannot map {range}; it takes at least one byte of device memory");
        }
        let providers = Providers::shared()?;
        providers.first_to_succeed(
            |provider| providers.check(provider, || Ok(range.device())),
            |provider| Self::through(&providers, provider, range, None),
        )
    }

    /// Allocates `len` uninitialised bytes that start on a page. [`Mapping::provider`] tells where.
    pub fn allocate(device: Device, len: usize, stand_in: StandIn) -> Result<Mapping<'static>> {
        let providers = Providers::shared()?;
        let may_stand_in = providers.choice.host || stand_in == StandIn::Allowed;
        if len == 0 {
            bail!(InvalidArgument, "cannot map 0 bytes");
        }
        let through = |provider| Mapping::allocate_through(&providers, provider, device, len);
        // Every GPU reaches host memory, so what takes its place must be as good.
        let for_all = |provider| match through(provider)? {
            mapping if may_stand_in && provider != Provider::GdrCopy => mapping.opened_to_all_devices(),
            mapping => Ok(mapping),
        };
        match providers.first_to_allocate(device, for_all) {
            Err(reason) if may_stand_in => {
                log::info!("host memory stands in for GDRCopy: {reason}");
                through(Provider::HostMemory)
            }
            outcome => outcome?,
        }
    }

    /// Like [`Mapping::allocate`], by this provider or not at all.
    pub fn allocate_by(provider: Provider, device: Device, len: usize) -> Result<Mapping<'static>> {
        if len == 0 {
            bail!(InvalidArgument, "cannot map 0 bytes");
        }
        let providers = Providers::shared()?;
        providers.check(provider, || Ok(device))?;
        Mapping::allocate_through(&providers, provider, device, len)
    }

    fn allocate_through(
        providers: &Providers,
        provider: Provider,
        device: Device,
        len: usize,
    ) -> Result<Self> {
        if provider == Provider::HostMemory {
            let owned = PinnedBuffer::new(device, len.max(page_size()))?;
            let range = owned.range().slice(0, len)?;
            let (host, held) = (range.address() as usize, Held::HostMemory { owned });
            return Ok(Self { host, range, held, owes_sync_memops: false.into() });
        }
        // The window's small buffers share one mapping, so they need no GPU page each.
        let page = if provider == Provider::Window { page_size() } else { providers.granularity(provider) };
        let memory = MappableMemory::new(provider, device, len, page)?;
        // SAFETY: the mapping owns the memory, and lends the range only by borrowing itself.
        let range = unsafe { DeviceRange::from_raw(memory.address().next_multiple_of(page as u64), len) }?;
        Self::through(providers, provider, range, Some(memory))
    }

    fn through(
        providers: &Providers,
        provider: Provider,
        range: DeviceRange<'memory>,
        owned: Option<MappableMemory>,
    ) -> Result<Self> {
        let page = providers.granularity(provider) as u64;
        let start = range.address() - range.address() % page;
        let end = range.addresses().end.next_multiple_of(page);
        let mut pin =
            providers.pin_by(provider, start..end, PinOptions::Flags(0))?.keeping(range.addresses());
        let host = pin.map((end - start) as usize, 0)? + (range.address() - pin.info()?.va) as usize;
        let mapping = Self { host, range, held: Held::Device { pin, owned }, owes_sync_memops: false.into() };
        mapping.set_sync_memops();
        Ok(mapping)
    }

    #[cold]
    fn set_sync_memops(&self) {
        let failure = self.range.set_sync_memops().err();
        let is_for_later = failure.as_ref().is_some_and(|error| error.kind() == ErrorKind::InvalidState);
        self.owes_sync_memops.store(is_for_later, Relaxed);
        if let Some(error) = failure.filter(|_| !is_for_later) {
            log::warn!("the CPU may see {} before a blocking copy to it is complete: {error}", self.range);
        }
    }

    fn opened_to_all_devices(self) -> Result<Self> {
        if let Held::Device { owned: Some(memory), .. } = &self.held {
            Device::all()?
                .filter(|&peer| peer != self.range.device())
                .try_for_each(|peer| memory.allow_access(peer))?;
        }
        Ok(self)
    }

    /// Releases what it took, and reports the failures that dropping would only log.
    pub fn release(self) -> Result<()> {
        match self.held {
            Held::Device { pin, owned } => both(pin.release(), owned.map_or(Ok(()), MappableMemory::free)),
            Held::HostMemory { owned } => owned.free(),
        }
    }

    /// Where the memory is, and how the other side reaches it.
    pub fn provider(&self) -> Provider {
        match &self.held {
            Held::Device { pin, .. } => pin.provider(),
            Held::HostMemory { .. } => Provider::HostMemory,
        }
    }

    /// The first byte, for the CPU. Follow raw stores with `store_fence`.
    pub fn host_pointer(&self) -> *mut u8 {
        self.host as *mut u8
    }

    /// The same bytes, for kernels and driver calls.
    pub fn range(&self) -> DeviceRange<'_> {
        self.range
    }

    /// Copies `bytes` in at `offset`, and fences. It may race with other threads and with the GPU, which
    /// never see a part of an aligned value of 2, 4 or 8 bytes.
    #[inline]
    pub fn write(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        let start = self.locate(offset, bytes.len())?;
        // SAFETY: the range is inside the mapping, which no Rust reference covers.
        unsafe { copy_shared(Direction::ToDevice, start, bytes.as_ptr().cast_mut(), bytes.len()) };
        Ok(())
    }

    /// Fills `bytes` from `offset`. It may race, as [`Mapping::write`] may.
    #[inline]
    pub fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<()> {
        let start = self.locate(offset, bytes.len())?;
        if self.owes_sync_memops.load(Relaxed) {
            self.set_sync_memops();
        }
        // SAFETY: as in `write`.
        unsafe { copy_shared(Direction::FromDevice, start, bytes.as_mut_ptr(), bytes.len()) };
        Ok(())
    }

    #[inline]
    fn locate(&self, offset: usize, len: usize) -> Result<usize> {
        self.range.slice(offset, len)?;
        if let Held::Device { pin, .. } = &self.held {
            pin.check_intact(self.host + offset, len)?;
        }
        Ok(self.host + offset)
    }
}
