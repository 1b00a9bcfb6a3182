//! Managed memory. With no kernels it never has to move, so hints about it are only checked and remembered.

use std::ffi::{c_int, c_uint, c_ulonglong, c_void};

use gpushim_sys::cuda::*;

use crate::context::Context;
use crate::leaks::Entry;
use crate::memory::{Hints, Location, Memory, PageHints, Pages, Place, RegionKind, SPACE, Use};
use crate::outcome::{Out, Outcome, array, required, valid};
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
    let kind = RegionKind::Managed { _pages: pages, hints: Hints::default() };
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

fn somewhere(location: CUmemLocation) -> Outcome<Location> {
    Location::of(location).and_then(|location| valid(location != Location::Nowhere).map(|()| location))
}

fn with_hints(address: CUdeviceptr, size: usize, action: impl FnMut(&mut PageHints)) -> Outcome {
    check_range(address, size)?;
    if let RegionKind::Managed { hints, .. } = &mut SPACE.lock().region_mut(address)?.kind {
        hints.of(address..address + size as u64).for_each(action);
    }
    Ok(())
}

pub fn advise(address: CUdeviceptr, size: usize, advice: CUmem_advise, device: CUdevice) -> Outcome {
    take_advice(address, size, advice, location_of(device))
}

/// This form has another code for a device that does not exist.
pub fn advise_location(
    address: CUdeviceptr,
    size: usize,
    advice: CUmem_advise,
    location: CUmemLocation,
) -> Outcome {
    take_advice(address, size, advice, location)
        .map_err(|code| if code == CUDA_ERROR_INVALID_DEVICE { CUDA_ERROR_INVALID_VALUE } else { code })
}

fn take_advice(address: CUdeviceptr, size: usize, advice: CUmem_advise, location: CUmemLocation) -> Outcome {
    check_range(address, size)?;
    let change = |action: &dyn Fn(&mut PageHints)| with_hints(address, size, action);
    match advice {
        CU_MEM_ADVISE_SET_READ_MOSTLY => change(&|hints| hints.is_read_mostly = true),
        CU_MEM_ADVISE_UNSET_READ_MOSTLY => change(&|hints| hints.is_read_mostly = false),
        CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION => change(&|hints| hints.preferred = Location::Nowhere),
        CU_MEM_ADVISE_SET_PREFERRED_LOCATION => {
            somewhere(location).and_then(|place| change(&|hints| hints.preferred = place))
        }
        CU_MEM_ADVISE_SET_ACCESSED_BY => {
            somewhere(location).and_then(|user| change(&|hints| _ = hints.accessed_by.insert(user)))
        }
        CU_MEM_ADVISE_UNSET_ACCESSED_BY => {
            somewhere(location).and_then(|user| change(&|hints| _ = hints.accessed_by.remove(&user)))
        }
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
    let location = somewhere(location)?;
    with_hints(address, size, |hints| hints.last_prefetch = location)?;
    stream.submit(Work::Hint { address })
}

/// The ranges of a batch, which may not be on the legacy stream.
///
/// # Safety
/// Both arrays are null or have `count` entries.
unsafe fn batch(
    (starts, sizes, count): (*mut CUdeviceptr, *mut usize, usize),
    flags: c_ulonglong,
    stream: CUstream,
) -> Outcome<Vec<(CUdeviceptr, usize)>> {
    valid(Stream::outside_capture(stream)?.kind != Kind::Legacy && count > 0 && flags == 0)?;
    // SAFETY: the caller's promise.
    let (starts, sizes) = unsafe { (array(starts, count)?, array(sizes, count)?) };
    starts.iter().zip(sizes).map(|(&start, &size)| check_range(start, size).map(|()| (start, size))).collect()
}

/// The contents are then undefined, so they may as well stay.
///
/// # Safety
/// Both arrays are null or have `count` entries.
pub unsafe fn discard_batch(
    starts: *mut CUdeviceptr,
    sizes: *mut usize,
    count: usize,
    flags: c_ulonglong,
    stream: CUstream,
) -> Outcome {
    // SAFETY: the caller's promise.
    let ranges = unsafe { batch((starts, sizes, count), flags, stream) }?;
    ranges
        .into_iter()
        .try_for_each(|(address, _)| Stream::outside_capture(stream)?.submit(Work::Hint { address }))
}

/// # Safety
/// Each array is null, or has as many entries as the count after it says.
#[expect(clippy::too_many_arguments, reason = "they are the driver's")]
pub unsafe fn prefetch_batch(
    starts: *mut CUdeviceptr,
    sizes: *mut usize,
    count: usize,
    locations: *mut CUmemLocation,
    firsts: *mut usize,
    location_count: usize,
    flags: c_ulonglong,
    stream: CUstream,
) -> Outcome {
    // SAFETY: the caller's promise.
    let (ranges, locations, firsts) = unsafe {
        (
            batch((starts, sizes, count), flags, stream)?,
            array(locations, location_count)?,
            array(firsts, location_count)?,
        )
    };
    valid(firsts.first() == Some(&0) && firsts.is_sorted_by(|a, b| a < b) && firsts.last() < Some(&count))?;
    ranges.into_iter().enumerate().try_for_each(|(index, (address, size))| {
        prefetch_to_location(
            address,
            size,
            locations[firsts.partition_point(|&first| first <= index) - 1],
            0,
            stream,
        )
    })
}

/// Gives what all pages of the range have in common.
///
/// # Safety
/// `answer` is null or has `room` bytes.
pub unsafe fn get_attribute(
    answer: *mut c_void,
    room: usize,
    attribute: CUmem_range_attribute,
    address: CUdeviceptr,
    size: usize,
) -> Outcome {
    let mut runs = Vec::new();
    with_hints(address, size, |hints| runs.push(hints.clone()))?;
    let common = |of: fn(&PageHints) -> Location| {
        if runs.iter().all(|hints| of(hints) == of(&runs[0])) { of(&runs[0]) } else { Location::Nowhere }
    };
    let (preferred, prefetched) = (common(|hints| hints.preferred), common(|hints| hints.last_prefetch));
    let values = match attribute {
        CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY => vec![runs.iter().all(|hints| hints.is_read_mostly).into()],
        CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION => vec![preferred.processor()],
        CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE => vec![preferred.kind() as c_int],
        CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID => vec![preferred.id()],
        CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION => vec![prefetched.processor()],
        CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE => vec![prefetched.kind() as c_int],
        CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID => vec![prefetched.id()],
        CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY => {
            let users = runs[0]
                .accessed_by
                .iter()
                .filter(|user| runs.iter().all(|hints| hints.accessed_by.contains(user)));
            let padded = users.chain(std::iter::repeat(&Location::Nowhere));
            padded.take(room / size_of::<c_int>()).map(|user| user.processor()).collect()
        }
        _ => return Err(CUDA_ERROR_INVALID_VALUE),
    };
    valid(!answer.is_null() && room > 0 && room == size_of_val(&values[..]))?;
    // SAFETY: the caller's promise.
    unsafe { answer.copy_from(values.as_ptr().cast(), room) };
    Ok(())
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
