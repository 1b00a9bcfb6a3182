//! The in-memory files that hold device memory, and the descriptors that programs get for them.

use std::ffi::{CString, c_int};
use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};

use gpushim_sim_control::{above_standard_streams, complain};
use gpushim_sys::cuda::*;

use crate::outcome::Outcome;

const NAME: &str = "gpushim-sim:";
/// Means nothing to such a file, and tells a program's descriptors from the simulator's own.
const HANDED_OUT: c_int = libc::O_NONBLOCK;

/// An inode number.
pub type FileId = u64;

pub fn system_error(_: io::Error) -> CUresult {
    CUDA_ERROR_OPERATING_SYSTEM
}

/// A sparse file. Any process that has a descriptor can read its `label`.
pub fn create(label: &str, size: u64) -> Outcome<File> {
    let name = CString::new(format!("{NAME}{label}")).expect("labels are plain words");
    // SAFETY: the name is a C string.
    let fd = unsafe { libc::memfd_create(name.as_ptr(), libc::MFD_CLOEXEC | libc::MFD_ALLOW_SEALING) };
    if fd < 0 {
        return Err(CUDA_ERROR_OPERATING_SYSTEM);
    }
    // SAFETY: the descriptor is new, and ours.
    let file = above_standard_streams(unsafe { File::from_raw_fd(fd) }).map_err(system_error)?;
    file.set_len(size).map_err(system_error)?;
    Ok(file)
}

/// A file that has a size, and that nobody can write.
pub fn sealed(size: u64) -> Outcome<File> {
    let file = create("opaque", size)?;
    // SAFETY: the command touches no memory.
    let result = unsafe { libc::fcntl(file.as_raw_fd(), libc::F_ADD_SEALS, libc::F_SEAL_WRITE) };
    if result == 0 { Ok(file) } else { Err(CUDA_ERROR_OPERATING_SYSTEM) }
}

/// A descriptor's number in a process.
#[derive(Clone, Copy)]
pub struct Descriptor {
    pub process: u32,
    pub number: RawFd,
}

impl Descriptor {
    pub fn ours(number: RawFd) -> Self {
        Self { process: std::process::id(), number }
    }

    fn path(self) -> String {
        match self.process {
            // Our number is no use where /proc belongs to another PID namespace.
            ours if ours == std::process::id() => format!("/proc/self/fd/{}", self.number),
            other => format!("/proc/{other}/fd/{}", self.number),
        }
    }

    /// `None` unless it is open on a file from `create`.
    pub fn label(self) -> Option<String> {
        let explain = |error: &io::Error| {
            if error.kind() == io::ErrorKind::PermissionDenied {
                complain(&format!(
                    "cannot read {}; processes that share memory must have the same user",
                    self.path()
                ));
            }
        };
        let target = fs::read_link(self.path()).inspect_err(explain).ok()?;
        let name = target.to_str()?.strip_prefix("/memfd:")?.strip_prefix(NAME)?;
        Some(name.trim_end_matches(" (deleted)").to_owned())
    }

    /// Opens its file anew. Nothing but a file from `create` is ever opened.
    pub fn open(self) -> Outcome<File> {
        self.label().ok_or(CUDA_ERROR_INVALID_HANDLE)?;
        File::options()
            .read(true)
            .write(true)
            .open(self.path())
            .and_then(above_standard_streams)
            .map_err(system_error)
    }
}

/// A new descriptor for the program to close. If it is not `mappable`, it cannot be read either.
pub fn hand_out(file: &File, mappable: bool) -> Outcome<File> {
    let path = Descriptor::ours(file.as_raw_fd()).path();
    File::options().read(mappable).write(true).custom_flags(HANDED_OUT).open(path).map_err(system_error)
}

/// The file of each descriptor from `hand_out`, or copy of one, that is open in this process.
pub fn handed_out() -> Vec<FileId> {
    let file_of = |entry: fs::DirEntry| {
        let descriptor = Descriptor::ours(entry.file_name().to_str()?.parse().ok()?);
        descriptor.label()?;
        // SAFETY: the command touches no memory.
        let flags = unsafe { libc::fcntl(descriptor.number, libc::F_GETFL) };
        fs::metadata(entry.path()).ok().filter(|_| flags & HANDED_OUT != 0).map(|metadata| metadata.ino())
    };
    fs::read_dir("/proc/self/fd").into_iter().flatten().flatten().filter_map(file_of).collect()
}

/// Gives a range's RAM back. It reads as zeros afterwards.
pub fn discard(file: &File, range: Range<u64>) {
    let punch = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
    // SAFETY: the call touches no memory.
    unsafe { libc::fallocate(file.as_raw_fd(), punch, range.start as i64, (range.end - range.start) as i64) };
}

/// Moves a range to the start of another file, leaving out what has never been written.
pub fn move_range(from: &File, range: Range<u64>, to: &File) -> io::Result<()> {
    // SAFETY: the call touches no memory, and nothing uses the file's position.
    let seek =
        |at: u64, whence| u64::try_from(unsafe { libc::lseek(from.as_raw_fd(), at as i64, whence) }).ok();
    let (mut buffer, mut at) = (vec![0; 1 << 20], range.start);
    while let Some(data) = seek(at, libc::SEEK_DATA).filter(|data| *data < range.end) {
        at = seek(data, libc::SEEK_HOLE).unwrap_or(u64::MAX).min(range.end).min(data + buffer.len() as u64);
        let bytes = &mut buffer[..(at - data) as usize];
        from.read_exact_at(bytes, data)?;
        to.write_all_at(bytes, data - range.start)?;
    }
    discard(from, range);
    Ok(())
}
