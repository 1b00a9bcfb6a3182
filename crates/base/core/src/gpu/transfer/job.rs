//! One staged transfer. Threads move pieces between the host end and the ring, and the bus moves
//! them between the ring and the device. Only the calling thread talks to the driver, whose locks
//! would otherwise put the workers to sleep.

use std::ops::Range;

use super::bus::{Bus, Channel};
use super::pieces::{self, Dispatcher, Split};
use super::read_ahead::ReadAhead;
use super::ring::Ring;
use super::shape::Shape;
use super::{HostSide, Part, Progress, cpus, pipeline, staging};
use crate::error::{Result, bail};
use crate::gpu::stream::RelaxedCapture;
use crate::gpu::{Direction, Stream};

/// A transfer that has all it needs.
pub(super) struct Job<'a> {
    part: Part<'a>,
    threads: usize,
    shape: Shape,
    channel: Channel,
    ring: Ring,
    _relaxed: RelaxedCapture,
}

impl<'a> Job<'a> {
    /// `None` while other transfers hold the whole pool. An error tells why the engine cannot do
    /// this transfer at all. The part's context is current. With no `stream`, the copies go on a private one.
    pub(super) fn prepare(
        part: Part<'a>,
        host: &dyn HostSide,
        stream: Option<Stream>,
    ) -> Result<Option<Self>> {
        let threads = cpus::thread_limit().min(host.most_threads());
        if threads == 0 || staging::slab_limit() == 0 {
            bail!(Unsupported, "GPUSHIM_THREADS or GPUSHIM_STAGING turns staging off");
        }
        let disk_piece = host.disk_piece();
        let shape = Shape::new(part.len(), part.direction, threads, staging::slab_size(), disk_piece);
        let is_cached_read = part.direction == Direction::ToDevice && host.is_file() && disk_piece.is_none();
        let shape = if is_cached_read { shape.for_cached_read(part.len(), threads) } else { shape };
        let _relaxed = RelaxedCapture::begin()?;
        let channel = Channel::lease(part.context().expect("only GPU memory is staged"), stream)?;
        let ring = Ring::lease(shape.ring, threads)?;
        Ok(ring.map(|ring| Self { part, threads, shape, channel, ring, _relaxed }))
    }

    /// `host` is the one that the job was prepared for. It is dropped while an upload's last copies are still
    /// under way, when closing a descriptor costs no time.
    pub(super) fn run(mut self, host: impl HostSide) -> Progress {
        let new_bus = || Bus::new(self.part, &self.ring, &self.channel, self.shape);
        let (mut bus, read_ahead) = (new_bus(), self.read_ahead(&host));
        let mut progress = self.share_pieces(&host, read_ahead.as_ref(), &mut bus);
        if read_ahead.as_ref().is_some_and(|read_ahead| !read_ahead.is_confirmed()) {
            bus = new_bus();
            progress = match progress.failure {
                Some(failure) => Err(failure).into(),
                None => {
                    log::debug!("reading again, since the file has changed after it was read ahead");
                    self.share_pieces(&host, None, &mut bus)
                }
            };
        }
        let bookmark = read_ahead.as_ref().map(ReadAhead::bookmark);
        drop(host);
        // SAFETY: no piece is running any more, and the count covers only those that are done.
        let drained = unsafe { pipeline::drain(&mut bus, progress.count, |count| self.part.report(count)) };
        if let Err(error) = drained {
            progress = bus.cut_short(progress.count, error);
        }
        drop(bus);
        bookmark.into_iter().for_each(|bookmark| self.ring.leave(bookmark));
        progress
    }

    /// A watcher would be told of bytes that may yet have to be read again.
    fn read_ahead<'host>(&self, host: &'host dyn HostSide) -> Option<ReadAhead<'host>> {
        let Self { part, shape, .. } = *self;
        let start =
            (shape.read_ahead > 0 && !part.monitor.is_watched()).then(|| host.start_in_file(part))??;
        Some(ReadAhead::new(start, part.len(), shape.read_ahead, self.ring.bookmark()))
    }

    /// How far the pieces got. An upload's last ones have yet to cross the bus.
    fn share_pieces(&self, host: &dyn HostSide, read_ahead: Option<&ReadAhead>, bus: &mut Bus) -> Progress {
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
        let (held, window) = read_ahead.map_or((0, 0), |read_ahead| (read_ahead.held, read_ahead.window));
        // The extra pieces wrap around to the start, as they would in a ring of the part's length.
        let room = if window > 0 { len } else { ring.len() };
        let work = |piece: Range<usize>| {
            let start = piece.start % len;
            // SAFETY: the pipeline opens a piece only while neither the bus nor another piece uses its place.
            let place = unsafe { &mut *ring.place(&(start..start + piece.len())) };
            let offset = part.span().start + start;
            let exchange = |()| match (direction, read_ahead) {
                (_, Some(read_ahead)) if piece.start >= len => {
                    read_ahead.renew(start, place);
                    Progress::done(piece.len())
                }
                (Direction::ToDevice, _) if start >= shape.tail => host.produce_last(offset, place),
                (Direction::ToDevice, _) => host.produce(offset, place),
                (Direction::FromDevice, _) => host.consume(offset, place),
            };
            part.monitor.check().map(exchange).into()
        };
        let dispatch = |pieces: &mut Dispatcher| {
            pieces.skip_to(held);
            pipeline::run(direction, room, shape.preference, pieces, bus, |count| part.report(count))
        };
        match pieces::share(Split { len: len + window, piece: shape.piece, threads }, &work, dispatch) {
            Ok((progress, Ok(()))) => Progress { count: progress.count.min(len), ..progress },
            Ok((progress, Err(error))) => bus.cut_short(progress.count, error),
            Err(error) => Err(error).into(),
        }
    }
}
