//! An open node is an in-memory file that holds its own state, which therefore ends with its last descriptor.

use std::ffi::c_int;
use std::fs::File;
use std::os::fd::{FromRawFd, IntoRawFd};

use gpushim_sys::nvidia_module::NvHandle;

use crate::kernel;
use crate::machine::Gpu;

/// No other file of the simulator has these.
const SEALS: c_int = libc::F_SEAL_GROW | libc::F_SEAL_SHRINK | libc::F_SEAL_SEAL;
const MAGIC: u64 = u64::from_be_bytes(*b"nv-node!");

#[derive(Clone, Copy)]
pub enum Node {
    Control(Control),
    Device(Device),
}

/// It has room for one client with one GPU.
#[derive(Clone, Copy, Default)]
pub struct Control {
    /// The GPU whose node has been linked to this one.
    pub linked: Option<Gpu>,
    pub client: Option<NvHandle>,
    pub device: Option<(NvHandle, Gpu)>,
    pub subdevice: Option<NvHandle>,
}

#[derive(Clone, Copy)]
pub struct Device {
    pub gpu: Gpu,
    pub is_linked: bool,
    pub exposed: Option<Exposed>,
}

/// What `mmap` of a device node gives.
#[derive(Clone, Copy)]
pub struct Exposed {
    pub object: (NvHandle, NvHandle),
    pub offset: u64,
    pub len: usize,
}

#[repr(C)]
struct Record {
    magic: u64,
    node: Node,
}

impl Node {
    /// A new descriptor for this state, or an errno value.
    pub fn open(self, is_close_on_exec: bool) -> Result<c_int, c_int> {
        let flags = libc::MFD_ALLOW_SEALING | if is_close_on_exec { libc::MFD_CLOEXEC } else { 0 };
        // SAFETY: the name is a C string, and the descriptor is new.
        let file = unsafe {
            match libc::memfd_create(c"nvidia-node".as_ptr(), flags) {
                -1 => return Err(kernel::errno()),
                fd => File::from_raw_fd(fd),
            }
        };
        file.set_len(size_of::<Record>() as u64).map_err(|_| libc::ENOMEM)?;
        let fd = file.into_raw_fd();
        // SAFETY: the command touches no memory.
        unsafe { libc::fcntl(fd, libc::F_ADD_SEALS, SEALS) };
        self.store(fd);
        Ok(fd)
    }

    /// `None` for any other descriptor.
    pub fn load(fd: c_int) -> Option<Self> {
        let mut record = std::mem::MaybeUninit::<Record>::zeroed();
        // SAFETY: the buffer has the size that is given, and a record with the magic number came from `store`.
        unsafe {
            let is_ours = libc::fcntl(fd, libc::F_GET_SEALS) == SEALS
                && libc::pread(fd, record.as_mut_ptr().cast(), size_of::<Record>(), 0)
                    == size_of::<Record>() as isize
                && (*record.as_ptr()).magic == MAGIC;
            is_ours.then(|| record.assume_init().node)
        }
    }

    /// Writes through a mapping, since memory checkers object to padding in a system call's buffer.
    pub fn store(self, fd: c_int) {
        let (size, access) = (size_of::<Record>(), libc::PROT_READ | libc::PROT_WRITE);
        // SAFETY: the file is one record long, and the mapping is this function's own.
        unsafe {
            let record = kernel::mmap(std::ptr::null_mut(), size, access, libc::MAP_SHARED, fd, 0);
            assert_ne!(record, -1, "a node's state could not be mapped");
            (record as *mut Record).write(Record { magic: MAGIC, node: self });
            libc::syscall(libc::SYS_munmap, record, size);
        }
    }
}
