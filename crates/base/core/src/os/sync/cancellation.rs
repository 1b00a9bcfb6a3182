//! Keeping `pthread_cancel` out of our code.

use std::ffi::c_int;

/// Puts `pthread_cancel` off while it lives, since unwinding through our code would abort.
pub struct Uncancellable {
    earlier: c_int,
}

unsafe extern "C" {
    fn pthread_setcancelstate(state: c_int, earlier: &mut c_int) -> c_int;
}

impl Uncancellable {
    /// Lasts until the result is dropped.
    #[inline]
    pub fn begin() -> Self {
        const PTHREAD_CANCEL_DISABLE: c_int = 1;
        let mut earlier = 0;
        // SAFETY: it only changes this thread's state.
        unsafe { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &mut earlier) };
        Self { earlier }
    }
}

impl Drop for Uncancellable {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: as above. A deferred request waits for the program's next cancellation point.
        unsafe { pthread_setcancelstate(self.earlier, &mut 0) };
    }
}
