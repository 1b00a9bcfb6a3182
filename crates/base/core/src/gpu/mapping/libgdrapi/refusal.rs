//! Why libgdrapi would not pin memory. It says `EINVAL` for every cause.

use std::ffi::c_uint;

use gpushim_sys::cuda::*;

use crate::error::{Diagnosis, Error};
use crate::gpu::{Device, pointer};

/// Asks only the driver, which is quick and does not initialise it.
#[cold]
pub(super) fn explain_failed_pin(error: Error, address: u64, size: usize) -> Error {
    if error.errno() != libc::EINVAL {
        return error;
    }
    let (mut memory_type, mut managed, mut rdma_capable): (CUmemorytype, c_uint, c_uint) = (0, 0, 0);
    let (mut ordinal, mut start, mut len) = (0_i32, 0_u64, 0_usize);
    let requests = [
        (CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (&raw mut memory_type).cast()),
        (CU_POINTER_ATTRIBUTE_IS_MANAGED, (&raw mut managed).cast()),
        (CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE, (&raw mut rdma_capable).cast()),
        (CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, (&raw mut ordinal).cast()),
        (CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, (&raw mut start).cast()),
        (CU_POINTER_ATTRIBUTE_RANGE_SIZE, (&raw mut len).cast()),
    ];
    // SAFETY: each variable has the type that cuda.h gives its attribute.
    if unsafe { pointer::query(address, requests) }.is_err() {
        return error.with_advice("pin device memory from a process in which CUDA has started");
    }
    let lacks_rdma = || {
        let rdma =
            Device::new(ordinal).and_then(|gpu| gpu.attribute(CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED));
        rdma.is_ok_and(|is_supported| is_supported == 0)
    };
    let remaining = start.saturating_add(len as u64).saturating_sub(address);
    let diagnosis = if memory_type != CU_MEMORYTYPE_DEVICE || managed != 0 {
        Diagnosis::new(
            "pin_not_device_memory",
            "that is not device memory",
            if managed != 0 {
                "the driver calls it managed memory"
            } else {
                "the driver knows no GPU memory there"
            },
            "pin memory from cuMemAlloc, cudaMalloc or cuMemCreate",
        )
    } else if lacks_rdma() {
        Diagnosis::new(
            "pin_without_rdma",
            "the GPU lacks GPUDirect RDMA, as GeForce cards do",
            format!("the driver says so of device {ordinal}"),
            "see which other ways of mapping `gpushim doctor` finds",
        )
    } else if rdma_capable == 0 {
        Diagnosis::new(
            "pin_memory_without_rdma",
            "the memory is not RDMA-capable",
            "the driver says so of this allocation",
            "allocate it with cuMemAlloc, or with cuMemCreate and allocFlags.gpuDirectRDMACapable set to 1",
        )
    } else if size as u64 > remaining {
        Diagnosis::new(
            "pin_past_the_end",
            "the range runs past the end of its allocation",
            format!("{size} bytes were asked for, and {remaining} remain"),
            "pin less, or allocate a multiple of 64 KiB",
        )
    } else {
        Diagnosis::new(
            "pin_refused_by_kernel",
            "gdrdrv was built for another release or flavour (open or proprietary) of the NVIDIA driver, \
             or the range is not made of whole 64 KiB pages",
            format!("the {size} bytes at {address:#x} are RDMA-capable device memory"),
            "read the kernel's reason with `sudo dmesg | grep -E 'gdrdrv|NVRM'`, and rebuild gdrdrv if the range is right",
        )
        .unproven()
    };
    error.with_diagnosis(diagnosis)
}
