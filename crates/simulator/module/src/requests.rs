//! The module's `ioctl` requests. Like the real ones they check sizes, handles and the order of calls.
//!
//! Safety, for every function here: the argument has the size that the request states, and so has whatever it
//! points to.

use std::ffi::{c_int, c_ulong, c_void};
use std::sync::atomic::{AtomicU32, Ordering};

use gpushim_sim_control::complain;
use gpushim_sys::nvidia_module::*;
use libc::EINVAL;

use crate::machine::{Flaw, Gpu, MACHINE, MAPPINGS, has_flaw};
use crate::node::{Control, Device, Exposed, Node};
use crate::objects::{self, OBJECTS, Object};
use crate::pass;

const PCI_DOMAIN: u32 = 0xffff;
const DRIVERS_CLIENT: NvHandle = 0xc1d0_0000;
static LAST_CLIENT: AtomicU32 = AtomicU32::new(DRIVERS_CLIENT);

/// Fails with a status, which the module stores in the argument while the `ioctl` succeeds.
type Status<T = ()> = Result<T, u32>;

fn require(condition: bool) -> Status {
    if condition { Ok(()) } else { Err(NV_ERR_INVALID_ARGUMENT) }
}

unsafe fn sized<'a, T>(address: *mut c_void, size: usize) -> Option<&'a mut T> {
    // SAFETY: see the top of the file.
    unsafe { address.cast::<T>().as_mut() }.filter(|_| size == size_of::<T>())
}

unsafe fn parameters<'a, T>(address: u64, size: u32) -> Status<&'a mut T> {
    // SAFETY: see the top of the file.
    unsafe { sized(address as *mut c_void, size as usize) }.ok_or(NV_ERR_INVALID_ARGUMENT)
}

fn status(gate: &str, work: impl FnOnce() -> Status) -> u32 {
    pass(gate).map_err(|code| code as u32).and_then(|()| work()).err().unwrap_or(NV_OK)
}

/// Fails with an errno value.
pub unsafe fn serve(node: &mut Node, request: u32, argument: *mut c_void) -> Result<(), c_int> {
    let (number, magic, size) = (request & 0xff, request >> 8 & 0xff, (request >> 16 & 0x3fff) as usize);
    // SAFETY: see the top of the file.
    unsafe {
        match (node, number) {
            _ if magic != NV_IOCTL_MAGIC => return Err(EINVAL),
            (Node::Device(device), NV_ESC_REGISTER_FD) => link(device, sized(argument, size).ok_or(EINVAL)?)?,
            (Node::Control(_), NV_ESC_CHECK_VERSION_STR) => {
                tell_version(sized(argument, size).ok_or(EINVAL)?)?
            }
            (Node::Control(_), NV_ESC_CARD_INFO) => list_cards(std::slice::from_raw_parts_mut(
                argument.cast(),
                size / size_of::<nv_ioctl_card_info_t>(),
            ))?,
            (Node::Control(control), NV_ESC_RM_ALLOC) => {
                let call: &mut NVOS21_PARAMETERS = sized(argument, size).ok_or(EINVAL)?;
                call.status = status("nv_rm_alloc", || allocate(control, call));
            }
            (Node::Control(control), NV_ESC_RM_CONTROL) => {
                let call: &mut NVOS54_PARAMETERS = sized(argument, size).ok_or(EINVAL)?;
                // Unlike the real module, this one opens a file to look at exported memory.
                std::fs::File::open("/").map_err(|error| error.raw_os_error().unwrap_or(EINVAL))?;
                call.status = status("nv_rm_control", || command(control, call));
            }
            (Node::Control(control), NV_ESC_RM_MAP_MEMORY) => {
                let call: &mut nv_ioctl_nvos33_parameters_with_fd = sized(argument, size).ok_or(EINVAL)?;
                call.status = status("nv_rm_map_memory", || expose(control, call));
            }
            (Node::Control(control), NV_ESC_RM_DUP_OBJECT) => {
                let call: &mut NVOS55_PARAMETERS = sized(argument, size).ok_or(EINVAL)?;
                call.status = status("nv_rm_dup_object", || {
                    require(control.client == Some(call.hClient) && call.hClientSrc == DRIVERS_CLIENT)?;
                    hold(control, call.hParent, call.hObject, Object::of_the_drivers(call.hObjectSrc))
                });
            }
            (Node::Control(control), NV_ESC_RM_FREE) => {
                let call: &mut NVOS00_PARAMETERS = sized(argument, size).ok_or(EINVAL)?;
                call.status = free(control, call).err().unwrap_or(NV_OK);
            }
            _ => return Err(EINVAL),
        }
    }
    Ok(())
}

