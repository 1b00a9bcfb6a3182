//! Loom's versions of `src/os/sync/primitives.rs`.

use std::ffi::CStr;
use std::io;
use std::sync::atomic::Ordering::SeqCst;

pub(crate) use loom::cell::UnsafeCell;
pub(crate) use loom::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU64, AtomicUsize, fence};
pub(crate) use loom::sync::{Condvar, RwLock};
pub(crate) use loom::thread::yield_now as pause;

/// Against each other, the two act as full fences. That is `membarrier`'s promise, which loom cannot check.
pub(crate) fn light_fence() {
    fence(SeqCst);
}

pub(crate) use light_fence as heavy_fence;

/// One look, so that the models reach the sleep that follows.
pub(crate) fn spin_until(mut is_ready: impl FnMut() -> bool) -> bool {
    is_ready()
}

#[derive(Default)]
pub(crate) struct Mutex<T>(loom::sync::Mutex<T>);

impl<T> Mutex<T> {
    pub(crate) fn lock(&self) -> loom::sync::MutexGuard<'_, T> {
        self.0.lock().unwrap()
    }
}

pub(crate) struct Thread(loom::thread::JoinHandle<()>);

impl Thread {
    pub(crate) fn spawn(_: &CStr, body: impl FnOnce() + Send + 'static) -> io::Result<Self> {
        const STACK: usize = 1 << 16;
        loom::thread::Builder::new().stack_size(STACK).spawn(body).map(Self)
    }

    pub(crate) fn join_all(threads: impl Iterator<Item = Self>) {
        threads.for_each(|thread| thread.0.join().unwrap());
    }
}
