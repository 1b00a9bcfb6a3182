//! The driver functions that NCCL calls through `pfn_*` variables: the union over all its releases.

use std::ffi::c_void;
use std::ops::RangeInclusive;

use gpushim_sys::cuda::{CUDA_ERROR_NOT_SUPPORTED, CUresult};
use gpushim_sys::{EntryPoint, entry_point};

use crate::Result;
use crate::upstream::need::Need;
use crate::vendor::cuda;

/// Gives the list to another macro. The exported variables and their declarations come from it.
#[macro_export]
macro_rules! with_nccl_functions {
    ($then:ident) => {
        $then! {
            Required cuInit;
            Required cuDriverGetVersion;
            Required cuGetProcAddress @ 11030;
            Required cuGetErrorName;
            Required cuGetErrorString;
            Required cuDeviceGet;
            Required cuDeviceGetAttribute;
            Required cuDeviceGetUuid @ 9020;
            Optional cuDeviceGetCount;
            Optional cuDevicePrimaryCtxRelease;
            Optional cuDevicePrimaryCtxRetain;
            Optional cuCtxCreate;
            Optional cuCtxDestroy;
            Optional cuCtxGetCurrent;
            Optional cuCtxGetDevice;
            Optional cuCtxSetCurrent;
            Optional cuLaunchKernel;
            Optional cuLaunchKernelEx;
            Optional cuPointerGetAttribute;
            Optional cuPointerSetAttribute;
            Optional cuMemAddressFree;
            Optional cuMemAddressReserve;
            Optional cuMemCreate;
            Optional cuMemExportToShareableHandle;
            Optional cuMemGetAddressRange;
            Optional cuMemGetAllocationGranularity;
            Optional cuMemGetAllocationPropertiesFromHandle;
            Optional cuMemGetHandleForAddressRange;
            Optional cuMemImportFromShareableHandle;
            Optional cuMemMap;
            Optional cuMemRelease;
            Optional cuMemRetainAllocationHandle;
            Optional cuMemSetAccess;
            Optional cuMemUnmap;
            Optional cuMulticastAddDevice;
            Optional cuMulticastBindAddr;
            Optional cuMulticastBindMem;
            Optional cuMulticastCreate;
            Optional cuMulticastGetGranularity;
            Optional cuMulticastUnbind;
            Optional cuStreamBatchMemOp;
            Optional cuStreamWaitValue32;
            Optional cuStreamWaitValue64;
            Optional cuStreamWriteValue32;
            Optional cuStreamWriteValue64;
            Optional cuLogicalEndpointAddDevice;
            Optional cuLogicalEndpointBindAddr;
            Optional cuLogicalEndpointCreate;
            Optional cuLogicalEndpointDestroy;
            Optional cuLogicalEndpointExport;
            Optional cuLogicalEndpointGetLimits;
            Optional cuLogicalEndpointIdRelease;
            Optional cuLogicalEndpointIdReserve;
            Optional cuLogicalEndpointImport;
            Optional cuLogicalEndpointQuery;
            Optional cuLogicalEndpointUnbind;
            Optional cuDeviceGetCliqueCount;
            Optional cuDeviceGetCliqueInfo;
        }
    };
}

macro_rules! list {
    ($($need:ident $name:ident $(@ $version:tt)?;)*) => {
        &[$((Need::$need, entry_point!($name $(@ $version)?))),*]
    };
}

const FUNCTIONS: &[(Need, EntryPoint)] = with_nccl_functions!(list);

/// Releases that keep another form of a function in the same variable.
const OTHER_FORMS: [(RangeInclusive<u32>, EntryPoint); 2] =
    [(0..=20, entry_point!(cuCtxCreate @ 3020)), (32..=u32::MAX, entry_point!(cuDeviceGetUuid @ 11040))];

/// Stands in for `cuCtxCreate` where its arguments cannot be known.
extern "C" fn refuse_context() -> CUresult {
    log::error!(
        "pfn_cuCtxCreate takes other arguments up to NCCL 2.20 than after it, and this release is unknown; set GPUSHIM_NCCL_VERSION"
    );
    CUDA_ERROR_NOT_SUPPORTED
}

/// The address of each function for NCCL 2.`minor`, in the list's order.
pub(super) fn addresses(minor: u32, is_guessed: bool) -> Result<Vec<*mut c_void>> {
    let resolve = |(need, entry): &(Need, EntryPoint)| {
        if is_guessed && entry.name == c"cuCtxCreate" {
            return Ok(refuse_context as *mut c_void);
        }
        let other =
            OTHER_FORMS.into_iter().find(|(minors, form)| form.name == entry.name && minors.contains(&minor));
        need.address(cuda::resolve(other.as_ref().map_or(entry, |(_, form)| form)))
    };
    FUNCTIONS.iter().map(resolve).collect()
}

pub(super) fn has_mem_create(addresses: &[*mut c_void]) -> bool {
    let mut found = FUNCTIONS.iter().zip(addresses).filter(|(_, address)| !address.is_null());
    found.any(|((_, entry), _)| entry.name == c"cuMemCreate")
}

/// Whether the driver function `name` has a variable.
pub(super) fn has(name: &str) -> bool {
    FUNCTIONS.iter().any(|(_, entry)| entry.name.to_bytes() == name.as_bytes())
}
