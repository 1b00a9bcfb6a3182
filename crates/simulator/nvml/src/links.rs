//! NVLink and fabrics, of which the simulated devices have none.

use std::ffi::c_int;

use gpushim_sim_control::{Out, Outcome, explain_not_modelled};
use gpushim_sys::nvml::*;

use crate::devices::index_of;

/// `NVML_FI_DEV_NVLINK_LINK_COUNT`, and `NVML_FI_MAX`.
const LINK_COUNT: u32 = 91;
const FIELDS: u32 = 311;

/// Each field has a result of its own. A GPU without links does not support counting them either.
///
/// # Safety
/// `fields` is null or has `count` entries.
pub unsafe fn field_values(device: nvmlDevice_t, count: c_int, fields: *mut nvmlFieldValue_t) -> Outcome {
    index_of(device)?;
    let count =
        usize::try_from(count).ok().filter(|_| !fields.is_null()).ok_or(NVML_ERROR_INVALID_ARGUMENT)?;
    // SAFETY: the caller's promise.
    for field in unsafe { std::slice::from_raw_parts_mut(fields, count) } {
        let is_known = (1..FIELDS).contains(&field.fieldId);
        if is_known && field.fieldId != LINK_COUNT {
            explain_not_modelled(&format!("NVML's field {}", field.fieldId));
        }
        field.nvmlReturn = if is_known { NVML_ERROR_NOT_SUPPORTED } else { NVML_ERROR_INVALID_ARGUMENT };
        field.valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
    }
    Ok(())
}

/// All zeros say that the device is in no fabric.
pub fn fabric(device: nvmlDevice_t, info: Out<nvmlGpuFabricInfo_t>) -> Outcome {
    index_of(device)?;
    *info.ok_or(NVML_ERROR_INVALID_ARGUMENT)? =
        nvmlGpuFabricInfo_t { clusterUuid: [0; _], status: NVML_SUCCESS, cliqueId: 0, state: 0 };
    Ok(())
}

/// # Safety
/// `info` is null, or starts with its version, whose low bits are its size.
pub unsafe fn fabric_by_version(device: nvmlDevice_t, info: *mut nvmlGpuFabricInfoV_t) -> Outcome {
    index_of(device)?;
    // SAFETY: the caller's promise.
    let version = *unsafe { info.cast::<u32>().as_ref() }.ok_or(NVML_ERROR_INVALID_ARGUMENT)?;
    let size = match (version >> 24, version as usize & 0xff_ffff) {
        (2, size) if size == size_of::<nvmlGpuFabricInfo_v2_t>() => size,
        (3, size) if size == size_of::<nvmlGpuFabricInfo_v3_t>() => size,
        _ => return Err(NVML_ERROR_ARGUMENT_VERSION_MISMATCH),
    };
    // SAFETY: the same.
    unsafe { info.cast::<u8>().add(size_of_val(&version)).write_bytes(0, size - size_of_val(&version)) };
    Ok(())
}