fn tell_version(query: &mut nv_ioctl_rm_api_version_t) -> Result<(), c_int> {
    pass("nv_version")?;
    require(query.cmd == NV_RM_API_VERSION_CMD_QUERY).or(Err(EINVAL))?;
    query.reply = 1;
    query
        .versionString
        .iter_mut()
        .zip(MACHINE.lock().version.bytes().chain([0]))
        .for_each(|(to, byte)| *to = byte);
    Ok(())
}

fn list_cards(cards: &mut [nv_ioctl_card_info_t]) -> Result<(), c_int> {
    pass("nv_card_info")?;
    let gpus =
        Gpu::all().cycle().take(Gpu::all().count() * if has_flaw(Flaw::ListsGpusTwice) { 2 } else { 1 });
    require(gpus.clone().count() <= cards.len()).or(Err(EINVAL))?;
    cards.fill(Default::default());
    for (card, gpu) in cards.iter_mut().zip(gpus) {
        (card.valid, card.gpu_id, card.minor_number) = (1, gpu.id(), gpu.minor_number());
        (card.pci_info.domain, card.pci_info.bus, card.fb_size) =
            (PCI_DOMAIN, gpu.0 as u8, MACHINE.lock().window_size);
    }
    Ok(())
}

fn link(
    device: &mut Device,
    &mut nv_ioctl_register_fd_t { ctl_fd }: &mut nv_ioctl_register_fd_t,
) -> Result<(), c_int> {
    pass("nv_register_fd")?;
    let (Some(Node::Control(control)), false) = (Node::load(ctl_fd), device.is_linked) else {
        return Err(EINVAL);
    };
    Node::Control(Control { linked: Some(device.gpu), ..control }).store(ctl_fd);
    device.is_linked = true;
    Ok(())
}

unsafe fn allocate(control: &mut Control, call: &mut NVOS21_PARAMETERS) -> Status {
    if call.hClass == NV01_ROOT_CLIENT {
        require(control.client.is_none() && call.hObjectNew == 0)?;
        call.hObjectNew = LAST_CLIENT.fetch_add(1, Ordering::Relaxed) + 1;
        control.client = Some(call.hObjectNew);
        return Ok(());
    }
    require(control.client == Some(call.hRoot) && call.hObjectNew != 0)?;
    match call.hClass {
        NV01_DEVICE_0 => {
            // SAFETY: see the top of the file.
            let wanted: &mut NV0080_ALLOC_PARAMETERS =
                unsafe { parameters(call.pAllocParms, call.paramsSize) }?;
            require(call.hObjectParent == call.hRoot)?;
            let gpu = control.linked.filter(|gpu| gpu.device_instance() == wanted.deviceId);
            control.device = Some((call.hObjectNew, gpu.ok_or(NV_ERR_INSUFFICIENT_PERMISSIONS)?));
        }
        NV20_SUBDEVICE_0 => {
            // SAFETY: see the top of the file.
            let wanted: &mut NV2080_ALLOC_PARAMETERS =
                unsafe { parameters(call.pAllocParms, call.paramsSize) }?;
            require(
                wanted.subDeviceId == 0
                    && control.device.is_some_and(|(parent, _)| parent == call.hObjectParent),
            )?;
            control.subdevice = Some(call.hObjectNew);
        }
        _ => return Err(NV_ERR_NOT_SUPPORTED),
    }
    Ok(())
}

