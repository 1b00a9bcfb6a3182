//! Requests.

use std::ffi::{c_int, c_void};
use std::sync::Arc;
use std::time::Duration;

use super::call;
use super::copy::gpushim_stream;
use super::file::{file_of, gpushim_file};
use super::status::gpushim_status;
use crate::abi::arguments::output;
use gpushim_core::cuda::Stream;
use gpushim_core::os::Handles;
use gpushim_core::request::{self, Order, Pending, RangeReport, RangeState, RawRange, Report};
use gpushim_core::{Direction, Error, ErrorKind, Result, bail, error};

/// The most ranges in one request.
pub const GPUSHIM_REQUEST_MAX_RANGES: usize = 1048576;
/// The most requests that can be submitted and not yet freed.
pub const GPUSHIM_REQUEST_MAX_OPEN: usize = 256;
const _: () = assert!(
    GPUSHIM_REQUEST_MAX_RANGES == request::MOST_RANGES && GPUSHIM_REQUEST_MAX_OPEN == request::MOST_OPEN
);

/// The stream's later work waits for the request. Without this flag, the stream goes on meanwhile.
pub const GPUSHIM_REQUEST_IN_STREAM: u32 = 1;
/// For a write to a file: the request ends only once the file is on stable storage.
pub const GPUSHIM_REQUEST_FLUSH: u32 = 2;

/// The request has not ended yet.
pub const GPUSHIM_STATE_RUNNING: c_int = 0;
/// All was moved, or all up to the end of the file.
pub const GPUSHIM_STATE_DONE: c_int = 1;
/// `gpushim_request_wait` gives the failure.
pub const GPUSHIM_STATE_FAILED: c_int = 2;
/// It was stopped before its end.
pub const GPUSHIM_STATE_CANCELLED: c_int = 3;

/// A submitted request; never 0. One that has been freed, or is from before a fork, is refused.
pub type gpushim_request = u64;

/// Memory of any kind and alignment, and its place in a file.
#[repr(C)]
#[allow(missing_docs)]
pub struct gpushim_file_range {
    pub memory: *mut c_void,
    pub size: usize,
    pub offset: u64,
}

/// Memory that CUDA knows, and its pageable or pinned counterpart.
#[repr(C)]
#[allow(missing_docs)]
pub struct gpushim_copy_range {
    pub device: *mut c_void,
    pub size: usize,
    pub host: *mut c_void,
}

/// What a request did with one range.
#[repr(C)]
pub struct gpushim_range_result {
    /// This many bytes from its start were moved. In a read or a copy that is not done, any of the
    /// others may have been too.
    pub count: usize,
    /// `GPUSHIM_STATE_DONE`, `GPUSHIM_STATE_FAILED` if the request failed here, or `GPUSHIM_STATE_CANCELLED` if it
    /// stopped for another reason.
    pub state: c_int,
}

/// Shared, so that one thread can cancel a request that another waits for.
static REQUESTS: Handles<Arc<Pending>> = Handles::new("request");

fn request_of(handle: gpushim_request) -> Result<Arc<Pending<'static>>> {
    REQUESTS.with(handle, Arc::clone)
}

impl From<&gpushim_file_range> for RawRange {
    fn from(range: &gpushim_file_range) -> Self {
        Self { buffer: range.memory as u64, outer: range.offset, len: range.size }
    }
}

impl From<&gpushim_copy_range> for RawRange {
    fn from(range: &gpushim_copy_range) -> Self {
        Self { buffer: range.device as u64, outer: range.host as u64, len: range.size }
    }
}

