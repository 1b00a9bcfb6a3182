//! One value behind a handle, guarded by hazard pointers.
//!
//! A reader announces the handle and then checks that it is live. A writer withdraws the handle and then
//! waits for the announcements to go. With a fence on each side, at least one of them sees the other.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

use crate::os::primitives::{AtomicU64, UnsafeCell, fence, heavy_fence, light_fence, pause};

/// No handle has this value.
pub(super) const NONE: u64 = 0;

/// Where a thread says which handle it is using.
#[derive(Default)]
pub(super) struct Hazard(pub(super) AtomicU64);

/// Withdraws the announcement on drop.
pub(super) struct Announcement<'a>(&'a Hazard);

impl Hazard {
    /// For a hazard that only this thread uses, after `enable_light_fence`. `None` if it is taken.
    #[inline(always)]
    pub(super) fn announce_as_owner(&self, handle: u64) -> Option<Announcement<'_>> {
        (self.0.load(Relaxed) == NONE).then(|| {
            self.0.store(handle, Release);
            light_fence();
            Announcement(self)
        })
    }

    /// For a hazard that any thread may use. `None` if it is taken.
    pub(super) fn announce(&self, handle: u64) -> Option<Announcement<'_>> {
        // A null handle would leave the hazard looking free.
        self.0.compare_exchange(NONE, handle.max(1), Acquire, Relaxed).ok()?;
        fence(SeqCst);
        Some(Announcement(self))
    }
}

impl Drop for Announcement<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.0.store(NONE, Release);
    }
}

pub(super) struct Slot<T> {
    /// The value's handle while threads may read it.
    handle: AtomicU64,
    value: UnsafeCell<Option<T>>,
}

// SAFETY: `value` is shared while `handle` is published, and changed only after its readers have left.
unsafe impl<T: Send + Sync> Sync for Slot<T> {}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self { handle: NONE.into(), value: UnsafeCell::default() }
    }
}

impl<T> Slot<T> {
    #[inline(always)]
    pub(super) fn handle(&self) -> Option<u64> {
        Some(self.handle.load(Acquire)).filter(|&handle| handle != NONE)
    }

    /// The value, if `handle` is live. It stays as it is for as long as an earlier announcement of `handle`.
    ///
    /// # Safety
    /// This thread has announced `handle`, on a hazard that writers look at.
    #[inline(always)]
    pub(super) unsafe fn read(&self, handle: u64) -> Option<*const T> {
        self.handle().filter(|&live| live == handle)?;
        // SAFETY: a writer that has not yet withdrawn the handle will see the announcement, and wait.
        self.value.with(|value| unsafe { &*value }.as_ref().map(std::ptr::from_ref))
    }

    /// Runs `change` once no thread reads the value. What it leaves there is published as `handle`.
    ///
    /// # Safety
    /// No other thread is changing the slot, and `handle` is its handle if it has one.
    pub(super) unsafe fn change<'a, R>(
        &self,
        handle: u64,
        hazards: impl Iterator<Item = &'a Hazard>,
        change: impl FnOnce(&mut Option<T>) -> R,
    ) -> R {
        if self.handle().is_some() {
            self.handle.store(NONE, Relaxed);
            heavy_fence();
            for hazard in hazards {
                while hazard.0.load(Acquire) == handle {
                    pause();
                }
            }
        }
        // SAFETY: the readers have left, and no new one can get in.
        let (result, is_filled) =
            self.value.with_mut(|value| unsafe { (change(&mut *value), (*value).is_some()) });
        if is_filled {
            self.handle.store(handle, Release);
        }
        result
    }
}