unsafe fn command(control: &mut Control, call: &NVOS54_PARAMETERS) -> Status {
    require(control.client == Some(call.hClient) && call.hObject == call.hClient)?;
    match call.cmd {
        NV0000_CTRL_CMD_GPU_GET_ID_INFO_V2 => {
            // SAFETY: see the top of the file.
            let ids: &mut NV0000_CTRL_GPU_GET_ID_INFO_V2_PARAMS =
                unsafe { parameters(call.params, call.paramsSize) }?;
            ids.deviceInstance = Gpu::all()
                .find(|gpu| gpu.id() == ids.gpuId)
                .ok_or(NV_ERR_INVALID_ARGUMENT)?
                .device_instance();
        }
        NV0000_CTRL_CMD_OS_UNIX_GET_EXPORT_OBJECT_INFO => {
            require(call.paramsSize == if MACHINE.lock().version.starts_with("535.") { 76 } else { 80 })?;
            // SAFETY: see the top of the file. Every branch's form starts with these two fields.
            let (fd, device_instance) =
                unsafe { (*(call.params as *const c_int), &mut *(call.params as *mut u32).add(1)) };
            let gpu = Object::of_descriptor(fd).ok_or(NV_ERR_INVALID_ARGUMENT)?.gpu;
            *device_instance = gpu.device_instance() + u32::from(has_flaw(Flaw::ConfusesGpus));
        }
        NV0000_CTRL_CMD_OS_UNIX_IMPORT_OBJECT_FROM_FD => {
            // SAFETY: see the top of the file.
            let import: &mut NV0000_CTRL_OS_UNIX_IMPORT_OBJECT_FROM_FD_PARAMS =
                unsafe { parameters(call.params, call.paramsSize) }?;
            require(import.r#type == NV0000_CTRL_OS_UNIX_EXPORT_OBJECT_TYPE_RM)?;
            hold(control, import.hParent, import.hObject, Object::of_descriptor(import.fd))?;
        }
        _ => return Err(NV_ERR_NOT_SUPPORTED),
    }
    Ok(())
}

fn hold(control: &Control, parent: NvHandle, handle: NvHandle, object: Option<Object>) -> Status {
    let (client, object) = control.client.zip(object).ok_or(NV_ERR_INVALID_ARGUMENT)?;
    require(
        control.device == Some((parent, object.gpu))
            && ![Some(parent), control.subdevice].contains(&Some(handle)),
    )?;
    require(!OBJECTS.lock().contains_key(&(client, handle)))?;
    OBJECTS.lock().insert((client, handle), object);
    Ok(())
}

fn free(control: &Control, call: &NVOS00_PARAMETERS) -> Status {
    let name = (call.hRoot, call.hObjectOld);
    require(control.client == Some(call.hRoot))?;
    if MAPPINGS.lock().values().any(|mapping| mapping.object == name) {
        complain(
            "memory is released while it is mapped, so the mapping would reach whatever gets its room in the window",
        );
        std::process::abort();
    }
    // It is dropped after the lock, since that calls the driver.
    let object = OBJECTS.lock().remove(&name);
    require(object.is_some())
}

fn expose(control: &Control, call: &nv_ioctl_nvos33_parameters_with_fd) -> Status {
    let name = (call.hClient, call.hMemory);
    let known = OBJECTS.lock().get(&name).map(|object| (object.gpu, object.size as u64));
    let (Some((gpu, size)), Some(Node::Device(node))) = (known, Node::load(call.fd)) else {
        return Err(NV_ERR_INVALID_ARGUMENT);
    };
    require((control.client, control.subdevice) == (Some(call.hClient), Some(call.hDevice)))?;
    require(node.gpu == gpu && node.exposed.is_none())?;
    if call.length == 0 || call.offset.saturating_add(call.length) > size {
        return Err(NV_ERR_INVALID_LIMIT);
    }
    if !objects::has_room(gpu, call.length) {
        return Err(NV_ERR_NO_MEMORY);
    }
    OBJECTS.lock().entry(name).and_modify(|object| object.exposed += call.length);
    let offset = if has_flaw(Flaw::IgnoresOffsets) { 0 } else { call.offset };
    Node::Device(Device {
        exposed: Some(Exposed { object: name, offset, len: call.length as usize }),
        ..node
    })
    .store(call.fd);
    Ok(())
}

/// Gives the driver's request for a dma-buf the form of this module's version, and returns its number.
#[unsafe(no_mangle)]
extern "C" fn gpushim_sim_adapt_export(request: &mut nv_ioctl_export_to_dma_buf_fd_t) -> c_ulong {
    type Older = nv_ioctl_export_to_dma_buf_fd_t_before_570;
    request.hClient = DRIVERS_CLIENT;
    if has_flaw(Flaw::MisplacesExportedMemory) {
        request.offsets.fill(0);
    }
    if has_flaw(Flaw::ChangesTheExportRequest) {
        return libc::_IOWR::<[u8; 2592]>(NV_IOCTL_MAGIC, NV_ESC_EXPORT_TO_DMABUF_FD);
    }
    if MACHINE.lock().version.as_str() >= "570" {
        return libc::_IOWR::<nv_ioctl_export_to_dma_buf_fd_t>(NV_IOCTL_MAGIC, NV_ESC_EXPORT_TO_DMABUF_FD);
    }
    let nv_ioctl_export_to_dma_buf_fd_t { hClient, numObjects, index, handles, offsets, sizes, .. } =
        *request;
    let older = Older { hClient, numObjects, index, handles, offsets, sizes, ..Default::default() };
    // SAFETY: the older form is shorter, and has the same alignment.
    unsafe { std::ptr::from_mut(request).cast::<Older>().write(older) };
    libc::_IOWR::<Older>(NV_IOCTL_MAGIC, NV_ESC_EXPORT_TO_DMABUF_FD)
}
