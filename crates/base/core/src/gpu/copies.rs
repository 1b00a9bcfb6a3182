//! Many copies between pinned and device memory in one call of the driver.
//!
//! A call for each leaves the bus idle for some microseconds, which is longer than a copy of 64 KiB takes.

use gpushim_sys::cuda::*;

use super::Stream;
use crate::error::Result;
use crate::vendor::cuda;

/// The driver's batch takes longer to set up than this many plain copies.
const FEWEST: usize = 4;
const MOST: usize = 1024;

/// Copies that do not depend on one another, on their way to a stream.
pub(super) struct Copies {
    stream: Stream,
    destinations: Vec<u64>,
    sources: Vec<u64>,
    lens: Vec<usize>,
}

impl Copies {
    pub(super) fn on(stream: Stream) -> Self {
        Self { stream, destinations: Vec::new(), sources: Vec::new(), lens: Vec::new() }
    }

    /// # Safety
    /// CUDA knows both ranges, and they stay valid until the stream has reached the copy.
    pub(super) unsafe fn add(&mut self, destination: u64, source: u64, len: usize) -> Result<()> {
        self.destinations.push(destination);
        self.sources.push(source);
        self.lens.push(len);
        if self.lens.len() == MOST { self.queue() } else { Ok(()) }
    }

    /// Queues the copies that were added.
    pub(super) fn queue(&mut self) -> Result<()> {
        let outcome = self.queue_at_once().unwrap_or_else(|| {
            let mut copies = self.destinations.iter().zip(&self.sources).zip(&self.lens);
            // SAFETY: the promise that `add` was given.
            copies.try_for_each(|((&to, &from), &len)| unsafe { self.stream.copy(to, from, len) })
        });
        self.destinations.clear();
        self.sources.clear();
        self.lens.clear();
        outcome
    }

    /// `None` if a batch is of no use, or is not there: before CUDA 12.8, and on the legacy stream.
    fn queue_at_once(&mut self) -> Option<Result<()>> {
        if self.lens.len() < FEWEST || self.stream.is_default() {
            return None;
        }
        // SAFETY: the other fields are numbers. The arrays are equally long, and `add` was given a promise.
        let outcome = unsafe {
            let mut attributes = CUmemcpyAttributes {
                srcAccessOrder: CU_MEMCPY_SRC_ACCESS_ORDER_STREAM,
                ..std::mem::zeroed()
            };
            let (to, from, count) =
                (self.destinations.as_mut_ptr(), self.sources.as_mut_ptr(), self.lens.len());
            let (lens, stream) = (self.lens.as_mut_ptr(), self.stream.as_raw());
            cuda::cuMemcpyBatchAsync(to, from, lens, count, &mut attributes, &mut 0, 1, &mut 0, stream)
        };
        match outcome {
            Err(error) if matches!(error.code, None | Some(CUDA_ERROR_NOT_SUPPORTED)) => None,
            outcome => Some(outcome.map_err(Into::into)),
        }
    }
}
