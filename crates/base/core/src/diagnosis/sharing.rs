//! The services and modes that join or divide GPUs: the fabric manager, MPS and MIG.

use std::path::Path;

use super::{FailedStart, machine};
use crate::Diagnosis;

pub(super) fn fabric_manager(_: &FailedStart) -> Option<Diagnosis> {
    const SWITCHES: &str = "/proc/driver/nvidia-nvswitch/devices";
    let count = machine::entries(SWITCHES).len();
    let release = machine::module_release().unwrap_or_else(|| "the driver".into());
    (count > 0).then(|| {
        Diagnosis::new(
            "fabric_manager",
            "the NVSwitch fabric has not been set up, which is the job of nvidia-fabricmanager",
            format!("{SWITCHES} lists {count} switches"),
            format!("run `sudo systemctl start nvidia-fabricmanager` on the host; its release must match {release}"),
        )
    })
}

pub(super) fn mps(_: &FailedStart) -> Option<Diagnosis> {
    const VARIABLE: &str = "CUDA_MPS_PIPE_DIRECTORY";
    let folder = machine::variable(VARIABLE).unwrap_or_else(|| "/tmp/nvidia-mps".into());
    Path::new(&folder).join("control").exists().then(|| {
        Diagnosis::new(
            "mps",
            "the driver was sent to an MPS daemon, which is gone or does not serve this user",
            format!("{} holds the daemon's control socket", machine::quote(&folder)),
            format!(
                "restart nvidia-cuda-mps-control, or do without MPS by setting {VARIABLE} to an empty folder"
            ),
        )
    })
}

pub(super) fn mig_without_compute_instance(_: &FailedStart) -> Option<Diagnosis> {
    let gpus = machine::numbered("/proc/driver/nvidia/capabilities", "gpu");
    let instances: Vec<_> = gpus.iter().flat_map(|gpu| machine::numbered(gpu.join("mig"), "gi")).collect();
    let first = instances.first()?;
    instances.iter().all(|instance| machine::numbered(instance, "ci").is_empty()).then(|| {
        Diagnosis::new(
            "mig_without_compute_instance",
            "the GPU is divided by MIG, and no part has a compute instance",
            format!("{} holds none", first.display()),
            "create them with `sudo nvidia-smi mig -cci`",
        )
    })
}
