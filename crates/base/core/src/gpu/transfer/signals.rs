//! Keeping the host's signals away from our threads.

use std::mem::MaybeUninit;
use std::ptr;

/// Blocks signals on this thread for a while, so that a new thread inherits the mask from birth.
pub(super) struct BlockedSignals {
    earlier: libc::sigset_t,
}

impl BlockedSignals {
    pub(super) fn new() -> Self {
        let (mut blocked, mut earlier) = (MaybeUninit::zeroed(), MaybeUninit::zeroed());
        // SAFETY: both sets are writable, and zeroed ones are valid.
        unsafe {
            libc::sigfillset(blocked.as_mut_ptr());
            // A fault while its signal is blocked kills the process, bypassing the host's handler.
            for fault in
                [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP, libc::SIGSYS]
            {
                libc::sigdelset(blocked.as_mut_ptr(), fault);
            }
            libc::pthread_sigmask(libc::SIG_BLOCK, blocked.as_ptr(), earlier.as_mut_ptr());
            Self { earlier: earlier.assume_init() }
        }
    }
}

impl Drop for BlockedSignals {
    fn drop(&mut self) {
        // SAFETY: the set is the one that `new` saved.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.earlier, ptr::null_mut()) };
    }
}
