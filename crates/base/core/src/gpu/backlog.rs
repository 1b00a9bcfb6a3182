//! Watching a stream's earlier work, with the option of giving up on it.
//!
//! Any call on the default stream itself would ruin a capture that another thread has begun on a blocking
//! stream. An event on a blocking stream of our own follows the same work, and disturbs nobody.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::Stream;
use super::context::Context;
use super::ordering::{await_stream, being_captured, is_out_of_service};
use super::recycler::{self, Lease};
use super::stream::{Event, RelaxedCapture};
use crate::error::{ErrorKind, Result};
use crate::sync::Mutex;
use crate::sync::primitives::spin_until;

const FIRST_PAUSE: Duration = Duration::from_micros(20);
const LONGEST_PAUSE: Duration = Duration::from_micros(500);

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
    generation: u64,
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
        let marks = contexts.into_iter().filter_map(|context| Mark::on(stream, context).transpose());
        Self::of(marks, owners.is_empty() && stream.is_default())
    }

    fn of(marks: impl Iterator<Item = Result<Mark>>, is_dispensable: bool) -> Result<Self> {
        match marks.map(|mark| mark.map(Arc::new)).collect() {
            Err(error) if is_dispensable && is_out_of_service(&error) => Ok(Self::default()),
            marks => Ok(Self { marks: marks?, is_dispensable }),
        }
    }

    /// True once the work is done, or false once `gives_up`, which is first asked after a short spin.
    pub(crate) fn wait(&self, gives_up: impl FnMut() -> bool) -> Result<bool> {
        match self.poll(gives_up) {
            Err(error) if self.is_dispensable && is_out_of_service(&error) => Ok(true),
            outcome => outcome,
        }
    }

    fn poll(&self, mut gives_up: impl FnMut() -> bool) -> Result<bool> {
        for mark in &self.marks {
            let _relaxed = RelaxedCapture::begin();
            let (mut has_passed, mut pause) = (Ok(false), FIRST_PAUSE);
            spin_until(|| {
                has_passed = mark.event.has_passed();
                !matches!(has_passed, Ok(false))
            });
            while !has_passed? {
                if gives_up() {
                    return Ok(false);
                }
                thread::sleep(pause);
                (has_passed, pause) = (mark.event.has_passed(), LONGEST_PAUSE.min(2 * pause));
            }
        }
        Ok(true)
    }

    /// Spares later callers the same vain wait.
    pub(crate) fn abandon(&self) {
        let mut abandoned = ABANDONED.lock();
        for mark in &self.marks {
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
    /// `None` if this thread has waited instead, since drivers before CUDA 12 cannot keep our events.
    fn on(stream: Stream, context: Context) -> Result<Option<Self>> {
        let (_entered, _relaxed) = (context.enter()?, RelaxedCapture::begin());
        if stream.is_capturing()? {
            return Err(being_captured());
        }
        match context.generation() {
            Err(error) if error.kind() == ErrorKind::Unsupported => await_stream(stream, None).map(|()| None),
            generation => Ok(Some(Self {
                context,
                generation: generation?,
                event: recycler::mark_end_of(stream, context)?,
            })),
        }
    }

    /// `None` if there is nothing to wait for.
    fn place(context: Context) -> Result<Option<Self>> {
        let (_entered, _relaxed) = (context.enter()?, RelaxedCapture::begin());
        let generation = match context.generation() {
            // Drivers before CUDA 12 cannot keep our events, so there this thread waits in any case.
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                return await_stream(Stream::DEFAULT, None).map(|()| None);
            }
            generation => generation?,
        };
        if is_behind_abandoned_work(context, generation)? {
            return Ok(None);
        }
        let event = recycler::mark_end_of(*recycler::blocking_stream(context)?, context)?;
        Ok(Some(Self { context, generation, event }))
    }
}

fn is_behind_abandoned_work(context: Context, generation: u64) -> Result<bool> {
    let mut abandoned = ABANDONED.lock();
    let Some(index) = abandoned.iter().position(|mark| mark.context == context) else { return Ok(false) };
    // A reset has destroyed the event of an earlier generation.
    let is_pending = abandoned[index].generation == generation && !abandoned[index].event.has_passed()?;
    if !is_pending {
        abandoned.swap_remove(index);
    }
    Ok(is_pending)
}
