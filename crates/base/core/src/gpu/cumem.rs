//! Probes of the `cuMemCreate` family, for hosts that choose an allocator.

use gpushim_sys::cuda::*;

use super::Device;
use crate::error::{Error, Result};
use crate::vendor::cuda;

impl Device {
    /// Whether `cuMemCreate` memory can also be used for GPUDirect RDMA.
    pub fn has_rdma_with_virtual_memory(self) -> Result<bool> {
        Ok(self.attribute(CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED)? != 0)
    }

    /// Creates and releases the least host memory that `cuMemCreate` gives on this device's NUMA node.
    ///
    /// Only trying tells: containers often forbid the NUMA system calls that it needs.
    pub fn try_host_numa_memory(self, handle_types: CUmemAllocationHandleType) -> Result<()> {
        let node = self.attribute(CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID)?.max(0);
        let properties = CUmemAllocationProp {
            r#type: CU_MEM_ALLOCATION_TYPE_PINNED,
            requestedHandleTypes: handle_types,
            location: CUmemLocation { r#type: CU_MEM_LOCATION_TYPE_HOST_NUMA, id: node },
            ..Default::default()
        };
        let (mut size, mut handle) = (0, 0);
        cuda::cuMemGetAllocationGranularity(&mut size, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM)?;
        cuda::cuMemCreate(&mut handle, size, &properties, 0)?;
        // SAFETY: the handle was just created, and is not used again.
        if let Err(error) = unsafe { cuda::cuMemRelease(handle) } {
            log::warn!("could not release {size} bytes of host memory: {}", Error::from(error));
        }
        Ok(())
    }
}
