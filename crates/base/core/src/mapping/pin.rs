//! Device memory that a provider holds in place, and its addresses for the CPU.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::Arc;

use gpushim_sys::gdrapi::*;

use super::{Provider, View, libgdrapi};
use crate::memory::HeapBuffer;
use crate::os::{copy_shared, page_size};
use crate::{Direction, Result, bail, error};

/// Unmapped and released on drop.
#[derive(Debug)]
pub(crate) struct Pin {
    hold: Hold,
    /// The CPU addresses that the caller has been given; empty while there are none.
    mapped: Range<usize>,
    _kept: Vec<Arc<HeapBuffer>>,
}

#[derive(Debug)]
pub(super) enum Hold {
    Libgdrapi(libgdrapi::Pin),
    View(PinnedView),
}

/// For the providers whose only hold on memory is a mapping. It exists for as long as the pin does.
#[derive(Debug)]
pub(super) struct PinnedView {
    pub(super) provider: Provider,
    pub(super) view: Arc<View>,
    pub(super) pages: Range<u64>,
    pub(super) page_size: usize,
    pub(super) starts_on_a_page: bool,
    pub(super) mapping_type: gdr_mapping_type_t,
}

impl PinnedView {
    /// Refuses what libgdrapi refuses, so that a program that works here works there.
    fn hand_out(&self, flags: c_int) -> Result<usize> {
        let wanted = match flags as gdr_map_flags_t {
            GDR_MAP_FLAG_DEFAULT => self.mapping_type,
            GDR_MAP_FLAG_REQ_WC_MAPPING => GDR_MAPPING_TYPE_WC,
            GDR_MAP_FLAG_REQ_CACHE_MAPPING => GDR_MAPPING_TYPE_CACHING,
            GDR_MAP_FLAG_REQ_DEVICE_MAPPING => GDR_MAPPING_TYPE_DEVICE,
            _ => bail!(InvalidArgument, "{flags} is not one of the GDR_MAP_FLAG_* values"),
        };
        if wanted != self.mapping_type {
            let name = MAPPING_TYPE_NAMES[self.mapping_type as usize];
            bail!(Unsupported, "{} gives only mappings of the type {name:?}", self.provider);
        }
        if !self.starts_on_a_page {
            bail!(InvalidArgument, "a pin must start on a multiple of {}", self.page_size);
        }
        Ok(self.view.host_address(self.pages.start))
    }
}

impl Pin {
    pub(super) fn new(hold: Hold) -> Self {
        Self { hold, mapped: 0..0, _kept: Vec::new() }
    }

    /// Keeps the library's own small buffers in `range` from giving their places to new ones.
    pub(super) fn keeping(self, range: Range<u64>) -> Self {
        Self { _kept: HeapBuffer::all_small_in(range), ..self }
    }

    /// Fails if the memory behind `size` mapped bytes at the CPU address `start` has gone.
    #[inline]
    pub(super) fn check_intact(&self, start: usize, size: usize) -> Result<()> {
        match &self.hold {
            Hold::Libgdrapi(_) => Ok(()),
            Hold::View(pages) => pages.view.check_intact(start, size),
        }
    }

    pub(crate) fn provider(&self) -> Provider {
        match &self.hold {
            Hold::Libgdrapi(_) => Provider::GdrCopy,
            Hold::View(view) => view.provider,
        }
    }

    pub(crate) fn is_mapped(&self) -> bool {
        !self.mapped.is_empty()
    }

    /// Fails if there is a mapping already.
    pub(crate) fn check_unmapped(&self) -> Result<()> {
        match self.is_mapped() {
            false => Ok(()),
            true => Err(error!(InvalidState, "the pin is mapped already").with_errno(libc::EAGAIN)),
        }
    }

    /// Fails unless the mapping starts at `start`.
    pub(crate) fn check_mapped_at(&self, start: usize) -> Result<()> {
        match self.mapped.start {
            _ if !self.is_mapped() => bail!(InvalidArgument, "the pin is not mapped"),
            actual if actual != start => {
                bail!(InvalidArgument, "the pin is mapped at {actual:#x}, not {start:#x}")
            }
            _ => Ok(()),
        }
    }

    /// Returns the CPU address of the first `size` bytes. libgdrapi maps them only now, and a view has them already.
    pub(crate) fn map(&mut self, size: usize, flags: c_int) -> Result<usize> {
        self.check_unmapped()?;
        let pinned = self.info()?.mapped_size;
        if size == 0 || size as u64 > pinned {
            bail!(InvalidArgument, "cannot map {size} bytes of a pin of {pinned}");
        }
        let start = match &mut self.hold {
            Hold::Libgdrapi(pin) => pin.map(size, flags),
            Hold::View(view) => view.hand_out(flags),
        }?;
        self.mapped = start..start + size.next_multiple_of(page_size());
        Ok(start)
    }

    pub(crate) fn unmap(&mut self) -> Result<()> {
        if let Hold::Libgdrapi(pin) = &mut self.hold {
            pin.unmap()?;
        }
        self.mapped = 0..0;
        Ok(())
    }

    pub(crate) fn info(&self) -> Result<gdr_info_v2> {
        match &self.hold {
            Hold::Libgdrapi(pin) => pin.info(),
            Hold::View(PinnedView { pages, page_size, mapping_type, .. }) => Ok(gdr_info_v2 {
                va: pages.start,
                mapped_size: pages.end - pages.start,
                page_size: *page_size as u32,
                ..Default::default()
            }
            .with_mapping_type(if self.is_mapped() { *mapping_type } else { GDR_MAPPING_TYPE_NONE })),
        }
    }

    /// Whether the memory has been freed.
    pub(crate) fn callback_flag(&self) -> Result<c_int> {
        match &self.hold {
            Hold::Libgdrapi(pin) => pin.callback_flag(),
            Hold::View(pages) => Ok(pages.view.has_lost_memory().into()),
        }
    }

    /// Whether `size` bytes at the CPU address `start` are inside the mapping.
    #[inline]
    pub(crate) fn covers(&self, start: usize, size: usize) -> bool {
        self.mapped.contains(&start) && size <= self.mapped.end - start
    }

    /// # Safety
    /// The mapping covers `size` bytes at `mapped`, and `host` is valid for the size and direction.
    #[inline(always)]
    pub(crate) unsafe fn copy(
        &self,
        direction: Direction,
        mapped: usize,
        host: *mut c_void,
        size: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match &self.hold {
                // It knows when a process mixes mapping types, which takes stronger fences.
                Hold::Libgdrapi(pin) => pin.copy(direction, mapped, host, size)?,
                Hold::View(pages) => {
                    pages.view.check_intact(mapped, size)?;
                    copy_shared(direction, mapped, host.cast(), size)
                }
            }
        }
        Ok(())
    }

    /// Releases it, and reports the failures that dropping would only log.
    pub(crate) fn release(self) -> Result<()> {
        match self.hold {
            Hold::Libgdrapi(pin) => pin.release(),
            Hold::View(_) => Ok(()),
        }
    }
}
