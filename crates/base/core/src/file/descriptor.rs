//! A descriptor that a file holds.
//!
//! The program can change its flags, close it, or put another file under its number, so every transfer checks
//! it first.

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
use crate::os::{Identity, MODE, StandardDescriptors, status_flags};
use crate::{Error, Result, bail, error};

#[derive(Debug)]
pub(super) struct Descriptor {
    file: ManuallyDrop<fs::File>,
    pub(super) mark: Mark,
    /// False for the program's own descriptor, and once this one has been closed.
    needs_closing: bool,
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
        let open = |waiting: c_int| {
            fs::File::options()
                .read(access != libc::O_WRONLY)
                .write(access != libc::O_RDONLY)
                .custom_flags(flags | waiting | libc::O_NOCTTY)
                .open(path)
        };
        // A FIFO that has just taken the file's place must not block us. Another process's lease must, as in `open`.
        let opened = match open(libc::O_NONBLOCK) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => open(0),
            opened => opened,
        };
        opened.map(|file| Self::new(Mark::private(&file, flags), file)).map_err(Error::from_io)
    }

    pub(super) fn duplicate(original: &Checked) -> Result<Self> {
        match original.metadata().ok().and_then(|file| closing::reuse(&file, original.flags & MODE)) {
            Some((file, mark)) => Ok(Self::new(mark, file)),
            None => owned::duplicate(&**original)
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
        Ok(Self { mark: Mark::shared(&file), file, needs_closing: false })
    }

    fn new(mark: Mark, file: fs::File) -> Self {
        Self { file: ManuallyDrop::new(file), mark, needs_closing: true }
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

    /// Closes it. Some file systems report a failed write only now.
    pub(super) fn close(mut self) -> Result<()> {
        self.close_once()
    }

    fn close_once(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.needs_closing) {
            return Ok(());
        }
        // SAFETY: this happens once, and only as the value goes away.
        closing::close(unsafe { ManuallyDrop::take(&mut self.file) }, self.mark).map_err(Error::from_io)
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        if let Err(error) = self.close_once() {
            log::error!("cannot close a file: {error}");
        }
    }
}

/// A descriptor, with the flags that it had when a transfer began.
pub(super) struct Checked<'a> {
    source: Source<'a>,
    pub(super) flags: c_int,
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

    pub(super) fn is_direct(&self) -> bool {
        self.flags & libc::O_DIRECT != 0
    }

    pub(super) fn appends(&self) -> bool {
        self.flags & libc::O_APPEND != 0
    }

    /// Whether the program can change its flags in the middle of a transfer.
    pub(super) fn is_shared(&self) -> bool {
        !self.descriptor().mark.is_private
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

impl From<Descriptor> for Checked<'_> {
    /// For a descriptor that has just been opened, and is closed with the result.
    fn from(descriptor: Descriptor) -> Self {
        let flags = status_flags(descriptor.file.as_raw_fd()).unwrap_or_default();
        Self { source: Source::Reopened(descriptor), flags }
    }
}

impl Deref for Checked<'_> {
    type Target = fs::File;

    fn deref(&self) -> &fs::File {
        &self.descriptor().file
    }
}

/// A name for the file behind `fd`, even if it has been renamed or removed, or the main thread has ended.
fn path_of(fd: RawFd) -> PathBuf {
    format!("/proc/thread-self/fd/{fd}").into()
}
