//! Queuing many copies with few calls of the driver.

use gpushim_sys::cuda::*;
use smallvec::SmallVec;

use super::Stream;
use crate::Result;
use crate::vendor::cuda;

/// The driver's batch takes longer to set up than this many plain copies.
const FEWEST: usize = 4;
const MOST: usize = 1024;

/// Rows that are a fixed distance apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rows {
    pub(crate) start: u64,
    pub(crate) pitch: usize,
}

/// Copies that do not depend on one another, on their way to a stream.
///
/// A call for each leaves the bus idle for some microseconds, which is longer than a copy of 64 KiB takes.
pub(crate) struct CopyBatch {
    stream: Stream,
    /// The driver's batch is slow with pageable memory, and is not allowed on the legacy stream.
    may_join: bool,
    destinations: SmallVec<[u64; FEWEST]>,
    sources: SmallVec<[u64; FEWEST]>,
    lens: SmallVec<[usize; FEWEST]>,
}

impl CopyBatch {
    pub(crate) fn new(stream: Stream, is_pinned: bool) -> Self {
        let (destinations, sources, lens) = Default::default();
        Self { stream, may_join: is_pinned && !stream.is_default(), destinations, sources, lens }
    }

    /// Adds `height` rows of `width` bytes.
    ///
    /// # Safety
    /// Both ends stay valid until the stream has reached the copy.
    pub(crate) unsafe fn add(&mut self, (to, from): (Rows, Rows), width: usize, height: usize) -> Result<()> {
        if height == 1 || [to.pitch, from.pitch] == [width; 2] {
            self.destinations.push(to.start);
            self.sources.push(from.start);
            self.lens.push(width * height);
            return if self.lens.len() == MOST { self.queue() } else { Ok(()) };
        }
        // SAFETY: the fields are numbers and pointers.
        let mut copy: CUDA_MEMCPY2D = unsafe { std::mem::zeroed() };
        (copy.dstMemoryType, copy.dstDevice, copy.dstPitch) = (CU_MEMORYTYPE_UNIFIED, to.start, to.pitch);
        (copy.srcMemoryType, copy.srcDevice, copy.srcPitch) = (CU_MEMORYTYPE_UNIFIED, from.start, from.pitch);
        (copy.WidthInBytes, copy.Height) = (width, height);
        // SAFETY: the caller's promise.
        Ok(unsafe { cuda::cuMemcpy2DAsync(&copy, self.stream.as_raw()) }?)
    }

    /// Queues the copies that were added.
    pub(crate) fn queue(&mut self) -> Result<()> {
        let joined = (self.may_join && self.lens.len() >= FEWEST).then(|| self.queue_joined()).flatten();
        let mut copies = self.destinations.drain(..).zip(self.sources.drain(..)).zip(self.lens.drain(..));
        joined.unwrap_or_else(|| {
            // SAFETY: the promise that `add` was given.
            copies.try_for_each(|((to, from), len)| unsafe { self.stream.copy(to, from, len) })
        })
    }

    /// `None` before CUDA 12.8.
    fn queue_joined(&mut self) -> Option<Result<()>> {
        let (to, from, count) = (self.destinations.as_mut_ptr(), self.sources.as_mut_ptr(), self.lens.len());
        let (lens, stream) = (self.lens.as_mut_ptr(), self.stream.as_raw());
        // SAFETY: the attributes are numbers. The arrays are equally long, and `add` was given a promise.
        match unsafe {
            let mut attributes: CUmemcpyAttributes = std::mem::zeroed();
            attributes.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
            cuda::cuMemcpyBatchAsync(to, from, lens, count, &mut attributes, &mut 0, 1, &mut 0, stream)
        } {
            Err(error) if matches!(error.code, None | Some(CUDA_ERROR_NOT_SUPPORTED)) => None,
            outcome => Some(outcome.map_err(Into::into)),
        }
    }
}
