//! libgdrapi's calls over checked handles, for the families that expose its model.
//!
//! Copies run side by side. Unmapping, unpinning and closing wait for the copies that they affect.

use std::ffi::{c_int, c_void};

use gpushim_sys::gdrapi::*;

use super::{Demand, offer};
use crate::loader::Version;
use crate::mapping::{Pin, PinOptions, Provider, Providers, mappings_outlive_frees};
use crate::os::{Handles, Mutex, PerProcess};
use crate::{Direction, Result, bail, both};

/// The version of libgdrapi whose API this is.
pub const IMPLEMENTED: Version = Version { major: 2, minor: 6 };

#[derive(Clone)]
pub(crate) struct Session {
    pub(crate) providers: Providers,
    /// The one that it was opened for. A pin that this one refuses may go to a later one.
    first: Provider,
}

struct OwnedPin {
    owner: u64,
    pin: Pin,
}

static SESSIONS: Handles<Session> = Handles::new("gdr_t");
static PINS: Handles<OwnedPin> = Handles::hot("gdr_mh_t");
/// Makes each call other than a copy one step, so that none finds a handle withdrawn by another.
static STEP: PerProcess<Mutex<()>> = PerProcess::new();

pub(crate) fn session(handle: gdr_t) -> Result<Session> {
    SESSIONS.with(handle as u64, Session::clone)
}

/// Runs `look` and then `change` as one step, on a pin that must belong to the session.
fn step<A, B>(
    owner: gdr_t,
    pin: gdr_mh_t,
    look: impl FnOnce(&Pin) -> Result<A>,
    change: impl FnOnce(A) -> Result<B>,
) -> Result<B> {
    let _step = STEP.get().lock();
    SESSIONS.with(owner as u64, |_| ())?;
    let seen = PINS.with(pin.h, |owned| match owned.owner == owner as u64 {
        true => look(&owned.pin),
        false => bail!(InvalidArgument, "the gdr_mh_t belongs to another gdr_t"),
    });
    change(seen??)
}

/// Fails unless some provider can be expected to map the caller's memory.
pub fn open(demand: Demand) -> Result<gdr_t> {
    let providers = Providers::open()?;
    let first = offer::first_provider(&providers, demand)?;
    log::info!("GDRCopy is served by {first}");
    Ok(std::ptr::without_provenance_mut(SESSIONS.insert(Session { providers, first })? as usize))
}

/// Also releases the pins that are left.
pub fn close(handle: gdr_t) -> Result<()> {
    let _step = STEP.get().lock();
    let session = SESSIONS.remove(handle as u64)?;
    let is_left = |&pin: &u64| PINS.with(pin, |owned| owned.owner == handle as u64).unwrap_or(false);
    let unpinned = PINS.all().into_iter().filter(is_left).map(release).fold(Ok(()), both);
    both(unpinned, session.providers.release())
}

fn release(pin: u64) -> Result<()> {
    PINS.remove(pin)?.pin.release()
}

/// Without libgdrapi there is no gdrdrv, and the library does that module's job.
pub fn driver_version(handle: gdr_t) -> Result<Version> {
    match session(handle)?.providers.libgdrapi() {
        Ok(libgdrapi) => libgdrapi.driver_version(),
        Err(_) => Ok(IMPLEMENTED),
    }
}

pub fn attribute(handle: gdr_t, attribute: gdr_attr_t) -> Result<c_int> {
    let Session { providers, first } = session(handle)?;
    match (providers.libgdrapi(), attribute) {
        (Ok(libgdrapi), _) => libgdrapi.attribute(attribute),
        (_, GDR_ATTR_USE_PERSISTENT_MAPPING) => Ok(mappings_outlive_frees().into()),
        (_, GDR_ATTR_SUPPORT_PIN_FLAG_FORCE_PCIE) => Ok((first == Provider::Window).into()),
        (_, GDR_ATTR_USING_DMA_BUF_MMAP) => Ok((first == Provider::DmaBuf).into()),
        _ => bail!(InvalidArgument, "{attribute} is not one of the GDR_ATTR_* values"),
    }
}

pub fn pin(owner: gdr_t, address: u64, size: usize, options: PinOptions) -> Result<gdr_mh_t> {
    let _step = STEP.get().lock();
    let pin = session(owner)?.providers.pin(address, size, options)?;
    Ok(gdr_mh_t { h: PINS.insert(OwnedPin { owner: owner as u64, pin })? })
}

pub fn unpin(owner: gdr_t, pin: gdr_mh_t) -> Result<()> {
    step(owner, pin, |_| Ok(()), |()| release(pin.h))
}

pub fn info(owner: gdr_t, pin: gdr_mh_t) -> Result<gdr_info_v2> {
    step(owner, pin, Pin::info, Ok)
}

pub fn callback_flag(owner: gdr_t, pin: gdr_mh_t) -> Result<c_int> {
    step(owner, pin, Pin::callback_flag, Ok)
}

pub fn map(owner: gdr_t, pin: gdr_mh_t, size: usize, flags: c_int) -> Result<*mut c_void> {
    let start = step(owner, pin, Pin::check_unmapped, |()| {
        PINS.update(pin.h, |owned| owned.pin.map(size, flags))?
    })?;
    Ok(start as *mut c_void)
}

pub fn unmap(owner: gdr_t, pin: gdr_mh_t, start: *mut c_void) -> Result<()> {
    let check = |pin: &Pin| pin.check_mapped_at(start.addr());
    step(owner, pin, check, |()| PINS.update(pin.h, |owned| owned.pin.unmap())?)
}

/// Does a well-formed copy; `None` leaves it to [`copy`]. It cannot panic, so it needs no guard.
///
/// # Safety
/// `host` is null, or valid for the size and direction.
#[inline(always)]
pub unsafe fn copy_quickly(
    pin: gdr_mh_t,
    direction: Direction,
    mapped: *const c_void,
    host: *const c_void,
    size: usize,
) -> Option<Result<()>> {
    let owned = PINS
        .borrow_quickly(pin.h)
        .filter(|owned| owned.pin.covers(mapped.addr(), size) && !host.is_null())?;
    // SAFETY: the mapping's side is checked, and the caller vouches for the host's.
    Some(unsafe { owned.pin.copy(direction, mapped.addr(), host.cast_mut(), size) })
}

/// Copies between `mapped` and `host`, or explains why not.
///
/// # Safety
/// `host` is null, or valid for the size and direction.
pub unsafe fn copy(
    pin: gdr_mh_t,
    direction: Direction,
    mapped: *const c_void,
    host: *const c_void,
    size: usize,
) -> Result<()> {
    match PINS.with(pin.h, |owned| owned.pin.is_mapped())? {
        false => bail!(InvalidArgument, "the pin is not mapped"),
        true if size == 0 => return Ok(()),
        true if host.is_null() => bail!(InvalidArgument, "the host pointer is NULL"),
        true => {}
    }
    // SAFETY: the mapping's side is checked, and the caller vouches for the host's.
    let copy = |pin: &Pin| unsafe { pin.copy(direction, mapped.addr(), host.cast_mut(), size) };
    let through = |handle| {
        PINS.with(handle, |OwnedPin { pin, .. }| pin.covers(mapped.addr(), size).then(|| copy(pin))).ok()?
    };
    // libgdrapi never compares the address with the handle, so programs that mix handles up work with it.
    match through(pin.h).or_else(|| PINS.all().into_iter().find_map(through)) {
        Some(outcome) => outcome,
        None => bail!(OutOfRange, "{size} bytes at {mapped:p} are not inside a mapping"),
    }
}
