//! The worker threads: started at first need, asleep when idle, and deaf to signals.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, fence};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};
use std::thread::{self, Thread};

use super::cpus::Cpus;
use super::signals::BlockedSignals;
use super::waiting::spin_until;
use crate::settings::MOST_THREADS;
use crate::sync::PerProcess;

/// Work that comes in pieces. The thread that posts it must be able to finish it alone.
pub(super) trait Task: Send + Sync {
    fn has_work(&self) -> bool;

    /// Does one piece, if one is ready. It must not panic, nor need the dynamic linker's lock, which a
    /// caller inside a library's constructor holds while it waits for the piece.
    fn work(&self) -> bool;
}

/// Offers `task` to the first `helpers` workers, until the result is dropped.
pub(super) fn post(task: Arc<dyn Task>, helpers: usize) -> Option<Posting> {
    (helpers > 0).then(|| {
        let offer = Arc::new(Offer { task, helpers, cpus: Cpus::of_this_thread(), may_spawn: true.into() });
        CREW.get().edit_offers(|offers| offers.push(Arc::clone(&offer)));
        offer.recruit();
        Posting(offer)
    })
}

pub(super) fn started() -> usize {
    CREW.get().workers.iter().filter(|worker| worker.state.load(Relaxed) != UNBORN).count()
}

pub(super) struct Posting(Arc<Offer>);

impl Posting {
    /// Does one piece on this thread, if one is ready.
    pub(super) fn work(&self) -> bool {
        self.0.work()
    }
}

impl Drop for Posting {
    fn drop(&mut self) {
        CREW.get().edit_offers(|offers| offers.retain(|offer| !Arc::ptr_eq(offer, &self.0)));
    }
}

struct Offer {
    task: Arc<dyn Task>,
    helpers: usize,
    cpus: Cpus,
    may_spawn: AtomicBool,
}

impl Offer {
    fn work(&self) -> bool {
        self.task.has_work() && {
            self.recruit();
            self.task.work()
        }
    }

    /// Wakes or starts two of the helpers. Each of them does the same, so nobody pays for all.
    fn recruit(&self) {
        let workers = CREW.get().workers[..self.helpers].iter().enumerate();
        let roused = workers.filter(|(index, worker)| worker.wake() || self.spawn(*index, worker));
        roused.take(2).for_each(drop);
    }

    fn spawn(&self, index: usize, worker: &Worker) -> bool {
        if !self.may_spawn.load(Relaxed) || !worker.change_state(UNBORN, AWAKE) {
            return false;
        }
        let _blocked = BlockedSignals::new();
        let spawned = thread::Builder::new().name("gpushim-copy".into()).spawn(move || serve(index));
        let give_up = |error: &_| {
            log::debug!("cannot start a transfer worker, so going on with fewer: {error}");
            self.may_spawn.store(false, Relaxed);
            worker.state.store(UNBORN, Release);
        };
        spawned.inspect_err(give_up).is_ok()
    }
}

/// A forked child has none of its parent's threads, but can still read files into host memory.
static CREW: PerProcess<Crew> = PerProcess::new();

struct Crew {
    offers: RwLock<Vec<Arc<Offer>>>,
    /// Counts the changes to `offers`, so that workers can watch it without a lock.
    edition: AtomicUsize,
    workers: Box<[Worker]>,
}

impl Default for Crew {
    fn default() -> Self {
        let workers = (1..MOST_THREADS).map(|_| Worker::default()).collect();
        Self { offers: RwLock::default(), edition: 0.into(), workers }
    }
}

impl Crew {
    fn edit_offers(&self, edit: impl FnOnce(&mut Vec<Arc<Offer>>)) {
        edit(&mut self.offers.write().unwrap_or_else(PoisonError::into_inner));
        self.edition.fetch_add(1, Release);
    }
}

const UNBORN: u8 = 0;
const AWAKE: u8 = 1;
const ASLEEP: u8 = 2;

#[derive(Default)]
struct Worker {
    state: AtomicU8,
    thread: OnceLock<Thread>,
}

impl Worker {
    fn change_state(&self, from: u8, to: u8) -> bool {
        self.state.load(Relaxed) == from && self.state.compare_exchange(from, to, AcqRel, Relaxed).is_ok()
    }

    fn wake(&self) -> bool {
        self.change_state(ASLEEP, AWAKE) && self.thread.get().map(Thread::unpark).is_some()
    }

    /// Sleeps until woken, unless work has come while it still counted as awake.
    fn sleep(&self, is_needed: impl FnOnce() -> bool) {
        self.thread.get_or_init(thread::current);
        self.state.store(ASLEEP, Release);
        fence(SeqCst);
        if is_needed() {
            self.state.store(AWAKE, Release);
        }
        while self.state.load(Acquire) == ASLEEP {
            thread::park();
        }
    }
}

/// One worker's copy of the offers that are meant for it.
struct Offers {
    worker: usize,
    edition: usize,
    list: Vec<Arc<Offer>>,
}

impl Offers {
    /// The oldest one with a piece ready.
    fn next(&mut self, crew: &Crew) -> Option<&Offer> {
        let latest = crew.edition.load(Acquire);
        if latest != self.edition {
            self.edition = latest;
            let all = crew.offers.read().unwrap_or_else(PoisonError::into_inner);
            self.list.clear();
            self.list.extend(all.iter().filter(|offer| self.worker < offer.helpers).cloned());
        }
        self.list.iter().map(Arc::as_ref).find(|offer| offer.task.has_work())
    }
}

fn serve(worker: usize) {
    let (crew, mut cpus) = (CREW.get(), Cpus::of_this_thread());
    let mut offers = Offers { worker, edition: 0, list: Vec::new() };
    loop {
        if let Some(offer) = offers.next(crew) {
            cpus.move_to(&offer.cpus);
            while offer.work() {}
        }
        // Lingering bridges the gaps between pieces, and between one small transfer and the next.
        let mut is_needed = || offers.next(crew).is_some();
        if !spin_until(&mut is_needed) {
            crew.workers[worker].sleep(is_needed);
        }
    }
}
