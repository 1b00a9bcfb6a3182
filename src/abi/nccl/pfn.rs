//! The `pfn_*` variables through which NCCL calls the driver: the union over all its releases.

use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};

use gpushim_core::error::Result;
use gpushim_core::vendor::{EntryPoint, cuda, entry_point};

/// Up to this release `pfn_cuCtxCreate` takes three arguments.
const LAST_WITH_OLD_CTX_CREATE: u32 = 20;
const OLD_CTX_CREATE: EntryPoint = entry_point!(cuCtxCreate = 3020);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Required,
    Optional,
}

macro_rules! variables {
    ($($need:ident $variable:ident: $name:ident = $version:literal;)*) => {
        $(
            // A program has its own copy of a variable that it uses. Writes reach that copy only
            // because the library is not linked with -Bsymbolic.
            #[unsafe(no_mangle)]
            static $variable: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
        )*
        static VARIABLES: &[(Need, &AtomicPtr<c_void>, EntryPoint)] = &[$((Need::$need, &$variable, entry_point!($name = $version))),*];
    };
}

variables! {
    Required pfn_cuInit: cuInit = 2000;
    Required pfn_cuDriverGetVersion: cuDriverGetVersion = 2020;
    Required pfn_cuGetProcAddress: cuGetProcAddress = 11030;
    Required pfn_cuGetErrorName: cuGetErrorName = 6000;
    Required pfn_cuGetErrorString: cuGetErrorString = 6000;
    Required pfn_cuDeviceGet: cuDeviceGet = 2000;
    Required pfn_cuDeviceGetAttribute: cuDeviceGetAttribute = 2000;
    Required pfn_cuDeviceGetUuid: cuDeviceGetUuid = 9020;
    Optional pfn_cuCtxCreate: cuCtxCreate = 11040;
    Optional pfn_cuCtxDestroy: cuCtxDestroy = 4000;
    Optional pfn_cuCtxGetCurrent: cuCtxGetCurrent = 4000;
    Optional pfn_cuCtxGetDevice: cuCtxGetDevice = 2000;
    Optional pfn_cuCtxSetCurrent: cuCtxSetCurrent = 4000;
    Optional pfn_cuLaunchKernel: cuLaunchKernel = 4000;
    Optional pfn_cuLaunchKernelEx: cuLaunchKernelEx = 11060;
    Optional pfn_cuPointerGetAttribute: cuPointerGetAttribute = 4000;
    Optional pfn_cuMemAddressFree: cuMemAddressFree = 10020;
    Optional pfn_cuMemAddressReserve: cuMemAddressReserve = 10020;
    Optional pfn_cuMemCreate: cuMemCreate = 10020;
    Optional pfn_cuMemExportToShareableHandle: cuMemExportToShareableHandle = 10020;
    Optional pfn_cuMemGetAddressRange: cuMemGetAddressRange = 3020;
    Optional pfn_cuMemGetAllocationGranularity: cuMemGetAllocationGranularity = 10020;
    Optional pfn_cuMemGetAllocationPropertiesFromHandle: cuMemGetAllocationPropertiesFromHandle = 10020;
    Optional pfn_cuMemGetHandleForAddressRange: cuMemGetHandleForAddressRange = 11070;
    Optional pfn_cuMemImportFromShareableHandle: cuMemImportFromShareableHandle = 10020;
    Optional pfn_cuMemMap: cuMemMap = 10020;
    Optional pfn_cuMemRelease: cuMemRelease = 10020;
    Optional pfn_cuMemRetainAllocationHandle: cuMemRetainAllocationHandle = 11000;
    Optional pfn_cuMemSetAccess: cuMemSetAccess = 10020;
    Optional pfn_cuMemUnmap: cuMemUnmap = 10020;
    Optional pfn_cuMulticastAddDevice: cuMulticastAddDevice = 12010;
    Optional pfn_cuMulticastBindAddr: cuMulticastBindAddr = 12010;
    Optional pfn_cuMulticastBindMem: cuMulticastBindMem = 12010;
    Optional pfn_cuMulticastCreate: cuMulticastCreate = 12010;
    Optional pfn_cuMulticastGetGranularity: cuMulticastGetGranularity = 12010;
    Optional pfn_cuMulticastUnbind: cuMulticastUnbind = 12010;
    Optional pfn_cuStreamBatchMemOp: cuStreamBatchMemOp = 11070;
    Optional pfn_cuStreamWaitValue32: cuStreamWaitValue32 = 11070;
    Optional pfn_cuStreamWaitValue64: cuStreamWaitValue64 = 11070;
    Optional pfn_cuStreamWriteValue32: cuStreamWriteValue32 = 11070;
    Optional pfn_cuStreamWriteValue64: cuStreamWriteValue64 = 11070;
}

/// Sets every variable for NCCL 2.`minor`, or none if a required function is missing.
pub(super) fn fill(minor: u32) -> Result<()> {
    let resolve = |(need, _, entry): &(Need, _, EntryPoint)| {
        let is_old_form = entry.name == OLD_CTX_CREATE.name && minor <= LAST_WITH_OLD_CTX_CREATE;
        let found = cuda::resolve(if is_old_form { &OLD_CTX_CREATE } else { entry });
        match need {
            Need::Required => found.map(NonNull::as_ptr),
            Need::Optional => cuda::null_if_absent(found),
        }
    };
    let addresses = VARIABLES.iter().map(resolve).collect::<Result<Vec<_>>>()?;
    for ((_, variable, _), address) in VARIABLES.iter().zip(addresses) {
        variable.store(address, Ordering::Release);
    }
    Ok(())
}

pub(super) fn has_mem_create() -> bool {
    !pfn_cuMemCreate.load(Ordering::Acquire).is_null()
}
