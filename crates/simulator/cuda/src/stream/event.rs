//! Events.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use gpushim_sim_control::Mutex;
use gpushim_sys::cuda::*;

use super::capture::{self, Point};
use super::queue::{Mark, Stream};
use crate::context::Context;
use crate::handle::{self, Handle};
use crate::outcome::Outcome;
use crate::work::Work;

static EVENTS: Mutex<BTreeMap<Handle, Event>> = Mutex::new(BTreeMap::new());

/// An event as it was when it was looked up.
#[derive(Clone)]
pub struct Event {
    handle: Handle,
    context: Context,
    is_timed: bool,
    recording: Recording,
}

#[derive(Clone)]
enum Recording {
    Never,
    /// The points that it stands for, with the time at which the stream got there.
    Queued(Vec<Mark>, Arc<OnceLock<Instant>>),
    Captured(Point),
}

impl Event {
    pub fn create(context: Context, is_timed: bool) -> Handle {
        let handle = handle::new();
        EVENTS.lock().insert(handle, Self { handle, context, is_timed, recording: Recording::Never });
        handle
    }

    pub fn of(handle: CUevent) -> Outcome<Self> {
        let event = EVENTS.lock().get(&handle.addr()).cloned().ok_or(CUDA_ERROR_INVALID_HANDLE)?;
        event.context.check().map(|()| event)
    }

    pub fn destroy(self) {
        EVENTS.lock().remove(&self.handle);
    }

    pub fn record(self, stream: &Arc<Stream>) -> Outcome {
        if self.context != stream.context {
            return Err(CUDA_ERROR_INVALID_HANDLE);
        }
        let queue = || {
            let time = Arc::default();
            let work = Work::RecordEvent { event: self.handle, time: Arc::clone(&time) };
            let marks = if self.is_timed { vec![stream.enqueue(work, None)] } else { stream.note_turn(work) };
            Recording::Queued(marks, time)
        };
        let recording = capture::point(stream).map_or_else(queue, Recording::Captured);
        EVENTS.lock().get_mut(&self.handle).ok_or(CUDA_ERROR_INVALID_HANDLE)?.recording = recording;
        Ok(())
    }

    pub fn hold_up(self, stream: &Arc<Stream>) -> Outcome {
        match self.recording {
            Recording::Never => Ok(()),
            Recording::Captured(point) => point.join(stream),
            Recording::Queued(marks, _) => {
                capture::check_isolation(stream)?;
                stream.enqueue(Work::WaitForEvent { event: self.handle }, marks);
                Ok(())
            }
        }
    }

    pub fn synchronize(self) -> Outcome {
        self.ask(Mark::reach)
    }

    pub fn query(self) -> Outcome {
        self.ask(Mark::poll)
    }

    fn ask(self, question: fn(&Mark) -> Outcome) -> Outcome {
        match self.recording {
            Recording::Captured(point) => Err(point.refuse_question(true)),
            Recording::Never => capture::check_unsafe_call(),
            Recording::Queued(marks, _) => {
                capture::check_unsafe_call().and_then(|()| marks.iter().try_for_each(question))
            }
        }
    }

    /// Fails for an event whose last recording was captured.
    pub fn outside_capture(self) -> Outcome<Self> {
        match &self.recording {
            Recording::Captured(point) => Err(point.refuse_question(false)),
            _ => Ok(self),
        }
    }

    pub fn time(self) -> Outcome<Instant> {
        let (Recording::Queued(marks, time), true) = (self.recording, self.is_timed) else {
            return Err(CUDA_ERROR_INVALID_HANDLE);
        };
        marks.iter().try_for_each(Mark::poll)?;
        time.get().copied().ok_or(CUDA_ERROR_NOT_READY)
    }
}

pub(super) fn forget_context(context: Context) {
    EVENTS.lock().retain(|_, event| event.context != context);
}
