//! Ordering work on a stream.
//!
//! A default-stream handle names a stream of the calling thread's context, as in CUDA. Memory may
//! belong to another context, in which the work has to run. It then follows both default streams.

use gpushim_sys::cuda::*;

use super::context::Context;
use super::recycler::Lease;
use super::stream::RelaxedCapture;
use super::{Stream, recycler};
use crate::error::{Error, Result, VendorCode, error};

/// When a call returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completion {
    /// Once the work is done.
    Wait,
    /// Once the work is queued.
    Queue,
}

impl Completion {
    #[inline]
    pub(super) fn wait_if_asked(self, stream: Stream) -> Result<()> {
        match self {
            Self::Wait => stream.synchronize(),
            Self::Queue => Ok(()),
        }
    }
}

/// Calls `work`, which uses `stream` as `completion` says, with `context` current.
#[inline]
pub(super) fn run_in(
    context: Context,
    stream: Stream,
    completion: Completion,
    work: impl Fn() -> Result<()>,
) -> Result<()> {
    match Context::current()? {
        Some(callers) if callers == context => work(),
        Some(callers) if stream.is_default() && callers.is_alive()? => {
            run_across(callers, context, stream, completion, &work)
        }
        _ => context.push().and_then(|_entered| work()),
    }
}

#[cold]
fn run_across(
    callers: Context,
    context: Context,
    stream: Stream,
    completion: Completion,
    work: &dyn Fn() -> Result<()>,
) -> Result<()> {
    // Only the caller's own stream can record the work into its graph.
    if stream.is_capturing()? {
        return work();
    }
    if completion == Completion::Wait {
        await_stream(stream, Some(callers))?;
        let _entered = context.push()?;
        return work().and_then(|()| await_stream(stream, Some(context)));
    }
    let before = recycler::mark_end_of(stream, callers)?;
    let after = {
        let _entered = context.push()?;
        stream.wait_for(&before)?;
        work()?;
        recycler::mark_end_of(stream, context)?
    };
    stream.wait_for(&after)
}

/// Gets ready for copies that the CPU takes part in, and returns a stream for them.
///
/// With a stream to go `after`, this waits for its earlier work, which may still be using memory of `owner`.
/// With none, the copies in `copier` get a stream that waits for no other.
pub(super) fn take_turn(
    after: Option<Stream>,
    owner: Option<Context>,
    copier: Option<Context>,
) -> Result<Turn> {
    if let Some(stream) = after {
        return match await_earlier_work(stream, owner)? {
            true => Ok(Turn { stream, _private: None }),
            false => Err(being_captured()),
        };
    }
    let lease = |context: Context| {
        let (_entered, _relaxed) = (context.enter()?, RelaxedCapture::begin());
        recycler::stream(context)
    };
    let private = copier.map(lease).transpose()?;
    Ok(Turn { stream: private.as_deref().copied().unwrap_or(Stream::DEFAULT), _private: private })
}

pub(super) struct Turn {
    pub(super) stream: Stream,
    _private: Option<Lease<Stream>>,
}

pub(super) fn being_captured() -> Error {
    error!(
        InvalidState,
        "the stream is being captured into a graph, which cannot hold file transfers or requests"
    )
}

/// Waits until the CPU may use memory of `owner`, or ordinary memory, after the earlier work on `stream`.
///
/// This never starts CUDA. It returns false, without waiting, if the stream is being captured into a graph.
pub(super) fn await_earlier_work(stream: Stream, owner: Option<Context>) -> Result<bool> {
    let wait = |context: Option<Context>| {
        let _entered = context.map(Context::enter).transpose()?;
        Ok(!stream.is_capturing()? && await_stream(stream, context).map(|()| true)?)
    };
    let callers = Context::current_if_alive()?;
    if !stream.is_default() {
        return wait(owner.or(callers));
    }
    if owner.is_none() {
        return callers.map_or(Ok(true), |callers| {
            wait(Some(callers)).or_else(|error| if is_out_of_service(&error) { Ok(true) } else { Err(error) })
        });
    }
    let mut contexts = callers.into_iter().chain(owner.filter(|_| owner != callers));
    contexts.try_fold(true, |is_running, context| Ok(is_running && wait(Some(context))?))
}

/// Whether the default stream has faulted for good, or is closed while another stream is captured.
/// Ordinary memory can still be saved and loaded then.
pub(super) fn is_out_of_service(error: &Error) -> bool {
    has_faulted(error) || error.vendor_code() == Some(VendorCode::Cuda(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT))
}

/// Whether the context runs no more work.
pub(super) fn has_faulted(error: &Error) -> bool {
    matches!(
        error.vendor_code(),
        Some(VendorCode::Cuda(
            CUDA_ERROR_ECC_UNCORRECTABLE
                | CUDA_ERROR_ILLEGAL_ADDRESS
                | CUDA_ERROR_LAUNCH_TIMEOUT
                | CUDA_ERROR_ASSERT
                | CUDA_ERROR_HARDWARE_STACK_ERROR..=CUDA_ERROR_LAUNCH_FAILED
        ))
    )
}

/// Waits until a copy on `stream` could start. `context`, if there is one, is current.
pub(super) fn await_stream(stream: Stream, context: Option<Context>) -> Result<()> {
    // Waiting must not ruin a graph capture on another stream.
    let _relaxed = RelaxedCapture::begin();
    // Other streams take turns with the legacy default one, which only an event on them takes into account.
    let context = context.filter(|_| !stream.is_null());
    match context.map(|context| recycler::mark_end_of(stream, context)) {
        Some(Ok(mark)) => mark.wait(),
        // An event fails on a stream of another context.
        _ => stream.synchronize(),
    }
}
