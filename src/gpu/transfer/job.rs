//! One transfer, cut into chunks that any number of threads may claim.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::lane::Lane;
use super::recycler::{self, Lease};
use super::workers::{self, Role};
use super::{Direction, STAGED_BYTES, UNSTAGED_BYTES, staging};
use crate::error::{Error, Result, bail};
use crate::gpu::stream::{Event, RelaxedCapture};
use crate::gpu::{DeviceRange, Stream};

/// Each chunk costs some 20 µs of driver calls, which threads cannot overlap.
const SMALLEST_CHUNK: usize = 512 << 10;

/// The host end of a transfer. Offsets count from its start, and no two calls overlap.
pub(super) trait HostSide: Sync {
    /// Puts the bytes at `offset` into `chunk`.
    fn produce(&self, offset: usize, chunk: &mut [u8]) -> Result<()>;

    /// Takes `chunk` as the bytes at `offset`.
    fn consume(&self, offset: usize, chunk: &[u8]) -> Result<()>;

    /// Moves one piece without pinned memory, and waits for it.
    fn move_unstaged(
        &self,
        direction: Direction,
        offset: usize,
        piece: &DeviceRange,
        stream: Stream,
    ) -> Result<()>;
}

pub(super) struct Job<'a> {
    pub(super) range: DeviceRange<'a>,
    pub(super) direction: Direction,
    pub(super) host: &'a dyn HostSide,
    /// All chunks share one stream, which measures faster than a stream per thread.
    pub(super) stream: Lease<Stream>,
    chunk_size: usize,
    claimed: AtomicUsize,
    failure: OnceLock<Error>,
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
        let threads = workers::thread_limit().min(staging::slab_limit());
        if threads == 0 {
            bail!(Unsupported, "GPUSHIM_THREADS or GPUSHIM_STAGING turns staging off");
        }
        if after.is_capturing()? {
            bail!(Unsupported, "the stream is being captured into a graph");
        }
        let relaxed = RelaxedCapture::begin()?;
        let stream = recycler::stream(range.context())?;
        // Unlike a bare synchronisation, an event also waits for the streams that take turns with this one.
        let earlier_work = recycler::event(range.context())?;
        earlier_work.record(after)?;
        let first_lane = Lane::lease(range.context())?;
        // Two chunks for each thread, so that its copying overlaps the bus.
        let share = (range.len() / (2 * threads)).next_multiple_of(SMALLEST_CHUNK);
        let chunk_size = share.max(SMALLEST_CHUNK).min(staging::chunk_capacity());
        let helpers = threads.min(range.len().div_ceil(chunk_size)) - 1;
        let job = Self {
            range,
            direction,
            host,
            stream,
            chunk_size,
            claimed: AtomicUsize::new(0),
            failure: OnceLock::new(),
        };
        Ok(Prepared { job, earlier_work, helpers, first_lane, _relaxed: relaxed })
    }

    /// The next chunk, unless all are taken or the job has failed.
    pub(super) fn claim(&self) -> Option<Range<usize>> {
        let start = self.claimed.fetch_add(self.chunk_size, Ordering::Relaxed);
        let end = self.range.len().min(start.saturating_add(self.chunk_size));
        (start < end && self.failure.get().is_none()).then_some(start..end)
    }

    fn has_chunks_left(&self) -> bool {
        self.claimed.load(Ordering::Relaxed) < self.range.len()
    }

    /// A helper that cannot get a lane leaves; the caller's thread sees the job through.
    fn help(&self) -> Result<()> {
        if !self.has_chunks_left() {
            return Ok(());
        }
        let equip = || {
            Ok::<_, Error>((
                self.range.context().enter()?,
                RelaxedCapture::begin()?,
                Lane::lease(self.range.context())?,
            ))
        };
        match equip() {
            Ok((_entered, _relaxed, Some(lane))) => self.drive(lane),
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
            if let Some(lane) = lane {
                return self.drive(lane);
            }
            let Some(chunk) = self.claim() else { return Ok(()) };
            self.host.move_unstaged(
                self.direction,
                chunk.start,
                &self.range.slice(chunk.start, chunk.len())?,
                *self.stream,
            )?;
            UNSTAGED_BYTES.fetch_add(chunk.len() as u64, Ordering::Relaxed);
            lane = Lane::lease(self.range.context()).ok().flatten();
        }
    }

    fn drive(&self, mut lane: Lane) -> Result<()> {
        let moved = lane.carry(self)?;
        STAGED_BYTES.fetch_add(moved as u64, Ordering::Relaxed);
        Ok(())
    }
}

impl Prepared<'_> {
    pub(super) fn run(self) -> Result<()> {
        let Self { job, earlier_work, helpers, first_lane, _relaxed } = self;
        let preposition = job.direction.preposition();
        log::debug!(
            "staging a copy {preposition} {} in chunks of {} on up to {} threads",
            job.range,
            job.chunk_size,
            helpers + 1
        );
        // Earlier work may still be using either end, and the CPU is about to touch the host's.
        earlier_work.wait()?;
        let first_lane = Mutex::new(first_lane);
        workers::share(helpers, &|role| {
            let outcome = match role {
                Role::Caller => job.lead(first_lane.lock().take()),
                Role::Helper => job.help(),
            };
            if let Err(error) = outcome {
                job.failure.get_or_init(|| error);
            }
        });
        match job.failure.get() {
            Some(error) => {
                Err(error.clone().while_doing(format_args!("cannot copy {preposition} {}", job.range)))
            }
            None => Ok(()),
        }
    }
}
