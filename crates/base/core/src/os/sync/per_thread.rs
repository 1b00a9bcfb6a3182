//! A value for each thread, dropped when that thread ends.

use std::ffi::c_void;
use std::marker::PhantomData;

use once_cell::race::OnceBox;

use super::{Uncancellable, fork};

/// Unlike a `thread_local!`, this is dropped when `main` calls `pthread_exit`, and not when it calls `exit`.
/// A forked child abandons the value that it inherits.
pub(crate) struct PerThread<T>(OnceBox<Key>, PhantomData<fn() -> T>);

struct Key(libc::pthread_key_t);

impl Drop for Key {
    fn drop(&mut self) {
        // SAFETY: only the key that lost a race to be first is dropped, and it was never used.
        unsafe { libc::pthread_key_delete(self.0) };
    }
}

struct Stored<T> {
    generation: u32,
    value: T,
}

impl<T> PerThread<T> {
    pub(crate) const fn new() -> Self {
        Self(OnceBox::new(), PhantomData)
    }

    /// Takes this thread's value, and stores what `change` makes of it. False if nothing could be stored.
    pub(crate) fn update(&self, change: impl FnOnce(Option<T>) -> T) -> bool {
        let Some(&Key(key)) = self.key() else { return false };
        // SAFETY: the key is live, and holds null or a box from below, which is taken out before it is used.
        let earlier = unsafe {
            let stored = libc::pthread_getspecific(key);
            libc::pthread_setspecific(key, std::ptr::null());
            Self::unpack(stored)
        };
        let stored = Box::new(Stored { value: change(earlier), generation: fork::generation() });
        let stored = Box::into_raw(stored).cast();
        // SAFETY: the key is live, and if it does not take the box, nothing else has it.
        unsafe { libc::pthread_setspecific(key, stored) == 0 || Self::unpack(stored).is_none() }
    }

    fn key(&self) -> Option<&Key> {
        unsafe extern "C" fn thread_ended<T>(stored: *mut c_void) {
            let _uncancellable = Uncancellable::begin();
            // SAFETY: the C library has taken the box out of the key.
            drop(unsafe { PerThread::<T>::unpack(stored) });
        }
        let create = || {
            let mut key = 0;
            // SAFETY: the result is one key, and the library that has the destructor is never unloaded.
            let code = unsafe { libc::pthread_key_create(&mut key, Some(thread_ended::<T>)) };
            if code == 0 { Ok(Box::new(Key(key))) } else { Err(code) }
        };
        self.0.get_or_try_init(create).ok()
    }

    /// # Safety
    /// `stored` is null, or a box from [`PerThread::update`] that nothing else owns.
    unsafe fn unpack(stored: *mut c_void) -> Option<T> {
        // SAFETY: the caller's promise.
        let Stored { generation, value } =
            *(!stored.is_null()).then(|| unsafe { Box::from_raw(stored.cast()) })?;
        if generation != fork::generation() {
            std::mem::forget(value);
            return None;
        }
        Some(value)
    }
}
