//! The arguments of each cuFile function, converted. An `unsafe` one needs cuFile's rules for its pointers.

use std::ffi::*;
use std::time::Duration;
use std::{ptr, slice};

use gpushim_core::upstream::cufile::{Outcome, Request, batch, required, session, stream, valid};
use gpushim_sys::cuda::*;
use gpushim_sys::cufile::*;

pub(super) use gpushim_core::upstream::cufile::session::{
    close as cuFileDriverClose, close as cuFileDriverClose_v2,
};

use super::output::store;
pub(super) use super::parameters::*;

fn as_pointer(handle: u64) -> *mut c_void {
    ptr::without_provenance_mut(handle as usize)
}

pub(super) fn cuFileDriverOpen() -> Outcome {
    session::open();
    Ok(())
}

pub(super) fn cuFileUseCount() -> Outcome<c_long> {
    Ok(session::users())
}

pub(super) unsafe fn cuFileGetVersion(version: *mut c_int) -> Outcome {
    // SAFETY: the caller's promise.
    unsafe { store(version, || Ok(session::API_VERSION)) }
}

pub(super) unsafe fn cuFileHandleRegister(
    handle: *mut CUfileHandle_t,
    description: *mut CUfileDescr_t,
) -> Outcome {
    // SAFETY: the caller's promise, which also lends the descriptor.
    unsafe { store(handle, || session::register_file(required(description.as_ref())?).map(as_pointer)) }?;
    stream::prepare_if_linked();
    Ok(())
}

pub(super) fn cuFileHandleDeregister(handle: CUfileHandle_t) -> Outcome {
    session::deregister_file(handle as u64);
    Ok(())
}

pub(super) fn cuFileBufRegister(base: *const c_void, length: usize, _flags: c_int) -> Outcome {
    session::register_buffer(base.addr(), length)
}

pub(super) fn cuFileBufDeregister(base: *const c_void) -> Outcome {
    session::deregister_buffer(base.addr())
}

pub(super) unsafe fn cuFileStreamRegister(stream: CUstream, flags: c_uint) -> Outcome {
    // SAFETY: the caller's promise.
    unsafe { stream::register(stream, flags) }
}

pub(super) fn cuFileStreamDeregister(stream: CUstream) -> Outcome {
    stream::deregister(stream);
    Ok(())
}

macro_rules! transfers {
    ($($opcode:ident: $plain:ident, $vectored:ident, $on_stream:ident;)*) => {$(
        pub(super) unsafe fn $plain(handle: CUfileHandle_t, base: *const c_void, size: usize, file_offset: i64, memory_offset: i64) -> Outcome<usize> {
            let request = Request { opcode: $opcode, handle: handle as u64, base: base as usize, size, file_offset, memory_offset };
            // SAFETY: the caller's promise.
            unsafe { request.run() }
        }

        pub(super) unsafe fn $vectored(handle: CUfileHandle_t, vectors: *const CUfileIOVec_t, count: usize, file_offset: i64, flags: c_uint) -> Outcome<usize> {
            valid(!vectors.is_null() && count <= c_int::MAX as usize && flags == 0)?;
            let request = Request { opcode: $opcode, handle: handle as u64, file_offset, ..Request::default() };
            // SAFETY: the caller's promise.
            unsafe { request.run_vectors(slice::from_raw_parts(vectors, count)) }
        }

        pub(super) unsafe fn $on_stream(handle: CUfileHandle_t, base: *mut c_void, size: *mut usize, file_offset: *mut i64, memory_offset: *mut i64, moved: *mut isize, stream: CUstream) -> Outcome {
            valid(!(size.is_null() || file_offset.is_null() || memory_offset.is_null() || moved.is_null()))?;
            let request = Request { opcode: $opcode, handle: handle as u64, base: base as usize, ..Request::default() };
            // SAFETY: the caller's promise.
            unsafe { stream::queue(request, stream::Variables { size, file_offset, memory_offset, result: moved }, stream) }
        }
    )*};
}

transfers! {
    CUFILE_READ: cuFileRead, cuFileReadv, cuFileReadAsync;
    CUFILE_WRITE: cuFileWrite, cuFileWritev, cuFileWriteAsync;
}

pub(super) unsafe fn cuFileBatchIOSetUp(handle: *mut CUfileBatchHandle_t, capacity: c_uint) -> Outcome {
    // SAFETY: the caller's promise.
    unsafe { store(handle, || batch::create(capacity).map(as_pointer)) }
}

pub(super) unsafe fn cuFileBatchIOSubmit(
    handle: CUfileBatchHandle_t,
    count: c_uint,
    parameters: *mut CUfileIOParams_t,
    _flags: c_uint,
) -> Outcome {
    let (batch, count) = (batch::get(handle as u64)?, count as usize);
    valid(!parameters.is_null() && (1..=batch.capacity()).contains(&count))?;
    // SAFETY: the caller's promise.
    unsafe { batch.submit(slice::from_raw_parts(parameters, count)) }
}

pub(super) unsafe fn cuFileBatchIOGetStatus(
    handle: CUfileBatchHandle_t,
    least: c_uint,
    count: *mut c_uint,
    events: *mut CUfileIOEvents_t,
    timeout: *mut timespec,
) -> Outcome {
    // SAFETY: the caller's promise.
    let (batch, count, timeout) =
        unsafe { (batch::get(handle as u64)?, required(count.as_mut())?, timeout.as_ref()) };
    valid(!events.is_null() && least <= *count)?;
    let finished =
        batch.collect(least as usize, *count as usize, timeout.map_or(Ok(Duration::MAX), duration)?);
    // SAFETY: the caller's array has room for `*count` entries, and these are no more.
    unsafe { events.copy_from_nonoverlapping(finished.as_ptr(), finished.len()) };
    *count = finished.len() as c_uint;
    Ok(())
}

fn duration(time: &timespec) -> Outcome<Duration> {
    let (seconds, nanoseconds) = required(time.tv_sec.try_into().ok().zip(time.tv_nsec.try_into().ok()))?;
    Ok(Duration::from_secs(seconds).saturating_add(Duration::from_nanos(nanoseconds)))
}

pub(super) fn cuFileBatchIOCancel(handle: CUfileBatchHandle_t) -> Outcome {
    batch::get(handle as u64).map(|batch| batch.cancel())
}

pub(super) fn cuFileBatchIODestroy(handle: CUfileBatchHandle_t) -> Outcome {
    batch::destroy(handle as u64)
}

/// Defines the calls whose answer does not depend on their arguments.
macro_rules! answer {
    ($($outcome:expr => $($name:ident)*;)*) => {$($(gpushim_sys::cufile_function!($name => answer_one { $outcome; });)*)*};
}

macro_rules! answer_one {
    ($outcome:expr; fn $symbol:ident($($parameter:ident: $type:ty),*) $($rest:tt)*) => {
        pub(super) fn $symbol($(_: $type),*) -> Outcome {
            $outcome
        }
    };
}

answer! {
    // They measure parts of NVIDIA's library that do not exist here, so any value would be made up.
    Err(CU_FILE_PLATFORM_NOT_SUPPORTED.into()) =>
        cuFileGetBARSizeInKB cuFileExportPCIeTopology cuFileStatsStart cuFileStatsStop cuFileStatsReset
        cuFileGetStatsL1 cuFileGetStatsL2 cuFileGetStatsL3;
}
