//! A request that is part of its stream's work.
//!
//! A stream that waits for copies which are queued later can wait for ever, since streams share the GPU's
//! hardware queues. So all of the request is queued before the call returns: callbacks that fill or empty
//! pinned memory, and between them launches of the copy kernel. No callback needs the driver or another thread.

mod double_buffer;
mod kernel;
mod late;
mod rounds;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use gpushim_sys::cuda::*;

use self::double_buffer::DoubleBuffer;
use self::kernel::{CopyKernel, too_old};
use self::rounds::Rounds;
use super::pending::{Queued, Shared};
use super::ranges::Ranges;
use super::report::catch_panic;
use super::{Pending, RangeReport, Report};
use crate::cuda::{Context, Event, Lease, RelaxedCapture, Stream, StreamWait, has_faulted};
use crate::file::CufileHandle;
use crate::os::Mutex;
use crate::workers::{in_background, keep_workers};
use crate::{Direction, Error, Result, VendorCode, bail, error};

pub(crate) use self::late::{LateRange, submit_late};

type AtStart = dyn FnOnce(&mut Ranges) -> Result<()> + Send;
type AtEnd = dyn FnOnce(&Report) + Send;

/// Functions that may run in a callback, and so neither call the driver nor panic.
#[derive(Default)]
pub(super) struct Hooks {
    /// May change the ranges, once the stream's earlier work is done.
    pub(super) at_start: Option<Box<AtStart>>,
    /// Runs before the stream's later work.
    pub(super) at_end: Option<Box<AtEnd>>,
}

fn context_of(stream: Stream) -> Result<Option<Context>> {
    if stream.is_default() { Context::current_if_alive() } else { stream.context() }
}

/// Does now what the first request in a stream of that context would have to.
pub(crate) fn prepare_for_stream(stream: Stream) -> Result<()> {
    context_of(stream)?.map_or(Ok(()), |context| {
        let (_entered, _relaxed) = (context.enter()?, RelaxedCapture::begin());
        CopyKernel::of(context).and_then(|_| DoubleBuffer::choose(context, stream)).map(drop)
    })
}

/// `None` if the stream is being captured. Where the request cannot be queued, this thread keeps the order by carrying it out.
pub(crate) fn submit<'memory>(
    ranges: Ranges,
    report: Report,
    stream: Stream,
    hooks: Hooks,
) -> Result<Option<Pending<'memory>>> {
    let (owners, len, rounds) = (ranges.owners(), ranges.len(), rounds::count(&ranges));
    let context = context_of(stream)?.or(owners.first().copied());
    let (_entered, _relaxed) =
        (context.map(Context::enter).transpose()?, context.map(|_| RelaxedCapture::begin()));
    if context.is_some() && stream.is_capturing()? {
        return Ok(None);
    }
    let Resources { context, generation, end, kernel } =
        match Resources::gather(&ranges, &owners, context, stream) {
            Ok(resources) => resources,
            Err(reason) => {
                log::debug!("the caller has to wait for a request in a stream: {reason}");
                return run_now(ranges, report, stream, hooks).map(Some);
            }
        };
    let staging = kernel.as_ref().map(|(_, staging)| Arc::clone(staging));
    let _cufile = ranges.file.as_ref().map(|file| Arc::clone(&file.cufile));
    let state = Rounds::new(ranges, report, staging.clone()).map(|rounds| State {
        rounds,
        hooks,
        has_started: false,
        outcome: Ok(()),
    })?;
    let run = Arc::new(Run { shared: Arc::default(), state: Mutex::new(Some(state)), rounds });
    let (shared, end) = (Arc::clone(&run.shared), Arc::new(end));
    // After a failure below, dropping this cancels what has been queued.
    let watch = Watch { run: Arc::clone(&run), context, generation, end: Arc::clone(&end), _cufile };
    let pending = Pending::new(shared, Some(Box::new(watch)), len);
    keep_workers();

    let mut last_end = staging.as_ref().map(|staging| staging.end.lock());
    let earlier = last_end.as_ref().and_then(|end| end.as_ref());
    earlier.map_or(Ok(()), |earlier| stream.wait_for(earlier))?;
    let queued = run.queue(stream, kernel.as_ref());
    let queued = queued.and(end.record(stream));
    if queued.is_err() {
        // Not every callback will come.
        let _ = stream.synchronize();
    }
    last_end.iter_mut().for_each(|last_end| **last_end = Some(Arc::clone(&end)));
    queued.inspect_err(|error| run.abort(error.clone())).map(|()| Some(pending))
}

