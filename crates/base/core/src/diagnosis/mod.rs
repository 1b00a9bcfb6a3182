//! Why CUDA does not start, judged from what the machine shows.
//!
//! Each check is a function that gives a [`Diagnosis`] if it finds its evidence. None changes anything or runs a
//! program. `docs/diagnosis.md` lists the causes.

mod driver;
mod kernel;
mod machine;
mod nodes;
mod process;
mod sharing;
mod visible_devices;

use std::path::PathBuf;

use gpushim_sys::cuda::*;

pub(crate) use self::driver::{is_in_front_of_wsl, missing_driver};
pub use self::machine::{kernel_release, module_release};
pub(crate) use self::process::FORKED;
pub use self::visible_devices::hidden_gpus;
use crate::Diagnosis;
use crate::os::StandardDescriptors;

/// What the caller knows about a `cuInit` that failed.
pub(crate) struct FailedStart {
    pub(crate) code: CUresult,
    /// The driver's real path.
    pub(crate) driver: PathBuf,
    /// The real paths of the other installed drivers, but for those that have failed too.
    pub(crate) other_drivers: Vec<PathBuf>,
    /// False if this very process loaded the driver, so that no parent can have initialised it.
    pub(crate) may_be_inherited: bool,
}

type Check = fn(&FailedStart) -> Option<Diagnosis>;

/// The first cause for which there is evidence, of those that can give the failure's code.
pub(crate) fn failed_start(failure: &FailedStart) -> Diagnosis {
    let checks: &[Check] = match failure.code {
        CUDA_ERROR_NO_DEVICE => &[
            visible_devices::names_no_gpu,
            driver::in_front_of_wsl,
            kernel::gpu_without_module,
            visible_devices::number_too_high,
            nodes::unusable,
            sharing::mig_without_compute_instance,
            visible_devices::unchecked_entry,
            kernel::no_gpu,
        ],
        CUDA_ERROR_UNKNOWN => &[kernel::gpu_without_module, nodes::unusable, kernel::no_gpu],
        CUDA_ERROR_OPERATING_SYSTEM => &[process::without_proc, nodes::unusable],
        CUDA_ERROR_NOT_INITIALIZED => &[process::forked, nodes::unusable, kernel::hmm],
        CUDA_ERROR_INVALID_DEVICE => &[visible_devices::repeats_a_gpu, nodes::unusable],
        CUDA_ERROR_OUT_OF_MEMORY => &[process::address_sanitizer, process::address_space_limit],
        CUDA_ERROR_SYSTEM_NOT_READY => &[sharing::fabric_manager],
        CUDA_ERROR_MPS_CONNECTION_FAILED => &[sharing::mps],
        CUDA_ERROR_SYSTEM_DRIVER_MISMATCH | CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE => &[driver::mismatch],
        _ => &[nodes::unusable],
    };
    let _reserved = StandardDescriptors::reserve();
    checks.iter().find_map(|check| check(failure)).unwrap_or_else(|| unknown(failure.code))
}

