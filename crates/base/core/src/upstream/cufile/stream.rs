//! The stream forms of reading and writing.

use std::sync::{Arc, OnceLock};

use gpushim_sys::cuda::CUstream;
use gpushim_sys::cufile::*;
use once_cell::race::OnceBox;

use super::{Code, Failure, Outcome, Request, session, valid};
use crate::cuda::Stream;
use crate::request::{self, LateRange, Report};
use crate::{Error, ErrorKind, error, loader};

/// The flags of `cuFileStreamRegister`, which cufile.h has only as macros.
const FIXED_MEMORY_OFFSET: u32 = 1;
const FIXED_FILE_OFFSET: u32 = 2;
const FIXED_SIZE: u32 = 4;
const KNOWN_FLAGS: u32 = 0xf;

/// The caller's variables.
pub struct Variables {
    pub size: *const usize,
    pub file_offset: *const i64,
    pub memory_offset: *const i64,
    /// Takes the count, -1, or a negated code.
    pub result: *mut isize,
}

// SAFETY: cuFile's contract lends the variables to any thread until the stream has passed the call.
unsafe impl Send for Variables {}
// SAFETY: as above.
unsafe impl Sync for Variables {}

impl Variables {
    /// # Safety
    /// The variables are valid.
    unsafe fn read(&self, mut request: Request, fixed: u32) -> Request {
        // SAFETY: the caller's promise.
        unsafe {
            (fixed & FIXED_SIZE == 0).then(|| request.size = self.size.read_volatile());
            (fixed & FIXED_FILE_OFFSET == 0).then(|| request.file_offset = self.file_offset.read_volatile());
            (fixed & FIXED_MEMORY_OFFSET == 0)
                .then(|| request.memory_offset = self.memory_offset.read_volatile());
        }
        request
    }
}

/// `cuFileStreamRegister`.
///
/// # Safety
/// The handle is a stream's.
pub unsafe fn register(stream: CUstream, flags: u32) -> Outcome {
    valid(flags & !KNOWN_FLAGS == 0)?;
    session::with_streams(|streams| streams.insert(stream.addr(), flags));
    // SAFETY: the caller's promise.
    prepare(unsafe { Stream::from_raw(stream) });
    Ok(())
}

/// Spares a program that registers no stream the wait in its first stream call. Preparing may wait for the GPU
/// too, so a program that may never make such a call is left alone.
pub fn prepare_if_linked() {
    static IS_LINKED: OnceBox<bool> = OnceBox::new();
    if *IS_LINKED.get_or_init(|| loader::program_imports(&["cuFileReadAsync", "cuFileWriteAsync"]).into()) {
        prepare(Stream::DEFAULT);
    }
}

fn prepare(stream: Stream) {
    if let Err(error) = request::prepare_for_stream(stream) {
        log::debug!("cannot prepare for transfers in a stream: {error}");
    }
}

/// `cuFileStreamDeregister`.
pub fn deregister(stream: CUstream) {
    session::with_streams(|streams| streams.remove(&stream.addr()));
}

/// Queues `request`. Its size and offsets are read when the stream gets there, unless they are registered as fixed.
///
/// # Safety
/// The stream, the variables and host memory that they name are valid until the stream has passed the call.
pub unsafe fn queue(request: Request, variables: Variables, stream: CUstream) -> Outcome {
    let (file, queue) = session::file_and_queue(request.handle)?;
    let fixed = session::with_streams(|streams| streams.get(&stream.addr()).copied().unwrap_or(0));
    // SAFETY: the caller's promise.
    let (request, stream) = unsafe { (variables.read(request, 0), Stream::from_raw(stream)) };
    valid(request.base != 0 || request.size == 0)?;
    let call = Arc::new((variables, OnceLock::new()));
    let for_start = Arc::clone(&call);
    let decide = move || {
        let (variables, refusal) = &*for_start;
        // SAFETY: the caller's promise.
        let request = unsafe { variables.read(request, fixed) };
        let Request { size: len, file_offset, memory_offset, .. } = request;
        request.check_numbers().map_err(|failure| {
            refusal.get_or_init(|| failure.code);
            error!(
                InvalidArgument,
                "it cannot take {len} bytes at {memory_offset} in the buffer and {file_offset} in the file"
            )
        })?;
        Ok(LateRange { skipped: memory_offset as usize, offset: file_offset as u64, len })
    };
    let at_end = move |report: &Report| {
        let (variables, refusal) = &*call;
        let failed = |cause: &Error| {
            log::error!("a cuFile call in a stream: {cause}");
            match refusal.get().copied().unwrap_or_else(|| Failure::of_transfer(cause.clone()).code) {
                Code::Cufile(code) => -(code as isize),
                Code::Errno(_) => -1,
            }
        };
        // SAFETY: the caller's promise.
        unsafe {
            variables.result.write_volatile(report.failure.as_ref().map_or(report.count() as isize, failed))
        };
    };
    let (way, memory) = ((file, request.direction()), (request.base as u64, request.size));
    // SAFETY: the caller's promise. The queue keeps the request until it has ended.
    let pending = unsafe { request::submit_late(way, memory, stream, decide, at_end) };
    let pending = pending.map_err(|error| match error.kind() {
        ErrorKind::InvalidArgument | ErrorKind::OutOfRange => Failure::of_transfer(error),
        _ => Failure::new(CU_FILE_CUDA_DRIVER_ERROR, error),
    })?;
    pending.map(|pending| queue.push(pending)).ok_or(CU_FILE_ASYNC_NOT_SUPPORTED.into())
}
