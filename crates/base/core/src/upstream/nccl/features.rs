//! What NCCL's start-up decides, release by release.

use std::ffi::{c_int, c_void};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use gpushim_sys::cuda::*;

use super::{conf, functions, release};
use crate::cuda::Device;
use crate::loader::Version;
use crate::memory::PhysicalMemory;
use crate::os::FirstUse;
use crate::vendor::cuda;
use crate::{Result, bail, both, settings};

const OLDEST_DRIVER: i32 = 11030;
const AUTOMATIC_CUMEM: i64 = -2;
const AUTOMATIC_CUMEM_HOST: i64 = -1;

/// From this release host cuMem is tried on each device, and the same symbol returns a `bool`.
const CUMEM_HOST_BY_DEVICE_FROM: u32 = 32;

static CUMEM_WORKS: AtomicBool = AtomicBool::new(false);

/// The global variables that NCCL shares with its wrapper.
pub trait Variables {
    /// Sets `ncclCudaLaunchBlocking`.
    fn set_launch_blocking(&self, is_on: bool);

    /// Sets the `pfn_*` variables, in the order of `with_nccl_functions!`.
    fn set_functions(&self, addresses: &[*mut c_void]);

    /// The value of `ncclCuMemHandleType`.
    fn handle_types(&self) -> CUmemAllocationHandleType;
}

/// Whose declarations of the `pfn_*` variables the caller was compiled with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Header {
    /// `gpushim/nccl.h`, whose types do not depend on the release.
    Ours,
    /// That of some release of NCCL.
    Nccls,
}

/// Starts the driver and sets the variables, once. A failure is kept, as NCCL expects, and is returned again
/// by each call.
pub fn initialise(variables: &impl Variables, header: Header) -> Result<()> {
    static OUTCOME: FirstUse<Result<()>> = FirstUse::new();
    OUTCOME.get_or_try(|| Ok(start(variables, header)))?.clone()?;
    release::check_newcomers()?;
    cuda::initialise().map(drop)
}

fn start(variables: &impl Variables, header: Header) -> Result<()> {
    let minor = release::minor()?;
    let blocking =
        conf::text("CUDA_LAUNCH_BLOCKING", minor).is_some_and(|value| !value.is_empty() && value != "0");
    variables.set_launch_blocking(blocking);
    let folder = conf::text("NCCL_CUDA_PATH", minor).filter(|folder| minor <= 20 && !folder.is_empty());
    if let Some(folder) = folder.filter(|_| !settings::is_privileged()) {
        cuda::follow("NCCL_CUDA_PATH", Path::new(&folder))?;
    }
    let version = driver_version()?;
    if version < OLDEST_DRIVER {
        bail!(
            Unsupported,
            "the driver is for CUDA {}, and NCCL needs 11.3; upgrade it",
            Version::decode(version)
        );
    }
    let addresses = functions::addresses(minor, header == Header::Nccls && release::is_guessed())?;
    variables.set_functions(&addresses);
    let cumem_works = probe_cumem(minor, version)
        .map(|works| works && functions::has_mem_create(&addresses))
        .inspect_err(|error| log::warn!("cuMem is off: {error}"))
        .unwrap_or(false);
    CUMEM_WORKS.store(cumem_works, Ordering::Release);
    // These two drivers give host cuMem memory only to devices that have a context.
    if cumem_works && (12020..=12030).contains(&version) {
        activate_devices_for_host_cumem(minor, variables).unwrap_or_else(|error| log::warn!("{error}"));
    }
    Ok(())
}

fn activate_devices_for_host_cumem(minor: u32, variables: &impl Variables) -> Result<()> {
    let is_on = match minor {
        ..CUMEM_HOST_BY_DEVICE_FROM => cumem_host(variables)? != 0,
        _ => cumem()? != 0 && wanted_cumem_host(minor)? != 0,
    };
    Device::all()?.filter(|_| is_on).map(Device::activate).fold(Ok(()), both)
}

fn driver_version() -> Result<i32> {
    cuda::version().map(Version::encode)
}

/// The CUDA runtime's current device: that of the thread's context, else 0.
fn runtime_device() -> Result<Device> {
    Device::current()?.map_or_else(|| Device::new(0), Ok)
}

