//! What is installed and what works.

use std::ffi::{CString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

use gpushim_core::loader::Search;
use gpushim_core::os::{Mutex, PerProcess};
use gpushim_core::vendor::VendorLibrary;
use gpushim_core::{Feature, Result, VendorCode, bail};

use super::call;
use super::device::device_or_implied;
use super::status::gpushim_status;
use crate::abi::arguments::fill_growable;
use crate::abi::boundary;

/// libcuda, the driver.
pub const GPUSHIM_LIBRARY_CUDA: c_int = 0;
/// libgdrapi, from GDRCopy.
pub const GPUSHIM_LIBRARY_GDRAPI: c_int = 1;
/// libcufile, for GPUDirect Storage.
pub const GPUSHIM_LIBRARY_CUFILE: c_int = 2;

/// A working driver and a GPU.
pub const GPUSHIM_FEATURE_CUDA: c_int = 0;
/// Exporting device memory as a dma-buf.
pub const GPUSHIM_FEATURE_DMABUF: c_int = 1;
/// Mapping device memory into the CPU's address space, for every caller of `gdr_open`. Without it,
/// `gpushim_alloc_mapped` may still work.
pub const GPUSHIM_FEATURE_GDRCOPY: c_int = 2;
/// Moving files to device memory with GPUDirect Storage.
pub const GPUSHIM_FEATURE_GDS: c_int = 3;

/// A vendor library that was looked for. The strings last as long as the process.
#[repr(C)]
pub struct gpushim_library_info {
    /// The file that was chosen, or "".
    pub path: *const c_char,
    /// The step of the search that found it, or "".
    pub origin: *const c_char,
    /// A line for each file that was passed over, with the reason, and a line for the outcome.
    pub report: *const c_char,
    /// The library's version; 0.0 if it does not tell. For libcuda, the CUDA version.
    pub version_major: i32,
    #[allow(missing_docs)]
    pub version_minor: i32,
}

impl From<&Search> for gpushim_library_info {
    fn from(search: &Search) -> Self {
        let library = search.library().ok();
        let version = library.and_then(|library| library.version());
        Self {
            path: lasting(library.map_or(&[], |library| library.path().as_os_str().as_bytes())),
            origin: lasting(
                library.map_or_else(String::new, |library| library.origin().to_string()).as_bytes(),
            ),
            report: lasting(search.to_string().as_bytes()),
            version_major: version.map_or(0, |version| version.major),
            version_minor: version.map_or(0, |version| version.minor),
        }
    }
}

/// Keeps one copy of each distinct string for good.
fn lasting(text: &[u8]) -> *const c_char {
    static STRINGS: PerProcess<Mutex<Vec<CString>>> = PerProcess::new();
    let mut strings = STRINGS.get().lock();
    match strings.iter().find(|known| known.to_bytes() == text) {
        Some(known) => known.as_ptr(),
        None => strings.push_mut(CString::new(text).unwrap_or_default()).as_ptr(),
    }
}

fn vendor_library(library: c_int) -> Result<VendorLibrary> {
    Ok(match library {
        GPUSHIM_LIBRARY_CUDA => VendorLibrary::Cuda,
        GPUSHIM_LIBRARY_GDRAPI => VendorLibrary::Gdrapi,
        GPUSHIM_LIBRARY_CUFILE => VendorLibrary::Cufile,
        _ => bail!(InvalidArgument, "{library} is not one of the GPUSHIM_LIBRARY_* values"),
    })
}

/// Finds and loads a `GPUSHIM_LIBRARY_*` without initialising CUDA, so the process may still fork. `info`
/// may be NULL; otherwise it is filled, also when the result is `GPUSHIM_ERROR_LIBRARY_NOT_FOUND` or
/// `GPUSHIM_ERROR_LIBRARY_UNUSABLE`.
/// Returns `GPUSHIM_OK` if it is loaded. The library owns the strings in `*info`. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_locate(
    library: c_int,
    info: *mut gpushim_library_info,
    info_size: usize,
) -> gpushim_status {
    call("gpushim_locate", || {
        let search = vendor_library(library)?.search()?;
        if !info.is_null() {
            // SAFETY: the header's rule for pointers.
            unsafe { fill_growable(info, info_size, 32, || Ok(search.into())) }?;
        }
        search.library().map(drop)
    })
}

/// Returns `GPUSHIM_OK` if a `GPUSHIM_FEATURE_*` works on `device`. Otherwise the status and
/// `gpushim_last_error()` say why not. This initialises CUDA. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn gpushim_check(feature: c_int, device: c_int) -> gpushim_status {
    call("gpushim_check", || {
        let feature = match feature {
            GPUSHIM_FEATURE_CUDA => Feature::Cuda,
            GPUSHIM_FEATURE_DMABUF => Feature::DmaBuf,
            GPUSHIM_FEATURE_GDRCOPY => Feature::GdrCopy,
            GPUSHIM_FEATURE_GDS => Feature::GpuDirectStorage,
            _ => bail!(InvalidArgument, "{feature} is not one of the GPUSHIM_FEATURE_* values"),
        };
        feature.check(device_or_implied(device)?)
    })
}

/// Returns what a vendor library returned, if that caused the failure that `gpushim_last_error()` describes:
/// a `CUresult`, a `CUfileOpError`, or libgdrapi's `errno` value. Otherwise returns 0. Unless `library` is
/// NULL, it gets that library's `GPUSHIM_LIBRARY_*` constant, or -1. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_last_vendor_code(library: *mut c_int) -> c_int {
    let (source, code) = match boundary::last_vendor_code() {
        Some(VendorCode::Cuda(code)) => (GPUSHIM_LIBRARY_CUDA, code as c_int),
        Some(VendorCode::Gdrapi(code)) => (GPUSHIM_LIBRARY_GDRAPI, code),
        Some(VendorCode::Cufile(code)) => (GPUSHIM_LIBRARY_CUFILE, code as c_int),
        None => (-1, 0),
    };
    // SAFETY: the header's rule for pointers.
    if let Some(library) = unsafe { library.as_mut() } {
        *library = source;
    }
    code
}
