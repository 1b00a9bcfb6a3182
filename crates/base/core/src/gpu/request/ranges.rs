//! A request's ranges, and moving them on the calling thread.

use std::ops::Range;
use std::sync::Arc;

use super::report::{RangeState, Report};
use crate::error::{Error, Result, bail, both, error};
use crate::fallible;
use crate::gpu::context::Context;
use crate::gpu::file::{self, Buffer, File};
use crate::gpu::transfer::{self, Layout, Monitor, Part, Progress};
use crate::gpu::{Direction, Stream, ordering};

/// The most ranges in one request.
pub const MOST_RANGES: usize = 1 << 20;

/// One range. Whoever makes it vouches for its memory until the request has ended.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) buffer: u64,
    /// An offset in the file, or else a host address.
    pub(super) other: u64,
    pub(super) len: usize,
    pub(super) kind: Kind,
}

/// Ranges of the same kind can share one run of the engine. The default is ordinary memory.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Kind {
    pub(super) owner: Option<Context>,
    /// The context that has to copy the buffer, unless the CPU can use it in place.
    pub(super) copier: Option<Context>,
    pub(super) is_other_pinned: bool,
}

impl Entry {
    pub(super) fn new(buffer: &Buffer, other: u64) -> Self {
        let kind = Kind { owner: buffer.owner(), copier: buffer.gpu_context(), is_other_pinned: false };
        Self { buffer: buffer.address(), other, len: buffer.len(), kind }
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
        let checked = self
            .file
            .as_ref()
            .map_or(Ok(()), |file| file.check_range(self.direction, entry.other, entry.len));
        checked.map_err(|error| self.explain(error, entry))
    }

    fn explain(&self, error: Error, entry: &Entry) -> Error {
        let &Entry { buffer, other, len, .. } = entry;
        match &self.file {
            Some(file) => file.explain(error, self.direction, other, len),
            None => error.while_doing(format_args!(
                "cannot copy {len} bytes {} {buffer:#x}",
                self.direction.preposition()
            )),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.entries.iter().map(|entry| entry.len).sum()
    }

    /// The contexts that own any of the memory.
    pub(super) fn owners(&self) -> Vec<Context> {
        let mut owners = Vec::new();
        for owner in self.entries.iter().filter(|entry| entry.len > 0).filter_map(|entry| entry.kind.owner) {
            if !owners.contains(&owner) {
                owners.push(owner);
            }
        }
        owners
    }

    /// The indices of the ranges, such that neighbours in the file or in host memory follow one another.
    pub(super) fn order(&self) -> Result<Vec<u32>> {
        let mut order = Vec::new();
        fallible::reserve(&mut order, self.entries.len())?;
        order.extend(0..self.entries.len() as u32);
        // Some storage takes only writes in order, so those are not grouped by kind.
        let is_grouped = self.file.is_none() || self.direction == Direction::ToDevice;
        order.sort_unstable_by_key(|&index| {
            let Entry { kind: Kind { owner, copier, is_other_pinned }, other, .. } =
                self.entries[index as usize];
            (
                is_grouped.then(|| (owner.map(Context::as_raw), copier.is_some(), is_other_pinned)),
                other,
                index,
            )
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
        let closed = self.file.map_or(Ok(()), File::release);
        report.has_failed_to_close = closed.is_err();
        // A failed close comes first, since it concerns all that was ever written.
        report.failure = both(closed, outcome).err();
        report
    }

    /// The offset at which the ranges are cut off.
    fn end(&self, after: Option<Stream>) -> Result<u64> {
        let Some(file) = self.file.as_ref().filter(|_| file::is_cut_to_size(self.direction, self.len()))
        else {
            return Ok(u64::MAX);
        };
        if after.is_some() {
            // A default stream is that of each owner's context. With no owner, it is the caller's.
            let mut owners = self.owners().into_iter();
            for owner in [owners.next()].into_iter().chain(owners.map(Some)) {
                ordering::take_turn(after, owner, None)?;
            }
        }
        file.end(self.entries.iter().map(|entry| entry.other).min().unwrap_or(0))
    }

    pub(super) fn transfer(
        &self,
        after: Option<Stream>,
        monitor: Monitor,
        report: &mut Report,
    ) -> Result<()> {
        let mut order = self.order()?;
        let plan = Plan { ranges: self, end: self.end(after)? };
        order.retain(|&index| {
            let is_empty = plan.entry(index).len == 0;
            report.ranges[index as usize].state =
                if is_empty { RangeState::Done } else { RangeState::Unfinished };
            !is_empty
        });
        let mut layout = Layout::with_room(order.len())?;
        order
            .iter()
            .map(|&index| plan.entry(index))
            .for_each(|entry| layout.extend(entry.other, entry.buffer, entry.len));

        let mut start = 0;
        for group in order.chunk_by(|&one, &next| plan.entry(one).kind == plan.entry(next).kind) {
            let span = start..start + group.iter().map(|&index| plan.entry(index).len).sum::<usize>();
            start = span.end;
            let Kind { owner, copier, is_other_pinned } = plan.entry(group[0]).kind;
            let turn = ordering::take_turn(after, owner, copier)?;
            // SAFETY: the span is the group's ranges, for which their maker vouches.
            let exchange = |span: Range<usize>| unsafe {
                let part = Part::new(&layout, span, self.direction, copier, turn.stream).monitored(monitor);
                match &self.file {
                    Some(file) => file.exchange(part, self.will_be_flushed).into(),
                    None => transfer::copy_ranges(part, is_other_pinned).into(),
                }
            };
            plan.move_group(group, span, exchange, report)?;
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

/// The ranges, cut where the file is known to end.
struct Plan<'a> {
    ranges: &'a Ranges,
    end: u64,
}

impl Plan<'_> {
    fn entry(&self, index: u32) -> Entry {
        let entry = self.ranges.entries[index as usize];
        Entry { len: self.end.saturating_sub(entry.other).min(entry.len as u64) as usize, ..entry }
    }

    /// The engine stops at the end of a file, before which a later range may still start.
    fn move_group(
        &self,
        group: &[u32],
        mut span: Range<usize>,
        exchange: impl Fn(Range<usize>) -> Progress,
        report: &mut Report,
    ) -> Result<()> {
        let (mut moved, mut found_end) = (None, None);
        for &index in group {
            let Entry { other, len, .. } = self.entry(index);
            let range = &mut report.ranges[index as usize];
            if found_end.is_none_or(|end| other < end) {
                // Starting on all the rest again and again would take quadratic time.
                let end = found_end.map_or(span.end, |_| span.start + len);
                let progress = moved.get_or_insert_with(|| exchange(span.start..end));
                range.count = progress.count.min(len);
                progress.count -= range.count;
            }
            let count = range.count;
            if let Some(Progress { failure, .. }) = moved.take_if(|_| count < len || found_end.is_some()) {
                failure.map_or(Ok(()), Err).inspect_err(|failure| report.blame(index as usize, failure))?;
                found_end = (count < len).then_some(other + count as u64).or(found_end);
            }
            report.ranges[index as usize].state = RangeState::Done;
            span.start += len;
        }
        moved.and_then(|progress| progress.failure).map_or(Ok(()), Err)
    }
}
