//! Watching a stream's earlier work, with the option of giving up on it.
//!
//! Any call on the default stream itself would ruin a capture that another thread has begun on a blocking
//! stream. An event on a blocking stream of our own follows the same work, and disturbs nobody.

use std::sync::Arc;
use std::time::Duration;

use super::Stream;
use super::context::Context;
use super::ordering::{being_captured, is_out_of_service};
use super::recycler::{self, Lease};
use super::stream::{Event, RelaxedCapture};
use crate::error::Result;
use crate::sync::Mutex;
use crate::sync::polling::{self, Wakeup};

/// At most one for each context. Nobody waits for later work there until it has passed.
static ABANDONED: Mutex<Vec<Arc<Mark>>> = Mutex::new(Vec::new());

/// The work that was on a stream at some moment, or on the default streams of several contexts.
#[derive(Clone, Default)]
pub(crate) struct Backlog {
    marks: Vec<Arc<Mark>>,
    /// Ordinary memory does not depend on a default stream that is out of service.
    is_dispensable: bool,
}

struct Mark {
    context: Context,
    generation: Option<u64>,
    event: Lease<Event>,
}

impl Backlog {
    /// On the legacy default stream of the calling thread's context, and of the memory's `owners`. Ordinary
    /// memory has no owner, and no backlog.
    pub(super) fn now(owners: &[Context]) -> Result<Self> {
        if owners.is_empty() {
            return Ok(Self::default());
        }
        let marks = with_callers(owners)?.filter_map(|context| Mark::place(context).transpose());
        Self::of(marks, false)
    }

    /// On `stream`, for memory of `owners`. This never starts CUDA.
    pub(super) fn on(stream: Stream, owners: &[Context]) -> Result<Self> {
        let contexts = if stream.is_default() {
            with_callers(owners)?.collect()
        } else {
            Vec::from_iter(stream.context()?)
        };
        let marks = contexts.into_iter().map(|context| Mark::on(stream, context));
        Self::of(marks, owners.is_empty() && stream.is_default())
    }

    fn of(marks: impl Iterator<Item = Result<Mark>>, is_dispensable: bool) -> Result<Self> {
        match marks.map(|mark| mark.map(Arc::new)).collect() {
            Err(error) if is_dispensable && is_out_of_service(&error) => Ok(Self::default()),
            marks => Ok(Self { marks: marks?, is_dispensable }),
        }
    }

    /// True once the work is done, or false once `gives_up`. The arguments are as for [`polling::until`].
    pub(crate) fn wait(
        &self,
        wakeup: Option<&Arc<Wakeup>>,
        mut gives_up: impl FnMut(Duration) -> bool,
    ) -> Result<bool> {
        for mark in &self.marks {
            let (_relaxed, mut has_passed) = (RelaxedCapture::begin(), Ok(false));
            polling::until(wakeup, |waited| {
                has_passed = mark.event.has_passed();
                !matches!(has_passed, Ok(false)) || gives_up(waited)
            });
            match has_passed {
                Ok(true) => {}
                Err(error) if self.is_dispensable && is_out_of_service(&error) => break,
                outcome => return outcome,
            }
        }
        Ok(true)
    }

    /// Spares later callers the same vain wait.
    pub(crate) fn abandon(&self) {
        let mut abandoned = ABANDONED.lock();
        // With no generation, a reset could destroy the event unnoticed.
        for mark in self.marks.iter().filter(|mark| mark.generation.is_some()) {
            if abandoned.iter().all(|earlier| earlier.context != mark.context) {
                abandoned.push(Arc::clone(mark));
            }
        }
    }
}

/// The calling thread's context, and those of the memory.
fn with_callers(owners: &[Context]) -> Result<impl Iterator<Item = Context>> {
    Ok(owners.iter().copied().chain(Context::current_if_alive()?.filter(|callers| !owners.contains(callers))))
}

impl Mark {
    fn on(stream: Stream, context: Context) -> Result<Self> {
        let (_entered, _relaxed) = (context.enter()?, RelaxedCapture::begin());
        if stream.is_capturing()? {
            return Err(being_captured());
        }
        let generation = context.generation_if_known()?;
        Ok(Self { context, generation, event: recycler::mark_end_of(stream, context)? })
    }

    /// `None` if there is nothing to wait for.
    fn place(context: Context) -> Result<Option<Self>> {
        let (_entered, _relaxed) = (context.enter()?, RelaxedCapture::begin());
        let generation = context.generation_if_known()?;
        if is_behind_abandoned_work(context, generation)? {
            return Ok(None);
        }
        let event = recycler::mark_end_of(*recycler::blocking_stream(context)?, context)?;
        Ok(Some(Self { context, generation, event }))
    }
}

fn is_behind_abandoned_work(context: Context, generation: Option<u64>) -> Result<bool> {
    let mut abandoned = ABANDONED.lock();
    let Some(index) = abandoned.iter().position(|mark| mark.context == context) else { return Ok(false) };
    // A reset has destroyed the event of an earlier generation.
    let is_pending = abandoned[index].generation == generation && !abandoned[index].event.has_passed()?;
    if !is_pending {
        abandoned.swap_remove(index);
    }
    Ok(is_pending)
}
