//! Keeping the program's signals away from our threads, and ours away from the program.

use std::ffi::c_int;
use std::{io, mem, ptr};

/// Blocks signals on this thread for a while.
pub(super) struct BlockedSignals {
    earlier: libc::sigset_t,
}

impl BlockedSignals {
    /// A fault while its signal is blocked kills the process, bypassing the program's handler.
    pub(super) fn all_but_faults() -> Self {
        let faults = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP, libc::SIGSYS];
        Self::block(&set_of((1..=libc::SIGRTMAX()).filter(|signal| !faults.contains(signal))))
    }

    fn block(signals: &libc::sigset_t) -> Self {
        let mut earlier = set_of([]);
        // SAFETY: both sets are valid.
        unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, signals, &mut earlier) };
        Self { earlier }
    }
}

impl Drop for BlockedSignals {
    fn drop(&mut self) {
        // SAFETY: the set is the one that `block` saved.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.earlier, ptr::null_mut()) };
    }
}

/// Runs a write that may meet a broken pipe or the limit on file sizes, whose signals would kill the program.
pub(crate) fn without_write_signals<T>(write: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let _blocked = BlockedSignals::block(&set_of([libc::SIGPIPE, libc::SIGXFSZ]));
    let mut pending = set_of([]);
    // SAFETY: the set is valid.
    unsafe { libc::sigpending(&mut pending) };
    write().inspect_err(|error| {
        let signal = match error.kind() {
            io::ErrorKind::BrokenPipe => libc::SIGPIPE,
            io::ErrorKind::FileTooLarge => libc::SIGXFSZ,
            _ => return,
        };
        // SAFETY: the sets and the time are valid, and no details are asked for.
        unsafe {
            if libc::sigismember(&pending, signal) != 1 {
                libc::sigtimedwait(&set_of([signal]), ptr::null_mut(), &mem::zeroed());
            }
        }
    })
}

/// Whether the program catches `signal`, or that cannot be told.
pub(crate) fn is_handled(signal: c_int) -> bool {
    // SAFETY: an all-zero record is valid, and with no new action the call only fills it.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) != 0 || action.sa_sigaction > libc::SIG_IGN
    }
}

fn set_of(signals: impl IntoIterator<Item = c_int>) -> libc::sigset_t {
    // SAFETY: an all-zero set is the empty one. The C library refuses the signals that it keeps for itself.
    unsafe {
        let mut set = mem::zeroed();
        signals.into_iter().for_each(|signal| _ = libc::sigaddset(&mut set, signal));
        set
    }
}
