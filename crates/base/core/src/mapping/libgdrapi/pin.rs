//! A pin of libgdrapi's, and its mapping.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use gpushim_sys::gdrapi::*;

use super::refusal::explain_failed_pin;
use super::{Session, lock_library};
use crate::os::{StandardDescriptors, page_size};
use crate::vendor::gdrapi;
use crate::{Direction, Error, Result, both, warn_of};

/// The arguments in which the two pinning calls differ.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum PinOptions {
    Tokens { p2p_token: u64, va_space: u32 },
    Flags(gdr_pin_flags_t),
}

/// Unmapped and unpinned on drop.
#[derive(Debug)]
pub(crate) struct Pin {
    session: Arc<Session>,
    raw: gdr_mh_t,
    /// The CPU addresses of the mapping; empty while there is none.
    mapped: Range<usize>,
}

impl Pin {
    pub(crate) fn new(session: Arc<Session>, address: u64, size: usize, options: PinOptions) -> Result<Self> {
        let (mut raw, open) = (gdr_mh_t::default(), session.raw());
        // SAFETY: the session is open, and the result is one handle.
        let pinned = unsafe {
            let (_lock, _reserved) = (lock_library(), StandardDescriptors::reserve());
            match options {
                PinOptions::Tokens { p2p_token, va_space } => {
                    gdrapi::gdr_pin_buffer(open, address, size, p2p_token, va_space, &mut raw)
                }
                // Before gdrcopy 2.5 only the older call exists, and without flags it does the same.
                PinOptions::Flags(GDR_PIN_FLAG_DEFAULT) => {
                    gdrapi::gdr_pin_buffer(open, address, size, 0, 0, &mut raw)
                }
                PinOptions::Flags(flags) => gdrapi::gdr_pin_buffer_v2(open, address, size, flags, &mut raw),
            }
        };
        pinned.map_err(|error| explain_failed_pin(error.into(), address, size))?;
        Ok(Self { session, raw, mapped: 0..0 })
    }

    /// Maps the first `size` bytes, and returns their CPU address.
    pub(crate) fn map(&mut self, size: usize, flags: c_int) -> Result<usize> {
        let mut start = ptr::null_mut();
        // SAFETY: both handles are live, and the result is one pointer.
        let mapped = unsafe {
            let _lock = lock_library();
            match flags {
                0 => gdrapi::gdr_map(self.session.raw(), self.raw, &mut start, size),
                _ => gdrapi::gdr_map_v2(self.session.raw(), self.raw, &mut start, size, flags),
            }
        };
        let advice = || format!("a pin must start on a multiple of {}", self.session.granularity());
        mapped.map_err(|error| match (error.code, flags) {
            (Some(libc::EINVAL), 0) => Error::from(error).with_advice(advice()),
            _ => error.into(),
        })?;
        let start = start.expose_provenance();
        self.mapped = start..start + size.next_multiple_of(page_size());
        Ok(start)
    }

    pub(crate) fn unmap(&mut self) -> Result<()> {
        let (_lock, start) = (lock_library(), self.mapped.start as *mut c_void);
        // SAFETY: this is the mapping that `map` made, and the borrow keeps copies out.
        unsafe { gdrapi::gdr_unmap(self.session.raw(), self.raw, start, self.mapped.len()) }?;
        self.mapped = 0..0;
        Ok(())
    }

    /// Uses the newer call where there is one: on the dma-buf back end the older one always fails.
    pub(crate) fn info(&self) -> Result<gdr_info_v2> {
        let (_lock, mut info, mut old) = (lock_library(), gdr_info_v2::default(), gdr_info::default());
        // SAFETY: both handles are live, and each call gets the struct that it fills.
        unsafe {
            match gdrapi::gdr_get_info_v2(self.session.raw(), self.raw, &mut info) {
                Err(error) if error.code.is_none() => {
                    Ok(gdrapi::gdr_get_info(self.session.raw(), self.raw, &mut old).map(|()| old.into())?)
                }
                outcome => Ok(outcome.map(|()| info)?),
            }
        }
    }

    pub(crate) fn callback_flag(&self) -> Result<c_int> {
        let (_lock, mut flag) = (lock_library(), 0);
        // SAFETY: both handles are live, and the result is one int.
        unsafe { gdrapi::gdr_get_callback_flag(self.session.raw(), self.raw, &mut flag) }?;
        Ok(flag)
    }

    /// # Safety
    /// The mapping covers `size` bytes at `mapped`, and `host` is valid for the size and direction.
    #[inline(always)]
    pub(crate) unsafe fn copy(
        &self,
        direction: Direction,
        mapped: usize,
        host: *mut c_void,
        size: usize,
    ) -> Result<()> {
        let mapped = mapped as *mut c_void;
        // SAFETY: the caller's promise.
        unsafe {
            match direction {
                Direction::ToDevice => gdrapi::gdr_copy_to_mapping(self.raw, mapped, host, size),
                Direction::FromDevice => gdrapi::gdr_copy_from_mapping(self.raw, host, mapped, size),
            }
        }
        .map_err(Error::from)
    }

    /// Unmaps, unpins, and gives up its share of the session. Each is tried.
    pub(crate) fn release(mut self) -> Result<()> {
        let (unpinned, session) = (self.unpin(), Arc::clone(&self.session));
        drop(self);
        both(unpinned, session.release())
    }

    fn unpin(&mut self) -> Result<()> {
        if self.raw == gdr_mh_t::default() {
            return Ok(());
        }
        let unmapped = if self.mapped.is_empty() { Ok(()) } else { self.unmap() };
        let (_lock, raw) = (lock_library(), std::mem::take(&mut self.raw));
        self.mapped = 0..0;
        // SAFETY: both handles are live. libgdrapi frees this one even when it reports a failure.
        let unpinned = unsafe { gdrapi::gdr_unpin_buffer(self.session.raw(), raw) };
        both(unmapped, unpinned.map_err(Error::from))
    }
}

impl Drop for Pin {
    fn drop(&mut self) {
        warn_of(self.unpin(), "release a pin");
    }
}
