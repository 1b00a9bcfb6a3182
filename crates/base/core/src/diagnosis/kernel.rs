//! The kernel modules, and the GPUs on the bus.

use super::{FailedStart, machine};
use crate::Diagnosis;

const PCI_DEVICES: &str = "/sys/bus/pci/devices";

/// The address of each NVIDIA GPU on the bus, and the kernel driver that holds it.
fn gpus_on_bus() -> Vec<(String, Option<String>)> {
    let gpu = |device: std::path::PathBuf| {
        let is_display =
            || machine::read(device.join("class")).is_some_and(|class| class.starts_with("0x03"));
        (machine::read(device.join("vendor"))? == "0x10de" && is_display()).then_some(())?;
        let events = machine::read(device.join("uevent")).unwrap_or_default();
        let driver = events.lines().find_map(|line| line.strip_prefix("DRIVER=")).map(str::to_owned);
        Some((device.file_name()?.to_string_lossy().into_owned(), driver))
    };
    machine::entries(PCI_DEVICES).into_iter().filter_map(gpu).collect()
}

pub(super) fn gpu_without_module(_: &FailedStart) -> Option<Diagnosis> {
    let gpus = gpus_on_bus();
    if machine::has_other_gpu_interface()
        || gpus.iter().any(|(_, driver)| driver.as_deref() == Some("nvidia"))
    {
        return None;
    }
    if let Some((address, Some(driver))) = gpus.iter().find(|(_, driver)| driver.is_some()) {
        let next_step = match driver.as_str() {
            "vfio-pci" | "pci-stub" => {
                format!("take the GPU back with `sudo driverctl set-override {address} nvidia`")
            }
            _ => format!(
                "put `blacklist {driver}` in a file in /etc/modprobe.d, rebuild the initramfs and reboot"
            ),
        };
        return Some(Diagnosis::new(
            "other_kernel_driver",
            format!("the kernel driver {driver} holds the GPU, so nvidia cannot"),
            format!("{PCI_DEVICES}/{address}/uevent names it"),
            next_step,
        ));
    }
    let (address, _) = gpus.first().filter(|_| machine::module_release().is_none())?;
    let mut evidence = format!("there is an NVIDIA GPU at {address}, but no /sys/module/nvidia");
    let mut next_step =
        "run `sudo modprobe nvidia`, which says so if the module has not been built for this kernel";
    if machine::read("/sys/kernel/security/lockdown").is_some_and(|modes| !modes.contains("[none]")) {
        evidence += "; the kernel is locked down, as under Secure Boot, and loads only signed modules";
        next_step =
            "run `sudo modprobe nvidia`, and if its key is rejected, enrol that with `mokutil --import`";
    }
    Some(Diagnosis::new("module_not_loaded", "the nvidia kernel module is not loaded", evidence, next_step))
}

pub(super) fn no_gpu(_: &FailedStart) -> Option<Diagnosis> {
    if machine::module_release().is_some()
        || machine::exists("/dev/nvidiactl")
        || machine::has_other_gpu_interface()
    {
        return None;
    }
    let is_wsl =
        machine::kernel_release().is_some_and(|release| release.to_lowercase().contains("microsoft"));
    let (evidence, next_step) = match (is_wsl, machine::is_container()) {
        (true, false) => {
            ("this is WSL, and /dev/dxg does not exist", "install NVIDIA's driver in Windows, and use WSL 2")
        }
        (_, true) => (
            "this container shows no nvidia kernel module, no /dev/nvidiactl and no NVIDIA GPU on the PCI bus",
            "start it on a machine that has a GPU, as by `docker run --gpus all`",
        ),
        (false, false) => (
            "there is no nvidia kernel module, no /dev/nvidiactl and no NVIDIA GPU on the PCI bus",
            "use a machine that has one; on a cluster, that is a compute node",
        ),
    };
    Some(Diagnosis::new("no_gpu", "no NVIDIA GPU is attached here", evidence, next_step))
}

/// Most machines with these settings work, so it is only the likeliest reason for this code.
pub(super) fn hmm(_: &FailedStart) -> Option<Diagnosis> {
    let is_open_module = machine::module_banner()?.contains("Open Kernel Module");
    let is_on =
        matches!(machine::read("/sys/module/nvidia_uvm/parameters/uvm_disable_hmm")?.as_str(), "N" | "0");
    let is_randomised = !machine::read("/proc/cmdline")?.split(' ').any(|option| option == "nokaslr");
    (is_open_module && is_on && is_randomised).then(|| {
        Diagnosis::new(
            "uvm_hmm",
            "the nvidia_uvm module's HMM support fails on some kernels with address randomisation (KASLR)",
            "the open kernel modules are loaded, uvm_disable_hmm is off, and the kernel was booted without nokaslr",
            "put `options nvidia_uvm uvm_disable_hmm=1` in a file in /etc/modprobe.d, and reboot",
        )
        .unproven()
    })
}
