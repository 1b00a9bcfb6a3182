//! The bus's part of a transfer: copies between the ring and the device, on a private stream.

use std::collections::VecDeque;
use std::ops::Range;

use super::pipeline::Copier;
use super::ring::Ring;
use crate::error::Result;
use crate::gpu::context::Context;
use crate::gpu::recycler::{self, Lease};
use crate::gpu::stream::Event;
use crate::gpu::{DeviceRange, Direction, Stream};

const MOST_UNDER_WAY: usize = 6;

/// A stream, and an event for each copy that can be under way on it. Two streams measure slower than one.
pub(super) struct Channel {
    stream: Lease<Stream>,
    events: Vec<Lease<Event>>,
}

impl Channel {
    /// `context` is current.
    pub(super) fn lease(context: Context) -> Result<Self> {
        let events = (0..MOST_UNDER_WAY).map(|_| recycler::event(context)).collect::<Result<_>>()?;
        Ok(Self { stream: recycler::stream(context)?, events })
    }
}

/// Copies in order of offset. It is idle once dropped, so the ring can be reused.
pub(super) struct Bus<'a> {
    range: DeviceRange<'a>,
    direction: Direction,
    ring: &'a Ring,
    stream: Stream,
    largest_copy: usize,
    idle_events: Vec<&'a Event>,
    /// Each with the offset that it reaches.
    under_way: VecDeque<(&'a Event, usize)>,
    queued: usize,
    arrived: usize,
}

impl<'a> Bus<'a> {
    pub(super) fn new(
        range: DeviceRange<'a>,
        direction: Direction,
        ring: &'a Ring,
        channel: &'a Channel,
        largest_copy: usize,
    ) -> Self {
        let (stream, idle_events) = (*channel.stream, channel.events.iter().map(|event| &**event).collect());
        let under_way = VecDeque::with_capacity(MOST_UNDER_WAY);
        Self { range, direction, ring, stream, largest_copy, idle_events, under_way, queued: 0, arrived: 0 }
    }

    /// How many bytes from the start are known to have arrived.
    pub(super) fn arrived(&self) -> usize {
        self.arrived
    }

    /// # Safety
    /// No thread uses the place of `part` until it has arrived.
    unsafe fn copy(&self, part: &Range<usize>) -> Result<()> {
        self.ring.prepare_for_bus(part.start);
        let device = self.range.slice(part.start, part.len())?.address();
        let (destination, source) = self.direction.order(device, self.ring.place(part).addr() as u64);
        // SAFETY: both ends hold the part and outlive this value, which waits for the stream on drop.
        unsafe { self.stream.copy(destination, source, part.len()) }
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
        while let Some((event, _)) = self.under_way.front()
            && event.has_passed()?
        {
            self.retire();
        }
        Ok(self.arrived)
    }

    fn wait(&mut self) -> Result<bool> {
        let Some((event, _)) = self.under_way.front() else { return Ok(false) };
        event.wait()?;
        self.retire();
        Ok(true)
    }

    /// Each copy costs driver calls and a gap on the bus, so a small one goes only to a bus that is idle.
    unsafe fn advance(&mut self, limit: usize, end: usize) -> Result<()> {
        while self.queued < limit.min(end)
            && let Some(&event) = self.idle_events.last()
        {
            let full = self.ring.end_of_slab(self.queued).min(self.queued + self.largest_copy).min(end);
            if limit < full && !self.under_way.is_empty() {
                break;
            }
            let part = self.queued..full.min(limit);
            self.queued = part.end;
            // SAFETY: the caller's promise.
            unsafe { self.copy(&part) }?;
            event.record(self.stream)?;
            self.idle_events.pop();
            self.under_way.push_back((event, part.end));
        }
        Ok(())
    }
}

impl Drop for Bus<'_> {
    fn drop(&mut self) {
        if self.arrived < self.queued {
            // If this fails, the context is broken and moves nothing more.
            let _ = self.stream.synchronize();
        }
    }
}
