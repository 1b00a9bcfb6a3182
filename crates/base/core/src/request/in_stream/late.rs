//! A request in a stream whose one range is known only when the stream gets there.

use std::sync::Arc;

use super::Hooks;
use crate::cuda::{Allocation, Stream, end_of};
use crate::file::{Buffer, File};
use crate::request::ranges::{Entry, Ranges};
use crate::request::{Pending, Report};
use crate::{Direction, Result, bail};

/// `len` bytes, `skipped` bytes into the memory and at `offset` in the file.
pub(crate) struct LateRange {
    pub(crate) skipped: usize,
    pub(crate) offset: u64,
    pub(crate) len: usize,
}

/// Queues a transfer of up to `longest` bytes. Neither function may call the driver, or panic.
/// `None` if the stream is being captured.
///
/// # Safety
/// As for [`Buffer::from_raw_for_stream`], for the range that `decide` gives and until the request has ended.
pub(crate) unsafe fn submit_late(
    (file, direction): (Arc<File>, Direction),
    (base, longest): (u64, usize),
    stream: Stream,
    decide: impl FnOnce() -> Result<LateRange> + Send + 'static,
    at_end: impl FnOnce(&Report) + Send + 'static,
) -> Result<Option<Pending<'static>>> {
    // SAFETY: the caller's promise.
    let start = unsafe { Buffer::from_raw_for_stream(base, usize::from(base != 0), stream) }?;
    // The kernel checks host memory for us.
    let room = match start.copier().map(|_| Allocation::containing(base)).transpose()?.flatten() {
        Some(allocation) => allocation.room(base, allocation.end, stream)?,
        None => isize::MAX as usize,
    };
    let entries = vec![Entry { len: longest.min(room), ..Entry::new(&start, 0) }];
    let at_start = move |ranges: &mut Ranges| {
        let LateRange { skipped, offset, len } = decide()?;
        if len > 0 && skipped.checked_add(len).is_none_or(|end| end > room) {
            bail!(OutOfRange, "{len} bytes at {skipped} from {base:#x} run past the end of the memory there");
        }
        let entry = Entry { buffer: end_of(base, skipped)?, outer: offset, len, ..ranges.entries[0] };
        end_of(entry.buffer, len)?;
        ranges.check(&entry).map(|()| ranges.entries[0] = entry)
    };
    let hooks = Hooks { at_start: Some(Box::new(at_start)), at_end: Some(Box::new(at_end)) };
    let ranges = Ranges { file: Some(file), direction, entries, will_be_flushed: false };
    super::submit(ranges, Report::new(1)?, stream, hooks)
}
