//! Keeping forks out of the moments that a child could not recover from, such as a `dlopen`.
//!
//! A fork waits for those moments to end, and none begins during a fork. Either wait could be a deadlock
//! with a lock of the program's, so both have a limit. A child that was forked all the same knows it, and
//! stays away from the dynamic linker.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use super::fork::{Handlers, register_at_load};
use crate::{Result, bail};

const LONGEST_WAIT: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_micros(50);
const GUARD: u64 = 1;
const FORK: u64 = 1 << 32;

/// The live guards and the forks under way, counted in one word so that no two can miss each other.
static ALL: AtomicU64 = AtomicU64::new(0);
static WAS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// This thread's share of `ALL`. A constructor, a callback or a signal handler may fork under a guard.
    static OWN: Cell<u64> = const { Cell::new(0) };
}

static HANDLERS: Handlers = Handlers::new(before_fork, in_parent, in_child);
register_at_load!(HANDLERS);

/// While it lives, other threads' forks wait. Hold it briefly.
pub(crate) struct NoFork(PhantomData<*const ()>);

impl NoFork {
    /// Fails in a child that was forked under another thread's guard.
    pub(crate) fn check() -> Result<()> {
        if WAS_INTERRUPTED.load(Relaxed) {
            bail!(
                Forked,
                "this process was forked while another thread was loading a library, so it can load \
                 nothing safely; fork before the first GPU call, or exec in the child"
            );
        }
        Ok(())
    }

    pub(crate) fn begin() -> Result<Self> {
        Self::check()?;
        HANDLERS.register();
        let enter = || ALL.fetch_update(AcqRel, Acquire, |all| (all < FORK).then_some(all + GUARD)).is_ok();
        if OWN.get() != 0 || !wait_until(enter) {
            ALL.fetch_add(GUARD, AcqRel);
        }
        OWN.set(OWN.get() + GUARD);
        Ok(Self(PhantomData))
    }
}

impl Drop for NoFork {
    fn drop(&mut self) {
        leave(GUARD);
    }
}

fn leave(share: u64) {
    OWN.set(OWN.get() - share);
    ALL.fetch_sub(share, AcqRel);
}

fn others_hold_guards() -> bool {
    ALL.load(Acquire) % FORK > OWN.get() % FORK
}

fn wait_until(is_ready: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    let mut paused = Duration::ZERO;
    while !is_ready() {
        // The clock may be frozen.
        paused += POLL;
        if start.elapsed().max(paused) > LONGEST_WAIT {
            return false;
        }
        // Not `sleep`, which is a cancellation point: `fork` is none.
        let pause = libc::timespec { tv_sec: 0, tv_nsec: POLL.as_nanos() as _ };
        // SAFETY: the kernel only reads the time.
        unsafe { libc::syscall(libc::SYS_nanosleep, &pause, 0_usize) };
    }
    true
}

extern "C" fn before_fork() {
    ALL.fetch_add(FORK, AcqRel);
    OWN.set(OWN.get() + FORK);
    wait_until(|| !others_hold_guards());
}

extern "C" fn in_parent() {
    leave(FORK);
}

extern "C" fn in_child() {
    WAS_INTERRUPTED.fetch_or(others_hold_guards(), Relaxed);
    ALL.store(OWN.get(), Relaxed);
    leave(FORK);
}
