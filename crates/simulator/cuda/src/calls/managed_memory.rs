//! Managed memory. With no kernels it never has to move, so hints about it are only checked.

use std::ffi::{c_int, c_uint};

use gpushim_sys::cuda::*;

use crate::context::Context;
use crate::device;
use crate::leaks::Entry;
use crate::memory::{Memory, Pages, Place, RegionKind, SPACE, Use};
use crate::outcome::{Out, Outcome, required, valid};
use crate::stream::{Kind, Stream, capture};
use crate::work::Work;

/// `CU_DEVICE_CPU`.
const HOST: CUdevice = -1;

pub fn allocate(address: Out<CUdeviceptr>, size: usize, flags: c_uint) -> Outcome {
    let (context, address) = (Context::current()?, required(address)?);
    valid(size > 0 && matches!(flags, CU_MEM_ATTACH_GLOBAL | CU_MEM_ATTACH_HOST))?;
    capture::check_unsafe_call()?;
    let (pages, entry) =
        (Pages::accessible(size)?, Entry::new(format_args!("{size} bytes of managed memory")));
    *address = pages.start();
    let kind = RegionKind::Managed { _pages: pages };
    SPACE.lock().add_region(*address, size, context.device, Some(context), kind, entry);
    Ok(())
}

fn check_range(address: CUdeviceptr, size: usize) -> Outcome {
    valid(size > 0 && Place::known(address, size, Use::Read)?.memory == Memory::Managed)
}

fn location_of(device: CUdevice) -> CUmemLocation {
    let kind = if device == HOST { CU_MEM_LOCATION_TYPE_HOST } else { CU_MEM_LOCATION_TYPE_DEVICE };
    CUmemLocation::new(kind, device)
}

fn check_location(location: CUmemLocation) -> Outcome {
    match location.r#type {
        CU_MEM_LOCATION_TYPE_DEVICE => device::check(location.id()).map(drop),
        CU_MEM_LOCATION_TYPE_HOST_NUMA => valid(location.id() == 0),
        kind => valid(matches!(kind, CU_MEM_LOCATION_TYPE_HOST | CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT)),
    }
}

pub fn advise(address: CUdeviceptr, size: usize, advice: CUmem_advise, device: CUdevice) -> Outcome {
    check_advice(address, size, advice, location_of(device))
}

/// This form has another code for a device that does not exist.
pub fn advise_location(
    address: CUdeviceptr,
    size: usize,
    advice: CUmem_advise,
    location: CUmemLocation,
) -> Outcome {
    check_advice(address, size, advice, location)
        .map_err(|code| if code == CUDA_ERROR_INVALID_DEVICE { CUDA_ERROR_INVALID_VALUE } else { code })
}

fn check_advice(address: CUdeviceptr, size: usize, advice: CUmem_advise, location: CUmemLocation) -> Outcome {
    check_range(address, size)?;
    match advice {
        CU_MEM_ADVISE_SET_READ_MOSTLY
        | CU_MEM_ADVISE_UNSET_READ_MOSTLY
        | CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION => Ok(()),
        CU_MEM_ADVISE_SET_PREFERRED_LOCATION
        | CU_MEM_ADVISE_SET_ACCESSED_BY
        | CU_MEM_ADVISE_UNSET_ACCESSED_BY => check_location(location),
        _ => Err(CUDA_ERROR_INVALID_VALUE),
    }
}

pub fn prefetch(address: CUdeviceptr, size: usize, device: c_int, stream: CUstream) -> Outcome {
    prefetch_to_location(address, size, location_of(device), 0, stream)
}

pub fn prefetch_to_location(
    address: CUdeviceptr,
    size: usize,
    location: CUmemLocation,
    flags: c_uint,
    stream: CUstream,
) -> Outcome {
    let stream = Stream::outside_capture(stream)?;
    valid(flags == 0)?;
    check_range(address, size)?;
    check_location(location)?;
    stream.submit(Work::Hint { address })
}

/// A size of 0 stands for the whole allocation, and nothing less can be attached.
pub fn attach(stream: CUstream, address: CUdeviceptr, size: usize, flags: c_uint) -> Outcome {
    let stream = Stream::outside_capture(stream)?;
    let whole = required(SPACE.lock().regions.get(&address).map(|region| region.size))?;
    check_range(address, whole)?;
    valid(size == 0 || size == whole)?;
    valid(match flags {
        CU_MEM_ATTACH_SINGLE => stream.kind != Kind::Legacy,
        _ => matches!(flags, CU_MEM_ATTACH_GLOBAL | CU_MEM_ATTACH_HOST),
    })?;
    stream.submit(Work::Hint { address })
}
