//! The bus's part of a transfer: copies between the ring and the device, on one stream.

use std::collections::VecDeque;
use std::ops::Range;

use super::Progress;
use super::job::Ending;
use super::layout::{Block, Rows};
use super::part::Part;
use super::pipeline::Copier;
use super::ring::Ring;
use super::shape::Shape;
use crate::error::{Error, Result, bail};
use crate::gpu::Stream;
use crate::gpu::context::Context;
use crate::gpu::copies::Copies;
use crate::gpu::recycler::{self, Lease};
use crate::gpu::stream::Event;
use crate::sync::polling;

const MOST_UNDER_WAY: usize = 6;

/// A stream, and an event for each copy that can be under way on it. Two streams measure slower than one.
pub(super) struct Channel {
    stream: Stream,
    _private_stream: Option<Lease<Stream>>,
    events: Vec<Lease<Event>>,
}

impl Channel {
    /// `context` is current. With no `stream`, the channel gets a private one.
    pub(super) fn lease(context: Context, stream: Option<Stream>) -> Result<Self> {
        let events = (0..MOST_UNDER_WAY).map(|_| recycler::event(context)).collect::<Result<_>>()?;
        Ok(match stream {
            Some(stream) => Self { stream, _private_stream: None, events },
            None => {
                let private = recycler::stream(context)?;
                Self { stream: *private, _private_stream: Some(private), events }
            }
        })
    }

    pub(super) fn is_idle(&self) -> bool {
        self.events.iter().all(|event| !matches!(event.has_passed(), Ok(false)))
    }
}

/// Copies in order of offset. Unless it is left running, it is idle once dropped, so the ring can be reused.
pub(super) struct Bus<'a> {
    whole: Part<'a>,
    ring: &'a Ring,
    stream: Stream,
    copies: Copies,
    shape: Shape,
    idle_events: Vec<&'a Event>,
    /// Each with the offset that it reaches.
    under_way: VecDeque<(&'a Event, usize)>,
    queued: usize,
    arrived: usize,
    ending: Ending,
    pub(super) is_left_running: bool,
}

impl<'a> Bus<'a> {
    pub(super) fn new(
        whole: Part<'a>,
        ring: &'a Ring,
        channel: &'a Channel,
        shape: Shape,
        ending: Ending,
    ) -> Self {
        let (stream, idle_events) = (channel.stream, channel.events.iter().map(|event| &**event).collect());
        let under_way = VecDeque::with_capacity(MOST_UNDER_WAY);
        Self {
            whole,
            ring,
            stream,
            copies: Copies::on(stream),
            shape,
            idle_events,
            under_way,
            queued: 0,
            arrived: 0,
            ending,
            is_left_running: false,
        }
    }

    /// What is left of the `count` bytes that the threads have done, after the bus has failed.
    pub(super) fn cut_short(&self, count: usize, failure: Error) -> Progress {
        Progress { count: count.min(self.arrived), failure: Some(failure) }
    }

    /// # Safety
    /// No thread uses the place of `part` until it has arrived.
    unsafe fn copy(&mut self, part: &Range<usize>) -> Result<()> {
        self.ring.prepare_for_bus(part.start);
        let place = self.ring.place(part).addr();
        self.whole.slice(part.start, part.len()).blocks().try_for_each(
            |(offset, block @ Block { device, width, height, .. })| {
                let (to, from) =
                    self.whole.direction.order(device, Rows { start: (place + offset) as u64, pitch: width });
                // SAFETY: both ends hold the block and outlive this value, which waits for the stream on drop.
                unsafe {
                    match block.is_packed(device) {
                        true => self.copies.add(to.start, from.start, block.len()),
                        false => self.stream.copy_rows(
                            (to.start, to.pitch),
                            (from.start, from.pitch),
                            width,
                            height,
                        ),
                    }
                }
            },
        )?;
        self.copies.queue()
    }

    /// Queues the copies up to `end`, and leaves them running.
    ///
    /// # Safety
    /// No thread uses the ring any more.
    pub(super) unsafe fn queue_rest(&mut self, end: usize) -> Result<()> {
        while self.queued < end {
            let part = self.queued..self.ring.end_of_slab(self.queued).min(end);
            self.queued = part.end;
            // SAFETY: the caller's promise.
            unsafe { self.copy(&part) }?;
        }
        let last = self.idle_events.last().or(self.under_way.back().map(|(event, _)| event));
        last.expect("a channel has events").record(self.stream)?;
        self.is_left_running = true;
        Ok(())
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
        if let Ending::ArrivalWithin(patience) = self.ending {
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
        while self.queued < limit.min(end)
            && let Some(&event) = self.idle_events.last()
        {
            let full = self.ring.end_of_slab(self.queued).min(self.queued + self.shape.largest_copy).min(end);
            if limit < full.min(self.queued + self.shape.worthwhile_copy) && !self.under_way.is_empty() {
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
        if self.arrived < self.queued && !self.is_left_running {
            // If this fails, the context is broken and moves nothing more.
            let _ = self.stream.synchronize();
        }
    }
}
