//! The worker threads: started at first need, asleep when idle, and deaf to signals.

use std::any::Any;
use std::collections::VecDeque;
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
// Not parking_lot: its global table of sleepers would point into dead threads in a forked child.
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::{io, ptr, thread};

use super::cpus::Cpus;
use crate::fork::PerProcess;

/// On which kind of thread a task is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Caller,
    Helper,
}

type Task<'a> = &'a (dyn Fn(Role) + Sync);

/// A task that workers may join.
struct Offer {
    task: Task<'static>,
    cpus: Cpus,
    /// Workers are started until there are this many.
    most_helpers: usize,
    helpers: Mutex<Helpers>,
    helper_left: Condvar,
}

#[derive(Default)]
struct Helpers {
    inside: usize,
    panic: Option<Box<dyn Any + Send>>,
}

#[derive(Default)]
struct Crew {
    roster: Mutex<Roster>,
    offered: Condvar,
    started: AtomicUsize,
}

#[derive(Default)]
struct Roster {
    /// Each with the number of helpers that it still wants.
    offers: VecDeque<(Arc<Offer>, usize)>,
    /// Workers that are asleep and have not been woken.
    sleeping: usize,
}

/// A forked child has none of its parent's threads, but can still read files into host memory.
static CREW: PerProcess<Crew> = PerProcess::new();

pub(super) fn started() -> usize {
    CREW.get().started.load(Ordering::Relaxed)
}

/// Runs `task` here, and on up to `helpers` workers that become free before this thread is done.
///
/// So the task must be able to finish on the calling thread alone.
pub(super) fn share(helpers: usize, task: Task) {
    if helpers == 0 {
        return task(Role::Caller);
    }
    // SAFETY: only the lifetime changes. Workers call the task only while counted as inside, they
    // enter only while the offer is listed, and below it is unlisted and emptied before returning.
    let task = unsafe { std::mem::transmute::<Task<'_>, Task<'static>>(task) };
    let offer = Arc::new(Offer {
        task,
        cpus: Cpus::of_this_thread(),
        most_helpers: helpers,
        helpers: Mutex::default(),
        helper_left: Condvar::new(),
    });
    let own_share = panic::catch_unwind(AssertUnwindSafe(|| {
        lock(&CREW.get().roster).offers.push_back((Arc::clone(&offer), helpers));
        recruit(&offer, helpers);
        task(Role::Caller);
    }));
    lock(&CREW.get().roster).offers.retain(|(listed, _)| !Arc::ptr_eq(listed, &offer));
    let emptied = offer.helper_left.wait_while(lock(&offer.helpers), |helpers| helpers.inside > 0);
    let helper_panic = emptied.unwrap_or_else(PoisonError::into_inner).panic.take();
    if let Some(payload) = own_share.err().or(helper_panic) {
        panic::resume_unwind(payload);
    }
}

/// Wakes or starts two of the `wanted` workers. Each does the same, so nobody pays for them all.
fn recruit(offer: &Offer, wanted: usize) {
    for _ in 0..wanted.min(2) {
        let mut roster = lock(&CREW.get().roster);
        if roster.sleeping > 0 {
            roster.sleeping -= 1;
            drop(roster);
            CREW.get().offered.notify_one();
        } else if started() < offer.most_helpers {
            CREW.get().started.fetch_add(1, Ordering::Relaxed);
            drop(roster);
            if let Err(error) = spawn() {
                CREW.get().started.fetch_sub(1, Ordering::Relaxed);
                log::debug!("cannot start a transfer worker, so going on with fewer: {error}");
                return;
            }
        }
    }
}

fn spawn() -> io::Result<()> {
    let _blocked = BlockedSignals::new();
    thread::Builder::new().name("gpushim-copy".into()).spawn(serve).map(drop)
}

fn serve() {
    loop {
        let (offer, still_wanted) = wait_for_offer();
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            offer.cpus.adopt();
            recruit(&offer, still_wanted);
            (offer.task)(Role::Helper);
        }));
        let mut helpers = lock(&offer.helpers);
        helpers.inside -= 1;
        helpers.panic = helpers.panic.take().or(outcome.err());
        offer.helper_left.notify_one();
    }
}

/// Enters the oldest offer, and returns it with the number of helpers that it still wants.
fn wait_for_offer() -> (Arc<Offer>, usize) {
    let mut roster = lock(&CREW.get().roster);
    loop {
        if let Some((offer, wanted)) = roster.offers.pop_front() {
            lock(&offer.helpers).inside += 1;
            if wanted > 1 {
                roster.offers.push_front((Arc::clone(&offer), wanted - 1));
            }
            return (offer, wanted - 1);
        }
        // A spurious wake-up makes this count too high, which costs one wasted notification.
        roster.sleeping += 1;
        roster = CREW.get().offered.wait(roster).unwrap_or_else(PoisonError::into_inner);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Blocks signals on this thread for a while, so that a new thread inherits the mask from birth.
struct BlockedSignals {
    earlier: libc::sigset_t,
}

impl BlockedSignals {
    fn new() -> Self {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_helper_is_still_inside_on_return() {
        for _ in 0..500 {
            let (entered, left) = (AtomicUsize::new(0), AtomicUsize::new(0));
            share(3, &|_| {
                entered.fetch_add(1, Ordering::SeqCst);
                thread::yield_now();
                left.fetch_add(1, Ordering::SeqCst);
            });
            let entered = entered.into_inner();
            assert!((1..=4).contains(&entered));
            assert_eq!(entered, left.into_inner());
        }
    }

    #[test]
    fn a_helpers_panic_reaches_the_caller() {
        let met = std::sync::Barrier::new(2);
        let task = |role| {
            met.wait();
            assert_eq!(role, Role::Caller);
        };
        assert!(panic::catch_unwind(AssertUnwindSafe(|| share(1, &task))).is_err());
    }
}
