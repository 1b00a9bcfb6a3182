//! State that a forked child must not inherit.

use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, Ordering};

static FORKS: AtomicU32 = AtomicU32::new(0);

/// How many forks lie between this process and the one that first used a [`PerProcess`].
#[inline]
pub(crate) fn generation() -> u32 {
    FORKS.load(Ordering::Relaxed)
}

/// A global of which each process gets a fresh one. The parent's is abandoned in the child, with
/// its held locks and its owners of things that did not survive the fork.
pub struct PerProcess<T: 'static>(AtomicPtr<(u32, T)>);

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
    fn if_ours(published: *mut (u32, T)) -> Option<&'static T> {
        // SAFETY: a published value is never freed or changed.
        unsafe { published.as_ref() }.filter(|(born, _)| *born == generation()).map(|(_, value)| value)
    }

    #[cold]
    fn renew(&self, stale: *mut (u32, T)) -> &'static T {
        count_forks();
        let fresh = Box::into_raw(Box::new((generation(), T::default())));
        if self.0.compare_exchange(stale, fresh, Ordering::AcqRel, Ordering::Acquire).is_err() {
            // SAFETY: another thread's value won, so this one was never shared.
            drop(unsafe { Box::from_raw(fresh) });
        }
        self.get()
    }
}

fn count_forks() {
    extern "C" fn in_child() {
        FORKS.fetch_add(1, Ordering::Relaxed);
    }
    static COUNTING: AtomicBool = AtomicBool::new(false);
    on_fork_once(&COUNTING, in_child);
}

/// Has `handler`, which must take no lock, run in every child from now on.
pub(crate) fn on_fork_once(registered: &AtomicBool, handler: extern "C" fn()) {
    if !registered.swap(true, Ordering::Relaxed) {
        // SAFETY: the shared library is never unloaded, and glibc forgets the handler of an unloaded plug-in.
        unsafe { libc::pthread_atfork(None, None, Some(handler)) };
    }
}
