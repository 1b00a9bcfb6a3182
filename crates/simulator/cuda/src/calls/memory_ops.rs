//! Stream memory operations: writes of a word, and waits for one.

use std::ffi::c_uint;

use gpushim_sys::cuda::*;

use crate::memory::Use;
use crate::outcome::{Outcome, array, not_modelled, valid};
use crate::stream::Stream;
use crate::work::{Layout, Operand, Shape, ValueWait, Work};

fn write_work(address: CUdeviceptr, value: u64, width: usize) -> Outcome<Work> {
    valid(address.is_multiple_of(width as u64))?;
    let destination = Operand::known(Layout::at(address), Shape::row(width), Use::Write)?;
    Ok(Work::WriteValue { destination, value, width })
}

fn wait_work(address: CUdeviceptr, value: u64, width: usize, flags: c_uint) -> Outcome<Work> {
    let comparison = flags & !CU_STREAM_WAIT_VALUE_FLUSH;
    valid(address.is_multiple_of(width as u64) && comparison <= CU_STREAM_WAIT_VALUE_NOR)?;
    // The GPU that is modelled cannot flush either.
    if comparison != flags {
        return Err(CUDA_ERROR_NOT_SUPPORTED);
    }
    let source = Operand::known(Layout::at(address), Shape::row(width), Use::Read)?;
    Ok(Work::WaitValue(ValueWait { source, width, value, comparison }))
}

pub fn wait_32(stream: CUstream, address: CUdeviceptr, value: u32, flags: c_uint) -> Outcome {
    Stream::for_async_call(stream)?.submit(wait_work(address, value.into(), 4, flags)?)
}

pub fn wait_64(stream: CUstream, address: CUdeviceptr, value: u64, flags: c_uint) -> Outcome {
    Stream::for_async_call(stream)?.submit(wait_work(address, value, 8, flags)?)
}

pub fn write_32(stream: CUstream, address: CUdeviceptr, value: u32, flags: c_uint) -> Outcome {
    valid(flags <= 1)?;
    Stream::for_async_call(stream)?.submit(write_work(address, value.into(), 4)?)
}

pub fn write_64(stream: CUstream, address: CUdeviceptr, value: u64, flags: c_uint) -> Outcome {
    valid(flags <= 1)?;
    Stream::for_async_call(stream)?.submit(write_work(address, value, 8)?)
}

/// # Safety
/// `operations` is null or has `count` entries.
pub unsafe fn batch(
    stream: CUstream,
    count: c_uint,
    operations: *mut CUstreamBatchMemOpParams,
    flags: c_uint,
) -> Outcome {
    let stream = Stream::for_async_call(stream)?;
    valid(count < 256 && flags == 0)?;
    let work = |operation: &CUstreamBatchMemOpParams| {
        // SAFETY: each member of the union starts with these words, whichever its kind uses.
        let [kind, address, value, flags, ..] = unsafe { operation.pad };
        match kind as u32 {
            CU_STREAM_MEM_OP_WRITE_VALUE_32 => write_work(address, value as u32 as u64, 4),
            CU_STREAM_MEM_OP_WRITE_VALUE_64 => write_work(address, value, 8),
            CU_STREAM_MEM_OP_WAIT_VALUE_32 => wait_work(address, value as u32 as u64, 4, flags as c_uint),
            CU_STREAM_MEM_OP_WAIT_VALUE_64 => wait_work(address, value, 8, flags as c_uint),
            CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES..=CU_STREAM_MEM_OP_ATOMIC_REDUCTION => {
                not_modelled("a flush, a barrier or a reduction in a stream")
            }
            _ => Err(CUDA_ERROR_INVALID_VALUE),
        }
    };
    // SAFETY: the caller's promise.
    let all = unsafe { array(operations, count as usize) }?.iter().map(work).collect::<Outcome<Vec<_>>>()?;
    all.into_iter().try_for_each(|work| stream.submit(work))
}