/// What the four submitting calls share.
///
/// # Safety
/// The header's rule for pointers holds, and for the ranges' memory until the request has ended.
unsafe fn submit<'a, Range: 'a>(
    (function, file, direction): (&str, Option<gpushim_file>, Direction),
    (ranges, count): (*const Range, usize),
    flags: u32,
    stream: gpushim_stream,
    handle: *mut gpushim_request,
) -> gpushim_status
where
    RawRange: From<&'a Range>,
{
    // SAFETY: the caller's promise. A request in the table is cancelled when it is freed.
    call(function, || unsafe {
        let (handle, stream) = (output(handle, "request", 0)?, Stream::from_raw(stream));
        if flags >= GPUSHIM_REQUEST_FLUSH << 1 {
            bail!(InvalidArgument, "`flags` is {flags:#x}, but it takes only GPUSHIM_REQUEST_* bits");
        }
        if ranges.is_null() && count > 0 {
            bail!(InvalidArgument, "`ranges` is NULL");
        }
        // The count is checked before any range is read.
        let ranges = (0..count).map(|index| RawRange::from(&*ranges.add(index)));
        let request = request::from_raw(file.map(file_of).transpose()?, direction, ranges, stream)?;
        let request = if flags & GPUSHIM_REQUEST_FLUSH != 0 { request.with_flush()? } else { request };
        let order = if flags & GPUSHIM_REQUEST_IN_STREAM != 0 { Order::InStream } else { Order::AfterStream };
        *handle = REQUESTS.insert(request.submit(stream, order)?.into())?;
        Ok(())
    })
}

fn state_of(report: Option<&Report>) -> c_int {
    match report.map(|report| report.failure.as_ref().map(Error::kind)) {
        None => GPUSHIM_STATE_RUNNING,
        Some(None) => GPUSHIM_STATE_DONE,
        Some(Some(ErrorKind::Cancelled)) => GPUSHIM_STATE_CANCELLED,
        Some(Some(_)) => GPUSHIM_STATE_FAILED,
    }
}

/// Starts reading `count` ranges, in any order, after the stream's earlier work, and returns at once. `flags` takes
/// `GPUSHIM_REQUEST_*` bits. The array is not kept, and the file may be closed. The caller keeps the ranges' memory
/// valid until the request has ended, and releases `*request` with `gpushim_request_free`.
/// Returns `GPUSHIM_OK`, or a failure with `*request` set to 0, such as `GPUSHIM_ERROR_OUT_OF_RANGE` for too many
/// ranges. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_submit_read(
    file: gpushim_file,
    ranges: *const gpushim_file_range,
    count: usize,
    flags: u32,
    stream: gpushim_stream,
    request: *mut gpushim_request,
) -> gpushim_status {
    // SAFETY: the caller's promise.
    unsafe {
        submit(
            ("gpushim_submit_read", Some(file), Direction::ToDevice),
            (ranges, count),
            flags,
            stream,
            request,
        )
    }
}

/// Like `gpushim_submit_read`, for writing.
/// Returns the same codes. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_submit_write(
    file: gpushim_file,
    ranges: *const gpushim_file_range,
    count: usize,
    flags: u32,
    stream: gpushim_stream,
    request: *mut gpushim_request,
) -> gpushim_status {
    // SAFETY: the caller's promise.
    unsafe {
        submit(
            ("gpushim_submit_write", Some(file), Direction::FromDevice),
            (ranges, count),
            flags,
            stream,
            request,
        )
    }
}

/// Like `gpushim_submit_read`, for copies from host memory.
/// Returns the same codes. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_submit_to_device(
    ranges: *const gpushim_copy_range,
    count: usize,
    flags: u32,
    stream: gpushim_stream,
    request: *mut gpushim_request,
) -> gpushim_status {
    // SAFETY: the caller's promise.
    unsafe {
        submit(
            ("gpushim_submit_to_device", None, Direction::ToDevice),
            (ranges, count),
            flags,
            stream,
            request,
        )
    }
}

/// Like `gpushim_submit_read`, for copies to host memory.
/// Returns the same codes. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_submit_from_device(
    ranges: *const gpushim_copy_range,
    count: usize,
    flags: u32,
    stream: gpushim_stream,
    request: *mut gpushim_request,
) -> gpushim_status {
    // SAFETY: the caller's promise.
    unsafe {
        submit(
            ("gpushim_submit_from_device", None, Direction::FromDevice),
            (ranges, count),
            flags,
            stream,
            request,
        )
    }
}

