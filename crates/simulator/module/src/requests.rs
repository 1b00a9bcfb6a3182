//! The module's `ioctl` requests. Like the real ones they check sizes, handles and the order of calls.
//!
//! Safety, for every function here: the argument has the size that the request states, and so has whatever it
//! points to.

use std::ffi::{c_int, c_void};

use gpushim_sys::nvidia_module::*;
use libc::EINVAL;

use crate::machine::{Flaw, Gpu, MACHINE, has_flaw};
use crate::node::{Control, Device, Exposed, Node, exported_memory};
use crate::pass;

const PCI_DOMAIN: u32 = 0xffff;
const CLIENT: NvHandle = 0xc1d0_0001;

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
                call.status = status("nv_rm_control", || command(control, call));
            }
            (Node::Control(control), NV_ESC_RM_MAP_MEMORY) => {
                let call: &mut nv_ioctl_nvos33_parameters_with_fd = sized(argument, size).ok_or(EINVAL)?;
                call.status = status("nv_rm_map_memory", || expose(control, call));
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
        (control.client, call.hObjectNew) = (Some(CLIENT), CLIENT);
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
            let (_, gpu) = exported_memory(fd).ok_or(NV_ERR_INVALID_ARGUMENT)?;
            *device_instance = gpu.device_instance() + u32::from(has_flaw(Flaw::ConfusesGpus));
        }
        NV0000_CTRL_CMD_OS_UNIX_IMPORT_OBJECT_FROM_FD => {
            // SAFETY: see the top of the file.
            let import: &mut NV0000_CTRL_OS_UNIX_IMPORT_OBJECT_FROM_FD_PARAMS =
                unsafe { parameters(call.params, call.paramsSize) }?;
            let (_, gpu) = exported_memory(import.fd).ok_or(NV_ERR_INVALID_ARGUMENT)?;
            let taken = [Some(import.hParent), control.subdevice, control.memory.map(|(object, _)| object)];
            require(import.r#type == NV0000_CTRL_OS_UNIX_EXPORT_OBJECT_TYPE_RM)?;
            require(control.device == Some((import.hParent, gpu)) && !taken.contains(&Some(import.hObject)))?;
            control.memory = Some((import.hObject, import.fd));
        }
        _ => return Err(NV_ERR_NOT_SUPPORTED),
    }
    Ok(())
}

fn expose(control: &Control, call: &nv_ioctl_nvos33_parameters_with_fd) -> Status {
    let (Some((object, memory)), Some(Node::Device(node))) = (control.memory, Node::load(call.fd)) else {
        return Err(NV_ERR_INVALID_ARGUMENT);
    };
    let (file, gpu) = exported_memory(memory).ok_or(NV_ERR_INVALID_ARGUMENT)?;
    require(
        (control.client, control.subdevice, object) == (Some(call.hClient), Some(call.hDevice), call.hMemory),
    )?;
    require(node.gpu == gpu && node.exposed.is_none())?;
    if call.length == 0
        || call.offset.saturating_add(call.length) > file.metadata().map_or(0, |file| file.len())
    {
        return Err(NV_ERR_INVALID_LIMIT);
    }
    if !gpu.has_room_for(call.length) {
        return Err(NV_ERR_NO_MEMORY);
    }
    let offset = if has_flaw(Flaw::IgnoresOffsets) { 0 } else { call.offset };
    Node::Device(Device { exposed: Some(Exposed { memory, offset, len: call.length as usize }), ..node })
        .store(call.fd);
    Ok(())
}
