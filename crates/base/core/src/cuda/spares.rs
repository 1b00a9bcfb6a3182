//! What the library keeps for each context: streams and events for reuse, and the state of other modules.

use std::sync::Arc;

use super::{Context, Event, Stream};
use crate::Result;
use crate::os::Mutex;

/// One value for each context, which is abandoned when a reset ends that context. Dropping it must not call the driver.
///
/// A forked child never takes the lock: a driver call comes first, and fails there.
pub(crate) struct PerContext<T>(Mutex<Vec<(Context, u64, Arc<T>)>>);

impl<T: Default> PerContext<T> {
    pub(crate) const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// `None` with a driver before CUDA 12, which does not tell of a reset.
    pub(crate) fn get(&self, context: Context) -> Result<Option<Arc<T>>> {
        let Some(generation) = context.generation()? else { return Ok(None) };
        let mut all = self.0.lock();
        all.retain(|&(owner, born, _)| owner != context || born == generation);
        let existing = all.iter().find(|(owner, ..)| *owner == context).map(|(.., value)| Arc::clone(value));
        Ok(existing.or_else(|| Some(Arc::clone(&all.push_mut((context, generation, Arc::default())).2))))
    }
}

/// A stream or an event. It goes back to its context's spares on drop, or is destroyed where none are kept.
#[derive(derive_more::Deref)]
pub(crate) struct Lease<T: Copy> {
    #[deref]
    object: T,
    spares: Option<Arc<Mutex<Vec<T>>>>,
    destroy: unsafe fn(T) -> Result<()>,
}

impl<T: Copy> Lease<T> {
    fn new(
        spares: Option<Arc<Mutex<Vec<T>>>>,
        create: impl Fn() -> Result<T>,
        destroy: unsafe fn(T) -> Result<()>,
    ) -> Result<Self> {
        let spare = spares.as_ref().and_then(|spares| spares.lock().pop());
        Ok(Self { object: spare.map_or_else(create, Ok)?, spares, destroy })
    }
}

impl<T: Copy> Drop for Lease<T> {
    fn drop(&mut self) {
        match &self.spares {
            Some(spares) => spares.lock().push(self.object),
            // SAFETY: this lease has created the object. Work that is queued on it goes on.
            None => _ = unsafe { (self.destroy)(self.object) },
        }
    }
}

impl Stream {
    /// A stream of `context`, which is current. One that `is_blocking` takes turns with the legacy default stream.
    pub(crate) fn lease(context: Context, is_blocking: bool) -> Result<Lease<Self>> {
        static SPARES: [PerContext<Mutex<Vec<Stream>>>; 2] = [PerContext::new(), PerContext::new()];
        Lease::new(
            SPARES[usize::from(is_blocking)].get(context)?,
            || Self::create(is_blocking),
            Self::destroy,
        )
    }

    /// An event after the work that is on the stream now. `context` is the stream's, and is current.
    pub(crate) fn mark_end(self, context: Context) -> Result<Lease<Event>> {
        let event = Event::lease(context)?;
        event.record(self).map(|()| event)
    }
}

impl Event {
    /// An event of `context`, which is current.
    pub(crate) fn lease(context: Context) -> Result<Lease<Self>> {
        static SPARES: PerContext<Mutex<Vec<Event>>> = PerContext::new();
        Lease::new(SPARES.get(context)?, Self::create, Self::destroy)
    }
}
