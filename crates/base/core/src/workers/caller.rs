//! The CPUs and the priority that work gets: those of the thread that asks for it.

use std::cell::Cell;

use once_cell::race::OnceBox;
use rustix::process::getpriority_process;
use rustix::thread::{CpuSet, sched_getaffinity};

use crate::os::{MemoryPolicy, Node};
use crate::settings::{self, Limit};

/// It takes about this many server cores to fill PCIe 5 x16.
const MOST_THREADS_BY_DEFAULT: usize = 16;

/// Empty on a machine with too many CPUs for the type.
pub(super) fn allowed_cpus() -> CpuSet {
    sched_getaffinity(None).unwrap_or_default()
}

/// How the kernel ranks a thread for the CPU and for disks, and where it puts its pages.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Priority([i64; 4], MemoryPolicy);

impl Priority {
    pub(super) fn of_this_thread() -> Self {
        const IOPRIO_WHO_PROCESS: libc::c_long = 1;
        let (mut real_time, nice) = (libc::sched_param { sched_priority: 0 }, getpriority_process(None));
        // SAFETY: these calls only report. On Linux, 0 names this thread.
        let (policy, storage) = unsafe {
            libc::sched_getparam(0, &mut real_time);
            (libc::sched_getscheduler(0), libc::syscall(libc::SYS_ioprio_get, IOPRIO_WHO_PROCESS, 0))
        };
        let ranks = [policy.into(), real_time.sched_priority.into(), nice.unwrap_or(0).into(), storage];
        Self(ranks, MemoryPolicy::of_this_thread())
    }
}

/// The number of threads that the user has asked for.
pub(super) fn chosen_threads() -> Option<usize> {
    static SETTING: OnceBox<Limit> = OnceBox::new();
    match *SETTING.get_or_init(|| settings::THREADS.get_or(Limit::Automatic).into()) {
        Limit::AtMost(threads) => Some(threads),
        Limit::Automatic => None,
    }
}

/// The threads, and their node, whose first touch puts a page where this thread's own would.
pub(crate) fn threads_beside_caller() -> (usize, Option<&'static Node>) {
    let node = Node::of_this_thread();
    let near = node.map_or(usize::MAX, |node| node.among(allowed_cpus()).count() as usize);
    (thread_limit().min(near).max(1), node)
}

/// How many threads may carry a transfer for this thread, itself included.
pub(crate) fn thread_limit() -> usize {
    thread_local! {
        /// The size of the affinity mask, and the limit that was worked out for it. The quota is slow to read.
        static KNOWN: Cell<Option<(u32, usize)>> = const { Cell::new(None) };
    }
    if let Some(threads) = chosen_threads() {
        return threads;
    }
    let count = allowed_cpus().count();
    // This heeds both the affinity mask and the cgroup's CPU quota.
    let measure = || std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS_BY_DEFAULT);
    let limit =
        KNOWN.get().filter(|(known_for, _)| *known_for == count).map_or_else(measure, |(_, limit)| limit);
    KNOWN.set(Some((count, limit)));
    limit
}
