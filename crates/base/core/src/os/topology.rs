//! The machine's NUMA nodes.

use std::path::Path;

use once_cell::race::OnceBox;
use rustix::thread::CpuSet;

use super::StandardDescriptors;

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

    /// Those of the `allowed` CPUs that are on this node, if there are `enough`. Otherwise all of them.
    pub(crate) fn narrow(&self, allowed: CpuSet, enough: usize) -> CpuSet {
        let near = set_of((0..CpuSet::MAX_CPU).filter(|&cpu| allowed.is_set(cpu) && self.cpus.is_set(cpu)));
        if near.count() as usize >= enough { near } else { allowed }
    }

    /// Has untouched pages come from this node while it has room. A memory policy of the calling thread's goes first.
    pub(super) fn place(&self, start: usize, len: usize) {
        const BITS: usize = 1024;
        let (mut mode, mut nodes) = (libc::MPOL_DEFAULT, [0_u64; BITS / 64]);
        // SAFETY: the kernel is told the mask's size, and a policy changes no byte. A container may refuse both calls.
        unsafe {
            libc::syscall(libc::SYS_get_mempolicy, &raw mut mode, nodes.as_mut_ptr(), BITS, 0_usize, 0_usize);
            if mode == libc::MPOL_DEFAULT {
                (mode, nodes[self.number % BITS / 64]) = (libc::MPOL_PREFERRED, 1 << (self.number % 64));
            }
            libc::syscall(libc::SYS_mbind, start, len, mode, nodes.as_ptr(), BITS + 1, 0_usize);
        }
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
    let _reserved = StandardDescriptors::reserve();
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    std::fs::read_to_string(path).unwrap_or_default().trim().split(',').filter_map(range).flatten().collect()
}

fn set_of(cpus: impl IntoIterator<Item = usize>) -> CpuSet {
    let mut set = CpuSet::new();
    cpus.into_iter().filter(|&cpu| cpu < CpuSet::MAX_CPU).for_each(|cpu| set.set(cpu));
    set
}
