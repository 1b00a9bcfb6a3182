//! NVML's exports: every function in the registry, and the body of each that is modelled.

use std::ffi::c_uint;

use gpushim_sim_control::{Function, Library, Needs, Outcome, settings_for};
use gpushim_sys::nvml::*;

use crate::{devices, links, system};

gpushim_sim_control::exports! {
    rows: nvml_functions, types: nvml, enter: enter, not_modelled: NVML_ERROR_NOT_SUPPORTED;

    Infallible {
        nvmlErrorString => system::describe_code,
    }

    Nothing {
        nvmlInit | nvmlInit_v2 => init,
        nvmlInitWithFlags => init_with_flags,
    }

    Startup {
        nvmlShutdown => system::shut_down,
        nvmlSystemGetDriverVersion | nvmlSystemGetNVMLVersion => system::version,
        nvmlSystemGetCudaDriverVersion | nvmlSystemGetCudaDriverVersion_v2 => system::cuda_version,
        nvmlDeviceGetCount | nvmlDeviceGetCount_v2 => devices::count,
        nvmlDeviceGetHandleByIndex | nvmlDeviceGetHandleByIndex_v2 => devices::by_index,
        nvmlDeviceGetHandleByUUID => devices::by_uuid,
        nvmlDeviceGetHandleByPciBusId_v2 => devices::by_pci_bus_id,
        nvmlDeviceGetIndex | nvmlDeviceGetMinorNumber => devices::index,
        nvmlDeviceGetName => devices::name,
        nvmlDeviceGetBrand => devices::brand,
        nvmlDeviceGetMigMode => devices::mig_mode,
        nvmlSystemGetConfComputeState => devices::confidential_computing,
        nvmlDeviceGetFieldValues => links::field_values,
        nvmlDeviceGetGpuFabricInfo => links::fabric,
        nvmlDeviceGetGpuFabricInfoV => links::fabric_by_version,
        nvmlDeviceGetUUID => devices::uuid,
        nvmlDeviceGetPciInfo_v3 => devices::pci_address,
        nvmlDeviceGetCudaComputeCapability => devices::compute_capability,
        nvmlDeviceGetMemoryInfo => devices::memory,
        nvmlDeviceGetMemoryInfo_v2 => devices::memory_v2,
        nvmlDeviceGetComputeRunningProcesses => devices::compute_processes_v1,
        nvmlDeviceGetComputeRunningProcesses_v2 | nvmlDeviceGetComputeRunningProcesses_v3 => devices::compute_processes,
        nvmlDeviceGetGraphicsRunningProcesses | nvmlDeviceGetGraphicsRunningProcesses_v2 | nvmlDeviceGetGraphicsRunningProcesses_v3 => devices::graphics_processes,
    }
}

fn enter<T>(function: &Function, _: bool, body: &mut dyn FnMut() -> Outcome<T>) -> Outcome<T> {
    function.pass_gate()?;
    if function.needs >= Needs::Startup {
        system::machine()?;
    }
    body()
}

pub fn init() -> Outcome {
    settings_for(Library::Nvml, FUNCTIONS).ok_or(NVML_ERROR_UNKNOWN)?;
    system::start();
    Ok(())
}

/// The flags are about GPUs that are missing or broken.
pub fn init_with_flags(_: c_uint) -> Outcome {
    init()
}
