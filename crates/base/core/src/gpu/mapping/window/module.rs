//! Calls to the nvidia kernel module.
//!
//! No descriptor outlives the call of ours that opened it, so nothing that the host does to descriptors can
//! misdirect a later one. The kernel keeps what a mapping needs: the mapping refers to its device node's
//! file, that file to the control file, and the control file owns the client with the memory. `munmap`
//! therefore releases all of it, and nothing else can.

use std::ffi::CStr;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};

use gpushim_sys::nvidia_module::*;

use crate::descriptors::StandardDescriptors;
use crate::error::{Error, Result, bail, error};

const CONTROL_NODE: &str = "/dev/nvidiactl";
/// A client names its own objects. Memory gets the numbers after these.
const DEVICE: NvHandle = 1;
const SUBDEVICE: NvHandle = 2;

/// A GPU as the module knows it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Card {
    branch: u32,
    id: u32,
    minor_number: u32,
    window_size: u64,
}

/// An open control node, of a module whose interface is known.
pub(super) struct Control {
    file: File,
    branch: u32,
}

impl Control {
    pub(super) fn open() -> Result<Self> {
        let file = open_node(CONTROL_NODE)?;
        let mut query = nv_ioctl_rm_api_version_t { cmd: NV_RM_API_VERSION_CMD_QUERY, ..Default::default() };
        // SAFETY: this is the request's type. Every branch answers it, so that mismatches can be told.
        unsafe { request(&file, NV_ESC_CHECK_VERSION_STR, &mut query, "tell its version") }?;
        let version = CStr::from_bytes_until_nul(&query.versionString).unwrap_or_default().to_string_lossy();
        match version.split('.').next().and_then(|branch| branch.parse().ok()) {
            Some(branch) if CHECKED_BRANCHES.contains(&branch) => Ok(Self { file, branch }),
            _ => bail!(
                Unsupported,
                "the nvidia kernel module is version {version:?}, and its interface has been checked only in \
                 the branches {CHECKED_BRANCHES:?}"
            ),
        }
    }

    /// The GPU at a PCI domain, bus and slot. Neither CUDA's numbers nor the list's order tell its node.
    pub(super) fn card_at(&self, address @ (domain, bus, slot): (u32, u8, u8)) -> Result<Card> {
        let mut cards = [nv_ioctl_card_info_t::default(); NV_MAX_DEVICES];
        // SAFETY: the request takes any number of these.
        unsafe { request(&self.file, NV_ESC_CARD_INFO, &mut cards, "list its GPUs") }?;
        let is_there = |card: &&nv_ioctl_card_info_t| {
            card.valid != 0 && (card.pci_info.domain, card.pci_info.bus, card.pci_info.slot) == address
        };
        match cards.iter().filter(is_there).collect::<Vec<_>>()[..] {
            [card] => Ok(Card {
                branch: self.branch,
                id: card.gpu_id,
                minor_number: card.minor_number,
                window_size: card.fb_size,
            }),
            ref found => bail!(
                Unsupported,
                "the nvidia kernel module lists {} GPUs at {domain:04x}:{bus:02x}:{slot:02x}",
                found.len()
            ),
        }
    }
}

/// A client of the module, with one GPU. It ends when it is dropped and its mappings are gone.
pub(super) struct Client {
    control: File,
    card: Card,
    handle: NvHandle,
    device_instance: u32,
    last_object: NvHandle,
}

impl Client {
    pub(super) fn open(card: Card) -> Result<Self> {
        let control = open_node(CONTROL_NODE)?;
        let mut client = Self { control, card, handle: 0, device_instance: 0, last_object: SUBDEVICE };
        // The module lets a process use only the GPUs whose nodes it has open.
        let _node = client.open_device_node()?;
        let mut ids = NV0000_CTRL_GPU_GET_ID_INFO_V2_PARAMS { gpuId: card.id, ..Default::default() };
        // SAFETY: each class and command gets its own type of parameters.
        unsafe {
            client.handle = client.allocate(0, 0, NV01_ROOT_CLIENT, &mut (), "create a client")?;
            client.command(NV0000_CTRL_CMD_GPU_GET_ID_INFO_V2, &mut ids, None, "identify the GPU")?;
            client.device_instance = ids.deviceInstance;
            let mut device = NV0080_ALLOC_PARAMETERS {
                deviceId: ids.deviceInstance,
                hClientShare: client.handle,
                ..Default::default()
            };
            client.allocate(client.handle, DEVICE, NV01_DEVICE_0, &mut device, "open the GPU")?;
            let mut subdevice = NV2080_ALLOC_PARAMETERS { subDeviceId: ids.subDeviceInstance };
            client.allocate(DEVICE, SUBDEVICE, NV20_SUBDEVICE_0, &mut subdevice, "open the GPU")?;
        }
        Ok(client)
    }

    /// Puts a part of exported memory into the window, and returns a file to `mmap` it from, whole.
    pub(super) fn expose(&mut self, memory: BorrowedFd, offset: u64, length: u64) -> Result<File> {
        let (object, node) = (self.import(memory)?, self.open_device_node()?);
        let mut mapping = nv_ioctl_nvos33_parameters_with_fd {
            hClient: self.handle,
            hDevice: SUBDEVICE,
            hMemory: object,
            offset,
            length,
            fd: node.as_raw_fd(),
            ..Default::default()
        };
        // SAFETY: this is the request's type.
        unsafe { request(&self.control, NV_ESC_RM_MAP_MEMORY, &mut mapping, "map the memory") }?;
        check(mapping.status, "map the memory").map_err(|error| match error.kind() {
            crate::ErrorKind::OutOfMemory => error.with_advice(format_args!(
                "the GPU's BAR1 window of {} MiB, which all processes share, has no room for {length} bytes; \
                 map less at a time, or enable Resizable BAR",
                self.card.window_size >> 20
            )),
            _ => error,
        })?;
        Ok(node)
    }

