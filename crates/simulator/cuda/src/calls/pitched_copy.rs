//! Copies of rows, and of slices of rows. CUDA arrays are not modelled.

use std::ffi::c_void;

use gpushim_sys::cuda::*;

use super::copy::{Call, End, Transfer};
use crate::outcome::{Outcome, not_modelled, required, valid};
use crate::work::{Layout, Shape};

/// The memory that holds one end of a copy. A pitch or a height of 0 leaves no gaps.
pub(super) struct Volume {
    pub address: CUdeviceptr,
    pub pitch: usize,
    pub height: usize,
}

impl Volume {
    /// The layout of the part that has this shape, and starts at this byte, row and slice.
    pub fn part(self, [x, y, z]: [usize; 3], shape: Shape) -> Outcome<Layout> {
        let fit = |given: usize, start: usize, extent: usize| {
            let needed = required(start.checked_add(extent))?;
            valid(given == 0 || given >= needed).map(|()| given.max(needed))
        };
        let (row_pitch, height) = (fit(self.pitch, x, shape.width)?, fit(self.height, y, shape.height)?);
        let layout = || {
            let rows_before = z.checked_mul(height)?.checked_add(y)?;
            let address =
                self.address.checked_add(rows_before.checked_mul(row_pitch)?.checked_add(x)? as u64)?;
            Some(Layout { address, row_pitch, slice_pitch: row_pitch.checked_mul(height)? })
        };
        required(layout().filter(|_| self.address != 0))
    }
}

/// The fields that describe one end, in either of NVIDIA's structs.
struct Side {
    kind: CUmemorytype,
    host: *mut c_void,
    device: CUdeviceptr,
    pitch: usize,
    height: usize,
    start: [usize; 3],
}

impl Side {
    fn end(self, shape: Shape) -> Outcome<End> {
        let part =
            |address| Volume { address, pitch: self.pitch, height: self.height }.part(self.start, shape);
        match self.kind {
            CU_MEMORYTYPE_HOST => part(self.host as CUdeviceptr).map(End::Any),
            CU_MEMORYTYPE_DEVICE => part(self.device).map(End::Known),
            CU_MEMORYTYPE_UNIFIED => part(self.device).map(End::Any),
            CU_MEMORYTYPE_ARRAY => not_modelled("a copy with a CUDA array"),
            _ => Err(CUDA_ERROR_INVALID_VALUE),
        }
    }
}

/// The destination, source and shape.
type Sides = (Side, Side, Shape);

fn sides_of_rows(copy: &CUDA_MEMCPY2D) -> Sides {
    let side =
        |kind, host, device, pitch, x, y| Side { kind, host, device, pitch, height: 0, start: [x, y, 0] };
    (
        side(copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstPitch, copy.dstXInBytes, copy.dstY),
        side(
            copy.srcMemoryType,
            copy.srcHost.cast_mut(),
            copy.srcDevice,
            copy.srcPitch,
            copy.srcXInBytes,
            copy.srcY,
        ),
        Shape { width: copy.WidthInBytes, height: copy.Height, depth: 1 },
    )
}

fn sides_of_slices(copy: &CUDA_MEMCPY3D) -> Sides {
    let side = |kind, host, device, pitch, height, start| Side { kind, host, device, pitch, height, start };
    let (to, from) = ([copy.dstXInBytes, copy.dstY, copy.dstZ], [copy.srcXInBytes, copy.srcY, copy.srcZ]);
    (
        side(copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstPitch, copy.dstHeight, to),
        side(
            copy.srcMemoryType,
            copy.srcHost.cast_mut(),
            copy.srcDevice,
            copy.srcPitch,
            copy.srcHeight,
            from,
        ),
        Shape { width: copy.WidthInBytes, height: copy.Height, depth: copy.Depth },
    )
}

/// # Safety
/// Here and below: an end that CUDA does not know is valid host memory.
unsafe fn submit(call: Call, (destination, source, shape): Sides) -> Outcome {
    if shape.is_empty() {
        return Ok(());
    }
    // SAFETY: the caller's promise.
    call.copy(unsafe { Transfer::new(destination.end(shape)?, source.end(shape)?, shape) }?)
}

pub unsafe fn rows(copy: Option<&CUDA_MEMCPY2D>) -> Outcome {
    // SAFETY: the caller's promise.
    unsafe { submit(Call::blocking()?, sides_of_rows(required(copy)?)) }
}

pub unsafe fn rows_async(copy: Option<&CUDA_MEMCPY2D>, stream: CUstream) -> Outcome {
    // SAFETY: the caller's promise.
    unsafe { submit(Call::on(stream)?, sides_of_rows(required(copy)?)) }
}

pub unsafe fn slices(copy: Option<&CUDA_MEMCPY3D>) -> Outcome {
    // SAFETY: the caller's promise.
    unsafe { submit(Call::blocking()?, sides_of_slices(required(copy)?)) }
}

pub unsafe fn slices_async(copy: Option<&CUDA_MEMCPY3D>, stream: CUstream) -> Outcome {
    // SAFETY: the caller's promise.
    unsafe { submit(Call::on(stream)?, sides_of_slices(required(copy)?)) }
}
