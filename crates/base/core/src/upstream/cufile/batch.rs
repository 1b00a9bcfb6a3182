//! Batches: requests that the engine's workers carry out while the caller goes on.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, PoisonError};
use std::time::Duration;

use gpushim_sys::cufile::*;

use super::request::Prepared;
use super::{Code, Failure, Outcome, Request, required, session, valid};
use crate::gpu::{Stream, transfer};
use crate::sync::{Handles, Mutex};

/// A large request is shared among the workers anyway; this many keep small ones in flight.
const MOST_AT_ONCE: usize = 8;

static BATCHES: Handles<Arc<Batch>> = Handles::new("CUfileBatchHandle_t");

type Cookie = usize;

/// A queue of requests, and of their results.
pub struct Batch {
    capacity: usize,
    state: Mutex<State>,
    progressed: Condvar,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<(Cookie, Prepared)>,
    running: usize,
    /// Each with its status and its count or negated error.
    finished: VecDeque<(Cookie, CUfileStatus_t, isize)>,
}

impl State {
    fn unfinished(&self) -> usize {
        self.waiting.len() + self.running
    }
}

/// Makes a batch that holds `capacity` requests, and returns its handle.
pub fn create(capacity: u32) -> Outcome<u64> {
    valid((1..=session::LARGEST_BATCH).contains(&capacity))?;
    session::open_implicitly();
    let batch = Batch { capacity: capacity as usize, state: Mutex::default(), progressed: Condvar::new() };
    BATCHES.insert(batch.into()).map_err(|error| Failure::new(CU_FILE_INTERNAL_ERROR, error))
}

/// The batch behind a handle.
pub fn get(handle: u64) -> Outcome<Arc<Batch>> {
    required(BATCHES.with(handle, Arc::clone).ok())
}

/// Releases a batch. On return no request touches the caller's memory any more.
pub fn destroy(handle: u64) -> Outcome {
    let batch = required(BATCHES.remove(handle).ok())?;
    batch.cancel();
    batch.collect(usize::MAX, 0, Duration::MAX);
    Ok(())
}

impl Batch {
    /// The most requests that it holds at once.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Queues the requests. A malformed one refuses them all.
    ///
    /// # Safety
    /// Host memory that a request names stays valid until that request is reported.
    pub unsafe fn submit(self: Arc<Self>, parameters: &[CUfileIOParams_t]) -> Outcome {
        let prepare = |&CUfileIOParams_t { mode, u: range, fh, opcode, cookie }| {
            valid(mode == CUFILE_BATCH)?;
            let BatchRange { devPtr_base, file_offset, devPtr_offset: memory_offset, size } = range;
            let request = Request {
                opcode,
                handle: fh as u64,
                base: devPtr_base as usize,
                size,
                file_offset,
                memory_offset,
            };
            // SAFETY: the caller's promise.
            Ok((cookie as Cookie, unsafe { request.prepare(Stream::DEFAULT) }?))
        };
        let requests = parameters.iter().map(prepare).collect::<Outcome<Vec<_>>>()?;
        let mut state = self.state.lock();
        if state.unfinished() + state.finished.len() + requests.len() > self.capacity {
            return Err(CU_FILE_BATCH_FULL.into());
        }
        state.waiting.extend(requests);
        drop(state);
        transfer::in_background(parameters.len(), MOST_AT_ONCE, move || self.run_next());
        Ok(())
    }

    fn run_next(&self) {
        let mut state = self.state.lock();
        let Some((cookie, request)) = state.waiting.pop_front() else { return };
        state.running += 1;
        drop(state);
        let run = || {
            request.run().inspect_err(|failure| {
                failure.cause.iter().for_each(|cause| log::error!("cuFileBatchIOSubmit: {cause}"))
            })
        };
        let outcome =
            panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or(Err(CU_FILE_INTERNAL_ERROR.into()));
        let (status, result) = match outcome.map_err(|failure| failure.code) {
            Ok(count) => (CUFILE_COMPLETE, count as isize),
            Err(Code::Cufile(code)) => (CUFILE_FAILED, -(code as isize)),
            Err(Code::Errno(errno)) => (CUFILE_FAILED, -(errno as isize)),
        };
        let mut state = self.state.lock();
        state.running -= 1;
        state.finished.push_back((cookie, status, result));
        self.progressed.notify_all();
    }

    /// Takes up to `most` results, once `least` requests have finished, none is left to, or the time is up.
    pub fn collect(&self, least: usize, most: usize, timeout: Duration) -> Vec<CUfileIOEvents_t> {
        let is_early = |state: &mut State| state.finished.len() < least && state.unfinished() > 0;
        let (mut state, _) = self
            .progressed
            .wait_timeout_while(self.state.lock(), timeout, is_early)
            .unwrap_or_else(PoisonError::into_inner);
        let count = most.min(state.finished.len());
        let event = |(cookie, status, result)| CUfileIOEvents_t {
            cookie: cookie as *mut c_void,
            status,
            ret: result as usize,
        };
        state.finished.drain(..count).map(event).collect()
    }

    /// Requests that have begun run to their end.
    pub fn cancel(&self) {
        let mut state = self.state.lock();
        let cancelled = std::mem::take(&mut state.waiting);
        state.finished.extend(cancelled.into_iter().map(|(cookie, _)| (cookie, CUFILE_CANCELED, 0)));
        self.progressed.notify_all();
    }
}
