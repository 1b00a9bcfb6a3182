//! The thread's device, and the primary contexts that the runtime starts by itself.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{c_char, c_int, c_uint, c_ulonglong, c_void};
use std::ptr;

use gpushim_sim_control::Mutex;
use gpushim_sys::cuda::*;
use gpushim_sys::cudart::cudaDriverEntryPointQueryResult;

use crate::{Outcome, driver, required};

/// The handle of each primary context that the runtime has retained.
static PRIMARIES: Mutex<BTreeMap<CUdevice, usize>> = Mutex::new(BTreeMap::new());

thread_local! {
    /// Counts only while the thread has no context.
    static SELECTED: Cell<CUdevice> = const { Cell::new(0) };
}

/// A device's primary context, which is started again if it has been reset.
fn primary(device: CUdevice) -> Outcome<CUcontext> {
    let (mut active, mut context) = (0, ptr::null_mut());
    driver::cuDevicePrimaryCtxGetState(device, &mut 0, &mut active)?;
    if let Some(&known) = PRIMARIES.lock().get(&device).filter(|_| active != 0) {
        return Ok(ptr::without_provenance_mut(known));
    }
    // Threads that race here each retain it, which does no harm: the runtime never releases.
    driver::cuDevicePrimaryCtxRetain(&mut context, device)?;
    PRIMARIES.lock().insert(device, context.addr());
    Ok(context)
}

/// The thread's context, or null, and its device.
fn current() -> Outcome<(CUcontext, CUdevice)> {
    let (mut context, mut device) = (ptr::null_mut(), SELECTED.get());
    driver::cuCtxGetCurrent(&mut context)?;
    if !context.is_null() {
        driver::cuCtxGetDevice(&mut device)?;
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

pub fn get(device: Option<&mut c_int>) -> Outcome {
    *required(device)? = current()?.1;
    Ok(())
}

pub fn set(device: c_int) -> Outcome {
    driver::cuCtxSetCurrent(primary(device)?)?;
    SELECTED.set(device);
    Ok(())
}

pub fn reset() -> Outcome {
    let (_, device) = current()?;
    // The next call must know the context for a primary one, to start it again.
    primary(device)?;
    driver::cuDevicePrimaryCtxReset_v2(device)
}

pub fn enable_peer(peer: c_int, flags: c_uint) -> Outcome {
    driver::cuCtxEnablePeerAccess(primary(peer)?, flags)
}

pub fn disable_peer(peer: c_int) -> Outcome {
    driver::cuCtxDisablePeerAccess(primary(peer)?)
}

/// # Safety
/// `name` is null or a C string.
pub unsafe fn entry_point(
    name: *const c_char,
    address: Option<&mut *mut c_void>,
    version: c_uint,
    flags: c_ulonglong,
    status: Option<&mut cudaDriverEntryPointQueryResult>,
) -> Outcome {
    // SAFETY: the caller's promise.
    unsafe { driver::cuGetProcAddress_v2(name, address, required(version.try_into().ok())?, flags, status) }
}
