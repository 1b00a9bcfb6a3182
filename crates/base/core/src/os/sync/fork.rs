//! Fork handlers, and state that a forked child must not inherit.

use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, Ordering};

static FORKS: AtomicU32 = AtomicU32::new(0);

static HANDLERS: Handlers = Handlers::in_child(count_fork);
register_at_load!(HANDLERS);

extern "C" fn count_fork() {
    FORKS.fetch_add(1, Ordering::Relaxed);
}

/// A number that changes in the child at every fork.
#[inline]
pub(crate) fn generation() -> u32 {
    FORKS.load(Ordering::Relaxed)
}

/// A global of which each process gets a fresh one. The parent's is abandoned in the child, with
/// its held locks and its owners of things that did not survive the fork.
pub struct PerProcess<T: 'static>(AtomicPtr<Born<T>>);

struct Born<T> {
    generation: u32,
    value: T,
    /// The parent's, which a leak checker would report in the child if nothing led to it.
    _inherited: *const Self,
}

impl<T: Default + Sync> PerProcess<T> {
    /// Holds nothing until it is used.
    #[expect(clippy::new_without_default, reason = "it is only ever a static")]
    pub const fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    /// This process's value.
    #[inline]
    pub fn get(&self) -> &'static T {
        let current = self.0.load(Ordering::Acquire);
        Self::if_ours(current).unwrap_or_else(|| self.renew(current))
    }

    /// The value, if this process has one yet.
    #[inline(always)]
    pub(crate) fn existing(&self) -> Option<&'static T> {
        Self::if_ours(self.0.load(Ordering::Acquire))
    }

    #[inline(always)]
    fn if_ours(published: *mut Born<T>) -> Option<&'static T> {
        // SAFETY: a published value is never freed or changed.
        unsafe { published.as_ref() }.filter(|born| born.generation == generation()).map(|born| &born.value)
    }

    #[cold]
    fn renew(&self, stale: *mut Born<T>) -> &'static T {
        HANDLERS.register();
        let fresh = Box::into_raw(Box::new(Born {
            generation: generation(),
            value: T::default(),
            _inherited: stale,
        }));
        if self.0.compare_exchange(stale, fresh, Ordering::AcqRel, Ordering::Acquire).is_err() {
            // SAFETY: another thread's value won, so this one was never shared.
            drop(unsafe { Box::from_raw(fresh) });
        }
        self.get()
    }
}

/// Functions for `pthread_atfork`. They take no lock, and bear being registered twice.
pub(crate) struct Handlers {
    functions: [Option<unsafe extern "C" fn()>; 3],
    is_registered: AtomicBool,
}

impl Handlers {
    pub(crate) const fn new(
        before: extern "C" fn(),
        in_parent: extern "C" fn(),
        in_child: extern "C" fn(),
    ) -> Self {
        Self {
            functions: [Some(before), Some(in_parent), Some(in_child)],
            is_registered: AtomicBool::new(false),
        }
    }

    pub(crate) const fn in_child(in_child: extern "C" fn()) -> Self {
        Self { functions: [None, None, Some(in_child)], is_registered: AtomicBool::new(false) }
    }

    /// Call before relying on them: a program's constructor may run before ours.
    pub(crate) fn register(&self) {
        let [before, in_parent, in_child] = self.functions;
        // SAFETY: the shared library is never unloaded, and glibc forgets the handlers of an unloaded plug-in.
        let register = || unsafe { libc::pthread_atfork(before, in_parent, in_child) } == 0;
        if !self.is_registered.load(Ordering::Acquire) && register() {
            self.is_registered.store(true, Ordering::Release);
        }
    }
}

/// Registers [`Handlers`] as the library is loaded. At first use would be too late for a fork that has
/// already begun on another thread, since that runs only the handlers it started with.
macro_rules! register_at_load {
    ($handlers:ident) => {
        const _: () = {
            extern "C" fn register() {
                $handlers.register();
            }
            #[used]
            #[unsafe(link_section = ".init_array")]
            static CONSTRUCTOR: extern "C" fn() = register;
        };
    };
}

pub(crate) use register_at_load;
