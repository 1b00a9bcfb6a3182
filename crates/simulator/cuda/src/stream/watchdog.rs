//! Runs work that nobody asks for. A program may wait for it without the driver, as on a flag that a callback sets.

use std::ffi::c_void;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;
use std::{mem, ptr, thread};

use super::table::unfinished;
use crate::process::machine;

const TICK: Duration = Duration::from_millis(10);
/// Long enough that a program which forgets to wait still sees its work undone.
const TICKS_OF_PATIENCE: usize = 200;

static IS_WATCHING: AtomicBool = AtomicBool::new(false);
/// A program that has waited in that way will do so again, so it gets its work after one tick.
static WAS_NEEDED: AtomicBool = AtomicBool::new(false);

/// Follows the queueing of work.
pub(super) fn wake() {
    if machine().is_ok_and(|machine| machine.watchdog) && !IS_WATCHING.swap(true, SeqCst) && !spawn() {
        IS_WATCHING.store(false, SeqCst);
    }
}

/// The thread takes none of the program's signals. `std::thread` would wait for the loader's lock, which a constructor may hold.
fn spawn() -> bool {
    extern "C" fn start(_: *mut c_void) -> *mut c_void {
        watch();
        ptr::null_mut()
    }
    // SAFETY: zeros are a valid set and a valid place for a thread's id, and each call gets pointers to live ones.
    unsafe {
        let (mut all, mut before, mut id) = (mem::zeroed(), mem::zeroed(), mem::zeroed());
        libc::sigfillset(&mut all);
        libc::sigdelset(&mut all, libc::SIGSEGV);
        libc::pthread_sigmask(libc::SIG_BLOCK, &all, &mut before);
        let has_started = libc::pthread_create(&mut id, ptr::null(), start, ptr::null_mut()) == 0;
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, ptr::null_mut());
        has_started && libc::pthread_detach(id) == 0
    }
}

/// Returns once no work is queued, so as not to keep the process alive.
fn watch() {
    loop {
        let mut marks = unfinished();
        for _ in 0..if WAS_NEEDED.load(SeqCst) { 1 } else { TICKS_OF_PATIENCE } {
            thread::sleep(TICK);
            marks.retain(|mark| !mark.is_reached());
            if marks.is_empty() {
                break;
            }
        }
        for mark in marks {
            WAS_NEEDED.store(true, SeqCst);
            mark.approach_without_blocking();
        }
        // Work that is queued meanwhile is either seen here, or starts another thread.
        IS_WATCHING.store(false, SeqCst);
        if unfinished().is_empty() || IS_WATCHING.swap(true, SeqCst) {
            return;
        }
    }
}
