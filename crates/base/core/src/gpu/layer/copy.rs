//! A program's copy: through the engine if that gives the driver's result, and by the driver if not.

use std::time::Duration;

use gpushim_sys::cuda::{CUDA_SUCCESS, CUresult};

use super::arguments::Arguments;
use super::event::{self, CopyKind, What};
use super::gate::{Claim, Moving, RunningCall};
use super::reason::Reason;
use super::reentry::Inside;
use super::{Call, Options, Queue, driver, fitness, journal};
use crate::gpu::context::Context;
use crate::gpu::stream::RelaxedCapture;
use crate::gpu::transfer::Ending;
use crate::gpu::{Direction, MemoryKind, Stream, recycler, transfer};
use crate::sync::polling;
use crate::sync::primitives::spin_until;

/// The driver may buffer an upload up to this size, and return before the GPU has taken any of it. Driver 580 does so at
/// 2 MiB, and waits at 2.5.
const LARGEST_BUFFERED_UPLOAD: usize = 4 << 20;
/// How long a piece may be held up where the driver's own copy might have returned. Streams share the GPU's hardware
/// queues, so even an idle one can be stuck behind another that waits for this thread.
const PATIENCE: Duration = Duration::from_millis(50);

/// Whether a copy can go straight to the driver. This is all that a small copy pays.
#[inline]
pub fn is_of_no_interest(arguments: &Arguments) -> bool {
    let options = Options::get();
    arguments.len() < options.smallest_copy && !options.keeps_journal()
}

/// Makes the copy, and gives the result that the driver would.
///
/// Only success is ever the layer's own answer. After any failure the driver gets the whole call, which
/// copies the same bytes again or gives its own code, a sticky one included.
pub fn copy(call: Call, arguments: &Arguments, queue: Queue) -> CUresult {
    let Some(inside) = Inside::enter() else { return (call.forward)() };
    // The claim outlasts a failure, so that nothing comes between the pieces that have moved and the driver's copy.
    let (start, mut claim) = (event::now(), None);
    let left_to_driver = through_engine(call, arguments, queue, &mut claim).err();
    drop(inside);
    let code = left_to_driver.map_or(CUDA_SUCCESS, |_| (call.forward)());
    drop(claim);
    if code == CUDA_SUCCESS
        && Options::get().keeps_journal()
        && let Some(_inside) = Inside::enter()
    {
        let kind = kind_of(arguments);
        let left_to_driver =
            left_to_driver.map(|reason| if kind.rules_out_engine() { Reason::OtherMemory } else { reason });
        journal::note(call.entry.symbol, start, What::Copy { kind, len: arguments.len(), left_to_driver });
    }
    code
}

fn through_engine(
    call: Call,
    arguments: &Arguments,
    queue: Queue,
    claim: &mut Option<Claim>,
) -> Result<(), Reason> {
    let (len, stream) = (arguments.len(), queue.stream(call.entry));
    if len < Options::get().smallest_copy {
        return Err(Reason::Small);
    }
    driver::check_engine_is_safe()?;
    if !transfer::has_threads_to_gain() {
        return Err(Reason::OneThread);
    }
    // This comes before anything that would initialise the driver behind the program's back.
    let context = Context::current().ok().flatten().ok_or(Reason::OtherContext)?;
    let _relaxed = RelaxedCapture::begin()?;
    // A batch may not be on the legacy stream.
    let regions = arguments.regions().filter(|_| !(arguments.is_batch() && queue.is_null_or_legacy()));
    let (direction, layout) = fitness::lay_out(&regions.ok_or(Reason::Unusual)?, len, context)?;
    let is_upload = direction == Direction::ToDevice;
    let may_be_buffered = arguments.is_batch() || is_upload && len <= LARGEST_BUFFERED_UPLOAD;
    let (ending, probe) = match (may_be_buffered, queue.is_async()) {
        (false, _) => (Ending::Arrival, Probe::Wait),
        (true, false) => (Ending::ArrivalWithin(PATIENCE), Probe::Wait),
        (true, true) if !is_upload => (Ending::ArrivalWithin(PATIENCE), Probe::Event),
        (true, true) => (Ending::Queued, if arguments.is_batch() { Probe::Query } else { Probe::Event }),
    };

    let claim = claim.insert(Claim::take(queue.target(call.entry)).ok_or(Reason::Paused)?);
    let _moving = await_idle_stream(claim, stream, context, probe)?;
    // SAFETY: the device ends were checked, and the program vouches for the host ends as it does to the driver.
    let is_done = unsafe { transfer::copy_layout(&layout, direction, (context, stream), ending) }?;
    is_done.then_some(()).ok_or(Reason::PoolInUse)
}

/// How a copy makes sure that the stream's earlier work is done.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Probe {
    Wait,
    /// It looks, and leaves a busy stream to the driver.
    Event,
    /// The same, but it queues nothing. The driver's batch upload waits for whatever is on its stream, even an event.
    Query,
}

/// Waiting where the driver would not could be for ever, since the stream may be waiting for this thread.
fn await_idle_stream(
    claim: &Claim,
    stream: Stream,
    context: Context,
    probe: Probe,
) -> Result<Moving<'_>, Reason> {
    let may_wait = probe == Probe::Wait;
    loop {
        let mut outcome = Err(RunningCall::OnTheStream);
        polling::until(None, |waited| {
            outcome = claim.start_moving();
            outcome
                .as_ref()
                .err()
                .is_none_or(|&call| !waited.is_zero() && (!may_wait || call == RunningCall::Everywhere))
        });
        let moving = outcome.map_err(|call| {
            if call == RunningCall::Everywhere { Reason::Paused } else { Reason::BusyStream }
        })?;
        // Any other question about the stream would spoil its capture.
        if stream.is_capturing().unwrap_or(true) {
            return Err(Reason::Paused);
        }
        if stream.context()? != Some(context) {
            return Err(Reason::OtherContext);
        }
        if probe == Probe::Query {
            return stream.is_idle()?.unwrap_or(false).then_some(moving).ok_or(Reason::BusyStream);
        }
        // An event also follows the streams that take turns with this one.
        let mark = recycler::mark_end_of(stream, context)?;
        if spin_until(|| mark.has_passed().unwrap_or(true)) && mark.has_passed()? {
            return Ok(moving);
        }
        drop((mark, moving));
        if !may_wait {
            return Err(Reason::BusyStream);
        }
        // Unlike waiting for the event, this sleeps if the program has asked its context to.
        stream.synchronize()?;
    }
}

/// A batch counts as the kind of its first entry.
fn kind_of(arguments: &Arguments) -> CopyKind {
    let kinds = || {
        let first = *arguments.regions()?.first()?;
        Some([MemoryKind::at(first.from.base).ok()?, MemoryKind::at(first.to.base).ok()?])
    };
    CopyKind::new(kinds())
}
