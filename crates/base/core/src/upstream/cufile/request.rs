//! One read or write, in its plain and vector forms.

use std::sync::Arc;

use gpushim_sys::cufile::*;

use super::default_stream::EarlierWork;
use super::{Failure, Outcome, required, session, valid};
use crate::cuda::Stream;
use crate::file::{Buffer, File};
use crate::request::{self, MOST_RANGES, RangeReport, RangeState, RawRange, Report};
use crate::{Direction, Result};

/// A transfer as the caller describes it.
#[derive(Clone, Copy, Debug, Default)]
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
    memory: Result<CheckedBuffer>,
}

struct CheckedBuffer {
    buffer: Buffer<'static>,
    earlier_work: EarlierWork,
}

impl Request {
    /// Carries the request out, and returns the count.
    ///
    /// # Safety
    /// Host memory that the request names is valid.
    pub unsafe fn run(&self) -> Outcome<usize> {
        // SAFETY: the caller's promise.
        let request = unsafe { self.prepare(std::iter::empty()) }?;
        request.await_default_stream(|| false)?;
        request.run()
    }

    /// Carries it out for each vector, along the file, and returns the count.
    ///
    /// # Safety
    /// Host memory that the vectors name is valid.
    pub unsafe fn run_vectors(&self, vectors: &[CUfileIOVec_t]) -> Outcome<usize> {
        let (file, mut total) = (self.check()?.0, 0);
        let advance = |offset: i64, vector: &CUfileIOVec_t| {
            Self { base: vector.base as usize, size: vector.len, file_offset: offset, ..*self }
                .check_numbers()?;
            required(offset.checked_add_unsigned(vector.len as u64))
        };
        vectors.iter().try_fold(self.file_offset, advance)?;
        let mut offset = self.file_offset as u64;
        for vectors in vectors.chunks(MOST_RANGES) {
            let ranges = vectors.iter().map(|&CUfileIOVec_t { base, len }| {
                offset += len as u64;
                RawRange { buffer: base as u64, outer: offset - len as u64, len }
            });
            // SAFETY: the caller's promise.
            let request = unsafe {
                request::from_raw(Some(Arc::clone(&file)), self.direction(), ranges, Stream::DEFAULT)
            };
            let run = |request: request::Request| {
                EarlierWork::note(&request.owners())?.wait(|| false)?;
                let report = request.run_unordered();
                report.result().map(|()| report.count())
            };
            total += request.and_then(run).map_err(Failure::of_transfer)?;
        }
        Ok(total)
    }

    /// Checks it, on the caller's thread. The `others` of the same call spare it watching their streams again.
    ///
    /// # Safety
    /// Host memory that the request names stays valid for as long as the result.
    pub(super) unsafe fn prepare<'a>(&self, others: impl Iterator<Item = &'a Prepared>) -> Outcome<Prepared> {
        let (file, address) = self.check()?;
        // SAFETY: the caller's promise. All other memory is checked.
        let buffer = unsafe { Buffer::from_raw(address as u64, self.size) };
        let memory = buffer.and_then(|buffer| {
            let mut noted = others.filter_map(|other| other.memory.as_ref().ok());
            let earlier_work = match noted.find(|other| other.buffer.owner == buffer.owner) {
                Some(other) => other.earlier_work.clone(),
                None => EarlierWork::note(buffer.owner.as_slice())?,
            };
            Ok(CheckedBuffer { buffer, earlier_work })
        });
        Ok(Prepared { file, direction: self.direction(), offset: self.file_offset as u64, memory })
    }

    pub(super) fn direction(&self) -> Direction {
        if self.opcode == CUFILE_READ { Direction::ToDevice } else { Direction::FromDevice }
    }

    fn check(&self) -> Outcome<(Arc<File>, usize)> {
        Ok((session::file(self.handle)?, self.check_numbers()?))
    }

    /// Returns the address of the first byte.
    pub(super) fn check_numbers(&self) -> Outcome<usize> {
        valid(self.opcode <= CUFILE_WRITE && self.file_offset >= 0 && self.memory_offset >= 0)?;
        valid(self.base != 0 || self.size == 0)?;
        session::check_range(self.base, self.memory_offset as usize, self.size)?;
        required(self.base.checked_add(self.memory_offset as usize))
    }
}

impl Prepared {
    /// Lets the default stream's earlier work go first. False if `is_cancelled` ended the wait.
    pub(super) fn await_default_stream(&self, is_cancelled: impl Fn() -> bool) -> Outcome<bool> {
        let memory = self.memory.as_ref().map_err(Clone::clone);
        memory.and_then(|memory| memory.earlier_work.wait(is_cancelled)).map_err(Failure::of_transfer)
    }

    /// Its size, unless its memory is bad.
    pub(super) fn len(&self) -> Option<usize> {
        self.memory.as_ref().ok().map(|memory| memory.buffer.len())
    }

    pub(super) fn is_write(&self) -> bool {
        self.direction == Direction::FromDevice
    }

    /// Sorts by file, and then by offset.
    pub(super) fn place(&self) -> (Option<(u64, u64)>, u64) {
        (self.file.inode(), self.offset)
    }

    pub(super) fn has_same_handle(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.file, &other.file)
    }

    /// Moves requests of one handle and direction as one. Those with no outcome have yet to be run, or cancelled.
    pub(super) fn run_together(
        all: &[&Self],
        is_cancelled: impl Fn() -> bool,
    ) -> Option<Vec<Option<Outcome<usize>>>> {
        let ranges =
            all.iter().filter_map(|one| Some((one.memory.as_ref().ok()?.buffer.alias(), one.offset)));
        let request = request::Request::with_file(Arc::clone(&all[0].file), all[0].direction, ranges).ok()?;
        all.iter().all(|one| matches!(one.await_default_stream(&is_cancelled), Ok(true))).then_some(())?;
        let Report { ranges, failure, .. } = request.run_unordered();
        // Any other failure may be due to a neighbour's memory.
        let lost_write = failure.filter(|failure| all[0].is_write() && failure.is_from_storage());
        let outcome = |range: &RangeReport| match range.state {
            RangeState::Done => Some(Ok(range.count)),
            RangeState::Failed => lost_write.clone().map(Failure::of_transfer).map(Err),
            RangeState::Unfinished => None,
        };
        Some(ranges.iter().map(outcome).collect())
    }

    /// Waits for no stream.
    pub(super) fn run(self) -> Outcome<usize> {
        let Self { file, direction, offset, memory } = self;
        memory
            .and_then(|memory| file.transfer_unordered(direction, memory.buffer, offset))
            .map_err(Failure::of_transfer)
    }
}
