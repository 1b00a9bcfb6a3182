//! Ordering work on a stream.
//!
//! A default-stream handle names a stream of the calling thread's context, as in CUDA. Memory may
//! belong to another context, in which the work has to run. It then follows both default streams.

use super::{Context, Stream, StreamWait};
use crate::Result;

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
    pub(crate) fn wait_if_asked(self, stream: Stream) -> Result<()> {
        match self {
            Self::Wait => stream.synchronize(),
            Self::Queue => Ok(()),
        }
    }
}

/// Calls `work`, which uses `stream` as `completion` says, with `context` current.
#[inline]
pub(crate) fn run_in_context(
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
        StreamWait::in_context(stream, callers)?.finish()?;
        let _entered = context.push()?;
        return work().and_then(|()| StreamWait::in_context(stream, context)?.finish());
    }
    let before = stream.mark_end(callers)?;
    let after = {
        let _entered = context.push()?;
        stream.wait_for(&before)?;
        work()?;
        stream.mark_end(context)?
    };
    stream.wait_for(&after)
}
