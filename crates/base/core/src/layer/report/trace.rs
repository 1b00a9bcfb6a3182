//! The file that `gpushim run --trace` writes: a JSON array of trace events, which Perfetto opens.
//!
//! Every process of a run adds to the one file. It is whole JSON after each addition, so a program that is
//! killed leaves a trace that lacks only its last events.

use std::fmt::Write;
use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::AllocationId;
use super::record::{self, Record, What, error_name};
use crate::os::{StandardDescriptors, now, signals, thread_id};

/// Events are written out when there are this many bytes of them, or with the first one after this time.
const MOST_PENDING: usize = 64 << 10;
const LONGEST_DELAY: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const END: &str = "\n]\n";
const EMPTY: &str = "[\n]\n";

/// Makes `path` a trace with no events, in place of whatever it held.
pub fn start_trace(path: &Path) -> io::Result<()> {
    match path.metadata() {
        Ok(metadata) if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        _ => std::fs::write(path, EMPTY),
    }
}

#[derive(Default)]
pub(crate) struct Trace {
    /// Each event starts with a comma.
    pending: String,
    /// `None` before the first event.
    last_written: Option<Duration>,
    has_failed: bool,
}

impl Trace {
    pub(crate) fn add(&mut self, event: &Record, path: &Path) {
        if self.has_failed {
            return;
        }
        let (pid, tid, (category, details)) = (std::process::id(), thread_id(), describe(&event.what));
        if self.last_written.is_none() {
            let name = json!({"name": "process_name", "ph": "M", "pid": pid, "args": {"name": record::program_name()}});
            let _ = write!(self.pending, ",\n{name}");
        }
        let [start, duration] = [event.start, event.duration].map(|time| time.as_nanos() as f64 / 1e3);
        let name = event.function.to_string_lossy();
        let call = json!({"name": name, "cat": category, "ph": "X", "ts": start, "dur": duration, "pid": pid, "tid": tid, "args": details});
        let _ = write!(self.pending, ",\n{call}");
        let is_overdue =
            self.last_written.is_none_or(|time| event.start + event.duration > time + LONGEST_DELAY);
        if is_overdue || self.pending.len() >= MOST_PENDING {
            self.flush(path);
        }
    }

    pub(crate) fn flush(&mut self, path: &Path) {
        if !self.pending.is_empty()
            && let Err(error) = append(path, &self.pending)
        {
            log::warn!("the trace ends here, since {} cannot be written: {error}", path.display());
            self.has_failed = true;
        }
        self.pending.clear();
        self.last_written = Some(now());
    }
}

/// An event's category, and its `args`.
fn describe(what: &What) -> (&'static str, Value) {
    let identity = |memory| match memory {
        AllocationId::At(address) => ("address", format!("{address:#x}")),
        AllocationId::Handle(handle) => ("handle", format!("{handle:#x}")),
    };
    match *what {
        What::Copy { kind, len, left_to_driver } => (
            "copy",
            json!({"kind": kind.to_string(), "bytes": len, "outcome": record::outcome(left_to_driver)}),
        ),
        What::Failure(code) => (
            "failure",
            json!({"code": code, "error": error_name(code).unwrap_or_default().to_string_lossy()}),
        ),
        What::Allocation { memory, len } => {
            ("memory", json!({identity(memory).0: identity(memory).1, "bytes": len}))
        }
        What::Free(memory) => ("memory", json!({identity(memory).0: identity(memory).1})),
    }
}

/// The file is opened for each addition, so the program never meets a descriptor that is not its own.
fn append(path: &Path, events: &str) -> io::Result<()> {
    let _reserved = StandardDescriptors::reserve();
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    lock(&file)?;
    let outcome = signals::without_write_signals(|| append_locked(&file, events));
    // Closing would not do: a child that was forked just now shares the lock.
    outcome.and(file.unlock())
}

/// The thread's signals are held meanwhile, so a process that was stopped with the lock must not keep it for ever.
fn lock(file: &File) -> io::Result<()> {
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if start.elapsed() < LONGEST_WAIT => {
                sleep(Duration::from_micros(200))
            }
            Err(TryLockError::WouldBlock) => return Err(io::Error::other("another process keeps it locked")),
            outcome => return Ok(outcome?),
        }
    }
}

fn append_locked(file: &File, events: &str) -> io::Result<()> {
    let len = file.metadata()?.len();
    let mut start = [0; EMPTY.len()];
    if len == 0 || file.read_exact_at(&mut start, 0).is_ok() && start == EMPTY.as_bytes() {
        return replace_ending(file, 0, EMPTY, &format!("[{}{END}", &events[1..]));
    }
    let (mut ending, position) = ([0; END.len()], len.saturating_sub(END.len() as u64));
    if file.read_exact_at(&mut ending, position).is_err() || ending != END.as_bytes() {
        return Err(io::Error::other("it holds something other than a trace"));
    }
    replace_ending(file, position, END, &format!("{events}{END}"))
}

/// On a full disk it puts the `old` ending back, so that the file stays whole.
fn replace_ending(file: &File, position: u64, old: &str, new: &str) -> io::Result<()> {
    file.write_all_at(new.as_bytes(), position).inspect_err(|_| {
        let _ = file.set_len(position + old.len() as u64).and(file.write_all_at(old.as_bytes(), position));
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_stays_bounded_and_no_event_is_lost() {
        let (file, mut trace) = (tempfile::NamedTempFile::new().unwrap(), Trace::default());
        let event = Record { function: c"f", start: now(), duration: Duration::ZERO, what: What::Failure(1) };
        for _ in 0..5000 {
            trace.add(&event, file.path());
            assert!(trace.pending.len() < MOST_PENDING);
        }
        trace.flush(file.path());
        assert_eq!(std::fs::read_to_string(&file).unwrap().matches("CUDA_ERROR_INVALID_VALUE").count(), 5000);
    }

    #[test]
    fn another_kind_of_file_is_left_alone() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for contents in ["x", "my thesis\n"] {
            std::fs::write(&file, contents).unwrap();
            assert!(append(file.path(), ",{}").unwrap_err().to_string().contains("other than a trace"));
            assert_eq!(std::fs::read_to_string(&file).unwrap(), contents);
        }
    }
}
