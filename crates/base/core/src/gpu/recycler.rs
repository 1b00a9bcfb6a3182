//! Reuse of streams, events and kernels, which die with their context.
//!
//! Drivers before CUDA 12 do not tell when a context has been reset, so there nothing is kept for later.

use std::ops::Deref;

use crate::error::Result;
use crate::gpu::context::Context;
use crate::gpu::copy_kernel::CopyKernel;
use crate::gpu::stream::{Event, Stream};
use crate::sync::Mutex;

/// An idle stream of `context`, which is current, or else a new one.
pub(super) fn stream(context: Context) -> Result<Lease<Stream>> {
    static STREAMS: Recycler<Stream> = Recycler(Mutex::new(Vec::new()));
    STREAMS.lease(context, Stream::create)
}

/// The same, but its work follows that of the legacy default stream.
pub(super) fn blocking_stream(context: Context) -> Result<Lease<Stream>> {
    static STREAMS: Recycler<Stream> = Recycler(Mutex::new(Vec::new()));
    STREAMS.lease(context, Stream::create_blocking)
}

/// An idle event of `context`, which is current, or else a new one.
pub(super) fn event(context: Context) -> Result<Lease<Event>> {
    static EVENTS: Recycler<Event> = Recycler(Mutex::new(Vec::new()));
    EVENTS.lease(context, Event::create)
}

/// The copy kernel in `context`, which is current. It is loaded at first need.
pub(super) fn copy_kernel(context: Context) -> Result<CopyKernel> {
    static KERNELS: Recycler<CopyKernel> = Recycler(Mutex::new(Vec::new()));
    KERNELS.share(context, CopyKernel::load)
}

/// An event after the work that is on `stream` now. Unlike a bare synchronisation, it also covers
/// the streams that take turns with this one.
pub(super) fn mark_end_of(stream: Stream, context: Context) -> Result<Lease<Event>> {
    let event = event(context)?;
    event.record(stream).map(|()| event)
}

/// Idle driver objects. It grows to the most that were ever in use at once.
///
/// A forked child never takes the lock: a driver call comes first, and fails there.
struct Recycler<T>(Mutex<Vec<Tagged<T>>>);

struct Tagged<T> {
    context: Context,
    generation: u64,
    object: T,
}

impl<T: Recyclable> Recycler<T> {
    fn lease(&'static self, context: Context, create: fn() -> Result<T>) -> Result<Lease<T>> {
        let Some(generation) = context.generation_if_known()? else {
            let tagged = Tagged { context, generation: 0, object: create()? };
            return Ok(Lease { home: None, tagged: Some(tagged) });
        };
        let idle = {
            let mut idle = self.0.lock();
            // A reset has destroyed the objects of an earlier generation.
            idle.retain(|tagged| tagged.context != context || tagged.generation == generation);
            idle.iter().rposition(|tagged| tagged.context == context).map(|index| idle.swap_remove(index))
        };
        let tagged = match idle {
            Some(tagged) => tagged,
            None => Tagged { context, generation, object: create()? },
        };
        Ok(Lease { home: Some(self), tagged: Some(tagged) })
    }
}

impl<T: Recyclable + Copy> Recycler<T> {
    /// For an object that any number of threads can use at once.
    fn share(&'static self, context: Context, create: fn() -> Result<T>) -> Result<T> {
        let generation = context.generation()?;
        let is_current = |tagged: &&Tagged<T>| (tagged.context, tagged.generation) == (context, generation);
        let existing = self.0.lock().iter().find(is_current).map(|tagged| tagged.object);
        existing.map_or_else(|| self.lease(context, create).map(|lease| *lease), Ok)
    }
}

pub(super) trait Recyclable: Sized + 'static {
    /// Frees an object that cannot be kept. Work that is queued on it goes on.
    fn discard(self) {}
}

impl Recyclable for Stream {
    fn discard(self) {
        // SAFETY: the recycler has created it, and its only lease has ended.
        let _ = unsafe { self.destroy() };
    }
}

impl Recyclable for Event {
    fn discard(self) {
        let _ = self.destroy();
    }
}

impl Recyclable for CopyKernel {}

/// An object that goes back to its [`Recycler`] on drop.
pub(super) struct Lease<T: Recyclable> {
    home: Option<&'static Recycler<T>>,
    tagged: Option<Tagged<T>>,
}

impl<T: Recyclable> Deref for Lease<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.tagged.as_ref().expect("present until dropped").object
    }
}

impl<T: Recyclable> Drop for Lease<T> {
    fn drop(&mut self) {
        match self.home {
            Some(home) => home.0.lock().extend(self.tagged.take()),
            None => self.tagged.take().into_iter().for_each(|tagged| tagged.object.discard()),
        }
    }
}
