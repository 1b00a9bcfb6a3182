//! One transfer through the ring. Only the calling thread talks to the driver, whose locks would put workers to sleep.

use std::ops::Range;

use super::bus::{Bus, MOST_UNDER_WAY};
use super::pipeline;
use super::read_ahead::ReadAhead;
use super::slabs::Ring;
use crate::Result;
use crate::cuda::{Device, Event, Lease, RelaxedCapture, Stream};
use crate::os::now;
use crate::pinned::release_after;
use crate::transfer::{Ending, Outer, Part, Shape};
use crate::workers::{Progress, pieces};

/// A transfer that has all it needs.
pub(crate) struct Job<'a> {
    part: Part<'a>,
    shape: Shape,
    ring: Ring,
    private_stream: Option<Lease<Stream>>,
    events: Vec<Lease<Event>>,
    _relaxed: RelaxedCapture,
}

impl<'a> Job<'a> {
    /// `None` while other transfers hold the whole pool. The part's context is current.
    pub(crate) fn prepare(part: Part<'a>, mut shape: Shape) -> Result<Option<Self>> {
        let (context, _relaxed) =
            (part.context.expect("only GPU memory is staged"), RelaxedCapture::begin()?);
        (shape.split.len, shape.split.node) = (part.len, Device::current()?.and_then(Device::node));
        let private_stream =
            (shape.ending == Ending::Private).then(|| Stream::lease(context, false)).transpose()?;
        let events = (0..MOST_UNDER_WAY).map(|_| Event::lease(context)).collect::<Result<_>>()?;
        let wanted =
            if shape.ending == Ending::Queued { part.len..=part.len } else { 0..=shape.ring.min(part.len) };
        let ring = Ring::lease(context, wanted, shape.split)?;
        Ok(ring.map(|ring| Self { part, shape, ring, private_stream, events, _relaxed }))
    }

    /// `outer` is dropped while an upload's last copies are still under way, when closing a descriptor costs no time.
    pub(crate) fn run(mut self, outer: impl Outer) -> Progress {
        let stream =
            self.private_stream.as_deref().copied().or(self.part.stream).expect("the ending names a stream");
        let mut bus = Bus::new(self.part, &self.ring, stream, self.shape, std::mem::take(&mut self.events));
        let shared = self.share_pieces(&outer, &mut bus);
        drop(outer);
        let (progress, outcome) = shared.unwrap_or_else(|error| (Progress::default(), Err(error)));
        // SAFETY: no piece is running any more, and the count covers only those that are done.
        let outcome = outcome.and_then(|()| unsafe {
            match self.shape.ending {
                Ending::Queued => bus.queue_rest(progress.count),
                _ => pipeline::drain(&mut bus, progress.count, |count| self.part.report(count)),
            }
        });
        let arrived = progress.count.min(bus.arrived);
        if let Some(event) = bus.stop() {
            release_after(event, self.ring.slabs);
        }
        outcome.map_or_else(|failure| Progress { count: arrived, failure: Some(failure) }, |()| progress)
    }

    /// How far the pieces got, and whether the bus has failed. An upload's last pieces have yet to cross it.
    fn share_pieces(&self, outer: &dyn Outer, bus: &mut Bus) -> Result<(Progress, Result<()>)> {
        let &Self { part, ref shape, ref ring, .. } = self;
        let (way, threads) = (part.direction.preposition(), shape.split.threads);
        log::debug!(
            "staging {} bytes {way} the device through {} pinned bytes, on up to {threads} threads",
            part.len,
            ring.len()
        );
        outer.prepare(part, shape);
        let read_ahead = shape.reads_ahead.then(|| ReadAhead::new(part.len));
        let work = |piece: Range<usize>| {
            let (end, begun) = (piece.end, now());
            // SAFETY: the pipeline opens a piece only while neither the bus nor another piece uses its place.
            let (place, is_past_caches) =
                (unsafe { &mut *ring.place(&piece) }, part.len - piece.start <= shape.past_caches);
            let moved =
                part.monitor.check().map(|()| outer.exchange(part.slice(piece), place, is_past_caches));
            if let Some(bytes) = read_ahead.as_ref().and_then(|source| source.after_piece(end, begun)) {
                outer.read_ahead(part.slice(bytes));
            }
            moved.into()
        };
        pieces::share(shape.split, &work, |pieces| {
            pipeline::run(part.direction, ring.len(), shape.has_slow_pieces, pieces, bus, |count| {
                part.report(count)
            })
        })
    }
}
