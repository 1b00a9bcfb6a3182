//! Requests from bare addresses.

use std::sync::Arc;

use super::Request;
use super::ranges::Entry;
use crate::cuda::{Allocation, DeviceRange, Stream, end_of};
use crate::file::{Buffer, File};
use crate::os::host_memory;
use crate::{Direction, Result, bail};

/// A range as C gives it.
#[derive(Clone, Copy, Debug)]
pub struct RawRange {
    /// Memory of any kind for a file, and memory that CUDA knows for a copy.
    pub buffer: u64,
    /// An offset in the file, or else a host address.
    pub outer: u64,
    /// In bytes.
    pub len: usize,
}

/// A request that reads or writes `file`, or with none, copies.
///
/// # Safety
/// As for [`Buffer::from_raw_for_stream`], for both ends of each range.
pub unsafe fn from_raw<'memory>(
    file: Option<Arc<File>>,
    direction: Direction,
    ranges: impl Iterator<Item = RawRange>,
    stream: Stream,
) -> Result<Request<'memory>> {
    // Most ranges lie in the same allocation as the one before, which spares the driver a question.
    let (is_copy, mut latest) = (file.is_none(), None);
    // SAFETY: the caller's promise.
    let entries = ranges.map(|RawRange { buffer, outer, len }| unsafe {
        let holds = |whole: &DeviceRange| whole.addresses().contains(&buffer);
        if len > 0 && !latest.as_ref().is_some_and(holds) && Allocation::is_known(buffer)? {
            latest = DeviceRange::whole_allocation(buffer, stream)?;
        }
        match latest
            .filter(holds)
            .and_then(|whole| whole.slice((buffer - whole.address()) as usize, len).ok())
        {
            Some(range) if is_copy => copy_entry(range, outer, len),
            Some(range) => Ok(Entry::new(&range.into(), outer)),
            None if is_copy && len > 0 => {
                copy_entry(DeviceRange::from_raw_for_stream(buffer, len, stream)?, outer, len)
            }
            None => Ok(Entry::new(&Buffer::from_raw_for_stream(buffer, len, stream)?, outer)),
        }
    });
    let request = Request::new(file, direction, entries)?;
    let touched =
        request.ranges.entries.iter().filter(|entry| is_copy && entry.len > 0 && !entry.kind.is_outer_pinned);
    host_memory::check_all(touched.map(|entry| (entry.outer, entry.len))).map(|()| request)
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
        let outer = unsafe { Buffer::from_raw(host, len) }?;
        if let Some(range) = outer.known.filter(|_| outer.copier().is_some()) {
            bail!(
                InvalidArgument,
                "the host end is {range}, but a request takes pageable or pinned memory there"
            );
        }
        entry.kind.is_outer_pinned = outer.known.is_some();
        entry.begins_allocation |= outer.known.is_some_and(|range| range.begins_allocation);
    }
    Ok(entry)
}
