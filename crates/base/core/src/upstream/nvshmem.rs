//! The table of driver functions that NVSHMEM's `host/init/cudawrap.cpp` fills, in each release.

use std::ffi::{CStr, c_int, c_void};
use std::ops::RangeInclusive;
use std::ptr::NonNull;

use gpushim_sys::{EntryPoint, entry_point};

use super::need::Need;
use crate::vendor::cuda;
use crate::{Result, bail, error, loader, settings};

const SYMBOL: &str = "_Z26nvshmemi_cuda_library_initP22nvshmemi_cuda_fn_table";

/// Each size of table, with the NVSHMEM 3 releases whose loaders were seen to use it.
const LAYOUTS: [(usize, RangeInclusive<c_int>); 4] = [(34, 1..=2), (39, 3..=6), (52, 7..=7), (57, 8..=9)];

/// Upstream takes these by symbol, and the rest from `cuGetProcAddress`.
const BY_SYMBOL: [&CStr; 2] = [c"cuInit", c"cuGetProcAddress"];

/// The smallest table that has it, and its function.
type TableEntry = (usize, Need, EntryPoint);

/// A line gives the smallest table that has the slot. Every table keeps this order.
macro_rules! slots {
    ($($smallest:literal $need:ident $name:ident $(@ $version:tt)?;)*) => {
        const SLOTS: &[TableEntry] = &[$(($smallest, Need::$need, entry_point!($name $(@ $version)?))),*];
    };
}

slots! {
    34 Required cuCtxGetDevice;
    34 Required cuCtxSynchronize;
    57 Required cuDriverGetVersion;
    34 Required cuDeviceGet;
    34 Required cuDeviceGetAttribute;
    39 Required cuPointerGetAttribute;
    34 Required cuPointerSetAttribute;
    34 Required cuModuleGetGlobal;
    34 Required cuGetErrorString;
    34 Required cuGetErrorName;
    34 Required cuCtxSetCurrent;
    34 Required cuDevicePrimaryCtxRetain;
    57 Required cuDevicePrimaryCtxRelease;
    34 Required cuCtxGetCurrent;
    34 Required cuCtxGetFlags;
    34 Optional cuCtxSetFlags;
    34 Optional cuFlushGPUDirectRDMAWrites;
    34 Optional cuMemGetHandleForAddressRange;
    34 Optional cuMemCreate;
    34 Optional cuMemAddressReserve;
    34 Optional cuMemAddressFree;
    34 Optional cuMemMap;
    34 Optional cuMemGetAllocationGranularity;
    39 Optional cuMemGetAllocationPropertiesFromHandle;
    34 Optional cuMemImportFromShareableHandle;
    34 Optional cuMemExportToShareableHandle;
    34 Optional cuMemRelease;
    34 Optional cuMemSetAccess;
    39 Optional cuMemGetAccess;
    34 Optional cuMemUnmap;
    34 Optional cuMulticastCreate;
    34 Optional cuMulticastAddDevice;
    34 Optional cuMulticastBindMem;
    34 Optional cuMulticastUnbind;
    34 Optional cuMulticastGetGranularity;
    34 Optional cuStreamWriteValue64;
    34 Optional cuStreamWaitValue64;
    39 Optional cuMemRetainAllocationHandle;
    39 Optional cuLibraryGetGlobal;
    52 Optional cuGetExportTable;
    34 Required cuInit;
    34 Optional cuGetProcAddress @ 11030;
    52 Optional cuLogicalEndpointIdReserve;
    52 Optional cuLogicalEndpointIdRelease;
    52 Optional cuLogicalEndpointCreate;
    52 Optional cuLogicalEndpointAddDevice;
    52 Optional cuLogicalEndpointDestroy;
    52 Optional cuLogicalEndpointBindAddr;
    52 Optional cuLogicalEndpointBindMem;
    52 Optional cuLogicalEndpointUnbind;
    52 Optional cuLogicalEndpointExport;
    52 Optional cuLogicalEndpointImport;
    52 Optional cuLogicalEndpointQuery;
    52 Optional cuLogicalEndpointGetLimits;
    57 Optional cuDeviceGetFabricClusterUuid;
    57 Optional cuDeviceGetCliqueCount;
    57 Optional cuDeviceGetCliqueInfo;
}

