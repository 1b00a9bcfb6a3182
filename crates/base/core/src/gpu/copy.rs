//! Copies and fills, and the choice between the driver's own copy and the transfer engine.

use super::pointer::{Allocation, are_readable};
use super::range::{check_bounds, end_of};
use super::stream::RelaxedCapture;
use super::{DeviceRange, Direction, MemoryKind, Stream, transfer};
use crate::error::{Result, bail};

/// When a call returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completion {
    /// Once the work is done.
    Wait,
    /// Once the work is queued.
    Queue,
}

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
        let _entered = self.context().enter()?;
        // SAFETY: the range is allocated, and freeing waits for queued work.
        unsafe { stream.fill(self.address(), value, self.len()) }?;
        completion.honour(stream)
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
        let _entered = self.context().enter()?;
        // A small copy skips the question of what `other` is, which would add 4% to its time.
        if transfer::is_worthwhile(self) && self.check_other_side(other)? == MemoryKind::Pageable {
            // SAFETY: it is host memory, for which the caller vouches.
            if unsafe { transfer::copy_pageable(self, direction, other as *mut u8, stream) }? {
                return Ok(());
            }
        }
        let (destination, source) = direction.order(self.address(), other);
        // SAFETY: this range is allocated, and the caller vouches for the other.
        if let Err(error) = unsafe { stream.copy(destination, source, self.len()) } {
            self.check_other_side(other)?;
            return Err(error.while_doing(format_args!("cannot copy {} {self}", direction.preposition())));
        }
        completion.honour(stream)
    }

    /// The driver's own copy to or from host memory, waited for. The range's context is current.
    ///
    /// # Safety
    /// `host` is valid for the range's length, and for writing if it is the destination.
    pub(super) unsafe fn copy_plainly(
        &self,
        direction: Direction,
        host: *mut u8,
        stream: Stream,
    ) -> Result<()> {
        // Waiting must not ruin a graph capture on another stream.
        let _relaxed = RelaxedCapture::begin();
        let (destination, source) = direction.order(self.address(), host as u64);
        // SAFETY: this range is allocated, the caller vouches for the other, and the copy is waited for.
        unsafe { stream.copy(destination, source, self.len()) }?;
        stream.synchronize()
    }

    fn check_other_side(&self, other: u64) -> Result<MemoryKind> {
        match Allocation::containing(other)? {
            Some(allocation) => check_bounds(&allocation, other, self.len()).map(|()| allocation.kind),
            None if are_readable([other, other + self.len() as u64 - 1]) => Ok(MemoryKind::Pageable),
            None => bail!(
                InvalidArgument,
                "the {} bytes at {other:#x} are not all host memory; have they been freed?",
                self.len()
            ),
        }
    }
}

impl Completion {
    #[inline]
    fn honour(self, stream: Stream) -> Result<()> {
        match self {
            Self::Wait => stream.synchronize(),
            Self::Queue => Ok(()),
        }
    }
}
