//! Whether the window can be expected to map whatever a program may pin.

use gpushim_sys::nvml::*;
use once_cell::race::OnceBox;

use super::module::Control;
use super::{Window, find_card, observer};
use crate::cuda::Device;
use crate::vendor::nvml;
use crate::{Result, bail};

/// `device` gets the self-tests. The program may use the others too, but testing them would take their memory.
pub(crate) fn check_any_memory_maps(device: Device) -> Result<()> {
    observer::check()?;
    for each in Device::all()? {
        each.check_dmabuf()?;
        check_room(find_card(each)?.window_size, each.total_memory()? as u64)?;
    }
    let (window, live) = (Window::of(device)?, device.live_contexts()?);
    live.contexts.first().map_or(Ok(()), |&context| window.check_observing(device, context))
}

/// The same before CUDA has started, from what the kernel module and NVML tell.
pub(crate) fn foresee_any_memory_maps() -> Result<()> {
    /// The driver exports dma-bufs only on these, and never in a virtual GPU.
    const BRANDS: [nvmlBrandType_t; 5] = [
        NVML_BRAND_NVIDIA,
        NVML_BRAND_TESLA,
        NVML_BRAND_NVIDIA_RTX,
        NVML_BRAND_QUADRO,
        NVML_BRAND_QUADRO_RTX,
    ];
    static HAS_PASSED: OnceBox<()> = OnceBox::new();
    let check = || {
        observer::check()?;
        let is_open = std::fs::read_to_string("/proc/driver/nvidia/version")
            .is_ok_and(|text| text.contains("Open Kernel"));
        let (window, gpus) = (Control::open()?.smallest_window()?, nvml::gpus()?);
        let is_plain = |gpu: &nvml::Gpu| BRANDS.contains(&gpu.brand) && !gpu.is_partitioned_or_confidential;
        // Other processors may have a coherent link to the GPU.
        if !(cfg!(target_arch = "x86_64") && is_open && gpus.iter().all(is_plain)) {
            bail!(Unsupported, "on this machine only a self-test can tell, so start CUDA before gdr_open");
        }
        gpus.iter().try_for_each(|gpu| check_room(window, gpu.memory)).map(Box::new)
    };
    HAS_PASSED.get_or_try_init(check).map(drop)
}

fn check_room(window: u64, memory: u64) -> Result<()> {
    if window < memory {
        bail!(
            Unsupported,
            "a GPU's BAR1 window of {} MiB cannot hold its {} MiB of memory",
            window >> 20,
            memory >> 20
        );
    }
    Ok(())
}