/// The size of the program's table, which the call itself does not tell.
fn table_size() -> Result<usize> {
    let sizes = LAYOUTS.map(|(size, _)| size);
    let hosts = loader::callers(&loader::version_function!(nvshmemx_vendor_get_version_info), &[SYMBOL]);
    let found = hosts.iter().map(|host| size_for_host(host.version_function)).collect::<Result<Vec<_>>>();
    if let Some(size) = settings::NVSHMEM_SLOTS.get()? {
        if !sizes.contains(&size) {
            bail!(BadSetting, "GPUSHIM_NVSHMEM_SLOTS is {size}, but it takes one of {sizes:?}");
        }
        // A leftover value would overrun the table.
        if let Some(known) = found.iter().flatten().find(|&&known| known != size) {
            bail!(
                BadSetting,
                "GPUSHIM_NVSHMEM_SLOTS is {size}, but this NVSHMEM's table has {known} slots; unset it"
            );
        }
        return Ok(size);
    }
    let found = found?;
    match found[..] {
        [] => bail!(
            Unsupported,
            "the code that calls NVSHMEM's loader has no nvshmemx_vendor_get_version_info that can be found, so its \
             table's layout is unknown. Link it with -Wl,-u,nvshmemx_vendor_get_version_info, or set \
             GPUSHIM_NVSHMEM_SLOTS to one of {sizes:?}"
        ),
        [size, ..] if found.iter().all(|&other| other == size) => Ok(size),
        _ => bail!(
            Unsupported,
            "this process links NVSHMEM releases with tables of {found:?} slots; use one release"
        ),
    }
}

/// Unlike NCCL's, a newer release is refused: the symbol stays the same when slots are put into the middle of
/// the table, so nothing in the link shows whether a layout fits. The compiler can, for [`contents_by_name`].
fn size_for_host(get_version: NonNull<c_void>) -> Result<usize> {
    type GetVersion = unsafe extern "C" fn(&mut c_int, &mut c_int, &mut c_int);
    let (mut major, mut minor, mut patch) = (0, 0, 0);
    // SAFETY: this is NVSHMEM's public function of that signature, which only stores three constants.
    unsafe {
        std::mem::transmute::<NonNull<c_void>, GetVersion>(get_version)(&mut major, &mut minor, &mut patch)
    };
    match LAYOUTS.iter().find(|(_, minors)| major == 3 && minors.contains(&minor)) {
        Some((size, _)) => Ok(*size),
        None => bail!(
            Unsupported,
            "the function table of NVSHMEM {major}.{minor}.{patch} has not been verified. Build it with \
             <gpushim/compat/nvshmem_cudawrap.h> as its cudawrap.cpp; or, if its struct nvshmemi_cuda_fn_table \
             matches one in libgpushim's docs/nvshmem.md, set GPUSHIM_NVSHMEM_SLOTS to its size"
        ),
    }
}

/// Starts the driver, and gives the address for each slot of the program's table. An optional one may be null.
pub fn table_contents() -> Result<Vec<*mut c_void>> {
    let size = table_size()?;
    contents(&SLOTS.iter().filter(|(smallest, ..)| *smallest <= size).collect::<Vec<_>>())
}

/// The same for a program that names the function of each slot, so that its release does not matter.
pub fn contents_by_name<'a>(
    names: impl ExactSizeIterator<Item = Result<&'a CStr>>,
) -> Result<Vec<*mut c_void>> {
    if names.len() > SLOTS.len() {
        bail!(
            OutOfRange,
            "the table has {} slots, and only {} functions are known",
            names.len(),
            SLOTS.len()
        );
    }
    let slot_of = |name: &CStr| {
        let slot = SLOTS.iter().find(|(.., entry)| entry.name == name);
        slot.ok_or_else(|| {
            error!(Unsupported, "{name:?} is in no known table of NVSHMEM's; upgrade libgpushim")
        })
    };
    contents(&names.map(|name| slot_of(name?)).collect::<Result<Vec<_>>>()?)
}

/// Every function that some table has.
pub fn functions() -> impl Iterator<Item = &'static EntryPoint> {
    SLOTS.iter().map(|(.., entry)| entry)
}

fn contents(slots: &[&TableEntry]) -> Result<Vec<*mut c_void>> {
    if let Some(folder) = settings::path("NVSHMEM_CUDA_PATH") {
        cuda::follow("NVSHMEM_CUDA_PATH", &folder)?;
    }
    cuda::initialise()?;
    log::debug!("filling an NVSHMEM table of {} slots", slots.len());
    let resolve = |(_, need, entry): &&TableEntry| {
        let look_up = if BY_SYMBOL.contains(&entry.name) { cuda::resolve_export } else { cuda::resolve };
        need.address(look_up(entry))
    };
    slots.iter().map(resolve).collect()
}
