//! A program's copy: through the engine if that gives the driver's result, and by the driver if not.

use gpushim_sys::cuda::{CUDA_SUCCESS, CUresult};

use super::arguments::Arguments;
use super::event::{self, CopyKind, What};
use super::pause::Copying;
use super::reason::Reason;
use super::reentry::Inside;
use super::{Call, Options, Queue, fitness, journal};
use crate::gpu::context::Context;
use crate::gpu::stream::RelaxedCapture;
use crate::gpu::transfer::{self, SMALLEST_STAGED_COPY};
use crate::gpu::{Direction, MemoryKind, recycler};
use crate::sync::primitives::spin_until;

/// The driver may buffer an asynchronous upload up to this size, and return while the stream is still busy.
/// Driver 580 does so at 2 MiB and waits at 3.
const LARGEST_BUFFERED_UPLOAD: usize = 4 << 20;

/// Whether a copy can go straight to the driver. This is all that a small copy pays.
#[inline]
pub fn is_of_no_interest(arguments: &Arguments) -> bool {
    arguments.len() < SMALLEST_STAGED_COPY && !Options::get().keeps_journal()
}

/// Makes the copy, and gives the result that the driver would.
///
/// Only success is ever the layer's own answer. After any failure the driver gets the whole call, which
/// copies the same bytes again or gives its own code, a sticky one included.
pub fn copy(call: Call, arguments: &Arguments, queue: Queue) -> CUresult {
    let Some(_inside) = Inside::enter() else { return (call.forward)() };
    let start = event::now();
    let left_to_driver = through_engine(call, arguments, queue).err();
    let code = left_to_driver.map_or(CUDA_SUCCESS, |_| (call.forward)());
    if code == CUDA_SUCCESS && Options::get().keeps_journal() {
        let kind = kind_of(arguments);
        let left_to_driver =
            left_to_driver.map(|reason| if kind.rules_out_engine() { Reason::OtherMemory } else { reason });
        journal::note(call.entry.symbol, start, What::Copy { kind, len: arguments.len(), left_to_driver });
    }
    code
}

fn through_engine(call: Call, arguments: &Arguments, queue: Queue) -> Result<(), Reason> {
    let (len, stream) = (arguments.len(), queue.stream(call.entry));
    if len < SMALLEST_STAGED_COPY {
        return Err(Reason::Small);
    }
    if !transfer::has_threads_to_gain() {
        return Err(Reason::OneThread);
    }
    let copying = Copying::begin().ok_or(Reason::Paused)?;
    // This comes before anything that would initialise the driver behind the program's back.
    let context = Context::current().ok().flatten().ok_or(Reason::OtherContext)?;
    // Any other question about the legacy stream would spoil a capture that the layer has not seen begin.
    if stream.is_capturing().unwrap_or(true) {
        return Err(Reason::Paused);
    }
    let _relaxed = RelaxedCapture::begin()?;
    // A batch may not be on the legacy stream.
    let regions = arguments.regions().filter(|_| !(arguments.is_batch() && queue.is_null_or_legacy()));
    let (direction, layout) = fitness::lay_out(&regions.ok_or(Reason::Unusual)?, len, context)?;
    if stream.context()? != Some(context) {
        return Err(Reason::OtherContext);
    }
    // An event also follows the streams that take turns with this one.
    let mark = recycler::mark_end_of(stream, context)?;
    let _copying = match spin_until(|| mark.has_passed().unwrap_or(true)) && mark.has_passed()? {
        true => copying,
        false => {
            // Waiting where the driver would not could be for ever: the stream may be waiting for this thread.
            let may_be_buffered = direction == Direction::ToDevice && len <= LARGEST_BUFFERED_UPLOAD;
            if queue.is_async() && (arguments.is_batch() || may_be_buffered) {
                return Err(Reason::BusyStream);
            }
            drop(copying);
            // Unlike waiting for the event, this sleeps if the program has asked its context to.
            stream.synchronize()?;
            Copying::begin().ok_or(Reason::Paused)?
        }
    };
    // SAFETY: the device ends were checked, and the program vouches for the host ends as it does to the driver.
    unsafe { transfer::copy_layout(&layout, direction, context, stream) }?
        .then_some(())
        .ok_or(Reason::PoolInUse)
}

/// A batch counts as the kind of its first entry.
fn kind_of(arguments: &Arguments) -> CopyKind {
    let kinds = || {
        let first = *arguments.regions()?.first()?;
        Some([MemoryKind::at(first.from.base).ok()?, MemoryKind::at(first.to.base).ok()?])
    };
    CopyKind::new(kinds())
}
