//! The CPUs and the priority that a transfer gets: those of the thread that asked for it.

use std::cell::Cell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::{mem, thread};

use once_cell::race::OnceBox;

use crate::settings::{self, Limit};

/// It takes about this many server cores to fill PCIe 5 x16.
const MOST_THREADS_BY_DEFAULT: usize = 16;

/// A thread's affinity mask; empty on a machine with too many CPUs for the type.
#[derive(Clone, Copy)]
pub(super) struct Cpus(libc::cpu_set_t);

impl Cpus {
    pub(super) fn of_this_thread() -> Self {
        // SAFETY: an all-zero set is valid, and the kernel is told its size.
        unsafe {
            let mut set = mem::zeroed();
            libc::sched_getaffinity(0, size_of_val(&set), &mut set);
            Self(set)
        }
    }

    /// Moves this thread onto these CPUs.
    pub(super) fn adopt(&self) {
        // SAFETY: both calls only read the sets, and the kernel is told the size.
        unsafe {
            if !libc::CPU_EQUAL(&self.0, &Self::of_this_thread().0) {
                libc::sched_setaffinity(0, size_of_val(&self.0), &self.0);
            }
        }
    }

    pub(super) fn digest(&self) -> u64 {
        // SAFETY: a set is an array of such words.
        let words = unsafe { mem::transmute::<libc::cpu_set_t, [u64; 16]>(self.0) };
        BuildHasherDefault::<DefaultHasher>::new().hash_one(words)
    }
}

/// How the kernel ranks a thread for the CPU and for disks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Priority {
    policy: i32,
    real_time: i32,
    nice: i32,
    storage: libc::c_long,
}

impl Priority {
    pub(super) fn of_this_thread() -> Self {
        const IOPRIO_WHO_PROCESS: libc::c_long = 1;
        // SAFETY: all-zero parameters are valid, and these calls only report. On Linux, 0 names this thread.
        unsafe {
            let mut parameters: libc::sched_param = mem::zeroed();
            libc::sched_getparam(0, &mut parameters);
            Self {
                policy: libc::sched_getscheduler(0),
                real_time: parameters.sched_priority,
                nice: libc::getpriority(libc::PRIO_PROCESS, 0),
                storage: libc::syscall(libc::SYS_ioprio_get, IOPRIO_WHO_PROCESS, 0),
            }
        }
    }
}

/// How many threads may carry a transfer for this thread, itself included.
pub(crate) fn thread_limit() -> usize {
    static SETTING: OnceBox<Limit> = OnceBox::new();
    thread_local! {
        /// The limit, and the size of the mask that it was worked out for. The quota is slow to read.
        static KNOWN: Cell<Option<(i32, usize)>> = const { Cell::new(None) };
    }
    if let Limit::AtMost(threads) = *SETTING.get_or_init(|| settings::THREADS.get_or_default().into()) {
        return threads;
    }
    // SAFETY: it only reads the set.
    let count = unsafe { libc::CPU_COUNT(&Cpus::of_this_thread().0) };
    // This heeds both the affinity mask and the cgroup's CPU quota.
    let measure = || thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS_BY_DEFAULT);
    let limit =
        KNOWN.get().filter(|(known_for, _)| *known_for == count).map_or_else(measure, |(_, limit)| limit);
    KNOWN.set(Some((count, limit)));
    limit
}
