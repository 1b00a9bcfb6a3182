//! The route through NVIDIA's cuFile.

use std::fs;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::ptr;
use std::sync::OnceLock;

use gpushim_sys::cufile::*;

use super::descriptor::{Checked, Descriptor};
use super::p2pdma;
use crate::descriptors::StandardDescriptors;
use crate::error::{Error, Result, bail, error};
use crate::gpu::Direction;
use crate::gpu::transfer::{Block, Part, Progress};
use crate::settings;
use crate::sync::FirstUse;
use crate::vendor::cufile;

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

/// Undoes, on drop, what cuFile does to its host: it may close standard input, and it leaves a log behind.
struct SideEffects {
    stdin: Option<fs::File>,
    is_log_unwanted: bool,
}

impl SideEffects {
    fn watch() -> Self {
        let is_log_unwanted = !settings::has_cufile_log_setting() && fs::symlink_metadata(LOG_FILE).is_err();
        let stdin = super::owned::duplicate(libc::STDIN_FILENO).ok();
        Self { stdin, is_log_unwanted }
    }
}

impl Drop for SideEffects {
    fn drop(&mut self) {
        if let Some(stdin) = self.stdin.take() {
            // SAFETY: descriptor 0 is only filled if it is vacant, with what it was before.
            unsafe {
                if libc::fcntl(libc::STDIN_FILENO, libc::F_GETFD) < 0 {
                    libc::dup2(stdin.as_raw_fd(), libc::STDIN_FILENO);
                }
            }
            let mark = super::owned::Mark::shared(&stdin);
            let _ = super::closing::close(stdin, mark);
        }
        if self.is_log_unwanted {
            let _ = fs::remove_file(LOG_FILE);
        }
    }
}

/// A file's handle in cuFile, which is made at first need. Dropping it may call cuFile.
#[derive(Debug, Default)]
pub(in crate::gpu) struct CufileHandle(OnceLock<Result<Registration>>);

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
    /// First, since it must be dropped first.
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
        let direct =
            (!is_suitable).then(|| file.reopen(file.flags() & libc::O_ACCMODE | libc::O_DIRECT).ok());
        let descriptor = direct.flatten().map_or_else(|| Descriptor::duplicate(file), Ok)?;
        let fd = descriptor.check()?.as_raw_fd();
        let _reserved = StandardDescriptors::reserve();
        let mut handle = ptr::null_mut();
        let mut description =
            CUfileDescr_t { r#type: CU_FILE_HANDLE_TYPE_OPAQUE_FD, handle: fd as u64, fs_ops: ptr::null() };
        // SAFETY: the description is that of an open descriptor, with no operations table.
        unsafe { cufile::cuFileHandleRegister(&mut handle, &mut description) }?;
        Ok(Self { handle: Handle(handle), descriptor })
    }

    /// The part is device memory, whose context is current.
    pub(super) fn exchange(&self, part: Part) -> Result<Progress> {
        if self.descriptor.check()?.appends() && part.direction == Direction::FromDevice {
            return Err(super::io::would_append());
        }
        Ok(Progress::of_each(part.blocks().map(|block| (block.1.len(), block)), |(offset, block)| {
            self.exchange_block(part.slice(offset, block.len()), block)
        }))
    }

    fn exchange_block(&self, part: Part, block: Block) -> Progress {
        let (direction, mut count) = (part.direction, 0);
        let largest = if direction == Direction::ToDevice { LARGEST_READ } else { LARGEST_WRITE };
        while count < block.len() {
            part.report(count);
            if let Err(cancelled) = part.monitor.check() {
                return Progress { count, failure: Some(cancelled) };
            }
            let (memory, rest, at) = (
                (block.device.start + count as u64) as *mut _,
                largest.min(block.len() - count),
                (block.host.start + count as u64) as i64,
            );
            // SAFETY: the handle is registered, and the rest of the block is device memory.
            let moved = unsafe {
                match direction {
                    Direction::ToDevice => cufile::cuFileRead(self.handle.0, memory, rest, at, 0),
                    Direction::FromDevice => cufile::cuFileWrite(self.handle.0, memory, rest, at, 0),
                }
            };
            match moved.map_err(Error::from) {
                Ok(0) if direction == Direction::ToDevice => break,
                Ok(0) => return Progress { count, failure: Some(error!(Io, "cuFile wrote nothing")) },
                Ok(moved) => count += moved,
                Err(failure) => return Progress { count, failure: Some(failure) },
            }
        }
        Progress::done(count)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the handle is registered, and is not used again.
        let _ = unsafe { cufile::cuFileHandleDeregister(self.0) };
    }
}
