//! A descriptor of ours, which the program may close and replace all the same, as with `closefrom`.

use std::ffi::c_int;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, IntoRawFd, RawFd};

use rustix::io::{FdFlags, fcntl_dupfd_cloexec, fcntl_getfd};

use crate::os::{Identity, descriptors};

/// Far above the numbers that the program gets next after closing ours.
const FIRST_DUPLICATE: RawFd = 200;

/// Tells our descriptor from one that the program has opened under its number, even for the same file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mark {
    pub(super) identity: Option<Identity>,
    pub(super) is_private: bool,
}

impl Mark {
    /// For a file that we have just opened with these flags.
    pub(super) fn private(file: &File, flags: c_int) -> Self {
        let is_private = descriptors::mark_as_ours(file.as_raw_fd());
        Self { identity: Identity::with_flags(file.as_raw_fd(), flags), is_private }
    }

    /// For a duplicate, which gets no mark, since the program's descriptor would show that too.
    pub(super) fn shared(file: &File) -> Self {
        Self { identity: Identity::of(file.as_raw_fd()), is_private: false }
    }

    /// The file if it is still ours. Otherwise it is let go without being closed.
    pub(super) fn claim(&self, file: File) -> Option<File> {
        let fd = file.as_raw_fd();
        let is_marked = fcntl_getfd(&file) == Ok(FdFlags::CLOEXEC)
            && (!self.is_private || descriptors::is_marked_as_ours(fd));
        if is_marked && Identity::of(fd) == self.identity {
            return Some(file);
        }
        let _ = file.into_raw_fd();
        None
    }
}

pub(super) fn duplicate(file: impl AsFd) -> io::Result<File> {
    let from = |lowest: RawFd| fcntl_dupfd_cloexec(&file, lowest);
    Ok(from(FIRST_DUPLICATE).or_else(|_| from(libc::STDERR_FILENO + 1))?.into())
}
