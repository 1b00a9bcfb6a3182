//! One staged transfer. Threads move pieces between the host end and the ring, and the bus moves
//! them between the ring and the device. Only the calling thread talks to the driver, whose locks
//! would otherwise put the workers to sleep.

use std::ops::Range;
use std::time::Duration;

use super::bus::{Bus, Channel};
use super::pieces::{self, Dispatcher, Split};
use super::ring::Ring;
use super::shape::Shape;
use super::{HostSide, Part, Progress, cpus, pipeline, staging, stranded};
use crate::error::{Result, bail};
use crate::gpu::stream::RelaxedCapture;
use crate::gpu::{Direction, Stream};

/// When a transfer on the program's own stream returns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::gpu) enum Ending {
    /// When all has arrived.
    Arrival,
    /// The same, but it fails if a piece is held up for this long.
    ArrivalWithin(Duration),
    /// When the whole upload is in the ring and queued, so that it never waits for the GPU.
    Queued,
}

/// A transfer that has all it needs.
pub(super) struct Job<'a> {
    part: Part<'a>,
    threads: usize,
    shape: Shape,
    channel: Channel,
    ring: Ring,
    ending: Ending,
    _relaxed: RelaxedCapture,
}

impl<'a> Job<'a> {
    /// `None` while other transfers hold the whole pool. An error tells why the engine cannot do
    /// this transfer at all. The part's context is current. With no `stream`, the copies go on a private one.
    pub(super) fn prepare(
        part: Part<'a>,
        host: &dyn HostSide,
        stream: Option<Stream>,
        ending: Ending,
    ) -> Result<Option<Self>> {
        let threads = cpus::thread_limit().min(host.most_threads());
        if threads == 0 || staging::slab_limit() == 0 {
            bail!(Unsupported, "GPUSHIM_THREADS or GPUSHIM_STAGING turns staging off");
        }
        let shape = Shape::new(part.len(), part.direction, threads, staging::slab_size(), host.disk_piece());
        let _relaxed = RelaxedCapture::begin()?;
        let context = part.context().expect("only GPU memory is staged");
        let channel = Channel::lease(context, stream)?;
        let least = if ending == Ending::Queued { part.len() } else { 0 };
        let ring = Ring::lease(context, least..=shape.ring.max(least), threads)?;
        Ok(ring.map(|ring| Self { part, threads, shape, channel, ring, ending, _relaxed }))
    }

    /// `host` is the one that the job was prepared for. It is dropped while an upload's last copies are still
    /// under way, when closing a descriptor costs no time.
    pub(super) fn run(self, host: impl HostSide) -> Progress {
        let mut bus = Bus::new(self.part, &self.ring, &self.channel, self.shape, self.ending);
        let progress = self.share_pieces(&host, &mut bus);
        drop(host);
        // SAFETY: no piece is running any more, and the count covers only those that are done.
        let drained = unsafe {
            match self.ending {
                Ending::Queued => bus.queue_rest(progress.count),
                _ => pipeline::drain(&mut bus, progress.count, |count| self.part.report(count)),
            }
        };
        let progress = match drained {
            Ok(()) => progress,
            Err(error) => bus.cut_short(progress.count, error),
        };
        let is_left_running = bus.is_left_running;
        drop(bus);
        if is_left_running {
            stranded::keep(self.ring, self.channel);
        }
        progress
    }

    /// How far the pieces got. An upload's last ones have yet to cross the bus.
    fn share_pieces(&self, host: &dyn HostSide, bus: &mut Bus) -> Progress {
        let &Self { part, threads, shape, ref ring, .. } = self;
        let (len, direction) = (part.len(), part.direction);
        log::debug!(
            "staging {len} bytes {} the device through {} pinned bytes, on up to {threads} threads",
            direction.preposition(),
            ring.len()
        );
        if direction == Direction::FromDevice {
            host.prepare_to_consume(part.span());
        }
        let work = |piece: Range<usize>| {
            // SAFETY: the pipeline opens a piece only while neither the bus nor another piece uses its place.
            let place = unsafe { &mut *ring.place(&piece) };
            let offset = part.span().start + piece.start;
            let exchange = |()| match direction {
                Direction::ToDevice if piece.start >= shape.tail => host.produce_last(offset, place),
                Direction::ToDevice => host.produce(offset, place),
                Direction::FromDevice => host.consume(offset, place),
            };
            part.monitor.check().map(exchange).into()
        };
        let dispatch = |pieces: &mut Dispatcher| {
            pipeline::run(direction, ring.len(), shape.preference, pieces, bus, |count| part.report(count))
        };
        match pieces::share(Split { len, piece: shape.piece, threads }, &work, dispatch) {
            Ok((progress, Ok(()))) => progress,
            Ok((progress, Err(error))) => bus.cut_short(progress.count, error),
            Err(error) => Err(error).into(),
        }
    }
}
