//! The copies and fills of the native API.

use super::run::note_unstaged;
use super::{Block, HostMemory, Layout, Medium, Monitor, Obstacle, Part, Plan, plan};
use crate::cuda::{
    Allocation, Completion, DeviceRange, MemoryKind, Stream, StreamWait, end_of, run_in_context,
};
use crate::os::{host_memory, signals};
use crate::{Direction, Error, Result, bail};

impl DeviceRange<'_> {
    /// Copies `source` to the start of the range, after the stream's earlier work.
    pub fn write(&self, source: &[u8], stream: Stream) -> Result<()> {
        // SAFETY: the slice outlives a call that waits.
        unsafe { self.slice(0, source.len())?.write_raw(source.as_ptr() as u64, stream, Completion::Wait) }
    }

    /// Fills `destination` from the start of the range, after the stream's earlier work.
    pub fn read(&self, destination: &mut [u8], stream: Stream) -> Result<()> {
        let range = self.slice(0, destination.len())?;
        // SAFETY: the slice outlives a call that waits, and is borrowed exclusively.
        unsafe { range.read_raw(destination.as_mut_ptr() as u64, stream, Completion::Wait) }
    }

    /// Sets every byte to `value`, after the stream's earlier work.
    pub fn fill(&self, value: u8, stream: Stream, completion: Completion) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        run_in_context(self.context, stream, completion, || {
            // SAFETY: the range is allocated, and freeing waits for queued work.
            unsafe { stream.fill(self.address(), value, self.len()) }?;
            completion.wait_if_asked(stream)
        })
    }

    /// Fills the range from memory of any kind.
    ///
    /// # Safety
    /// `source` can be read for the range's length until the copy is done.
    #[inline]
    pub unsafe fn write_raw(&self, source: u64, stream: Stream, completion: Completion) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.copy(Direction::ToDevice, source, stream, completion) }
    }

    /// Copies the range to memory of any kind.
    ///
    /// # Safety
    /// `destination` can be written for the range's length until the copy is done.
    #[inline]
    pub unsafe fn read_raw(&self, destination: u64, stream: Stream, completion: Completion) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.copy(Direction::FromDevice, destination, stream, completion) }
    }

    /// # Safety
    /// `outer` is valid for the range's length, as the source or destination that `direction` makes it.
    unsafe fn copy(
        &self,
        direction: Direction,
        outer: u64,
        stream: Stream,
        completion: Completion,
    ) -> Result<()> {
        match outer {
            _ if self.is_empty() => return Ok(()),
            0 => bail!(InvalidArgument, "the host pointer is NULL"),
            _ => end_of(outer, self.len())?,
        };
        let explain =
            |error: Error| error.while_doing(format_args!("cannot copy {} {self}", direction.preposition()));
        run_in_context(self.context, stream, completion, || {
            // A small copy skips the question of what `outer` is, which would add 4% to its time.
            let is_large = self.len() >= plan::SMALLEST_STAGED_COPY && self.kind() == MemoryKind::Device;
            // SAFETY: the caller's promise.
            let stage = || unsafe { self.stage(direction, outer, stream) }.map_err(explain);
            if is_large && self.is_pageable(outer, stream)? && stage()? {
                return Ok(());
            }
            // The driver's asynchronous copy reads a small pageable source at once, which earlier work may still write.
            if (direction, completion) == (Direction::ToDevice, Completion::Wait)
                && MemoryKind::at(outer)? == MemoryKind::Pageable
            {
                stream.await_earlier_work(self.context)?;
            }
            let (destination, source) = direction.order(self.address(), outer);
            // SAFETY: this range is allocated, and the caller vouches for the other.
            if let Err(error) = unsafe { stream.copy(destination, source, self.len()) } {
                self.is_pageable(outer, stream)?;
                return Err(explain(error));
            }
            completion.wait_if_asked(stream)
        })
    }

    /// Copies through the engine, and waits. False, with nothing done, if the driver's own copy must do the job.
    ///
    /// # Safety
    /// As for [`DeviceRange::copy`], with pageable memory.
    unsafe fn stage(&self, direction: Direction, outer: u64, stream: Stream) -> Result<bool> {
        let layout = Layout::from(Block::linear(outer, self.address(), self.len()));
        // SAFETY: the caller's promise.
        let (part, host) = unsafe {
            (Part::new(&layout, 0..self.len(), direction, Some(self.context)), HostMemory::new(false))
        };
        let why = match Plan::new(part, Medium::Pageable) {
            Plan::Driver { why, .. } => why,
            // Only the driver's copy can be captured into a graph.
            _ if stream.is_capturing().unwrap_or(true) => Obstacle::CaptureOrContextEnd,
            plan => {
                StreamWait::new(stream, &[self.context])?.finish()?;
                return super::run(part.after(Some(stream), Monitor::default()), host, plan)
                    .into_result()
                    .map(|_| true);
            }
        };
        note_unstaged(self.len(), direction, why);
        Ok(false)
    }

    /// Whether the outer end is ordinary host memory that the engine can touch. It fails if that is no memory of this length.
    fn is_pageable(&self, outer: u64, stream: Stream) -> Result<bool> {
        if let Some(allocation) = Allocation::containing(outer)? {
            return allocation.check_bounds(outer, self.len(), stream).map(|()| false);
        }
        match host_memory::check(outer, self.len()) {
            // The program's handler may fill pages in as they are touched, so the driver's own copy decides.
            Err(_) if signals::is_handled(libc::SIGSEGV) => Ok(false),
            checked => checked.map(|()| true),
        }
    }
}
