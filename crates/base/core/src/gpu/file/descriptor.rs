//! The one descriptor that a file holds.
//!
//! The host can change its flags, close it, or put another file under its number, so every transfer checks
//! it first. A transfer that wants the other caching mode opens the file again, for its own length only.

use std::ffi::c_int;
use std::fs;
use std::io;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use super::closing;
use super::owned::{self, Mark};
use crate::descriptors::{Identity, MODE, StandardDescriptors, status_flags};
use crate::error::{Error, Result, bail, error};

#[derive(Debug)]
pub(super) struct Descriptor {
    file: ManuallyDrop<fs::File>,
    mark: Mark,
    /// It is the host's own, which keeps it open.
    is_borrowed: bool,
}

impl Descriptor {
    /// Opens `path` with the flags of `open`. A descriptor that is only waiting to be closed may stand in.
    pub(super) fn open(path: &Path, flags: c_int) -> Result<Self> {
        if let Some((file, mark)) = closing::reuse_for_path(path, flags & MODE) {
            let reused = Self::new(mark, file);
            return match flags & libc::O_TRUNC {
                0 => Ok(reused),
                _ => reused.file.set_len(0).map(|()| reused).map_err(Error::from_io),
            };
        }
        let (access, _reserved) = (flags & libc::O_ACCMODE, StandardDescriptors::reserve());
        let opened = fs::File::options()
            .read(access != libc::O_WRONLY)
            .write(access != libc::O_RDONLY)
            .custom_flags(flags | libc::O_NONBLOCK | libc::O_NOCTTY)
            .open(path);
        opened.map(|file| Self::new(Mark::private(&file, flags), file)).map_err(Error::from_io)
    }

    pub(super) fn duplicate(original: &Checked) -> Result<Self> {
        match original.metadata().ok().and_then(|file| closing::reuse(&file, original.flags & MODE)) {
            Some((file, mark)) => Ok(Self::new(mark, file)),
            None => owned::duplicate(original.as_raw_fd())
                .map(|file| Self::new(Mark::shared(&file), file))
                .map_err(Error::from_io),
        }
    }

    /// # Safety
    /// If `fd` is open, the caller may use it.
    pub(super) unsafe fn borrow(fd: RawFd) -> Result<Self> {
        status_flags(fd).ok_or_else(|| Error::from_io(io::Error::last_os_error()))?;
        // SAFETY: it is open. A borrowed descriptor is never closed, and is checked before each use.
        let file = ManuallyDrop::new(unsafe { fs::File::from_raw_fd(fd) });
        Ok(Self { mark: Mark::shared(&file), file, is_borrowed: true })
    }

    fn new(mark: Mark, file: fs::File) -> Self {
        Self { file: ManuallyDrop::new(file), mark, is_borrowed: false }
    }

    /// The descriptor as it is now, if it still names our file.
    pub(super) fn check(&self) -> Result<Checked<'_>> {
        let fd = self.file.as_raw_fd();
        match status_flags(fd).filter(|&flags| Identity::with_flags(fd, flags) == self.mark.identity) {
            Some(flags) => Ok(Checked { source: Source::Held(self), flags }),
            None => Err(error!(
                InvalidState,
                "the program has closed descriptor {fd}, which libgpushim was using"
            )
            .with_errno(libc::EBADF)),
        }
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        if !self.is_borrowed {
            // SAFETY: the field is not used again.
            closing::close(unsafe { ManuallyDrop::take(&mut self.file) }, self.mark);
        }
    }
}

/// A descriptor, with the flags that it had when a transfer began.
pub(super) struct Checked<'a> {
    source: Source<'a>,
    flags: c_int,
}

enum Source<'a> {
    Held(&'a Descriptor),
    Reopened(Descriptor),
}

impl Checked<'_> {
    fn descriptor(&self) -> &Descriptor {
        match &self.source {
            Source::Held(descriptor) => descriptor,
            Source::Reopened(descriptor) => descriptor,
        }
    }

    /// The same descriptor, for as long as this is borrowed.
    pub(super) fn alias(&self) -> Checked<'_> {
        Checked { source: Source::Held(self.descriptor()), flags: self.flags }
    }

    pub(super) fn flags(&self) -> c_int {
        self.flags
    }

    pub(super) fn is_direct(&self) -> bool {
        self.flags & libc::O_DIRECT != 0
    }

    pub(super) fn appends(&self) -> bool {
        self.flags & libc::O_APPEND != 0
    }

    /// Whether the host can change its flags in the middle of a transfer.
    pub(super) fn is_shared(&self) -> bool {
        !self.descriptor().mark.is_private()
    }

    /// The file with or without `O_DIRECT`, for a caller who can do without.
    pub(super) fn for_speed(&self, is_direct: bool, access: c_int) -> Result<Checked<'_>> {
        if self.is_direct() != is_direct {
            self.check_unlocked()?;
        }
        self.with_mode(is_direct, access)
    }

    /// The file for reading and writing, which a shared mapping needs.
    pub(super) fn for_mapping(&self) -> Result<Checked<'_>> {
        if self.flags & libc::O_ACCMODE == libc::O_RDWR {
            return Ok(self.alias());
        }
        self.check_unlocked()?;
        Ok(Checked { source: Source::Reopened(self.reopen(libc::O_RDWR)?), flags: libc::O_RDWR })
    }

    fn check_unlocked(&self) -> Result<()> {
        if closing::has_record_lock(self) {
            bail!(
                InvalidState,
                "the program holds a record lock on it, which closing a second descriptor would release"
            );
        }
        Ok(())
    }

    /// The file with or without `O_DIRECT`, and if possible without `O_APPEND`.
    pub(super) fn with_mode(&self, is_direct: bool, access: c_int) -> Result<Checked<'_>> {
        let reopen = || {
            let mode = access | if is_direct { libc::O_DIRECT } else { 0 };
            self.reopen(mode).map(|descriptor| Checked { source: Source::Reopened(descriptor), flags: mode })
        };
        match self.is_direct() == is_direct {
            true if self.appends() && access != libc::O_RDONLY => Ok(reopen().unwrap_or(self.alias())),
            true => Ok(self.alias()),
            false => reopen().map_err(|error| {
                error.while_doing(format_args!(
                    "cannot open it {} O_DIRECT",
                    if is_direct { "with" } else { "without" }
                ))
            }),
        }
    }

    /// Opens the file afresh. Synchronous writes stay so.
    pub(super) fn reopen(&self, mode: c_int) -> Result<Descriptor> {
        // SAFETY: the command touches no memory.
        if matches!(unsafe { libc::fcntl(self.as_raw_fd(), libc::F_GETLEASE) }, libc::F_RDLCK | libc::F_WRLCK)
        {
            bail!(InvalidState, "the program holds a lease on it, which opening it again would break");
        }
        Descriptor::open(&path_of(self.as_raw_fd()), mode | self.flags & (libc::O_SYNC | libc::O_DSYNC))
    }
}

impl Deref for Checked<'_> {
    type Target = fs::File;

    fn deref(&self) -> &fs::File {
        &self.descriptor().file
    }
}

/// A name for the file behind `fd`, even if it has been renamed or removed, or the main thread has ended.
pub(super) fn path_of(fd: RawFd) -> PathBuf {
    format!("/proc/thread-self/fd/{fd}").into()
}
