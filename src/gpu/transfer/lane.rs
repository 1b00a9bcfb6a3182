//! One thread's pipeline: the CPU works on one pinned chunk while the bus moves the other.

use std::ops::Range;

use super::Direction;
use super::job::Job;
use super::recycler::{self, Lease};
use super::staging::{self, Slab};
use crate::error::Result;
use crate::gpu::context::Context;
use crate::gpu::stream::Event;

/// Two pinned chunks, each with an event that marks the end of its last use by the bus.
pub(super) struct Lane {
    slab: Slab,
    events: [Lease<Event>; 2],
}

impl Lane {
    /// `None` if the whole pool is in use. `context` is current.
    pub(super) fn lease(context: Context) -> Result<Option<Self>> {
        let Some(slab) = staging::lease()? else { return Ok(None) };
        let event = || recycler::event(context);
        Ok(Some(Self { slab, events: [event()?, event()?] }))
    }

    /// Moves chunks of `job` until none is left.
    pub(super) fn carry(&mut self, job: &Job) -> Result<()> {
        let outcome = match job.direction {
            Direction::ToDevice => self.upload(job),
            Direction::FromDevice => self.download(job),
        };
        if outcome.is_err() {
            // The bus must be done with the slab before another transfer gets it. If this fails
            // too, the context is broken and moves nothing more.
            let _ = job.stream.synchronize();
        }
        outcome
    }

    fn upload(&mut self, job: &Job) -> Result<()> {
        let mut latest = None;
        for (turn, chunk) in std::iter::from_fn(|| job.chunks.claim()).enumerate() {
            let half = turn % 2;
            if turn >= 2 {
                self.events[half].wait()?;
            }
            let progress = job.host.produce(chunk.start, self.slab.chunk(half, chunk.len()));
            self.queue(job, half, &(chunk.start..chunk.start + progress.count))?;
            job.record(&chunk, progress);
            latest = Some(half);
        }
        // The stream runs in order, so the last event covers both halves.
        latest.map_or(Ok(()), |half| self.events[half].wait())
    }

    fn download(&mut self, job: &Job) -> Result<()> {
        let mut arriving: Option<Range<usize>> = None;
        let mut half = 0;
        loop {
            let next = job.chunks.claim();
            if let Some(chunk) = &next {
                self.queue(job, half, chunk)?;
            }
            half ^= 1;
            if let Some(chunk) = arriving {
                self.events[half].wait()?;
                job.record(&chunk, job.host.consume(chunk.start, self.slab.chunk(half, chunk.len())));
            }
            if next.is_none() {
                return Ok(());
            }
            arriving = next;
        }
    }

    fn queue(&mut self, job: &Job, half: usize, chunk: &Range<usize>) -> Result<()> {
        let device = job.range.slice(chunk.start, chunk.len())?.address();
        let staged = self.slab.chunk(half, chunk.len()).as_mut_ptr() as u64;
        let (destination, source) = job.direction.order(device, staged);
        // SAFETY: both ends hold the chunk, and `carry` does not return before the bus is done.
        unsafe { job.stream.copy(destination, source, chunk.len()) }?;
        self.events[half].record(*job.stream)
    }
}
