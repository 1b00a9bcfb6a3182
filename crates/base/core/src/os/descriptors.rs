//! Sharing the table of descriptors with the program.

use std::ffi::c_int;
use std::fs::Metadata;
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rustix::fs::{Access, Stat};

use super::{Mutex, PerProcess};

/// The flags that decide what a read or a write does.
pub(crate) const MODE: c_int =
    libc::O_ACCMODE | libc::O_SYNC | libc::O_DSYNC | libc::O_DIRECT | libc::O_APPEND;

#[derive(Default)]
struct Reservations {
    count: usize,
    placeholders: Vec<c_int>,
}

static RESERVATIONS: PerProcess<Mutex<Reservations>> = PerProcess::new();

/// While it lives, nothing that we or a vendor library open gets the number 0, 1 or 2. A daemon may have
/// closed those, and whatever is then printed would go into the file that took their place.
///
/// The vacant ones hold `O_PATH` descriptors meanwhile, on which I/O fails as it does on closed ones.
/// Moving a descriptor afterwards would be too late for another thread's output.
pub(crate) struct StandardDescriptors(&'static Mutex<Reservations>);

impl StandardDescriptors {
    pub(crate) fn reserve() -> Self {
        let shared = RESERVATIONS.get();
        let mut reservations = shared.lock();
        reservations.count += 1;
        for _ in (0..=libc::STDERR_FILENO).filter(|&fd| status_flags(fd).is_none()) {
            // SAFETY: the path is a C string.
            let placeholder = unsafe { libc::open(c"/".as_ptr(), libc::O_PATH | libc::O_CLOEXEC) };
            reservations.placeholders.extend((placeholder >= 0).then_some(placeholder));
        }
        Self(shared)
    }
}

impl Drop for StandardDescriptors {
    fn drop(&mut self) {
        let mut reservations = self.0.lock();
        reservations.count -= 1;
        if reservations.count > 0 {
            return;
        }
        // The program may have put a file of its own there since, with `dup2`.
        let is_ours = |&fd: &c_int| status_flags(fd).is_some_and(|flags| flags & libc::O_PATH != 0);
        for placeholder in std::mem::take(&mut reservations.placeholders).into_iter().filter(is_ours) {
            // SAFETY: it is the descriptor that `reserve` opened.
            unsafe { libc::close(placeholder) };
        }
    }
}

/// The access mode and status flags of `fd`, or `None` if it is not open.
pub(crate) fn status_flags(fd: c_int) -> Option<c_int> {
    // SAFETY: the command touches no memory, and changes nothing.
    Some(unsafe { libc::fcntl(fd, libc::F_GETFL) }).filter(|&flags| flags >= 0)
}

/// Whether `path` could be opened for `access`, found without opening it.
pub(crate) fn check_access(path: &Path, access: Access) -> std::io::Result<()> {
    let path = std::ffi::CString::new(path.as_os_str().as_encoded_bytes())?;
    // SAFETY: the path is a C string. Sandboxes wrap this function, which rustix would bypass.
    match unsafe { libc::faccessat(libc::AT_FDCWD, path.as_ptr(), access.bits(), libc::AT_EACCESS) } {
        0 => Ok(()),
        _ => Err(std::io::Error::last_os_error()),
    }
}

/// Linux's commands for the signal of asynchronous I/O, which is never sent without `O_ASYNC`.
const F_SETSIG: c_int = 10;
const F_GETSIG: c_int = 11;

/// Marks a file that the library has opened, to tell it from one that gets its number after a `closefrom`.
pub(crate) fn mark_as_ours(fd: RawFd) -> bool {
    // SAFETY: the command touches no memory.
    unsafe { libc::fcntl(fd, F_SETSIG, libc::SIGURG) == 0 }
}

pub(crate) fn is_marked_as_ours(fd: RawFd) -> bool {
    // SAFETY: the command touches no memory.
    unsafe { libc::fcntl(fd, F_GETSIG) == libc::SIGURG }
}

/// Tells a file from every other, also from a later one with the same inode number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Identity {
    device: u64,
    inode: u64,
    generation: libc::c_long,
    /// For file systems with no generation. An overlay changes it when a file is first written, so only
    /// descriptors that can write have it.
    birth: Option<(i64, u32)>,
}

impl Identity {
    /// `None` if `fd` is not open.
    pub(crate) fn of(fd: RawFd) -> Option<Self> {
        Self::with_flags(fd, status_flags(fd)?)
    }

    /// The same for a caller who knows the descriptor's access mode.
    pub(crate) fn with_flags(fd: RawFd, flags: c_int) -> Option<Self> {
        let can_write = flags & libc::O_ACCMODE != libc::O_RDONLY;
        let mut status = MaybeUninit::<libc::statx>::zeroed();
        let (flags, wanted) =
            (libc::AT_EMPTY_PATH | libc::AT_STATX_DONT_SYNC, libc::STATX_INO | libc::STATX_BTIME);
        let mut generation = 0;
        // SAFETY: the record is valid when zeroed, and `fd` is open. Each call writes only its own result, and only a
        // regular file is asked for its generation, since a device could take the request for one of its own.
        unsafe {
            // `fstat` makes a network file system flush its writes, but old sandboxes allow nothing else.
            if libc::statx(fd, c"".as_ptr(), flags, wanted, status.as_mut_ptr()) != 0 {
                let Stat { st_dev, st_ino, .. } = rustix::fs::fstat(BorrowedFd::borrow_raw(fd)).ok()?;
                return Some(Self { device: st_dev, inode: st_ino, generation, birth: None });
            }
            let status = status.assume_init();
            if libc::mode_t::from(status.stx_mode) & libc::S_IFMT == libc::S_IFREG {
                libc::ioctl(fd, libc::FS_IOC_GETVERSION, &raw mut generation);
            }
            let has_birth = generation == 0 && can_write && status.stx_mask & libc::STATX_BTIME != 0;
            Some(Self {
                device: libc::makedev(status.stx_dev_major, status.stx_dev_minor),
                inode: status.stx_ino,
                generation,
                birth: has_birth.then_some((status.stx_btime.tv_sec, status.stx_btime.tv_nsec)),
            })
        }
    }

    /// The numbers of its device and its inode.
    pub(crate) fn inode(self) -> (u64, u64) {
        (self.device, self.inode)
    }

    pub(crate) fn is_of(&self, file: &Metadata) -> bool {
        self.inode() == (file.dev(), file.ino())
    }
}

/// The inode behind descriptor 2, if the program has given us that as a data file.
static DATA_ON_STANDARD_ERROR: AtomicU64 = AtomicU64::new(0);

/// A daemon that has closed standard error gets that number for the next file that it opens.
pub(crate) fn note_data_file(fd: RawFd) {
    if let Some(identity) = (fd == libc::STDERR_FILENO).then(|| Identity::of(fd)).flatten() {
        DATA_ON_STANDARD_ERROR.store(identity.inode, Relaxed);
    }
}

pub(crate) fn is_standard_error_a_data_file() -> bool {
    let inode = DATA_ON_STANDARD_ERROR.load(Relaxed);
    inode != 0 && Identity::of(libc::STDERR_FILENO).is_some_and(|identity| identity.inode == inode)
}

pub(crate) fn is_out_of_descriptors() -> bool {
    let code = std::fs::File::open("/").err().and_then(|error| error.raw_os_error());
    matches!(code, Some(libc::EMFILE | libc::ENFILE))
}
