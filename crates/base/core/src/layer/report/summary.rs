//! The summary that `gpushim run --report` prints when a process exits.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::fmt;
use std::io::Write;
use std::time::Duration;

use gpushim_sys::cuda::CUresult;

use super::AllocationId;
use super::record::{self, CopyKind, Record, What, error_name};
use crate::layer::reason::Reason;
use crate::logging;

/// Its size grows with the live allocations, and not with the number of calls.
#[derive(Default)]
pub(crate) struct Summary {
    copies: BTreeMap<(CopyKind, Option<Reason>), Total>,
    failures: BTreeMap<(&'static CStr, CUresult), u64>,
    live: BTreeMap<AllocationId, LiveAllocation>,
    /// By function, what went with its context without having been freed.
    abandoned: BTreeMap<&'static CStr, Total>,
}

#[derive(Clone, Copy)]
pub(crate) struct LiveAllocation {
    function: &'static CStr,
    len: usize,
}

#[derive(Clone, Copy, Default)]
struct Total {
    calls: u64,
    bytes: u64,
    time: Duration,
}

impl Total {
    fn add(&mut self, len: usize, time: Duration) {
        *self = Self { calls: self.calls + 1, bytes: self.bytes + len as u64, time: self.time + time };
    }
}

impl Summary {
    pub(crate) fn add(&mut self, &Record { function, duration, ref what, .. }: &Record) {
        match *what {
            What::Copy { kind, len, left_to_driver } => {
                self.copies.entry((kind, left_to_driver)).or_default().add(len, duration)
            }
            What::Failure(code) => *self.failures.entry((function, code)).or_default() += 1,
            What::Allocation { memory, len } => self.deposit(memory, LiveAllocation { function, len }),
            // It was withdrawn before the call.
            What::Free(_) => {}
        }
    }

    pub(crate) fn deposit(&mut self, memory: AllocationId, allocation: LiveAllocation) {
        // The driver gives an address out again only if its memory is gone.
        if let Some(earlier) = self.live.insert(memory, allocation) {
            self.abandoned.entry(earlier.function).or_default().add(earlier.len, Duration::ZERO);
        }
    }

    pub(crate) fn withdraw(&mut self, memory: AllocationId) -> Option<LiveAllocation> {
        self.live.remove(&memory)
    }

    fn copy_lines(&self) -> Vec<String> {
        let line = |(&(kind, left_to_driver), &Total { calls, bytes, time }): (&(CopyKind, _), _)| {
            let (size, seconds) = (size(bytes), time.as_secs_f64());
            format!("{kind:<20} {calls:>9} {size:>11} {seconds:>9.4}  {}", record::outcome(left_to_driver))
        };
        self.copies.iter().map(line).collect()
    }

    fn failure_lines(&self) -> Vec<String> {
        let line = |(&(function, code), count): (&(&CStr, _), _)| {
            let name = error_name(code).unwrap_or(c"an unknown error").to_string_lossy();
            format!("{count} x {}: {name} ({code})", function.to_string_lossy())
        };
        self.failures.iter().map(line).collect()
    }

    fn leak_lines(&self) -> Vec<String> {
        let mut totals = self.abandoned.clone();
        for allocation in self.live.values() {
            totals.entry(allocation.function).or_default().add(allocation.len, Duration::ZERO);
        }
        let line = |(function, total): (&&CStr, &Total)| {
            format!("{} x {}: {} in all", total.calls, function.to_string_lossy(), size(total.bytes))
        };
        totals.iter().map(line).collect()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let columns = format!("{:>25} {:>11} {:>9}", "calls", "bytes", "seconds");
        for (title, columns, lines) in [
            ("Copies", &*columns, self.copy_lines()),
            ("Failed driver calls", "", self.failure_lines()),
            ("GPU memory never freed", "", self.leak_lines()),
        ] {
            writeln!(out, "  {title}:{}", if lines.is_empty() { " none" } else { columns })?;
            lines.iter().try_for_each(|line| writeln!(out, "    {line}"))?;
        }
        Ok(())
    }
}

fn size(bytes: u64) -> String {
    bytesize::ByteSize(bytes).to_string()
}

/// The file that is standard error, by device and inode.
#[derive(PartialEq, Eq)]
pub(crate) struct StandardError(libc::dev_t, libc::ino_t);

impl StandardError {
    pub(crate) fn now() -> Option<Self> {
        rustix::fs::fstat(rustix::stdio::stderr()).ok().map(|status| Self(status.st_dev, status.st_ino))
    }

    /// Prints nothing if the descriptor has come to mean another file, which may hold the program's data.
    pub(crate) fn print(&self, report: &str) {
        if Self::now().as_ref() == Some(self) {
            let (program, process) = (record::program_name(), std::process::id());
            let text = format!("gpushim report for {program} (process {process})\n{report}");
            // One write keeps processes' reports apart. There is nowhere to tell of a failure.
            let _ = logging::StandardError.write_all(text.as_bytes());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_that_went_with_its_context_still_counts_as_never_freed() {
        let mut report = Summary::default();
        for (memory, len) in [
            (AllocationId::At(8), 100),
            (AllocationId::At(8), 20),
            (AllocationId::Handle(8), 3),
            (AllocationId::At(9), 4),
        ] {
            report.deposit(memory, LiveAllocation { function: c"f", len });
        }
        report.withdraw(AllocationId::At(9));
        assert_eq!(report.leak_lines(), ["3 x f: 123 B in all"]);
    }
}
