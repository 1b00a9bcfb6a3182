//! Opening a path, and adopting a descriptor.

use std::ffi::c_int;
use std::fs::{self, FileType};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::Path;

use super::File;
use crate::error::{Error, Result, bail};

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
        let open = || {
            // Opening a FIFO would wait for its other end, and opening a device may act on it.
            if let Ok(metadata) = path.metadata() {
                check_type(metadata.file_type())?;
            }
            let mut options = fs::File::options();
            options
                .read(read)
                .write(write)
                .create(create)
                .truncate(truncate)
                .custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY);
            let file = options.open(path).map_err(Error::from_io)?;
            check_type(file.metadata().map_err(Error::from_io)?.file_type()).map(|()| file)
        };
        let name = format!("\"{}\"", path.display());
        let file = open().map_err(|error| error.while_doing(format_args!("cannot open {name}")))?;
        Ok(Self::around(file, name, access))
    }

    /// Works on the file behind `fd` through a descriptor of its own, starting at position 0.
    /// The caller keeps `fd`, whose position and flags stay as they are.
    pub fn adopt(fd: RawFd) -> Result<Self> {
        let name = format!("descriptor {fd}");
        let (file, access) =
            duplicate(fd).map_err(|error| error.while_doing(format_args!("cannot adopt {name}")))?;
        Ok(Self::around(file, name, access))
    }

    fn around(buffered: fs::File, name: String, access: Access) -> Self {
        Self {
            name,
            access,
            buffered,
            cufile: Default::default(),
            direct: Default::default(),
            direct_refusal: Default::default(),
            preference: crate::settings::FILE_ROUTE.get_or_default().into(),
            last_choice: Default::default(),
            position: Default::default(),
        }
    }
}

fn duplicate(fd: RawFd) -> Result<(fs::File, Access)> {
    // SAFETY: neither command touches memory, and both fail cleanly on a bad descriptor.
    let (flags, copy) =
        unsafe { (libc::fcntl(fd, libc::F_GETFL), libc::fcntl(fd, libc::F_DUPFD_CLOEXEC, 3)) };
    if copy < 0 {
        return Err(Error::from_io(io::Error::last_os_error()));
    }
    // SAFETY: the descriptor is new, and ours.
    let file = unsafe { fs::File::from_raw_fd(copy) };
    let file_type = file.metadata().map_err(Error::from_io)?.file_type();
    check_type(file_type)?;
    if flags & libc::O_PATH != 0 {
        bail!(InvalidArgument, "it was opened with O_PATH, which allows neither reading nor writing");
    }
    let mode = flags & libc::O_ACCMODE;
    let access = Access { read: mode != libc::O_WRONLY, write: mode != libc::O_RDONLY, ..Access::default() };
    // A copy shares these flags, which would refuse ragged transfers or misplace writes.
    if flags & (libc::O_DIRECT | libc::O_APPEND) == 0 && file_type.is_file() {
        return Ok((file, access));
    }
    Ok((
        reopen(&file, access, 0).map_err(|error| error.while_doing("cannot open it again through /proc"))?,
        access,
    ))
}

/// Opens the same file afresh, even if it has been renamed or removed. Synchronous writes stay so.
pub(super) fn reopen(file: &fs::File, access: Access, flags: c_int) -> Result<fs::File> {
    // SAFETY: the command touches no memory.
    let synchronous =
        unsafe { libc::fcntl(file.as_raw_fd(), libc::F_GETFL) } & (libc::O_SYNC | libc::O_DSYNC);
    let path = format!("/proc/self/fd/{}", file.as_raw_fd());
    fs::File::options()
        .read(access.read)
        .write(access.write)
        .custom_flags(flags | synchronous)
        .open(path)
        .map_err(Error::from_io)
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
