//! The CPU's side of a request in a stream: what it does between two launches of the copy kernel.
//!
//! Each round moves what fits into one half. Nothing here calls the driver.

use std::sync::Arc;

use super::double_buffer::{DoubleBuffer, Half};
use super::kernel::{LONGEST_COPY, ListedCopy};
use crate::os::fallible;
use crate::request::ranges::{Entry, Kind, Ranges};
use crate::request::{RangeReport, RangeState, Report};
use crate::transfer::Monitor;
use crate::{Direction, Result, error};

/// Lets the kernel use vectors.
const ALIGNMENT: usize = 16;

/// Enough rounds for these ranges: every round but the last fills either its half or its list.
pub(crate) fn count(ranges: &Ranges) -> usize {
    let on_device = ranges.entries.iter().filter(|entry| entry.kind.copier.is_some());
    let bytes: usize = on_device.map(|entry| entry.len.next_multiple_of(ALIGNMENT)).sum();
    bytes.div_ceil(Half::room()).max(1) + ranges.entries.len() / (Half::most_ranges() - 1)
}

pub(super) struct Rounds {
    pub(super) ranges: Ranges,
    pub(super) report: Report,
    /// `None` if all the memory is host memory.
    staging: Option<Arc<DoubleBuffer>>,
    order: Vec<u32>,
    /// The place in `order` of the next range, and how much of it earlier rounds have taken.
    next: (usize, usize),
    /// Those of the two latest rounds.
    pieces: [Vec<Piece>; 2],
    /// How many rounds have been planned, and how many have been through the CPU.
    pub(super) planned: usize,
    exchanged: usize,
    pub(super) moved: usize,
}

/// What one round moves of one range.
#[derive(Clone, Copy)]
struct Piece {
    range: usize,
    offset: usize,
    len: usize,
    /// Its place in the half. Host memory needs none.
    place: Option<usize>,
}

impl Rounds {
    pub(super) fn new(ranges: Ranges, report: Report, staging: Option<Arc<DoubleBuffer>>) -> Result<Self> {
        let (order, pieces) = (ranges.order()?, Default::default());
        Ok(Self { ranges, report, staging, order, next: (0, 0), pieces, planned: 0, exchanged: 0, moved: 0 })
    }

    pub(super) fn is_all_planned(&self) -> bool {
        self.next.0 == self.order.len()
    }

    /// Does the CPU's part of the rounds before `limit`. An upload plans them too.
    ///
    /// # Safety
    /// No kernel is using the halves of those rounds. For a download, their kernels have run.
    pub(super) unsafe fn exchange_up_to(&mut self, limit: usize, monitor: Monitor) -> Result<()> {
        let is_upload = self.ranges.direction == Direction::ToDevice;
        while self.exchanged < limit && (self.exchanged < self.planned || is_upload && !self.is_all_planned())
        {
            let round = self.exchanged;
            if is_upload {
                monitor.check()?;
                self.plan()?;
                // After a panic below, the kernel would otherwise repeat an earlier list.
                // SAFETY: the caller's promise.
                self.staging
                    .iter()
                    .for_each(|staging| unsafe { staging.half(round).write_list(std::iter::empty()) });
            }
            self.exchanged += 1;
            let outcome = self.exchange(round, monitor);
            if is_upload {
                // SAFETY: the caller's promise.
                unsafe { self.list_copies(round) };
            }
            outcome?;
        }
        Ok(())
    }

    /// Lists the copies of a download's next round.
    ///
    /// # Safety
    /// The round before the last has been exchanged, and no kernel is running.
    pub(super) unsafe fn plan_download(&mut self) -> Result<()> {
        self.plan()?;
        // SAFETY: the caller's promise.
        unsafe { self.list_copies(self.planned - 1) };
        Ok(())
    }

    pub(super) fn conclude(self, outcome: Result<()>) -> Report {
        let outgrown = || {
            error!(
                OutOfRange,
                "the size has grown since the call, which has to give the largest possible one"
            )
        };
        let outcome = outcome.and_then(|()| self.is_all_planned().then_some(()).ok_or_else(outgrown));
        self.ranges.conclude(outcome, self.report)
    }

    fn plan(&mut self) -> Result<()> {
        let (pieces, mut used) = (&mut self.pieces[self.planned % 2], 0);
        pieces.clear();
        fallible::reserve(pieces, self.order.len().min(Half::most_ranges()))?;
        while let Some(&range) = self.order.get(self.next.0)
            && pieces.len() < Half::most_ranges()
        {
            let (range, offset) = (range as usize, self.next.1);
            let Entry { len, kind, .. } = self.ranges.entries[range];
            let (rest, place) = (len - offset, kind.copier.map(|_| used));
            let len = place.map_or(rest, |place| rest.min(Half::room() - place));
            if len == 0 && rest > 0 {
                break;
            }
            pieces.push(Piece { range, offset, len, place });
            used += place.map_or(0, |_| len.next_multiple_of(ALIGNMENT));
            self.next = if len == rest { (self.next.0 + 1, 0) } else { (self.next.0, offset + len) };
        }
        self.planned += 1;
        Ok(())
    }

    /// Moves the round between its half and the file or host memory, and cuts each piece to what was moved.
    fn exchange(&mut self, round: usize, monitor: Monitor) -> Result<()> {
        let half = self.staging.as_ref().map_or(0, |staging| staging.half(round).on_host());
        let pieces = &mut self.pieces[round % 2];
        let entries = pieces.iter().map(|&Piece { range, offset, len, place }| {
            let Entry { buffer, outer, .. } = self.ranges.entries[range];
            let buffer = place.map_or(buffer + offset as u64, |place| half + place as u64);
            Entry {
                buffer,
                outer: outer + offset as u64,
                len,
                kind: Kind::default(),
                begins_allocation: false,
            }
        });
        let in_half = Ranges { entries: entries.collect(), file: self.ranges.file.clone(), ..self.ranges };
        let mut report = Report { ranges: vec![RangeReport::default(); pieces.len()], ..Report::default() };
        let outcome = in_half.transfer(None, Monitor { reached: None, ..monitor }, &mut report);
        for (piece, RangeReport { count, state }) in pieces.iter_mut().zip(report.ranges) {
            let range = &mut self.report.ranges[piece.range];
            // An earlier piece may have met the end of the file.
            if range.state != RangeState::Unfinished {
                piece.len = 0;
                continue;
            }
            let is_last = count < piece.len || piece.offset + count == self.ranges.entries[piece.range].len;
            range.state = if is_last || state == RangeState::Failed { state } else { RangeState::Unfinished };
            (piece.len, range.count, self.moved) = (count, range.count + count, self.moved + count);
        }
        outcome
    }

    /// # Safety
    /// No kernel is using the round's half.
    unsafe fn list_copies(&self, round: usize) {
        let Some(half) = self.staging.as_ref().map(|staging| staging.half(round)) else { return };
        let staged = self.pieces[round % 2].iter().filter_map(|piece| Some((piece, piece.place?)));
        let copies = staged.flat_map(|(&Piece { range, offset, len, .. }, place)| {
            let (on_device, in_half) =
                (self.ranges.entries[range].buffer + offset as u64, half.on_device() + place as u64);
            (0..len).step_by(LONGEST_COPY).map(move |at| {
                let (destination, source) =
                    self.ranges.direction.order(on_device + at as u64, in_half + at as u64);
                ListedCopy { destination, source, len: LONGEST_COPY.min(len - at) as u64 }
            })
        });
        // SAFETY: the caller's promise.
        unsafe { half.write_list(copies) };
    }
}
