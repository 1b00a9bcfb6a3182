//! A request's ranges, and moving them on the calling thread.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::{RangeState, Report};
use crate::cuda::{Context, Stream, StreamWait};
use crate::file::{self, Buffer, File};
use crate::os::fallible;
use crate::transfer::{Block, HostMemory, Layout, Medium, Monitor, Part, Plan, run};
use crate::workers::Progress;
use crate::{Direction, Error, Result, bail, both, error};

/// The most ranges in one request.
pub const MOST_RANGES: usize = 1 << 20;

/// One range. Whoever makes it vouches for its memory until the request has ended.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) buffer: u64,
    /// An offset in the file, or else a host address.
    pub(super) outer: u64,
    pub(super) len: usize,
    pub(super) kind: Kind,
    /// Whether the driver would refuse a copy that joins it to the bytes before it.
    pub(super) begins_allocation: bool,
}

/// Ranges of the same kind can share one run of the engine. The default is ordinary memory.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Kind {
    pub(super) owner: Option<Context>,
    /// The context that has to copy the buffer, unless the CPU can use it in place.
    pub(super) copier: Option<Context>,
    pub(super) is_outer_pinned: bool,
}

impl Entry {
    pub(super) fn new(buffer: &Buffer, outer: u64) -> Self {
        let kind = Kind { owner: buffer.owner, copier: buffer.copier(), is_outer_pinned: false };
        let begins_allocation = buffer.known.is_some_and(|range| range.begins_allocation);
        Self { buffer: buffer.address, outer, len: buffer.len(), kind, begins_allocation }
    }
}

pub(super) struct Ranges {
    /// With none, the ranges are copies.
    pub(super) file: Option<Arc<File>>,
    pub(super) direction: Direction,
    pub(super) entries: Vec<Entry>,
    pub(super) will_be_flushed: bool,
}

impl Ranges {
    pub(super) fn collect(
        file: Option<Arc<File>>,
        direction: Direction,
        entries: impl Iterator<Item = Result<Entry>>,
    ) -> Result<Self> {
        check_count(entries.size_hint().0)?;
        let (mut ranges, mut total) =
            (Self { file, direction, entries: Vec::new(), will_be_flushed: false }, 0_isize);
        fallible::reserve(&mut ranges.entries, entries.size_hint().0)?;
        for (index, entry) in entries.enumerate() {
            check_count(index + 1)?;
            let entry = entry.and_then(|entry| ranges.check(&entry).map(|()| entry));
            let entry = entry.map_err(|error| error.while_doing(format_args!("range {index}")))?;
            total = total
                .checked_add_unsigned(entry.len)
                .ok_or_else(|| error!(OutOfRange, "the sum of the sizes overflows"))?;
            fallible::reserve(&mut ranges.entries, 1)?;
            ranges.entries.push(entry);
        }
        Ok(ranges)
    }

