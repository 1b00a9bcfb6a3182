//! NVSHMEM's driver loader, in place of `host/init/cudawrap.cpp`.

use std::ffi::{c_int, c_void};
use std::ops::RangeInclusive;
use std::ptr::NonNull;

use log::Level;

use super::boundary::guard;
use gpushim_core::error::{Result, bail};
use gpushim_core::vendor::{EntryPoint, cuda, entry_point};
use gpushim_core::{loader, settings};

const SYMBOL: &str = "_Z26nvshmemi_cuda_library_initP22nvshmemi_cuda_fn_table";
const NVSHMEMI_SYSTEM_ERROR: c_int = 2;

/// Each size of table, with the NVSHMEM 3 releases whose loaders were seen to use it.
const LAYOUTS: [(usize, RangeInclusive<c_int>); 4] = [(34, 1..=2), (39, 3..=6), (52, 7..=7), (57, 8..=9)];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Required,
    Optional,
    /// Taken by symbol, as upstream does.
    RequiredExport,
    OptionalExport,
}

/// A line gives the smallest table that has the slot. Every table keeps this order.
macro_rules! slots {
    ($($smallest:literal $need:ident $name:ident = $version:literal $(as $symbol:ident)?;)*) => {
        const SLOTS: &[(usize, Need, EntryPoint)] = &[$(($smallest, Need::$need, entry_point!($name = $version $(as $symbol)?))),*];
    };
}

slots! {
    34 Required cuCtxGetDevice = 2000;
    34 Required cuCtxSynchronize = 2000;
    57 Required cuDriverGetVersion = 2020;
    34 Required cuDeviceGet = 2000;
    34 Required cuDeviceGetAttribute = 2000;
    39 Required cuPointerGetAttribute = 4000;
    34 Required cuPointerSetAttribute = 6000;
    34 Required cuModuleGetGlobal = 3020 as cuModuleGetGlobal_v2;
    34 Required cuGetErrorString = 6000;
    34 Required cuGetErrorName = 6000;
    34 Required cuCtxSetCurrent = 4000;
    34 Required cuDevicePrimaryCtxRetain = 7000;
    57 Required cuDevicePrimaryCtxRelease = 11000 as cuDevicePrimaryCtxRelease_v2;
    34 Required cuCtxGetCurrent = 4000;
    34 Required cuCtxGetFlags = 7000;
    34 Optional cuCtxSetFlags = 12010;
    34 Optional cuFlushGPUDirectRDMAWrites = 11030;
    34 Optional cuMemGetHandleForAddressRange = 11070;
    34 Optional cuMemCreate = 10020;
    34 Optional cuMemAddressReserve = 10020;
    34 Optional cuMemAddressFree = 10020;
    34 Optional cuMemMap = 10020;
    34 Optional cuMemGetAllocationGranularity = 10020;
    39 Optional cuMemGetAllocationPropertiesFromHandle = 10020;
    34 Optional cuMemImportFromShareableHandle = 10020;
    34 Optional cuMemExportToShareableHandle = 10020;
    34 Optional cuMemRelease = 10020;
    34 Optional cuMemSetAccess = 10020;
    39 Optional cuMemGetAccess = 10020;
    34 Optional cuMemUnmap = 10020;
    34 Optional cuMulticastCreate = 12010;
    34 Optional cuMulticastAddDevice = 12010;
    34 Optional cuMulticastBindMem = 12010;
    34 Optional cuMulticastUnbind = 12010;
    34 Optional cuMulticastGetGranularity = 12010;
    34 Optional cuStreamWriteValue64 = 11070 as cuStreamWriteValue64_v2;
    34 Optional cuStreamWaitValue64 = 11070 as cuStreamWaitValue64_v2;
    39 Optional cuMemRetainAllocationHandle = 11000;
    39 Optional cuLibraryGetGlobal = 12000;
    52 Optional cuGetExportTable = 3000;
    34 RequiredExport cuInit = 2000;
    34 OptionalExport cuGetProcAddress = 11030;
    52 Optional cuLogicalEndpointIdReserve = 13030;
    52 Optional cuLogicalEndpointIdRelease = 13030;
    52 Optional cuLogicalEndpointCreate = 13030;
    52 Optional cuLogicalEndpointAddDevice = 13030;
    52 Optional cuLogicalEndpointDestroy = 13030;
    52 Optional cuLogicalEndpointBindAddr = 13030;
    52 Optional cuLogicalEndpointBindMem = 13030;
    52 Optional cuLogicalEndpointUnbind = 13030;
    52 Optional cuLogicalEndpointExport = 13030;
    52 Optional cuLogicalEndpointImport = 13030;
    52 Optional cuLogicalEndpointQuery = 13030;
    52 Optional cuLogicalEndpointGetLimits = 13030;
    57 Optional cuDeviceGetFabricClusterUuid = 13040;
    57 Optional cuDeviceGetCliqueCount = 13040;
    57 Optional cuDeviceGetCliqueInfo = 13040;
}

/// The size of the host's table, which the call itself does not tell.
fn table_size() -> Result<usize> {
    let sizes = LAYOUTS.map(|(size, _)| size);
    let hosts = loader::host_functions(c"nvshmemx_vendor_get_version_info", &[SYMBOL]);
    let found = hosts.into_iter().map(size_for_host).collect::<Result<Vec<_>>>();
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
        [] => Ok(sizes[0]),
        [size, ..] if found.iter().all(|&other| other == size) => Ok(size),
        _ => bail!(
            Unsupported,
            "this process links NVSHMEM releases with tables of {found:?} slots; use one release"
        ),
    }
}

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
            "the function table of NVSHMEM {major}.{minor}.{patch} has not been verified. If its struct \
             nvshmemi_cuda_fn_table matches one in libgpushim's docs/nvshmem.md, set GPUSHIM_NVSHMEM_SLOTS to its size"
        ),
    }
}

fn table_contents() -> Result<Vec<*mut c_void>> {
    let size = table_size()?;
    if let Some(folder) = settings::path("NVSHMEM_CUDA_PATH") {
        cuda::follow("NVSHMEM_CUDA_PATH", &folder)?;
    }
    cuda::initialise()?;
    log::debug!("filling an NVSHMEM table of {size} slots");
    let resolve = |(_, need, entry): &(usize, Need, EntryPoint)| {
        let found = match need {
            Need::Required | Need::Optional => cuda::resolve(entry),
            Need::RequiredExport | Need::OptionalExport => cuda::resolve_export(entry),
        };
        match need {
            Need::Required | Need::RequiredExport => found.map(NonNull::as_ptr),
            Need::Optional | Need::OptionalExport => cuda::null_if_absent(found),
        }
    };
    SLOTS.iter().filter(|(smallest, ..)| *smallest <= size).map(resolve).collect()
}

/// `int nvshmemi_cuda_library_init(nvshmemi_cuda_fn_table *)`: fills the table, or leaves it untouched.
#[unsafe(export_name = "_Z26nvshmemi_cuda_library_initP22nvshmemi_cuda_fn_table")]
pub unsafe extern "C" fn nvshmemi_cuda_library_init(table: *mut *mut c_void) -> c_int {
    let outcome = guard("nvshmemi_cuda_library_init", Level::Error, || {
        if table.is_null() {
            bail!(InvalidArgument, "`table` is NULL");
        }
        let contents = table_contents()?;
        // SAFETY: the host's table has the size that its version, or the user, says.
        unsafe { table.copy_from_nonoverlapping(contents.as_ptr(), contents.len()) };
        Ok(())
    });
    outcome.map_or(NVSHMEMI_SYSTEM_ERROR, |()| 0)
}
