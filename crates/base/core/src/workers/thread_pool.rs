//! A pool of worker threads, which start at first need and sleep when idle.
//!
//! A worker neither allocates nor frees, nor touches a thread-local value, unless its task does. The C library would give
//! each thread that does an arena, which takes 64 MiB of the address space.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::{Arc, PoisonError};

use crossbeam_utils::CachePadded;
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
use smallvec::SmallVec;

use crate::os::primitives::{
    AtomicBool, AtomicU8, AtomicUsize, Condvar, Mutex, RwLock, Thread, fence, spin_until,
};

/// Work that comes in pieces.
pub(crate) trait Task: Send + Sync {
    fn has_work(&self) -> bool;

    /// Does one piece, if one is ready. It must not panic.
    fn work(&self) -> bool;
}

pub(crate) struct ThreadPool {
    /// All workers lock it at the same moment, so nothing that they poll shares its cache line.
    queue: CachePadded<RwLock<Vec<Arc<QueuedTask>>>>,
    /// Counts the changes to `queue`, so that workers can watch it without a lock.
    queue_version: AtomicUsize,
    /// Tasks that have left the queue, kept until no worker has them, so that no worker frees one.
    retired: Mutex<Vec<Arc<QueuedTask>>>,
    workers: Box<[Worker]>,
    threads: Mutex<Vec<Thread>>,
    is_stopping: AtomicBool,
}

struct QueuedTask {
    task: Arc<dyn Task>,
    /// The task is meant for the workers with numbers below this.
    helpers: usize,
    cpus: CpuSet,
}

/// A task that stays in a pool's queue until this is dropped.
pub(crate) struct Submission {
    pool: Arc<ThreadPool>,
    queued: Arc<QueuedTask>,
}

impl ThreadPool {
    pub(crate) fn new(most_workers: usize) -> Self {
        Self {
            queue: CachePadded::default(),
            queue_version: AtomicUsize::new(0),
            retired: Mutex::default(),
            workers: (0..most_workers).map(|_| Worker::default()).collect(),
            threads: Mutex::default(),
            is_stopping: AtomicBool::new(false),
        }
    }

    /// Queues `task` for up to `helpers` workers, which move to `cpus` for it.
    pub(crate) fn submit(self: Arc<Self>, task: Arc<dyn Task>, helpers: usize, cpus: CpuSet) -> Submission {
        let queued = Arc::new(QueuedTask { task, helpers, cpus });
        self.edit_queue(|queue| queue.push(Arc::clone(&queued)));
        // A worker that is falling asleep either sees the task, or is seen to sleep.
        fence(SeqCst);
        self.wake_two(&queued);
        if let Err(error) = (0..helpers.min(self.workers.len())).try_for_each(|number| self.start(number)) {
            log::debug!("cannot start a transfer worker, so going on with fewer: {error}");
        }
        Submission { pool: self, queued }
    }

    /// How many workers exist, busy or asleep.
    pub(crate) fn started(&self) -> usize {
        self.workers.iter().filter(|worker| worker.state.load(Relaxed) != NOT_STARTED).count()
    }

    /// Ends the workers, once they have done the work that is ready.
    pub(crate) fn stop(&self) {
        self.is_stopping.store(true, Release);
        fence(SeqCst);
        self.workers.iter().for_each(|worker| _ = worker.wake());
        Thread::join_all(self.threads.lock().drain(..));
    }

    fn edit_queue(&self, edit: impl FnOnce(&mut Vec<Arc<QueuedTask>>)) {
        edit(&mut self.queue.write().unwrap_or_else(PoisonError::into_inner));
        self.queue_version.fetch_add(1, Release);
    }

    fn work_on(&self, queued: &QueuedTask) -> bool {
        queued.task.has_work() && {
            self.wake_two(queued);
            queued.task.work()
        }
    }

    /// Wakes two of the task's helpers. Each of them does the same, so nobody pays for all.
    fn wake_two(&self, queued: &QueuedTask) {
        self.workers.iter().take(queued.helpers).filter(|worker| worker.wake()).take(2).for_each(drop);
    }

