//! Memory that both the CPU and a GPU can load from and store to.

mod copies;

use std::sync::Arc;

pub use self::copies::store_fence;
use super::gdr::{Pin, PinOptions, Session};
use super::{Device, DeviceBuffer, DeviceRange, Direction, MemoryKind, PinnedBuffer};
use crate::error::{Result, bail, both, error};
use crate::settings::{self, GdrMode};

/// What makes a [`Mapping`] reachable from both sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Provider {
    /// The memory is on the device, and GDRCopy maps it for the CPU.
    GdrCopy,
    /// The memory is pinned host memory, which the GPU reaches over the bus.
    HostMemory,
}

/// Whether host memory may stand in where GDRCopy is absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StandIn {
    /// Only if `GPUSHIM_GDR` is `host`.
    BySetting,
    /// Yes.
    Allowed,
}

/// One variant per provider. Fields drop in order, so a pin ends before its memory.
#[derive(Debug)]
enum Backing {
    GdrCopy { pin: Pin, owned: Option<DeviceBuffer> },
    HostMemory { owned: PinnedBuffer },
}

/// A range with a CPU address and a device address. Dropping it releases what it took.
#[derive(Debug)]
pub struct Mapping<'memory> {
    host: usize,
    range: DeviceRange<'memory>,
    backing: Backing,
}

impl<'memory> Mapping<'memory> {
    /// Maps existing device memory, aligned or not. Nothing ever stands in for this.
    pub fn of(range: DeviceRange<'memory>) -> Result<Self> {
        if range.is_empty() || range.kind() != MemoryKind::Device {
            bail!(InvalidArgument, "cannot map {range}; it takes at least one byte of device memory");
        }
        Self::through(Session::for_device(range.device())?, range, None)
    }

    /// Allocates `len` uninitialised bytes that start on a page. [`Mapping::provider`] tells where.
    pub fn allocate(device: Device, len: usize, stand_in: StandIn) -> Result<Mapping<'static>> {
        if len == 0 {
            bail!(InvalidArgument, "cannot map 0 bytes");
        }
        let may_stand_in = settings::GDR.get()? == Some(GdrMode::HostAllowed) || stand_in == StandIn::Allowed;
        match Session::for_device(device) {
            Ok(session) => Mapping::allocate_through(session, device, len),
            Err(absence) if may_stand_in => {
                log::info!("host memory stands in for GDRCopy: {absence}");
                Mapping::allocate_on_host(device, len)
            }
            Err(absence) => Err(absence),
        }
    }

    fn allocate_through(session: Arc<Session>, device: Device, len: usize) -> Result<Self> {
        let page = session.granularity();
        let padded = len.checked_next_multiple_of(page).and_then(|pages| pages.checked_add(page - 1));
        let buffer = DeviceBuffer::new(
            device,
            padded.ok_or_else(|| error!(OutOfMemory, "cannot allocate {len} bytes"))?,
        )?;
        let whole = buffer.range().detached();
        let range =
            whole.slice((whole.address().next_multiple_of(page as u64) - whole.address()) as usize, len)?;
        Self::through(session, range, Some(buffer))
    }

    fn allocate_on_host(device: Device, len: usize) -> Result<Self> {
        let buffer = PinnedBuffer::new(device, len.max(super::page_size()))?;
        let range = buffer.range().slice(0, len)?.detached();
        Ok(Self { host: range.address() as usize, range, backing: Backing::HostMemory { owned: buffer } })
    }

    fn through(
        session: Arc<Session>,
        range: DeviceRange<'memory>,
        owned: Option<DeviceBuffer>,
    ) -> Result<Self> {
        let page = session.granularity();
        let start = range.address() - range.address() % page as u64;
        let size = ((range.address() - start) as usize + range.len()).next_multiple_of(page);
        let mut pin = Pin::new(session, start, size, PinOptions::Flags(0))?;
        let host = pin.map(size, 0)? + (range.address() - pin.info()?.va) as usize;
        if let Err(error) = range.set_sync_memops() {
            log::warn!("the CPU may see {range} before a blocking copy to it is complete: {error}");
        }
        Ok(Self { host, range, backing: Backing::GdrCopy { pin, owned } })
    }

    /// Releases what it took, and reports the failures that dropping would only log.
    pub fn release(self) -> Result<()> {
        match self.backing {
            Backing::GdrCopy { pin, owned } => both(pin.release(), owned.map_or(Ok(()), DeviceBuffer::free)),
            Backing::HostMemory { owned } => owned.free(),
        }
    }

    /// Where the memory is, and how the other side reaches it.
    pub fn provider(&self) -> Provider {
        match self.backing {
            Backing::GdrCopy { .. } => Provider::GdrCopy,
            Backing::HostMemory { .. } => Provider::HostMemory,
        }
    }

    /// The first byte, for the CPU. Follow raw stores with [`store_fence`].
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
        unsafe { copies::copy(Direction::ToDevice, start, bytes.as_ptr().cast_mut(), bytes.len()) };
        Ok(())
    }

    /// Fills `bytes` from `offset`. It may race, as [`Mapping::write`] may.
    #[inline]
    pub fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<()> {
        let start = self.locate(offset, bytes.len())?;
        // SAFETY: as in `write`.
        unsafe { copies::copy(Direction::FromDevice, start, bytes.as_mut_ptr(), bytes.len()) };
        Ok(())
    }

    #[inline]
    fn locate(&self, offset: usize, len: usize) -> Result<usize> {
        self.range.slice(offset, len).map(|_| self.host + offset)
    }
}
