//! Which pool of workers serves a thread, and how long that pool lives.
//!
//! A thread inherits its creator's priority and memory policy, and only root can raise a priority. So callers of each
//! have a pool of their own. A pool ends with the last thread that has used it, since sleeping workers
//! would otherwise keep the process alive after `main` has called `pthread_exit`.

use std::sync::Arc;

use super::caller::{Priority, allowed_cpus};
use super::thread_pool::{Submission, Task, ThreadPool};
use crate::os::{Mutex, Node, PerProcess, PerThread};
use crate::settings::MOST_THREADS;

/// A forked child has none of its parent's threads, but can still read files into host memory.
static POOLS: PerProcess<Mutex<Vec<SharedPool>>> = PerProcess::new();
static USER: PerThread<User> = PerThread::new();

struct SharedPool {
    priority: Priority,
    pool: Arc<ThreadPool>,
    users: usize,
}

/// A program thread's share in the pool of its priority.
struct User(Priority);

impl User {
    fn new(priority: Priority) -> Self {
        let mut pools = POOLS.get().lock();
        match pools.iter_mut().find(|shared| shared.priority == priority) {
            Some(shared) => shared.users += 1,
            None => {
                pools.push(SharedPool { priority, pool: ThreadPool::new(MOST_THREADS - 1).into(), users: 1 })
            }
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

/// Queues `task` for up to `helpers` workers, at this thread's priority and on its CPUs: those of `node` if they suffice.
pub(super) fn submit(task: Arc<dyn Task>, helpers: usize, node: Option<&Node>) -> Option<Submission> {
    let pool = (helpers > 0).then(|| join_pool(Priority::of_this_thread()))??;
    let allowed = allowed_cpus();
    let near = node.map(|node| node.among(allowed)).filter(|near| near.count() as usize >= helpers);
    Some(pool.submit(task, helpers, near.unwrap_or(allowed)))
}

/// Keeps the workers for as long as this thread lives, for transfers that shorter-lived threads do for it.
pub(crate) fn keep_workers() -> Priority {
    let priority = Priority::of_this_thread();
    join_pool(priority);
    priority
}

fn join_pool(priority: Priority) -> Option<Arc<ThreadPool>> {
    let renew =
        |user: Option<User>| user.filter(|user| user.0 == priority).unwrap_or_else(|| User::new(priority));
    USER.update(renew).then_some(())?;
    let pools = POOLS.get().lock();
    pools.iter().find(|shared| shared.priority == priority).map(|shared| Arc::clone(&shared.pool))
}

/// How many workers exist, busy or asleep.
pub(crate) fn worker_count() -> usize {
    POOLS.get().lock().iter().map(|shared| shared.pool.started()).sum()
}
