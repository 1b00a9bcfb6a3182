//! The driver's device nodes. `nvidia-smi` does without `/dev/nvidia-uvm`, so it often works where CUDA cannot.

use std::fs::File;
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::Access;

use super::{FailedStart, machine};
use crate::Diagnosis;
use crate::os::check_access;

const CONTROL: &str = "/dev/nvidiactl";
const UVM: &str = "/dev/nvidia-uvm";
const GIVE_GPUS: &str = "start the container with its GPUs, as by `docker run --gpus all`";
pub(super) const RELOAD_UVM: &str =
    "end the programs that use the GPU, and run `sudo modprobe -r nvidia_uvm && sudo modprobe nvidia_uvm`";

pub(super) fn unusable(_: &FailedStart) -> Option<Diagnosis> {
    let has_driver = machine::module_release().is_some() || machine::exists(CONTROL);
    if !has_driver || machine::has_other_gpu_interface() {
        return None;
    }
    control().or_else(gpus).or_else(uvm)
}

pub(super) fn summary() -> String {
    let count = usable_gpus();
    format!("this process can open {count} GPU device node{}", if count == 1 { "" } else { "s" })
}

/// The driver numbers only these, so a container's or a batch job's first GPU is always 0.
pub(super) fn usable_gpus() -> usize {
    gpu_nodes().iter().filter(|node| may_open(node).is_ok()).count()
}

/// Nodes can outlast their GPUs, so the kernel module is asked which ones count.
fn gpu_nodes() -> Vec<PathBuf> {
    const MOST_GPUS: u32 = 64;
    let driven = machine::of_each_gpu("Device Minor");
    let minors =
        if driven.is_empty() { (0..MOST_GPUS).map(|minor| minor.to_string()).collect() } else { driven };
    minors
        .iter()
        .map(|minor| PathBuf::from(format!("/dev/nvidia{minor}")))
        .filter(|node| node.exists())
        .collect()
}

/// Opening a GPU's own node would start the GPU. The kernel answers this by the mode and the device cgroup.
fn may_open(node: &Path) -> io::Result<()> {
    check_access(node, Access::READ_OK | Access::WRITE_OK)
}

/// Opening a node whose module is not loaded would load it.
fn try_open(node: &str, is_module_loaded: bool) -> io::Result<()> {
    match is_module_loaded {
        true => File::options().read(true).write(true).custom_flags(libc::O_NONBLOCK).open(node).map(drop),
        false => may_open(node.as_ref()),
    }
}

fn control() -> Option<Diagnosis> {
    let error = try_open(CONTROL, machine::module_release().is_some()).err()?;
    Some(explain(CONTROL.as_ref(), &error))
}

fn gpus() -> Option<Diagnosis> {
    let nodes = gpu_nodes();
    let Some(first) = nodes.first() else {
        let evidence = format!("{CONTROL} exists, but no GPU's node, such as /dev/nvidia0, does");
        return Some(Diagnosis::new(
            "node_missing",
            "no GPU has a device node here",
            evidence,
            create_nodes(),
        ));
    };
    let error = may_open(first).err().filter(|_| usable_gpus() == 0)?;
    Some(explain(first, &error))
}

fn uvm() -> Option<Diagnosis> {
    let is_loaded = machine::exists("/sys/module/nvidia_uvm");
    // Where /sys hides the main module too, it tells nothing.
    if !is_loaded && machine::exists("/sys/module/nvidia") {
        let node = if machine::exists(UVM) { "" } else { " and /dev/nvidia-uvm" };
        let next_step = match machine::is_container() {
            true => "run `sudo nvidia-modprobe -u -c 0` on the host, and start the container again",
            false => "load it with `sudo nvidia-modprobe -u -c 0`, which also creates its device node",
        };
        return Some(Diagnosis::new(
            "uvm_not_loaded",
            "the nvidia_uvm kernel module, which CUDA needs and nvidia-smi does not, is not loaded",
            format!("/sys/module has nvidia, but /sys/module/nvidia_uvm{node} cannot be found"),
            next_step,
        ));
    }
    stale_uvm().or_else(|| Some(explain(UVM.as_ref(), &try_open(UVM, is_loaded).err()?)))
}

