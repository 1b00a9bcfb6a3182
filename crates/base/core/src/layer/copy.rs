//! A program's copy: through the engine if that gives the driver's result, and by the driver if not.

use gpushim_sys::cuda::{CUDA_SUCCESS, CUresult};

use super::gate::{Claim, Moving};
use super::loops::{self, Turn};
use super::reason::Reason;
use super::reentry::Inside;
use super::report::estimate::Estimate;
use super::report::record::{CopyKind, What};
use super::{Arguments, Call, Options, StreamArgument, checks, driver, journal};
use crate::Direction;
use crate::cuda::{Context, Device, MemoryKind, RelaxedCapture, Stream, StreamWait};
use crate::os::{now, spin_until};
use crate::transfer::{Ending, HostMemory, Monitor, Obstacle, Part, Plan, Shape, plan, run};

/// Whether a copy can go straight to the driver. This is all that a small copy pays.
#[inline]
pub fn is_of_no_interest(arguments: &Arguments) -> bool {
    !Options::get().keeps_journal() && is_too_small(arguments.len())
}

#[inline]
fn is_too_small(len: usize) -> bool {
    let options = Options::get();
    len < options.smallest_copy || len < options.smallest_lone_copy && loops::is_too_early(len)
}

/// What a try at staging leaves to be finished once the call is over, whichever way it has gone.
#[derive(Default)]
struct Unfinished {
    /// It outlasts a failure, so that nothing comes between the pieces that have moved and the driver's copy.
    claim: Option<Claim>,
    turn: Option<Turn>,
    estimate: Option<Estimate>,
}

/// Makes the copy, and gives the result that the driver would.
///
/// Only success is ever the layer's own answer. After any failure the driver gets the whole call, which
/// copies the same bytes again or gives its own code, a sticky one included.
pub fn copy(call: Call, arguments: &Arguments, queue: StreamArgument) -> CUresult {
    let Some(inside) = Inside::enter() else { return (call.forward)() };
    let (start, len, mut unfinished) = (now(), arguments.len(), Unfinished::default());
    let left_to_driver = match Options::get().keeps_journal() && is_too_small(len) {
        true => Some(Obstacle::Small.into()),
        false => through_engine(call, arguments, queue, &mut unfinished).err(),
    };
    drop(inside);
    let handed_over = left_to_driver.map(|_| now());
    let code = left_to_driver.map_or(CUDA_SUCCESS, |_| (call.forward)());
    drop(unfinished.claim);
    unfinished.turn.into_iter().for_each(|turn| turn.end(handed_over));
    if len >= Options::get().smallest_copy {
        loops::note_return(left_to_driver.is_none());
    }
    if code == CUDA_SUCCESS
        && Options::get().keeps_journal()
        && let Some(_inside) = Inside::enter()
    {
        let (saved, kind) =
            (unfinished.estimate.map_or(0.0, |estimate| estimate.finish(handed_over)), kind_of(arguments));
        let left_to_driver = left_to_driver
            .map(|reason| if kind.rules_out_engine() { Obstacle::OtherMemory.into() } else { reason });
        journal::note(call.entry.symbol, start, What::Copy { kind, len, left_to_driver, saved });
    }
    code
}

fn through_engine(
    call: Call,
    arguments: &Arguments,
    queue: StreamArgument,
    Unfinished { claim, turn, estimate }: &mut Unfinished,
) -> Result<(), Reason> {
    let (len, stream) = (arguments.len(), queue.stream(call.entry));
    driver::check_engine_is_safe()?;
    // This comes before anything that would initialise the driver behind the program's back.
    let context = Context::current().ok().flatten().ok_or(Reason::OtherContext)?;
    // A batch may not be on the legacy stream.
    let regions = arguments.regions().filter(|_| !(arguments.is_batch() && queue.is_null_or_legacy()));
    let regions = regions.ok_or(Reason::Unusual)?;
    let direction = checks::direction_of(&regions[0])?;
    if len < Options::get().smallest_lone_copy && !turn.insert(Turn::begin(direction, len)).is_worth_staging {
        return Err(Obstacle::Small.into());
    }
    let threads = plan::threads_to_beat_the_driver(len)?;
    let (_relaxed, device) = (RelaxedCapture::begin()?, Device::current()?.ok_or(Reason::OtherContext)?);
    // Checking a batch's entries takes long, so its stream gets a first look before that.
    if arguments.is_batch() && direction == Direction::ToDevice {
        let claim = Claim::take(stream, context, device).ok_or(Obstacle::CaptureOrContextEnd)?;
        await_idle_stream(&claim, stream, context, Probe::Query, None)?;
    }
    let layout = checks::lay_out(&regions, direction, len, (context, device))?;
    // SAFETY: the buffers were checked, and the program vouches for its host memory as it does to the driver.
    let (part, host) =
        unsafe { (Part::new(&layout, 0..len, direction, Some(context)), HostMemory::new(false)) };
    let shape = Shape::for_program(part, threads, arguments.is_batch(), queue.is_async())?;
    let probe = match shape.ending {
        Ending::Queued if arguments.is_batch() => Probe::Query,
        ending if ending != Ending::Arrival && queue.is_async() => Probe::Event,
        _ => Probe::Wait,
    };

    let claim = claim.insert(Claim::take(stream, context, device).ok_or(Obstacle::CaptureOrContextEnd)?);
    let _moving = await_idle_stream(claim, stream, context, probe, turn.as_ref())?;
    let mut part = part.after(Some(stream), Monitor::default());
    if Options::get().keeps_tally() {
        part = estimate.insert(Estimate::begin(part)).take_sample(part, shape.ending == Ending::Arrival)?;
    }
    let moved = run(part, host.taking_no_fault(), Plan::Ring(shape)).into_result()?;
    (moved == part.len).then_some(()).ok_or(Obstacle::PoolInUse.into())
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
fn await_idle_stream<'a>(
    claim: &'a Claim,
    stream: Stream,
    context: Context,
    probe: Probe,
    small: Option<&Turn>,
) -> Result<Moving<'a>, Reason> {
    // The driver would take a small upload in less time than a whole spin.
    let is_patient = || probe == Probe::Wait || small.is_none_or(Turn::expects_idle_stream);
    loop {
        let moving = claim.start_moving(probe == Probe::Wait)?;
        // Any other question about the stream would spoil its capture.
        if stream.is_capturing().unwrap_or(true) {
            return Err(Obstacle::CaptureOrContextEnd.into());
        }
        if stream.context()? != Some(context) {
            return Err(Reason::OtherContext);
        }
        if probe == Probe::Query {
            return stream.is_idle()?.unwrap_or(false).then_some(moving).ok_or(Reason::BusyStream);
        }
        let earlier_work = StreamWait::in_context(stream, context)?;
        if spin_until(|| earlier_work.is_over().unwrap_or(true) || !is_patient()) && earlier_work.is_over()? {
            return Ok(moving);
        }
        drop(moving);
        // The context may end meanwhile and take the event along, so the next turn looks again with a new one.
        (probe == Probe::Wait).then(|| earlier_work.synchronize_streams()).ok_or(Reason::BusyStream)??;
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
