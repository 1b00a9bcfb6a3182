//! One end of a copy, resolved and checked when the copy is queued.

use std::ops::Range;

use gpushim_sys::cuda::CUdeviceptr;

use super::physical::{Extent, Physical};
use super::{RegionKind, SPACE, Use};
use crate::{Outcome, required, valid};

/// Device-to-device copies and fills go through a buffer of this size.
const BOUNCE: usize = 1 << 20;

pub struct Place(Kind);

enum Kind {
    Host { address: usize, pageable: bool },
    Device { extents: Vec<Extent>, sync_memops: bool },
}

impl Place {
    /// Memory of any kind.
    ///
    /// # Safety
    /// If CUDA does not know the address, it is valid host memory while the place is used.
    pub unsafe fn of(address: CUdeviceptr, size: usize, purpose: Use) -> Outcome<Self> {
        valid(address != 0 && address.checked_add(size as u64).is_some())?;
        let space = SPACE.lock();
        let pageable = space.region(address).is_none() && space.reservation(address).is_none();
        drop(space);
        if pageable {
            Ok(Self(Kind::Host { address: address as usize, pageable }))
        } else {
            Self::known(address, size, purpose)
        }
    }

    /// Device or pinned memory.
    pub fn known(address: CUdeviceptr, size: usize, purpose: Use) -> Outcome<Self> {
        let space = SPACE.lock();
        let (base, region) = required(space.region(address))?;
        // Only `cuMemMap` segments may be crossed.
        valid(
            matches!(region.kind, RegionKind::Segment { .. })
                || size <= region.size - (address - base) as usize,
        )?;
        Ok(Self(match region.kind {
            RegionKind::Pinned { .. } => Kind::Host { address: address as usize, pageable: false },
            _ => Kind::Device {
                extents: space.extents(address, size, purpose)?,
                sync_memops: region.sync_memops,
            },
        }))
    }

    pub fn is_on_host(&self) -> bool {
        matches!(self.0, Kind::Host { .. })
    }

    pub fn is_pageable(&self) -> bool {
        matches!(self.0, Kind::Host { pageable: true, .. })
    }

    /// Whether a blocking call that involves it returns only when its work is done.
    pub fn makes_calls_wait(&self) -> bool {
        !matches!(self.0, Kind::Device { sync_memops: false, .. })
    }

    pub fn read(&self, offset: usize, bytes: &mut [u8]) -> Outcome {
        match &self.0 {
            // SAFETY: the range was checked, or vouched for, when the place was made.
            Kind::Host { address, .. } => unsafe {
                bytes.as_mut_ptr().copy_from((address + offset) as *const u8, bytes.len())
            },
            Kind::Device { extents, .. } => {
                parts(extents, offset, bytes.len())
                    .try_for_each(|(physical, at, part)| physical.read(at, &mut bytes[part]))?;
            }
        }
        Ok(())
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) -> Outcome {
        match &self.0 {
            // SAFETY: as in `read`.
            Kind::Host { address, .. } => unsafe {
                bytes.as_ptr().copy_to((address + offset) as *mut u8, bytes.len())
            },
            Kind::Device { extents, .. } => {
                parts(extents, offset, bytes.len())
                    .try_for_each(|(physical, at, part)| physical.write(at, &bytes[part]))?;
            }
        }
        Ok(())
    }

    pub fn copy_from(&self, source: &Self, size: usize) -> Outcome {
        match (&self.0, &source.0) {
            (Kind::Device { .. }, &Kind::Host { address, .. }) => {
                // SAFETY: as in `read`.
                self.write(0, unsafe { std::slice::from_raw_parts(address as *const u8, size) })
            }
            (&Kind::Host { address, .. }, Kind::Device { .. }) => {
                // SAFETY: as in `read`.
                source.read(0, unsafe { std::slice::from_raw_parts_mut(address as *mut u8, size) })
            }
            _ => through_bounce(&[0], size, |offset, bounce| {
                source.read(offset, bounce).and_then(|()| self.write(offset, bounce))
            }),
        }
    }

    pub fn fill(&self, pattern: &[u8], size: usize) -> Outcome {
        through_bounce(pattern, size, |offset, bounce| self.write(offset, bounce))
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