    /// Does nothing if that worker exists.
    fn start(self: &Arc<Self>, number: usize) -> std::io::Result<()> {
        let worker = &self.workers[number];
        if worker.change_state(NOT_STARTED, AWAKE) {
            let pool = Arc::clone(self);
            let thread = Thread::spawn(c"gpushim-copy", move || pool.serve(number));
            self.threads.lock().push(thread.inspect_err(|_| worker.state.store(NOT_STARTED, Release))?);
        }
        Ok(())
    }

    fn serve(self: Arc<Self>, number: usize) {
        let mut queue = QueueCopy { worker: number, version: 0, tasks: SmallVec::new() };
        let mut cpus = CpuSet::new();
        loop {
            // Read first: whatever was submitted before the stop is then in view.
            let is_stopping = self.is_stopping.load(Acquire);
            match queue.next(&self) {
                Some((queued, version)) => {
                    if std::mem::replace(&mut cpus, queued.cpus) != queued.cpus
                        && sched_getaffinity(None) != Ok(cpus)
                    {
                        let _ = sched_setaffinity(None, &cpus);
                    }
                    while self.work_on(queued) && self.queue_version.load(Relaxed) == version {}
                }
                None if is_stopping => return,
                None => {}
            }
            // Polling bridges the gaps between pieces, and between one small transfer and the next.
            let mut is_needed = || self.is_stopping.load(Relaxed) || queue.next(&self).is_some();
            if !super::crowding::watch(number, || spin_until(&mut is_needed)) {
                self.workers[number].sleep_unless(is_needed);
            }
        }
    }
}

impl Submission {
    /// Does one piece on this thread, if one is ready.
    pub(crate) fn work(&self) -> bool {
        self.pool.work_on(&self.queued)
    }
}

impl Drop for Submission {
    fn drop(&mut self) {
        self.pool.edit_queue(|queue| queue.retain(|queued| !Arc::ptr_eq(queued, &self.queued)));
        let mut retired = self.pool.retired.lock();
        retired.retain(|task| Arc::strong_count(task) > 1);
        retired.push(Arc::clone(&self.queued));
    }
}

const NOT_STARTED: u8 = 0;
const AWAKE: u8 = 1;
const ASLEEP: u8 = 2;

#[derive(Default)]
struct Worker {
    state: AtomicU8,
    sleep_lock: Mutex<()>,
    woken: Condvar,
}

impl Worker {
    fn change_state(&self, from: u8, to: u8) -> bool {
        self.state.load(Relaxed) == from && self.state.compare_exchange(from, to, AcqRel, Relaxed).is_ok()
    }

    fn wake(&self) -> bool {
        self.change_state(ASLEEP, AWAKE) && {
            drop(self.sleep_lock.lock());
            self.woken.notify_one();
            true
        }
    }

    /// Sleeps until woken, unless work has come while it still counted as awake.
    fn sleep_unless(&self, is_needed: impl FnOnce() -> bool) {
        self.state.swap(ASLEEP, AcqRel);
        fence(SeqCst);
        if is_needed() {
            self.state.swap(AWAKE, AcqRel);
        }
        let mut lock = self.sleep_lock.lock();
        while self.state.load(Acquire) == ASLEEP {
            lock = self.woken.wait(lock).unwrap_or_else(PoisonError::into_inner);
        }
    }
}

/// One worker's copy of the queued tasks that are meant for it.
struct QueueCopy {
    worker: usize,
    version: usize,
    tasks: SmallVec<[Arc<QueuedTask>; 64]>,
}

impl QueueCopy {
    /// One with a piece ready, and the queue's version. Workers look at different ones first, so that each
    /// task gets its share of them.
    fn next(&mut self, pool: &ThreadPool) -> Option<(&QueuedTask, usize)> {
        let latest = pool.queue_version.load(Acquire);
        if latest != self.version {
            self.version = latest;
            self.tasks.clear();
            let all = pool.queue.read().unwrap_or_else(PoisonError::into_inner);
            self.tasks.extend(all.iter().filter(|queued| self.worker < queued.helpers).cloned());
        }
        let (before, from_own) = self.tasks.split_at(self.worker.checked_rem(self.tasks.len())?);
        from_own.iter().chain(before).find(|queued| queued.task.has_work()).map(|queued| (&**queued, latest))
    }
}
