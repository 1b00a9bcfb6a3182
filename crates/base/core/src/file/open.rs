//! Opening a path, and adopting a descriptor.

use std::ffi::c_int;
use std::fs::FileType;
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;
use std::sync::Arc;

use super::descriptor::Descriptor;
use super::{CufileHandle, File};
use crate::os::{Mutex, note_data_file};
use crate::{Error, Result, bail, both, settings};

/// What may be done with a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    /// It can be read.
    pub read: bool,
    /// It can be written.
    pub write: bool,
    /// A missing file is created. Needs `write`.
    pub create: bool,
    /// An existing file is emptied. Needs `write`.
    pub truncate: bool,
}

impl Access {
    /// Reading alone.
    pub const READ: Self = Self { read: true, write: false, create: false, truncate: false };

    /// What a descriptor with these status flags allows.
    fn of_flags(flags: c_int) -> Result<Self> {
        if flags & libc::O_PATH != 0 {
            bail!(InvalidArgument, "it was opened with O_PATH, which allows neither reading nor writing");
        }
        let mode = flags & libc::O_ACCMODE;
        Ok(Self { read: mode != libc::O_WRONLY, write: mode != libc::O_RDONLY, ..Self::default() })
    }

    pub(super) fn flags(self) -> c_int {
        let mode = match (self.read, self.write) {
            (_, false) => libc::O_RDONLY,
            (false, true) => libc::O_WRONLY,
            (true, true) => libc::O_RDWR,
        };
        mode | if self.create { libc::O_CREAT } else { 0 } | if self.truncate { libc::O_TRUNC } else { 0 }
    }
}

impl File {
    /// Opens a regular file or a block device. This neither needs nor starts CUDA.
    pub fn open(path: &Path, access: Access) -> Result<Self> {
        let Access { read, write, create, truncate } = access;
        if !write && (!read || create || truncate) {
            bail!(
                InvalidArgument,
                "a file must be opened for reading or writing, and for writing to be created or truncated"
            );
        }
        let name = format!("\"{}\"", path.display());
        let descriptor = open(path, access.flags())
            .map_err(|error| error.while_doing(format_args!("cannot open {name}")))?;
        Ok(Self::around(descriptor, name, access))
    }

    /// Works on the file behind `fd` through a duplicate, starting at position 0. The caller keeps `fd`,
    /// whose position and flags stay as they are.
    pub fn from_fd(fd: impl AsFd) -> Result<Self> {
        // SAFETY: the descriptor is lent to this call.
        unsafe { Self::from_raw_fd(fd.as_fd().as_raw_fd()) }
    }

    /// Like [`File::from_fd`]. A number that is not open gives an error.
    ///
    /// # Safety
    /// If `fd` is open, the caller may use it.
    pub unsafe fn from_raw_fd(fd: RawFd) -> Result<Self> {
        Self::adopting(fd, || {
            // SAFETY: the caller's promise.
            let (original, access) = unsafe { inspect(fd) }?;
            Ok((Descriptor::duplicate(&original.check()?)?, access))
        })
    }

    /// Works through `fd` itself. Once the caller has closed it, transfers fail.
    ///
    /// # Safety
    /// If `fd` is open, the caller may use it.
    pub(crate) unsafe fn borrow_raw_fd(fd: RawFd) -> Result<Self> {
        // SAFETY: the caller's promise.
        Self::adopting(fd, || unsafe { inspect(fd) })
    }

    fn adopting(fd: RawFd, take: impl FnOnce() -> Result<(Descriptor, Access)>) -> Result<Self> {
        let name = format!("descriptor {fd}");
        let (descriptor, access) =
            take().map_err(|error| error.while_doing(format_args!("cannot adopt {name}")))?;
        note_data_file(fd);
        Ok(Self::around(descriptor, name, access))
    }

    /// Closes it. Unlike dropping it, this returns a failed write that the file system reports only now, as NFS may.
    pub fn close(self) -> Result<()> {
        let closed = both(self.descriptor.close(), self.second_writers.close());
        // cuFile comes last, since a descriptor of its own would take the failure and drop it.
        let closed = both(closed, Arc::into_inner(self.cufile).map_or(Ok(()), CufileHandle::close));
        closed.map_err(|error| error.while_doing(format_args!("cannot close {}", self.name)))
    }

    pub(super) fn around(descriptor: Descriptor, name: String, access: Access) -> Self {
        Self {
            name,
            access,
            descriptor,
            second_writers: Default::default(),
            cufile: Default::default(),
            storage: Default::default(),
            direct_refusal: Default::default(),
            preference: Mutex::new(settings::FILE_ROUTE.get_or(None)),
            last_choice: Default::default(),
            position: Default::default(),
        }
    }
}

/// Gives up one share in the file. The last one closes it.
pub fn release(file: Arc<File>) -> Result<()> {
    Arc::into_inner(file).map_or(Ok(()), File::close)
}

fn open(path: &Path, flags: c_int) -> Result<Descriptor> {
    // Opening a FIFO would wake its other end, and opening a device may act on it.
    if let Ok(metadata) = path.metadata() {
        check_type(metadata.file_type())?;
    }
    let descriptor = Descriptor::open(path, flags)?;
    check_type(descriptor.check()?.metadata().map_err(Error::from_io)?.file_type())?;
    Ok(descriptor)
}

/// # Safety
/// If `fd` is open, the caller may use it.
unsafe fn inspect(fd: RawFd) -> Result<(Descriptor, Access)> {
    // SAFETY: the caller's promise.
    let descriptor = unsafe { Descriptor::borrow(fd) }?;
    let file = descriptor.check()?;
    check_type(file.metadata().map_err(Error::from_io)?.file_type())?;
    let access = Access::of_flags(file.flags)?;
    drop(file);
    Ok((descriptor, access))
}

fn check_type(file_type: FileType) -> Result<()> {
    let what = match file_type {
        kind if kind.is_file() || kind.is_block_device() => return Ok(()),
        kind if kind.is_dir() => "directory",
        kind if kind.is_fifo() => "FIFO or pipe",
        kind if kind.is_socket() => "socket",
        _ => "character device or other special file",
    };
    bail!(InvalidArgument, "it is a {what}, not a regular file or block device")
}
