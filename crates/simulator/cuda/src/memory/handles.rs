//! `cuMemCreate`'s allocations, and sharing them by descriptor.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_ulonglong, c_void};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use gpushim_sim_control::Mutex;
use gpushim_sys::cuda::*;

use super::arena::Charge;
use super::files::{self, Descriptor, system_error};
use super::physical::{Moved, Physical};
use super::{GPU_PAGE, RegionKind, SPACE, whole_pages};
use crate::dispatch::{machine, need};
use crate::leaks::Entry;
use crate::{Out, Outcome, device, required, valid};

type Handle = CUmemGenericAllocationHandle;

const BY_DESCRIPTOR: CUmemAllocationHandleType = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

/// Each handle that the program may use, with one entry for each release that it owes.
static HANDLES: Mutex<BTreeMap<Handle, (Allocation, Vec<Entry>)>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
pub struct Allocation {
    handle: Handle,
    pub physical: Arc<Physical>,
    pub location: CUmemLocation,
    is_shareable: bool,
}

impl Allocation {
    fn new(physical: Arc<Physical>, location: CUmemLocation, is_shareable: bool) -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        Self { handle: LAST.fetch_add(1, Ordering::Relaxed) + 1, physical, location, is_shareable }
    }

    pub fn of(handle: Handle) -> Outcome<Self> {
        required(HANDLES.lock().get(&handle).map(|(allocation, _)| allocation.clone()))
    }

    fn retain(self) -> Handle {
        let entry = Entry::new(format_args!("cuMemCreate handle for {} bytes", self.physical.size()));
        let handle = self.handle;
        HANDLES.lock().entry(handle).or_insert((self, Vec::new())).1.push(entry);
        handle
    }
}

pub fn live() -> usize {
    HANDLES.lock().len()
}

fn device_for(properties: &CUmemAllocationProp) -> Outcome<CUdevice> {
    valid(properties.r#type == CU_MEM_ALLOCATION_TYPE_PINNED)?;
    need("vmm")?;
    match properties.location.r#type {
        CU_MEM_LOCATION_TYPE_DEVICE => device::check(properties.location.id),
        // Such memory can be created, but not mapped.
        CU_MEM_LOCATION_TYPE_HOST_NUMA if machine()?.cuda_version >= 12020 => {
            valid(properties.location.id == 0).map(|()| 0)
        }
        _ => Err(CUDA_ERROR_INVALID_VALUE),
    }
}

pub fn granularity(
    granularity: Out<usize>,
    properties: Option<&CUmemAllocationProp>,
    option: CUmemAllocationGranularity_flags,
) -> Outcome {
    required(properties)?;
    need("vmm")?;
    valid(option <= 1)?;
    *required(granularity)? = GPU_PAGE;
    Ok(())
}

pub fn create(
    handle: Out<Handle>,
    size: usize,
    properties: Option<&CUmemAllocationProp>,
    flags: c_ulonglong,
) -> Outcome {
    let (handle, properties) = (required(handle)?, required(properties)?);
    let (gpu, rdma) = (device_for(properties)?, properties.allocFlags.gpuDirectRDMACapable != 0);
    whole_pages(size)?;
    valid(flags == 0)?;
    let physical = match properties.requestedHandleTypes {
        0 => Physical::allocate(gpu, size, rdma)?,
        // It must be able to outlive this process's use of it, and so has a file to itself.
        BY_DESCRIPTOR => {
            let charge = Charge::new(gpu, size)?;
            let file = files::create(
                &format!("shareable {} {gpu} {}", properties.location.r#type, u8::from(rdma)),
                size as u64,
            )?;
            Physical::shared(file, 0..size as u64, Moved::new(), gpu, rdma, Some(charge))
        }
        kinds if kinds & CU_MEM_HANDLE_TYPE_FABRIC != 0 => return Err(CUDA_ERROR_NOT_SUPPORTED),
        _ => return Err(CUDA_ERROR_INVALID_VALUE),
    };
    *handle = Allocation::new(physical, properties.location, properties.requestedHandleTypes != 0).retain();
    Ok(())
}

pub fn release(handle: Handle) -> Outcome {
    let mut handles = HANDLES.lock();
    let (_, owed) = required(handles.get_mut(&handle))?;
    owed.pop();
    if owed.is_empty() {
        handles.remove(&handle);
    }
    Ok(())
}

pub fn retain(handle: Out<Handle>, address: *mut c_void) -> Outcome {
    let handle = required(handle)?;
    let allocation = match &required(SPACE.lock().region(address as u64))?.1.kind {
        RegionKind::Segment { allocation, .. } => allocation.clone(),
        _ => return Err(CUDA_ERROR_INVALID_VALUE),
    };
    *handle = allocation.retain();
    Ok(())
}

pub fn properties(properties: Out<CUmemAllocationProp>, handle: Handle) -> Outcome {
    let Allocation { physical, location, is_shareable, .. } = Allocation::of(handle)?;
    *required(properties)? = CUmemAllocationProp {
        r#type: CU_MEM_ALLOCATION_TYPE_PINNED,
        requestedHandleTypes: if is_shareable { BY_DESCRIPTOR } else { 0 },
        location,
        allocFlags: AllocFlags { gpuDirectRDMACapable: physical.rdma_capable.into(), ..Default::default() },
        ..Default::default()
    };
    Ok(())
}

/// # Safety
/// `descriptor` is null or points to an int.
pub unsafe fn export(
    descriptor: *mut c_void,
    handle: Handle,
    kind: CUmemAllocationHandleType,
    flags: c_ulonglong,
) -> Outcome {
    need("ipc")?;
    let allocation = Allocation::of(handle)?;
    valid(kind == BY_DESCRIPTOR && allocation.is_shareable && flags == 0)?;
    // SAFETY: the caller's promise.
    let descriptor = required(unsafe { descriptor.cast::<c_int>().as_mut() })?;
    *descriptor = files::hand_out(allocation.physical.home().0, false, "shareable")?;
    Ok(())
}

pub fn import(handle: Out<Handle>, descriptor: *mut c_void, kind: CUmemAllocationHandleType) -> Outcome {
    need("ipc")?;
    let (handle, descriptor) = (required(handle)?, Descriptor::ours(descriptor.addr() as c_int));
    valid(kind == BY_DESCRIPTOR)?;
    let label = descriptor.label().unwrap_or_default();
    let numbers = label
        .strip_prefix("shareable ")
        .ok_or(CUDA_ERROR_UNKNOWN)?
        .split(' ')
        .filter_map(|word| word.parse().ok());
    let [place, gpu, rdma]: [c_int; 3] = required(numbers.collect::<Vec<_>>().try_into().ok())?;
    let file = descriptor.open()?;
    let size = file.metadata().map_err(system_error)?.len();
    let physical = Physical::shared(file, 0..size, Moved::new(), device::check(gpu)?, rdma != 0, None);
    *handle = Allocation::new(physical, CUmemLocation { r#type: place as _, id: gpu }, false).retain();
    Ok(())
}
