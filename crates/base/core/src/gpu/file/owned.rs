//! A descriptor of ours, which the host may close and replace all the same, as with `closefrom`.

use std::ffi::c_int;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd, RawFd};

use crate::descriptors::Identity;

/// Linux's commands for the signal of asynchronous I/O, which is never sent without `O_ASYNC`.
const F_SETSIG: c_int = 10;
const F_GETSIG: c_int = 11;
/// Far above the numbers that the host gets next after closing ours.
const FIRST_DUPLICATE: RawFd = 200;

/// Tells our descriptor from one that the host has opened under its number, even for the same file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mark {
    pub(super) identity: Option<Identity>,
    is_private: bool,
}

impl Mark {
    /// For a file that we have just opened with these flags.
    pub(super) fn private(file: &File, flags: c_int) -> Self {
        // SAFETY: the command touches no memory.
        let is_private = unsafe { libc::fcntl(file.as_raw_fd(), F_SETSIG, libc::SIGURG) } == 0;
        Self { identity: Identity::with_flags(file.as_raw_fd(), flags), is_private }
    }

    /// For a duplicate. All that could be marked is the host's too.
    pub(super) fn shared(file: &File) -> Self {
        Self { identity: Identity::of(file.as_raw_fd()), is_private: false }
    }

    pub(super) fn is_private(&self) -> bool {
        self.is_private
    }

    /// The file if it is still ours. Otherwise it is let go without being closed.
    pub(super) fn claim(&self, file: File) -> Option<File> {
        let fd = file.as_raw_fd();
        // SAFETY: neither command touches memory.
        let is_marked = unsafe {
            libc::fcntl(fd, libc::F_GETFD) == libc::FD_CLOEXEC
                && (!self.is_private || libc::fcntl(fd, F_GETSIG) == libc::SIGURG)
        };
        if is_marked && Identity::of(fd) == self.identity {
            return Some(file);
        }
        let _ = file.into_raw_fd();
        None
    }
}

pub(super) fn duplicate(fd: RawFd) -> io::Result<File> {
    // SAFETY: the command touches no memory.
    let from = |lowest: RawFd| unsafe { libc::fcntl(fd, libc::F_DUPFD_CLOEXEC, lowest) };
    let copy = [FIRST_DUPLICATE, libc::STDERR_FILENO + 1].into_iter().map(from).find(|&copy| copy >= 0);
    // SAFETY: the descriptor is new, and ours.
    copy.map(|copy| unsafe { File::from_raw_fd(copy) }).ok_or_else(io::Error::last_os_error)
}
