//! How much more memory the process can take before the kernel has to swap, throttle or kill.

use std::path::Path;

use super::read_kernel_file;

/// The names of one version of the cgroup interface.
struct Hierarchy {
    /// As `/proc/self/cgroup` lists it.
    controller: &'static str,
    folder: &'static str,
    limits: &'static [&'static str],
    usage: &'static str,
    /// The lines of `memory.stat` that count the page cache, which gives way.
    cache: [&'static str; 2],
}

const HIERARCHIES: [Hierarchy; 2] = [
    Hierarchy {
        controller: "",
        folder: "/sys/fs/cgroup",
        limits: &["memory.max", "memory.high"],
        usage: "memory.current",
        cache: ["inactive_file", "active_file"],
    },
    Hierarchy {
        controller: "memory",
        folder: "/sys/fs/cgroup/memory",
        limits: &["memory.limit_in_bytes"],
        usage: "memory.usage_in_bytes",
        cache: ["total_inactive_file", "total_active_file"],
    },
];

/// Whether `len` more bytes fit in the machine and in each of the process's cgroups. False if there is no telling.
pub(crate) fn has_room_for(len: usize) -> bool {
    // The driver's own records of the pages take memory too.
    let wanted = (len as u64).saturating_add(len as u64 / 16);
    let available = value_in(&read_kernel_file("/proc/meminfo"), "MemAvailable:");
    available.is_some_and(|kib| kib * 1024 >= wanted)
        && read_kernel_file("/proc/self/cgroup").lines().all(|membership| {
            let mut fields = membership.splitn(3, ':').skip(1);
            let (controllers, group) = (fields.next().unwrap_or_default(), fields.next().unwrap_or_default());
            let is_listed = |each: &&Hierarchy| controllers.split(',').any(|name| name == each.controller);
            // In a container only some of the ancestors have a folder, and the top one is the container's own.
            let mut groups = Path::new(group.trim_start_matches('/')).ancestors();
            HIERARCHIES.iter().find(is_listed).is_none_or(|each| groups.all(|group| each.fits(group, wanted)))
        })
}

impl Hierarchy {
    fn fits(&self, group: &Path, wanted: u64) -> bool {
        let read = |name: &str| read_kernel_file(Path::new(self.folder).join(group).join(name));
        let number = |name: &str| read(name).trim().parse::<u64>().ok();
        let cached = || {
            let statistics = read("memory.stat");
            self.cache.iter().filter_map(|name| value_in(&statistics, name)).sum()
        };
        self.limits.iter().filter_map(|name| number(name)).min().is_none_or(|limit| {
            let total = number(self.usage).unwrap_or(0).saturating_add(wanted);
            total <= limit || total.saturating_sub(cached()) <= limit
        })
    }
}

/// The number after `name`, in a text with one name on each line.
fn value_in(text: &str, name: &str) -> Option<u64> {
    let mut lines = text.lines().map(str::split_ascii_whitespace);
    lines.find_map(|mut words| (words.next() == Some(name)).then(|| words.next()?.parse().ok()))?
}
