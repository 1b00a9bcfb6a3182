//! Causes that lie in the process itself.

use super::{FailedStart, machine};
use crate::Diagnosis;
use crate::os::{NoFork, fork};

/// The name of the one diagnosis that has a status of its own.
pub(crate) const FORKED: &str = "forked";

pub(super) fn forked(failure: &FailedStart) -> Option<Diagnosis> {
    let is_child = fork::generation() > 0 || kernel_saw_fork().unwrap_or(false);
    (is_child && failure.may_be_inherited).then(|| {
        Diagnosis::new(
            FORKED,
            "a fork after CUDA was initialised, which CUDA does not survive",
            "this process was forked and has not called exec, and the driver was already loaded",
            "fork before the first GPU call, or exec in the child (in Python, use the `spawn` start method)",
        )
        .unproven()
    })
}

/// Our fork handler misses a fork that came before this library was loaded.
fn kernel_saw_fork() -> Option<bool> {
    const PF_FORKNOEXEC: u64 = 0x40;
    let status = machine::read("/proc/self/stat")?;
    // The flags are the seventh field after the program's name, which may hold anything.
    let flags: u64 = status.rsplit_once(')')?.1.split_whitespace().nth(6)?.parse().ok()?;
    Some(flags & PF_FORKNOEXEC != 0)
}

pub(super) fn without_proc(_: &FailedStart) -> Option<Diagnosis> {
    (!machine::exists("/proc/self")).then(|| {
        Diagnosis::new(
            "proc_missing",
            "the driver needs /proc, which is not mounted here",
            "/proc/self does not exist",
            "mount /proc in this chroot or sandbox",
        )
    })
}

pub(super) fn address_sanitizer(_: &FailedStart) -> Option<Diagnosis> {
    let options = machine::variable("ASAN_OPTIONS").unwrap_or_default();
    let is_gap_free =
        ["protect_shadow_gap=0", "protect_shadow_gap=false"].iter().any(|off| options.contains(off));
    (!is_gap_free && has_address_sanitizer()).then(|| {
        Diagnosis::new(
            "address_sanitizer",
            "AddressSanitizer has reserved the addresses that the driver needs",
            "it is in this process, and ASAN_OPTIONS does not turn protect_shadow_gap off",
            "add protect_shadow_gap=0 to ASAN_OPTIONS",
        )
        .unproven()
    })
}

fn has_address_sanitizer() -> bool {
    // SAFETY: the name is a C string, and the address is not used.
    NoFork::begin()
        .is_ok_and(|_no_fork| !unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"__asan_init".as_ptr()) }.is_null())
}

pub(super) fn address_space_limit(_: &FailedStart) -> Option<Diagnosis> {
    let limits = machine::read("/proc/self/limits")?;
    let values = limits.lines().find_map(|line| line.strip_prefix("Max address space"))?;
    let bytes: u64 = values.split_whitespace().next()?.parse().ok()?;
    let diagnosis = Diagnosis::new(
        "address_space_limit",
        "the driver reserves far more addresses than it uses memory, and this process has a limit on them",
        format!("`ulimit -v` is {} MiB", bytes >> 20),
        "run `ulimit -v unlimited`, or ask the batch system to limit resident memory instead",
    );
    Some(diagnosis.unproven())
}