    fn import(&mut self, memory: BorrowedFd) -> Result<NvHandle> {
        let fd = memory.as_raw_fd();
        let mut info = NV0000_CTRL_OS_UNIX_GET_EXPORT_OBJECT_INFO_PARAMS { fd, ..Default::default() };
        let size = Some(export_object_info_size(self.card.branch));
        // SAFETY: this is the command's type, of which the module uses this much.
        unsafe {
            self.command(
                NV0000_CTRL_CMD_OS_UNIX_GET_EXPORT_OBJECT_INFO,
                &mut info,
                size,
                "describe the memory",
            )
        }?;
        if info.deviceInstance != self.device_instance {
            bail!(
                Unsupported,
                "the nvidia kernel module says that the memory is on another GPU than CUDA does"
            );
        }
        self.last_object += 1;
        let mut import = NV0000_CTRL_OS_UNIX_IMPORT_OBJECT_FROM_FD_PARAMS {
            fd,
            r#type: NV0000_CTRL_OS_UNIX_EXPORT_OBJECT_TYPE_RM,
            hDevice: DEVICE,
            hParent: DEVICE,
            hObject: self.last_object,
        };
        // SAFETY: this is the command's type.
        unsafe {
            self.command(
                NV0000_CTRL_CMD_OS_UNIX_IMPORT_OBJECT_FROM_FD,
                &mut import,
                None,
                "import the memory",
            )
        }?;
        Ok(import.hObject)
    }

    /// The file holds on to the control file. Without that, its mapping would outlive its room in the window.
    fn open_device_node(&self) -> Result<File> {
        let node = open_node(&format!("/dev/nvidia{}", self.card.minor_number))?;
        let mut link = nv_ioctl_register_fd_t { ctl_fd: self.control.as_raw_fd() };
        // SAFETY: this is the request's type.
        unsafe { request(&node, NV_ESC_REGISTER_FD, &mut link, "link its nodes") }?;
        Ok(node)
    }

    /// Returns the object's handle, which the module picks if `handle` is 0.
    ///
    /// # Safety
    /// `T` is the class's type of parameters.
    unsafe fn allocate<T>(
        &self,
        parent: NvHandle,
        handle: NvHandle,
        class: u32,
        parameters: &mut T,
        purpose: &str,
    ) -> Result<NvHandle> {
        let mut call = NVOS21_PARAMETERS {
            hRoot: self.handle,
            hObjectParent: parent,
            hObjectNew: handle,
            hClass: class,
            pAllocParms: if size_of::<T>() == 0 { 0 } else { address_of(parameters) },
            paramsSize: size_of::<T>() as u32,
            status: NV_OK,
        };
        // SAFETY: this is the request's type, and the caller vouches for what it points to.
        unsafe { request(&self.control, NV_ESC_RM_ALLOC, &mut call, purpose) }?;
        check(call.status, purpose).map(|()| call.hObjectNew)
    }

    /// # Safety
    /// `T` is the command's type of parameters, or is longer than that type's `size`.
    unsafe fn command<T>(
        &self,
        command: u32,
        parameters: &mut T,
        size: Option<usize>,
        purpose: &str,
    ) -> Result<()> {
        let mut call = NVOS54_PARAMETERS {
            hClient: self.handle,
            hObject: self.handle,
            cmd: command,
            params: address_of(parameters),
            paramsSize: size.unwrap_or(size_of::<T>()) as u32,
            ..Default::default()
        };
        // SAFETY: this is the request's type, and the caller vouches for what it points to.
        unsafe { request(&self.control, NV_ESC_RM_CONTROL, &mut call, purpose) }?;
        check(call.status, purpose)
    }
}

fn address_of<T>(parameters: &mut T) -> u64 {
    std::ptr::from_mut(parameters).expose_provenance() as u64
}

fn open_node(path: &str) -> Result<File> {
    let _reserved = StandardDescriptors::reserve();
    File::options().read(true).write(true).open(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            error!(
                Unsupported,
                "{path} does not exist; it comes with NVIDIA's kernel module, which WSL lacks"
            )
        }
        _ => Error::from_io(error).while_doing(format_args!("cannot open {path}")),
    })
}

/// # Safety
/// `T` is the type that the request takes, and any pointer in it is valid.
unsafe fn request<T>(node: &File, number: u32, argument: &mut T, purpose: &str) -> Result<()> {
    loop {
        // SAFETY: the caller's promise. The size of the argument is part of the request.
        if unsafe {
            libc::ioctl(node.as_raw_fd(), libc::_IOWR::<T>(NV_IOCTL_MAGIC, number), &raw mut *argument)
        } == 0
        {
            return Ok(());
        }
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(
                Error::from_io(error).while_doing(format_args!("the nvidia kernel module did not {purpose}"))
            );
        }
    }
}

fn check(status: u32, purpose: &str) -> Result<()> {
    use crate::ErrorKind::*;
    let (kind, meaning) = match status {
        NV_OK => return Ok(()),
        NV_ERR_NO_MEMORY | NV_ERR_INSUFFICIENT_RESOURCES => (OutOfMemory, "it is out of resources"),
        NV_ERR_INSUFFICIENT_PERMISSIONS => (PermissionDenied, "this process lacks permission"),
        NV_ERR_NOT_SUPPORTED => (Unsupported, "that is not supported, as under confidential computing"),
        _ => (Driver, "see nvstatuscodes.h"),
    };
    Err(Error::new(
        kind,
        format!("the nvidia kernel module did not {purpose}: status {status:#x}, {meaning}"),
    ))
}
