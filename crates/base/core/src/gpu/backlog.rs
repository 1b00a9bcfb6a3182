//! Watching the default stream's earlier work, with the option of giving up on it.
//!
//! Any call on the default stream itself would ruin a capture that another thread has begun on a blocking
//! stream. An event on a blocking stream of our own follows the same work, and disturbs nobody.

use std::thread;
use std::time::Duration;

use super::Stream;
use super::context::Context;
use super::ordering::await_stream;
use super::recycler::{self, Lease};
use super::stream::{Event, RelaxedCapture};
use crate::error::{ErrorKind, Result};
use crate::sync::Mutex;
use crate::sync::primitives::spin_until;

const FIRST_PAUSE: Duration = Duration::from_micros(20);
const LONGEST_PAUSE: Duration = Duration::from_micros(500);

/// At most one for each context. Nobody waits for later work there until it has passed.
static ABANDONED: Mutex<Vec<Mark>> = Mutex::new(Vec::new());

/// The work that was on the legacy default stream of one or two contexts at some moment.
pub(crate) struct Backlog([Option<Mark>; 2]);

struct Mark {
    context: Context,
    generation: u64,
    event: Lease<Event>,
}

impl Backlog {
    /// Of the calling thread's context, and of the memory's `owner`. Ordinary memory has no owner, and no backlog.
    pub(super) fn now(owner: Option<Context>) -> Result<Self> {
        let Some(owner) = owner else { return Ok(Self([None, None])) };
        let callers = Context::current_if_alive()?.filter(|&callers| callers != owner);
        Ok(Self([Mark::place(owner)?, callers.map_or(Ok(None), Mark::place)?]))
    }

    /// True once the work is done, or false once `gives_up`, which is first asked after a short spin.
    pub(crate) fn wait(&self, mut gives_up: impl FnMut() -> bool) -> Result<bool> {
        for mark in self.0.iter().flatten() {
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
    pub(crate) fn abandon(self) {
        let mut abandoned = ABANDONED.lock();
        for mark in self.0.into_iter().flatten() {
            if abandoned.iter().all(|earlier| earlier.context != mark.context) {
                abandoned.push(mark);
            }
        }
    }
}

impl Mark {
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
