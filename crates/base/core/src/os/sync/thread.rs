//! The library's own threads.
//!
//! They are not `std::thread`'s, which take the dynamic linker's lock as they start and cannot be
//! joined with a time limit. A program that ends a thread inside a constructor holds that lock.

use std::any::Any;
use std::ffi::{CStr, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{io, ptr};

use super::signals::BlockedSignals;
use super::{Mutex, NoFork};

/// A thread that gets none of the program's signals. Dropping it detaches it.
pub(crate) struct Thread {
    id: libc::pthread_t,
    /// A thread that is joined does not have to free what it was started with.
    _start: Arc<dyn Any + Send + Sync>,
}

const JOINED: libc::pthread_t = 0;

type Start<F> = (&'static CStr, Mutex<Option<F>>);

impl Thread {
    pub(crate) fn spawn<F: FnOnce() + Send + 'static>(name: &'static CStr, body: F) -> io::Result<Self> {
        extern "C" fn run<F: FnOnce()>(argument: *mut c_void) -> *mut c_void {
            // SAFETY: `spawn` gave this share to this thread, and the name is a C string.
            let start = unsafe {
                let start = Arc::from_raw(argument.cast::<Start<F>>());
                libc::pthread_setname_np(libc::pthread_self(), start.0.as_ptr());
                start
            };
            let body = start.1.lock().take();
            body.map(|body| panic::catch_unwind(AssertUnwindSafe(body)));
            ptr::null_mut()
        }
        // A new thread's storage is laid out from the dynamic linker's records.
        NoFork::check().map_err(io::Error::other)?;
        let (mut id, start) = (0, Arc::<Start<F>>::new((name, Mutex::new(Some(body)))));
        let (argument, _inherited) = (Arc::into_raw(Arc::clone(&start)), BlockedSignals::all_but_faults());
        // SAFETY: `run` takes the argument for what it is.
        match unsafe { libc::pthread_create(&mut id, ptr::null(), run::<F>, argument.cast_mut().cast()) } {
            0 => Ok(Self { id, _start: start }),
            code => {
                // SAFETY: no thread was started, so the share is still ours.
                drop(unsafe { Arc::from_raw(argument) });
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
        for mut thread in threads {
            // SAFETY: the thread has been neither joined nor detached.
            if unsafe { libc::pthread_timedjoin_np(thread.id, ptr::null_mut(), &deadline) } == 0 {
                thread.id = JOINED;
            }
        }
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        if self.id != JOINED {
            // SAFETY: the thread has been neither joined nor detached.
            unsafe { libc::pthread_detach(self.id) };
        }
    }
}

/// The kernel's number for this thread. glibc has `gettid` only from 2.30.
pub(crate) fn thread_id() -> libc::pid_t {
    // SAFETY: it takes no arguments and cannot fail.
    unsafe { libc::syscall(libc::SYS_gettid) as libc::pid_t }
}

/// A number that no other living thread has. It takes no system call.
#[inline(always)]
pub(crate) fn thread_pointer() -> usize {
    let thread: usize;
    // SAFETY: each of these only reads the thread pointer.
    unsafe {
        cfg_select! {
            target_arch = "x86_64" => std::arch::asm!("mov {}, fs:0", out(reg) thread, options(nostack, readonly, preserves_flags)),
            _ => thread = libc::pthread_self() as usize,
        }
    };
    thread
}
