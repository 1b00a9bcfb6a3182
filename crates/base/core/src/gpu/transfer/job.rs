//! One staged transfer. Threads move pieces between the host end and the ring, and the bus moves
//! them between the ring and the device. Only the calling thread talks to the driver, whose locks
//! would otherwise put the workers to sleep.

use std::ops::Range;

use super::bus::{Bus, Channel};
use super::layout::Layout;
use super::pieces::{self, Dispatcher, Split};
use super::ring::Ring;
use super::shape::Shape;
use super::{HostSide, Progress, cpus, pipeline, staging};
use crate::error::{Result, bail};
use crate::gpu::context::Context;
use crate::gpu::stream::RelaxedCapture;
use crate::gpu::{Direction, Stream};

/// A transfer that has all it needs.
pub(super) struct Job<'a> {
    layout: &'a Layout,
    direction: Direction,
    host: &'a dyn HostSide,
    threads: usize,
    shape: Shape,
    channel: Channel,
    ring: Ring,
    _relaxed: RelaxedCapture,
}

impl<'a> Job<'a> {
    /// `None` while other transfers hold the whole pool. An error tells why the engine cannot do
    /// this transfer at all. With no `stream`, the copies go on a private one.
    ///
    /// # Safety
    /// The layout's device ends are memory of `context`, which is current, and stay so for `'a`.
    pub(super) unsafe fn prepare(
        layout: &'a Layout,
        direction: Direction,
        host: &'a dyn HostSide,
        context: Context,
        stream: Option<Stream>,
    ) -> Result<Option<Self>> {
        let threads = cpus::thread_limit().min(if host.is_sequential() { 1 } else { usize::MAX });
        if threads == 0 || staging::slab_limit() == 0 {
            bail!(Unsupported, "GPUSHIM_THREADS or GPUSHIM_STAGING turns staging off");
        }
        let shape =
            Shape::new(layout.len(), direction, threads, staging::slab_size(), host.waits_for_storage());
        let _relaxed = RelaxedCapture::begin()?;
        let channel = Channel::lease(context, stream)?;
        let ring = Ring::lease(shape.ring, threads)?;
        Ok(ring.map(|ring| Self { layout, direction, host, threads, shape, channel, ring, _relaxed }))
    }

    /// The layout's first byte is `skipped` bytes into the host end.
    pub(super) fn run(&self, skipped: usize) -> Progress {
        let &Self { layout, direction, host, threads, shape, ref channel, ref ring, .. } = self;
        let (len, preposition, room) = (layout.len(), direction.preposition(), ring.len());
        log::debug!(
            "staging {len} bytes {preposition} the device through {room} pinned bytes, on up to {threads} threads"
        );
        if direction == Direction::FromDevice {
            host.prepare_to_consume();
        }
        let work = |piece: Range<usize>| {
            // SAFETY: the pipeline opens a piece only while neither the bus nor another piece uses its place.
            let (place, offset) = (unsafe { &mut *ring.place(&piece) }, skipped + piece.start);
            match direction {
                Direction::ToDevice if piece.start >= shape.tail => host.produce_last(offset, place),
                Direction::ToDevice => host.produce(offset, place),
                Direction::FromDevice => host.consume(offset, place),
            }
        };
        let mut bus = Bus::new(layout, direction, ring, channel, shape.largest_copy);
        let split = Split { len, piece: shape.piece, threads };
        let dispatch = |pieces: &mut Dispatcher| {
            pipeline::run(direction, room, host.waits_for_storage(), pieces, &mut bus)
        };
        match pieces::share(split, &work, dispatch) {
            Ok((progress, Ok(()))) => progress,
            Ok((progress, Err(error))) => {
                Progress { count: progress.count.min(bus.arrived()), failure: Some(error) }
            }
            Err(error) => Err(error).into(),
        }
    }
}