fn run_now<'memory>(
    mut ranges: Ranges,
    mut report: Report,
    stream: Stream,
    hooks: Hooks,
) -> Result<Pending<'memory>> {
    let (shared, len) = (Arc::<Shared>::default(), ranges.len());
    StreamWait::new(stream, &ranges.owners())?.finish()?;
    let started = hooks.at_start.map_or(Ok(()), |at_start| at_start(&mut ranges));
    let outcome = started.and_then(|()| ranges.transfer(Some(stream), shared.monitor(), &mut report));
    let report = ranges.conclude(outcome, report);
    hooks.at_end.into_iter().for_each(|at_end| at_end(&report));
    shared.finish(report);
    Ok(Pending::new(shared, None, len))
}

/// What queueing needs.
struct Resources {
    context: Context,
    generation: Option<u64>,
    end: Lease<Event>,
    /// `None` if all the memory is host memory.
    kernel: Option<(CopyKernel, Arc<DoubleBuffer>)>,
}

impl Resources {
    /// The context is current.
    fn gather(ranges: &Ranges, owners: &[Context], context: Option<Context>, stream: Stream) -> Result<Self> {
        let context = context.ok_or_else(|| error!(Unsupported, "this thread has no context"))?;
        let mut copiers = ranges.entries.iter().filter_map(|entry| entry.kind.copier).peekable();
        let needs_kernel = copiers.peek().is_some();
        if copiers.any(|copier| copier != context)
            || stream.is_default() && owners.iter().any(|&owner| owner != context)
        {
            bail!(Unsupported, "its memory belongs to another context");
        }
        let (generation, end) =
            (context.generation()?.ok_or_else(too_old).map(Some)?, Event::lease(context)?);
        let kernel = needs_kernel
            .then(|| Result::<_>::Ok((CopyKernel::of(context)?, DoubleBuffer::choose(context, stream)?)));
        Ok(Self { context, generation, end, kernel: kernel.transpose()? })
    }
}

struct Run {
    shared: Arc<Shared>,
    /// `None` once the request has ended.
    state: Mutex<Option<State>>,
    /// There is one callback more than this.
    rounds: usize,
}

struct State {
    rounds: Rounds,
    hooks: Hooks,
    has_started: bool,
    outcome: Result<()>,
}

impl Run {
    fn queue(
        self: &Arc<Self>,
        stream: Stream,
        kernel: Option<&(CopyKernel, Arc<DoubleBuffer>)>,
    ) -> Result<()> {
        (0..=self.rounds).try_for_each(|round| {
            // Each callback keeps the double buffer, so the last one does until the last kernel has run.
            let (run, staging) = (Arc::clone(self), kernel.map(|(_, staging)| Arc::clone(staging)));
            stream.call_back(move |status| run.before(round, status, staging.as_deref()))?;
            let Some((kernel, staging)) = kernel.filter(|_| round < self.rounds) else { return Ok(()) };
            // SAFETY: the callback before it leaves a list there.
            unsafe { kernel.launch(stream, staging.half(round).list_on_device()) }
        })
    }

