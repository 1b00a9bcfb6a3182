//! One read or write, in its plain, vector and stream forms.

use std::sync::Arc;

use gpushim_sys::cufile::*;

use super::{Failure, Outcome, default_stream, required, session, valid};
use crate::error::Result;
use crate::gpu::file::{Buffer, File};
use crate::gpu::{Direction, Stream};

/// Up to this size, a cached read takes less time than handing it to a worker.
const LARGEST_QUICK_READ: usize = 64 << 10;

/// A transfer as the caller describes it.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub struct Request {
    pub opcode: CUfileOpcode_t,
    pub handle: u64,
    pub base: usize,
    pub size: usize,
    pub file_offset: i64,
    pub memory_offset: i64,
}

/// A well-formed request, which any thread can carry out.
pub(super) struct Prepared {
    file: Arc<File>,
    direction: Direction,
    offset: u64,
    /// Bad memory is a failure of the transfer, not of its submission.
    buffer: Result<Buffer<'static>>,
}

impl Request {
    /// Carries the request out, and returns the count.
    ///
    /// # Safety
    /// Host memory that the request names is valid.
    pub unsafe fn run(&self) -> Outcome<usize> {
        // SAFETY: the caller's promise.
        let request = unsafe { self.prepare(Stream::DEFAULT) }?;
        request.give_way(|| false)?;
        request.run()
    }

    /// The same after the stream's earlier work.
    ///
    /// # Safety
    /// As for [`Request::run`].
    pub unsafe fn run_on(&self, stream: Stream) -> Outcome<usize> {
        // SAFETY: the caller's promise.
        let Prepared { file, direction, offset, buffer } = unsafe { self.prepare(stream) }?;
        let transfer = |buffer| match direction {
            Direction::ToDevice => file.read_at(buffer, offset, stream),
            // A write that got part of the way fails too: many callers look only for a negative result.
            Direction::FromDevice => {
                file.write_at(buffer, offset, stream).map(|()| self.size).map_err(|partial| partial.error)
            }
        };
        buffer.and_then(transfer).map_err(Failure::of_transfer)
    }

    /// Carries it out for each vector in turn, along the file, until one falls short.
    ///
    /// # Safety
    /// Host memory that the vectors name is valid.
    pub unsafe fn run_vectors(&self, vectors: &[CUfileIOVec_t]) -> Outcome<usize> {
        let mut total = 0;
        for vector in vectors {
            let file_offset = required(self.file_offset.checked_add(total as i64))?;
            let request = Self { base: vector.base as usize, size: vector.len, file_offset, ..*self };
            // SAFETY: the caller's promise.
            let moved = unsafe { request.run() }?;
            total += moved;
            if moved < vector.len {
                break;
            }
        }
        Ok(total)
    }

    /// Begins a stream form: checks the handle, and waits for the work that may still write the arguments.
    ///
    /// Blocking keeps the order without making the stream wait for a thread of ours, which deadlocks when
    /// the stream shares a hardware queue with the one that our copies use.
    pub fn await_turn(&self, stream: Stream) -> Outcome {
        self.check()?;
        match stream.await_earlier_work() {
            Ok(true) => Ok(()),
            Ok(false) => Err(CU_FILE_ASYNC_NOT_SUPPORTED.into()),
            Err(error) => Err(Failure::new(CU_FILE_CUDA_DRIVER_ERROR, error)),
        }
    }

    /// # Safety
    /// Host memory that the request names stays valid for as long as the result.
    pub(super) unsafe fn prepare(&self, stream: Stream) -> Outcome<Prepared> {
        let (file, address) = self.check()?;
        // SAFETY: the caller's promise. All other memory is checked.
        let buffer = unsafe { Buffer::from_raw_for_stream(address as u64, self.size, stream) };
        let direction = if self.opcode == CUFILE_READ { Direction::ToDevice } else { Direction::FromDevice };
        Ok(Prepared { file, direction, offset: self.file_offset as u64, buffer })
    }

    fn check(&self) -> Outcome<(Arc<File>, usize)> {
        let file = session::file(self.handle)?;
        valid(self.opcode <= CUFILE_WRITE && self.file_offset >= 0 && self.memory_offset >= 0)?;
        valid(self.base != 0 || self.size == 0)?;
        session::check_range(self.base, self.memory_offset as usize, self.size)?;
        Ok((file, required(self.base.checked_add(self.memory_offset as usize))?))
    }
}

impl Prepared {
    /// Lets the default stream's earlier work go first. False if `is_cancelled` ended the wait.
    pub(super) fn give_way(&self, is_cancelled: impl Fn() -> bool) -> Outcome<bool> {
        match &self.buffer {
            Ok(buffer) if !buffer.is_empty() => {
                default_stream::give_way(buffer, is_cancelled).map_err(Failure::of_transfer)
            }
            _ => Ok(true),
        }
    }

    /// Whether it is a small read from a local file.
    pub(super) fn may_be_quick(&self) -> bool {
        self.direction == Direction::ToDevice
            && self.buffer.as_ref().is_ok_and(|buffer| buffer.len() <= LARGEST_QUICK_READ)
            && !self.file.is_remote()
    }

    /// Waits for no stream.
    pub(super) fn run(self) -> Outcome<usize> {
        let Self { file, direction, offset, buffer } = self;
        buffer
            .and_then(|buffer| file.transfer_unordered(direction, buffer, offset))
            .map_err(Failure::of_transfer)
    }
}
