//! Why libgdrapi would not pin memory. It says `EINVAL` for every cause.

use gpushim_sys::cuda::*;

use crate::cuda::{Allocation, MemoryKind, pointer};
use crate::{Diagnosis, Error};

/// Asks only the driver, which is quick and does not initialise it.
#[cold]
pub(super) fn explain_failed_pin(error: Error, address: u64, size: usize) -> Error {
    if error.errno() != libc::EINVAL {
        return error;
    }
    let Ok(allocation) = Allocation::without_starting_cuda(address) else {
        return error.with_advice("pin device memory from a process in which CUDA has started");
    };
    error.with_diagnosis(diagnose(allocation, address, size))
}

fn diagnose(allocation: Option<Allocation>, address: u64, size: usize) -> Diagnosis {
    let Some(Allocation { kind: MemoryKind::Device, device, end, .. }) = allocation else {
        let is_managed = allocation.is_some_and(|allocation| allocation.kind == MemoryKind::Managed);
        return Diagnosis::new(
            "pin_not_device_memory",
            "that is not device memory",
            if is_managed {
                "the driver calls it managed memory"
            } else {
                "the driver knows no GPU memory there"
            },
            "pin memory from cuMemAlloc, cudaMalloc or cuMemCreate",
        );
    };
    let remaining = end.saturating_sub(address);
    if !device.has(CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED).unwrap_or(true) {
        Diagnosis::new(
            "pin_without_rdma",
            "the GPU lacks GPUDirect RDMA, as GeForce cards do",
            format!("the driver says so of {device}"),
            "see which other ways of mapping `gpushim doctor` finds",
        )
    } else if matches!(
        pointer::attributes(address, [CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE]),
        Ok([0])
    ) {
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
    }
}
