//! Counting and naming the devices.

use std::ffi::{c_char, c_int};

use gpushim_sim_control::{identity, text, write_text};
use gpushim_sys::cuda::*;

use crate::device::{self, check, index};
use crate::outcome::{Out, Outcome, required, valid};
use crate::process::machine;

pub fn driver_version(version: Out<c_int>) -> Outcome {
    *required(version)? = machine()?.cuda_version;
    Ok(())
}

pub fn count(count: Out<c_int>) -> Outcome {
    *required(count)? = device::count()? as c_int;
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

pub fn compute_capability(major: Out<c_int>, minor: Out<c_int>, device: CUdevice) -> Outcome {
    check(device)?;
    (*required(major)?, *required(minor)?) = machine()?.compute_capability();
    Ok(())
}

/// # Safety
/// `buffer` is null or holds `capacity` bytes.
pub unsafe fn name(buffer: *mut c_char, capacity: c_int, device: CUdevice) -> Outcome {
    check(device)?;
    valid(!buffer.is_null() && capacity > 0)?;
    // SAFETY: the caller's promise.
    unsafe { write_text(buffer, capacity as usize, identity::NAME) };
    Ok(())
}

/// # Safety
/// `buffer` is null or holds `capacity` bytes.
pub unsafe fn pci_bus_id(buffer: *mut c_char, capacity: c_int, device: CUdevice) -> Outcome {
    let id = format!("{:04X}:{:02X}:00.0", identity::PCI_DOMAIN, index(device)?);
    valid(!buffer.is_null() && capacity > id.len() as c_int)?;
    // SAFETY: the caller's promise.
    unsafe { write_text(buffer, capacity as usize, &id) };
    Ok(())
}

/// # Safety
/// `id` is null or a C string.
pub unsafe fn by_pci_bus_id(device: Out<CUdevice>, id: *const c_char) -> Outcome {
    // SAFETY: the caller's promise.
    let index = required(identity::index_at_pci_address(unsafe { text(id) }))?;
    *required(device)? = device::with_index(index.ok_or(CUDA_ERROR_INVALID_DEVICE)?)?;
    Ok(())
}

pub fn uuid(uuid: Out<CUuuid>, device: CUdevice) -> Outcome {
    let uuid = required(uuid)?;
    uuid.bytes = identity::uuid(index(device)?).map(|byte| byte as c_char);
    Ok(())
}