    pub(super) fn check(&self, entry: &Entry) -> Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        file.check_range(self.direction, entry.outer, entry.len).map_err(|error| self.explain(error, entry))
    }

    fn explain(&self, error: Error, entry: &Entry) -> Error {
        let (&Entry { buffer, outer, len, .. }, way) = (entry, self.direction.preposition());
        match &self.file {
            Some(file) => file.explain(error, self.direction, outer, len),
            None => error.while_doing(format_args!("cannot copy {len} bytes {way} {buffer:#x}")),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.entries.iter().map(|entry| entry.len).sum()
    }

    /// The contexts that own any of the memory.
    pub(super) fn owners(&self) -> Vec<Context> {
        let mut owners = BTreeSet::new();
        owners.extend(self.entries.iter().filter(|entry| entry.len > 0).filter_map(|entry| entry.kind.owner));
        owners.into_iter().collect()
    }

    /// The indices of the ranges, such that neighbours in the file or in host memory follow one another.
    pub(super) fn order(&self) -> Result<Vec<u32>> {
        let mut order = Vec::new();
        fallible::reserve(&mut order, self.entries.len())?;
        order.extend(0..self.entries.len() as u32);
        // Some storage takes only writes in order, so those are not grouped by kind.
        let is_grouped = self.file.is_none() || self.direction == Direction::ToDevice;
        order.sort_unstable_by_key(|&index| {
            let Entry { kind, outer, .. } = self.entries[index as usize];
            (is_grouped.then_some(kind), outer, index)
        });
        Ok(order)
    }

    /// Moves all, and flushes if asked. With no stream to go `after`, it waits for none.
    pub(super) fn run(self, after: Option<Stream>, mut report: Report) -> Report {
        let outcome = self.transfer(after, Monitor::default(), &mut report);
        self.conclude(outcome, report)
    }

    /// Flushes if asked, closes the file if nobody else has it, and puts any failure into the report.
    pub(super) fn conclude(self, outcome: Result<()>, mut report: Report) -> Report {
        let flushed = self.file.as_ref().filter(|_| self.will_be_flushed);
        let failed = report.ranges.iter().position(|range| range.state == RangeState::Failed);
        let outcome = match (outcome, failed) {
            (Ok(()), _) => flushed.map_or(Ok(()), |file| file.flush()),
            (Err(error), Some(index)) => {
                Err(self.explain(error, &self.entries[index]).while_doing(format_args!("range {index}")))
            }
            (Err(error), None) => Err(error),
        };
        let closed = self.file.map_or(Ok(()), file::release);
        report.has_failed_to_close = closed.is_err();
        // A failed close comes first, since it concerns all that was ever written.
        report.failure = both(closed, outcome).err();
        report
    }

    /// Moves all, and fills the report's ranges in.
    pub(super) fn transfer(
        &self,
        after: Option<Stream>,
        monitor: Monitor,
        report: &mut Report,
    ) -> Result<()> {
        if let Some(stream) = after.filter(|_| self.len() > 0) {
            StreamWait::new(stream, &self.owners())?.finish()?;
        }
        let first = || self.entries.iter().map(|entry| entry.outer).min().unwrap_or(0);
        let cut_file = self.file.as_ref().filter(|_| file::is_cut_to_size(self.direction, self.len()));
        let end = cut_file.map_or(Ok(u64::MAX), |file| file.end(first()))?;
        let entry = |&index: &u32| {
            let entry = self.entries[index as usize];
            Entry { len: end.saturating_sub(entry.outer).min(entry.len as u64) as usize, ..entry }
        };
        let mut order = self.order()?;
        order
            .extract_if(.., |index| entry(index).len == 0)
            .for_each(|index| report.ranges[index as usize].state = RangeState::Done);
        let mut layout = Layout::with_room(order.len())?;
        for Entry { outer, buffer, len, begins_allocation, .. } in order.iter().map(entry) {
            match begins_allocation {
                true => layout.push(Block::linear(outer, buffer, len)),
                false => layout.extend(outer, buffer, len),
            }
        }

        let mut span = 0..0;
        for group in order.chunk_by(|one, next| entry(one).kind == entry(next).kind) {
            span = span.end..span.end + group.iter().map(|index| entry(index).len).sum::<usize>();
            let Kind { copier, is_outer_pinned, .. } = entry(&group[0]).kind;
            let medium = if is_outer_pinned { Medium::Pinned } else { Medium::Pageable };
            // SAFETY: the span is the group's ranges, for which their maker vouches.
            let exchange = |span: Range<usize>| unsafe {
                let part = Part::new(&layout, span, self.direction, copier).after(after, monitor);
                match &self.file {
                    Some(file) => file.exchange(part, self.will_be_flushed).into(),
                    None => run(part, HostMemory::new(is_outer_pinned), Plan::new(part, medium)),
                }
            };
            move_group(
                group.iter().map(|index| (*index as usize, entry(index))),
                span.clone(),
                exchange,
                report,
            )?;
        }
        Ok(())
    }
}

fn check_count(count: usize) -> Result<()> {
    if count > MOST_RANGES {
        bail!(OutOfRange, "a request takes at most {MOST_RANGES} ranges; split it");
    }
    Ok(())
}

/// Moves the ranges that make up `span`. The engine stops at the end of a file, before which a later range may still start.
fn move_group(
    group: impl Iterator<Item = (usize, Entry)>,
    mut span: Range<usize>,
    exchange: impl Fn(Range<usize>) -> Progress,
    report: &mut Report,
) -> Result<()> {
    let (mut moved, mut found_end) = (None, None);
    for (index, Entry { outer, len, .. }) in group {
        let range = &mut report.ranges[index];
        if found_end.is_none_or(|end| outer < end) {
            // Starting on all the rest again and again would take quadratic time.
            let end = found_end.map_or(span.end, |_| span.start + len);
            let progress = moved.get_or_insert_with(|| exchange(span.start..end));
            range.count = progress.count.min(len);
            progress.count -= range.count;
        }
        let count = range.count;
        if let Some(Progress { failure, .. }) = moved.take_if(|_| count < len || found_end.is_some()) {
            failure.map_or(Ok(()), Err).inspect_err(|failure| report.blame(index, failure))?;
            found_end = (count < len).then_some(outer + count as u64).or(found_end);
        }
        report.ranges[index].state = RangeState::Done;
        span.start += len;
    }
    moved.and_then(|progress| progress.failure).map_or(Ok(()), Err)
}
