//! Which handle each thread is using.
//!
//! A reader announces its handle and then checks that it is live; a writer withdraws the handle and
//! then looks for announcements. That needs a full fence on both sides. `membarrier` lets the
//! writer pay for both, which keeps a locked instruction out of every small copy.
//!
//! A thread finds its record by its thread pointer, since a `thread_local!` in a shared library
//! costs a function call.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering, compiler_fence, fence};
use std::time::Duration;

use once_cell::race::OnceBool;

const NOTHING: u64 = 0;
const NOBODY: usize = 0;
const HOMES: usize = 1024;
const SPARES: usize = 256;

/// One announcement, on a cache line of its own.
#[repr(align(64))]
struct Record {
    using: AtomicU64,
    owner: AtomicUsize,
}

/// The first thread to reach a home keeps it. Others take a spare for each use, which is slower.
static RECORDS: [Record; HOMES + SPARES] =
    [const { Record { using: AtomicU64::new(NOTHING), owner: AtomicUsize::new(NOBODY) } }; HOMES + SPARES];

static HAS_MEMBARRIER: OnceBool = OnceBool::new();

/// Withdraws the announcement on drop.
pub(super) struct Reading(&'static Record);

impl Drop for Reading {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.using.store(NOTHING, Ordering::Release);
    }
}

/// A number that no other living thread has, and its home.
#[inline(always)]
fn identity() -> (usize, usize) {
    let thread: usize;
    // SAFETY: each of these only reads the thread pointer.
    unsafe {
        cfg_select! {
            target_arch = "x86_64" => std::arch::asm!("mov {}, fs:0", out(reg) thread, options(nostack, readonly, preserves_flags)),
            _ => thread = libc::pthread_self() as usize,
        }
    };
    (thread, ((thread as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - HOMES.ilog2())) as usize)
}

/// `None` unless this thread has a home, and is not using it already.
#[inline(always)]
pub(super) fn announce_quickly(handle: u64) -> Option<Reading> {
    let (thread, home) = identity();
    let record = &RECORDS[home];
    if record.owner.load(Ordering::Relaxed) != thread || record.using.load(Ordering::Relaxed) != NOTHING {
        return None;
    }
    record.using.store(handle, Ordering::Relaxed);
    compiler_fence(Ordering::SeqCst);
    Some(Reading(record))
}

/// With `wants_home`, this thread's later announcements are quick.
#[inline]
pub(super) fn announce(handle: u64, wants_home: bool) -> Reading {
    announce_quickly(handle).unwrap_or_else(|| {
        if wants_home {
            move_in();
        }
        announce_on_a_spare(handle)
    })
}

/// Gives this thread its home, if that is free. A process's first call takes some 10 ms in the kernel.
fn move_in() {
    let (thread, home) = identity();
    let register = || membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
    if RECORDS[home].owner.load(Ordering::Relaxed) == NOBODY && HAS_MEMBARRIER.get_or_init(register) {
        let _ = RECORDS[home].owner.compare_exchange(NOBODY, thread, Ordering::Relaxed, Ordering::Relaxed);
        // A writer that did not yet see the registration has withdrawn its handle by now.
        fence(Ordering::SeqCst);
    }
}

fn announce_on_a_spare(handle: u64) -> Reading {
    let (_, home) = identity();
    // A null handle would leave the spare looking free.
    let handle = if handle == NOTHING { u64::MAX } else { handle };
    loop {
        let mut spares = (0..SPARES).map(|step| &RECORDS[HOMES + (home + step) % SPARES]);
        let take = |record: &&Record| {
            record.using.compare_exchange(NOTHING, handle, Ordering::Acquire, Ordering::Relaxed).is_ok()
        };
        if let Some(record) = spares.find(take) {
            fence(Ordering::SeqCst);
            return Reading(record);
        }
        std::thread::yield_now();
    }
}

/// Returns once no thread is using `handle`, which has been withdrawn.
pub(super) fn wait_until_gone(handle: u64) {
    fence(Ordering::SeqCst);
    if HAS_MEMBARRIER.get() == Some(true) && !membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED) {
        // A sandbox has since forbidden the call. Store buffers drain in far less time than this.
        std::thread::sleep(Duration::from_millis(1));
    }
    for record in &RECORDS {
        while record.using.load(Ordering::Acquire) == handle {
            std::thread::sleep(Duration::from_micros(20));
        }
    }
}

fn membarrier(command: libc::c_int) -> bool {
    // SAFETY: these commands take no pointers.
    unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
}
