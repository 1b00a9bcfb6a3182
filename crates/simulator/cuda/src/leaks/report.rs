//! The record of what a program holds, and its printing at exit.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::fmt::{self, Write};
use std::fs::File;
use std::os::fd::{IntoRawFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering};

use gpushim_sim_control::{Leaks, PerProcess, complain, settings};

use super::origin::{Origin, Symbols};
use crate::files::{self, FileId, system_error};
use crate::outcome::Outcome;
use crate::process;

/// The status that LeakSanitizer also uses.
const EXIT_LEAKED: c_int = 23;

/// Records by their serial number.
static RECORDS: PerProcess<BTreeMap<u64, Record>> = PerProcess::new();
static LAST_SERIAL: AtomicU64 = AtomicU64::new(0);

struct Record {
    what: String,
    origin: Origin,
    kind: Kind,
}

enum Kind {
    Plain,
    /// libgpushim's own are its staging pool, which it keeps on purpose.
    Registration,
    /// Nobody tells us when one is closed, so it counts only if it is open at exit.
    Descriptor(FileId),
}

/// A line of the report, until it is dropped. Making one takes the dynamic linker's lock, so hold no other.
pub struct Entry(Option<u64>);

impl Entry {
    pub fn new(what: fmt::Arguments) -> Self {
        Self(record(what, Kind::Plain))
    }

    pub fn registration(size: usize) -> Self {
        Self(record(format_args!("{size} bytes of registered host memory"), Kind::Registration))
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.0.into_iter().for_each(forget);
    }
}

/// Gives the program a descriptor, which it must close.
pub fn hand_over(file: File, what: &str) -> Outcome<RawFd> {
    let metadata = file.metadata().map_err(system_error)?;
    record(format_args!("{what} descriptor for {} bytes", metadata.len()), Kind::Descriptor(metadata.ino()));
    Ok(file.into_raw_fd())
}

fn policy() -> Leaks {
    settings().map_or(Leaks::Ignore, |settings| settings.leaks)
}

fn record(what: fmt::Arguments, kind: Kind) -> Option<u64> {
    if policy() == Leaks::Ignore || process::is_forked_child() {
        return None;
    }
    let record = Record { what: what.to_string(), origin: Origin::here(), kind };
    let serial = LAST_SERIAL.fetch_add(1, Ordering::Relaxed) + 1;
    RECORDS.lock().insert(serial, record);
    Some(serial)
}

/// Adds a line to the report, and returns its serial number, or 0 if there is to be no report.
pub fn track(what: &str) -> u64 {
    record(format_args!("{what}"), Kind::Plain).unwrap_or(0)
}

pub fn forget(serial: u64) {
    RECORDS.lock().remove(&serial);
}

/// One paragraph for each distinct leak, with how often it occurs, in the order of their making.
fn leaks() -> Vec<(String, usize)> {
    let (mut open, mut symbols) = (files::handed_out(), Symbols::default());
    let (mut found, mut positions) = (Vec::new(), BTreeMap::new());
    for Record { what, origin, kind } in RECORDS.lock().values() {
        let count = match kind {
            Kind::Registration if origin.is_libgpushim(&mut symbols) => 0,
            Kind::Descriptor(file) => open.extract_if(.., |other| other == file).count(),
            _ => 1,
        };
        if count > 0 {
            let paragraph = format!("{what}{}", origin.describe(&mut symbols));
            let position = *positions.entry(paragraph.clone()).or_insert_with(|| {
                found.push((paragraph, 0));
                found.len() - 1
            });
            found[position].1 += count;
        }
    }
    found
}

extern "C" fn report(status: c_int, _: *mut c_void) {
    let leaks = leaks();
    if leaks.is_empty() {
        return;
    }
    let total: usize = leaks.iter().map(|(_, count)| count).sum();
    let plural = if total == 1 { "" } else { "s" };
    let mut text = format!("process {} exits with {total} leak{plural}", std::process::id());
    for (paragraph, count) in leaks {
        let _ = write!(text, "\n  {count} x {paragraph}");
    }
    complain(&text);
    if policy() == Leaks::Fail && status == 0 {
        // SAFETY: all that `exit` has left to do is to flush the streams.
        unsafe {
            libc::fflush(ptr::null_mut());
            libc::_exit(EXIT_LEAKED);
        }
    }
}

/// Other libraries may free their memory in destructors that run after this one. A handler that is
/// registered now runs after them all.
extern "C" fn schedule_report() {
    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    }
    // A child of a process that has started the driver cannot free anything.
    if process::is_initialised() && policy() != Leaks::Ignore {
        // SAFETY: the handler stays loaded, since this library is never unloaded.
        unsafe { on_exit(report, ptr::null_mut()) };
    }
}

#[used]
#[unsafe(link_section = ".fini_array")]
static DESTRUCTOR: extern "C" fn() = schedule_report;
