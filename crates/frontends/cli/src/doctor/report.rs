//! What the doctor finds. The JSON form is these types as they are.

use std::collections::BTreeMap;
use std::path::Path;

use gpushim::Result;
use gpushim::gpu::file;
use gpushim::gpu::{Device, DeviceBuffer, DmaBufMapping, Feature, Mapping, Provider, StandIn};
use gpushim::loader::Search;
use gpushim::vendor::VendorLibrary;
use gpushim_core::{diagnosis, layer};
use serde::Serialize;

use super::files::File;

/// Besides our own variables, those that decide which libraries and GPUs are seen.
const RELEVANT_VARIABLES: &[&str] = &[
    "LD_LIBRARY_PATH",
    "LD_PRELOAD",
    "CUDA_VISIBLE_DEVICES",
    "NVIDIA_VISIBLE_DEVICES",
    "NVIDIA_DRIVER_CAPABILITIES",
    "CUDA_MPS_PIPE_DIRECTORY",
    "CUDA_HOME",
    "CUDA_PATH",
    "CONDA_PREFIX",
    "VIRTUAL_ENV",
];

#[derive(Serialize)]
pub struct Report {
    pub version: &'static str,
    pub architecture: &'static str,
    pub kernel: Option<String>,
    pub nvidia_module: Option<String>,
    pub environment: BTreeMap<String, String>,
    pub libraries: Vec<Library>,
    pub cuda: Verdict,
    pub diagnosis: Option<Diagnosis>,
    /// What `CUDA_VISIBLE_DEVICES` does to the list of GPUs, if it is set and leaves any.
    pub visible_devices: Option<String>,
    pub gpus: Vec<Gpu>,
    pub gpudirect_storage: Verdict,
    pub file: Option<File>,
}

/// Whether something works, and if not, the cause and the remedy.
#[derive(Serialize)]
pub struct Verdict {
    pub works: bool,
    pub problem: Option<String>,
}

#[derive(Serialize)]
pub struct Library {
    pub name: &'static str,
    pub purpose: &'static str,
    pub chosen: Option<Chosen>,
    pub problem: Option<String>,
    pub passed_over: Vec<PassedOver>,
    /// Copies further along the search.
    pub not_tried: Vec<String>,
}

#[derive(Serialize)]
pub struct Chosen {
    pub path: String,
    pub real_path: String,
    pub origin: String,
    pub version: Option<String>,
}

#[derive(Serialize)]
pub struct PassedOver {
    pub path: String,
    pub origin: String,
    pub reason: String,
}

#[derive(Serialize)]
pub struct Gpu {
    pub number: usize,
    pub name: String,
    pub pci_bus_id: String,
    pub memory_bytes: usize,
    pub compute_capability: String,
    /// What the driver claims, by name.
    pub capabilities: BTreeMap<&'static str, bool>,
    /// These three were tried.
    pub memory: Verdict,
    pub dmabuf: Verdict,
    /// Whether `gpushim run` would speed up large copies.
    pub driver_layer: Verdict,
    /// Whether `gdr_open` serves every caller.
    pub gdrcopy: Verdict,
    /// Each was tried too, in the order in which mappings try them.
    pub mapping_providers: Vec<MappingProvider>,
}

#[derive(Serialize)]
pub struct MappingProvider {
    /// As in `GPUSHIM_GDR`.
    pub name: &'static str,
    #[serde(skip)]
    pub description: String,
    #[serde(flatten)]
    pub verdict: Verdict,
}

/// Why CUDA does not start. `cuda.problem` ends with the same words.
#[derive(Serialize)]
pub struct Diagnosis {
    pub name: &'static str,
    pub cause: String,
    pub proven: bool,
    pub evidence: String,
    pub next_step: String,
    #[serde(skip)]
    pub original: gpushim::Diagnosis,
}

impl From<&gpushim::Diagnosis> for Diagnosis {
    fn from(original: &gpushim::Diagnosis) -> Self {
        let gpushim::Diagnosis { name, cause, is_proven, evidence, next_step, .. } = original.clone();
        Self { name, cause, proven: is_proven, evidence, next_step, original: original.clone() }
    }
}

impl<T> From<Result<T>> for Verdict {
    fn from(outcome: Result<T>) -> Self {
        let problem = outcome.err().map(|error| error.to_string());
        Self { works: problem.is_none(), problem }
    }
}

