//! GPUs, what they can do, and their primary contexts.

use std::ffi::{CStr, c_int};
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use derive_more::with_trait::Display;
use gpushim_sys::cuda::*;
use once_cell::race::OnceBox;

use super::Context;
use crate::os::{FirstUse, Node, StandardDescriptors};
use crate::vendor::cuda;
use crate::{Result, bail, diagnosis, error, settings, warn_of};

/// A visible GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[display("device {ordinal}")]
pub struct Device {
    ordinal: usize,
}

/// What a device can do. A feature that the driver is too old to know counts as absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capabilities {
    /// The compute capability, as (major, minor).
    pub compute: (i32, i32),
    /// Device memory can be exported as a dma-buf.
    pub dmabuf: bool,
    /// Other PCIe devices can reach its memory (GPUDirect RDMA).
    pub gpudirect_rdma: bool,
    /// `cuMemCreate` and `cuMemMap` work.
    pub virtual_memory: bool,
    /// Streams can write and wait for 64-bit values.
    pub stream_memory_ops_64: bool,
    /// Multicast objects work.
    pub multicast: bool,
}

struct Record {
    handle: CUdevice,
    /// Retained at first need and never released: memory that we handed out lives in it.
    primary: AtomicPtr<CUctx_st>,
    node: OnceBox<Option<&'static Node>>,
}

fn records() -> Result<&'static [Record]> {
    static RECORDS: FirstUse<Vec<Record>> = FirstUse::new();
    let record = |ordinal| {
        let mut handle = 0;
        cuda::cuDeviceGet(&mut handle, ordinal)?;
        Ok(Record { handle, primary: AtomicPtr::default(), node: OnceBox::new() })
    };
    cuda::initialise()?;
    let records = RECORDS.get_or_try(|| {
        let mut count = 0;
        cuda::cuDeviceGetCount(&mut count)?;
        (0..count).map(record).collect()
    });
    Ok(records?)
}

impl Device {
    /// The number of visible GPUs.
    pub fn count() -> Result<usize> {
        Ok(records()?.len())
    }

    pub(crate) fn all() -> Result<impl Iterator<Item = Self>> {
        Ok((0..Self::count()?).map(|ordinal| Self { ordinal }))
    }

    /// The GPU with this number, as `CUDA_VISIBLE_DEVICES` orders them.
    pub fn new<N: TryInto<usize> + Display + Copy>(number: N) -> Result<Self> {
        let count = Self::count()?;
        match number.try_into() {
            Ok(ordinal) if ordinal < count => Ok(Self { ordinal }),
            _ => bail!(
                NoDevice,
                "there is no device {number}: the visible devices number {count}, counted from 0{}",
                diagnosis::hidden_gpus(count).map(|note| format!("; {note}")).unwrap_or_default()
            ),
        }
    }

    /// The device for calls that name none: the thread's own, else `GPUSHIM_DEVICE`, else 0.
    pub fn implied() -> Result<Self> {
        match (Self::current()?, settings::DEVICE.get()) {
            (Some(device), _) => Ok(device),
            (None, Ok(Some(number))) => {
                Self::new(number).map_err(|error| error.while_doing("GPUSHIM_DEVICE"))
            }
            (None, setting) => setting.and(Self::new(0)),
        }
    }

    /// The device of the thread's context, if it has one.
    pub fn current() -> Result<Option<Self>> {
        let records = records()?;
        if Context::current()?.is_none() {
            return Ok(None);
        }
        let mut handle = 0;
        cuda::cuCtxGetDevice(&mut handle)?;
        Ok(records.iter().position(|record| record.handle == handle).map(|ordinal| Self { ordinal }))
    }

    /// For a number that the driver reported.
    pub(crate) fn from_driver(ordinal: c_int) -> Self {
        Self { ordinal: ordinal as usize }
    }

    /// The device's number.
    pub fn ordinal(self) -> usize {
        self.ordinal
    }

    /// Makes the device's primary context the thread's current one, as `cudaSetDevice` does.
    pub fn select(self) -> Result<()> {
        self.primary_context()?.select()
    }

    /// Like [`Device::select`], but keeps a context of the program's own on this device.
    pub fn select_unless_current(self) -> Result<()> {
        if Self::current()? == Some(self) { Ok(()) } else { self.select() }
    }

    /// Creates the device's primary context, if it does not exist, without selecting it.
    pub fn activate(self) -> Result<()> {
        self.primary_context().map(drop)
    }

    /// The product name.
    pub fn name(self) -> Result<String> {
        let (handle, mut text) = (self.record()?.handle, [0_u8; 256]);
        // SAFETY: the driver is told the size of the buffer.
        unsafe { cuda::cuDeviceGetName(text.as_mut_ptr().cast(), text.len() as c_int, handle) }?;
        Ok(until_nul(&text))
    }

