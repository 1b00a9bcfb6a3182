//! Stream memory operations, in any number.

use std::ffi::c_uint;

use gpushim_sys::cuda::{CUstream, CUstreamBatchMemOpParams};

use crate::Result;
use crate::vendor::cuda;

/// The most operations that the driver takes in one batch.
const BATCH_LIMIT: usize = 255;

/// Queues `count` operations in as many batches as it takes, and stops at the first failure.
///
/// # Safety
/// The array has `count` entries, and it and the stream are as `cuStreamBatchMemOp` asks.
pub unsafe fn queue_memory_operations(
    stream: CUstream,
    operations: *mut CUstreamBatchMemOpParams,
    count: usize,
) -> Result<()> {
    for first in (0..count).step_by(BATCH_LIMIT) {
        let size = BATCH_LIMIT.min(count - first) as c_uint;
        // SAFETY: the caller's promise.
        unsafe { cuda::cuStreamBatchMemOp(stream, size, operations.add(first), 0) }?;
    }
    Ok(())
}
