//! libgdrapi's calls over checked handles, for the families that expose its model.
//!
//! Copies run side by side. Unmapping, unpinning and closing wait for the copies that they affect.

use std::ffi::{c_int, c_void};
use std::sync::Arc;

use gpushim_sys::gdrapi::*;

use super::{Pin, PinOptions, Session};
use crate::error::{Result, bail, both};
use crate::gpu::Direction;
use crate::loader::Version;
use crate::sync::Handles;
use crate::sync::{Mutex, PerProcess};

static SESSIONS: Handles<Arc<Session>> = Handles::new("gdr_t");
static PINS: Handles<Pin> = Handles::hot("gdr_mh_t");
/// Makes each call other than a copy one step, so that none finds a handle withdrawn by another.
static STEP: PerProcess<Mutex<()>> = PerProcess::new();

fn session(handle: gdr_t) -> Result<Arc<Session>> {
    SESSIONS.with(handle as u64, Arc::clone)
}

/// Runs `look` and then `change` as one step, on a pin that must belong to the session.
fn step<A, B>(
    owner: gdr_t,
    pin: gdr_mh_t,
    look: impl FnOnce(&Pin) -> Result<A>,
    change: impl FnOnce(A) -> Result<B>,
) -> Result<B> {
    let _step = STEP.get().lock();
    let session = session(owner)?;
    let seen = PINS.with(pin.h, |pin| match pin.is_in(&session) {
        true => look(pin),
        false => bail!(InvalidArgument, "the gdr_mh_t belongs to another gdr_t"),
    });
    change(seen??)
}

pub fn open() -> Result<gdr_t> {
    Ok(std::ptr::without_provenance_mut(SESSIONS.insert(Session::open()?)? as usize))
}

/// Also releases the pins that are left.
pub fn close(handle: gdr_t) -> Result<()> {
    let _step = STEP.get().lock();
    let session = SESSIONS.remove(handle as u64)?;
    let left =
        PINS.all().into_iter().filter(|&pin| PINS.with(pin, |pin| pin.is_in(&session)).unwrap_or(false));
    let unpinned = left.map(|pin| PINS.remove(pin)?.release()).fold(Ok(()), both);
    both(unpinned, session.release())
}

pub fn driver_version(handle: gdr_t) -> Result<Version> {
    session(handle)?.driver_version()
}

pub fn attribute(handle: gdr_t, attribute: gdr_attr_t) -> Result<c_int> {
    session(handle)?.attribute(attribute)
}

pub fn pin(owner: gdr_t, address: u64, size: usize, options: PinOptions) -> Result<gdr_mh_t> {
    let _step = STEP.get().lock();
    Ok(gdr_mh_t { h: PINS.insert(Pin::new(session(owner)?, address, size, options)?)? })
}

pub fn unpin(owner: gdr_t, pin: gdr_mh_t) -> Result<()> {
    step(owner, pin, |_| Ok(()), |()| PINS.remove(pin.h)?.release())
}

pub fn info(owner: gdr_t, pin: gdr_mh_t) -> Result<gdr_info_v2> {
    step(owner, pin, Pin::info, Ok)
}

pub fn callback_flag(owner: gdr_t, pin: gdr_mh_t) -> Result<c_int> {
    step(owner, pin, Pin::callback_flag, Ok)
}

pub fn map(owner: gdr_t, pin: gdr_mh_t, size: usize, flags: c_int) -> Result<*mut c_void> {
    let start =
        step(owner, pin, Pin::check_unmapped, |()| PINS.update(pin.h, |pin| pin.map(size, flags))?)?;
    Ok(start as *mut c_void)
}

pub fn unmap(owner: gdr_t, pin: gdr_mh_t, start: *mut c_void) -> Result<()> {
    step(owner, pin, |pin| pin.check_mapped_at(start.addr()), |()| PINS.update(pin.h, Pin::unmap)?)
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
    let pin = PINS.borrow_quickly(pin.h).filter(|pin| pin.covers(mapped.addr(), size) && !host.is_null())?;
    // SAFETY: the mapping's side is checked, and the caller vouches for the host's.
    Some(unsafe { pin.copy(direction, mapped.addr(), host.cast_mut(), size) })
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
    match PINS.with(pin.h, Pin::is_mapped)? {
        false => bail!(InvalidArgument, "the pin is not mapped"),
        true if size == 0 => return Ok(()),
        true if host.is_null() => bail!(InvalidArgument, "the host pointer is NULL"),
        true => {}
    }
    // SAFETY: the mapping's side is checked, and the caller vouches for the host's.
    let copy = |pin: &Pin| unsafe { pin.copy(direction, mapped.addr(), host.cast_mut(), size) };
    let through =
        |handle| PINS.with(handle, |pin| pin.covers(mapped.addr(), size).then(|| copy(pin))).ok()?;
    // libgdrapi never compares the address with the handle, so programs that mix handles up work with it.
    match through(pin.h).or_else(|| PINS.all().into_iter().find_map(through)) {
        Some(outcome) => outcome,
        None => bail!(OutOfRange, "{size} bytes at {mapped:p} are not inside a mapping"),
    }
}