    /// The PCI address, such as `0000:3B:00.0`.
    pub fn pci_bus_id(self) -> Result<String> {
        let (handle, mut text) = (self.record()?.handle, [0_u8; 32]);
        // SAFETY: the driver is told the size of the buffer.
        unsafe { cuda::cuDeviceGetPCIBusId(text.as_mut_ptr().cast(), text.len() as c_int, handle) }?;
        Ok(until_nul(&text))
    }

    /// The size of its memory in bytes.
    pub fn total_memory(self) -> Result<usize> {
        let mut bytes = 0;
        cuda::cuDeviceTotalMem(&mut bytes, self.record()?.handle)?;
        Ok(bytes)
    }

    /// What it can do. Asking creates no context.
    pub fn capabilities(self) -> Result<Capabilities> {
        Ok(Capabilities {
            compute: (
                self.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
                self.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            ),
            dmabuf: self.has(CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED)?,
            gpudirect_rdma: self.has(CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED)?,
            virtual_memory: self.has(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED)?,
            stream_memory_ops_64: self.has(CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS)?,
            multicast: self.has(CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED)?,
        })
    }

    /// Whether `cuMemCreate` memory can also be used for GPUDirect RDMA.
    pub fn has_rdma_with_virtual_memory(self) -> Result<bool> {
        self.has(CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED)
    }

    /// The NUMA node that it is attached to, on a machine that has several.
    pub(crate) fn node(self) -> Option<&'static Node> {
        *self
            .record()
            .ok()?
            .node
            .get_or_init(|| self.pci_bus_id().ok().and_then(|id| Node::of_device(&id)).into())
    }

    /// Whether it reads pageable memory as the CPU does, so that it needs neither staging nor pinning.
    pub(crate) fn shares_host_memory(self) -> Result<bool> {
        Ok(self.has(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES)?
            || self.has(CU_DEVICE_ATTRIBUTE_INTEGRATED)?)
    }

    pub(crate) fn has(self, attribute: CUdevice_attribute) -> Result<bool> {
        Ok(self.attribute(attribute)? != 0)
    }

    /// An attribute that is newer than the driver reads as 0.
    pub(crate) fn attribute(self, attribute: CUdevice_attribute) -> Result<c_int> {
        let mut value = 0;
        match cuda::cuDeviceGetAttribute(&mut value, attribute, self.record()?.handle) {
            Err(error) if error.code == Some(CUDA_ERROR_INVALID_VALUE) => Ok(0),
            outcome => Ok(outcome.map(|()| value)?),
        }
    }

    /// The program's `cudaDeviceReset` ends the primary context until somebody retains it again.
    pub(crate) fn is_active(self) -> Result<bool> {
        let mut active = 0;
        cuda::cuDevicePrimaryCtxGetState(self.record()?.handle, &mut 0, &mut active)?;
        Ok(active != 0)
    }

    pub(crate) fn primary_context(self) -> Result<Context> {
        let record = self.record()?;
        let mut raw = record.primary.load(Ordering::Acquire);
        if raw.is_null() || !self.is_active()? {
            raw = ptr::null_mut();
            let _reserved = StandardDescriptors::reserve();
            cuda::cuDevicePrimaryCtxRetain(&mut raw, record.handle)?;
            record.primary.store(raw, Ordering::Release);
        }
        Context::from_driver(raw).ok_or_else(|| error!(Driver, "the driver gave {self} no primary context"))
    }

    /// The thread's context if it is on this device, and the primary one if it exists. None is created.
    pub(crate) fn live_contexts(self) -> Result<LiveContexts> {
        let current = match Context::current_if_alive()? {
            Some(context) if Self::current()? == Some(self) => Some(context),
            _ => None,
        };
        let mut live = LiveContexts { contexts: Vec::from_iter(current), retained: None };
        if self.is_active()? {
            let (handle, mut raw) = (self.record()?.handle, ptr::null_mut());
            let _reserved = StandardDescriptors::reserve();
            cuda::cuDevicePrimaryCtxRetain(&mut raw, handle)?;
            live.retained = Some(handle);
            live.contexts.extend(Context::from_driver(raw).filter(|&primary| Some(primary) != current));
        }
        Ok(live)
    }

    fn record(self) -> Result<&'static Record> {
        records()?.get(self.ordinal).ok_or_else(|| error!(NoDevice, "{self} is not visible to this process"))
    }
}

/// Contexts of the program's. The primary one is retained only while this lives, so the program can still end it.
pub(crate) struct LiveContexts {
    pub(crate) contexts: Vec<Context>,
    retained: Option<CUdevice>,
}

impl Drop for LiveContexts {
    fn drop(&mut self) {
        if let Some(handle) = self.retained {
            // SAFETY: this gives back the reference that `live_contexts` took.
            warn_of(unsafe { cuda::cuDevicePrimaryCtxRelease(handle) }, "release the primary context");
        }
    }
}

fn until_nul(text: &[u8]) -> String {
    CStr::from_bytes_until_nul(text).unwrap_or_default().to_string_lossy().into_owned()
}
