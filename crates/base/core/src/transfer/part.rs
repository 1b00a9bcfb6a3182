//! The engine's unit of work.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::{Block, Layout};
use crate::cuda::{Context, CopyBatch, RelaxedCapture, Rows, Stream};
use crate::workers::Progress;
use crate::{Direction, Result, bail};

/// Some of a layout's bytes, and the way they move. A plain call has one range, and a request many.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    layout: &'a Layout,
    /// Its offset in the layout.
    pub(crate) start: usize,
    pub(crate) len: usize,
    pub(crate) direction: Direction,
    /// The context that has to copy the buffers. `None` if the CPU can use them in place.
    pub(crate) context: Option<Context>,
    /// The caller's stream, whose earlier work has been waited for.
    pub(crate) stream: Option<Stream>,
    pub(crate) monitor: Monitor<'a>,
}

/// What other threads share with a transfer that is running.
#[derive(Clone, Copy, Default)]
pub(crate) struct Monitor<'a> {
    pub(crate) is_cancelled: Option<&'a AtomicBool>,
    /// The offset in the layout up to which all is done.
    pub(crate) reached: Option<&'a AtomicUsize>,
}

impl Monitor<'_> {
    pub(crate) fn check(self) -> Result<()> {
        if self.is_cancelled.is_some_and(|is_cancelled| is_cancelled.load(Relaxed)) {
            bail!(Cancelled, "the request was cancelled");
        }
        Ok(())
    }
}

impl<'a> Part<'a> {
    /// # Safety
    /// For `'a`, the buffers of `span` are memory of `context`, or host memory if there is none. They can be written if they
    /// are the destination.
    pub(crate) unsafe fn new(
        layout: &'a Layout,
        span: Range<usize>,
        direction: Direction,
        context: Option<Context>,
    ) -> Self {
        assert!(span.end <= layout.len());
        let (start, len) = (span.start, span.len());
        Self { layout, start, len, direction, context, stream: None, monitor: Monitor::default() }
    }

    pub(crate) fn after(self, stream: Option<Stream>, monitor: Monitor<'a>) -> Self {
        Self { stream, monitor, ..self }
    }

    pub(crate) fn slice(&self, span: Range<usize>) -> Self {
        assert!(span.start <= span.end && span.end <= self.len);
        Self { start: self.start + span.start, len: span.len(), ..*self }
    }

    /// Its blocks, each with its offset in this part.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = (usize, Block)> + use<'a> {
        self.layout.cut(self.start..self.start + self.len)
    }

    /// The longest runs whose outer ends are unbroken: where each starts at that end, and its place in this part.
    pub(crate) fn runs(&self) -> impl Iterator<Item = (u64, Range<usize>)> + use<'a> {
        self.layout.outer_runs(self.start..self.start + self.len)
    }

    /// The outer address of its middle byte.
    pub(crate) fn middle(&self) -> Option<usize> {
        self.slice(self.len / 2..self.len).runs().next().map(|(address, _)| address as usize)
    }

    /// The outer address of the longest run, and the average length of all.
    pub(crate) fn typical_run(&self) -> (u64, usize) {
        let add = |(count, longest): (usize, (usize, u64)), (start, place): (u64, Range<usize>)| {
            (count + 1, longest.max((place.len(), start)))
        };
        let (count, (_, start)) = self.runs().fold((0, (0, 0)), add);
        (start, self.len / count.max(1))
    }

    /// Tells the monitor that the first `count` bytes are done.
    pub(crate) fn report(&self, count: usize) {
        self.monitor.reached.map(|reached| reached.fetch_max(self.start + count, Relaxed));
    }

    /// Queues copies between the buffers and `packed`, where the bytes lie back to back, or with none, the outer ends.
    ///
    /// # Safety
    /// That memory stays valid, and writable if it is the destination, until the stream has reached the copies.
    pub(super) unsafe fn queue(&self, mut batch: CopyBatch, packed: Option<u64>) -> Result<()> {
        for (offset, Block { outer, buffer, width, height }) in self.blocks() {
            let other = packed.map_or(outer, |start| Rows { start: start + offset as u64, pitch: width });
            // SAFETY: the promises of the caller and of `new`.
            unsafe { batch.add(self.direction.order(buffer, other), width, height) }?;
        }
        batch.queue()
    }

    /// The same, waited for. With no stream of the caller's, the copies wait for no other work. The context is current.
    ///
    /// # Safety
    /// As for [`Part::queue`], until this returns.
    pub(crate) unsafe fn copy(&self, packed: Option<u64>, is_pinned: bool) -> Result<Progress> {
        let _relaxed = RelaxedCapture::begin();
        let lease = || Stream::lease(self.context.expect("the driver copies only GPU memory"), false);
        let private = self.stream.is_none().then(lease).transpose()?;
        let stream = self.stream.or(private.as_deref().copied()).expect("one of the two exists");
        // SAFETY: the caller's promise.
        let queued = unsafe { self.queue(CopyBatch::new(stream, is_pinned), packed) };
        queued.and(stream.synchronize()).map(|()| Progress::done(self.len))
    }
}
