//! Where memory lies, or should lie.

use std::ffi::c_int;

use gpushim_sys::cuda::*;

use crate::device;
use crate::outcome::{Outcome, valid};

/// The host has one NUMA node.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    Device(CUdevice),
    Host,
    HostNode,
    #[default]
    Nowhere,
}

impl Location {
    pub fn of(location: CUmemLocation) -> Outcome<Self> {
        match location.r#type {
            CU_MEM_LOCATION_TYPE_DEVICE => device::check(location.id()).map(Self::Device),
            CU_MEM_LOCATION_TYPE_HOST => Ok(Self::Host),
            CU_MEM_LOCATION_TYPE_HOST_NUMA => valid(location.id() == 0).map(|()| Self::HostNode),
            CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT => Ok(Self::HostNode),
            kind => valid(kind == CU_MEM_LOCATION_TYPE_NONE).map(|()| Self::Nowhere),
        }
    }

    pub fn kind(self) -> CUmemLocationType {
        match self {
            Self::Device(_) => CU_MEM_LOCATION_TYPE_DEVICE,
            Self::Host => CU_MEM_LOCATION_TYPE_HOST,
            Self::HostNode => CU_MEM_LOCATION_TYPE_HOST_NUMA,
            Self::Nowhere => CU_MEM_LOCATION_TYPE_NONE,
        }
    }

    /// A device's number, or else `CU_DEVICE_CPU` or `CU_DEVICE_INVALID`.
    pub fn processor(self) -> c_int {
        match self {
            Self::Device(device) => device,
            Self::Host | Self::HostNode => -1,
            Self::Nowhere => -2,
        }
    }

    pub fn id(self) -> c_int {
        if self == Self::HostNode { 0 } else { self.processor() }
    }
}
