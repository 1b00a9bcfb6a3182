//! A machine whose `/dev`, `/proc` and `/sys` are files that a test may change.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::machine::Machine;
use crate::support::{assert_has, compiler, fixture, run, staged, write};

const HEALTHY: &[(&str, &str)] = &[
    ("dev/nvidiactl", ""),
    ("dev/nvidia0", ""),
    ("dev/nvidia1", ""),
    ("dev/nvidia-uvm", ""),
    ("proc/cmdline", "ro quiet\n"),
    ("proc/devices", "Character devices:\n  1 mem\n195 nvidia\n509 nvidia-uvm\n"),
    ("proc/self/limits", "Max address space         unlimited            unlimited            bytes\n"),
    (
        "proc/driver/nvidia/version",
        "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.95.05  Release Build\n",
    ),
    ("proc/driver/nvidia/gpus/0000:17:00.0/information", "GPU UUID: \t GPU-aa11\nDevice Minor: \t 0\n"),
    ("proc/driver/nvidia/gpus/0000:65:00.0/information", "GPU UUID: \t GPU-bb22\nDevice Minor: \t 1\n"),
    ("sys/module/nvidia/version", "580.95.05\n"),
    ("sys/module/nvidia_uvm/parameters/uvm_disable_hmm", "Y\n"),
    ("sys/bus/pci/devices/0000:17:00.0/vendor", "0x10de\n"),
    ("sys/bus/pci/devices/0000:17:00.0/class", "0x030200\n"),
    ("sys/bus/pci/devices/0000:17:00.0/uevent", "DRIVER=nvidia\nPCI_CLASS=30200\n"),
    ("sys/bus/pci/devices/0000:17:00.1/vendor", "0x10de\n"),
    ("sys/bus/pci/devices/0000:17:00.1/class", "0x040300\n"),
    ("sys/bus/pci/devices/0000:17:00.1/uevent", "DRIVER=snd_hda_intel\n"),
];

pub struct Scene {
    pub machine: Machine,
    variables: Vec<(String, String)>,
}

impl Scene {
    pub fn new() -> Self {
        Self::on(Machine::new())
    }

    pub fn on(machine: Machine) -> Self {
        let mut command = compiler("gnu11");
        command.args(["-shared", "-fPIC", "-o"]).arg(machine.path("files.so"));
        run(command.arg(fixture("machine_files.c")).arg("-ldl"));
        let mut scene = Self { machine, variables: Vec::new() };
        scene.change("");
        scene
    }

    /// Starts from a healthy machine with two GPUs, and makes the changes, which `; ` separates:
    /// `-PATH` removes, `PATH=TEXT` writes, `PATH>TARGET` links, and `$NAME=VALUE` sets a variable.
    pub fn change(&mut self, changes: &str) -> &Self {
        let root = self.machine.path("root");
        let _ = fs::remove_dir_all(&root);
        HEALTHY.iter().for_each(|(path, text)| write(&root.join(path), text));
        let simulator = staged("lib/gpushim/sim").display().to_string();
        let standard =
            [("MACHINE_FILES", "@/root"), ("LD_PRELOAD", "@/files.so"), ("LD_LIBRARY_PATH", &simulator)];
        self.variables = standard.map(|(name, value)| (name.into(), value.into())).into();
        for change in changes.split("; ").filter(|change| !change.is_empty()) {
            if let Some(path) = change.strip_prefix('-').map(|path| root.join(path)) {
                fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
            } else if let Some((path, target)) = change.split_once('>') {
                symlink(target, root.join(path)).unwrap();
            } else {
                let (name, value) = change.split_once('=').unwrap();
                match name.strip_prefix('$') {
                    Some(name) => self.variables.push((name.into(), value.into())),
                    None => write(&root.join(name), value),
                }
            }
        }
        self
    }

    pub fn variables(&self) -> Vec<(&str, &str)> {
        self.variables.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect()
    }

    pub fn probe(&self, steps: &[&str]) -> String {
        self.machine.probe(&self.variables(), steps)
    }

    /// Each row gives changes, and parts of what the library must say when `cuInit` then returns `code`.
    #[track_caller]
    pub fn expect(&mut self, code: u32, rows: &[(&str, &[&str])]) {
        for (changes, parts) in rows {
            let said = self.change(&format!("$GPUSHIM_SIM_FAIL=cuInit={code}; {changes}")).probe(&["init"]);
            let said = format!("with {changes}: {said}");
            parts.iter().chain(&[". Evidence: ", ". Next step: "]).for_each(|part| assert_has(&said, part));
        }
    }
}
