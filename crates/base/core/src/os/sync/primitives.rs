//! What the hand-made synchronisation is built from.
//!
//! `tests/loom` compiles the files that import these a second time, over loom's versions, and tries
//! every order in which their threads can run.

pub(crate) use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU64, AtomicUsize, fence};
pub(crate) use std::sync::{Condvar, RwLock};

pub(crate) use super::asymmetric_fence::{heavy_fence, light_fence};
pub(crate) use super::mutex::Mutex;
pub(crate) use super::spin::{pause, spin_until};
pub(crate) use super::thread::Thread;

/// A cell whose accesses loom can see.
#[derive(Default)]
pub(crate) struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    #[inline(always)]
    pub(crate) fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        read(self.0.get())
    }

    pub(crate) fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        write(self.0.get())
    }
}