/// Names what has caused the code elsewhere, without claiming any of it.
fn unknown(code: CUresult) -> Diagnosis {
    const READ_LOG: &str = "read the kernel's messages with `sudo dmesg | grep -iE 'nvrm|nvidia'`";
    let (known_causes, next_step) = match code {
        CUDA_ERROR_NOT_INITIALIZED => (
            "the nvidia_uvm module's HMM support on a kernel with address randomisation (KASLR), \
             and a mix of GPUs with and without MIG",
            READ_LOG,
        ),
        CUDA_ERROR_NO_DEVICE => (
            "MIG mode with no instance, and a GPU that the kernel module could not start",
            "see whether `nvidia-smi -L` lists a GPU, and under one in MIG mode an instance",
        ),
        CUDA_ERROR_UNKNOWN => {
            ("a suspend while CUDA was in use, and an earlier GPU fault", nodes::RELOAD_UVM)
        }
        CUDA_ERROR_OPERATING_SYSTEM => (
            "a process close to its `ulimit -n`, and a sandbox that forbids a system call",
            "find the call that fails with `strace -f -Z`",
        ),
        CUDA_ERROR_SYSTEM_NOT_READY => (
            "an NVLink fabric that nvidia-fabricmanager has not set up, which may be the job of a virtual machine's host",
            "see whether `nvidia-smi -q` gives the fabric's state as Completed",
        ),
        CUDA_ERROR_OUT_OF_MEMORY => {
            ("a lack of host or GPU memory", "see what is free with `free -h` and `nvidia-smi`")
        }
        CUDA_ERROR_DEVICE_UNAVAILABLE => (
            "another process that holds the GPU in exclusive mode",
            "look at the compute mode and the processes in `nvidia-smi`",
        ),
        CUDA_ERROR_INVALID_VALUE => ("a flags argument other than 0", "call cuInit(0)"),
        CUDA_ERROR_INVALID_DEVICE => (
            "a CUDA_VISIBLE_DEVICES that names a GPU twice, and a GPU that has fallen off the bus",
            "unset that variable, and see whether `nvidia-smi -L` lists every GPU",
        ),
        CUDA_ERROR_DEINITIALIZED => {
            ("a call from an exit handler or a destructor", "make the call before the process starts to exit")
        }
        CUDA_ERROR_STUB_LIBRARY => (
            "the toolkit's stub of libcuda",
            "take the toolkit's stubs folder off LD_LIBRARY_PATH and the run path",
        ),
        CUDA_ERROR_DEVICE_NOT_LICENSED => {
            ("a virtual GPU with no licence", "see the licence's status in `nvidia-smi -q`")
        }
        CUDA_ERROR_ECC_UNCORRECTABLE | CUDA_ERROR_NVLINK_UNCORRECTABLE => (
            "a hardware fault, which lasts until the GPU is reset",
            "show the output of `nvidia-smi -q -d ECC,ROW_REMAPPER` and the kernel's Xid messages to an administrator",
        ),
        CUDA_ERROR_SHARED_OBJECT_INIT_FAILED
        | CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND
        | CUDA_ERROR_NOT_FOUND => (
            "a library of the driver's that is missing or of another release, as where a container toolkit is older than the driver",
            "upgrade the NVIDIA Container Toolkit, or outside a container install the driver again",
        ),
        CUDA_ERROR_NOT_PERMITTED => (
            "a call from a CUDA callback, and a security policy that denies the GPU",
            "make the call elsewhere, or look for denials with `sudo dmesg | grep -i denied`",
        ),
        CUDA_ERROR_NOT_SUPPORTED => (
            "a virtual GPU whose profile lacks CUDA, and confidential computing that is not set up",
            "see the virtualisation mode in `nvidia-smi -q`, and the state in `nvidia-smi conf-compute -grs`",
        ),
        CUDA_ERROR_MPS_CONNECTION_FAILED..=CUDA_ERROR_MPS_CLIENT_TERMINATED => (
            "an MPS server that is down, is full or belongs to another user",
            "read control.log and server.log in $CUDA_MPS_LOG_DIRECTORY, by default /var/log/nvidia-mps",
        ),
        CUDA_ERROR_TIMEOUT => ("a GPU or its firmware that has stopped answering", READ_LOG),
        _ => ("", READ_LOG),
    };
    let cause = match known_causes {
        "" => "not found".into(),
        _ => format!("not found; this code is known to come from {known_causes}"),
    };
    let module = module_release().map_or("no nvidia kernel module is seen".into(), |release| {
        format!("the nvidia kernel module {release} is loaded")
    });
    let evidence = format!("{module}, {}, and {}", nodes::summary(), visible_devices::summary());
    Diagnosis::new(Diagnosis::UNKNOWN, cause, evidence, next_step).unproven()
}
