//! Our client of the kernel module, and the memory that it holds.
//!
//! Making a client takes longer than all the rest of a mapping, so each GPU's is kept, with one descriptor. If the program closes
//! that, the client lives on until its last mapping is gone: a mapping refers to its device node's file, and that to the
//! control file. Later mappings get a new client.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::sync::atomic::{AtomicU32, Ordering};

use gpushim_sys::nvidia_module::*;

use super::module::{CONTROL_NODE, Card, address_of, check, open_node, request};
use super::observer::Piece;
use crate::os::{Mutex, PerProcess, descriptors};
use crate::{Result, bail, warn_of};

/// A client names its own objects.
const DEVICE: NvHandle = 1;
const SUBDEVICE: NvHandle = 2;
/// Memory gets these numbers in turn. The module and the driver use higher ones.
const MEMORY: std::ops::Range<NvHandle> = 0x100..0x4000_0000;

/// Memory that a client holds until this is dropped, with its room in the window. Unmap it first.
#[derive(Debug)]
pub(crate) struct Object {
    client: &'static Client,
    handle: NvHandle,
}

/// A client of the module, with one GPU.
#[derive(Debug)]
pub(super) struct Client {
    control: File,
    card: Card,
    handle: NvHandle,
    device_instance: u32,
    objects_made: AtomicU32,
    process: u32,
}

impl Client {
    pub(super) fn of(card: Card) -> Result<&'static Self> {
        static CLIENTS: PerProcess<Mutex<BTreeMap<u32, &Client>>> = PerProcess::new();
        let mut clients = CLIENTS.get().lock();
        if let Some(client) = clients.get(&card.id).filter(|client| client.is_reachable()) {
            return Ok(client);
        }
        // It is never dropped, since its descriptor's number may come to be the program's.
        let client = Box::leak(Box::new(Self::open(card)?));
        clients.insert(card.id, client);
        Ok(client)
    }

    fn is_reachable(&self) -> bool {
        self.process == std::process::id() && descriptors::is_marked_as_ours(self.control.as_raw_fd())
    }

    fn open(card: Card) -> Result<Self> {
        let (control, process) = (open_node(CONTROL_NODE)?, std::process::id());
        descriptors::mark_as_ours(control.as_raw_fd());
        let mut client =
            Self { control, card, handle: 0, device_instance: 0, objects_made: 0.into(), process };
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

    fn new_handle(&self) -> NvHandle {
        MEMORY.start + self.objects_made.fetch_add(1, Ordering::Relaxed) % (MEMORY.end - MEMORY.start)
    }

    /// Holds the object of the driver's that `piece` is in. The module allows that between clients of one process.
    pub(super) fn duplicate(&'static self, piece: &Piece) -> Result<Object> {
        let mut call = NVOS55_PARAMETERS {
            hClient: self.handle,
            hParent: DEVICE,
            hObject: self.new_handle(),
            hClientSrc: piece.client,
            hObjectSrc: piece.object,
            ..Default::default()
        };
        // SAFETY: this is the request's type.
        unsafe { request(&self.control, NV_ESC_RM_DUP_OBJECT, &mut call, "share the memory") }?;
        check(call.status, "share the memory").map(|()| Object { client: self, handle: call.hObject })
    }

    /// Holds memory that the driver has exported as a descriptor.
    pub(super) fn import(&'static self, memory: BorrowedFd) -> Result<Object> {
        let fd = memory.as_raw_fd();
        let mut info = NV0000_CTRL_OS_UNIX_GET_EXPORT_OBJECT_INFO_PARAMS { fd, ..Default::default() };
        let (command, size) =
            (NV0000_CTRL_CMD_OS_UNIX_GET_EXPORT_OBJECT_INFO, export_object_info_size(self.card.branch));
        // SAFETY: this is the command's type, of which the module uses this much.
        unsafe { self.command(command, &mut info, Some(size), "describe the memory") }?;
        if info.deviceInstance != self.device_instance {
            bail!(
                Unsupported,
                "the nvidia kernel module says that the memory is on another GPU than CUDA does"
            );
        }
        let mut import = NV0000_CTRL_OS_UNIX_IMPORT_OBJECT_FROM_FD_PARAMS {
            fd,
            r#type: NV0000_CTRL_OS_UNIX_EXPORT_OBJECT_TYPE_RM,
            hDevice: DEVICE,
            hParent: DEVICE,
            hObject: self.new_handle(),
        };
        let command = NV0000_CTRL_CMD_OS_UNIX_IMPORT_OBJECT_FROM_FD;
        // SAFETY: this is the command's type.
        unsafe { self.command(command, &mut import, None, "import the memory") }?;
        Ok(Object { client: self, handle: import.hObject })
    }

    /// Opens the GPU's node, and links it to the control file. Without that, a mapping would outlive its room in the window.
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

impl Object {
    /// Puts a part of it into the window, and returns a file to `mmap` it from, whole.
    pub(super) fn expose(&self, offset: u64, length: u64) -> Result<File> {
        let (client, node) = (self.client, self.client.open_device_node()?);
        let mut mapping = nv_ioctl_nvos33_parameters_with_fd {
            hClient: client.handle,
            hDevice: SUBDEVICE,
            hMemory: self.handle,
            offset,
            length,
            fd: node.as_raw_fd(),
            ..Default::default()
        };
        // SAFETY: this is the request's type.
        unsafe { request(&client.control, NV_ESC_RM_MAP_MEMORY, &mut mapping, "map the memory") }?;
        check(mapping.status, "map the memory").map_err(|error| match error.kind() {
            crate::ErrorKind::OutOfMemory => error.with_advice(format_args!(
                "the GPU's BAR1 window of {} MiB, which all processes share, has no room for {length} bytes; \
                 map less at a time, or enable Resizable BAR",
                client.card.window_size >> 20
            )),
            _ => error,
        })?;
        Ok(node)
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        let Self { client, handle } = *self;
        let (root, purpose) = (client.handle, "release the memory");
        let mut call =
            NVOS00_PARAMETERS { hRoot: root, hObjectParent: DEVICE, hObjectOld: handle, status: NV_OK };
        if client.is_reachable() {
            // SAFETY: this is the request's type.
            let freed = unsafe { request(&client.control, NV_ESC_RM_FREE, &mut call, purpose) };
            warn_of(freed.and_then(|()| check(call.status, purpose)), "end a mapping");
        }
    }
}
