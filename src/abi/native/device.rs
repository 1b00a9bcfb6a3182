//! Devices.

use std::ffi::{c_char, c_int};

use super::call;
use super::status::gpushim_status;
use crate::abi::arguments::{c_array, fill_growable, output};
use gpushim_core::Result;
use gpushim_core::cuda::Device;

/// In place of a device number: the thread's current device, else `GPUSHIM_DEVICE`, else 0.
pub const GPUSHIM_DEVICE_DEFAULT: c_int = -1;

/// Device memory can be exported as a dma-buf.
pub const GPUSHIM_CAN_DMABUF: u64 = 1;
/// Other PCIe devices can reach the device's memory.
pub const GPUSHIM_CAN_GPUDIRECT_RDMA: u64 = 2;
/// `cuMemCreate` and `cuMemMap` work.
pub const GPUSHIM_CAN_VIRTUAL_MEMORY: u64 = 4;
/// Multicast objects work.
pub const GPUSHIM_CAN_MULTICAST: u64 = 8;

/// A GPU.
#[repr(C)]
pub struct gpushim_device_info {
    /// The product name.
    pub name: [c_char; 256],
    /// The PCI address, such as "0000:3B:00.0".
    pub pci_bus_id: [c_char; 28],
    /// The device's number.
    pub ordinal: i32,
    /// The compute capability.
    pub compute_major: i32,
    #[allow(missing_docs)]
    pub compute_minor: i32,
    /// The size of its memory in bytes.
    pub total_memory: u64,
    /// `GPUSHIM_CAN_*` bits.
    pub capabilities: u64,
}

pub(super) fn device_or_implied(device: c_int) -> Result<Device> {
    if device == GPUSHIM_DEVICE_DEFAULT { Device::implied() } else { Device::new(device) }
}

fn describe(device: Device) -> Result<gpushim_device_info> {
    let can = device.capabilities()?;
    let bits = [
        (can.dmabuf, GPUSHIM_CAN_DMABUF),
        (can.gpudirect_rdma, GPUSHIM_CAN_GPUDIRECT_RDMA),
        (can.virtual_memory, GPUSHIM_CAN_VIRTUAL_MEMORY),
        (can.multicast, GPUSHIM_CAN_MULTICAST),
    ];
    Ok(gpushim_device_info {
        name: c_array(&device.name()?),
        pci_bus_id: c_array(&device.pci_bus_id()?),
        ordinal: device.ordinal() as i32,
        compute_major: can.compute.0,
        compute_minor: can.compute.1,
        total_memory: device.total_memory()? as u64,
        capabilities: bits.iter().filter(|(present, _)| *present).map(|(_, bit)| bit).sum(),
    })
}

/// Stores the number of visible GPUs.
/// Returns `GPUSHIM_OK`, or with no driver or no GPU the reason, having stored 0. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_device_count(count: *mut c_int) -> gpushim_status {
    call("gpushim_device_count", || {
        // SAFETY: the header's rule for pointers.
        let count = unsafe { output(count, "count", 0) }?;
        *count = Device::count()? as c_int;
        Ok(())
    })
}

/// Describes a device without creating a context on it.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_NO_DEVICE`. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_get_device_info(
    device: c_int,
    info: *mut gpushim_device_info,
    info_size: usize,
) -> gpushim_status {
    // SAFETY: the header's rule for pointers.
    call("gpushim_get_device_info", || unsafe {
        fill_growable(info, info_size, 312, || describe(device_or_implied(device)?))
    })
}

/// Makes the device's primary context the calling thread's current one, as `cudaSetDevice` does. Only a
/// program that calls the driver itself needs this. The library keeps the context alive.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_NO_DEVICE`. Thread-safe; other threads keep
/// their devices.
#[unsafe(no_mangle)]
pub extern "C" fn gpushim_set_device(device: c_int) -> gpushim_status {
    call("gpushim_set_device", || device_or_implied(device)?.select())
}
