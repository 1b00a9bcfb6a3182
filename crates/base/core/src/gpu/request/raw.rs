//! Requests from bare addresses.

use std::sync::Arc;

use super::Request;
use super::ranges::Entry;
use crate::error::{Result, bail};
use crate::gpu::file::{Buffer, File};
use crate::gpu::pointer::Allocation;
use crate::gpu::range::end_of;
use crate::gpu::{DeviceRange, Direction, Stream, host_memory};

/// A range as C gives it.
#[derive(Clone, Copy, Debug)]
pub struct RawRange {
    /// Memory of any kind for a file, and memory that CUDA knows for a copy.
    pub buffer: u64,
    /// An offset in the file, or else a host address.
    pub other: u64,
    #[allow(missing_docs)]
    pub len: usize,
}

impl Request<'_> {
    /// Reads or writes `file`, or with none, copies.
    ///
    /// # Safety
    /// As for [`Buffer::from_raw_for_stream`], for both ends of each range.
    #[doc(hidden)]
    pub unsafe fn from_raw(
        file: Option<Arc<File>>,
        direction: Direction,
        ranges: impl Iterator<Item = RawRange>,
        stream: Stream,
    ) -> Result<Self> {
        let (is_copy, mut finder) = (file.is_none(), Finder { stream, latest: None });
        // SAFETY: the caller's promise.
        let entries = ranges.map(|RawRange { buffer, other, len }| unsafe {
            match finder.in_latest(buffer, len)? {
                Some(range) if is_copy => copy_entry(range, other, len),
                Some(range) => Ok(Entry::new(&range.into(), other)),
                None if is_copy && len > 0 => {
                    copy_entry(DeviceRange::from_raw_for_stream(buffer, len, stream)?, other, len)
                }
                None => Ok(Entry::new(&Buffer::from_raw_for_stream(buffer, len, stream)?, other)),
            }
        });
        let request = Self::new(file, direction, entries)?;
        let is_touched = |entry: &&Entry| is_copy && entry.len > 0 && !entry.kind.is_other_pinned;
        host_memory::check_all(
            request.ranges.entries.iter().filter(is_touched).map(|entry| (entry.other, entry.len)),
        )?;
        Ok(request)
    }
}

/// A copy between the start of `range` and `len` bytes at `host`.
pub(super) fn copy_entry(range: DeviceRange, host: u64, len: usize) -> Result<Entry> {
    let mut entry = Entry::new(&range.slice(0, len)?.into(), host);
    if len == 0 {
        return Ok(entry);
    }
    if host == 0 {
        bail!(InvalidArgument, "the host pointer is NULL");
    }
    end_of(host, len)?;
    if Allocation::is_known(host)? {
        // SAFETY: the buffer is only asked what it is.
        let other = unsafe { Buffer::from_raw(host, len) }?;
        if let Some(range) = other.on_device() {
            bail!(
                InvalidArgument,
                "the host end is {range}, but a request takes pageable or pinned memory there"
            );
        }
        entry.kind.is_other_pinned = other.is_known();
    }
    Ok(entry)
}

/// Spares the driver a question for each range, since most lie in the same allocation as the one before.
struct Finder<'memory> {
    stream: Stream,
    latest: Option<DeviceRange<'memory>>,
}

impl<'memory> Finder<'memory> {
    /// `None` if the range needs a closer look.
    ///
    /// # Safety
    /// As for [`DeviceRange::from_raw_for_stream`].
    unsafe fn in_latest(&mut self, address: u64, len: usize) -> Result<Option<DeviceRange<'memory>>> {
        let holds = |whole: &DeviceRange| address.wrapping_sub(whole.address()) < whole.len() as u64;
        if len > 0 && !self.latest.as_ref().is_some_and(holds) && Allocation::is_known(address)? {
            // SAFETY: the caller's promise.
            self.latest = unsafe { DeviceRange::whole_allocation(address, self.stream) }?;
        }
        Ok(self
            .latest
            .filter(holds)
            .and_then(|whole| whole.slice((address - whole.address()) as usize, len).ok()))
    }
}
