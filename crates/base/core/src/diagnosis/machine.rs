//! Facts from `/proc`, `/sys` and `/dev` that several checks need.

use std::path::{Path, PathBuf};

/// A small file's text without the space around it.
pub(super) fn read(path: impl AsRef<Path>) -> Option<String> {
    Some(String::from_utf8_lossy(&std::fs::read(path).ok()?).trim().to_owned())
}

pub(super) fn exists(path: &str) -> bool {
    Path::new(path).exists()
}

/// A folder's entries, in order. One that cannot be read has none.
pub(super) fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = folder.as_ref().read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The entries whose name is `prefix` and a number.
pub(super) fn numbered(folder: impl AsRef<Path>, prefix: &str) -> Vec<PathBuf> {
    let number = |path: &Path| path.file_name()?.to_str()?.strip_prefix(prefix)?.parse::<u32>().ok();
    entries(folder).into_iter().filter(|path| number(path).is_some()).collect()
}

/// The release of Linux.
pub fn kernel_release() -> Option<String> {
    read("/proc/sys/kernel/osrelease")
}

/// The release of the loaded nvidia kernel module, such as `580.178.04`.
pub fn module_release() -> Option<String> {
    // Some sandboxes show only the file in /proc.
    read("/sys/module/nvidia/version").or_else(|| {
        module_banner()?.lines().next()?.split(' ').find(|word| is_release(word)).map(str::to_owned)
    })
}

pub(super) fn module_banner() -> Option<String> {
    read("/proc/driver/nvidia/version")
}

pub(super) fn is_release(text: &str) -> bool {
    text.split_once('.').is_some_and(|(branch, _)| branch.len() >= 3)
        && text.split('.').all(|part| part.parse::<u32>().is_ok())
}

/// The value of `field` for each GPU that the kernel module drives. A container may see more than it can use.
pub(super) fn of_each_gpu(field: &str) -> Vec<String> {
    let value = |gpu: PathBuf| {
        let text = read(gpu.join("information"))?;
        Some(text.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'))?.trim().to_owned())
    };
    entries("/proc/driver/nvidia/gpus").into_iter().filter_map(value).collect()
}

/// WSL and Jetson reach the GPU through other kernel drivers, of which the checks know nothing.
pub(super) fn has_other_gpu_interface() -> bool {
    exists("/dev/dxg") || exists("/dev/nvmap")
}

pub(super) fn is_container() -> bool {
    exists("/.dockerenv")
        || exists("/run/.containerenv")
        || ["container", "KUBERNETES_SERVICE_HOST"].iter().any(|name| std::env::var_os(name).is_some())
}

/// A variable's value as the driver sees it: unlike in our own settings, spaces, quotes and emptiness count.
pub(super) fn variable(name: &str) -> Option<String> {
    Some(std::env::var_os(name)?.to_string_lossy().into_owned())
}

/// In quotes, and short enough to leave room in a message for the next step.
pub(super) fn quote(value: &str) -> String {
    const LONGEST: usize = 100;
    match value.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{:?}...", &value[..end]),
        None => format!("{value:?}"),
    }
}