/// The module gets a new major number at each load, which a container's saved configuration does not follow.
fn stale_uvm() -> Option<Diagnosis> {
    let node = Path::new(UVM).metadata().ok().filter(|node| node.file_type().is_char_device())?;
    let devices = machine::read("/proc/devices")?;
    let current: u32 =
        devices.lines().find_map(|line| line.strip_suffix(" nvidia-uvm"))?.trim().parse().ok()?;
    let major = libc::major(node.rdev());
    let next_step = match machine::is_container() {
        true => {
            "renew the container's list of devices (for CDI, with `sudo nvidia-ctk cdi generate`), and start it again"
        }
        false => "create it again with `sudo nvidia-modprobe -u -c 0`",
    };
    (major != current).then(|| {
        Diagnosis::new(
            "node_stale",
            format!("{UVM} does not lead to the nvidia_uvm kernel module"),
            format!("its major number is {major}, but /proc/devices gives the module {current}"),
            next_step,
        )
    })
}

fn create_nodes() -> &'static str {
    match machine::is_container() {
        true => GIVE_GPUS,
        false => "create the nodes with `sudo nvidia-modprobe -u -c 0 && sudo nvidia-smi`",
    }
}

fn explain(path: &Path, error: &io::Error) -> Diagnosis {
    let node = path.display();
    let refusal = format!("opening it gives: {error}");
    match (error.raw_os_error(), path.metadata()) {
        (Some(libc::ENOENT), _) => {
            let next_step = match path == Path::new(UVM) && machine::is_container() {
                true => format!("start the container with `--device {UVM} --device {UVM}-tools` as well"),
                false => create_nodes().into(),
            };
            let evidence = format!("the nvidia driver is present, but {node} does not exist");
            Diagnosis::new("node_missing", format!("CUDA needs the device node {node}"), evidence, next_step)
        }
        (Some(libc::EACCES), Ok(file)) => {
            const GROUP_MAY_USE: u32 = 0o060;
            let (mode, owner, group) = (file.mode() & 0o777, file.uid(), file.gid());
            let next_step = match (mode & GROUP_MAY_USE == GROUP_MAY_USE && group != 0, mode == 0o666) {
                (_, true) => {
                    "allow it in the SELinux or AppArmor policy, which is what the mode leaves".into()
                }
                (true, _) => {
                    format!("join group {group} and log in again (in a container, `--group-add {group}`)")
                }
                (false, _) => format!("run `sudo chmod a+rw {node}`"),
            };
            let evidence = format!("{refusal}; it has mode {mode:03o}, owner {owner} and group {group}");
            Diagnosis::new("node_forbidden", format!("this user may not open {node}"), evidence, next_step)
        }
        (Some(libc::EPERM), _) => Diagnosis::new(
            "node_blocked",
            format!("the device cgroup of this container or job does not allow {node}"),
            refusal,
            match machine::is_container() {
                true => {
                    format!("start the container again, with `--device {node}` so that it keeps the right")
                }
                false => "ask the batch system for a GPU, as by `srun --gres=gpu:1`".into(),
            },
        ),
        (Some(libc::EISDIR), _) => Diagnosis::new(
            "node_broken",
            format!("{node} is a folder, such as a bind mount leaves where its source is missing"),
            refusal,
            format!("remove the folder, and {}", create_nodes()),
        ),
        _ => Diagnosis::new(
            "node_broken",
            format!("the kernel module behind {node} does not answer"),
            refusal,
            if path == Path::new(UVM) { RELOAD_UVM } else { "reboot the machine" },
        ),
    }
}
