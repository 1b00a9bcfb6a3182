//! The file that `gpushim run --trace` writes: a JSON array of trace events, which Perfetto opens.
//!
//! Every process of a run adds each event to the one file at once, since it may end without running any code of ours.
//! The file has an event on each line, and is whole JSON after each addition.
//! If a kill has cut one short, the next drops the torn line.

use std::fmt::Write;
use std::fs::{File, TryLockError};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};
use std::{io, mem};

use serde_json::{Value, json};

use super::AllocationId;
use super::record::{self, Record, What, error_name};
use crate::os::{StandardDescriptors, signals, thread_id};

const LONGEST_WAIT: Duration = Duration::from_secs(10);
const END: &str = "\n]\n";
const EMPTY: &str = "[\n]\n";
const FIRST_EVENT: &str = "[\n{\"args\":{\"name\":";

/// Makes `path` a trace with no events, in place of whatever it held.
pub fn start_trace(path: &Path) -> io::Result<()> {
    match path.metadata() {
        Ok(metadata) if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        _ => std::fs::write(path, EMPTY),
    }
}

#[derive(Default)]
pub(crate) struct Trace {
    has_named_process: bool,
    has_failed: bool,
}

impl Trace {
    pub(crate) fn add(&mut self, event: &Record, path: &Path) {
        if self.has_failed {
            return;
        }
        let (pid, tid, (category, details)) = (std::process::id(), thread_id(), describe(&event.what));
        let mut events = String::new();
        if !mem::replace(&mut self.has_named_process, true) {
            let name = json!({"name": "process_name", "ph": "M", "pid": pid, "args": {"name": record::program_name()}});
            let _ = write!(events, ",\n{name}");
        }
        let [start, duration] = [event.start, event.duration].map(|time| time.as_nanos() as f64 / 1e3);
        let name = event.function.to_string_lossy();
        let call = json!({"name": name, "cat": category, "ph": "X", "ts": start, "dur": duration, "pid": pid, "tid": tid, "args": details});
        let _ = write!(events, ",\n{call}");
        if let Err(error) = append(path, &events) {
            log::warn!("the trace ends here, since {} cannot be written: {error}", path.display());
            self.has_failed = true;
        }
    }
}

/// An event's category, and its `args`.
fn describe(what: &What) -> (&'static str, Value) {
    let identity = |memory| match memory {
        AllocationId::At(address) => ("address", format!("{address:#x}")),
        AllocationId::Handle(handle) => ("handle", format!("{handle:#x}")),
    };
    match *what {
        What::Pinning { len, left_to_driver, .. } => {
            ("memory", json!({"bytes": len, "outcome": record::outcome(left_to_driver)}))
        }
        What::Copy { kind, len, left_to_driver, .. } => (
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

/// Each event starts with a comma. The file is opened for each addition, so the program never meets a descriptor that is not its own.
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
    let position = end_of_events(file)?;
    let (old, new) = match position {
        0 => (EMPTY, format!("[{}{END}", &events[1..])),
        _ => (END, format!("{events}{END}")),
    };
    replace_ending(file, position, old, &new)
}

/// Where the last whole event ends, or 0 if there is none.
fn end_of_events(file: &File) -> io::Result<u64> {
    /// Several times the longest event.
    const TAIL: u64 = 8 << 10;
    let read = |bytes: Range<u64>| {
        let mut text = vec![0; (bytes.end - bytes.start) as usize];
        file.read_exact_at(&mut text, bytes.start).map(|()| text)
    };
    let len = file.metadata()?.len();
    let (start, mut position) = (read(0..len.min(EMPTY.len() as u64))?, len);
    for line in read(len.saturating_sub(TAIL)..len)?.rsplit(|&byte| byte == b'\n') {
        let event = line.strip_suffix(b",").unwrap_or(line);
        position -= line.len() as u64;
        if serde_json::from_slice::<Value>(event).is_ok_and(|event| event["ph"].is_string()) {
            return Ok(position + event.len() as u64);
        }
        position = position.saturating_sub(1);
    }
    // Only the first event can be torn with none before it.
    let has_no_event = EMPTY.as_bytes().starts_with(&start) && len <= EMPTY.len() as u64
        || len < TAIL && FIRST_EVENT.as_bytes().starts_with(&read(0..len.min(FIRST_EVENT.len() as u64))?);
    has_no_event.then_some(0).ok_or_else(|| io::Error::other("it holds something other than a trace"))
}

/// On a full disk it puts the `old` ending back, so that the file stays whole.
fn replace_ending(file: &File, position: u64, old: &str, new: &str) -> io::Result<()> {
    file.write_all_at(new.as_bytes(), position)
        .and_then(|()| file.set_len(position + new.len() as u64))
        .inspect_err(|_| {
            let _ =
                file.set_len(position + old.len() as u64).and(file.write_all_at(old.as_bytes(), position));
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::os::now;

    #[test]
    fn wherever_a_kill_has_cut_it_the_next_addition_mends_it() {
        let (file, mut trace) = (tempfile::NamedTempFile::new().unwrap(), Trace::default());
        trace.add(
            &Record { function: c"f", start: now(), duration: Duration::ZERO, what: What::Failure(1) },
            file.path(),
        );
        let whole = std::fs::read(&file).unwrap();
        for len in 0..=whole.len() {
            std::fs::write(&file, &whole[..len]).unwrap();
            append(file.path(), ",\n{\"ph\":\"X\"}").unwrap();
            let events: Vec<Value> = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
            let kept = String::from_utf8_lossy(&whole[..len])
                .lines()
                .filter(|line| serde_json::from_str::<Value>(line.trim_end_matches(',')).is_ok())
                .count();
            assert_eq!(events.len(), kept + 1, "{len}");
        }
    }

    #[test]
    fn another_kind_of_file_is_left_alone() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for contents in ["x", "my thesis\n", "[\n{\"a\": 1}\n]\n"] {
            std::fs::write(&file, contents).unwrap();
            assert!(append(file.path(), ",{}").unwrap_err().to_string().contains("other than a trace"));
            assert_eq!(std::fs::read_to_string(&file).unwrap(), contents);
        }
    }
}
