//! Reserving addresses, and mapping `cuMemCreate`'s allocations at them.

use std::ffi::c_ulonglong;
use std::sync::Arc;

use gpushim_sys::cuda::*;

use crate::device;
use crate::leaks::Entry;
use crate::memory::{
    Access, Allocation, GPU_PAGE, Pages, RegionKind, Reservation, SPACE, Space, Tenancy, Window, whole_pages,
};
use crate::outcome::{Out, Outcome, array, not_modelled, required, valid};

impl Space {
    /// Whether the caller's reservations, of which several may adjoin, cover a range.
    fn is_reserved(&self, address: u64, size: usize) -> bool {
        let mut at = address;
        while let Some((base, Reservation { pages, entry: Some(_) })) = self.reservation(at) {
            at = base + pages.size() as u64;
            if at - address >= size as u64 {
                return size > 0;
            }
        }
        false
    }

    /// The start and size of each segment in a reserved range, which must not cut through one.
    fn segments(&self, address: u64, size: usize) -> Outcome<Vec<(u64, usize)>> {
        valid(self.is_reserved(address, size))?;
        let whole = |start: u64, len: usize| start >= address && (start - address) as usize + len <= size;
        self.regions_in(address, size)
            .map(|(&start, region)| valid(whole(start, region.size)).map(|()| (start, region.size)))
            .collect()
    }
}

pub fn reserve(
    address: Out<CUdeviceptr>,
    size: usize,
    alignment: usize,
    hint: CUdeviceptr,
    flags: c_ulonglong,
) -> Outcome {
    let address = required(address)?;
    whole_pages(size)?;
    valid(
        flags == 0 && (alignment == 0 || alignment.is_power_of_two()) && hint.is_multiple_of(GPU_PAGE as u64),
    )?;
    let pages = Pages::inaccessible(size, alignment.max(GPU_PAGE))?;
    let entry = Some(Entry::new(format_args!("{size} bytes of reserved addresses")));
    *address = pages.start();
    SPACE.lock().reservations.insert(*address, Reservation { pages, entry });
    Ok(())
}

pub fn free_addresses(address: CUdeviceptr, size: usize) -> Outcome {
    let mut space = SPACE.lock();
    valid(
        required(space.reservations.get(&address))?.pages.size() == size
            && !space.overlaps_region(address, size),
    )?;
    space.reservations.remove(&address);
    Ok(())
}

pub fn map(
    address: CUdeviceptr,
    size: usize,
    offset: usize,
    handle: CUmemGenericAllocationHandle,
    flags: c_ulonglong,
) -> Outcome {
    let (allocation, entry) =
        (Allocation::of(handle)?, Entry::new(format_args!("cuMemMap mapping of {size} bytes")));
    let (physical, mut space) = (Arc::clone(&allocation.physical), SPACE.lock());
    valid(
        flags == 0 && address.is_multiple_of(GPU_PAGE as u64) && space.segments(address, size)?.is_empty(),
    )?;
    if offset != 0 || size != physical.size() {
        return Err(CUDA_ERROR_NOT_SUPPORTED);
    }
    if allocation.location.r#type != CU_MEM_LOCATION_TYPE_DEVICE {
        return not_modelled("mapping host memory from cuMemCreate");
    }
    let kind = RegionKind::Segment { allocation, access: Access::default() };
    space.add_region(address, size, physical.device, None, kind, entry);
    space.windows.insert(address, Window { physical, tenancy: Tenancy::Sole });
    Ok(())
}

pub fn unmap(address: CUdeviceptr, size: usize) -> Outcome {
    let mut space = SPACE.lock();
    for (start, _) in space.segments(address, size)? {
        space.regions.remove(&start);
        space.windows.remove(&start);
    }
    Ok(())
}

fn device_at(location: &CUmemLocation) -> Outcome<CUdevice> {
    match location.r#type {
        CU_MEM_LOCATION_TYPE_DEVICE => device::check(location.id()),
        0 => Err(CUDA_ERROR_INVALID_VALUE),
        _ => not_modelled("the host's access to a cuMemMap mapping"),
    }
}

/// # Safety
/// `grants` is null or has `count` entries.
pub unsafe fn set_access(
    address: CUdeviceptr,
    size: usize,
    grants: *const CUmemAccessDesc,
    count: usize,
) -> Outcome {
    valid(count > 0)?;
    // SAFETY: the caller's promise.
    let grants = unsafe { array(grants, count) }?;
    for CUmemAccessDesc { location, flags } in grants {
        valid(device_at(location) != Err(CUDA_ERROR_INVALID_DEVICE))?;
        device_at(location)?;
        valid(
            [
                CU_MEM_ACCESS_FLAGS_PROT_NONE,
                CU_MEM_ACCESS_FLAGS_PROT_READ,
                CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
            ]
            .contains(flags),
        )?;
    }
    let mut space = SPACE.lock();
    let segments = space.segments(address, size)?;
    valid(segments.iter().map(|(_, len)| len).sum::<usize>() == size)?;
    for (start, _) in segments {
        if let RegionKind::Segment { access, .. } = &mut space.region_mut(start)?.kind {
            grants.iter().for_each(|grant| access.set(grant.location.id(), grant.flags));
        }
    }
    Ok(())
}

pub fn get_access(
    flags: Out<c_ulonglong>,
    location: Option<&CUmemLocation>,
    address: CUdeviceptr,
) -> Outcome {
    let (flags, gpu) = (required(flags)?, device_at(required(location)?)?);
    match required(SPACE.lock().region(address))?.1.kind {
        RegionKind::Segment { access, .. } => *flags = access.of(gpu).into(),
        _ => return Err(CUDA_ERROR_INVALID_VALUE),
    }
    Ok(())
}
