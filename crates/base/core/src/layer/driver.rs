//! The real driver behind the drop-in, and how the process takes it up.

use std::ffi::{CStr, OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr};

use gpushim_sys::cuda::*;
use gpushim_sys::drop_in::{Export, PATH_CAPACITY};
use once_cell::race::OnceBox;

use super::reason::Reason;
use crate::loader::{Image, drop_in};
use crate::settings;
use crate::vendor::cuda;

/// For each of the driver's functions, its address and that of the drop-in's export, in the order of the first.
static EXPORT_OF: OnceBox<Vec<(usize, usize)>> = OnceBox::new();
static GET_CURRENT_CONTEXT: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
static IS_CHECKED_BY_A_TOOL: AtomicBool = AtomicBool::new(false);
static CAN_BE_BYPASSED: AtomicBool = AtomicBool::new(false);

/// Takes up a drop-in that is being loaded, whose exports lead to the driver at `path`, and may point both elsewhere.
///
/// Returns the drop-in's file and the exports that the driver has. `None` if the process has a layer already.
pub fn take_up(
    exports: &'static [Export],
    path: &mut [u8; PATH_CAPACITY],
) -> Option<(PathBuf, Vec<&'static Export>)> {
    let mut loaded = EXPORT_OF.get().is_none().then(Image::all)?;
    let position_of = |loaded: &[Image], address| loaded.iter().position(|image| image.holds(address));
    let own = position_of(&loaded, exports.as_ptr().addr())?;
    let usual = Path::new(OsStr::from_bytes(CStr::from_bytes_until_nul(path).ok()?.to_bytes()));
    let other = cuda::driver_behind_drop_in(usual, &loaded);
    let other = other.filter(|other| other.path().as_os_str().len() < PATH_CAPACITY);
    let has_changed = other.is_some_and(|other| {
        loaded = Image::all();
        // Nsight Compute answers any `dlopen` of a driver with a library that calls the layer.
        loaded.iter().any(|image| image.path == other.path()) && {
            path.fill(0);
            path[..other.path().as_os_str().len()].copy_from_slice(other.path().as_os_str().as_bytes());
            for export in exports {
                let lacking = || lacking as *mut c_void;
                export.target.store(
                    other.object().own_symbol(export.symbol()).map_or_else(lacking, |found| found.as_ptr()),
                    Release,
                );
            }
            true
        }
    });

    let target = |export: &Export| export.target.load(Acquire);
    let is_present =
        |export: &&Export| !loaded[own].holds(target(export).addr()) && target(export) != lacking as *mut _;
    let (present, absent): (Vec<_>, Vec<_>) = exports.iter().partition(is_present);
    let mut export_of =
        Vec::from_iter(present.iter().map(|export| (target(export).addr(), export.entry.addr())));
    export_of.sort_unstable();
    EXPORT_OF.set(export_of.into()).ok()?;
    let original =
        |symbol: &CStr| present.iter().find(|export| export.symbol() == symbol).map(|export| target(export));
    GET_CURRENT_CONTEXT.store(original(c"cuCtxGetCurrent").unwrap_or_default(), Release);
    // The command has hidden those that the driver lacked then. A lookup would go on to the usual driver.
    if !has_changed && let Err(error) = drop_in::hide(&loaded[own], absent.into_iter()) {
        log::debug!("cannot hide the functions that the driver lacks: {error}");
    }

    let real = position_of(&loaded, original(c"cuInit")?.addr())?;
    // Whoever opens the driver by its path from now on gets the layer too. Earlier users cannot be reached.
    let ours = Vec::from_iter(present.iter().map(|export| (export.symbol(), export.entry.addr())));
    // SAFETY: each export leads to the function that it stands in for.
    let redirected = unsafe { drop_in::redirect_lookups(&loaded[real], &ours) };
    CAN_BE_BYPASSED.store(real < own || redirected.is_err(), Relaxed);
    IS_CHECKED_BY_A_TOOL.store(loaded.iter().any(is_checking_tool), Relaxed);
    Some((loaded.swap_remove(own).path, present))
}

extern "C" fn lacking() -> CUresult {
    CUDA_ERROR_NOT_SUPPORTED
}

/// Such a tool must see a copy as the one `memcpy` of the calling thread's that it is, and reports our workers as faults.
fn is_checking_tool(image: &Image) -> bool {
    let is_valgrind = image.path.file_name().is_some_and(|name| name.as_bytes().starts_with(b"vgpreload_"));
    // The layer's own tests set the threshold, so that Valgrind checks the engine.
    is_valgrind && matches!(settings::SMALLEST_COPY.get(), Ok(None))
        || [c"__asan_init", c"__msan_init", c"__tsan_init"].iter().any(|name| image.export(name).is_some())
}

/// Why this process leaves every copy to the driver, if it does.
pub(super) fn check_engine_is_safe() -> Result<(), Reason> {
    match (IS_CHECKED_BY_A_TOOL.load(Relaxed), CAN_BE_BYPASSED.load(Relaxed)) {
        (true, _) => Err(Reason::CheckingTool),
        (_, true) => Err(Reason::Bypassed),
        _ => Ok(()),
    }
}

/// Whether any copy may go through the engine.
pub fn may_use_engine() -> bool {
    check_engine_is_safe().is_ok()
}

/// What the program gets for the `function` that the driver's `cuGetProcAddress` has found at ABI `version`.
pub fn export_for(function: *mut c_void, version: i32) -> *mut c_void {
    let table = EXPORT_OF.get().map_or(&[][..], Vec::as_slice);
    match table.binary_search_by_key(&function.addr(), |&(real, _)| real) {
        Ok(index) => table[index].1 as *mut c_void,
        Err(_) => {
            // A function that is newer than the registry may queue work that the gate does not see.
            let is_newer = ENTRY_POINTS.iter().all(|entry| entry.version < version);
            let is_ours = table.iter().any(|&(_, export)| export == function.addr());
            CAN_BE_BYPASSED.fetch_or(is_newer && !is_ours && !function.is_null(), Relaxed);
            function
        }
    }
}

/// The calling thread's context as a number, which is 0 for none.
#[inline]
pub(super) fn current_context() -> usize {
    let mut context = ptr::null_mut();
    // SAFETY: that function has this signature, and writes one pointer.
    unsafe {
        let get = std::mem::transmute::<*mut c_void, Option<signatures::cuCtxGetCurrent>>(
            GET_CURRENT_CONTEXT.load(Acquire),
        );
        get.map(|get| get(&mut context));
    }
    context.addr()
}

/// Runs work of the layer's own, which the program must not see in `errno`.
#[cold]
pub fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: the variable is this thread's.
    unsafe {
        let errno = *libc::__errno_location();
        let value = work();
        *libc::__errno_location() = errno;
        value
    }
}
