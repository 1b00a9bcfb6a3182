//! One staged transfer, and the parts that the caller's thread and the workers play in it.

use std::ops::Range;
use std::sync::atomic::Ordering;

use parking_lot::Mutex;

use super::chunks::{Chunks, Progress};
use super::lane::Lane;
use super::recycler::{self, Lease};
use super::workers::{self, Role};
use super::{STAGED_BYTES, UNSTAGED_BYTES, cpus, staging};
use crate::error::{Error, Result, bail};
use crate::gpu::stream::{Event, RelaxedCapture};
use crate::gpu::{DeviceRange, Direction, Stream};

/// Each chunk costs some 20 µs of driver calls, which threads cannot overlap.
const SMALLEST_CHUNK: usize = 512 << 10;

/// The host end of a transfer. Offsets count from its start, and no two calls overlap.
pub(in crate::gpu) trait HostSide: Sync {
    /// Puts the bytes at `offset` into `chunk`.
    fn produce(&self, offset: usize, chunk: &mut [u8]) -> Progress;

    /// Takes `chunk` as the bytes at `offset`.
    fn consume(&self, offset: usize, chunk: &[u8]) -> Progress;

    /// Moves one piece without pinned memory, and waits for it.
    fn move_unstaged(
        &self,
        direction: Direction,
        offset: usize,
        piece: &DeviceRange,
        stream: Stream,
    ) -> Result<Progress>;
}

pub(super) struct Job<'a> {
    pub(super) range: DeviceRange<'a>,
    pub(super) direction: Direction,
    pub(super) host: &'a dyn HostSide,
    /// All chunks share one stream, which measures faster than a stream per thread.
    pub(super) stream: Lease<Stream>,
    pub(super) chunks: Chunks,
}

/// A job that has what it needs to start.
pub(super) struct Prepared<'a> {
    job: Job<'a>,
    earlier_work: Lease<Event>,
    helpers: usize,
    first_lane: Option<Lane>,
    _relaxed: RelaxedCapture,
}

impl<'a> Job<'a> {
    /// An error here has moved no data, and tells why the engine cannot do this transfer.
    pub(super) fn prepare(
        range: DeviceRange<'a>,
        direction: Direction,
        host: &'a dyn HostSide,
        after: Stream,
    ) -> Result<Prepared<'a>> {
        let threads = cpus::thread_limit().min(staging::slab_limit());
        if threads == 0 {
            bail!(Unsupported, "GPUSHIM_THREADS or GPUSHIM_STAGING turns staging off");
        }
        if after.is_capturing()? {
            bail!(Unsupported, "the stream is being captured into a graph");
        }
        let relaxed = RelaxedCapture::begin()?;
        let stream = recycler::stream(range.context())?;
        let earlier_work = recycler::mark_end_of(after, range.context())?;
        let first_lane = Lane::lease(range.context())?;
        // Two chunks for each thread, so that its copying overlaps the bus.
        let share = (range.len() / (2 * threads)).next_multiple_of(SMALLEST_CHUNK);
        let chunks = Chunks::new(range.len(), share.max(SMALLEST_CHUNK).min(staging::chunk_capacity()));
        let helpers = threads.min(chunks.count()) - 1;
        let job = Self { range, direction, host, stream, chunks };
        Ok(Prepared { job, earlier_work, helpers, first_lane, _relaxed: relaxed })
    }

    /// Notes what a lane has moved of a chunk.
    pub(super) fn record(&self, chunk: &Range<usize>, progress: Progress) {
        STAGED_BYTES.fetch_add(progress.count as u64, Ordering::Relaxed);
        self.chunks.record(chunk, progress);
    }

    /// A helper that cannot get a lane leaves; the caller's thread sees the job through.
    fn help(&self) -> Result<()> {
        if self.chunks.are_all_claimed() {
            return Ok(());
        }
        let context = self.range.context();
        let equip = || Ok::<_, Error>((context.enter()?, RelaxedCapture::begin()?, Lane::lease(context)?));
        match equip() {
            Ok((_entered, _relaxed, Some(mut lane))) => lane.carry(self),
            Ok(_) => Ok(()),
            Err(error) => {
                log::debug!("a transfer worker stands down: {error}");
                Ok(())
            }
        }
    }

    /// While other transfers hold the whole pool, this one goes on without it instead of waiting.
    fn lead(&self, mut lane: Option<Lane>) -> Result<()> {
        loop {
            if let Some(mut lane) = lane {
                return lane.carry(self);
            }
            let Some(chunk) = self.chunks.claim() else { return Ok(()) };
            let piece = self.range.slice(chunk.start, chunk.len())?;
            let progress = self.host.move_unstaged(self.direction, chunk.start, &piece, *self.stream)?;
            UNSTAGED_BYTES.fetch_add(progress.count as u64, Ordering::Relaxed);
            self.chunks.record(&chunk, progress);
            lane = Lane::lease(self.range.context()).ok().flatten();
        }
    }
}

impl Prepared<'_> {
    pub(super) fn run(self) -> Progress {
        let Self { job, earlier_work, helpers, first_lane, _relaxed } = self;
        let (preposition, chunks) = (job.direction.preposition(), job.chunks.count());
        log::debug!("staging {chunks} chunks {preposition} {} on up to {} threads", job.range, helpers + 1);
        // Earlier work may still be using either end, and the CPU is about to touch the host's.
        if let Err(error) = earlier_work.wait() {
            return Err(error).into();
        }
        let first_lane = Mutex::new(first_lane);
        workers::share(helpers, &|role| {
            let outcome = match role {
                Role::Caller => job.lead(first_lane.lock().take()),
                Role::Helper => job.help(),
            };
            outcome.unwrap_or_else(|error| job.chunks.fail(error));
        });
        job.chunks.finish()
    }
}