/// Waits for a request to end.
/// Returns `GPUSHIM_OK`, or the failure that stopped it. For one that was cancelled, that is
/// `GPUSHIM_ERROR_INVALID_STATE`, with `ECANCELED` as `gpushim_last_errno`. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn gpushim_request_wait(request: gpushim_request) -> gpushim_status {
    call("gpushim_request_wait", || request_of(request)?.wait().result())
}

/// Waits up to `timeout_ms` for a request to end, and stores its `GPUSHIM_STATE_*`. Unless `moved` is NULL, it gets
/// about how many bytes have been moved, which is exact once the request has ended.
/// Returns `GPUSHIM_OK`, also if the request failed, or a failure such as `GPUSHIM_ERROR_INVALID_ARGUMENT` for a
/// released handle. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_request_poll(
    request: gpushim_request,
    timeout_ms: u32,
    state: *mut c_int,
    moved: *mut usize,
) -> gpushim_status {
    call("gpushim_request_poll", || {
        // SAFETY: the header's rule for pointers.
        let (state, request) =
            (unsafe { output(state, "state", GPUSHIM_STATE_FAILED) }?, request_of(request)?);
        *state = state_of(request.wait_for(Duration::from_millis(timeout_ms.into())));
        // SAFETY: as above.
        let _ = unsafe { output(moved, "moved", request.progress().0) };
        Ok(())
    })
}

/// Stops a request, and waits for the pieces that are under way. Nothing touches its memory or file after that.
/// A request that has ended stays as it is.
/// Returns `GPUSHIM_OK`, or a failure such as `GPUSHIM_ERROR_INVALID_ARGUMENT` for a released handle. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn gpushim_request_cancel(request: gpushim_request) -> gpushim_status {
    call("gpushim_request_cancel", || request_of(request).map(|request| _ = request.cancel()))
}

/// Stores what a request that has ended did with each range. `count` is the number that was submitted.
/// Returns `GPUSHIM_OK`, also if the request failed, or a failure such as `GPUSHIM_ERROR_INVALID_STATE` if it is
/// still running. Thread-safe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpushim_request_get_results(
    request: gpushim_request,
    results: *mut gpushim_range_result,
    count: usize,
) -> gpushim_status {
    call("gpushim_request_get_results", || {
        let request = request_of(request)?;
        let Report { ranges, .. } =
            request.poll().ok_or_else(|| error!(InvalidState, "the request has not ended yet"))?;
        if count != ranges.len() || results.is_null() && count > 0 {
            bail!(
                InvalidArgument,
                "`results` must have room for the request's {} ranges, and `count` say so",
                ranges.len()
            );
        }
        for (index, &RangeReport { count, state, .. }) in ranges.iter().enumerate() {
            let state = match state {
                RangeState::Done => GPUSHIM_STATE_DONE,
                RangeState::Failed => GPUSHIM_STATE_FAILED,
                RangeState::Unfinished => GPUSHIM_STATE_CANCELLED,
            };
            // SAFETY: the caller's array has that many entries.
            unsafe { results.add(index).write(gpushim_range_result { count, state }) };
        }
        Ok(())
    })
}

/// Releases a request, after cancelling what is left of it. 0 is accepted.
/// Returns `GPUSHIM_OK`, the failure of closing its file if that was left to it, or
/// `GPUSHIM_ERROR_INVALID_ARGUMENT` for a released handle. Thread-safe.
#[unsafe(no_mangle)]
pub extern "C" fn gpushim_request_free(request: gpushim_request) -> gpushim_status {
    call("gpushim_request_free", || {
        if request == 0 {
            return Ok(());
        }
        let request = REQUESTS.remove(request)?;
        let report = request.cancel();
        if report.has_failed_to_close { report.result() } else { Ok(()) }
    })
}
