//! The simulated GPUs as the module sees them, and what is mapped through their windows.

use std::collections::BTreeMap;

use gpushim_sim_control::{PerProcess, Tracked, settings};
use gpushim_sys::nvidia_module::NvHandle;

pub static MACHINE: PerProcess<Machine> = PerProcess::new();
/// By CPU address.
pub static MAPPINGS: PerProcess<BTreeMap<usize, Mapping>> = PerProcess::new();

/// A way in which an unknown module might differ from the known ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    IgnoresOffsets,
    LosesWrites,
    ConfusesGpus,
    ListsGpusTwice,
    ChangesTheExportRequest,
    MisplacesExportedMemory,
}

pub struct Machine {
    pub version: String,
    pub window_size: u64,
    pub flaw: Option<Flaw>,
}

impl Default for Machine {
    fn default() -> Self {
        Self { version: "580.178.04".into(), window_size: 128 << 30, flaw: None }
    }
}

pub fn has_flaw(flaw: Flaw) -> bool {
    MACHINE.lock().flaw == Some(flaw)
}

pub struct Mapping {
    pub object: (NvHandle, NvHandle),
    pub _tracked: Tracked,
}

/// A GPU by its index, which is also its PCI bus. Its other numbers all differ from that, as on real machines,
/// so that a client which takes one for another fails.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Gpu(pub u32);

impl Gpu {
    /// In the order of the module's list.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..settings().map_or(0, |settings| settings.devices as u32)).rev().map(Self)
    }

    pub fn id(self) -> u32 {
        0x100 * (self.0 + 1)
    }

    pub fn minor_number(self) -> u32 {
        2 * self.0 + 3
    }

    pub fn device_instance(self) -> u32 {
        self.0 + 7
    }
}