impl Report {
    pub fn gather(path: Option<&Path>) -> Self {
        // First, because starting CUDA may change which driver is chosen.
        let gpus: Result<Vec<_>> =
            Device::count().and_then(|count| (0..count).map(|number| gpu(Device::new(number)?)).collect());
        let libraries = [
            ("libcuda", "the driver", VendorLibrary::Cuda),
            ("libgdrapi", "optional, for GDRCopy", VendorLibrary::Gdrapi),
            ("libcufile", "optional, for GPUDirect Storage", VendorLibrary::Cufile),
        ];
        let variables = std::env::vars_os()
            .map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned()));
        Self {
            version: env!("CARGO_PKG_VERSION"),
            architecture: std::env::consts::ARCH,
            kernel: diagnosis::kernel_release(),
            nvidia_module: diagnosis::module_release(),
            environment: variables
                .filter(|(name, _)| {
                    name.starts_with("GPUSHIM_") || RELEVANT_VARIABLES.contains(&name.as_str())
                })
                .collect(),
            libraries: libraries.map(|(name, purpose, which)| library(name, purpose, which.search())).into(),
            cuda: gpus.as_ref().map_err(Clone::clone).into(),
            diagnosis: gpus.as_ref().err().and_then(|error| error.diagnosis()).map(Diagnosis::from),
            visible_devices: gpus.as_ref().ok().and_then(|gpus| diagnosis::hidden_gpus(gpus.len())),
            gpus: gpus.unwrap_or_default(),
            gpudirect_storage: file::check_storage_is_direct().into(),
            file: path.map(File::examine),
        }
    }

    /// Optional features do not count.
    pub fn is_healthy(&self) -> bool {
        self.gpus.iter().any(|gpu| gpu.memory.works)
            && self.file.as_ref().is_none_or(|file| file.read.problem.is_none())
    }
}

fn library(name: &'static str, purpose: &'static str, search: Result<&Search>) -> Library {
    let show = |path: &Path| path.display().to_string();
    let found = search.clone().and_then(Search::library);
    let passed_over = search.iter().flat_map(|search| search.passed_over());
    Library {
        name,
        purpose,
        chosen: found.as_ref().ok().map(|library| Chosen {
            path: show(library.path()),
            real_path: show(&library.real_path()),
            origin: library.origin().to_string(),
            version: library.version().map(|version| version.to_string()),
        }),
        problem: Verdict::from(found).problem,
        passed_over: passed_over
            .map(|(file, why)| PassedOver {
                path: show(&file.path),
                origin: file.origin.to_string(),
                reason: why.to_string(),
            })
            .collect(),
        not_tried: search.iter().flat_map(|search| search.untried_files()).map(|path| show(&path)).collect(),
    }
}

fn gpu(device: Device) -> Result<Gpu> {
    const TRIAL_SIZE: usize = 64 << 10;
    let can = device.capabilities()?;
    let buffer = DeviceBuffer::new(device, TRIAL_SIZE);
    let range = || buffer.as_ref().map(DeviceBuffer::range).map_err(Clone::clone);
    let mapping = || {
        Feature::GdrCopy
            .check(device)
            .and_then(|()| Mapping::allocate(device, TRIAL_SIZE, StandIn::BySetting))
    };
    Ok(Gpu {
        number: device.ordinal(),
        name: device.name()?,
        pci_bus_id: device.pci_bus_id()?,
        memory_bytes: device.total_memory()?,
        compute_capability: format!("{}.{}", can.compute.0, can.compute.1),
        capabilities: [
            ("gpudirect_rdma", can.gpudirect_rdma),
            ("virtual_memory", can.virtual_memory),
            ("stream_memory_ops_64", can.stream_memory_ops_64),
            ("multicast", can.multicast),
        ]
        .into(),
        memory: range().into(),
        dmabuf: range().and_then(|range| range.export_dmabuf(DmaBufMapping::Default)).into(),
        driver_layer: layer::check_helps(device).into(),
        gdrcopy: mapping().into(),
        mapping_providers: Provider::OF_DEVICE_MEMORY
            .iter()
            .map(|&provider| MappingProvider {
                name: provider.name(),
                description: provider.to_string(),
                verdict: Mapping::allocate_by(provider, device, TRIAL_SIZE).into(),
            })
            .collect(),
    })
}
