//! Waiting for a stream's earlier work, before the CPU touches memory that this work may be using.
//!
//! An event marks the end of that work. It also covers the legacy default stream, if the two take turns. A synchronisation
//! of the stream does not, even after such an untimed event has been recorded there.

use std::sync::Arc;
use std::time::Duration;

use gpushim_sys::cuda::*;

use super::{Context, Event, Lease, PerContext, RelaxedCapture, Stream};
use crate::os::{Mutex, Wakeup, polling};
use crate::{Error, Result, VendorCode, error};

/// The mark that a caller has given up on. Nobody waits for later work in its context until it has passed.
static ABANDONED: PerContext<Mutex<Option<Arc<Mark>>>> = PerContext::new();

/// The work that was on a stream at some moment, or on the default streams of several contexts.
#[derive(Clone, Default)]
pub(crate) struct StreamWait {
    marks: Vec<Arc<Mark>>,
    /// Ordinary memory can still be saved and loaded when the default stream is out of service.
    is_optional: bool,
}

struct Mark {
    stream: Stream,
    context: Context,
    generation: Option<u64>,
    event: Lease<Event>,
}

impl StreamWait {
    /// For memory that belongs to `owners`, which ordinary memory has none of. This never starts CUDA.
    pub(crate) fn new(stream: Stream, owners: &[Context]) -> Result<Self> {
        let contexts =
            if stream.is_default() { with_callers(owners)? } else { Vec::from_iter(stream.context()?) };
        let is_optional = owners.is_empty() && stream.is_default();
        match contexts.into_iter().map(|context| Mark::on(stream, context)).collect() {
            Err(error) if is_optional && is_out_of_service(&error) => Ok(Self::default()),
            marks => Ok(Self { marks: marks?, is_optional }),
        }
    }

    /// For a stream of that one context.
    pub(crate) fn in_context(stream: Stream, context: Context) -> Result<Self> {
        Ok(Self { marks: vec![Mark::on(stream, context)?], is_optional: false })
    }

    /// For the legacy default stream, without a call on it: that would spoil another thread's capture on a blocking stream.
    /// Ordinary memory waits for nothing.
    pub(crate) fn beside_default(owners: &[Context]) -> Result<Self> {
        let contexts = if owners.is_empty() { Vec::new() } else { with_callers(owners)? };
        let marks = contexts.into_iter().filter_map(|context| Mark::beside_default(context).transpose());
        Ok(Self { marks: marks.collect::<Result<_>>()?, is_optional: false })
    }

    /// The end of a context has ended its work, and destroyed the event.
    pub(crate) fn is_over(&self) -> Result<bool> {
        self.for_all(|mark| Ok(mark.context.has_ended(mark.generation)? || mark.event.has_passed()?))
    }

    /// Blocks the thread that has made this value until the work is done.
    pub(crate) fn finish(self) -> Result<()> {
        self.synchronize_streams()?;
        self.poll(None, |_| false).map(drop)
    }

    /// Waits for the streams' own work, and touches no event. Unlike an event, a stream sleeps if the program has asked it to.
    pub(crate) fn synchronize_streams(&self) -> Result<()> {
        self.for_all(|mark| {
            mark.context.enter().and_then(|_entered| mark.stream.synchronize()).map(|()| true)
        })
        .map(drop)
    }

    /// True once the work is done, or false once `gives_up`. The arguments are as for [`polling::until`].
    pub(crate) fn poll(
        &self,
        wakeup: Option<&Arc<Wakeup>>,
        mut gives_up: impl FnMut(Duration) -> bool,
    ) -> Result<bool> {
        let mut is_over = Ok(false);
        polling::until(wakeup, |waited| {
            is_over = self.is_over();
            !matches!(is_over, Ok(false)) || gives_up(waited)
        });
        is_over
    }

    /// Spares later callers of [`StreamWait::beside_default`] the same vain wait.
    pub(crate) fn abandon(&self) {
        for mark in &self.marks {
            if let Ok(Some(abandoned)) = ABANDONED.get(mark.context) {
                abandoned.lock().get_or_insert_with(|| Arc::clone(mark));
            }
        }
    }

    fn for_all(&self, has_passed: impl Fn(&Mark) -> Result<bool>) -> Result<bool> {
        let _relaxed = self.marks.first().map(|_| RelaxedCapture::begin());
        match self.marks.iter().try_fold(true, |all, mark| Ok(all && has_passed(mark)?)) {
            Err(error) if self.is_optional && is_out_of_service(&error) => Ok(true),
            outcome => outcome,
        }
    }
}

impl Stream {
    /// As [`StreamWait::finish`] in the current `context`, but it spares a short call the event where that adds nothing.
    pub(crate) fn await_earlier_work(self, context: Context) -> Result<()> {
        match !self.is_legacy() && self.is_blocking()? && !self.is_capturing()? {
            true => StreamWait::in_context(self, context)?.finish(),
            false => self.synchronize(),
        }
    }
}

/// The contexts of the memory, and the calling thread's.
fn with_callers(owners: &[Context]) -> Result<Vec<Context>> {
    let callers = Context::current_if_alive()?.filter(|callers| !owners.contains(callers));
    Ok(owners.iter().copied().chain(callers).collect())
}

impl Mark {
    fn on(stream: Stream, context: Context) -> Result<Arc<Self>> {
        let (_entered, _relaxed) = (context.enter()?, RelaxedCapture::begin());
        if stream.is_capturing()? {
            return Err(being_captured());
        }
        Ok(Arc::new(Self {
            stream,
            context,
            generation: context.generation()?,
            event: stream.mark_end(context)?,
        }))
    }

    /// An event on a blocking stream of our own follows the same work. `None` if that work has been given up on.
    fn beside_default(context: Context) -> Result<Option<Arc<Self>>> {
        let (_entered, _relaxed) = (context.enter()?, RelaxedCapture::begin());
        if let Some(abandoned) = ABANDONED.get(context)? {
            let mut abandoned = abandoned.lock();
            if !abandoned.as_ref().map_or(Ok(true), |mark| mark.event.has_passed())? {
                return Ok(None);
            }
            *abandoned = None;
        }
        let event = Stream::lease(context, true)?.mark_end(context)?;
        Ok(Some(Arc::new(Self {
            stream: Stream::DEFAULT,
            context,
            generation: context.generation()?,
            event,
        })))
    }
}

pub(crate) fn being_captured() -> Error {
    error!(
        InvalidState,
        "the stream is being captured into a graph, which cannot hold file transfers or requests"
    )
}

/// Whether the default stream has faulted for good, or is closed while another stream is captured.
fn is_out_of_service(error: &Error) -> bool {
    has_faulted(error) || error.vendor_code() == Some(VendorCode::Cuda(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT))
}

/// Whether the context runs no more work.
pub(crate) fn has_faulted(error: &Error) -> bool {
    let Some(VendorCode::Cuda(code)) = error.vendor_code() else { return false };
    (CUDA_ERROR_HARDWARE_STACK_ERROR..=CUDA_ERROR_LAUNCH_FAILED).contains(&code)
        || [
            CUDA_ERROR_ECC_UNCORRECTABLE,
            CUDA_ERROR_ILLEGAL_ADDRESS,
            CUDA_ERROR_LAUNCH_TIMEOUT,
            CUDA_ERROR_ASSERT,
            CUDA_ERROR_CONTAINED,
            CUDA_ERROR_TENSOR_MEMORY_LEAK,
            CUDA_ERROR_MPS_CLIENT_TERMINATED,
            CUDA_ERROR_EXTERNAL_DEVICE,
        ]
        .contains(&code)
}
