//! Batches: requests that background threads carry out while the caller goes on.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, PoisonError};
use std::time::Duration;

use gpushim_sys::cufile::*;

use super::parameters::LARGEST_BATCH;
use super::request::Prepared;
use super::{Code, Failure, Outcome, Request, required, session, valid};
use crate::os::{Handles, Mutex};
use crate::transfer::plan;
use crate::workers::in_background;

/// A large request is shared among the workers anyway; this many threads keep small ones in flight.
const MOST_AT_ONCE: usize = 8;

static BATCHES: Handles<Arc<Batch>> = Handles::new("CUfileBatchHandle_t");

type Cookie = usize;
/// Requests that one thread carries out, in order.
type Group = Vec<(Cookie, Prepared)>;

/// A queue of requests, and of their results.
pub struct Batch {
    capacity: usize,
    state: Mutex<State>,
    progressed: Condvar,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<Group>,
    running: usize,
    /// Each with its status and its count or negated error.
    finished: VecDeque<(Cookie, CUfileStatus_t, isize)>,
    /// Threads that are in `cancel`.
    cancelling: usize,
}

impl State {
    fn unfinished(&self) -> usize {
        self.waiting.iter().map(Vec::len).sum::<usize>() + self.running
    }
}

/// The writes to one file form one group, in the order of their offsets, so that a kill leaves no hole.
///
/// Reads that follow one another form one where together they are enough for the engine. Smaller ones do better side
/// by side.
fn into_groups(requests: Group) -> Vec<Group> {
    let (mut writes, reads): (Group, Group) =
        requests.into_iter().partition(|(_, request)| request.is_write());
    writes.sort_by_key(|(_, write)| write.place());
    let mut groups = split(writes, |group, next| group[0].1.place().0 == next.place().0);
    for run in split(reads, can_join) {
        match is_worth_joining(&run) {
            true => groups.push(run),
            false => groups.extend(run.into_iter().map(|read| vec![read])),
        }
    }
    groups
}

/// Starts a new group with each request that does not belong to the last.
fn split(requests: Group, belongs: impl Fn(&Group, &Prepared) -> bool) -> Vec<Group> {
    let mut groups = Vec::<Group>::new();
    for request in requests {
        match groups.last_mut().filter(|group| belongs(group, &request.1)) {
            Some(group) => group.push(request),
            None => groups.push(vec![request]),
        }
    }
    groups
}

/// Whether they can move as one request of the engine's.
fn can_join(run: &Group, next: &Prepared) -> bool {
    /// No result of a run is reported before its last.
    const LARGEST: usize = 64 << 20;
    run[0].1.has_same_handle(next) && next.len().is_some() && len_of(run).is_some_and(|len| len < LARGEST)
}

fn is_worth_joining(run: &Group) -> bool {
    run.len() > 1 && len_of(run).is_some_and(|len| len >= plan::SMALLEST_STAGED_IO)
}

/// `None` if the memory of any is bad.
fn len_of(run: &Group) -> Option<usize> {
    run.iter().try_fold(0_usize, |sum, (_, request)| sum.checked_add(request.len()?))
}

/// Makes a batch that holds `capacity` requests, and returns its handle.
pub fn create(capacity: u32) -> Outcome<u64> {
    valid((1..=LARGEST_BATCH).contains(&capacity))?;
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
    required(BATCHES.remove(handle).ok()).map(|batch| batch.cancel())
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
        let mut requests = Group::new();
        for &CUfileIOParams_t { mode, u, fh, opcode, cookie } in parameters {
            valid(mode == CUFILE_BATCH)?;
            // SAFETY: the union has one member.
            let BatchRange { devPtr_base: base, file_offset, devPtr_offset: memory_offset, size } =
                unsafe { u.batch };
            let request =
                Request { opcode, handle: fh as u64, base: base as usize, size, file_offset, memory_offset };
            // SAFETY: the caller's promise.
            let request = unsafe { request.prepare(requests.iter().map(|(_, other)| other)) }?;
            requests.push((cookie as Cookie, request));
        }
        let mut state = self.state.lock();
        if state.unfinished() + state.finished.len() + requests.len() > self.capacity {
            return Err(CU_FILE_BATCH_FULL.into());
        }
        let groups = into_groups(requests);
        let threads = groups.len().min(MOST_AT_ONCE);
        state.waiting.extend(groups);
        drop(state);
        std::iter::repeat_n(self, threads).for_each(|batch| in_background(move || batch.run_waiting()));
        Ok(())
    }

    fn run_waiting(&self) {
        let next = || {
            let mut state = self.state.lock();
            state.waiting.pop_front().inspect(|group| state.running += group.len())
        };
        std::iter::from_fn(next).flat_map(|group| split(group, can_join)).for_each(|run| self.carry_out(run));
    }

    fn carry_out(&self, run: Group) {
        let is_cancelled = || self.state.lock().cancelling > 0;
        let together =
            || Prepared::run_together(&Vec::from_iter(run.iter().map(|(_, request)| request)), is_cancelled);
        let mut outcomes = (is_worth_joining(&run) && !is_cancelled())
            .then(|| panic::catch_unwind(AssertUnwindSafe(together)).ok().flatten())
            .flatten();
        // Each request succeeds or fails on its own, so those that a failure has stopped get their own turn.
        for (index, (cookie, request)) in run.into_iter().enumerate() {
            let outcome = outcomes.as_mut().and_then(|outcomes| outcomes[index].take());
            self.record(cookie, move || match outcome {
                None if !is_cancelled() => {
                    request.await_default_stream(is_cancelled)?.then(|| request.run()).transpose()
                }
                outcome => outcome.transpose(),
            });
        }
    }

    /// Calls `transfer` for a running request, and records its count. It has none if it was cancelled.
    fn record(&self, cookie: Cookie, transfer: impl FnOnce() -> Outcome<Option<usize>>) {
        let run = || {
            transfer().inspect_err(|failure| {
                failure.cause.iter().for_each(|cause| log::error!("cuFileBatchIOSubmit: {cause}"))
            })
        };
        let outcome =
            panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or(Err(CU_FILE_INTERNAL_ERROR.into()));
        let (status, result) = match outcome.map_err(|failure| failure.code) {
            Ok(Some(count)) => (CUFILE_COMPLETE, count as isize),
            Ok(None) => (CUFILE_CANCELED, 0),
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

    /// Empties the batch, results included, as NVIDIA's library does. Transfers that have begun end first.
    pub fn cancel(&self) {
        let mut state = self.state.lock();
        state.cancelling += 1;
        let is_busy = |state: &mut State| {
            state.waiting.clear();
            state.running > 0
        };
        state = self.progressed.wait_while(state, is_busy).unwrap_or_else(PoisonError::into_inner);
        state.cancelling -= 1;
        state.finished.clear();
        self.progressed.notify_all();
    }
}
