//! Which pool of workers serves a thread, and how long that pool lives.
//!
//! A thread inherits its creator's priority, and only root can raise one. So callers of each priority
//! have a pool of their own. A pool ends with the last thread that has used it, since sleeping workers
//! would otherwise keep the process alive after `main` has called `pthread_exit`.

use std::cell::Cell;
use std::sync::Arc;

use super::cpus::{Cpus, Priority};
use super::thread_pool::{Pool, Submission, Task};
use crate::settings::MOST_THREADS;
use crate::sync::{Mutex, PerProcess, PerThread};

/// A forked child has none of its parent's threads, but can still read files into host memory.
static POOLS: PerProcess<Mutex<Vec<SharedPool>>> = PerProcess::new();
static USER: PerThread<User> = PerThread::new();

thread_local! {
    /// Set on a worker before it does a task that may start transfers of its own.
    pub(super) static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

struct SharedPool {
    priority: Priority,
    pool: Arc<Pool>,
    users: usize,
}

/// A host thread's share in the pool of its priority.
struct User(Priority);

impl User {
    fn new(priority: Priority) -> Self {
        let mut pools = POOLS.get().lock();
        match pools.iter_mut().find(|shared| shared.priority == priority) {
            Some(shared) => shared.users += 1,
            None => pools.push(SharedPool { priority, pool: Pool::new(MOST_THREADS - 1).into(), users: 1 }),
        }
        Self(priority)
    }
}

impl Drop for User {
    fn drop(&mut self) {
        let leave = |shared: &mut SharedPool| {
            shared.users -= usize::from(shared.priority == self.0);
            shared.users == 0
        };
        let unused = POOLS.get().lock().extract_if(.., leave).next();
        unused.inspect(|shared| shared.pool.stop());
    }
}

/// Queues `task` for up to `helpers` workers, which run it on this thread's CPUs and at its priority.
pub(super) fn submit(task: Arc<dyn Task>, helpers: usize) -> Option<Submission> {
    let pool = (helpers > 0).then(pool_of_this_thread)??;
    let cpus = Cpus::of_this_thread();
    Some(pool.submit(Arc::new(OnCpus { task, cpus, digest: cpus.digest() }), helpers))
}

/// Keeps the workers for as long as this thread lives, for transfers that shorter-lived threads do for it.
pub(in crate::gpu) fn keep_workers() {
    pool_of_this_thread();
}

fn pool_of_this_thread() -> Option<Arc<Pool>> {
    let priority = Priority::of_this_thread();
    let renew =
        |user: Option<User>| user.filter(|user| user.0 == priority).unwrap_or_else(|| User::new(priority));
    // A worker that had a share would keep its own pool alive.
    if !IS_WORKER.get() && !USER.update(renew) {
        return None;
    }
    POOLS
        .get()
        .lock()
        .iter()
        .find(|shared| shared.priority == priority)
        .map(|shared| Arc::clone(&shared.pool))
}

pub(super) fn started() -> usize {
    POOLS.get().lock().iter().map(|shared| shared.pool.started()).sum()
}

struct OnCpus {
    task: Arc<dyn Task>,
    cpus: Cpus,
    digest: u64,
}

impl Task for OnCpus {
    fn has_work(&self) -> bool {
        self.task.has_work()
    }

    fn work(&self) -> bool {
        self.task.work()
    }

    /// The note is the digest of the CPUs that the worker runs on.
    fn prepare_worker(&self, note: &mut u64) {
        if std::mem::replace(note, self.digest) != self.digest {
            self.cpus.adopt();
        }
        self.task.prepare_worker(note);
    }
}
