//! A checked range of memory of any kind, and the moving of its bytes.

use std::ops::Range;

use gpushim_sys::cuda::CUdeviceptr;

use super::allocation::Use;
use super::physical::{Extent, Physical};
use super::space::{RegionKind, SPACE};
use crate::outcome::{Outcome, required, valid};

/// Device-to-device copies and fills go through a buffer of this size.
const BOUNCE: usize = 1 << 20;

/// The kinds of memory, as far as copies tell them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Pageable,
    Pinned,
    Managed,
    Device,
}

pub struct Place {
    bytes: Bytes,
    pub memory: Memory,
    /// Whether the program has asked that blocking calls on it finish before they return.
    pub sync_memops: bool,
}

enum Bytes {
    Host { address: usize },
    Device { extents: Vec<Extent> },
}

impl Place {
    /// Memory of any kind.
    ///
    /// # Safety
    /// If CUDA does not know the address, it is valid host memory while the place is used.
    pub unsafe fn of(address: CUdeviceptr, size: usize, purpose: Use) -> Outcome<Self> {
        valid(address != 0 && address.checked_add(size as u64).is_some())?;
        let space = SPACE.lock();
        let is_known = space.region(address).is_some() || space.reservation(address).is_some();
        drop(space);
        // SAFETY: the caller's promise.
        if is_known { Self::known(address, size, purpose) } else { Ok(unsafe { Self::pageable(address) }) }
    }

    /// # Safety
    /// The address is valid host memory while the place is used.
    pub unsafe fn pageable(address: CUdeviceptr) -> Self {
        Self {
            bytes: Bytes::Host { address: address as usize },
            memory: Memory::Pageable,
            sync_memops: false,
        }
    }

    /// Memory that CUDA knows.
    pub fn known(address: CUdeviceptr, size: usize, purpose: Use) -> Outcome<Self> {
        let space = SPACE.lock();
        let (base, region) = required(space.region(address))?;
        // Only `cuMemMap` segments may be crossed.
        valid(
            matches!(region.kind, RegionKind::Segment { .. })
                || size <= region.size - (address - base) as usize,
        )?;
        let (memory, bytes) = match region.kind {
            RegionKind::Pinned { .. } => (Memory::Pinned, Bytes::Host { address: address as usize }),
            RegionKind::Managed { .. } => (Memory::Managed, Bytes::Host { address: address as usize }),
            _ => (Memory::Device, Bytes::Device { extents: space.extents(address, size, purpose)? }),
        };
        Ok(Self { bytes, memory, sync_memops: region.sync_memops })
    }

    pub fn read(&self, offset: usize, bytes: &mut [u8]) -> Outcome {
        match &self.bytes {
            // SAFETY: the range was checked, or vouched for, when the place was made.
            Bytes::Host { address } => unsafe {
                bytes.as_mut_ptr().copy_from((address + offset) as *const u8, bytes.len())
            },
            Bytes::Device { extents } => {
                parts(extents, offset, bytes.len())
                    .try_for_each(|(physical, at, part)| physical.read(at, &mut bytes[part]))?;
            }
        }
        Ok(())
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) -> Outcome {
        match &self.bytes {
            // SAFETY: as in `read`.
            Bytes::Host { address } => unsafe {
                bytes.as_ptr().copy_to((address + offset) as *mut u8, bytes.len())
            },
            Bytes::Device { extents } => {
                parts(extents, offset, bytes.len())
                    .try_for_each(|(physical, at, part)| physical.write(at, &bytes[part]))?;
            }
        }
        Ok(())
    }

    /// Copies `size` bytes at `from` in the source to `to` in this place.
    pub fn copy_from(&self, to: usize, source: &Self, from: usize, size: usize) -> Outcome {
        match (&self.bytes, &source.bytes) {
            (Bytes::Device { .. }, Bytes::Host { address }) => {
                // SAFETY: as in `read`.
                self.write(to, unsafe { std::slice::from_raw_parts((address + from) as *const u8, size) })
            }
            (Bytes::Host { address }, Bytes::Device { .. }) => {
                // SAFETY: as in `read`.
                source.read(from, unsafe { std::slice::from_raw_parts_mut((address + to) as *mut u8, size) })
            }
            _ => through_bounce(&[0], size, |done, bounce| {
                source.read(from + done, bounce).and_then(|()| self.write(to + done, bounce))
            }),
        }
    }

    pub fn fill(&self, offset: usize, pattern: &[u8], size: usize) -> Outcome {
        through_bounce(pattern, size, |done, bounce| self.write(offset + done, bounce))
    }
}

fn through_bounce(pattern: &[u8], size: usize, mut step: impl FnMut(usize, &mut [u8]) -> Outcome) -> Outcome {
    let mut bounce = pattern.repeat(size.min(BOUNCE) / pattern.len());
    (0..size).step_by(BOUNCE).try_for_each(|offset| step(offset, &mut bounce[..BOUNCE.min(size - offset)]))
}

/// For `len` bytes at `offset`: each allocation, the offset in it, and the part of the bytes it holds.
fn parts(
    extents: &[Extent],
    offset: usize,
    len: usize,
) -> impl Iterator<Item = (&Physical, usize, Range<usize>)> {
    let mut position = 0;
    extents.iter().filter_map(move |extent| {
        let start = position;
        position += extent.len;
        let (from, to) = (start.max(offset), position.min(offset + len));
        (from < to).then(|| (&*extent.physical, extent.offset + from - start, from - offset..to - offset))
    })
}
