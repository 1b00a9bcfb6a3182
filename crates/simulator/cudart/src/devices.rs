//! The thread's device, and the primary contexts that the runtime starts by itself.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{c_char, c_int, c_uint, c_ulonglong, c_void};
use std::ptr;

use gpushim_sim_control::{Mutex, Out, Outcome};
use gpushim_sys::cuda::*;
use gpushim_sys::cudart::cudaDriverEntryPointQueryResult;

use crate::driver::{self, IN_PER_THREAD_FORM};
use crate::errors::required;

/// The handle of each primary context that the runtime has retained. It is locked only after the driver has
/// answered a call, which it does not in a forked child.
static PRIMARIES: Mutex<BTreeMap<CUdevice, usize>> = Mutex::new(BTreeMap::new());

thread_local! {
    /// Counts only while the thread has no context.
    static SELECTED: Cell<CUdevice> = const { Cell::new(0) };
}

/// The flags of a device's primary context, and whether that is active.
fn primary_state(device: CUdevice) -> Outcome<(c_uint, bool)> {
    let (mut flags, mut active) = (0, 0);
    // SAFETY: the call writes its two results.
    unsafe { driver::cuDevicePrimaryCtxGetState(device, &mut flags, &mut active) }
        .map(|()| (flags, active != 0))
}

/// A device's primary context, which is started again if it has been reset.
pub fn primary(device: CUdevice) -> Outcome<CUcontext> {
    let ((_, is_active), mut context) = (primary_state(device)?, ptr::null_mut());
    if let Some(&known) = PRIMARIES.lock().get(&device).filter(|_| is_active) {
        return Ok(ptr::without_provenance_mut(known));
    }
    // Threads that race here each retain it, which does no harm: the runtime never releases.
    // SAFETY: the call writes its result.
    unsafe { driver::cuDevicePrimaryCtxRetain(&mut context, device) }?;
    PRIMARIES.lock().insert(device, context.addr());
    Ok(context)
}

/// The thread's context, or null, and its device.
fn current() -> Outcome<(CUcontext, CUdevice)> {
    let (mut context, mut device) = (ptr::null_mut(), SELECTED.get());
    // SAFETY: each call writes its result.
    unsafe {
        driver::cuCtxGetCurrent(&mut context)?;
        if !context.is_null() {
            driver::cuCtxGetDevice(&mut device)?;
        }
    }
    Ok((context, device))
}

/// A context that the program has made current by itself is left in place.
pub fn ensure_context() -> Outcome {
    let (context, device) = current()?;
    if context.is_null() {
        return set(device);
    }
    let is_ours = PRIMARIES.lock().get(&device) == Some(&context.addr());
    if is_ours { primary(device).map(drop) } else { Ok(()) }
}

pub fn get(device: Out<c_int>) -> Outcome {
    *required(device)? = current()?.1;
    Ok(())
}

pub fn set(device: c_int) -> Outcome {
    // SAFETY: the driver checks the handle.
    unsafe { driver::cuCtxSetCurrent(primary(device)?) }?;
    SELECTED.set(device);
    Ok(())
}

pub fn get_flags(flags: Out<c_uint>) -> Outcome {
    *required(flags)? = primary_state(current()?.1)?.0 | CU_CTX_MAP_HOST;
    Ok(())
}

pub fn set_flags(flags: c_uint) -> Outcome {
    // SAFETY: the call takes no pointer.
    unsafe { driver::cuDevicePrimaryCtxSetFlags_v2(current()?.1, flags) }
}

pub fn reset() -> Outcome {
    let (_, device) = current()?;
    // The next call must know the context for a primary one, to start it again.
    primary(device)?;
    // SAFETY: the call takes no pointer.
    unsafe { driver::cuDevicePrimaryCtxReset_v2(device) }
}

pub fn enable_peer(peer: c_int, flags: c_uint) -> Outcome {
    // SAFETY: the driver checks the handle.
    unsafe { driver::cuCtxEnablePeerAccess(primary(peer)?, flags) }
}

pub fn disable_peer(peer: c_int) -> Outcome {
    // SAFETY: the driver checks the handle.
    unsafe { driver::cuCtxDisablePeerAccess(primary(peer)?) }
}

/// It asks for the signatures of the runtime's own release. CUDA 13 deprecates it, so this takes the caller for CUDA 12's.
pub unsafe fn entry_point(
    name: *const c_char,
    address: *mut *mut c_void,
    flags: c_ulonglong,
    status: *mut cudaDriverEntryPointQueryResult,
) -> Outcome {
    const LAST_OF_CUDA_12: c_int = 12090;
    let mut version = 0;
    // SAFETY: see the crate's documentation.
    unsafe {
        driver::cuDriverGetVersion(&mut version)?;
        entry_point_by_version(name, address, version.min(LAST_OF_CUDA_12) as c_uint, flags, status)
    }
}

pub unsafe fn entry_point_by_version(
    name: *const c_char,
    address: *mut *mut c_void,
    version: c_uint,
    flags: c_ulonglong,
    status: *mut cudaDriverEntryPointQueryResult,
) -> Outcome {
    let own_kind = if IN_PER_THREAD_FORM.get() { CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM } else { 0 };
    let flags = if flags == 0 { own_kind.into() } else { flags };
    // SAFETY: see the crate's documentation.
    unsafe { driver::cuGetProcAddress_v2(name, address, required(version.try_into().ok())?, flags, status) }
}
