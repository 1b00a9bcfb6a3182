//! `cuMemCreate`'s allocations, and who may use their mappings.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use gpushim_sim_control::Mutex;
use gpushim_sys::cuda::*;

use super::arena::Charge;
use super::physical::{Moved, Physical};
use crate::device;
use crate::files::{self, Descriptor, system_error};
use crate::leaks::Entry;
use crate::outcome::{Outcome, required};

type Handle = CUmemGenericAllocationHandle;

/// Each handle that the program may use, with one entry for each release that it owes.
static HANDLES: Mutex<BTreeMap<Handle, (Allocation, Vec<Entry>)>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
pub struct Allocation {
    handle: Handle,
    pub physical: Arc<Physical>,
    pub location: CUmemLocation,
    pub is_shareable: bool,
}

impl Allocation {
    pub fn new(physical: Arc<Physical>, location: CUmemLocation, is_shareable: bool) -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        Self { handle: LAST.fetch_add(1, Ordering::Relaxed) + 1, physical, location, is_shareable }
    }

    /// One that can outlive this process's use of it, and so has a file to itself.
    pub fn shareable(location: CUmemLocation, device: CUdevice, size: usize, rdma: bool) -> Outcome<Self> {
        let charge = Charge::new(device, size)?;
        let label = format!("shareable {} {} {}", location.r#type, device::index(device)?, u8::from(rdma));
        let file = files::create(&label, size as u64)?;
        let physical = Physical::shared(file, 0..size as u64, Moved::new(), device, rdma, Some(charge));
        Ok(Self::new(physical, location, true))
    }

    pub fn import(Shareable { file, location_type, gpu, rdma }: Shareable) -> Outcome<Self> {
        let (size, device) = (file.metadata().map_err(system_error)?.len(), device::with_index(gpu)?);
        let physical = Physical::shared(file, 0..size, Moved::new(), device, rdma, None);
        Ok(Self::new(physical, CUmemLocation::new(location_type, device), false))
    }

    pub fn of(handle: Handle) -> Outcome<Self> {
        required(HANDLES.lock().get(&handle).map(|(allocation, _)| allocation.clone()))
    }

    pub fn retain(self) -> Handle {
        let entry = Entry::new(format_args!("cuMemCreate handle for {} bytes", self.physical.size()));
        let handle = self.handle;
        HANDLES.lock().entry(handle).or_insert((self, Vec::new())).1.push(entry);
        handle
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

    /// How many have a handle.
    pub fn count() -> usize {
        HANDLES.lock().len()
    }
}

/// What a shareable descriptor leads to.
pub struct Shareable {
    pub file: File,
    location_type: CUmemLocationType,
    /// Its index on the machine.
    pub gpu: usize,
    rdma: bool,
}

impl Shareable {
    pub fn open(descriptor: c_int) -> Outcome<Self> {
        let descriptor = Descriptor::ours(descriptor);
        let label = descriptor.label().unwrap_or_default();
        let words = label.strip_prefix("shareable ").ok_or(CUDA_ERROR_UNKNOWN)?.split(' ');
        let numbers: Vec<u32> = words.filter_map(|word| word.parse().ok()).collect();
        let [location_type, gpu, rdma] = required(numbers.try_into().ok())?;
        Ok(Self { file: descriptor.open()?, location_type, gpu: gpu as usize, rdma: rdma != 0 })
    }
}

/// What is to be done with a range.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read,
    Write,
    /// Handed to another device or process, which needs no access here.
    Export,
}

/// One bit for each device.
#[derive(Clone, Copy, Default)]
pub struct Access {
    readers: u64,
    writers: u64,
}

impl Access {
    /// A copy needs no more than one device that can do it.
    pub fn allows(self, purpose: Use) -> bool {
        match purpose {
            Use::Read => self.readers != 0,
            Use::Write => self.writers != 0,
            Use::Export => true,
        }
    }

    pub fn of(self, device: CUdevice) -> CUmemAccess_flags {
        ((self.readers >> device & 1) | (self.writers >> device & 1) << 1) as CUmemAccess_flags
    }

    pub fn set(&mut self, device: CUdevice, flags: CUmemAccess_flags) {
        for (devices, bit) in [(&mut self.readers, flags & 1), (&mut self.writers, flags >> 1)] {
            *devices = *devices & !(1 << device) | u64::from(bit) << device;
        }
    }
}
