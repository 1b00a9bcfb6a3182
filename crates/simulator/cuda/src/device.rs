//! The simulated GPUs.

use std::ffi::{c_char, c_int, c_void};

use gpushim_sim_control::text;
use gpushim_sys::cuda::*;

use crate::dispatch::machine;
use crate::{Out, Outcome, required, valid};

/// No real device is in it, so that nobody finds a simulated one in sysfs.
const PCI_DOMAIN: c_int = 0xffff;

pub fn check(device: CUdevice) -> Outcome<CUdevice> {
    let count = machine()?.devices as CUdevice;
    if (0..count).contains(&device) { Ok(device) } else { Err(CUDA_ERROR_INVALID_DEVICE) }
}

pub fn count(count: Out<c_int>) -> Outcome {
    *required(count)? = machine()?.devices as c_int;
    Ok(())
}

pub fn get(device: Out<CUdevice>, ordinal: c_int) -> Outcome {
    *required(device)? = check(ordinal)?;
    Ok(())
}

pub fn total_memory(bytes: Out<usize>, device: CUdevice) -> Outcome {
    check(device)?;
    *required(bytes)? = machine()?.memory as usize;
    Ok(())
}

/// # Safety
/// `buffer` is null or holds `capacity` bytes.
pub unsafe fn name(buffer: *mut c_char, capacity: c_int, device: CUdevice) -> Outcome {
    check(device)?;
    // SAFETY: the caller's promise.
    unsafe { write_text(buffer, capacity, "gpushim simulated GPU") }
}

/// # Safety
/// `buffer` is null or holds `capacity` bytes.
pub unsafe fn pci_bus_id(buffer: *mut c_char, capacity: c_int, device: CUdevice) -> Outcome {
    let id = format!("{PCI_DOMAIN:04X}:{:02X}:00.0", check(device)?);
    valid(capacity > id.len() as c_int)?;
    // SAFETY: the caller's promise.
    unsafe { write_text(buffer, capacity, &id) }
}

/// Takes `domain:bus:device.function`, in which the function may be left out.
///
/// # Safety
/// `id` is null or a C string.
pub unsafe fn by_pci_bus_id(device: Out<CUdevice>, id: *const c_char) -> Outcome {
    // SAFETY: the caller's promise.
    let fields = unsafe { text(id) }.split([':', '.']).map(|field| c_int::from_str_radix(field, 16).ok());
    *required(device)? = match required(fields.collect::<Option<Vec<_>>>())?[..] {
        [PCI_DOMAIN, bus, 0, 0] | [PCI_DOMAIN, bus, 0] => check(bus)?,
        [_, _, _, _] | [_, _, _] => return Err(CUDA_ERROR_INVALID_DEVICE),
        _ => return Err(CUDA_ERROR_INVALID_VALUE),
    };
    Ok(())
}

unsafe fn write_text(buffer: *mut c_char, capacity: c_int, text: &str) -> Outcome {
    valid(!buffer.is_null() && capacity > 0)?;
    let len = text.len().min(capacity as usize - 1);
    // SAFETY: the text and its terminator fit in the caller's buffer.
    unsafe {
        buffer.copy_from_nonoverlapping(text.as_ptr().cast(), len);
        buffer.add(len).write(0);
    }
    Ok(())
}

/// # Safety
/// `uuid` is null or points to a CUuuid.
pub unsafe fn uuid(uuid: *mut c_void, device: CUdevice) -> Outcome {
    valid(!uuid.is_null())?;
    let mut bytes = *b"gpushim-sim-gpu?";
    bytes[15] = check(device)? as u8;
    // SAFETY: a CUuuid is 16 bytes, and the caller's pointer leads to one.
    unsafe { uuid.cast::<[u8; 16]>().write(bytes) };
    Ok(())
}

pub fn attribute(value: Out<c_int>, attribute: CUdevice_attribute, device: CUdevice) -> Outcome {
    check(device)?;
    let machine = machine()?;
    let since = |version, answer: bool| valid(machine.cuda_version >= version).map(|()| c_int::from(answer));
    *required(value)? = match attribute {
        CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY
        | CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING
        | CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED => 1,
        CU_DEVICE_ATTRIBUTE_INTEGRATED
        | CU_DEVICE_ATTRIBUTE_COMPUTE_MODE
        | CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID => 0,
        CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID => PCI_DOMAIN,
        CU_DEVICE_ATTRIBUTE_PCI_BUS_ID => device,
        CU_DEVICE_ATTRIBUTE_WARP_SIZE => 32,
        CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY | CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED => 0,
        CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED => {
            (machine.has("vmm") && machine.has("ipc")).into()
        }
        CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_FABRIC_SUPPORTED => since(12030, false)?,
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR => machine.compute / 1000,
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR => machine.compute % 1000 / 10,
        CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES => 0,
        CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED => machine.has("vmm").into(),
        CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED => {
            (machine.has("vmm") && machine.has("rdma")).into()
        }
        CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED => machine.has("rdma").into(),
        CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED => since(11070, machine.has("dmabuf"))?,
        // Only the writes are modelled.
        CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS => since(11070, false)?,
        CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED => since(12010, false)?,
        CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID => since(12020, false)?,
        0 | 200.. => return Err(CUDA_ERROR_INVALID_VALUE),
        _ => return Err(CUDA_ERROR_NOT_SUPPORTED),
    };
    Ok(())
}
