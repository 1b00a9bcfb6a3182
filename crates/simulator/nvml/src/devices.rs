//! Finding the GPUs, and asking about them. Unlike the driver, NVML shows them all.

use std::ffi::{c_char, c_int, c_uint};
use std::ptr;

use gpushim_sim_control::{Out, Outcome, driver_export, identity, text, write_text};
use gpushim_sys::nvml::*;

use crate::system::{give_text, machine, required};

/// Handles look like pointers, and lie below the driver's.
const FIRST_HANDLE: usize = 0x3b00_0000_0000;
const HANDLE_STEP: usize = 64;

fn find(is_wanted: impl Fn(usize) -> bool) -> Outcome<Option<usize>> {
    Ok((0..machine()?.devices).find(|&index| is_wanted(index)))
}

fn handle_of(index: usize) -> nvmlDevice_t {
    ptr::without_provenance_mut(FIRST_HANDLE + index * HANDLE_STEP)
}

pub fn index_of(device: nvmlDevice_t) -> Outcome<usize> {
    required(find(|index| handle_of(index) == device)?)
}

/// The bytes that this process has on a GPU, or `None` if it has neither memory nor a context there.
fn used_bytes(index: usize) -> Option<u64> {
    // SAFETY: this is the export's type.
    let used = unsafe { driver_export::<extern "C" fn(usize) -> i64>(c"gpushim_sim_used_bytes") }?;
    used(index).try_into().ok()
}

pub fn count(count: Out<c_uint>) -> Outcome {
    *required(count)? = machine()?.devices as c_uint;
    Ok(())
}

pub fn by_index(wanted: c_uint, device: Out<nvmlDevice_t>) -> Outcome {
    *required(device)? = handle_of(required(find(|index| index == wanted as usize)?)?);
    Ok(())
}

/// # Safety
/// `uuid` is null or a C string.
pub unsafe fn by_uuid(uuid: *const c_char, device: Out<nvmlDevice_t>) -> Outcome {
    // SAFETY: the caller's promise.
    let uuid = required(Some(unsafe { text(uuid) }).filter(|uuid| !uuid.is_empty()))?;
    *required(device)? =
        handle_of(find(|index| identity::uuid_text(index) == uuid)?.ok_or(NVML_ERROR_NOT_FOUND)?);
    Ok(())
}

/// # Safety
/// `id` is null or a C string.
pub unsafe fn by_pci_bus_id(id: *const c_char, device: Out<nvmlDevice_t>) -> Outcome {
    // SAFETY: the caller's promise.
    let wanted = required(identity::index_at_pci_address(unsafe { text(id) }))?;
    *required(device)? = handle_of(find(|index| Some(index) == wanted)?.ok_or(NVML_ERROR_NOT_FOUND)?);
    Ok(())
}

pub fn index(device: nvmlDevice_t, index: Out<c_uint>) -> Outcome {
    *required(index)? = index_of(device)? as c_uint;
    Ok(())
}

/// # Safety
/// `buffer` is null or holds `capacity` bytes.
pub unsafe fn name(device: nvmlDevice_t, buffer: *mut c_char, capacity: c_uint) -> Outcome {
    index_of(device)?;
    // SAFETY: the caller's promise.
    unsafe { give_text(buffer, capacity, identity::NAME) }
}

/// # Safety
/// `buffer` is null or holds `capacity` bytes.
pub unsafe fn uuid(device: nvmlDevice_t, buffer: *mut c_char, capacity: c_uint) -> Outcome {
    // SAFETY: the caller's promise.
    unsafe { give_text(buffer, capacity, &identity::uuid_text(index_of(device)?)) }
}

pub fn brand(device: nvmlDevice_t, brand: Out<nvmlBrandType_t>) -> Outcome {
    index_of(device)?;
    *required(brand)? = NVML_BRAND_NVIDIA;
    Ok(())
}

pub fn mig_mode(device: nvmlDevice_t, current: Out<c_uint>, pending: Out<c_uint>) -> Outcome {
    index_of(device)?;
    (*required(current)?, *required(pending)?) = (NVML_DEVICE_MIG_DISABLE, NVML_DEVICE_MIG_DISABLE);
    Ok(())
}

