//! Closing a descriptor without releasing the program's record locks.
//!
//! Closing any descriptor of a file releases every `fcntl` lock that the process holds on it. So while there
//! is one, ours stays open. It is used again in place of a new one, and closed once the lock has gone.

use std::collections::VecDeque;
use std::ffi::c_int;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::Access;

use super::owned::Mark;
use super::storage::Storage;
use crate::os::{MODE, Mutex, PerProcess, check_access, status_flags};

/// Each close also tries this many of those that wait, so that they go faster than they come.
const RETRIES_PER_CLOSE: usize = 2;

static WAITING: PerProcess<Mutex<VecDeque<(File, Mark)>>> = PerProcess::new();

/// Returns the failure of an earlier write that the file system has put off until now.
pub(super) fn close(file: File, mark: Mark) -> io::Result<()> {
    let earlier = std::iter::from_fn(|| WAITING.get().lock().pop_front()).take(RETRIES_PER_CLOSE);
    // Any failure of these descriptors was returned when they began to wait.
    Vec::from_iter(earlier).into_iter().for_each(|(file, mark)| _ = close_or_keep(file, mark, |_| Ok(())));
    let flush_as_close_would = |file: &File| {
        let can_write =
            status_flags(file.as_raw_fd()).is_some_and(|flags| flags & libc::O_ACCMODE != libc::O_RDONLY);
        if can_write && Storage::of(file) != Storage::Local { file.sync_data() } else { Ok(()) }
    };
    close_or_keep(file, mark, flush_as_close_would)
}

fn close_or_keep(file: File, mark: Mark, before_waiting: fn(&File) -> io::Result<()>) -> io::Result<()> {
    let Some(file) = mark.claim(file) else { return Ok(()) };
    if has_record_lock(&file) {
        let outcome = before_waiting(&file);
        WAITING.get().lock().push_back((file, mark));
        return outcome;
    }
    // SAFETY: the descriptor is ours, and Linux releases it even if the call fails.
    match unsafe { libc::close(file.into_raw_fd()) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// A waiting descriptor that does what opening `path` with these `MODE` flags would give.
pub(super) fn reuse_for_path(path: &Path, mode: c_int) -> Option<(File, Mark)> {
    if WAITING.get().lock().is_empty() {
        return None;
    }
    let access = match mode & libc::O_ACCMODE {
        libc::O_RDONLY => Access::READ_OK,
        libc::O_WRONLY => Access::WRITE_OK,
        _ => Access::READ_OK | Access::WRITE_OK,
    };
    check_access(path, access).ok()?;
    reuse(&path.metadata().ok()?, mode)
}

/// A waiting descriptor of that file with these `MODE` flags.
pub(super) fn reuse(wanted: &Metadata, mode: c_int) -> Option<(File, Mark)> {
    let suits = |(file, mark): &(File, Mark)| {
        mark.identity.is_some_and(|identity| identity.is_of(wanted))
            && status_flags(file.as_raw_fd()).is_some_and(|flags| flags & MODE == mode)
    };
    let mut waiting = WAITING.get().lock();
    let index = waiting.iter().position(suits)?;
    let (file, mark) = waiting.remove(index)?;
    Some((mark.claim(file)?, mark))
}

/// Whether this process holds an `fcntl` lock on any part of the file.
pub(super) fn has_record_lock(file: &File) -> bool {
    let mut lock = libc::flock { l_type: libc::F_WRLCK as _, l_whence: 0, l_start: 0, l_len: 0, l_pid: 0 };
    // Unlike F_GETLK, this also reports the caller's own locks.
    // SAFETY: the command fills one record.
    let is_answered = unsafe { libc::fcntl(file.as_raw_fd(), libc::F_OFD_GETLK, &raw mut lock) } == 0;
    if !is_answered || c_int::from(lock.l_type) == libc::F_UNLCK {
        return false;
    }
    // It reports only the first, behind which one of ours may lie.
    let (process, inode) = (std::process::id(), || file.metadata().map(|metadata| metadata.ino()));
    let is_listed =
        || inode().and_then(|inode| Ok(lists_lock(&fs::read_to_string("/proc/locks")?, process, inode)));
    lock.l_pid as u32 == process || is_listed().unwrap_or(false)
}

/// A line of the table reads `1: POSIX ADVISORY READ 1234 08:01:5678 0 EOF`.
fn lists_lock(table: &str, process: u32, inode: u64) -> bool {
    table.lines().any(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, "POSIX", _, _, holder, file, ..] => {
            holder.parse() == Ok(process)
                && file.rsplit(':').next().is_some_and(|number| number.parse() == Ok(inode))
        }
        _ => false,
    })
}
