//! Jobs that go on after the call that asked for them has returned.
//!
//! A job may wait long, as for a stream. So it never holds a worker, and never stands behind another job: each gets a
//! thread, which then does what the caller of a plain transfer does.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::Duration;

use rustix::thread::CpuSet;

use super::caller::{Priority, allowed_cpus};
use super::keep_workers;
use crate::os::{Mutex, PerProcess, Thread, Wakeup, polling};

/// How long a thread waits for its next job. It must end, or it would keep the process alive after `pthread_exit`.
const LONGEST_IDLE: Duration = Duration::from_millis(20);

static IDLE: PerProcess<Mutex<Vec<Arc<Runner>>>> = PerProcess::new();

struct Runner {
    /// What its thread has inherited, and so whose jobs it may take.
    caller: (Priority, CpuSet),
    job: Mutex<Option<Box<dyn FnOnce() + Send>>>,
    wakeup: Arc<Wakeup>,
}

/// Runs `job` on another thread, or on this one if none can be started.
pub(crate) fn in_background(job: impl FnOnce() + Send + 'static) {
    let (caller, mut idle) = ((keep_workers(), allowed_cpus()), IDLE.get().lock());
    if let Some(index) = idle.iter().rposition(|runner| runner.caller == caller) {
        let runner = idle.remove(index);
        *runner.job.lock() = Some(Box::new(job));
        return runner.wakeup.wake();
    }
    drop(idle);
    let runner = Arc::new(Runner { caller, job: Mutex::new(Some(Box::new(job))), wakeup: Arc::default() });
    let on_thread = Arc::clone(&runner);
    if let Err(error) = Thread::spawn(c"gpushim-request", move || on_thread.serve()) {
        log::debug!("the caller has to wait for a request, since no thread can be started: {error}");
        runner.run_job();
    }
}

impl Runner {
    fn run_job(&self) -> bool {
        let job = self.job.lock().take();
        job.map(|job| panic::catch_unwind(AssertUnwindSafe(job))).is_some()
    }

    fn serve(self: Arc<Self>) {
        while self.run_job() {
            IDLE.get().lock().push(Arc::clone(&self));
            polling::until(Some(&self.wakeup), |waited| self.job.lock().is_some() || waited > LONGEST_IDLE);
            IDLE.get().lock().retain(|runner| !Arc::ptr_eq(runner, &self));
        }
    }
}