    /// Runs when the kernels of the earlier rounds have, and that of this round waits.
    fn before(self: Arc<Self>, round: usize, status: CUresult, staging: Option<&DoubleBuffer>) {
        if status != CUDA_SUCCESS {
            let failure =
                error!(Driver, "the stream has failed with CUDA error {status}, as after a kernel's fault");
            return self.abort(failure.with_vendor_code(VendorCode::Cuda(status)));
        }
        let mut guard = self.state.lock();
        let ahead = guard.as_mut().and_then(|state| self.step(state, round));
        if guard.as_ref().is_none_or(|state| state.rounds.planned <= round) {
            // SAFETY: no kernel runs now, and the lock keeps other threads away.
            staging.inspect(|staging| unsafe { staging.half(round).write_list(std::iter::empty()) });
            return self.end(&mut guard);
        }
        drop(guard);
        // While the kernel runs, another thread sees to the other half. Whatever it leaves, the next callback does.
        if let Some(limit) = ahead {
            in_background(move || self.state.lock().iter_mut().for_each(|state| self.exchange(state, limit)));
        }
    }

    /// Readies the round's half and list. Returns the limit up to which rounds can be exchanged meanwhile.
    fn step(&self, state: &mut State, round: usize) -> Option<usize> {
        state.has_started = true;
        if let Some(at_start) = state.hooks.at_start.take() {
            state.outcome = catch_panic(|| at_start(&mut state.rounds.ranges));
        }
        if state.rounds.ranges.direction == Direction::ToDevice {
            self.exchange(state, self.rounds.min(round + 1));
            return (round + 1 < self.rounds).then_some(round + 2);
        }
        let goes_on = round < self.rounds && !state.rounds.is_all_planned();
        self.exchange(state, round.saturating_sub(goes_on.into()));
        if goes_on && state.outcome.is_ok() {
            // SAFETY: the round before the last has just been exchanged, and no kernel runs now.
            state.outcome = catch_panic(|| unsafe { state.rounds.plan_download() });
        }
        (round > 0).then_some(round)
    }

    /// `limit` comes from [`Run::step`].
    fn exchange(&self, state: &mut State, limit: usize) {
        if state.outcome.is_ok() {
            // SAFETY: `step` gives limits that keep clear of the kernels.
            state.outcome =
                catch_panic(|| unsafe { state.rounds.exchange_up_to(limit, self.shared.monitor()) });
            self.shared.moved.store(state.rounds.moved, Relaxed);
        }
    }

    /// Ends a request whose kernels may not have run.
    fn abort(&self, failure: Error) {
        let mut guard = self.state.lock();
        if let Some(State { rounds: Rounds { ranges, report, .. }, outcome, .. }) = &mut *guard {
            if ranges.direction == Direction::ToDevice {
                report.ranges.fill(RangeReport::default());
            }
            *outcome = Err(failure);
        }
        self.end(&mut guard);
    }

    fn end(&self, state: &mut Option<State>) {
        let Some(State { rounds, hooks, outcome, .. }) = state.take() else { return };
        let report = rounds.conclude(outcome);
        hooks.at_end.into_iter().for_each(|at_end| at_end(&report));
        self.shared.finish(report);
    }
}

/// The caller's hold on a queued request.
struct Watch {
    run: Arc<Run>,
    context: Context,
    generation: Option<u64>,
    end: Arc<Lease<Event>>,
    /// A callback may close the file, but must not call cuFile.
    _cufile: Option<Arc<CufileHandle>>,
}

impl Queued for Watch {
    fn poll(&self) {
        let _relaxed = RelaxedCapture::begin();
        if self.context.has_ended(self.generation).unwrap_or(false) {
            return self.run.abort(error!(InvalidState, "the stream's context has been destroyed or reset"));
        }
        // Asking also starts work that a driver has held back.
        match self.end.has_passed() {
            Err(error) if has_faulted(&error) => self.run.abort(error),
            _ => {}
        }
    }

    fn withdraw(&self) {
        let mut guard = self.run.state.lock();
        if let Some(state) = guard.as_mut().filter(|state| !state.has_started) {
            state.outcome = self.run.shared.monitor().check();
            self.run.end(&mut guard);
        }
    }
}
