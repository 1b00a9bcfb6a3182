//! Batches: requests that a few short-lived threads work off while the caller goes on.

use std::collections::VecDeque;
use std::ffi::{c_uint, c_void};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;
use std::{ptr, thread};

use gpushim_sys::cufile::*;

use crate::files::{Failure, Request};
use crate::registry::registry;
use crate::{Outcome, driver, lock, required, shim, status, valid};

/// The most requests in a batch, as in NVIDIA's library at its highest setting.
pub const LARGEST: c_uint = 256;
/// Large requests are shared among libgpushim's workers anyway; these keep small ones in flight.
const MOST_THREADS: usize = 8;

type Cookie = usize;

pub struct Batch {
    capacity: usize,
    state: Mutex<State>,
    progressed: Condvar,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<(Cookie, Request)>,
    running: usize,
    /// Each with its status and its count or negated error.
    finished: VecDeque<(Cookie, CUfileStatus_t, isize)>,
}

impl State {
    fn unfinished(&self) -> usize {
        self.waiting.len() + self.running
    }
}

impl Batch {
    fn of(handle: CUfileBatchHandle_t) -> Outcome<Arc<Self>> {
        required(lock(&registry().batches).get(&handle.addr()).cloned())
    }

    fn submit(self: Arc<Self>, requests: Vec<(Cookie, Request)>) -> Outcome {
        let mut state = lock(&self.state);
        if state.unfinished() + state.finished.len() + requests.len() > self.capacity {
            return Err(CU_FILE_BATCH_FULL);
        }
        let threads = requests.len().min(MOST_THREADS);
        state.waiting.extend(requests);
        drop(state);
        let spawn = |_: &usize| {
            let batch = Arc::clone(&self);
            thread::Builder::new().name("gpushim-batch".into()).spawn(move || batch.work()).is_ok()
        };
        if (0..threads).take_while(spawn).count() == 0 {
            self.work();
        }
        Ok(())
    }

    fn work(&self) {
        let mut state = lock(&self.state);
        while let Some((cookie, request)) = state.waiting.pop_front() {
            state.running += 1;
            drop(state);
            // SAFETY: cuFile's contract keeps the memory valid until the request is reported.
            let (status, result) = match unsafe { request.run(ptr::null_mut()) } {
                Ok(count) => (CUFILE_COMPLETE, count as isize),
                Err(Failure::Cufile(code)) => (CUFILE_FAILED, -(code as isize)),
                Err(Failure::Errno(errno)) => (CUFILE_FAILED, -(errno as isize)),
            };
            state = lock(&self.state);
            state.running -= 1;
            state.finished.push_back((cookie, status, result));
            self.progressed.notify_all();
        }
    }

    /// Waits until `least` requests have finished, none is left to, or the time is up.
    fn collect(&self, least: usize, most: usize, patience: Duration) -> Vec<CUfileIOEvents_t> {
        let is_early = |state: &mut State| state.finished.len() < least && state.unfinished() > 0;
        let (mut state, _) = self
            .progressed
            .wait_timeout_while(lock(&self.state), patience, is_early)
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
    fn cancel(&self) {
        let mut state = lock(&self.state);
        let cancelled = std::mem::take(&mut state.waiting);
        state.finished.extend(cancelled.into_iter().map(|(cookie, _)| (cookie, CUFILE_CANCELED, 0)));
        self.progressed.notify_all();
    }
}

fn request(parameters: &CUfileIOParams_t) -> Outcome<(Cookie, Request)> {
    let BatchRange { devPtr_base, file_offset, devPtr_offset, size } = parameters.u;
    let (opcode, handle) = (parameters.opcode, parameters.fh as shim::File);
    let request = Request {
        opcode,
        handle,
        base: devPtr_base as usize,
        size,
        file_offset,
        memory_offset: devPtr_offset,
    };
    valid(parameters.mode == CUFILE_BATCH)?;
    request.check().map(|_| (parameters.cookie as Cookie, request))
}

fn patience(timeout: Option<&libc::timespec>) -> Outcome<Duration> {
    let Some(timeout) = timeout else { return Ok(Duration::MAX) };
    let (seconds, nanoseconds) =
        required(timeout.tv_sec.try_into().ok().zip(timeout.tv_nsec.try_into().ok()))?;
    Ok(Duration::from_secs(seconds).saturating_add(Duration::from_nanos(nanoseconds)))
}

#[unsafe(no_mangle)]
extern "C" fn cuFileBatchIOSetUp(
    handle: Option<&mut CUfileBatchHandle_t>,
    capacity: c_uint,
) -> CUfileError_t {
    static NEXT_HANDLE: AtomicUsize = AtomicUsize::new(0xba7c_0000_0000_0000);
    status(|| {
        let handle = required(handle)?;
        valid((1..=LARGEST).contains(&capacity))?;
        driver::open_implicitly();
        *handle = ptr::without_provenance_mut(NEXT_HANDLE.fetch_add(1, Ordering::Relaxed));
        let batch =
            Batch { capacity: capacity as usize, state: Mutex::default(), progressed: Condvar::new() };
        lock(&registry().batches).insert(handle.addr(), batch.into());
        Ok(())
    })
}

/// One malformed request refuses them all.
#[unsafe(no_mangle)]
unsafe extern "C" fn cuFileBatchIOSubmit(
    handle: CUfileBatchHandle_t,
    count: c_uint,
    parameters: *mut CUfileIOParams_t,
    _flags: c_uint,
) -> CUfileError_t {
    status(|| {
        let batch = Batch::of(handle)?;
        valid(!parameters.is_null() && (1..=batch.capacity).contains(&(count as usize)))?;
        // SAFETY: the caller's array has `count` entries.
        let parameters = unsafe { std::slice::from_raw_parts(parameters, count as usize) };
        batch.submit(parameters.iter().map(request).collect::<Outcome<_>>()?)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuFileBatchIOGetStatus(
    handle: CUfileBatchHandle_t,
    least: c_uint,
    count: Option<&mut c_uint>,
    events: *mut CUfileIOEvents_t,
    timeout: Option<&libc::timespec>,
) -> CUfileError_t {
    status(|| {
        let (batch, count) = (Batch::of(handle)?, required(count)?);
        valid(!events.is_null() && least <= *count)?;
        let finished = batch.collect(least as usize, *count as usize, patience(timeout)?);
        // SAFETY: the caller's array has room for `*count` entries, and these are no more.
        unsafe { events.copy_from_nonoverlapping(finished.as_ptr(), finished.len()) };
        *count = finished.len() as c_uint;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuFileBatchIOCancel(handle: CUfileBatchHandle_t) -> CUfileError_t {
    status(|| Batch::of(handle).map(|batch| batch.cancel()))
}

/// On return no request touches the caller's memory any more.
#[unsafe(no_mangle)]
extern "C" fn cuFileBatchIODestroy(handle: CUfileBatchHandle_t) {
    status(|| {
        let batch = required(lock(&registry().batches).remove(&handle.addr()))?;
        batch.cancel();
        batch.collect(usize::MAX, 0, Duration::MAX);
        Ok(())
    });
}
