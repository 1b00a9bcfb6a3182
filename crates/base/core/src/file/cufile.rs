//! The route through NVIDIA's cuFile.

use std::fs;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::ptr;
use std::sync::OnceLock;

use gpushim_sys::cufile::*;

use super::descriptor::{Checked, Descriptor};
use super::{closing, owned, p2pdma};
use crate::os::{FirstUse, StandardDescriptors, status_flags};
use crate::transfer::{Block, Part};
use crate::vendor::cufile;
use crate::workers::Progress;
use crate::{Direction, Error, Result, bail, settings};

/// The kernel module's first device. Its `/proc` entry also shows in containers that cannot use it.
const DEVICE_NODE: &str = "/dev/nvidia-fs0";
/// A request can be cancelled only between calls.
const LARGEST_READ: usize = 256 << 20;
/// Above its `min_io_threshold_size_kb`, cuFile shares a call among threads, which write out of order.
const LARGEST_WRITE: usize = 8 << 20;
const LOG_FILE: &str = "cufile.log";

/// Without the module cuFile only imitates direct transfers, and takes up to 2 s to start.
pub(super) fn is_kernel_module_present() -> bool {
    // A folder of that name is how users get past the check of a program that wants the node.
    Path::new(DEVICE_NODE).metadata().is_ok_and(|node| !node.is_dir())
}

/// Succeeds if GPUDirect Storage is present. This does not start cuFile.
pub fn check_storage_is_direct() -> Result<()> {
    if !is_kernel_module_present() && !p2pdma::is_set_up() {
        bail!(
            Unsupported,
            "{DEVICE_NODE} does not exist; load the nvidia-fs kernel module, and give a container its device nodes, \
             or set up PCI P2PDMA in both the driver and cufile.json"
        );
    }
    cufile::search()?.library().map(drop)
}

/// Opens cuFile's driver, once. It is never closed, since other users in the process share it.
pub(super) fn start() -> Result<()> {
    static STARTED: FirstUse<Result<()>> = FirstUse::new();
    // Not remembered with the rest: the search fails only for a shortage that may pass.
    let search = cufile::search()?;
    let open = || {
        search.library()?;
        let _reserved = StandardDescriptors::reserve();
        let _tidy = SideEffects::watch();
        Ok(cufile::cuFileDriverOpen()?)
    };
    STARTED.get_or_try(|| Ok(open()))?.clone()
}

/// Undoes, on drop, what cuFile does to its program: it may close standard input, and it leaves a log behind.
struct SideEffects {
    stdin: Option<fs::File>,
    is_log_unwanted: bool,
}

impl SideEffects {
    fn watch() -> Self {
        let is_log_unwanted = !settings::has_cufile_log_setting() && fs::symlink_metadata(LOG_FILE).is_err();
        let stdin = owned::duplicate(rustix::stdio::stdin()).ok();
        Self { stdin, is_log_unwanted }
    }
}

impl Drop for SideEffects {
    fn drop(&mut self) {
        if let Some(stdin) = self.stdin.take() {
            let _ = status_flags(libc::STDIN_FILENO).is_none().then(|| rustix::stdio::dup2_stdin(&stdin));
            let mark = owned::Mark::shared(&stdin);
            let _ = closing::close(stdin, mark);
        }
        if self.is_log_unwanted {
            let _ = fs::remove_file(LOG_FILE);
        }
    }
}

/// A file's handle in cuFile, which is made at first need. Dropping it may call cuFile.
#[derive(Debug, Default)]
pub(crate) struct CufileHandle(OnceLock<Result<Registration>>);

impl CufileHandle {
    /// cuFile has been started.
    pub(super) fn register(&self, file: &Checked) -> Result<&Registration> {
        self.0.get_or_init(|| Registration::new(file)).as_ref().map_err(Error::clone)
    }

    pub(super) fn close(self) -> Result<()> {
        let Some(Ok(Registration { handle, descriptor })) = self.0.into_inner() else { return Ok(()) };
        drop(handle);
        descriptor.close()
    }
}

#[derive(Debug)]
pub(super) struct Registration {
    /// The handle comes first, since it must be dropped before its descriptor.
    handle: Handle,
    /// cuFile keeps the number that it is given, and transfers directly only if that has `O_DIRECT`.
    descriptor: Descriptor,
}

#[derive(Debug)]
struct Handle(CUfileHandle_t);

// SAFETY: cuFile takes a handle from any thread, and from several at once.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl Registration {
    fn new(file: &Checked) -> Result<Self> {
        let is_suitable = file.is_direct() && !file.appends();
        let direct = (!is_suitable).then(|| file.reopen(file.flags & libc::O_ACCMODE | libc::O_DIRECT).ok());
        let descriptor = direct.flatten().map_or_else(|| Descriptor::duplicate(file), Ok)?;
        let fd = descriptor.check()?.as_raw_fd();
        let _reserved = StandardDescriptors::reserve();
        let (mut handle, mut description) = (ptr::null_mut(), CUfileDescr_t::of(fd));
        // SAFETY: the description is that of an open descriptor, with no operations table.
        unsafe { cufile::cuFileHandleRegister(&mut handle, &mut description) }?;
        Ok(Self { handle: Handle(handle), descriptor })
    }

    /// The part is device memory, whose context is current.
    pub(super) fn exchange(&self, part: Part) -> Result<Progress> {
        if self.descriptor.check()?.appends() && part.direction == Direction::FromDevice {
            return Err(super::io::would_append());
        }
        let is_read = part.direction == Direction::ToDevice;
        let exchange = |offset: usize, block: Block| {
            Progress::until(block.len(), |count| {
                part.report(offset + count);
                part.monitor.check()?;
                let (memory, at) =
                    ((block.buffer.start + count as u64) as *mut _, block.outer.start as i64 + count as i64);
                let len = (block.len() - count).min(if is_read { LARGEST_READ } else { LARGEST_WRITE });
                // SAFETY: the handle is registered, and the rest of the block is device memory.
                match unsafe {
                    if is_read {
                        cufile::cuFileRead(self.handle.0, memory, len, at, 0)
                    } else {
                        cufile::cuFileWrite(self.handle.0, memory, len, at, 0)
                    }
                }? {
                    0 if !is_read => bail!(Io, "cuFile wrote nothing"),
                    moved => Ok(moved),
                }
            })
        };
        Ok(Progress::of_each(part.blocks().map(|(offset, block)| (block.len(), exchange(offset, block)))))
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the handle is registered, and is not used again.
        let _ = unsafe { cufile::cuFileHandleDeregister(self.0) };
    }
}
