//! Requests: many ranges that move as one transfer, for which the caller need not wait.
//!
//! ```no_run
//! # use gpushim_core::{cuda::{DeviceRange, Stream}, file::File, request::Request};
//! # fn load(file: std::sync::Arc<File>, tensors: &[(DeviceRange, u64)]) -> gpushim_core::Result<()> {
//! let ranges = tensors.iter().map(|&(tensor, offset)| (tensor.into(), offset));
//! Request::read(file, ranges)?.run(Stream::DEFAULT).result()
//! # }
//! ```

mod in_stream;
mod pending;
mod ranges;
mod raw;
mod report;

use std::marker::PhantomData;
use std::sync::Arc;

pub(crate) use self::in_stream::{LateRange, prepare_for_stream, submit_late};
pub use self::pending::{MOST_OPEN, Pending};
use self::pending::{Shared, Ticket};
pub use self::ranges::MOST_RANGES;
use self::ranges::{Entry, Ranges};
pub use self::raw::{RawRange, from_raw};
use self::report::catch_panic;
pub use self::report::{RangeReport, RangeState, Report};
use crate::cuda::{Context, DeviceRange, Stream, StreamWait, being_captured};
use crate::file::{Buffer, File};
use crate::workers::in_background;
use crate::{Direction, Result, bail};

/// How a submitted request is ordered with its stream. It always starts after the stream's earlier work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The stream goes on meanwhile.
    AfterStream,
    /// The stream's later work waits for it.
    InStream,
}

/// Checked ranges that all move the same way, in any order. Where destinations overlap, the bytes are undefined.
pub struct Request<'memory> {
    ranges: Ranges,
    report: Report,
    memory: PhantomData<&'memory mut [u8]>,
}

impl<'memory> Request<'memory> {
    /// Fills each buffer from its offset in the file. A range is short only at the end of the file.
    pub fn read(file: Arc<File>, ranges: impl IntoIterator<Item = (Buffer<'memory>, u64)>) -> Result<Self> {
        Self::with_file(file, Direction::ToDevice, ranges)
    }

    /// Writes each buffer at its offset in the file.
    pub fn write(file: Arc<File>, ranges: impl IntoIterator<Item = (Buffer<'memory>, u64)>) -> Result<Self> {
        Self::with_file(file, Direction::FromDevice, ranges)
    }

    /// Copies each slice to the start of its range.
    pub fn to_device(
        ranges: impl IntoIterator<Item = (DeviceRange<'memory>, &'memory [u8])>,
    ) -> Result<Self> {
        let entries =
            ranges.into_iter().map(|(range, host)| raw::copy_entry(range, host.as_ptr() as u64, host.len()));
        Self::new(None, Direction::ToDevice, entries)
    }

    /// Fills each slice from the start of its range.
    pub fn from_device(
        ranges: impl IntoIterator<Item = (DeviceRange<'memory>, &'memory mut [u8])>,
    ) -> Result<Self> {
        let entry =
            |(range, host): (_, &mut [u8])| raw::copy_entry(range, host.as_mut_ptr() as u64, host.len());
        Self::new(None, Direction::FromDevice, ranges.into_iter().map(entry))
    }

    pub(crate) fn with_file(
        file: Arc<File>,
        direction: Direction,
        ranges: impl IntoIterator<Item = (Buffer<'memory>, u64)>,
    ) -> Result<Self> {
        let entries = ranges.into_iter().map(|(buffer, offset)| Ok(Entry::new(&buffer, offset)));
        Self::new(Some(file), direction, entries)
    }

    fn new(
        file: Option<Arc<File>>,
        direction: Direction,
        entries: impl Iterator<Item = Result<Entry>>,
    ) -> Result<Self> {
        let ranges = Ranges::collect(file, direction, entries)?;
        Ok(Self { report: Report::new(ranges.entries.len())?, ranges, memory: PhantomData })
    }

    /// Makes a write end only once the file is on stable storage. That is faster than flushing afterwards.
    pub fn with_flush(mut self) -> Result<Self> {
        if self.ranges.file.is_none() || self.ranges.direction == Direction::ToDevice {
            bail!(InvalidArgument, "only a write to a file can be flushed");
        }
        self.ranges.will_be_flushed = true;
        Ok(self)
    }

    /// Carries it out on this thread, after the stream's earlier work.
    pub fn run(self, stream: Stream) -> Report {
        self.ranges.run(Some(stream), self.report)
    }

    /// The same without waiting for any stream.
    pub(crate) fn run_unordered(self) -> Report {
        self.ranges.run(None, self.report)
    }

    /// The contexts that own any of the memory.
    pub(crate) fn owners(&self) -> Vec<Context> {
        self.ranges.owners()
    }

    /// Starts it, and returns at once.
    ///
    /// # Safety
    /// The result is dropped, or has finished, before `'memory` ends: it must not be leaked.
    pub unsafe fn submit(self, stream: Stream, order: Order) -> Result<Pending<'memory>> {
        let ticket = Ticket::take()?;
        let pending = match order {
            Order::AfterStream => self.start_beside(stream),
            Order::InStream => {
                in_stream::submit(self.ranges, self.report, stream, in_stream::Hooks::default())?
                    .ok_or_else(being_captured)
            }
        };
        pending.map(|pending| pending.holding(ticket))
    }

    fn start_beside(self, stream: Stream) -> Result<Pending<'memory>> {
        let Self { ranges, mut report, .. } = self;
        let (earlier_work, shared) = (StreamWait::new(stream, &ranges.owners())?, Arc::<Shared>::default());
        let pending = Pending::new(Arc::clone(&shared), None, ranges.len());
        in_background(move || {
            let monitor = shared.monitor();
            let outcome = catch_panic(|| {
                earlier_work.poll(Some(&shared.wakeup), |_| monitor.check().is_err())?;
                drop(earlier_work);
                monitor.check().and_then(|()| ranges.transfer(None, monitor, &mut report))
            });
            shared.finish(ranges.conclude(outcome, report));
        });
        Ok(pending)
    }

    /// Starts it, and calls `meanwhile`. If that returns before the request has finished, the rest is cancelled.
    pub fn submit_scoped<T>(
        self,
        stream: Stream,
        order: Order,
        meanwhile: impl FnOnce(&Pending) -> T,
    ) -> Result<T> {
        // SAFETY: it is dropped here, also if `meanwhile` panics.
        unsafe { self.submit(stream, order) }.map(|pending| meanwhile(&pending))
    }
}
