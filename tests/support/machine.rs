//! A scratch folder that stands for a user's machine.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::{compiler, fixture, link_flags, run, skip, write};

/// A scratch folder with the probe program in it.
pub struct Machine(TempDir);

impl Machine {
    pub fn new() -> Self {
        let machine = Self(TempDir::new().unwrap());
        run(compiler("gnu11")
            .arg(fixture("probe.c"))
            .arg("-o")
            .arg(machine.path("probe"))
            .args(link_flags())
            .arg("-ldl"));
        machine
    }

    /// Skips the test where the search would find a real installation before the test's files.
    pub fn without(library: &str) -> Self {
        let machine = Self::new();
        let bare = machine.probe(&[], &[library]).contains("GPUSHIM_ERROR_LIBRARY_NOT_FOUND");
        if !bare {
            skip(format!("needs a machine without lib{library}"));
        }
        machine
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Replaces `@` by the scratch folder.
    pub fn expand(&self, text: &str) -> String {
        text.replace('@', self.0.path().to_str().unwrap())
    }

    pub fn library(&self, name: &str, flags: &[&str]) {
        let soname = match name {
            _ if name.contains("gdrapi") => ["-DGDRAPI", "-Wl,-soname,libgdrapi.so.2"],
            _ if name.contains("cufile") => ["-DCUFILE", "-Wl,-soname,libcufile.so.0"],
            _ => ["-DCUDA", "-Wl,-soname,libcuda.so.1"],
        };
        write(&self.path(name), "");
        let flags = flags.iter().map(|flag| self.expand(flag));
        let mut command = compiler("gnu11");
        run(command
            .args(["-shared", "-fPIC", "-o"])
            .arg(self.path(name))
            .arg(fixture("fake_library.c"))
            .args(soname)
            .args(flags));
    }

    pub fn output(&self, mut command: Command, variables: &[(&str, &str)]) -> String {
        command.env_clear().env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin").current_dir(&self.0);
        command.envs(std::env::vars().filter(|(name, _)| name == "CC" || name.starts_with("QEMU_")));
        command.envs(variables.iter().map(|(name, value)| (name, self.expand(value))));
        run(&mut command).replace(self.0.path().to_str().unwrap(), "@")
    }

    pub fn probe(&self, variables: &[(&str, &str)], steps: &[&str]) -> String {
        let mut command = Command::new(self.path("probe"));
        command.args(steps.iter().map(|step| self.expand(step)));
        self.output(command, variables)
    }

    /// Runs a script in a private mount namespace, or skips the test where the kernel allows none.
    pub fn with_mounts(&self, script: &str) -> String {
        if !Command::new("unshare")
            .args(["-rm", "mount", "-t", "tmpfs", "none", "/tmp"])
            .status()
            .is_ok_and(|status| status.success())
        {
            skip("needs mount namespaces");
        }
        let mut command = Command::new("unshare");
        command.args(["-rm", "sh", "-ec", &self.expand(script)]);
        self.output(command, &[])
    }
}
