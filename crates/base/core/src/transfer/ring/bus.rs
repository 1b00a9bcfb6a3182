//! The bus's part of a transfer: copies between the ring and the device, on one stream. Two streams measure slower.

use std::collections::VecDeque;

use super::pipeline::Copier;
use super::slabs::Ring;
use crate::cuda::{CopyBatch, Event, Lease, Stream};
use crate::os::polling;
use crate::transfer::{Ending, Part, Shape};
use crate::{Result, bail};

pub(super) const MOST_UNDER_WAY: usize = 6;

/// Copies in order of offset. Unless it is left running, it is idle once dropped, so the ring can be reused.
pub(super) struct Bus<'a> {
    whole: Part<'a>,
    ring: &'a Ring,
    stream: Stream,
    shape: Shape,
    idle_events: Vec<Lease<Event>>,
    /// An event after each copy, with the offset that this reaches.
    under_way: VecDeque<(Lease<Event>, usize)>,
    queued: usize,
    pub(super) arrived: usize,
    is_left_running: bool,
}

impl<'a> Bus<'a> {
    pub(super) fn new(
        whole: Part<'a>,
        ring: &'a Ring,
        stream: Stream,
        shape: Shape,
        idle_events: Vec<Lease<Event>>,
    ) -> Self {
        Self {
            whole,
            ring,
            stream,
            shape,
            idle_events,
            under_way: VecDeque::new(),
            queued: 0,
            arrived: 0,
            is_left_running: false,
        }
    }

    /// Queues the next copy, which ends within a slab at `end`.
    ///
    /// # Safety
    /// No thread uses its place until it has arrived.
    unsafe fn copy_up_to(&mut self, end: usize) -> Result<()> {
        let span = std::mem::replace(&mut self.queued, end)..end;
        self.ring.prepare_for_bus(span.start);
        let place = self.ring.place(&span).addr() as u64;
        // SAFETY: the ring outlives this value, which waits for the stream on drop.
        unsafe { self.whole.slice(span).queue(CopyBatch::new(self.stream, true), Some(place)) }?;
        // With no event to spare, the latest one moves on to cover this copy too.
        let event = self.idle_events.pop().or_else(|| self.under_way.pop_back().map(|(event, _)| event));
        let (event, _) = self.under_way.push_back_mut((event.expect("a bus has events"), end));
        event.record(self.stream)
    }

    /// Queues the copies up to `end`, and leaves them running.
    ///
    /// # Safety
    /// No thread uses the ring any more.
    pub(super) unsafe fn queue_rest(&mut self, end: usize) -> Result<()> {
        while self.queued < end {
            // SAFETY: the caller's promise.
            unsafe { self.copy_up_to(self.ring.end_of_slab(self.queued).min(end)) }?;
        }
        self.is_left_running = true;
        Ok(())
    }

    /// The event after the copies that are left running, if there are any.
    pub(super) fn stop(mut self) -> Option<Lease<Event>> {
        self.under_way.pop_back().filter(|_| self.is_left_running).map(|(event, _)| event)
    }

    fn retire(&mut self) {
        if let Some((event, reached)) = self.under_way.pop_front() {
            self.idle_events.push(event);
            self.arrived = reached;
        }
    }
}

impl Copier for Bus<'_> {
    fn poll(&mut self) -> Result<usize> {
        while self.under_way.front().map_or(Ok(false), |(event, _)| event.has_passed())? {
            self.retire();
        }
        Ok(self.arrived)
    }

    fn wait(&mut self) -> Result<bool> {
        let Some((event, _)) = self.under_way.front() else { return Ok(false) };
        if let Ending::ArrivalWithin(patience) = self.shape.ending {
            polling::until(None, |waited| {
                self.is_left_running = waited > patience;
                self.is_left_running || !matches!(event.has_passed(), Ok(false))
            });
        }
        if self.is_left_running {
            bail!(InvalidState, "the stream is held up by other work on the GPU");
        }
        event.wait()?;
        self.retire();
        Ok(true)
    }

    /// Each copy costs driver calls and a gap on the bus, so a small one goes only to a bus that is idle.
    unsafe fn advance(&mut self, limit: usize, end: usize) -> Result<()> {
        while self.queued < limit.min(end) && !self.idle_events.is_empty() {
            let full = self.ring.end_of_slab(self.queued).min(self.queued + self.shape.largest_copy).min(end);
            let least =
                if self.under_way.is_empty() { self.shape.smallest_copy } else { self.shape.worthwhile_copy };
            if limit < full.min(self.queued + least) {
                break;
            }
            // SAFETY: the caller's promise.
            unsafe { self.copy_up_to(full.min(limit)) }?;
        }
        Ok(())
    }
}

impl Drop for Bus<'_> {
    fn drop(&mut self) {
        if self.arrived < self.queued && !self.is_left_running {
            // If this fails, the context is broken and moves nothing more.
            let _ = self.stream.synchronize();
        }
    }
}
