//! The machine's NUMA nodes.

use std::path::Path;

use once_cell::race::OnceBox;
use rustix::thread::{CpuSet, sched_getcpu};

use super::read_kernel_file;

/// A NUMA node of a machine that has several. With only one, nothing needs placing.
#[derive(Debug)]
pub(crate) struct Node {
    number: usize,
    cpus: CpuSet,
}

impl Node {
    /// The node that the PCI device at `address` is attached to.
    pub(crate) fn of_device(address: &str) -> Option<&'static Self> {
        let nodes = Some(all()).filter(|nodes| !nodes.is_empty())?;
        let number =
            *read_list(format!("/sys/bus/pci/devices/{}/numa_node", address.to_lowercase())).first()?;
        nodes.iter().find(|node| node.number == number)
    }

    /// The node that this thread runs on, where the pages that it touches first go.
    pub(crate) fn of_this_thread() -> Option<&'static Self> {
        all().iter().find(|node| node.cpus.is_set(sched_getcpu().min(CpuSet::MAX_CPU - 1)))
    }

    /// Those of the `allowed` CPUs that are on this node.
    pub(crate) fn among(&self, allowed: CpuSet) -> CpuSet {
        set_of((0..CpuSet::MAX_CPU).filter(|&cpu| allowed.is_set(cpu) && self.cpus.is_set(cpu)))
    }

    /// Has untouched pages come from this node while it has room. A memory policy of the calling thread's goes first.
    pub(super) fn place(&self, start: usize, len: usize) {
        let MemoryPolicy { mut mode, mut nodes } = MemoryPolicy::of_this_thread();
        if mode == libc::MPOL_DEFAULT {
            (mode, nodes[self.number % MOST_NODES / 64]) = (libc::MPOL_PREFERRED, 1 << (self.number % 64));
        }
        // SAFETY: the kernel is told the mask's size, and a policy changes no byte. A container may refuse the call.
        unsafe { libc::syscall(libc::SYS_mbind, start, len, mode, nodes.as_ptr(), MOST_NODES + 1, 0_usize) };
    }
}

const MOST_NODES: usize = 1024;

/// Which nodes a thread's new pages come from, as `numactl` sets it. A thread inherits its creator's.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct MemoryPolicy {
    mode: libc::c_int,
    nodes: [u64; MOST_NODES / 64],
}

impl MemoryPolicy {
    pub(crate) fn of_this_thread() -> Self {
        let mut policy = Self::default();
        if !all().is_empty() {
            let (mode, nodes) = (&raw mut policy.mode, policy.nodes.as_mut_ptr());
            // SAFETY: the kernel is told the mask's size. A container may refuse the call.
            unsafe { libc::syscall(libc::SYS_get_mempolicy, mode, nodes, MOST_NODES, 0_usize, 0_usize) };
        }
        policy
    }

    /// Whether neighbouring pages go to different nodes.
    pub(crate) fn interleaves(self) -> bool {
        const WEIGHTED_INTERLEAVE: libc::c_int = 6;
        // The higher bits are flags.
        matches!(self.mode & 0xff, libc::MPOL_INTERLEAVE | WEIGHTED_INTERLEAVE)
    }
}

fn all() -> &'static [Node] {
    const FOLDER: &str = "/sys/devices/system/node";
    static NODES: OnceBox<Vec<Node>> = OnceBox::new();
    let node = |number| Node { number, cpus: set_of(read_list(format!("{FOLDER}/node{number}/cpulist"))) };
    let read = || Some(read_list(format!("{FOLDER}/online"))).filter(|numbers| numbers.len() > 1);
    NODES.get_or_init(|| Box::new(read().into_iter().flatten().map(node).collect()))
}

/// The numbers in a file such as `0-15,32-47`.
fn read_list(path: impl AsRef<Path>) -> Vec<usize> {
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    read_kernel_file(path).trim().split(',').filter_map(range).flatten().collect()
}

fn set_of(cpus: impl IntoIterator<Item = usize>) -> CpuSet {
    let mut set = CpuSet::new();
    cpus.into_iter().filter(|&cpu| cpu < CpuSet::MAX_CPU).for_each(|cpu| set.set(cpu));
    set
}
