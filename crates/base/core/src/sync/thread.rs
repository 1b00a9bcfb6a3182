//! The library's own threads.
//!
//! They are not `std::thread`'s, which take the dynamic linker's lock as they start and cannot be
//! joined with a time limit. A host that ends a thread inside a constructor holds that lock.

use std::ffi::{CStr, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, SystemTime};
use std::{io, ptr};

use super::NoFork;
use super::signals::BlockedSignals;

/// A thread that gets none of the host's signals. Dropping it detaches it.
pub(crate) struct Thread(libc::pthread_t);

impl Thread {
    pub(crate) fn spawn<F: FnOnce() + Send + 'static>(name: &'static CStr, body: F) -> io::Result<Self> {
        extern "C" fn start<F: FnOnce()>(argument: *mut c_void) -> *mut c_void {
            // SAFETY: `spawn` gave this box to this thread alone, and the name is a C string.
            let body = unsafe {
                let (name, body) = *Box::from_raw(argument.cast::<(&CStr, F)>());
                libc::pthread_setname_np(libc::pthread_self(), name.as_ptr());
                body
            };
            drop(panic::catch_unwind(AssertUnwindSafe(body)));
            ptr::null_mut()
        }
        // A new thread's storage is laid out from the dynamic linker's records.
        NoFork::check().map_err(io::Error::other)?;
        let (mut thread, argument) = (0, Box::into_raw(Box::new((name, body))));
        let _inherited = BlockedSignals::all_but_faults();
        // SAFETY: `start` takes the argument for what it is.
        match unsafe { libc::pthread_create(&mut thread, ptr::null(), start::<F>, argument.cast()) } {
            0 => Ok(Self(thread)),
            code => {
                // SAFETY: no thread was started, so the box is still ours.
                drop(unsafe { Box::from_raw(argument) });
                Err(io::Error::from_raw_os_error(code))
            }
        }
    }

    /// Waits for threads that have been told to end. One that is held up, as by a disk, ends on its own later.
    pub(crate) fn join_all(threads: impl Iterator<Item = Self>) {
        const LONGEST_WAIT: Duration = Duration::from_secs(1);
        let deadline = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default() + LONGEST_WAIT;
        let deadline =
            libc::timespec { tv_sec: deadline.as_secs() as _, tv_nsec: deadline.subsec_nanos() as _ };
        for thread in threads {
            // SAFETY: the thread has been neither joined nor detached.
            if unsafe { libc::pthread_timedjoin_np(thread.0, ptr::null_mut(), &deadline) } == 0 {
                std::mem::forget(thread);
            }
        }
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        // SAFETY: the thread has been neither joined nor detached.
        unsafe { libc::pthread_detach(self.0) };
    }
}

/// The kernel's number for this thread. glibc has `gettid` only from 2.30.
pub(crate) fn thread_id() -> libc::pid_t {
    // SAFETY: it takes no arguments and cannot fail.
    unsafe { libc::syscall(libc::SYS_gettid) as libc::pid_t }
}
