//! The engine's unit of work: many ranges that move the same way.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::layout::{Block, Layout};
use crate::error::{Result, bail};
use crate::gpu::context::Context;
use crate::gpu::copies::Copies;
use crate::gpu::stream::RelaxedCapture;
use crate::gpu::{Direction, Stream};

/// Some of a layout's bytes, and the way they move. A plain call has one range, and a request many.
#[derive(Clone, Copy)]
pub(in crate::gpu) struct Part<'a> {
    layout: &'a Layout,
    start: usize,
    len: usize,
    pub(in crate::gpu) direction: Direction,
    context: Option<Context>,
    /// For copies that are not staged. Its earlier work has been waited for.
    pub(in crate::gpu) stream: Stream,
    pub(in crate::gpu) monitor: Monitor<'a>,
}

/// What other threads share with a transfer that is running.
#[derive(Clone, Copy, Default)]
pub(in crate::gpu) struct Monitor<'a> {
    pub(in crate::gpu) is_cancelled: Option<&'a AtomicBool>,
    /// The offset in the layout up to which all is done.
    pub(in crate::gpu) reached: Option<&'a AtomicUsize>,
}

impl Monitor<'_> {
    pub(in crate::gpu) fn check(self) -> Result<()> {
        if self.is_cancelled.is_some_and(|is_cancelled| is_cancelled.load(Relaxed)) {
            bail!(Cancelled, "the request was cancelled");
        }
        Ok(())
    }
}

impl<'a> Part<'a> {
    /// # Safety
    /// For `'a`, the device ends of `span` are memory of `context`, or host memory if there is none. They can
    /// be written if they are the destination.
    pub(in crate::gpu) unsafe fn new(
        layout: &'a Layout,
        span: Range<usize>,
        direction: Direction,
        context: Option<Context>,
        stream: Stream,
    ) -> Self {
        assert!(span.end <= layout.len());
        Self {
            layout,
            start: span.start,
            len: span.len(),
            direction,
            context,
            stream,
            monitor: Monitor::default(),
        }
    }

    pub(in crate::gpu) fn monitored(self, monitor: Monitor<'a>) -> Self {
        Self { monitor, ..self }
    }

    pub(in crate::gpu) fn layout(&self) -> &'a Layout {
        self.layout
    }

    pub(in crate::gpu) fn span(&self) -> Range<usize> {
        self.start..self.start + self.len
    }

    pub(in crate::gpu) fn len(&self) -> usize {
        self.len
    }

    /// `None` if the CPU can use the device ends in place.
    pub(in crate::gpu) fn context(&self) -> Option<Context> {
        self.context
    }

    pub(in crate::gpu) fn slice(&self, offset: usize, len: usize) -> Self {
        assert!(offset + len <= self.len);
        Self { start: self.start + offset, len, ..*self }
    }

    /// Each with its offset in this part.
    pub(in crate::gpu) fn blocks(&self) -> impl Iterator<Item = (usize, Block)> + use<'a> {
        self.layout.cut(self.span())
    }

    /// The longest parts whose host ends are unbroken, each with the address of that end.
    pub(in crate::gpu) fn runs(&self) -> impl Iterator<Item = (u64, Self)> + use<'a> {
        let whole = *self;
        let runs = self.layout.host_runs(self.span());
        runs.map(move |(address, place)| (address, whole.slice(place.start, place.len())))
    }

    /// Tells the monitor that the first `count` bytes are done.
    pub(in crate::gpu) fn report(&self, count: usize) {
        if let Some(reached) = self.monitor.reached {
            reached.fetch_max(self.start + count, Relaxed);
        }
    }

    /// The driver's own copies, waited for. The context is current, and no block has more than one row.
    ///
    /// # Safety
    /// `host` gives memory that holds the block at that offset, and can be written if it is the destination.
    pub(in crate::gpu) unsafe fn copy_plainly(&self, host: impl Fn(usize, &Block) -> u64) -> Result<()> {
        // Waiting must not ruin a graph capture on another stream.
        let _relaxed = RelaxedCapture::begin();
        let queued = self.blocks().try_for_each(|(offset, block)| {
            let (destination, source) = self.direction.order(block.device.start, host(offset, &block));
            // SAFETY: the promises of the caller and of `new`. The copy is waited for below.
            unsafe { self.stream.copy(destination, source, block.len()) }
        });
        queued.and(self.stream.synchronize())
    }

    /// The same where the host ends are pinned memory, which lets the copies share calls of the driver.
    ///
    /// # Safety
    /// The layout's host ends are valid, and for writing if they are the destination.
    pub(in crate::gpu) unsafe fn copy_pinned(&self) -> Result<()> {
        let (_relaxed, mut copies) = (RelaxedCapture::begin(), Copies::on(self.stream));
        let queued = self.blocks().try_for_each(|(_, block)| {
            let (destination, source) = self.direction.order(block.device.start, block.host.start);
            // SAFETY: the promises of the caller and of `new`. The copies are waited for below.
            unsafe { copies.add(destination, source, block.len()) }
        });
        queued.and_then(|()| copies.queue()).and(self.stream.synchronize())
    }
}
