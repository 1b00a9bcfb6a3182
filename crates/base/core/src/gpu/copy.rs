//! Copies and fills, and the choice between the driver's own copy and the transfer engine.

use super::pointer::Allocation;
use super::range::{check_bounds, end_of};
use super::{Completion, DeviceRange, Direction, Stream, host_memory, ordering, transfer};
use crate::error::{Result, bail};
use crate::sync::signals;

impl DeviceRange<'_> {
    /// Copies `source` to the start of the range, after the stream's earlier work.
    pub fn write(&self, source: &[u8], stream: Stream) -> Result<()> {
        // SAFETY: the slice outlives a call that waits.
        unsafe { self.slice(0, source.len())?.write_raw(source.as_ptr() as u64, stream, Completion::Wait) }
    }

    /// Fills `destination` from the start of the range, after the stream's earlier work.
    pub fn read(&self, destination: &mut [u8], stream: Stream) -> Result<()> {
        // SAFETY: the slice outlives a call that waits, and is borrowed exclusively.
        unsafe {
            self.slice(0, destination.len())?.read_raw(
                destination.as_mut_ptr() as u64,
                stream,
                Completion::Wait,
            )
        }
    }

    /// Sets every byte to `value`, after the stream's earlier work.
    pub fn fill(&self, value: u8, stream: Stream, completion: Completion) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        ordering::run_in(self.context(), stream, completion, || {
            // SAFETY: the range is allocated, and freeing waits for queued work.
            unsafe { stream.fill(self.address(), value, self.len()) }?;
            completion.wait_if_asked(stream)
        })
    }

    /// Fills the range from memory of any kind.
    ///
    /// # Safety
    /// `source` can be read for the range's length until the copy is done.
    #[inline]
    pub unsafe fn write_raw(&self, source: u64, stream: Stream, completion: Completion) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.copy(Direction::ToDevice, source, stream, completion) }
    }

    /// Copies the range to memory of any kind.
    ///
    /// # Safety
    /// `destination` can be written for the range's length until the copy is done.
    #[inline]
    pub unsafe fn read_raw(&self, destination: u64, stream: Stream, completion: Completion) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.copy(Direction::FromDevice, destination, stream, completion) }
    }

    /// # Safety
    /// `other` is valid for the range's length, as the source or destination that `direction` makes it.
    unsafe fn copy(
        &self,
        direction: Direction,
        other: u64,
        stream: Stream,
        completion: Completion,
    ) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        if other == 0 {
            bail!(InvalidArgument, "the host pointer is NULL");
        }
        end_of(other, self.len())?;
        ordering::run_in(self.context(), stream, completion, || {
            // A small copy skips the question of what `other` is, which would add 4% to its time.
            if transfer::is_worthwhile(self) && self.may_stage(other, stream)? {
                // SAFETY: it is host memory, for which the caller vouches.
                if unsafe { transfer::copy_pageable(self, direction, other as *mut u8, stream) }? {
                    return Ok(());
                }
            }
            let (destination, source) = direction.order(self.address(), other);
            // SAFETY: this range is allocated, and the caller vouches for the other.
            if let Err(error) = unsafe { stream.copy(destination, source, self.len()) } {
                if !self.is_known(other, stream)? {
                    host_memory::check(other, self.len())?;
                }
                return Err(error.while_doing(format_args!("cannot copy {} {self}", direction.preposition())));
            }
            completion.wait_if_asked(stream)
        })
    }

    /// Whether the other end is ordinary host memory that the engine can touch.
    fn may_stage(&self, other: u64, stream: Stream) -> Result<bool> {
        if self.is_known(other, stream)? {
            return Ok(false);
        }
        match host_memory::check(other, self.len()) {
            // The host's handler may fill pages in as they are touched, so the driver's own copy decides.
            Err(_) if signals::is_handled(libc::SIGSEGV) => Ok(false),
            checked => checked.map(|()| true),
        }
    }

    /// Whether CUDA knows the other end, which then has to hold the whole length.
    fn is_known(&self, other: u64, stream: Stream) -> Result<bool> {
        let Some(allocation) = Allocation::containing(other)? else { return Ok(false) };
        check_bounds(&allocation, other, self.len(), || allocation.context(stream)).map(|()| true)
    }
}
