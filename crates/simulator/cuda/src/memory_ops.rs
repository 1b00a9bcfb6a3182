//! Stream memory operations. Writes are modelled; waits are not.

use std::ffi::c_uint;

use gpushim_sys::cuda::*;

use crate::memory::{Place, Use};
use crate::stream::{Stream, Work};
use crate::{Outcome, valid};

const WRITE_VALUE_32: u32 = 2;
const WRITE_VALUE_64: u32 = 5;
const LAST_OPERATION: u32 = 8;

fn write_work(address: CUdeviceptr, value: u64, width: usize) -> Outcome<Work> {
    valid(address.is_multiple_of(width as u64))?;
    let place = Place::known(address, width, Use::Write)?;
    Ok(Box::new(move || place.write(0, &value.to_le_bytes()[..width])))
}

pub fn write_32(stream: CUstream, address: CUdeviceptr, value: u32, flags: c_uint) -> Outcome {
    valid(flags <= 1)?;
    Stream::of(stream)?.enqueue(write_work(address, value.into(), 4)?);
    Ok(())
}

pub fn write_64(stream: CUstream, address: CUdeviceptr, value: u64, flags: c_uint) -> Outcome {
    valid(flags <= 1)?;
    Stream::of(stream)?.enqueue(write_work(address, value, 8)?);
    Ok(())
}

/// # Safety
/// `operations` is null or has `count` entries.
pub unsafe fn batch(
    stream: CUstream,
    count: c_uint,
    operations: *mut CUstreamBatchMemOpParams,
    flags: c_uint,
) -> Outcome {
    let stream = Stream::of(stream)?;
    valid(!operations.is_null() && count < 256 && flags == 0)?;
    let work = |&CUstreamBatchMemOpParams { pad: [kind, address, value, ..] }| match kind as u32 {
        WRITE_VALUE_32 => write_work(address, value, 4),
        WRITE_VALUE_64 => write_work(address, value, 8),
        1..=LAST_OPERATION => Err(CUDA_ERROR_NOT_SUPPORTED),
        _ => Err(CUDA_ERROR_INVALID_VALUE),
    };
    // SAFETY: the caller's promise.
    let operations = unsafe { std::slice::from_raw_parts(operations, count as usize) };
    operations
        .iter()
        .map(work)
        .collect::<Outcome<Vec<_>>>()?
        .into_iter()
        .for_each(|work| stream.enqueue(work));
    Ok(())
}
