//! Copies between memories, by size.

use std::ffi::CStr;
use std::ptr;
use std::time::Duration;

use anyhow::{Result, bail};
use gpushim::abi::native::copy::{gpushim_copy_from_device, gpushim_copy_to_device};
use gpushim::abi::native::status::{gpushim_last_error, gpushim_status};
use gpushim::gpu::{DeviceBuffer, PinnedBuffer};
use indicatif::ProgressBar;

use super::parallel::{check_equal, fill_with_pattern, for_each_part};
use super::plain::{Plain, clear};
use super::race::{Race, Row, Way, timed};
use super::{KIB, MIB};

const PAGEABLE_SIZES: &[usize] =
    &[8, 4 * KIB, 64 * KIB, 256 * KIB, MIB, 2 * MIB, 4 * MIB, 16 * MIB, 64 * MIB, 256 * MIB, 1024 * MIB];
/// The library passes these copies on, so its cost shows only in small ones.
const OTHER_SIZES: &[usize] = &[8, 64 * KIB, 16 * MIB];

/// One end of a copy is always device memory. This is the other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Memory {
    Pageable,
    Pinned,
    Device,
}

#[derive(Clone, Copy)]
pub struct Case {
    work: &'static str,
    memory: Memory,
    is_upload: bool,
    len: usize,
}

pub fn plan(max_size: usize) -> Vec<Case> {
    let kinds = [
        ("pageable to device", Memory::Pageable, true, PAGEABLE_SIZES),
        ("device to pageable", Memory::Pageable, false, PAGEABLE_SIZES),
        ("pinned to device", Memory::Pinned, true, OTHER_SIZES),
        ("device to pinned", Memory::Pinned, false, OTHER_SIZES),
        ("device to device", Memory::Device, true, OTHER_SIZES),
    ];
    let cases = kinds.into_iter().flat_map(|(work, memory, is_upload, sizes)| {
        sizes.iter().map(move |&len| Case { work, memory, is_upload, len })
    });
    cases.filter(|case| case.len <= max_size).collect()
}

pub fn measure(plain: &Plain, cases: &[Case], progress: &ProgressBar) -> Result<Vec<Row>> {
    let mut buffers = Buffers::new(plain, cases.iter().map(|case| case.len).max().unwrap_or(0))?;
    let race = |&case: &Case| {
        let ways: &[Way] = match case.memory {
            Memory::Pageable => &[Way::Pinned, Way::Plain, Way::Gpushim],
            _ => &[Way::Plain, Way::Gpushim],
        };
        let rounds = if case.len <= 16 * MIB { 41 } else { 9 };
        Race { work: case.work, bytes: case.len, rounds, ways }.run(progress, |way| match way {
            Way::Pinned => buffers.sample(Case { memory: Memory::Pinned, ..case }, Way::Plain),
            _ => buffers.sample(case, way),
        })
    };
    cases.iter().map(race).collect()
}

struct Buffers<'a> {
    plain: &'a Plain,
    /// The pattern, in both places. Neither is ever a destination.
    original: PinnedBuffer,
    original_on_device: DeviceBuffer,
    pageable: Vec<u8>,
    pinned: PinnedBuffer,
    device: DeviceBuffer,
}

impl<'a> Buffers<'a> {
    fn new(plain: &'a Plain, len: usize) -> Result<Self> {
        let (mut original, original_on_device) = (plain.pinned_buffer(len)?, plain.device_buffer(len)?);
        for_each_part(&mut original, |offset, part| {
            fill_with_pattern(offset, part);
            Ok(())
        })?;
        plain.upload(original_on_device.range(), &original)?;
        let (pageable, pinned, device) = (vec![0; len], plain.pinned_buffer(len)?, plain.device_buffer(len)?);
        Ok(Self { plain, original, original_on_device, pageable, pinned, device })
    }

    fn sample(&mut self, case: Case, way: Way) -> Result<Duration> {
        let (destination, source) = self.prepare(case)?;
        // What takes microseconds is timed in a run of calls.
        let repeats = if case.len < MIB || case.memory == Memory::Device { 20 } else { 1 };
        // SAFETY: both ends are buffers of this value, which are as long as the longest case.
        let copy = |_| unsafe { self.copy(case, way, destination, source) };
        let time = timed(|| (0..repeats).try_for_each(copy))? / repeats;

        if case.is_upload {
            self.plain.download(&mut self.pinned[..case.len], self.device.range())?;
        }
        let is_pageable = !case.is_upload && case.memory == Memory::Pageable;
        let arrived = if is_pageable { &mut self.pageable[..case.len] } else { &mut self.pinned[..case.len] };
        let original = &*self.original;
        for_each_part(arrived, |offset, part| check_equal(part, &original[offset..][..part.len()], offset))?;
        Ok(time)
    }

    /// Fills the source, spoils the destination, and returns their addresses, destination first.
    fn prepare(&mut self, Case { memory, is_upload, len, .. }: Case) -> Result<(u64, u64)> {
        let (device, original) = (self.device.range().slice(0, len)?, &*self.original);
        let original_on_device = self.original_on_device.range().address();
        clear(device)?;
        if memory == Memory::Pageable {
            for_each_part(&mut self.pageable[..len], |offset, part| {
                if is_upload {
                    part.copy_from_slice(&original[offset..][..part.len()])
                } else {
                    part.fill(0xee)
                }
                Ok(())
            })?;
        }
        Ok(match (memory, is_upload) {
            (Memory::Pageable, true) => (device.address(), self.pageable.as_ptr() as u64),
            (Memory::Pageable, false) => (self.pageable.as_mut_ptr() as u64, original_on_device),
            (Memory::Pinned, true) => (device.address(), original.as_ptr() as u64),
            (Memory::Pinned, false) => {
                // Not by the CPU, since lines in its cache would slow the bus down.
                self.plain.download(&mut self.pinned[..len], device)?;
                (self.pinned.as_mut_ptr() as u64, original_on_device)
            }
            (Memory::Device, _) => (device.address(), original_on_device),
        })
    }

    /// Returns when the bytes have arrived.
    ///
    /// # Safety
    /// Both ends are valid for the case's length.
    unsafe fn copy(&self, case: Case, way: Way, destination: u64, source: u64) -> Result<()> {
        if way == Way::Plain {
            // SAFETY: the caller's promise.
            unsafe { self.plain.copy(destination, source, case.len) }?;
            let may_be_under_way = case.is_upload && case.memory != Memory::Pinned;
            return if may_be_under_way { self.plain.synchronize() } else { Ok(()) };
        }
        // The C functions, so that their checks are timed too.
        let copy = if case.is_upload { gpushim_copy_to_device } else { gpushim_copy_from_device };
        // SAFETY: the caller's promise.
        match unsafe { copy(destination as _, source as _, case.len, ptr::null_mut()) } {
            gpushim_status::GPUSHIM_OK => Ok(()),
            // SAFETY: the message is always a C string.
            _ => bail!("{}", unsafe { CStr::from_ptr(gpushim_last_error()) }.to_string_lossy()),
        }
    }
}
