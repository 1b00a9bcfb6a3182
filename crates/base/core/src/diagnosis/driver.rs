//! A libcuda that is missing, or is the wrong one for this machine.

use std::path::{Path, PathBuf};

use super::{FailedStart, machine};
use crate::Diagnosis;
use crate::os::StandardDescriptors;

const MOST_LISTED: usize = 4;
const WSL_FOLDER: &str = "/usr/lib/wsl/lib";

/// The release in a real path such as `libcuda.so.580.178.04`.
fn release_of(driver: &Path) -> Option<&str> {
    driver.file_name()?.to_str()?.strip_prefix("libcuda.so.").filter(|rest| machine::is_release(rest))
}

fn put_first(driver: &Path) -> String {
    let folder = driver.parent().unwrap_or(driver).display();
    format!("put {folder} first on LD_LIBRARY_PATH, and unset GPUSHIM_LIBCUDA if it is set")
}

pub(super) fn mismatch(failure: &FailedStart) -> Option<Diagnosis> {
    let (module, own) = (machine::module_release(), release_of(&failure.driver));
    let may_suit = |other: &&PathBuf| module.is_none() || release_of(other).is_none();
    let matching =
        failure.other_drivers.iter().find(|other| module.is_some() && release_of(other) == module.as_deref());
    let other = matching.or_else(|| failure.other_drivers.iter().find(may_suit));
    let numbers =
        |release: &str| release.split('.').map(|part| part.parse().ok()).collect::<Vec<Option<u32>>>();
    let is_newer = own.zip(module.as_deref()).is_some_and(|(own, module)| numbers(own) > numbers(module));
    let is_compat = failure.driver.parent().is_some_and(|folder| folder.to_string_lossy().contains("compat"));
    let next_step = match other {
        Some(other) => put_first(other),
        None if machine::is_container() => {
            "remove the driver from the container's image, so that the container runtime supplies the host's"
                .into()
        }
        None if is_newer && !is_compat => "reboot, so that the upgraded kernel module is loaded".into(),
        None => "install the libcuda of the kernel module's release".into(),
    };
    let mut evidence = format!(
        "the library is {}, and the module's release is {}",
        failure.driver.display(),
        module.as_deref().unwrap_or("unknown")
    );
    let others: Vec<_> =
        failure.other_drivers.iter().take(MOST_LISTED).map(|path| path.to_string_lossy()).collect();
    if !others.is_empty() {
        evidence += &format!(". Also installed: {}", others.join(", "));
    }
    Some(Diagnosis::new(
        "driver_mismatch",
        "this libcuda does not suit the nvidia kernel module",
        evidence,
        next_step,
    ))
}

/// Whether WSL's own libcuda is installed, and `driver`, a real path, is another.
pub(crate) fn is_in_front_of_wsl(driver: &Path) -> bool {
    let wsl = Path::new(WSL_FOLDER).join("libcuda.so.1").canonicalize();
    wsl.is_ok_and(|wsl| wsl != driver) && !driver.starts_with("/usr/lib/wsl")
}

pub(super) fn in_front_of_wsl(failure: &FailedStart) -> Option<Diagnosis> {
    let wsl = failure.other_drivers.iter().find(|other| other.starts_with(WSL_FOLDER))?;
    is_in_front_of_wsl(&failure.driver).then(|| {
        Diagnosis::new(
            "wsl_driver_hidden",
            "a Linux libcuda is loaded instead of WSL's, which alone can reach the GPU",
            format!("{} is in use, and {} exists", failure.driver.display(), wsl.display()),
            put_first(wsl),
        )
    })
}

/// Why there is no usable libcuda, if the kernel module shows that there should be one.
pub(crate) fn missing_driver() -> Option<Diagnosis> {
    const CAPABILITIES: &str = "NVIDIA_DRIVER_CAPABILITIES";
    let _reserved = StandardDescriptors::reserve();
    let release = machine::module_release()?;
    let lacks_compute = |list: &String| {
        !list.is_empty() && !list.split(',').any(|capability| matches!(capability.trim(), "compute" | "all"))
    };
    let loaded = format!("the nvidia kernel module {release} is loaded");
    Some(match (machine::variable(CAPABILITIES).filter(lacks_compute), machine::is_container()) {
        (_, true) if !machine::exists("/dev/nvidiactl") => Diagnosis::new(
            "container_without_gpu",
            "this container was started without the GPU",
            format!("{loaded} on the host, but /dev/nvidiactl does not exist here"),
            "start it with its GPUs, as by `docker run --gpus all`",
        ),
        (Some(list), _) => Diagnosis::new(
            "container_without_compute",
            "the container runtime was not asked for the CUDA driver",
            format!("{CAPABILITIES} is {}, which lacks compute", machine::quote(&list)),
            format!("start the container with {CAPABILITIES}=compute,utility"),
        ),
        (None, true) => Diagnosis::new(
            "container_without_compute",
            "this container has the GPU's device nodes, but not the host's libcuda",
            format!("{loaded}, and /dev/nvidiactl exists"),
            format!("start it through NVIDIA's container runtime, with {CAPABILITIES}=compute,utility"),
        ),
        (None, false) => Diagnosis::new(
            "driver_library_missing",
            "the driver is installed without a libcuda that can be found, which many distributions package apart",
            loaded,
            format!("install the package with libcuda.so.{release}, or set GPUSHIM_LIBCUDA to that file"),
        ),
    })
}