fn probe_cumem(minor: u32, version: i32) -> Result<bool> {
    let device = runtime_device()?;
    let usable = version >= 12000 && device.capabilities()?.virtual_memory;
    Ok(usable && (minor > 23 || device.has_rdma_with_virtual_memory()?))
}

/// Non-zero if device memory should come from `cuMemCreate`.
pub fn cumem() -> Result<c_int> {
    static SETTING: FirstUse<c_int> = FirstUse::new();
    let minor = release::minor()?;
    let setting = *SETTING.get_or_try(|| Ok(cumem_setting(minor)))?;
    Ok(match setting {
        _ if minor == 18 => (setting != 0).into(),
        0.. => setting,
        _ => (i64::from(setting) == AUTOMATIC_CUMEM && CUMEM_WORKS.load(Ordering::Acquire)).into(),
    })
}

fn cumem_setting(minor: u32) -> c_int {
    conf::number("NCCL_CUMEM_ENABLE", minor, if minor == 18 { 0 } else { AUTOMATIC_CUMEM }) as c_int
}

/// Whether the user has told NCCL, from 2.31, to fail rather than go on without mappings.
pub fn requires_gdrcopy() -> Result<bool> {
    Ok(conf::number("NCCL_GDRCOPY_USE_INTERNAL_DMABUF", release::minor()?, 0) == 1)
}

/// Whether cuMem is on, and its memory on `device` can be used for GPUDirect RDMA.
pub fn cumem_suits_rdma(device: c_int) -> Result<bool> {
    Ok(cumem()? != 0 && Device::new(device)?.has_rdma_with_virtual_memory()?)
}

/// Non-zero if host memory should come from `cuMemCreate`. NCCL asks again when it frees, so answers are kept.
pub fn cumem_host(variables: &impl Variables) -> Result<c_int> {
    static OF_PROCESS: FirstUse<c_int> = FirstUse::new();
    static OF_DEVICES: FirstUse<Vec<FirstUse<c_int>>> = FirstUse::new();
    let minor = release::minor()?;
    let answer = if minor < CUMEM_HOST_BY_DEVICE_FROM {
        &OF_PROCESS
    } else {
        let answers =
            OF_DEVICES.get_or_try(|| Ok((0..Device::count()?).map(|_| FirstUse::new()).collect()))?;
        &answers[runtime_device()?.ordinal() as usize]
    };
    answer.get_or_try(|| decide_cumem_host(minor, variables)).copied()
}

fn decide_cumem_host(minor: u32, variables: &impl Variables) -> Result<c_int> {
    let wanted = wanted_cumem_host(minor)?;
    if wanted != 0
        && minor > 23
        && let Err(error) = try_host_numa_memory(runtime_device()?, variables.handle_types())
    {
        log::info!("host cuMem is off: {error}; a container needs `--cap-add SYS_NICE` for it");
        return Ok(0);
    }
    Ok(wanted)
}

/// Creates and releases the least host memory that `cuMemCreate` gives on the device's NUMA node.
///
/// Only trying tells: containers often forbid the NUMA system calls that it needs.
fn try_host_numa_memory(device: Device, handle_types: CUmemAllocationHandleType) -> Result<()> {
    let node = device.attribute(CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID)?.max(0);
    PhysicalMemory::create(CUmemLocation::new(CU_MEM_LOCATION_TYPE_HOST_NUMA, node), handle_types, false, 1)
        .map(drop)
}

/// What the setting and the driver's version allow, before any trial.
fn wanted_cumem_host(minor: u32) -> Result<c_int> {
    let setting = |default| conf::number("NCCL_CUMEM_HOST_ENABLE", minor, default);
    if minor <= 23 {
        return Ok(if minor == 23 { setting(0) as c_int } else { 0 });
    }
    Ok(match (driver_version()?, setting(AUTOMATIC_CUMEM_HOST)) {
        (..12020, _) => 0,
        (version, AUTOMATIC_CUMEM_HOST) => (version >= 12060).into(),
        (_, setting) if minor >= CUMEM_HOST_BY_DEVICE_FROM => (setting as c_int != 0).into(),
        (_, setting) => setting as c_int,
    })
}
