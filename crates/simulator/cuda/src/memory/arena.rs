//! One sparse file for most of a process's device memory, and the count of what each device has left.

use std::fs::File;
use std::sync::Arc;

use gpushim_sim_control::Mutex;
use gpushim_sim_control::host_page;
use gpushim_sys::cuda::*;

use crate::files::{self, system_error};
use crate::outcome::Outcome;
use crate::process::machine;

/// The file and its size. Offsets are never reused.
static ARENA: Mutex<Option<(Arc<File>, u64)>> = Mutex::new(None);
static USED: Mutex<[u64; 64]> = Mutex::new([0; 64]);

/// A part of the arena, which is emptied on drop.
pub struct Slot {
    pub file: Arc<File>,
    pub start: u64,
    end: u64,
}

impl Slot {
    pub fn new(size: usize) -> Outcome<Self> {
        let mut arena = ARENA.lock();
        let (file, start) = match &*arena {
            Some(existing) => existing.clone(),
            None => (Arc::new(files::create("arena", 0)?), 0),
        };
        let end = start + size.next_multiple_of(host_page()) as u64;
        file.set_len(end).map_err(system_error)?;
        *arena = Some((Arc::clone(&file), end));
        Ok(Self { file, start, end })
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        files::discard(&self.file, self.start..self.end);
    }
}

/// Bytes that count against a device's memory, until it is dropped.
pub struct Charge {
    device: CUdevice,
    size: u64,
}

impl Charge {
    pub fn new(device: CUdevice, size: usize) -> Outcome<Self> {
        let (used, size) = (&mut USED.lock()[device as usize], size as u64);
        if size > machine()?.memory - *used {
            return Err(CUDA_ERROR_OUT_OF_MEMORY);
        }
        *used += size;
        Ok(Self { device, size })
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        USED.lock()[self.device as usize] -= self.size;
    }
}

pub fn used_bytes(device: CUdevice) -> u64 {
    USED.lock()[device as usize]
}