pub fn confidential_computing(state: Out<nvmlConfComputeSystemState_t>) -> Outcome {
    *required(state)? = Default::default();
    Ok(())
}

pub fn pci_address(device: nvmlDevice_t, address: Out<nvmlPciInfo_t>) -> Outcome {
    let (address, domain, bus) =
        (required(address)?, identity::PCI_DOMAIN as c_uint, index_of(device)? as c_uint);
    (address.domain, address.bus, address.device, address.pciDeviceId, address.pciSubSystemId) =
        (domain, bus, 0, 0, 0);
    for (buffer, digits) in [(&mut address.busIdLegacy[..], 4), (&mut address.busId[..], 8)] {
        // SAFETY: the length is the buffer's own.
        unsafe {
            write_text(buffer.as_mut_ptr(), buffer.len(), &format!("{domain:0digits$X}:{bus:02X}:00.0"))
        };
    }
    Ok(())
}

pub fn compute_capability(device: nvmlDevice_t, major: Out<c_int>, minor: Out<c_int>) -> Outcome {
    index_of(device)?;
    (*required(major)?, *required(minor)?) = machine()?.compute_capability();
    Ok(())
}

fn memory_of(device: nvmlDevice_t) -> Outcome<nvmlMemory_t> {
    let (total, used) = (machine()?.memory, used_bytes(index_of(device)?).unwrap_or(0));
    Ok(nvmlMemory_t { total, free: total - used, used })
}

pub fn memory(device: nvmlDevice_t, memory: Out<nvmlMemory_t>) -> Outcome {
    *required(memory)? = memory_of(device)?;
    Ok(())
}

pub fn memory_v2(device: nvmlDevice_t, memory: Out<nvmlMemory_v2_t>) -> Outcome {
    /// NVML puts a struct's revision above its size.
    const VERSION: c_uint = 2 << 24 | size_of::<nvmlMemory_v2_t>() as c_uint;
    let (memory, nvmlMemory_t { total, free, used }) = (required(memory)?, memory_of(device)?);
    if memory.version != VERSION {
        return Err(NVML_ERROR_FUNCTION_NOT_FOUND);
    }
    *memory = nvmlMemory_v2_t { version: VERSION, total, reserved: 0, free, used };
    Ok(())
}

/// This process and its bytes, with the caller's room for them, if it uses the GPU.
fn own_use<'a, T>(
    device: nvmlDevice_t,
    count: Out<c_uint>,
    first: Out<'a, T>,
) -> Outcome<Option<(&'a mut T, c_uint, u64)>> {
    let (count, used) = (required(count)?, used_bytes(index_of(device)?));
    let room = std::mem::replace(count, used.is_some().into());
    let Some(used) = used else { return Ok(None) };
    Ok(Some((first.filter(|_| room > 0).ok_or(NVML_ERROR_INSUFFICIENT_SIZE)?, std::process::id(), used)))
}

pub fn compute_processes_v1(
    device: nvmlDevice_t,
    count: Out<c_uint>,
    first: Out<nvmlProcessInfo_v1_t>,
) -> Outcome {
    if let Some((first, pid, used)) = own_use(device, count, first)? {
        *first = nvmlProcessInfo_v1_t { pid, usedGpuMemory: used };
    }
    Ok(())
}

pub fn compute_processes(device: nvmlDevice_t, count: Out<c_uint>, first: Out<nvmlProcessInfo_t>) -> Outcome {
    const NO_INSTANCE: c_uint = c_uint::MAX;
    if let Some((first, pid, used)) = own_use(device, count, first)? {
        *first = nvmlProcessInfo_t {
            pid,
            usedGpuMemory: used,
            gpuInstanceId: NO_INSTANCE,
            computeInstanceId: NO_INSTANCE,
        };
    }
    Ok(())
}

pub fn graphics_processes<T>(device: nvmlDevice_t, count: Out<c_uint>, _: *mut T) -> Outcome {
    index_of(device)?;
    *required(count)? = 0;
    Ok(())
}
